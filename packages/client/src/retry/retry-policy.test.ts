import { expect, test } from 'vitest'
import { giveUp, retryAfter } from './handler-verdict.ts'
import { nextStep, ROCKETMQ_DELAYS_MS, retryPolicy } from './retry-policy.ts'

const steps = (policy, error, attempts) =>
  attempts.map((attempt) => nextStep(policy, attempt, error)).map((step) => step.delayMs ?? step.action)

test('the default is three retries and then a stop', () => {
  expect(steps(retryPolicy(undefined, false), 'boom', [1, 2, 3, 4])).toEqual([100, 500, 2000, 'stop'])
})

test('a best-effort consumer skips at once', () => {
  expect(steps(retryPolicy(undefined, true), 'boom', [1])).toEqual(['skip'])
})

test("RocketMQ's ladder is 16 retries over 4 h 45 min 40 s", () => {
  expect(ROCKETMQ_DELAYS_MS).toHaveLength(16)
  expect(ROCKETMQ_DELAYS_MS.reduce((sum, delay) => sum + delay)).toBe(((4 * 60 + 45) * 60 + 40) * 1000)
})

test('a chosen delay is exact in place, and still uses up an attempt', () => {
  expect(steps(retryPolicy({ delaysMs: [10] }, false), retryAfter(77), [1, 2])).toEqual([77, 'stop'])
})

test.each([
  [0, 10],
  [11, 500],
  [500, 500],
  [9999, 500],
])('through topics a chosen delay of %d becomes the level %d', (chosen, level) => {
  expect(steps(retryPolicy({ via: 'topic', delaysMs: [500, 10] }, false), retryAfter(chosen), [1])).toEqual([
    level,
  ])
})

test('giving up passes over the remaining retries and keeps the cause', () => {
  const cause = new Error('no such account')
  expect(steps(retryPolicy({ whenExhausted: 'dead-letter' }, false), giveUp(cause), [1])).toEqual([
    'dead-letter',
  ])
  expect(giveUp(cause)).toMatchObject({ message: 'no such account', cause })
})

test.each([-1, Number.NaN, Infinity, '5'])('retryAfter(%s) is refused', (delay) => {
  expect(() => retryAfter(delay)).toThrow(/delayMs must be/)
})
