import { describe, expect, test } from 'vitest'
import { ascending, range } from '../../../../../shared/src/testing/numbers.ts'
import { inWorld, latch, never, orders } from '../testing/world.ts'

describe('ordering', () => {
  test(
    'by partition runs one record of each partition at a time',
    inWorld(
      async ({ produce, consume, sleep, until }) => {
        await produce(30, (n) => ({ partition: n % 3 }))
        const running = new Set()
        const order = [[], [], []]
        let peak = 0
        await consume({
          async onRecord({ partition, offset }) {
            order[partition].push(running.has(partition) ? 'overlap' : Number(offset))
            peak = Math.max(peak, running.add(partition).size)
            await sleep(10)
            running.delete(partition)
          },
        })
        await until(() => expect(order).toEqual(Array(3).fill(range(0, 10))))
        expect(peak).toBe(3)
      },
      { partitions: 3 },
    ),
  )

  test(
    'by key takes 20 rounds for 2,000 records over 200 keys at concurrency 100',
    inWorld(async ({ produce, consume, sleep, until, clock }) => {
      await produce(2000, (n) => ({ key: `k${n % 200}` }))
      const starts = []
      await consume({
        ordering: 'key',
        concurrency: 100,
        onRecord({ offset }) {
          starts[Number(offset)] = clock.monotonic()
          return sleep(10)
        },
      })
      await until(() => expect(starts.filter(Boolean)).toHaveLength(2000))
      expect(range(200, 2000).filter((n) => starts[n] - starts[n - 200] < 9.9)).toEqual([])
      expect(Math.max(...starts) - starts[0]).toBeCloseTo(190)
    }),
  )

  test(
    'by key, a hung record holds up only its own key, and records without a key nothing',
    inWorld(async ({ produce, consume, until }) => {
      await produce(6, (n) => ({ key: ['a', 'b', null][n % 3] }))
      const consumer = await consume({
        ordering: 'key',
        onRecord: ({ offset }) => (offset % 2n === 0n && offset < 4n ? never() : null),
      })
      await until(() => expect(consumer.seen).toEqual([0, 1, 2, 4, 5]))
      expect(consumer.progress()).toMatchObject([{ ...orders, watermark: 0n, running: 2, blockedBy: 0n }])
    }),
  )

  test(
    'a slow partition cannot gather all the handlers',
    inWorld(
      async ({ produce, consume, sleep, until }) => {
        await produce(400, (n) => ({ partition: n % 2 }))
        let fast = 0
        const consumer = await consume({
          ordering: 'none',
          concurrency: 4,
          onRecord: ({ partition }) => (partition === 0 ? sleep(1000) : sleep(1).then(() => fast++)),
        })
        await until(() => expect(fast).toBe(200))
        expect(consumer.progress()[0].watermark).toBeLessThanOrEqual(4n)
        expect(consumer.metrics().handlers.running).toBe(4)
      },
      { partitions: 2 },
    ),
  )
})

describe('flow control', () => {
  const hangFirst = ({ offset }) => (offset === 0n ? never() : undefined)

  test(
    'one stuck record stops reading at maxSpan, and reading goes on when it ends',
    inWorld(async ({ produce, consume, sleep, until, committed }) => {
      await produce(5000)
      const stuck = latch()
      const consumer = await consume({
        ordering: 'none',
        maxSpan: 2000,
        onRecord: ({ offset }) => offset === 0n && stuck.opened,
      })
      await sleep(10_000)
      const { fetches } = consumer.metrics()
      await sleep(10_000)
      expect([consumer.seen.length, committed(), consumer.metrics().fetches]).toEqual([2000, 0n, fetches])
      stuck.open()
      await until(() => expect(committed()).toBe(5000n))
      expect(consumer.seen).toEqual(range(0, 5000))
    }),
  )

  test(
    'records that wait for their key count against maxUnfinishedRecords',
    inWorld(async ({ produce, consume, sleep }) => {
      await produce(500, () => ({ key: 'hot' }))
      const consumer = await consume({ ordering: 'key', maxUnfinishedRecords: 50, onRecord: hangFirst })
      await sleep(5000)
      expect(consumer.metrics().handlers).toMatchObject({ running: 1, unfinished: 50 })
    }),
  )

  test(
    'the tightest limits still let every record through',
    inWorld(
      async ({ produce, consume, sleep, until }) => {
        await produce(40, (n) => ({ partition: n % 2 }))
        const limits = { maxSpan: 1, maxUnfinishedRecords: 1, maxBufferedBytes: 1 }
        const consumer = await consume({ ordering: 'none', ...limits, onRecord: () => sleep(1) })
        await until(() => expect(consumer.seen).toHaveLength(40))
      },
      { partitions: 2 },
    ),
  )

  test(
    'a stuck partition that fills the byte budget does not block another',
    inWorld(
      async ({ produce, consume, until }) => {
        await produce(20, () => ({ value: Buffer.alloc(50_000) }))
        const consumer = await consume({
          maxBufferedBytes: 100_000,
          onRecord: ({ partition }) => partition === 0 && never(),
        })
        await until(() => expect(consumer.seen).toEqual([0]))
        await produce(20, () => ({ partition: 1, value: Buffer.alloc(50_000) }))
        await until(() => expect(consumer.progress()[1].watermark).toBe(20n))
      },
      { partitions: 2 },
    ),
  )

  test.for(['none', 'gzip'])(
    'F16: one byte budget holds over 50 partitions, with compression %s',
    inWorld(
      async ({ client, consume, sleep, until }, compression) => {
        const batchBytes = 100_000
        const producer = client.producer({ compression })
        for (let round = 0; round < 4; round++) {
          await producer.sendMany(
            range(0, 250).map((n) => ({
              topic: 'orders',
              partition: n % 50,
              value: Buffer.alloc(batchBytes / 5),
            })),
          )
        }
        const maxBufferedBytes = 1_000_000
        let peak = 0
        const consumer = await consume({
          concurrency: 4,
          maxBufferedBytes,
          onRecord() {
            peak = Math.max(peak, consumer.metrics().bufferedBytes)
            return sleep(20)
          },
        })
        await until(() => expect(consumer.seen).toHaveLength(1000))
        expect(peak).toBeGreaterThan(batchBytes)
        // A free handler may always open one more batch.
        expect(peak).toBeLessThan(maxBufferedBytes + 5 * batchBytes)
      },
      { partitions: 50 },
    ),
  )
})

