import { createClient } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import kafkajs from 'kafkajs'
import { uniqueName } from '../../../support/kafka/index.ts'

export interface ReadRecord {
  partition: number
  offset: bigint
  key: string | null
  value: string | null
  timestampMs: number
  headers: kafkajs.IHeaders | undefined
}

/** Reads the committed records of a topic with kafkajs, up to a last record that it writes to each partition. */
export async function readBack(brokers: string[], topic: string): Promise<ReadRecord[]> {
  await using client = createClient({ brokers, logger: silentLogger })
  const [description] = await client.admin.describeTopics([topic])
  const end = uniqueName('end')
  const ends = (description?.partitions ?? []).map(({ partition }) => ({
    topic,
    partition,
    key: end,
    value: end,
  }))
  await client.producer().sendMany(ends)

  const kafka = new kafkajs.Kafka({
    brokers,
    logLevel: kafkajs.logLevel.NOTHING,
    connectionTimeout: 10_000,
    retry: { retries: 10 },
  })
  const consumer = kafka.consumer({ groupId: uniqueName('reader'), maxWaitTimeInMs: 50 })
  const records: ReadRecord[] = []
  await consumer.connect()
  try {
    await consumer.subscribe({ topic, fromBeginning: true })
    await new Promise<void>((resolve, reject) => {
      let open = ends.length
      const eachMessage: kafkajs.EachMessageHandler = async ({ partition, message }) => {
        const [key = null, value = null] = [message.key?.toString(), message.value?.toString()]
        const { offset, timestamp, headers } = message
        if (value !== end)
          records.push({
            partition,
            offset: BigInt(offset),
            key,
            value,
            timestampMs: Number(timestamp),
            headers,
          })
        else if (--open === 0) resolve()
      }
      consumer.run({ autoCommit: false, eachMessage }).catch(reject)
    })
  } finally {
    await consumer.disconnect()
  }
  return records
}

export async function readValues(brokers: string[], topic: string): Promise<(string | null)[]> {
  return (await readBack(brokers, topic)).map((record) => record.value)
}
