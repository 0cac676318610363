import { once } from 'node:events'
import type { MockCluster, MockClusterOptions } from '@tidemark/mock-broker'
import { KafkaError, OFFSETS_TOPIC } from '@tidemark/shared'
import type { Command } from 'commander'
import type { BrokerFile, Seed } from '../files/broker-file.ts'
import { assignment, each, examples, name, topicName, wholeNumber } from '../terminal/arguments.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { counted, jsonLine } from '../terminal/wording.ts'

interface Flags
  extends Pick<
    MockClusterOptions,
    'port' | 'nodes' | 'host' | 'advertisedHost' | 'advertisedPort' | 'strict'
  > {
  topic?: [name: string, partitions: number | undefined][]
  set?: [name: string, value: string][]
  config?: string
  seed?: Seed[]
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
    .option('--json', 'once ready, print one line: {"brokers":["127.0.0.1:9092"],…}')
    .addHelpText(
      'after',
      examples(
        'broker --topic orders:6 --seed orders=orders.jsonl',
        'broker --port 0 --nodes 3 --json',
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
  const file = flags.config === undefined ? undefined : await readConfig(flags.config, terminal)
  const seeds = [...(file?.seeds ?? []), ...(flags.seed ?? [])]
  const seed = seeds.length === 0 ? undefined : await (await import('../files/seeds.ts')).readSeeds(seeds)
  const cluster = await start({ ...clusterOptions(flags, file?.options), logger: terminal.logger }, file)
  try {
    await seed?.(cluster)
    announce(cluster, flags, terminal)
    if (!signal.aborted) await once(signal, 'abort')
  } finally {
    await cluster.close()
  }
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
    if (error instanceof KafkaError && error.code === 'LISTEN_FAILED')
      throw new Error(`${error.message}. With --port 0, free ports are picked`)
    throw file?.locate(error) ?? error
  }
}

function announce(cluster: MockCluster, { json }: Flags, terminal: Terminal): void {
  const { brokers, clusterId } = cluster
  const topics = cluster
    .topics()
    .filter((topic) => topic !== OFFSETS_TOPIC)
    .map((topic) => [topic, cluster.topic(topic).partitions.length] as const)
  if (json) {
    terminal.show([jsonLine({ brokers, clusterId, topics: Object.fromEntries(topics), pid: process.pid })])
    return
  }
  // One write, so that a reader that waits for the first line and leaves does not break the pipe.
  terminal.show([
    `Mock Kafka is listening on ${terminal.paint(brokers.join(','), 'bold')}`,
    ...topics.map(([topic, partitions]) => `  ${topic}: ${counted(partitions, 'partition')}`),
    'Ctrl-C stops it.',
  ])
}
