import kafkajs from 'kafkajs'
import type { Entry } from './ledger.ts'
import { idOf, TOPIC } from './workload.ts'

/** Reads the whole topic with kafkajs, so that the log is judged by a client that shares no code with ours. */
export async function readLog(brokers: string[]): Promise<Entry[]> {
  const kafka = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING, connectionTimeout: 10_000 })
  const admin = kafka.admin()
  const consumer = kafka.consumer({ groupId: 'log-reader' })
  const entries: Entry[] = []
  try {
    await Promise.all([admin.connect(), consumer.connect()])
    const ends = new Map(
      (await admin.fetchTopicOffsets(TOPIC)).map(({ partition, high }) => [partition, Number(high)]),
    )
    const next = new Map<number, number>()
    await consumer.subscribe({ topic: TOPIC, fromBeginning: true })
    await new Promise<void>((resolve, reject) => {
      const eachBatch: kafkajs.EachBatchHandler = async ({ batch: { partition, messages } }) => {
        for (const message of messages) {
          const offset = Number(message.offset)
          // A redelivery to this reader is not a duplicate in the log.
          if (offset < (next.get(partition) ?? 0)) continue
          entries.push({ id: idOf(message.value), partition, offset })
          next.set(partition, offset + 1)
        }
        if ([...ends].every(([index, end]) => (next.get(index) ?? 0) >= end)) resolve()
      }
      consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || reject(payload.error))
      consumer.run({ autoCommit: false, eachBatch }).catch(reject)
    })
    return entries
  } finally {
    await Promise.all([admin.disconnect(), consumer.disconnect()])
  }
}
