import { describe, expect, test } from 'vitest'
import { ascending, range } from '../../../../shared/src/testing/numbers.ts'
import { inWorld, latch, never, orders } from './testing/world.ts'

describe('the commit', () => {
  test(
    'carries finished work to the next owner, and on to the one after',
    inWorld(async ({ produce, consume, until, committed }) => {
      await produce(100)
      const hangAt = (...stuck) => ({
        ordering: 'none',
        onRecord: ({ offset }) => stuck.includes(offset) && never(),
      })
      const first = await consume(hangAt(5n, 50n, 70n))
      await until(() => expect(first.seen).toHaveLength(100))
      await first.close()
      expect(committed()).toBe(5n)

      const second = await consume({ ...hangAt(50n), maxSpan: 3 })
      await until(() => expect(second.seen).toEqual([5, 50]))
      await second.close()
      expect(committed()).toBe(50n)

      const third = await consume()
      await until(() => expect(committed()).toBe(100n))
      expect(third.seen).toEqual([50, 70])
    }),
  )

  test(
    'passes the holes of a compacted log, and so does the skip map',
    inWorld(async ({ cluster, client, produce, consume, until, committed }) => {
      await client.admin.createTopics([
        { topic: 'latest', partitions: 1, config: { 'cleanup.policy': 'compact' } },
      ])
      await produce(30, (n) => ({ topic: 'latest', key: n % 10 === 2 ? `k${n}` : 'same' }))
      await cluster.compact('latest')
      const options = { topics: ['latest'], ordering: 'none' }
      const first = await consume({ ...options, onRecord: ({ offset }) => offset === 12n && never() })
      await until(() => expect(first.seen).toEqual([2, 12, 22, 29]))
      await first.close()
      const second = await consume(options)
      await until(() => expect(committed(0, 'latest')).toBe(30n))
      expect(second.seen).toEqual([12])
    }),
  )

  test(
    'without metadata resumes at the one new record',
    inWorld(async ({ produce, consume, until }) => {
      for (const offset of [0, 1, 2]) {
        await produce(1)
        const consumer = await consume({ ordering: 'key' })
        await until(() => expect(consumer.seen).toEqual([offset]))
        await consumer.close()
      }
    }),
  )

  test(
    'follows a reset when retention has passed it',
    inWorld(async ({ client, produce, consume, until, committed }) => {
      await produce(10)
      const first = await consume({ ordering: 'none', onRecord: ({ offset }) => offset === 2n && never() })
      await until(() => expect(first.seen).toHaveLength(10))
      await first.close()
      await produce(20)
      await client.admin.deleteRecords([{ ...orders, before: 25n }])
      const second = await consume({ ordering: 'none' })
      await until(() => expect(committed()).toBe(30n))
      expect(second.seen).toEqual(range(25, 30))
    }),
  )

  test(
    'only rises and never exceeds the end of the log while members come and go',
    inWorld(
      async ({ produce, consume, sleep, until, committed }) => {
        const commits = [[], [], []]
        const handled = []
        const members = []
        let produced = 0
        for (let round = 1; round <= 6; round++) {
          produced += 30
          await produce(90, (n) => ({ partition: n % 3, key: `k${n % 7}` }))
          const member = await consume({
            ordering: 'key',
            concurrency: 3,
            commitIntervalMs: 100,
            heartbeatIntervalMs: 200,
            onRecord: ({ partition, offset }) =>
              sleep(20 + Number(offset % 5n) * 40).then(() => handled.push(`${partition}:${offset}`)),
          })
          member.on('committed', ({ positions }) => {
            for (const { partition, nextOffset } of positions)
              commits[partition].push({ at: Number(nextOffset), end: produced })
          })
          members.push(member)
          await sleep(500)
          if (round % 2 === 0) await members.shift().close()
        }
        await until(() =>
          expect([0, 1, 2].map((partition) => committed(partition))).toEqual([180n, 180n, 180n]),
        )
        for (const list of commits) {
          expect(list.filter(({ at, end }, index) => at > end || at < list[index - 1]?.at)).toEqual([])
        }
        expect([handled.length, new Set(handled).size]).toEqual([540, 540])
      },
      { partitions: 3 },
    ),
  )
})

