import { createClient } from 'tidemark/client'
import type { MockCluster } from 'tidemark/mock-broker'
import { mockClusterFixture } from 'tidemark/mock-broker/vitest'
import { test as base, expect } from 'vitest'

const test = base.extend<{ cluster: MockCluster }>({
  cluster: mockClusterFixture({ nodes: 3, topics: { orders: { replicationFactor: 3 } } }),
})

test('sends go on when the leader stops', async ({ cluster }) => {
  await using client = createClient({ brokers: cluster.brokers })
  const producer = client.producer()
  await cluster.moveLeader('orders', 0, 2)
  await producer.send({ topic: 'orders', value: 'before' })

  await cluster.node(2).stop()
  await producer.send({ topic: 'orders', value: 'after' })
  expect(cluster.records('orders').map(({ value }) => String(value))).toEqual(['before', 'after'])
})
