import { createClient } from 'tidemark/client'
import { test } from 'tidemark/mock-broker/vitest'
import { expect } from 'vitest'

test('sends a receipt for each order', async ({ cluster }) => {
  await cluster.createTopic('receipts')
  await cluster.append('orders', [{ key: 'o-17', value: 'paid' }])
  await using client = createClient({ brokers: cluster.brokers })
  const producer = client.producer()
  await client.pushConsumer({
    groupId: 'billing',
    topics: ['orders'],
    commitIntervalMs: 10,
    onRecord: ({ key }) => producer.send({ topic: 'receipts', key, value: 'thank you' }),
  })

  await cluster.group('billing').waitForCommit({ topic: 'orders', partition: 0, nextOffset: 1n })
  expect(cluster.records('receipts').map(({ key }) => String(key))).toEqual(['o-17'])
})
