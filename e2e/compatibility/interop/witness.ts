// Sets a scenario up and checks its outcome over the wire, with kafkajs, so that it works on either broker.

import { type Admin, Kafka, logLevel } from 'kafkajs'
import { onTestFinished } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { uniqueName } from '../../support/kafka/index.ts'

export class Witness {
  readonly kafka: Kafka
  readonly admin: Admin

  /** Disconnects when the test ends. */
  constructor(brokers: readonly string[]) {
    const retry = { initialRetryTime: 30, retries: 12 }
    this.kafka = new Kafka({
      brokers: [...brokers],
      logLevel: logLevel.NOTHING,
      connectionTimeout: 30_000,
      retry,
    })
    this.admin = this.kafka.admin()
    onTestFinished(() => this.admin.disconnect())
  }

  /** Creates a topic with a new name, and waits until each leader answers. */
  async topic(numPartitions: number): Promise<string> {
    const topic = uniqueName('topic')
    await this.admin.connect()
    await this.admin.createTopics({ topics: [{ topic, numPartitions }], waitForLeaders: false })
    await eventually(() => this.ends(topic))
    return topic
  }

  /** The end offset of each partition. */
  async ends(topic: string): Promise<number[]> {
    return byPartition(await this.admin.fetchTopicOffsets(topic))
  }

  /** The committed offset of each partition, or -1. */
  async committed(groupId: string, topic: string): Promise<number[]> {
    const [offsets] = await this.admin.fetchOffsets({ groupId, topics: [topic] })
    return byPartition(offsets?.partitions ?? [])
  }
}

function byPartition(entries: { partition: number; offset: string }[]): number[] {
  return entries.toSorted((a, b) => a.partition - b.partition).map(({ offset }) => Number(offset))
}
