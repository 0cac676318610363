import { expect, it } from 'vitest'
import { Line } from './line.ts'

it('forgets an old pace also after work that began while it was idle', () => {
  const line = new Line()
  line.add({ attempt: 1, state: 'done', lot: { acquiredAtMs: 0 } })
  line.take(0)
  line.wanted(4, 0, 0)
  line.ended(5000, 5001)
  // One handler is at work all along, and one record ends every 50 ms.
  for (let nowMs = 5050; nowMs <= 7000; nowMs += 50) {
    line.wanted(3, 1, nowMs)
    line.ended(nowMs - 10, nowMs)
  }
  expect(line.wanted(3, 1, 7000)).toBe(3 + 2)
})
