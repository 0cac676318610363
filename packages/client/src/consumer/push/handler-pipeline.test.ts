import { KafkaError } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { ascending, range } from '../../../../shared/src/testing/numbers.ts'
import { jsonSerde } from '../../serde/formats.ts'
import { inWorld } from './testing/world.ts'

const skip = { delaysMs: [], whenExhausted: 'skip' }

describe('batches', () => {
  test.for(['partition', 'key', 'none'])(
    'ordered by %s, a reported prefix is not repeated and one record is blamed',
    inWorld(async ({ produce, consume, until, committed }, ordering) => {
      await produce(6, () => ({ key: 'a' }))
      const attempts = []
      const consumer = await consume({
        ordering,
        retry: { delaysMs: [10], whenExhausted: 'skip' },
        async onBatch(records, { succeeded, attempt }) {
          attempts.push(attempt)
          for (const [index, { offset }] of records.entries()) {
            succeeded(index)
            if (offset === 2n) throw new Error('bad')
          }
          succeeded(records.length)
        },
      })
      await until(() => expect(committed()).toBe(6n))
      expect(consumer.seen).toEqual([range(0, 6), range(2, 6), range(3, 6)])
      expect(attempts).toEqual([1, 2, 1])
      expect(consumer.metrics().handlers).toMatchObject({ succeeded: 5, skipped: 1 })
    }),
  )

  test(
    'a throw with no report fails every record',
    inWorld(async ({ produce, consume, until }) => {
      await produce(3)
      const consumer = await consume({ retry: skip, onBatch: () => Promise.reject(new Error('all')) })
      await until(() => expect(consumer.failures.map(({ record }) => record.offset)).toEqual([0n, 1n, 2n]))
    }),
  )

  test(
    'returning early keeps the rest, and returning with no progress is a failure',
    inWorld(async ({ produce, consume, committed }) => {
      await produce(3)
      const consumer = await consume({
        retry: { delaysMs: [] },
        onBatch: ([first], { succeeded }) => succeeded(first.offset === 2n ? 0 : 1),
      })
      await expect(consumer.closed).rejects.toThrow(/offset 2 of orders-0.*0 of 1 records finished/)
      expect([consumer.seen, committed()]).toEqual([[[0, 1, 2], [1, 2], [2]], 2n])
    }),
  )

  test(
    'a count beyond the batch is refused',
    inWorld(async ({ produce, consume }) => {
      await produce(2)
      const consumer = await consume({ retry: { delaysMs: [] }, onBatch: (_, { succeeded }) => succeeded(3) })
      await expect(consumer.closed).rejects.toThrow(/from 0 to 2, not 3/)
    }),
  )

  test(
    'by key, batches run together with each key in order and each batch in offset order',
    inWorld(async ({ produce, consume, sleep, until }) => {
      await produce(300, (n) => ({ key: `k${(n * n) % 23}` }))
      const busy = new Set()
      const last = new Map()
      const faults = []
      let peak = 0
      const consumer = await consume({
        ordering: 'key',
        maxBatchSize: 4,
        async onBatch(records) {
          const keys = records.map(({ key }) => `${key}`)
          for (const { key, offset } of records) {
            if (busy.has(`${key}`) || last.get(`${key}`) > offset) faults.push(offset)
            last.set(`${key}`, offset)
          }
          for (const key of keys) busy.add(key)
          peak = Math.max(peak, consumer.metrics().handlers.running + 1)
          await sleep(1 + Number(records[0].offset % 7n))
          for (const key of keys) busy.delete(key)
        },
      })
      await until(() => expect(ascending(consumer.seen.flat())).toEqual(range(0, 300)))
      expect(faults).toEqual([])
      expect(consumer.seen).toEqual(consumer.seen.map(ascending))
      expect(peak).toBeGreaterThan(2)
    }),
  )

  test(
    'at most once, the records after a reported prefix do not come again',
    inWorld(async ({ produce, consume, until }) => {
      await produce(3)
      const consumer = await consume({
        delivery: 'at-most-once',
        onBatch: (_, { succeeded }) => succeeded(1),
      })
      await until(() => expect(consumer.metrics().handlers).toMatchObject({ succeeded: 1, skipped: 2 }))
      expect(consumer.seen).toEqual([[0, 1, 2]])
    }),
  )
})