describe('time-outs', () => {
  test(
    'fire at the deadline, counted from the start of the handler',
    inWorld(async ({ produce, consume, sleep, until, clock }) => {
      await produce(2)
      let elapsed = null
      const consumer = await consume({
        handlerTimeoutMs: 900,
        retry: { delaysMs: [], whenExhausted: 'skip' },
        onRecord({ offset }, { signal }) {
          const startedAt = clock.monotonic()
          signal.addEventListener('abort', () => {
            elapsed = clock.monotonic() - startedAt
          })
          return offset === 0n ? sleep(800) : never()
        },
      })
      await until(() =>
        expect(consumer.failures).toMatchObject([
          { record: { offset: 1n }, error: { code: 'HANDLER_TIMED_OUT' } },
        ]),
      )
      expect(elapsed).toBeCloseTo(900)
    }),
  )

  test(
    'the first outcome wins',
    inWorld(async ({ produce, consume, sleep }) => {
      await produce(1)
      const consumer = await consume({
        ordering: 'none',
        handlerTimeoutMs: 100,
        retry: { delaysMs: [5000] },
        onRecord: (_, { attempt }) => attempt === 1 && sleep(200),
      })
      await sleep(1000)
      expect(consumer.progress()[0].blockedBy).toBe(0n)
      await sleep(5000)
      expect(consumer.metrics().handlers).toMatchObject({ timedOut: 1, failed: 1, succeeded: 1, running: 0 })
    }),
  )

  test.for([
    ['partition', [1], [0, 0, 1]],
    ['key', [1], [0, 0, 1]],
    ['partition', [], [0, 1]],
  ])(
    'order by %s with retries %j never overlaps a timed-out handler',
    inWorld(async ({ produce, consume, sleep, until }, [ordering, delaysMs, expected]) => {
      await produce(2, () => ({ key: 'a' }))
      const straggler = latch()
      const retry = { delaysMs, whenExhausted: 'skip' }
      const consumer = await consume({
        ordering,
        retry,
        handlerTimeoutMs: 100,
        onRecord: () => straggler.opened,
      })
      await sleep(60_000)
      expect([consumer.seen, consumer.failures.length]).toEqual([[0], 1])
      straggler.open()
      await until(() => expect(consumer.seen).toEqual(expected))
    }),
  )
})

describe('pause', () => {
  test(
    'stops records that are already in hand, and retries',
    inWorld(async ({ produce, consume, sleep, until }) => {
      await produce(4)
      const consumer = await consume({
        ordering: 'none',
        onRecord({ offset }, { attempt }) {
          if (offset !== 1n || attempt > 1) return
          consumer.pause([orders])
          throw new Error('later')
        },
      })
      await sleep(10_000)
      expect(consumer.seen).toEqual([0, 1])
      consumer.resume()
      await until(() => expect(ascending(consumer.seen)).toEqual([0, 1, 1, 2, 3]))
    }),
  )
})

test.for([
  ['synchronous', (work) => work],
  ['instantly resolving', (work) => async () => work()],
])(
  'a backlog for a %s handler leaves the event loop its turns',
  inWorld(async ({ produce, consume, until, stall, clock }, [, wrap]) => {
    await produce(1000)
    let sinceTurn = 0
    let longest = 0
    const consumer = await consume({
      onRecord: wrap(() => {
        stall(1)
        if (sinceTurn++ === 0) {
          clock.defer(() => {
            sinceTurn = 0
          })
        }
        longest = Math.max(longest, sinceTurn)
      }),
    })
    await until(() => expect(consumer.seen).toHaveLength(1000))
    expect(longest).toBeLessThanOrEqual(20)
  }),
)
