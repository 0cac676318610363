import { virtualRuntime } from '@tidemark/shared'
import { expect, test, vi } from 'vitest'
import { EXACT_CALLS, SamplingTimer } from './sampling-timer.ts'

function timed(handler) {
  const { clock } = virtualRuntime(1)
  const weights = []
  const timer = new SamplingTimer(clock, (_topic, _seconds, weight) => weights.push(weight))
  return { clock, timer, weights, call: timer.around(handler, () => 'orders') }
}

test('every call is timed at a low rate, and at a high one a sample whose weights add up to the calls', async () => {
  const { clock, timer, weights, call } = timed(() => undefined)
  for (let count = 0; count < EXACT_CALLS; count++) call()
  expect(weights).toEqual(Array(EXACT_CALLS).fill(1))
  for (let count = EXACT_CALLS; count < 2_000_000; count++) call()
  expect(weights.length).toBeLessThan(2100)
  expect(weights.reduce((sum, weight) => sum + weight) / 2_000_000).toBeGreaterThan(0.99)

  await clock.advance(1000)
  weights.length = 0
  call()
  call()
  expect(weights).toEqual([1, 1])
  timer.close()
  expect(clock.pendingTimers).toBe(0)
})

test('a thenable is started once, and its result is kept', async () => {
  const then = vi.fn((resolve) => resolve('row'))
  const { call, weights } = timed(() => ({ then }))
  expect(await call()).toBe('row')
  expect([then.mock.calls.length, weights]).toEqual([1, [1]])
})
