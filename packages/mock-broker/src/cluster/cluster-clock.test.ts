import { VirtualClock } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { ClusterClock } from './cluster-clock.ts'

function start() {
  const base = new VirtualClock(0)
  const errors: unknown[] = []
  return { base, errors, clock: new ClusterClock(base, (error) => errors.push(error)) }
}

test('a jump fires timers in order, each at its own time, those set on the way included', async () => {
  const { base, clock } = start()
  const fired: number[] = []
  const note = () => fired.push(clock.now())
  clock.setTimer(300, note)
  clock.setTimer(100, () => clock.setTimer(50, note))
  clock.setTimer(200, note).cancel()
  clock.setTimer(1200, note)
  clock.advance(1000)
  expect([fired, clock.now()]).toEqual([[150, 300], 1000])
  await base.advance(200)
  expect(fired).toEqual([150, 300, 1200])
})

test('a periodic task runs a few times in a long jump, last on its final tick, and then keeps its pace', async () => {
  const { base, clock } = start()
  const ticks: number[] = []
  clock.every(10, () => ticks.push(clock.now()))
  clock.advance(1e10 + 5)
  expect(ticks.length).toBeLessThan(20)
  await base.advance(20)
  expect([ticks[0], ...ticks.slice(-3)]).toEqual([10, 1e10, 1e10 + 10, 1e10 + 20])
})

test('a timer that throws is reported and spares the others', async () => {
  const { base, clock, errors } = start()
  clock.every(10, () => {
    throw new Error('broken')
  })
  await base.advance(25)
  expect(errors).toHaveLength(2)
})

test('a closed clock holds no timer', () => {
  const { base, clock } = start()
  clock.every(10, () => undefined)
  expect(base.pendingTimers).toBe(1)
  clock.close()
  clock.setTimer(1, () => undefined)
  expect(base.pendingTimers).toBe(0)
})
