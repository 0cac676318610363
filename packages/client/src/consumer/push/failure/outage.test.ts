import { describe, expect, it } from 'vitest'
import { range } from '../../../../../shared/src/testing/numbers.ts'
import { giveUp } from '../../../retry/handler-verdict.ts'
import { inWorld } from '../testing/world.ts'

const README = {
  ordering: 'key',
  concurrency: 64,
  retry: { delaysMs: [100, 1000], whenExhausted: 'dead-letter' },
}
const keyed = (n) => ({ key: `k${n % 200}` })
const letters = async ({ client }) =>
  (await client.admin.listDeadLetters('billing', { limit: 5000 })).map(({ record }) => Number(record.offset))

/** A consumer whose handler takes 5 ms and fails whenever `problem` gives an error. */
async function handling(world, problem, options = README) {
  const done = []
  const consumer = await world.consume({
    ...options,
    async onRecord({ offset }) {
      await world.sleep(5)
      const error = problem(Number(offset))
      if (error) throw error
      done.push(Number(offset))
    },
  })
  return { consumer, done }
}

describe.each([
  ['in place', README],
  ['through topics', { ordering: 'none', retry: { ...README.retry, via: 'topic' } }],
])('an outage, with retries %s,', (_, options) => {
  it.each([3000, 60_000])(
    'of %i ms dead-letters only the one bad record',
    inWorld(async (world, outageMs) => {
      await world.produce(1000, keyed)
      let endsAtMs = null
      const problem = (offset) => {
        if (offset === 150) endsAtMs ??= world.clock.monotonic() + outageMs
        return (offset === 400 || world.clock.monotonic() < (endsAtMs ?? 0)) && new Error('No database')
      }
      const { done } = await handling(world, problem, options)
      await world.until(async () => expect([done.length, await letters(world)]).toEqual([999, [400]]))
      if (options === README)
        for (const key of range(0, 200)) {
          const ofKey = done.filter((offset) => offset % 200 === key)
          expect(ofKey).toEqual(ofKey.toSorted((a, b) => a - b))
        }
    }),
  )
})

it(
  'holds back during an outage, says so, and goes on under the default policy',
  inWorld(async (world) => {
    await world.produce(500, keyed)
    let down = true
    const { consumer, done } = await handling(world, () => down && new Error('No database'), {
      ordering: 'key',
    })
    await world.sleep(10_000)
    const calls = consumer.seen.length
    await world.sleep(20_000)
    expect(consumer.seen.length - calls).toBeLessThanOrEqual(11 * 20)
    expect(consumer.health().stalls).toMatchObject([
      { cause: 'outage', reason: expect.stringContaining('No database') },
    ])
    down = false
    await world.sleep(3000)
    expect([done.length, consumer.health().stalls]).toEqual([500, []])
  }),
)

it(
  'takes one refused connection for an outage, also in partition order',
  inWorld(async (world) => {
    await world.produce(3)
    const refused = new Error('fetch failed', { cause: { code: 'ECONNREFUSED' } })
    const endsAtMs = world.clock.monotonic() + 60_000
    const { done } = await handling(world, () => world.clock.monotonic() < endsAtMs && refused, {
      retry: README.retry,
    })
    await world.until(() => expect(done).toEqual([0, 1, 2]))
  }),
)

it.each([
  ['with good ones behind it', 700, 30_000],
  ['at the end of the log', 500, 140_000],
])('a long run of bad records %s drains', (_, total, withinMs) =>
  inWorld(async (world) => {
    await world.produce(total, (n) => ({ key: `k${n}` }))
    const { done } = await handling(world, (offset) => offset < 500 && new Error('Bad'))
    await world.sleep(withinMs)
    expect([done.length, (await letters(world)).length]).toEqual([total - 500, 500])
  })(),
)

it.each([
  ['giveUp', README, giveUp()],
  ['an outageMs of 0', { ...README, retry: { ...README.retry, outageMs: 0 } }, new Error('Bad')],
])('%s goes straight through', (_, options, error) =>
  inWorld(async (world) => {
    await world.produce(100, keyed)
    await handling(world, () => error, options)
    await world.sleep(2000)
    expect(await letters(world)).toHaveLength(100)
  })(),
)

it(
  'retries without end on request, at the last delay, until the handler gives up',
  inWorld(async (world) => {
    await world.produce(1)
    let calls = 0
    const problem = () => (++calls < 10 ? new Error('Not yet') : giveUp())
    const { consumer } = await handling(world, problem, { retry: { ...README.retry, forever: true } })
    await world.until(async () => expect(await letters(world)).toEqual([0]))
    expect(consumer.failures.map(({ delayMs }) => delayMs)).toEqual([100, ...Array(8).fill(1000), null])
  }),
)
