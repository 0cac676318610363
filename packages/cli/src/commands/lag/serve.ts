// `tidemark lag --serve`, the exporter for Prometheus.
import { isLoopbackHost } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import type { ExporterOptions } from '../../exporter/serve-lag.ts'
import { each, name, wholeNumber } from '../../terminal/arguments.ts'
import { UsageError, untilInterrupted } from '../../terminal/exit-status.ts'
import type { Terminal } from '../../terminal/terminal.ts'
import { jsonLine } from '../../terminal/wording.ts'

export interface ServeFlags {
  serve?: number
  host?: string
  allowHost?: string[]
}

const DEFAULT_INTERVAL_MS = 15_000

export function addServeFlags(command: Command): Command {
  return command
    .addOption(
      new Option(
        '--serve <port>',
        'serve metrics for Prometheus, read every 15s or --interval; 0 picks a port',
      )
        .argParser(wholeNumber(0, 65_535))
        .conflicts(['maxLag', 'maxAge', 'stuck']),
    )
    .option('--host <address>', 'where --serve listens (default: 127.0.0.1)', name)
    .option('--allow-host <name>', 'a host name that scrapers may use; repeatable', each(name))
}

export function checkServeFlags({ serve, host, allowHost }: ServeFlags, terminal: Terminal): void {
  if (serve === undefined && (host ?? allowHost) !== undefined)
    throw new UsageError(
      `${host ? '--host' : '--allow-host'} needs --serve. To name the cluster, use --brokers`,
    )
  if (host !== undefined && !isLoopbackHost(host) && !terminal.streams.env.TIDEMARK_METRICS_TOKEN)
    throw new UsageError(
      'Off loopback, set TIDEMARK_METRICS_TOKEN, and give Prometheus the same as its bearer token',
    )
}

export async function serve(
  read: ExporterOptions['read'],
  flags: ServeFlags & { group?: string[]; interval?: number; json?: boolean },
  terminal: Terminal,
): Promise<void> {
  const { signal } = terminal
  const { serveLag } = await import('../../exporter/serve-lag.ts')
  await untilInterrupted(signal, () =>
    serveLag({
      read,
      groupIds: flags.group,
      intervalMs: flags.interval ?? DEFAULT_INTERVAL_MS,
      port: flags.serve ?? 0,
      host: flags.host,
      allowedHosts: flags.allowHost,
      token: terminal.streams.env.TIDEMARK_METRICS_TOKEN || undefined,
      signal,
      listening: (url) =>
        terminal.show([
          flags.json
            ? jsonLine({ metricsUrl: url, pid: process.pid })
            : `The metrics are at ${url} (Ctrl-C stops it)`,
        ]),
      warn: (message) => terminal.warn(message),
    }),
  )
}
