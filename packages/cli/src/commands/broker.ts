import { once } from 'node:events'
import type { MockCluster, MockClusterOptions } from '@tidemark/mock-broker'
import type { Command } from 'commander'
import type { BrokerFile, Seed } from '../files/broker-file.ts'
import { checkWritable } from '../files/write-file.ts'
import { assignment, each, examples, name, topicName, wholeNumber } from '../terminal/arguments.ts'
import { UsageError } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'
import { inspectorAddress } from '../views/inspector-address.ts'

interface Flags
  extends Pick<
    MockClusterOptions,
    'port' | 'nodes' | 'host' | 'advertisedHost' | 'advertisedPort' | 'strict'
  > {
  topic?: [name: string, partitions: number | undefined][]
  set?: [name: string, value: string][]
  config?: string
  seed?: Seed[]
  restore?: string
  snapshot?: string
  controlPort?: number
  controlHost?: string
  controlAllowHost?: string[]
  ui?: boolean
  uiPort?: number
  uiHost?: string
  uiAllowHost?: string[]
  json?: boolean
}

const DEFAULT_PORT = 9092
const port = wholeNumber(0, 65_535)

export function addBroker(program: Command, terminal: Terminal): void {
  program
    .command('broker')
    .summary('run the mock broker')
    .description(
      'Runs an in-memory Kafka cluster for any client, until SIGINT or SIGTERM. Warnings go to standard error.',
    )
    .option('--port <port>', "the first node's port; 0 picks free ones (default: 9092)", port)
    .option('--nodes <n>', 'how many brokers (default: 1)', wholeNumber(1, 100))
    .option('-t, --topic <name[:partitions]>', 'create a topic; repeatable', each(topicSpec))
    .option('--seed <[topic=]file>', 'append records from JSON Lines; repeatable', each(seedSpec))
    .option('-c, --config <file>', 'options as JSON, or a server.properties; flags win', name)
    .option('--set <name=value>', "a broker setting, under Kafka's name; repeatable", each(assignment))
    .option('--strict', "use Kafka's defaults instead of those that suit tests")
    .option('--host <address>', 'where to listen (default: 127.0.0.1)', name)
    .option('--advertised-host <name>', 'the host that clients are told to use', name)
    .option('--advertised-port <port>', 'the first port that clients are told to use', wholeNumber(1, 65_535))
    .option('--restore <file>', 'start from a snapshot', name)
    .option('--snapshot <file>', 'save a snapshot on stopping', name)
    .option(
      '--control-port <port>',
      'serve faults, the clock and other controls over HTTP; 0 picks a port',
      port,
    )
    .option('--control-host <address>', 'where it listens; off loopback, set TIDEMARK_CONTROL_TOKEN', name)
    .option(
      '--control-allow-host <name>',
      'another name that callers may reach it by; repeatable',
      each(name),
    )
    .option('--ui', 'serve the inspector page')
    .option('--ui-port <port>', 'its port (default: a free one)', port)
    .option('--ui-host <address>', 'where it listens; off loopback its URL has a token', name)
    .option('--ui-allow-host <name>', 'another name that browsers may reach it by; repeatable', each(name))
    .option('--json', 'once ready, print one line: {"brokers":["127.0.0.1:9092"],…}')
    .addHelpText(
      'after',
      examples(
        'broker --topic orders:6 --seed orders=orders.jsonl',
        'broker --topic orders:6 --ui',
        'broker --port 0 --nodes 3 --control-port 0 --json',
        'broker --host 0.0.0.0 --advertised-host kafka --set num.partitions=3',
      ),
    )
    .action((flags: Flags) => broker(flags, terminal))
}

function topicSpec(text: string): [string, number | undefined] {
  const [topic = '', ...rest] = text.split(':')
  return [topicName(topic), rest.length === 0 ? undefined : wholeNumber(1)(rest.join(':'))]
}

function seedSpec(text: string): Seed {
  const [, topic, path = text] = /^([\w.-]+)=(.+)$/s.exec(text) ?? []
  return { topic, path: name(path) }
}

