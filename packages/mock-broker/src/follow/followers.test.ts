import { createClient } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { expect, onTestFinished, test } from 'vitest'
import { startMockCluster } from '../start-mock-cluster.ts'

/** Longer than a session or a lock. */
const MINUTE = 60_000

async function following(options = {}) {
  const cluster = await startMockCluster({
    topics: { orders: 1 },
    logger: silentLogger,
    config: { 'group.consumer.heartbeat.interval.ms': 3000, 'group.share.heartbeat.interval.ms': 3000 },
    ...options,
  })
  const client = createClient({ brokers: cluster.brokers, runtime: cluster.runtime, logger: silentLogger })
  onTestFinished(async () => {
    await client.close()
    await cluster.close()
  })
  await cluster.append('orders', [{ value: 'paid' }])
  return { cluster, client }
}

test.each([
  [
    'retry topics',
    (client, options) =>
      client.pushConsumer({ ...options, ordering: 'none', retry: { ...options.retry, via: 'topic' } }),
  ],
  [
    'retries in place, under KIP-848',
    (client, options) => client.pushConsumer({ ...options, protocol: 'consumer' }),
  ],
  ['a share group', (client, options) => client.shareConsumer(options)],
])('a jump climbs the ladder of %s, and the member keeps its place', async (_, consume) => {
  const { cluster, client } = await following()
  const calls: number[] = []
  let assignments = 0
  const consumer = await consume(client, {
    groupId: 'billing',
    topics: ['orders'],
    retry: { delaysMs: [MINUTE, 2 * MINUTE], whenExhausted: 'dead-letter' },
    on: { assigned: () => assignments++ },
    onRecord() {
      calls.push(cluster.now())
      throw new Error('no')
    },
  })
  await cluster.advanceTime(2 * MINUTE)
  expect(calls).toHaveLength(2)
  await cluster.advanceTime(1.5 * MINUTE)
  expect(calls.map((atMs) => Math.floor((atMs - calls[0]) / MINUTE))).toEqual([0, 1, 3])
  const [letter] = cluster.records('billing.dlq')
  expect(letter.timestampMs).toBeGreaterThanOrEqual(calls[2])
  expect([assignments, consumer.health().state]).toEqual([1, 'consuming'])
})

test('jumps that overlap add up, and timers run in real time after them', async () => {
  const { cluster } = await following()
  const { clock } = cluster.runtime
  const before = cluster.now()
  const fired = new Promise((resolve) => clock.setTimer(2 * MINUTE + 30, resolve))
  await Promise.all([cluster.advanceTime(MINUTE), cluster.advanceTime(MINUTE)])
  expect(cluster.now() - before).toBeGreaterThanOrEqual(2 * MINUTE - 1)
  await fired
})

test('a follower meets a stopped node as any client does, and can close after its cluster', async () => {
  const { cluster, client } = await following({ nodes: 3, topics: { orders: { replicationFactor: 3 } } })
  const producer = client.producer()
  await producer.send({ topic: 'orders', value: 'before' })
  await cluster.node(cluster.topic('orders').partitions[0].leader).stop()
  expect(await producer.send({ topic: 'orders', value: 'after' })).toMatchObject({ offset: 2n })
  await cluster.close()
  await client.close()
})

test('TLS is refused, since there is no socket to secure', async () => {
  const { cluster } = await following()
  const client = createClient({
    brokers: cluster.brokers,
    runtime: cluster.runtime,
    tls: true,
    bootstrapTimeoutMs: 0,
  })
  onTestFinished(() => client.close())
  await expect(client.admin.listTopics()).rejects.toThrow('cannot go with "tls"')
})
