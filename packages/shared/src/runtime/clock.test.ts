import fc from 'fast-check'
import { expect, it, onTestFinished, vi } from 'vitest'
import { setDeadline, sleep, systemClock } from './clock.ts'
import { VirtualClock } from './virtual-clock.ts'

it('fires virtual timers by due time, then by age, and never a cancelled one', async () => {
  const plans = fc.array(fc.record({ delayMs: fc.nat(20), cancel: fc.boolean() }), {
    maxLength: 60,
    size: 'max',
  })
  await fc.assert(
    fc.asyncProperty(plans, async (plan) => {
      const clock = new VirtualClock()
      const fired = []
      const timers = plan.map(({ delayMs }, id) =>
        clock.setTimer(delayMs, () => fired.push([clock.monotonic(), id])),
      )
      for (const [id, timer] of timers.entries()) if (plan[id].cancel) timer.cancel()
      await clock.advance(20)
      const expected = plan.flatMap(({ delayMs, cancel }, id) => (cancel ? [] : [[delayMs, id]]))
      expect(fired).toEqual(expected.sort((a, b) => a[0] - b[0]))
    }),
    { seed: 1 },
  )
})

it('says so when what it waits for cannot happen', async () => {
  await expect(new VirtualClock().run(new Promise(() => undefined))).rejects.toThrow('no timer left')
})

it('lets work that is due at the same time cancel a deadline', async () => {
  const clock = new VirtualClock()
  const expired = vi.fn()
  const deadline = setDeadline(clock, 10, expired)
  clock.setTimer(10, () => deadline.cancel())
  await clock.advance(50)
  expect(expired).not.toHaveBeenCalled()
})

it('leaves no timer behind an aborted sleep', async () => {
  const clock = new VirtualClock()
  const controller = new AbortController()
  const sleeping = sleep(clock, 1000, controller.signal)
  controller.abort()
  await expect(sleeping).rejects.toMatchObject({ code: 'ABORTED' })
  expect(clock.pendingTimers).toBe(0)
})

it('keeps real time under fake timers, and does not fire a very long timer at once', async () => {
  vi.useFakeTimers({ now: 0 })
  onTestFinished(() => vi.useRealTimers())
  const early = vi.fn()
  const timer = systemClock.setTimer(2 ** 32, early)
  await sleep(systemClock, 5)
  timer.cancel()
  expect(early).not.toHaveBeenCalled()
  expect(systemClock.now()).toBeGreaterThan(Date.UTC(2020))
})
