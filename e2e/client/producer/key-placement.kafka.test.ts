import { fileURLToPath } from 'node:url'
import type { ProducerOptions } from '@tidemark/client'
import kafkajs from 'kafkajs'
import { expect, test } from 'vitest'
import { clientFor, newTopic } from '../../support/clients.ts'
import { describeJava, kafkaBrokers, runJava } from '../../support/kafka/index.ts'

/** Not a power of two, which would hide a wrong treatment of the hash's sign. */
const PARTITIONS = 12
const keys = Array.from(
  { length: 1000 },
  (_, index) => `${['order-', 'é', '注文', ''][index % 4]}${index * 7919}`,
)

async function placed(options: ProducerOptions) {
  const client = clientFor(kafkaBrokers())
  const topic = await newTopic(client, PARTITIONS)
  const receipts = await client.producer(options).sendMany(keys.map((key) => ({ topic, key, value: null })))
  return receipts.map(({ partition }) => partition)
}

describeJava('key placement', () => {
  test("F18: by default, keys land where Kafka's Java client puts them", async () => {
    const program = fileURLToPath(new URL('./testing/KeyPartitions.java', import.meta.url))
    const input = keys.map((key) => `${Buffer.from(key).toString('hex')}\n`).join('')
    const { stdout } = await runJava(program, [String(PARTITIONS)], { input })
    expect(await placed({})).toEqual(stdout.trim().split('\n').map(Number))
  })

  test("F18: 'kafkajs-legacy' puts them where kafkajs's legacy partitioner does", async () => {
    const legacy = kafkajs.Partitioners.LegacyPartitioner()
    const partitionMetadata = Array.from({ length: PARTITIONS }, (_, partitionId) => ({
      partitionId,
      partitionErrorCode: 0,
      leader: 1,
      replicas: [1],
      isr: [1],
    }))
    const expected = keys.map((key) =>
      legacy({ topic: 't', partitionMetadata, message: { key, value: null } }),
    )
    expect(await placed({ partitioner: 'kafkajs-legacy' })).toEqual(expected)
  })
})
