import fc from 'fast-check'
import { expect, test } from 'vitest'
import { KeyScheduler } from './key-scheduler.ts'

const laneOf = { partition: () => 'all', key: (item) => item.key?.[0] ?? item, none: (item) => item }

test.each(['partition', 'key', 'none'])(
  'ordering by %s starts everything it may and nothing else',
  (ordering) => {
    const keys = fc.array(fc.option(fc.integer({ min: 250, max: 255 })), { maxLength: 60, size: 'max' })
    const moves = fc.infiniteStream(fc.record({ size: fc.nat(3), sync: fc.boolean(), pick: fc.nat() }))
    fc.assert(
      fc.property(keys, moves, (bytes, stream) => {
        const unfinished = bytes.map((byte) => ({
          key: byte === null ? null : Buffer.of(byte),
          lane: null,
          lastingKey() {
            return this.key
          },
        }))
        const source = [...unfinished]
        const scheduler = new KeyScheduler(ordering, () => source.shift() ?? null)
        const running = []
        const mayStart = (item, batch) =>
          !running.flat().includes(item) &&
          !batch.includes(item) &&
          unfinished
            .slice(0, unfinished.indexOf(item))
            .every(
              (earlier) => batch.includes(earlier) || laneOf[ordering](earlier) !== laneOf[ordering](item),
            )
        const finish = (item) => unfinished.splice(unfinished.indexOf(item), 1)

        while (unfinished.length > 0) {
          const { size, sync, pick } = stream.next().value
          const batch = []
          while (batch.length < size) {
            const item = scheduler.next()
            expect(item ? mayStart(item, batch) : !unfinished.some((other) => mayStart(other, batch))).toBe(
              true,
            )
            if (item === null) break
            batch.push(item)
          }
          for (const item of batch) sync ? finish(item) : scheduler.hold(item)
          if (batch.length > 0 && !sync) running.push(batch)
          if (batch.length > 0 || running.length === 0) continue
          for (const item of running.splice(pick % running.length, 1)[0]) {
            finish(item)
            scheduler.release(item)
          }
        }
        expect(scheduler.next()).toBeNull()
      }),
      { seed: 7, numRuns: 200 },
    )
  },
)
