import { describe, expect, it } from 'vitest'
import { range } from '../../../../../shared/src/testing/numbers.ts'
import { giveUp } from '../../../retry/handler-verdict.ts'
import { positionAfter } from '../../api/record-access.ts'
import { inWorld, latch, never } from '../testing/world.ts'

const ONCE = { delivery: 'exactly-once', transactionalId: 'billing', ordering: 'key', concurrency: 16 }
const DEAD_LETTERS = { delaysMs: [10], whenExhausted: 'dead-letter' }
const copy = ({ key, value }, { send }) => send({ topic: 'bills', key, value })
const numbers = (records) => records.map(({ value }) => Number(value))
const sorted = (list) => list.toSorted((a, b) => a - b)

/** A world with `count` orders of ten keys, and a topic for their bills. */
function billing(count, body, options) {
  return inWorld(async (world, testCase) => {
    await world.cluster.createTopic('bills', 1)
    await world.produce(count, (n) => ({ key: `k${n % 10}`, partition: undefined }))
    const bills = () => numbers(world.cluster.records('bills'))
    const expectAllOnceInOrder = (but = []) =>
      world.until(() => {
        for (const key of range(0, 10)) {
          const ofKey = (n) => n % 10 === key && !but.includes(n)
          expect(bills().filter((n) => n % 10 === key)).toEqual(range(0, count).filter(ofKey))
        }
      })
    await body({ ...world, bills, expectAllOnceInOrder }, testCase)
  }, options)
}

it(
  'writes the outputs of many records in each transaction, with their offsets',
  billing(200, async ({ consume, sleep, cluster, committed, expectAllOnceInOrder }) => {
    await consume({ ...ONCE, onRecord: (record, context) => sleep(5).then(() => copy(record, context)) })
    await expectAllOnceInOrder()
    expect(committed()).toBe(200n)
    expect(cluster.requests({ api: 'EndTxn' }).length).toBeLessThan(50)
    expect(cluster.requests({ api: 'OffsetCommit' })).toEqual([])
  }),
)

it(
  'commits past a slow record by the skip map, so that the next owner repeats no output',
  billing(100, async ({ consume, until, bills, committed, expectAllOnceInOrder }) => {
    const onRecord = (record, context) => (record.offset === 3n ? never() : copy(record, context))
    const first = await consume({ ...ONCE, onRecord })
    await until(() => expect([bills().length, committed()]).toEqual([90, 3n]))
    await first.close()
    const second = await consume({ ...ONCE, onRecord: copy })
    await expectAllOnceInOrder()
    expect(second.seen).toEqual(range(0, 10).map((n) => n * 10 + 3))
  }),
)

it(
  'never writes what a failed or timed-out attempt sent',
  billing(20, async ({ consume, sleep, cluster, expectAllOnceInOrder }) => {
    async function onRecord(record, context) {
      copy(record, context)
      if (context.attempt === 1 && record.offset === 4n) throw new Error('Not yet')
      if (context.attempt === 1 && record.offset === 5n) await sleep(200)
    }
    await consume({ ...ONCE, handlerTimeoutMs: 100, onRecord })
    await expectAllOnceInOrder()
    expect(cluster.records('bills', { isolation: 'read_uncommitted' })).toHaveLength(20)
  }),
)

describe.each([
  ['a refused commit', { api: 'EndTxn', times: 2 }, { error: 'TRANSACTION_ABORTABLE' }],
  ['a fenced producer', { api: 'EndTxn', times: 2 }, { error: 'PRODUCER_FENCED' }],
  ['a lost reply', { api: 'EndTxn', times: 2 }, { disconnect: 'after-apply' }],
  ['refused offsets', { api: 'TxnOffsetCommit', times: 2 }, { error: 'ILLEGAL_GENERATION' }],
  ['a transaction that outlives its time-out', { api: 'Produce', times: 1 }, { delayMs: 25_000 }],
])('after %s', (_, match, action) => {
  it(
    'each output is there once and in order',
    billing(100, async ({ consume, cluster, sleep, expectAllOnceInOrder }) => {
      const fault = cluster.fault(match, action)
      await consume({ ...ONCE, onRecord: (record, context) => sleep(5).then(() => copy(record, context)) })
      await expectAllOnceInOrder()
      await sleep(60_000)
      await expectAllOnceInOrder()
      expect(fault.hits).toBe(match.times)
    }),
  )
})

it.each(['before-apply', 'after-apply'])(
  'finds out what became of a commit that is never answered (%s)',
  billing(50, async ({ consume, cluster, sleep, expectAllOnceInOrder }, disconnect) => {
    const fault = cluster.fault({ api: 'EndTxn' }, { disconnect })
    const consumer = await consume({ ...ONCE, onRecord: copy })
    await sleep(100_000)
    expect(consumer.health().state).toBe('stalled')
    fault.remove()
    await sleep(100_000)
    await expectAllOnceInOrder()
  }),
)