describe('seek', () => {
  test(
    'is not undone by work in flight',
    inWorld(async ({ produce, consume, sleep, until, committed }) => {
      await produce(10)
      const held = latch()
      let signal = null
      const consumer = await consume({
        ordering: 'none',
        onRecord({ offset }, context) {
          if (offset !== 7n) return
          signal = context.signal
          return held.opened
        },
      })
      await until(() => expect(committed()).toBe(7n))
      consumer.pause()
      await consumer.seek(orders, 2n)
      expect(signal.aborted).toBe(true)
      held.open()
      await sleep(6000)
      expect(committed()).toBe(2n)
      consumer.resume()
      await until(() => expect(consumer.seen.slice(10)).toEqual(range(2, 10)))
    }),
  )

  test(
    'lets an ordered handler that it aborted end before the next starts',
    inWorld(async ({ produce, consume, sleep, until }) => {
      await produce(3)
      const log = []
      const consumer = await consume({
        async onRecord({ offset }) {
          log.push(`start ${offset}`)
          if (offset === 0n) await consumer.seek(orders, 2n).then(() => sleep(500))
          log.push(`end ${offset}`)
        },
      })
      await until(() => expect(log).toEqual(['start 0', 'end 0', 'start 2', 'end 2']))
    }),
  )

  test(
    'drops a late failure: no retry, no dead letter',
    inWorld(async ({ cluster, produce, consume, sleep, until }) => {
      await produce(1)
      const held = latch()
      const consumer = await consume({
        retry: { delaysMs: [], whenExhausted: 'dead-letter' },
        onRecord: () => held.opened.then(() => Promise.reject(new Error('late'))),
      })
      await until(() => expect(consumer.seen).toEqual([0]))
      await consumer.seek(orders, 'latest')
      held.open()
      await sleep(1000)
      expect([consumer.failures, cluster.records('billing.dlq')]).toEqual([[], []])
    }),
  )
})

describe('rebalances', () => {
  test(
    'F5: a handler that outlives its partition is aborted, and cannot commit',
    inWorld(
      async ({ produce, consume, sleep, until, committed }) => {
        await produce(100, (n) => ({ partition: n % 2 }))
        const held = latch()
        const signals = []
        const a = await consume({
          onRecord({ partition, offset }, { signal }) {
            if (offset !== 5n) return
            signals[partition] = signal
            return held.opened
          },
        })
        await until(() => expect(a.seen).toHaveLength(12))
        const b = await consume()
        await until(() => expect(b.seen).toEqual(range(5, 50)))
        const [moved] = b.assignment()
        await until(() => expect(committed(moved.partition)).toBe(50n))
        expect([signals[moved.partition].aborted, signals[1 - moved.partition].aborted]).toEqual([
          true,
          false,
        ])

        held.open()
        await expect(a.commitSync([{ ...moved, nextOffset: 6n }])).rejects.toMatchObject({
          code: 'NOT_ASSIGNED',
        })
        await sleep(10_000)
        expect([committed(0), committed(1), a.seen.length]).toEqual([50n, 50n, 56])
      },
      { partitions: 2 },
    ),
  )

  test(
    'F11: a handler that awaits for longer than the session keeps the membership',
    inWorld(async ({ produce, consume, sleep, until, committed }) => {
      await produce(2)
      const consumer = await consume({ sessionTimeoutMs: 6000, onRecord: () => sleep(15_000) })
      await until(() => expect(committed()).toBe(2n))
      expect([consumer.seen, consumer.metrics().rebalances]).toEqual([[0, 1], 1])
    }),
  )

  test(
    'F11: a handler that holds the thread for longer than the session loses its partitions before the next record',
    inWorld(async ({ cluster, produce, consume, stall, until, committed }) => {
      await produce(3)
      const log = []
      await consume({
        sessionTimeoutMs: 6000,
        onLost: () => log.push('lost'),
        onRecord({ offset }) {
          if (log.push(offset) > 1) return
          stall(15_000)
          // The mock's clock has not moved, so it is told to answer as a broker would by now.
          cluster.fault({ api: 'Heartbeat', times: 1 }, { error: 'UNKNOWN_MEMBER_ID' })
        },
      })
      await until(() => expect(committed()).toBe(3n))
      expect(log).toEqual([0n, 'lost', 0n, 1n, 2n])
    }),
  )

  test(
    'F12: a member that joins during a backlog settles in two rounds with no repeat',
    inWorld(
      async ({ produce, consume, sleep, until }) => {
        await produce(2000, (n) => ({ partition: n % 2 }))
        const options = { rebalanceTimeoutMs: 10_000, onRecord: () => sleep(100) }
        const a = await consume(options)
        await sleep(1050)
        const b = await consume(options)
        await until(() => expect(a.seen.length + b.seen.length).toBeGreaterThanOrEqual(2000))
        expect(ascending([...a.seen, ...b.seen])).toEqual(range(0, 2000).map((n) => n >> 1))
        expect(b.seen.length).toBeGreaterThan(800)
        expect(a.groupMetadata().generation).toBeLessThanOrEqual(3)
      },
      { partitions: 2 },
    ),
  )
})

