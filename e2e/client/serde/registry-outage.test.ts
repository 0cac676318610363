import { schemaRegistry } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import { expect, onTestFinished, test } from 'vitest'
import { clientFor } from '../../support/clients.ts'
import { eventually } from '../../support/eventually.ts'
import { FakeRegistry } from './testing/fake-registry.ts'

const written = (letter: string) => Buffer.from([0, 0, 0, 0, 1, 2, letter.charCodeAt(0)])

/** A push consumer of `values` that skips a record at its first failure, unless `options` say otherwise. */
async function consume(values: Buffer[], intercept: FakeRegistry['intercept'], options: object) {
  const mock = await startMockCluster({ topics: { orders: 1 } })
  const fake = await FakeRegistry.start()
  fake.register('orders-value', { schema: '"string"' })
  fake.intercept = intercept
  const registry = schemaRegistry({ url: fake.url, timeoutMs: 600 })
  onTestFinished(async () => {
    await registry.close()
    fake.close()
    await mock.close()
  })
  const client = clientFor(mock.brokers)
  await client.producer().sendMany(values.map((value) => ({ topic: 'orders', value })))
  const consumer = await client.pushConsumer({
    groupId: 'billing',
    topics: ['orders'],
    value: registry.avro(),
    handlerTimeoutMs: 200,
    retry: { delaysMs: [], whenExhausted: 'skip' },
    ...options,
  })
  return { fake, consumer, client, committed: () => mock.group('billing').committed('orders', 0) }
}

const handlers = {
  onRecord: (seen) => ({ onRecord: ({ value }) => void seen.push(value) }),
  onBatch: (seen) => ({ onBatch: (records) => void seen.push(...records.map(({ value }) => value)) }),
}

test.each([
  ['refuses the credentials', 'onRecord', [401, { error_code: 40101 }]],
  ["is behind a gateway's 404", 'onBatch', [404, '<html>Not found</html>']],
  ['hangs for longer than a handler may take', 'onRecord', 'hang'],
  ['hangs for longer than a handler may take', 'onBatch', 'hang'],
] as const)('a registry that %s costs %s no record', async (_, handler, answer) => {
  const seen = []
  const { fake, consumer, committed } = await consume(
    [...'abc'].map(written),
    () => answer,
    handlers[handler](seen),
  )
  await eventually(() => expect(fake.requests.length).toBeGreaterThan(1))
  expect(seen).toEqual([])
  expect(committed() ?? 0n).toBe(0n)

  fake.intercept = () => undefined
  await eventually(() => expect(seen).toEqual([...'abc']))
  expect(consumer.metrics().handlers.skipped).toBe(0)
})

test('a record that cannot be decoded becomes a dead letter at once, with its bytes', async () => {
  const seen = []
  const damaged = written('b').subarray(0, -1)
  const retry = { delaysMs: [3_600_000], whenExhausted: 'dead-letter' }
  const { client } = await consume([written('a'), damaged, written('c')], () => undefined, {
    ...handlers.onRecord(seen),
    retry,
  })
  await eventually(() => expect(seen).toEqual([...'ac']))
  expect(await client.admin.listDeadLetters('billing')).toMatchObject([
    { attempts: 1, record: { value: damaged } },
  ])
})
