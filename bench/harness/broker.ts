import { existsSync, readFileSync } from 'node:fs'
import { type Client, createClient } from '@tidemark/client'
import { type KeyPair, selfSigned } from '../../e2e/support/certificates.ts'
import { type KafkaCluster, type KafkaOptions, startKafka } from '../../e2e/support/kafka/cluster.ts'
import { freePort } from '../../e2e/support/kafka/ports.ts'
import type { Compression, Place } from '../programs/drivers/driver.ts'
import type { Amount } from '../programs/jobs/throughput.ts'
import type { LogShape } from '../programs/jobs/write-log.ts'
import type { LinkSetting } from '../programs/link.ts'
import type { Sample } from '../programs/meter.ts'
import { type Launcher, Program, Worker } from './worker-process.ts'

export type BrokerName = 'kafka' | 'mock'

/** How clients reach the broker: straight, through a link that can delay, or straight with TLS. */
export const ROUTES = ['direct', 'link', 'tls'] as const
export type Route = (typeof ROUTES)[number]

interface Server {
  /** Where it listens for clients. */
  address: string
  pid: number | undefined
  close(): Promise<void>
}

const MICROS_A_TICK = 10_000

/** Groups form at once, and deleted topics leave the disk before they are written back to it. */
export function startBenchKafka(options: KafkaOptions): Promise<KafkaCluster> {
  return startKafka({
    ...options,
    config: {
      'group.initial.rebalance.delay.ms': 0,
      'offsets.topic.num.partitions': 1,
      'log.segment.delete.delay.ms': 100,
      'auto.create.topics.enable': false,
    },
  })
}

async function startServer(
  name: BrokerName,
  launcher: Launcher,
  advertisedPort?: number,
  tls?: KeyPair,
): Promise<Server> {
  if (name === 'mock') {
    const mock = new Program(launcher, 'mock-server')
    const port = await freePort()
    await mock.hear({ port, advertisedPort, tls })
    return { address: `127.0.0.1:${port}`, pid: mock.pid, close: () => mock.close() }
  }
  const kafka = await startBenchKafka({
    jit: 'full',
    heapMb: 1024,
    listeners: { CLIENTS: tls ? 'SSL' : 'PLAINTEXT' },
    nodeConfig: ({ ports }) => ({
      'advertised.listeners': `PLAINTEXT://127.0.0.1:${ports.PLAINTEXT},CLIENTS://127.0.0.1:${advertisedPort ?? ports.CLIENTS}`,
      ...(tls && {
        'ssl.keystore.type': 'PEM',
        'ssl.keystore.key': tls.key,
        'ssl.keystore.certificate.chain': tls.cert,
      }),
    }),
  })
  return {
    address: kafka.listener('CLIENTS')[0] as string,
    pid: kafka.node(1).pid,
    close: () => kafka.close(),
  }
}

/** A broker in another process, with what it takes to prepare and check a run. None of this is timed. */
export class Broker {
  readonly name: BrokerName
  readonly addresses: string[]
  readonly client: Client
  readonly #process: Server
  readonly #link: Program | undefined
  readonly #ca: string | undefined
  readonly #helper: Worker
  readonly #topics: string[] = []
  #topicCount = 0

  private constructor(name: BrokerName, launcher: Launcher, process: Server, link?: Program, ca?: string) {
    this.name = name
    this.addresses = [process.address]
    this.client = createClient({ brokers: this.addresses, tls: ca === undefined ? undefined : { ca } })
    this.#process = process
    this.#link = link
    this.#ca = ca
    this.#helper = new Worker({ ...launcher, execArgv: [] }, 'tidemark')
  }

  static async start(name: BrokerName, launcher: Launcher, route: Route): Promise<Broker> {
    if (route !== 'link') {
      const tls = route === 'tls' ? await selfSigned('broker') : undefined
      return new Broker(
        name,
        launcher,
        await startServer(name, launcher, undefined, tls),
        undefined,
        tls?.cert,
      )
    }
    const link = new Program(launcher, 'link')
    const port = await link.hear<number>()
    const server = await startServer(name, launcher, port)
    await link.hear({ targetPort: Number(server.address.split(':')[1]) } satisfies LinkSetting)
    return new Broker(name, launcher, { ...server, address: `127.0.0.1:${port}` }, link)
  }

  /** Gives the link this round trip for as long as `run` takes. */
  async across(roundTripMs: number | undefined, run: () => Promise<Sample>): Promise<Sample> {
    await this.#link?.hear({ roundTripMs } satisfies LinkSetting)
    return run().finally(() => this.#link?.hear({ roundTripMs: 0 } satisfies LinkSetting))
  }

  /** Adds the broker's processor time a record to a run's figures, where the system tells. */
  async withCpu(recordCount: number, run: () => Promise<Sample>): Promise<Sample> {
    const before = this.#cpuMicros()
    const sample = await run()
    const after = this.#cpuMicros()
    if (before === null || after === null) return sample
    return { ...sample, brokerCpuMicros: (after - before) / recordCount }
  }

  #cpuMicros(): number | null {
    const file = `/proc/${this.#process.pid}/stat`
    if (!existsSync(file)) return null
    const [user, system] = readFileSync(file, 'utf8').split(') ')[1]?.split(' ').slice(11, 13) ?? []
    return (Number(user) + Number(system)) * MICROS_A_TICK
  }

  /** Resolves once every partition answers, so that no client meets a leader that is still starting. */
  async newTopic(partitions = 6): Promise<Place> {
    const topic = `bench-${this.#topicCount++}`
    this.#topics.push(topic)
    await this.client.admin.createTopics([{ topic, partitions }])
    await this.countRecords(topic)
    return { brokers: this.addresses, topic, ca: this.#ca }
  }

  async filledTopic(amount: Amount, compression: Compression = 'none'): Promise<Place> {
    const place = await this.newTopic()
    await this.#helper.run({ kind: 'produce', ...place, ...amount, compression, method: 'sendBatches' })
    return place
  }

  async topicWithLog(partitions: number, log: Amount & LogShape): Promise<Place> {
    const place = await this.newTopic(partitions)
    await this.#helper.run({ kind: 'writeLog', ...place, ...log })
    await this.expectCount(place.topic, log.count)
    return place
  }

  async countRecords(topic: string): Promise<number> {
    const ends = await this.client.admin.listOffsets([topic], 'latest')
    return ends.reduce((sum, { offset }) => sum + Number(offset), 0)
  }

  async expectCount(topic: string, count: number): Promise<void> {
    const stored = await this.countRecords(topic)
    if (stored !== count) throw new Error(`${count} records were sent, and the broker holds ${stored}`)
  }

  /** Throws unless the topic holds exactly the workload's first records, byte for byte. */
  async readBack(place: Place, amount: Amount): Promise<void> {
    await this.expectCount(place.topic, amount.count)
    await this.#helper.run({ kind: 'consume', ...place, ...amount, style: 'batch', thorough: true })
  }

  async dropTopics(): Promise<void> {
    const topics = this.#topics.splice(0)
    if (topics.length > 0) await this.client.admin.deleteTopics(topics, { ifExists: true })
  }

  async close(): Promise<void> {
    await Promise.all([this.client.close(), this.#helper.close()])
    await Promise.all([this.#process.close(), this.#link?.close()])
  }
}
