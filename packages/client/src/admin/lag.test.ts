import { expect, test } from 'vitest'
import { range } from '../../../shared/src/testing/numbers.ts'
import { fail, inScene } from '../retry/testing/letters.ts'
import { totalLag } from './lag-total.ts'

const readRecords = true
const at = (nextOffset, partition = 0) => ({ topic: 'orders', partition, nextOffset })

test(
  'names the record that blocks a partition, its age, and the work that is really left',
  inScene(async ({ admin, produce, consume, sleep, clock }) => {
    const sentAtMs = clock.now()
    await produce(1000)
    const onRecord = ({ offset }) => (offset === 5n || offset === 700n ? new Promise(() => 0) : undefined)
    await consume({ ordering: 'none', drainTimeoutMs: 10, onRecord })
    await sleep(60_000)
    const blocked = { lag: 995n, remaining: 2n, oldestOffset: 5n, blocked: true }
    expect(await admin.lag('billing')).toMatchObject([{ ...blocked, timeLagMs: null }])
    const [row] = await admin.lag('billing', { readRecords })
    expect(row).toMatchObject({ ...blocked, oldestTimestampMs: sentAtMs, timeLagMs: clock.now() - sentAtMs })
  }),
)

test(
  'finds the time at the commit of each group, in batches of any size',
  inScene(
    async ({ admin, mock }) => {
      for (const partition of [0, 1, 2])
        for (const batch of [0, 1, 2])
          await mock.append(
            'orders',
            [0, 1].map((n) => ({ partition, value: 'x'.repeat(100_000), timestampMs: 10 + 2 * batch + n })),
          )
      for (const n of [0, 1, 3, 4, 6])
        await admin.setOffsets(
          `g${n}`,
          [0, 1, 2].map((partition) => at(BigInt(n), partition)),
        )
      const rows = await admin.lag(undefined, { readRecords })
      expect(rows.map((row) => row.oldestTimestampMs)).toEqual(
        [10, 11, 13, 14, null].flatMap((n) => [n, n, n]),
      )
      expect(rows.at(-1)).toMatchObject({ remaining: 0n, timeLagMs: 0, oldestOffset: null })
    },
    { topics: { orders: 3 }, config: { 'log.retention.ms': -1 } },
  ),
)

test(
  'markers and aborted records are no work, and the records of an open transaction are',
  inScene(async ({ admin, client }) => {
    const producer = client.transactionalProducer({ transactionalId: 't' })
    const send = (tx) => tx.send({ topic: 'orders', value: 'x' })
    await producer.transaction(send)
    await producer.transaction((tx) => send(tx).then(fail)).catch(() => undefined)
    await admin.setOffsets('g', [at(1n)])
    expect(await admin.lag('g', { readRecords })).toMatchObject([{ lag: 3n, remaining: 0n, timeLagMs: 0 }])
    await producer.transaction(async (tx) => {
      await send(tx)
      expect(await admin.lag('g', { readRecords })).toMatchObject([
        { remaining: 1n, oldestOffset: 4n, oldestTimestampMs: expect.any(Number) },
      ])
    })
  }),
)

test(
  'counts waiting retries, and the dead letters that were not replayed',
  inScene(async ({ admin, deadLetter, produce, consume, sleep }) => {
    await deadLetter(5)
    await produce(3)
    const retry = { via: 'topic', delaysMs: [3_600_000], partitions: 1 }
    const consumer = await consume({ ordering: 'none', retry, onRecord: fail })
    await sleep(10_000)
    await consumer.close()
    const rows = await admin.lag('billing', { readRecords })
    expect(totalLag(rows)).toMatchObject({ remaining: 0n, retries: 3n, deadLetters: 5n })
    expect(rows.find(({ topic }) => topic === 'billing.retry.3600000').timeLagMs).toBe(0)
    await admin.replayDeadLetters('billing', { limit: 2 })
    expect((await admin.lag('billing', { readRecords })).at(-1)).toMatchObject({
      remaining: 3n,
      oldestOffset: 2n,
    })
    expect(totalLag(await admin.lag('billing')).deadLetters).toBe(null)
  }),
)

test.each([{ error: 'TOPIC_AUTHORIZATION_FAILED' }, { delayMs: 25_000 }])(
  'a total says what it leaves out, and a fetch that meets %o costs only the time',
  inScene(
    async ({ admin, mock, clock }, fault) => {
      await mock.append(
        'orders',
        [0, 1].map((partition) => ({ partition, value: 'x' })),
      )
      await admin.setOffsets('g', [at(0n)])
      mock.fault({ api: 'Fetch' }, fault)
      const startedAtMs = clock.now()
      expect(totalLag(await admin.lag('g', { readRecords }))).toMatchObject({
        lag: 1n,
        partitions: 3,
        unknownPartitions: 1,
        untimedPartitions: 1,
      })
      expect(clock.now() - startedAtMs).toBeLessThan(11_000)
    },
    { topics: { orders: 3 } },
  ),
)

test.each([
  { to: { shiftBy: 1n }, skipped: 1n, repeated: 0n, seen: [70] },
  { to: 80n, skipped: 2n, repeated: 0n, seen: [] },
  { to: 5n, skipped: 0n, repeated: 93n, seen: range(5, 100) },
  { to: { shiftBy: -2n }, skipped: 0n, repeated: 95n, seen: range(3, 100) },
])(
  'a reset to $to skips $skipped and repeats $repeated, as the next member shows',
  inScene(async ({ admin, produce, consume, sleep }, { to, seen, ...counts }) => {
    await produce(100)
    const onRecord = ({ offset }) => (offset === 5n || offset === 70n ? new Promise(() => 0) : undefined)
    const first = await consume({ ordering: 'none', drainTimeoutMs: 10, onRecord })
    await sleep(1000)
    await first.close()
    expect(await admin.resetOffsets('billing', 'orders', to)).toMatchObject([counts])
    expect(await admin.lag('billing')).toMatchObject([{ remaining: BigInt(seen.length) }])
    const second = await consume()
    await sleep(1000)
    expect(second.seen.map(({ offset }) => Number(offset))).toEqual(seen)
  }),
)

test(
  'a replay log that cannot be read in time leaves only the dead letters unknown',
  inScene(async ({ admin, mock, deadLetter, clock }) => {
    await deadLetter(2)
    await admin.discardDeadLetters('billing', { limit: 1 })
    mock.fault({ api: 'Fetch' }, { delayMs: 25_000 })
    const startedAtMs = clock.now()
    expect(totalLag(await admin.lag('billing', { readRecords }))).toMatchObject({
      lag: 0n,
      deadLetters: null,
    })
    expect(clock.now() - startedAtMs).toBeLessThan(11_000)
  }),
)

test.each(['partition', 'none'])(
  'names the very first record of a new group when it hangs, under ordering %s',
  inScene(async ({ admin, produce, consume, sleep }, ordering) => {
    await produce(3)
    await consume({
      ordering,
      drainTimeoutMs: 10,
      onRecord: ({ offset }) => offset === 0n && new Promise(() => 0),
    })
    await sleep(20_000)
    expect(await admin.lag('billing')).toMatchObject([{ oldestOffset: 0n }])
  }),
)
