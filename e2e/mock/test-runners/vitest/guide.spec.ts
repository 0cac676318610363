import { createClient } from 'tidemark/client'
import { test } from 'tidemark/mock-broker/vitest'
import { expect } from 'vitest'

test('a commit that is applied but never answered is sent again', async ({ cluster }) => {
  await cluster.append('orders', [{ value: 'paid' }])
  await using client = createClient({ brokers: cluster.brokers })
  const consumer = await client.pullConsumer({ groupId: 'billing', topics: ['orders'], autoCommit: false })

  cluster.fault({ api: 'OffsetCommit', times: 1 }, { disconnect: 'after-apply' })
  await consumer.commitSync([{ topic: 'orders', partition: 0, nextOffset: 1n }])

  const commits = cluster.requests({ api: 'OffsetCommit' })
  expect(commits.map(({ outcome }) => outcome)).toEqual(['unanswered', 'answered'])
  expect(cluster.group('billing').committed('orders', 0)).toBe(1n)
})

test('offsets expire seven days after the group empties', async ({ cluster }) => {
  await cluster.append('orders', [{ value: 'paid' }])
  await using client = createClient({ brokers: cluster.brokers })
  const consumer = await client.pullConsumer({ groupId: 'billing', topics: ['orders'], autoCommit: false })
  await consumer.commitSync([{ topic: 'orders', partition: 0, nextOffset: 1n }])
  await consumer.close()

  await cluster.advanceTime((7 * 24 - 1) * 3600_000)
  expect(cluster.group('billing').committed('orders', 0)).toBe(1n)
  await cluster.advanceTime(2 * 3600_000)
  expect(cluster.group('billing').committed('orders', 0)).toBeNull()
})

test('a record is in the log before its producer knows', async ({ cluster }) => {
  await cluster.createTopic('orders')
  await using client = createClient({ brokers: cluster.brokers })
  const hold = cluster.hold({ api: 'Produce' }, 'after-apply')
  const sending = client.producer().send({ topic: 'orders', value: 'paid' })

  await hold.reached
  expect(cluster.records('orders')).toHaveLength(1)
  hold.release()
  expect((await sending).offset).toBe(0n)
})

test('a record that keeps failing climbs the ladder and becomes a dead letter', async ({ cluster }) => {
  await cluster.append('orders', [{ value: 'paid' }])
  await using client = createClient({ brokers: cluster.brokers, runtime: cluster.runtime })
  const attempts: number[] = []
  await client.pushConsumer({
    groupId: 'billing',
    topics: ['orders'],
    ordering: 'none',
    retry: { via: 'topic', delaysMs: [10_000, 60_000], whenExhausted: 'dead-letter' },
    onRecord(_, { attempt }) {
      attempts.push(attempt)
      throw new Error('The card was declined')
    },
  })

  await cluster.advanceTime(30_000)
  expect(attempts).toEqual([1, 2])
  await cluster.advanceTime(60_000)
  expect(attempts).toEqual([1, 2, 3])
  expect(cluster.records('billing.dlq')).toHaveLength(1)
})
