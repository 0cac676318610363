import type { PullConsumer, PullConsumerOptions } from '@tidemark/client'
import { clientFor, newTopic } from '../../../support/clients.ts'
import { type BrokerTarget, uniqueName } from '../../../support/kafka/index.ts'

/** A client with a topic and a group of its own, closed when the test ends. */
export async function scene(target: BrokerTarget, partitions = 1) {
  const client = clientFor(target.brokers, { metadataMaxAgeMs: 200 })
  const topic = await newTopic(client, partitions)
  const groupId = uniqueName('group')
  const producer = client.producer()
  return {
    client,
    topic,
    groupId,
    first: { topic, partition: 0 },
    start: (options: Partial<PullConsumerOptions> = {}) =>
      client.pullConsumer({
        groupId,
        ...(options.partitions ? {} : { topics: [topic] }),
        heartbeatIntervalMs: 100,
        fetchMaxWaitMs: 100,
        ...options,
      }),
    /** Writes `count` records to each of the partitions. */
    fill: (count: number, into = Array.from({ length: partitions }, (_, index) => index), name = topic) =>
      producer.sendMany(
        into.flatMap((partition) =>
          Array.from({ length: count }, (_, index) => ({ topic: name, partition, value: `${index}` })),
        ),
      ),
  }
}

/** The offsets of the next `count` records. */
export async function read(consumer: PullConsumer, count: number): Promise<number[]> {
  const offsets: number[] = []
  const signal = AbortSignal.timeout(30_000)
  while (offsets.length < count) {
    for (const { offset } of await consumer.poll({ maxRecords: count - offsets.length, signal }))
      offsets.push(Number(offset))
  }
  return offsets
}

/** Iterates until the consumer closes, noting each record's place in `seen`. */
export async function drainInto(seen: string[], consumer: PullConsumer): Promise<void> {
  for await (const { topic, partition, offset } of consumer) seen.push(`${topic}-${partition}@${offset}`)
}