it.each([
  { ordering: 'key', retry: DEAD_LETTERS },
  { ordering: 'none', retry: { ...DEAD_LETTERS, via: 'topic' } },
])(
  'commits copies with their offsets, and bills a replayed letter once: $ordering',
  billing(30, async ({ consume, client, cluster, until, bills, sleep }, options) => {
    let cured = false
    function onRecord(record, context) {
      copy(record, context)
      if (record.offset === 7n && !cured) throw new Error('Bad')
    }
    await consume({ ...ONCE, ...options, onRecord })
    cluster.fault({ api: 'EndTxn', times: 3 }, { error: 'TRANSACTION_ABORTABLE' })
    await until(() => expect([bills().length, cluster.records('billing.dlq').length]).toEqual([29, 1]))
    expect(await client.admin.listDeadLetters('billing')).toHaveLength(1)
    cured = true
    await client.admin.replayDeadLetters('billing')
    await sleep(30_000)
    expect(sorted(bills())).toEqual(range(0, 30))
    expect(cluster.requests({ api: 'OffsetCommit', groupId: 'billing' })).toEqual([])
  }),
)

it.each([
  ['too large', { value: Buffer.alloc(2_000_000) }, 'MESSAGE_TOO_LARGE'],
  ['for a missing topic', { topic: 'nowhere' }, 'UNKNOWN_TOPIC_OR_PARTITION'],
])('fails only the record whose output is %s, and keeps its key in order', (_, change, code) =>
  billing(100, async ({ consume, cluster, until, expectAllOnceInOrder }) => {
    function onRecord(record, context) {
      copy(record, context)
      if (record.offset === 42n) context.send({ topic: 'bills', value: '', ...change })
    }
    const consumer = await consume({ ...ONCE, retry: DEAD_LETTERS, onRecord })
    await expectAllOnceInOrder([42])
    await until(() => expect(numbers(cluster.records('billing.dlq'))).toEqual([42]))
    expect(consumer.failures.map(({ error }) => error.code)).toEqual([code, code])
  })(),
)

it(
  'hands partitions over with nothing repeated, when members share a transactionalId',
  billing(
    600,
    async ({ consume, sleep, expectAllOnceInOrder }) => {
      const options = { ...ONCE, onRecord: (record, context) => sleep(300).then(() => copy(record, context)) }
      const first = await consume(options)
      const second = await consume(options)
      await sleep(3000)
      await first.close()
      await expectAllOnceInOrder()
      expect(second.seen.length).toBeGreaterThan(0)
      expect(first.seen.length + second.seen.length).toBe(600)
    },
    { partitions: 4 },
  ),
)

it(
  'commits records that have no output, on its timer and when it closes',
  billing(10, async ({ consume, produce, committed, until }) => {
    const onRecord = ({ offset }) => {
      if (offset === 9n) throw giveUp()
    }
    const consumer = await consume({ ...ONCE, retry: { whenExhausted: 'skip' }, onRecord })
    await until(() => expect(committed()).toBe(10n))
    await produce(2)
    await until(() => expect(consumer.seen).toHaveLength(12))
    await consumer.close()
    expect(committed()).toBe(12n)
  }),
)

it(
  'serializes outputs as they were when sent, also in a batch and with a slow serializer',
  billing(20, async ({ consume, sleep, expectAllOnceInOrder }) => {
    const value = { serialize: async ({ n }) => sleep(3).then(() => `${n}`) }
    function onBatch(records, { send }) {
      const reused = {}
      for (const record of records)
        send({ topic: 'bills', key: record.key, value: Object.assign(reused, { n: Number(record.value) }) })
    }
    await consume({ ...ONCE, producer: { value }, onBatch })
    await expectAllOnceInOrder()
  }),
)

it(
  'refuses a send after the handler has ended, a partial batch and any other commit',
  billing(1, async ({ consume, client }) => {
    const called = latch()
    let given = null
    const consumer = await consume({
      ...ONCE,
      onBatch(records, context) {
        given = { records, context }
        called.open()
      },
    })
    await called.opened
    await expect(consumer.commitSync()).rejects.toThrow('travel in transactions')
    expect(() => copy(given.records[0], given.context)).toThrow('the handler has ended')
    expect(() => given.context.succeeded(1)).toThrow('cannot succeed in part')
    const own = client.transactionalProducer({ transactionalId: 'own' })
    const committing = own.transaction((tx) => tx.sendOffsets(consumer, given.records.map(positionAfter)))
    await expect(committing).rejects.toThrow('commits by itself')
  }),
)

it.each([
  [{ transactionalId: undefined }, 'needs option "transactionalId"'],
  [{ delivery: undefined }, `option "transactionalId" needs delivery: 'exactly-once'`],
  [{ autoCommit: true }, 'leave out option "autoCommit"'],
  [{ topics: undefined, partitions: [{ topic: 'orders', partition: 0 }] }, 'needs a group'],
  [{ isolation: 'read_uncommitted' }, 'aborted records'],
  [{ deduplicate: { by: String } }, '"deduplicate"'],
  [{ transactionTimeoutMs: 2 ** 30 }, 'INVALID_TRANSACTION_TIMEOUT'],
])('refuses %o at creation', (options, words) =>
  inWorld(({ consume }) => expect(consume({ ...ONCE, ...options })).rejects.toThrow(words))(),
)
