import { createClient } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import type { Driver } from '../drivers/driver.ts'
import type { Sample } from '../meter.ts'

const RECORDS = 10

/** What a test does: create a topic, produce, join, consume, commit and close. Without brokers, on a new mock. */
export async function cycle(_: Driver, job: { brokers?: string[] }): Promise<Sample> {
  const startedAt = performance.now()
  const mock = job.brokers === undefined ? await startMockCluster() : null
  const client = createClient({ brokers: job.brokers ?? mock?.brokers ?? [] })
  const topic = 'orders'
  await client.admin.createTopics([{ topic, partitions: 1 }])
  await client.producer().sendMany(Array.from({ length: RECORDS }, (_, at) => ({ topic, value: String(at) })))
  const consumer = await client.pullConsumer({ groupId: 'test', topics: [topic] })
  for (let count = 0; count < RECORDS; ) count += (await consumer.poll()).length
  await consumer.commitSync()
  const [committed] = await consumer.committed()
  await client.close()
  await mock?.close()
  if (committed?.nextOffset !== BigInt(RECORDS)) throw new Error(`The commit is at ${committed?.nextOffset}`)
  return { ms: performance.now() - startedAt }
}
