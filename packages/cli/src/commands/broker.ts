import { once } from 'node:events'
import type { MockCluster, MockClusterOptions } from '@tidemark/mock-broker'
import type { Command } from 'commander'
import type { BrokerEnvironment } from '../files/broker-environment.ts'
import type { BrokerFile, Seed } from '../files/broker-file.ts'
import { checkWritable } from '../files/write-file.ts'
import { assignment, each, examples, list, name, topicName, wholeNumber } from '../terminal/arguments.ts'
import { UsageError } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'
import { inspectorAddress } from '../views/inspector-address.ts'

interface Flags
  extends Pick<
    MockClusterOptions,
    'port' | 'nodes' | 'firstNodeId' | 'racks' | 'host' | 'advertisedHost' | 'advertisedPort' | 'strict'
  > {
  topic?: [name: string, partitions: number | undefined][]
  set?: [name: string, value: string][]
  config?: string
  env?: boolean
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
const INSPECTOR_LISTENER = 'tidemark-inspector'
/** The apache/kafka image does not start without one of these, and no client reads them. */
const BROKER_VARIABLES = [
  'KAFKA_PROCESS_ROLES',
  'KAFKA_NODE_ID',
  'KAFKA_BROKER_ID',
  'KAFKA_LISTENERS',
  'KAFKA_ADVERTISED_LISTENERS',
]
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
    .option('--first-node-id <id>', 'the id of the first one (default: 1)', wholeNumber(0))
    .option('--racks <names>', 'a rack for each node, such as a,b,c', list(name))
    .option('-t, --topic <name[:partitions]>', 'create a topic; repeatable', each(topicSpec))
    .option('--seed <[topic=]file>', 'append records from JSON Lines; repeatable', each(seedSpec))
    .option('-c, --config <file>', 'options as JSON, or a server.properties; flags win', name)
    .option('--env', "read the apache/kafka image's KAFKA_* variables (default: if they describe a broker)")
    .option('--no-env', 'do not read them')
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
  const environment = await readEnvironment(flags, file, terminal)
  const seeds = [...(file?.seeds ?? []), ...(flags.seed ?? [])]
  const seed = seeds.length === 0 ? undefined : await (await import('../files/seeds.ts')).readSeeds(seeds)
  const { ui, uiPort, uiHost, uiAllowHost } = flags
  const wantsUi = (ui ?? uiPort ?? uiHost ?? uiAllowHost) !== undefined
  const door = wantsUi ? (await import('../inspector/side-door.ts')).sideDoor(INSPECTOR_LISTENER) : undefined
  const options = {
    ...clusterOptions(flags, overlay(environment?.options, file?.options), environment?.options.host),
    control,
    logger: terminal.logger,
  }
  const cluster = await start(door?.open(options) ?? options, [file, environment])
  try {
    await seed?.(cluster)
    await using inspector = await door?.inspect(cluster, {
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

async function readEnvironment(
  flags: Flags,
  file: BrokerFile | undefined,
  terminal: Terminal,
): Promise<BrokerEnvironment | undefined> {
  const { env } = terminal.streams
  if (!(flags.env ?? BROKER_VARIABLES.some((variable) => env[variable]))) return undefined
  const { readBrokerEnvironment } = await import('../files/broker-environment.ts')
  return readBrokerEnvironment(env, flags.host ?? file?.options.host, terminal.warn.bind(terminal))
}

function overlay(environment: MockClusterOptions = {}, file: MockClusterOptions = {}): MockClusterOptions {
  return {
    ...environment,
    ...file,
    listeners: { ...environment.listeners, ...file.listeners },
    config: { ...environment.config, ...file.config },
  }
}

function clusterOptions(
  flags: Flags,
  base: MockClusterOptions,
  fixedHost: string | undefined,
): MockClusterOptions {
  const topics = flags.topic?.map(([topic, partitions]) => {
    const given = base.topics?.[topic]
    const options = typeof given === 'number' ? { partitions: given } : given
    return [topic, { ...options, partitions: partitions ?? options?.partitions }]
  })
  return {
    ...base,
    port: flags.port ?? base.port ?? DEFAULT_PORT,
    nodes: flags.nodes ?? base.nodes,
    firstNodeId: flags.firstNodeId ?? base.firstNodeId,
    racks: flags.racks ?? base.racks,
    // A listener that the environment binds to one address keeps it, since a wider one would let others in.
    host: fixedHost ?? flags.host ?? base.host,
    advertisedHost: flags.advertisedHost ?? base.advertisedHost,
    advertisedPort: flags.advertisedPort ?? base.advertisedPort,
    restore: flags.restore,
    strict: flags.strict ?? base.strict,
    topics: { ...base.topics, ...Object.fromEntries(topics ?? []) },
    config: { ...base.config, ...Object.fromEntries(flags.set ?? []) },
  }
}

async function start(
  options: MockClusterOptions,
  sources: (Pick<BrokerFile, 'locate'> | undefined)[],
): Promise<MockCluster> {
  const { startMockCluster } = await import('@tidemark/mock-broker')
  try {
    return await startMockCluster(options)
  } catch (error) {
    throw (
      sources.map((source) => source?.locate(error) ?? error).find((located) => located !== error) ?? error
    )
  }
}

function announce(
  cluster: MockCluster,
  uiUrl: string | undefined,
  { json }: Flags,
  terminal: Terminal,
): void {
  const { brokers, clusterId, controlUrl } = cluster
  const listeners = Object.entries(cluster.listeners).filter(([listener]) => listener !== INSPECTOR_LISTENER)
  const topics = cluster
    .topics()
    .filter((topic) => !topic.startsWith('__'))
    .map((topic) => [topic, cluster.topic(topic).partitions.length] as const)
  if (json) {
    terminal.show([
      jsonLine({
        brokers,
        listeners: Object.fromEntries(listeners),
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
    ...listeners.map(([listener, addresses]) => `Its listener ${listener} is ${addresses.join(',')}`),
    ...topics.map(([topic, partitions]) => `  ${topic}: ${counted(partitions, 'partition')}`),
    ...(controlUrl === null ? [] : [`Its control port is ${controlUrl}`]),
    ...(uiUrl === undefined ? [] : [inspectorAddress(uiUrl, terminal)]),
    'Ctrl-C stops it.',
  ])
}
