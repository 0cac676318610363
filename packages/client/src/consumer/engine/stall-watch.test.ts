import { KafkaError } from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { rangeAssignor } from '../../index.ts'
import { inWorld, latch, never, orders } from '../push/testing/world.ts'

const hangAt3 = ({ offset }) => (offset === 3n ? never() : undefined)
const outage = {
  deserialize() {
    throw new KafkaError('SCHEMA_REGISTRY_FAILED', 'The registry is down', { retriable: true })
  },
}

describe('a partition that does not advance', () => {
  it.each([
    { cause: 'handler', reason: /handler has been at offset 3/, options: { onRecord: hangAt3 } },
    {
      cause: 'handler',
      reason: /offset 3 still runs/,
      options: { onRecord: hangAt3, handlerTimeoutMs: 200 },
    },
    { cause: 'decoding', reason: /registry is down/, options: { value: outage } },
    {
      cause: 'decoding',
      reason: /a serde has been at offset 0/,
      options: { value: { deserialize: never }, handlerTimeoutMs: 200 },
    },
    {
      cause: 'retry',
      reason: /offset 0 waits for its next attempt. Busy/,
      options: { onRecord: () => Promise.reject(new Error('Busy')), retry: { delaysMs: [600_000] } },
    },
    {
      cause: 'copy',
      reason: /offset 0 has failed, and its copy/,
      options: {
        onRecord: () => Promise.reject(new Error('Bad')),
        retry: { delaysMs: [], whenExhausted: 'dead-letter' },
      },
      fault: [{ api: 'Produce' }, { error: 'NOT_ENOUGH_REPLICAS' }],
    },
    {
      cause: 'commit',
      reason: /no commit has been stored/,
      options: {},
      fault: [{ api: 'OffsetCommit' }, { error: 'COORDINATOR_LOAD_IN_PROGRESS' }],
    },
  ])(
    'is named in health() and the log: $reason',
    inWorld(async ({ produce, consume, sleep, logs, cluster }, { cause, reason, options, fault }) => {
      await produce(10)
      const injected = fault && cluster.fault(...fault)
      const consumer = await consume(options)
      await sleep(45_000)
      expect(consumer.health()).toMatchObject({
        healthy: false,
        state: 'stalled',
        stalls: [{ ...orders, cause, reason: expect.stringMatching(reason) }],
      })
      expect(logs.filter((line) => line.includes('orders-0 is stalled'))).toHaveLength(1)
      injected?.remove()
    }),
  )

  it(
    'is healthy while it is idle, paused, or waits for a retry topic’s delay',
    inWorld(async ({ produce, consume, sleep }) => {
      await produce(1)
      const consumer = await consume({
        ordering: 'none',
        retry: { via: 'topic', delaysMs: [600_000] },
        onRecord: () => Promise.reject(new Error('Busy')),
      })
      await sleep(60_000)
      consumer.pause([orders])
      await produce(1)
      await sleep(60_000)
      expect(consumer.health()).toMatchObject({ healthy: true, stalls: [] })
    }),
  )
})

describe('a handler that never settles', () => {
  it(
    'fails after 15 minutes by default, and its partition goes on',
    inWorld(async ({ produce, consume, sleep, committed }) => {
      await produce(10)
      const consumer = await consume({
        onRecord: hangAt3,
        retry: { delaysMs: [], whenExhausted: 'dead-letter' },
      })
      await sleep(14 * 60_000)
      expect(consumer.failures).toEqual([])
      await sleep(2 * 60_000)
      expect(consumer.failures).toMatchObject([{ error: { code: 'HANDLER_TIMED_OUT', offset: 3n } }])
      expect([consumer.seen, consumer.metrics().handlers.running]).toEqual([range(0, 4), 1])
      await sleep(5 * 60_000)
      expect([consumer.seen, committed(), consumer.health().healthy]).toEqual([range(0, 10), 10n, true])
    }),
  )

  it(
    'keeps no close beyond 30 seconds',
    inWorld(async ({ produce, consume, until, clock, committed, cluster }) => {
      await produce(10)
      const consumer = await consume({ onRecord: hangAt3, drainTimeoutMs: undefined, onRevoked: never })
      await until(() => expect(consumer.seen).toHaveLength(4))
      const startedAt = clock.monotonic()
      await consumer.close()
      expect(clock.monotonic() - startedAt).toBeLessThan(30_000)
      expect([committed(), cluster.group('billing').members()]).toEqual([3n, []])
    }),
  )
})

it(
  'a timed-out handler ends before its key goes on, also across an eager rebalance',
  inWorld(async ({ produce, consume, sleep, until }) => {
    await produce(2, () => ({ key: 'k' }))
    const writes = []
    const slow = latch()
    let calls = 0
    const options = {
      ordering: 'key',
      handlerTimeoutMs: 200,
      drainTimeoutMs: undefined,
      assignors: [rangeAssignor()],
      async onRecord({ value }) {
        if (calls++ === 0) await slow.opened
        writes.push(`${value}`)
      },
    }
    await consume(options)
    await sleep(400)
    const joining = consume(options)
    await sleep(20_000)
    slow.open()
    await joining
    await until(() => expect(writes).toEqual(['0', '0', '1']))
  }),
)

it(
  'the time that a serde takes uses up neither handlerTimeoutMs nor a retry',
  inWorld(async ({ produce, consume, sleep, until }) => {
    await produce(3)
    const value = { deserialize: (bytes) => sleep(5000).then(() => bytes) }
    const consumer = await consume({ value, handlerTimeoutMs: 500, onRecord: () => sleep(400) })
    await until(() => expect(consumer.metrics().handlers).toMatchObject({ succeeded: 3, failed: 0 }))
  }),
)

it(
  'records that wait for a registry stay within the memory budget at any number of partitions',
  inWorld(
    async ({ cluster, consume, sleep }) => {
      const batch = (partition) => range(0, 50).map(() => ({ partition, value: 'x'.repeat(2000) }))
      for (const partition of range(0, 100))
        await cluster.append('orders', batch(partition), { compression: 'gzip', recordsPerBatch: 50 })
      const consumer = await consume({ value: outage, maxBufferedBytes: 1 << 20 })
      await sleep(5000)
      expect(new Set(consumer.failures.map(({ record }) => record.partition)).size).toBe(100)
      expect(consumer.metrics().bufferedBytes).toBeLessThan(1.25 * (1 << 20))
    },
    { partitions: 100 },
  ),
)
