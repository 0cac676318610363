import { existsSync, readFileSync } from 'node:fs'
import { type Client, createClient } from '@tidemark/client'
import { type KafkaCluster, type KafkaOptions, startKafka } from '../../e2e/support/kafka/cluster.ts'
import type { Compression, Place } from '../programs/drivers/driver.ts'
import type { Amount } from '../programs/jobs/throughput.ts'
import type { Sample } from '../programs/meter.ts'
import { type Launcher, Program, Worker } from './worker-process.ts'

export type BrokerName = 'kafka' | 'mock'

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

/** A broker in another process, with what it takes to prepare and check a run. None of this is timed. */
export class Broker {
  readonly name: BrokerName
  readonly addresses: string[]
  readonly client: Client
  readonly #process: { pid: number | undefined; close(): Promise<void> }
  readonly #helper: Worker
  readonly #topics: string[] = []
  #topicCount = 0

  private constructor(
    name: BrokerName,
    addresses: string[],
    process: { pid: number | undefined; close(): Promise<void> },
    launcher: Launcher,
  ) {
    this.name = name
    this.addresses = addresses
    this.client = createClient({ brokers: addresses })
    this.#process = process
    this.#helper = new Worker({ ...launcher, execArgv: [] }, 'tidemark')
  }

  static async start(name: BrokerName, launcher: Launcher): Promise<Broker> {
    if (name === 'mock') {
      const mock = new Program(launcher, 'mock-server')
      return new Broker(name, await mock.hear(), mock, launcher)
    }
    const kafka = await startBenchKafka({ jit: 'full', heapMb: 1024 })
    return new Broker(name, kafka.brokers, { pid: kafka.node(1).pid, close: () => kafka.close() }, launcher)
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
    return { brokers: this.addresses, topic }
  }

  async filledTopic(amount: Amount, compression: Compression = 'none'): Promise<Place> {
    const place = await this.newTopic()
    await this.#helper.run({ kind: 'produce', ...place, ...amount, compression, method: 'sendBatches' })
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
    await this.#process.close()
  }
}
