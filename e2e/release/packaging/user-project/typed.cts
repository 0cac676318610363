import { createClient, jsonSerde } from 'tidemark/client'
import type { runConformance } from 'tidemark/conformance'
import type { Kafka } from 'tidemark/kafkajs'
import { startMockCluster } from 'tidemark/mock-broker'

export type Report = Awaited<ReturnType<typeof runConformance>>
export type DropInProducer = ReturnType<Kafka['producer']>

export async function firstTotal(): Promise<number | undefined> {
  await using cluster = await startMockCluster()
  await using client = createClient({ brokers: cluster.brokers })
  const consumer = await client.pullConsumer({
    groupId: 'g',
    topics: ['t'],
    value: jsonSerde<{ total: number }>(),
  })
  const [record] = await consumer.poll()
  // @ts-expect-error An offset is a bigint.
  record?.offset satisfies number | undefined
  return record?.value?.total
}
