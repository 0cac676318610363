import { expect, it } from 'vitest'
import { inWorld } from '../testing/world.ts'

it.each([0.5, 50, 4000])(
  'starts %f calls a second over all partitions',
  inWorld(
    async ({ produce, consume, until, clock }, maxCallsPerSecond) => {
      const count = maxCallsPerSecond < 1 ? 5 : 201
      await produce(count, (n) => ({ partition: n % 2 }))
      const times = []
      await consume({ maxCallsPerSecond, onRecord: () => void times.push(clock.monotonic()) })
      await until(() => expect(times).toHaveLength(count))
      const earlyMs = ((count - 1) * 1000) / maxCallsPerSecond - (times.at(-1) - times[0])
      expect(earlyMs).toBeGreaterThanOrEqual(-1)
      expect(earlyMs).toBeLessThanOrEqual(10)
    },
    { partitions: 2 },
  ),
)

it(
  'does not count the records that a filter leaves out',
  inWorld(async ({ produce, consume, sleep }) => {
    await produce(1000)
    const consumer = await consume({ maxCallsPerSecond: 1, filter: ({ offset }) => offset % 250n === 0n })
    await sleep(2500)
    expect(consumer.seen).toEqual([0, 250, 500])
  }),
)
