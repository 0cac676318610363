// The test named "must fail" does; runners.test.ts checks how.
import { createClient } from 'tidemark/client'
import { KafkaError, type MockCluster } from 'tidemark/mock-broker'
import { mockClusterFixture, test } from 'tidemark/mock-broker/vitest'
import { afterAll, expect } from 'vitest'

const used: MockCluster[] = []
const lenient = test.extend<{ cluster: MockCluster }>({
  cluster: mockClusterFixture({ failOnFindings: false }),
})

async function commitPastTheEnd({ cluster }: { cluster: MockCluster }): Promise<void> {
  used.push(cluster)
  await cluster.createTopic('orders')
  await using client = createClient({ brokers: cluster.brokers })
  const consumer = await client.pullConsumer({ groupId: 'billing', topics: ['orders'], autoCommit: false })
  await consumer.commitSync([{ topic: 'orders', partition: 0, nextOffset: 5n }])
  expect(cluster.findings()).toHaveLength(1)
}

test('must fail on a finding', commitPastTheEnd)
lenient('passes with a finding when told to', commitPastTheEnd)

test.concurrent.for([1, 2])('gives concurrent test %i a cluster of its own', async (_number, { cluster }) => {
  used.push(cluster)
  await cluster.createTopic('orders')
  await expect(cluster.createTopic('orders')).rejects.toBeInstanceOf(KafkaError)
})

afterAll(async () => {
  expect(new Set(used).size).toBe(4)
  for (const cluster of used) await expect(cluster.createTopic('late')).rejects.toThrow('closed')
})
