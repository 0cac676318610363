import { once } from 'node:events'
import type { Command } from 'commander'
import { addConnectionFlags, type ConnectionFlags } from '../cluster/connection-flags.ts'
import { each, examples, interval, name, wholeNumber } from '../terminal/arguments.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'
import { inspectorAddress } from '../views/inspector-address.ts'

interface Flags extends ConnectionFlags {
  port?: number
  host?: string
  allowHost?: string[]
  interval?: number
  json?: boolean
}

const DEFAULT_INTERVAL_MS = 2000

export function addUi(program: Command, terminal: Terminal): void {
  const command = program
    .command('ui')
    .summary('serve the inspector page for a cluster')
    .description(
      'Serves a live page of offsets, lag, members and rebalances, until SIGINT or SIGTERM. It joins no group and writes nothing.',
    )
    .option('--port <port>', "the page's port (default: a free one)", wholeNumber(0, 65_535))
    .option(
      '--host <address>',
      'where to listen (default: 127.0.0.1); off loopback the URL has a token',
      name,
    )
    .option('--allow-host <name>', 'a host name that browsers may use; repeatable', each(name))
    .option('--interval <duration>', 'time between readings (default: 2s)', interval)
    .option('--json', 'once ready, print one line: {"uiUrl":"http://127.0.0.1:…"}')
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples(
        'ui --brokers 127.0.0.1:9092',
        'ui --command-config client.properties --port 8080 --interval 10s',
      ),
    )
    .action((flags: Flags) => ui(flags, terminal))
}

async function ui(flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  const { connectionSettings } = await import('../cluster/connection-settings.ts')
  const { startInspector } = await import('../inspector/start-inspector.ts')
  const inspector = await startInspector({
    connection: await connectionSettings(flags, terminal),
    host: flags.host,
    port: flags.port,
    allowedHosts: flags.allowHost,
    token: terminal.streams.env.TIDEMARK_UI_TOKEN || undefined,
    intervalMs: flags.interval ?? DEFAULT_INTERVAL_MS,
    signal,
  })
  try {
    const { url } = inspector
    terminal.show(
      flags.json
        ? [jsonLine({ uiUrl: url, pid: process.pid })]
        : [inspectorAddress(url, terminal), 'It only reads. Ctrl-C stops it.'],
    )
    if (!signal.aborted) await once(signal, 'abort')
  } finally {
    await inspector.close()
  }
}