describe('close', () => {
  test(
    'F7: stops intake and lets five running handlers commit as they end',
    inWorld(async ({ produce, consume, sleep, until, committed }) => {
      await produce(20)
      const consumer = await consume({
        autoCommit: false,
        ordering: 'none',
        concurrency: 5,
        async onRecord({ offset }) {
          await sleep(500 + 100 * Number(offset))
          await consumer.commitSync([{ ...orders, nextOffset: offset + 1n }])
        },
      })
      await until(() => expect(consumer.seen).toHaveLength(5))
      await consumer.close()
      expect([consumer.seen.length, consumer.failures, committed()]).toEqual([5, [], 5n])
      await expect(consumer.commitSync([{ ...orders, nextOffset: 6n }])).rejects.toMatchObject({
        code: 'CLOSED',
      })
    }),
  )

  test(
    'aborts a handler at the drain deadline, and does not wait for a retry',
    inWorld(async ({ produce, consume, until, clock, committed }) => {
      await produce(3)
      let signal = null
      const consumer = await consume({
        ordering: 'none',
        retry: { delaysMs: [3_600_000] },
        onRecord({ offset }, context) {
          signal = context.signal
          return offset === 1n ? Promise.reject(new Error('later')) : offset === 2n && never()
        },
      })
      await until(() => expect(consumer.seen).toHaveLength(3))
      const startedAt = clock.monotonic()
      await consumer.close()
      expect(clock.monotonic() - startedAt).toBeCloseTo(2000, -2)
      expect([signal.aborted, committed()]).toEqual([true, 1n])
    }),
  )

  test.for([
    ['at its start', 0],
    ['after an await', 10],
  ])(
    'inside a handler, %s, is prompt and commits that record',
    inWorld(async ({ produce, consume, sleep, clock, committed }, [, delayMs]) => {
      await produce(5)
      const consumer = await consume({
        async onRecord({ offset }) {
          if (delayMs > 0) await sleep(delayMs)
          if (offset === 2n) await consumer.close()
        },
      })
      const startedAt = clock.monotonic()
      await consumer.closed
      expect(clock.monotonic() - startedAt).toBeLessThan(200)
      expect([consumer.seen, committed()]).toEqual([[0, 1, 2], 3n])
    }),
  )

  test.for([0, 10])(
    'of the client, %d ms into a handler, commits what came before',
    inWorld(async ({ client, produce, consume, sleep, clock, committed }, delayMs) => {
      await produce(5)
      const returned = latch()
      await consume({
        drainTimeoutMs: 30_000,
        async onRecord({ offset }) {
          if (delayMs > 0) await sleep(delayMs)
          if (offset === 2n) returned.open(await client.close())
        },
      })
      const startedAt = clock.monotonic()
      await returned.opened
      expect(clock.monotonic() - startedAt).toBeLessThan(1500)
      expect(committed()).toBe(2n)
    }),
  )
})