describe('filters', () => {
  const tagged = (n) => ({
    headers: n === 3 ? {} : { tag: ['a', 'b', 'c'][n % 3], region: n < 2 ? 'eu' : null },
  })

  test.for([
    ['tags', ['a', 'c'], [0, 2]],
    ['another header', { tags: ['eu'], header: 'region' }, [0, 1]],
    ['a predicate', ({ value }) => value === 1, [1]],
    ['an async predicate', async ({ value }) => value === 1, [1]],
  ])(
    'by %s count what they leave out as finished',
    inWorld(async ({ produce, consume, until, committed }, [, filter, expected]) => {
      await produce(5, tagged)
      const consumer = await consume({ filter, value: jsonSerde() })
      await until(() => expect(committed()).toBe(5n))
      expect([consumer.seen, consumer.metrics().handlers.filtered]).toEqual([expected, 5 - expected.length])
    }),
  )

  test(
    'in a batch, a prefix counts delivered records and a filtered one never fails',
    inWorld(async ({ produce, consume, until, committed }) => {
      await produce(6)
      const consumer = await consume({
        filter: ({ offset }) => offset % 2n === 1n,
        retry: skip,
        onBatch(records, { succeeded }) {
          if (records.length === 3) succeeded(1)
          throw new Error('no')
        },
      })
      await until(() => expect(committed()).toBe(6n))
      expect(consumer.failures.map(({ record }) => record.offset)).toEqual([3n, 5n])
    }),
  )
})

describe('de-duplication', () => {
  const by = ({ key }) => key?.toString()

  test(
    'counts an id only once it has succeeded, and only within the window',
    inWorld(async ({ produce, consume, sleep, until, committed }) => {
      await produce(6, (n) => ({ key: n < 4 ? 'a' : null }))
      const consumer = await consume({
        deduplicate: { by, windowMs: 60_000 },
        retry: skip,
        onRecord: ({ offset }) => offset === 0n && Promise.reject(new Error('no')),
      })
      await until(() => expect(committed()).toBe(6n))
      await sleep(60_000)
      await produce(1, () => ({ key: 'a' }))
      await until(() => expect(consumer.seen).toEqual([0, 1, 4, 5, 6]))
      expect(consumer.metrics().handlers.duplicates).toBe(2)
    }),
  )

  test(
    'refuses an id that is not a string',
    inWorld(async ({ produce, consume }) => {
      await produce(1)
      const consumer = await consume({ deduplicate: { by: async () => 'a' } })
      await expect(consumer.closed).rejects.toThrow(/deduplicate.by must return a string/)
    }),
  )
})

describe('records that cannot be decoded', () => {
  const oneBad = (n) => (n === 2 ? { value: '{oops' } : {})
  const slowJson = { deserialize: async (bytes) => JSON.parse(bytes) }

  test(
    'stop the consumer by default, with the raw record on the error',
    inWorld(async ({ produce, consume, committed }) => {
      await produce(5, oneBad)
      const consumer = await consume({ value: jsonSerde() })
      await expect(consumer.closed).rejects.toMatchObject({ code: 'DESERIALIZATION_FAILED', offset: 2n })
      expect(await consumer.closed.catch(({ record }) => `${record.value}`)).toBe('{oops')
      expect(committed()).toBe(2n)
    }),
  )

  test.for([jsonSerde(), slowJson])(
    'leave a batch alone, as a dead letter with their bytes (%#)',
    inWorld(async ({ client, produce, consume, until, committed }, value) => {
      await produce(5, oneBad)
      const consumer = await consume({
        value,
        retry: { delaysMs: [1], whenExhausted: 'dead-letter' },
        onBatch: () => null,
      })
      await until(() => expect(committed()).toBe(5n))
      expect(consumer.seen).toEqual([
        [0, 1],
        [3, 4],
      ])
      expect(await client.admin.listDeadLetters('billing')).toMatchObject([
        { record: { value: Buffer.from('{oops') }, attempts: 1 },
      ])
    }),
  )

  test(
    'are not blamed for an outage of the schema registry',
    inWorld(async ({ produce, consume, until }) => {
      await produce(1)
      let outages = 10
      const down = new KafkaError('SCHEMA_REGISTRY_FAILED', 'down', { retriable: true })
      const value = { deserialize: async (bytes) => (outages-- > 0 ? Promise.reject(down) : bytes) }
      const attempts = []
      await consume({ value, retry: skip, onRecord: (_, { attempt }) => attempts.push(attempt) })
      await until(() => expect(attempts).toEqual([1]))
    }),
  )
})