async function broker(flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  const control = controlOptions(flags, terminal)
  if (flags.snapshot !== undefined) await checkWritable(flags.snapshot)
  const file = flags.config === undefined ? undefined : await readConfig(flags.config, terminal)
  const seeds = [...(file?.seeds ?? []), ...(flags.seed ?? [])]
  const seed = seeds.length === 0 ? undefined : await (await import('../files/seeds.ts')).readSeeds(seeds)
  const { ui, uiPort, uiHost, uiAllowHost } = flags
  const wantsUi = (ui ?? uiPort ?? uiHost ?? uiAllowHost) !== undefined
  const door = wantsUi ? (await import('../inspector/side-door.ts')).sideDoor() : undefined
  const options = clusterOptions(flags, file?.options)
  const cluster = await start({ ...options, control, logger: terminal.logger, runtime: door?.runtime }, file)
  try {
    await seed?.(cluster)
    await using inspector = await door?.inspect(cluster, options.sasl, {
      port: uiPort,
      host: uiHost,
      allowedHosts: uiAllowHost,
      token: terminal.streams.env.TIDEMARK_UI_TOKEN || undefined,
    })
    announce(cluster, inspector?.url, flags, terminal)
    if (!signal.aborted) await once(signal, 'abort')
  } finally {
    await cluster.close()
  }
  if (flags.snapshot === undefined) return
  // Taken after closing, it holds everything that a client saw acknowledged.
  await cluster.saveSnapshot(flags.snapshot)
  terminal.note(`Saved a snapshot to ${flags.snapshot}`)
}

function controlOptions(flags: Flags, terminal: Terminal): MockClusterOptions['control'] {
  const { controlPort: port, controlHost: host, controlAllowHost: allowedHosts } = flags
  if (port !== undefined)
    return { port, host, allowedHosts, token: terminal.streams.env.TIDEMARK_CONTROL_TOKEN || undefined }
  if ((host ?? allowedHosts) === undefined) return false
  throw new UsageError('--control-host and --control-allow-host need --control-port')
}

async function readConfig(path: string, terminal: Terminal): Promise<BrokerFile> {
  const { readBrokerFile } = await import('../files/broker-file.ts')
  return readBrokerFile(path, terminal.warn.bind(terminal))
}

function clusterOptions(flags: Flags, base: MockClusterOptions = {}): MockClusterOptions {
  const topics = flags.topic?.map(([topic, partitions]) => {
    const given = base.topics?.[topic]
    const options = typeof given === 'number' ? { partitions: given } : given
    return [topic, { ...options, partitions: partitions ?? options?.partitions }]
  })
  return {
    ...base,
    port: flags.port ?? base.port ?? DEFAULT_PORT,
    nodes: flags.nodes ?? base.nodes,
    host: flags.host ?? base.host,
    advertisedHost: flags.advertisedHost ?? base.advertisedHost,
    advertisedPort: flags.advertisedPort ?? base.advertisedPort,
    restore: flags.restore,
    strict: flags.strict ?? base.strict,
    topics: { ...base.topics, ...Object.fromEntries(topics ?? []) },
    config: { ...base.config, ...Object.fromEntries(flags.set ?? []) },
  }
}

async function start(options: MockClusterOptions, file: BrokerFile | undefined): Promise<MockCluster> {
  const { startMockCluster } = await import('@tidemark/mock-broker')
  try {
    return await startMockCluster(options)
  } catch (error) {
    throw file?.locate(error) ?? error
  }
}

function announce(
  cluster: MockCluster,
  uiUrl: string | undefined,
  { json }: Flags,
  terminal: Terminal,
): void {
  const { brokers, clusterId, controlUrl } = cluster
  const topics = cluster
    .topics()
    .filter((topic) => !topic.startsWith('__'))
    .map((topic) => [topic, cluster.topic(topic).partitions.length] as const)
  if (json) {
    terminal.show([
      jsonLine({
        brokers,
        clusterId,
        controlUrl,
        topics: Object.fromEntries(topics),
        uiUrl,
        pid: process.pid,
      }),
    ])
    return
  }
  // One write, so that a reader that waits for the first line and leaves does not break the pipe.
  terminal.show([
    `Mock Kafka is listening on ${terminal.paint(brokers.join(','), 'bold')}`,
    ...topics.map(([topic, partitions]) => `  ${topic}: ${counted(partitions, 'partition')}`),
    ...(controlUrl === null ? [] : [`Its control port is ${controlUrl}`]),
    ...(uiUrl === undefined ? [] : [inspectorAddress(uiUrl, terminal)]),
    'Ctrl-C stops it.',
  ])
}
