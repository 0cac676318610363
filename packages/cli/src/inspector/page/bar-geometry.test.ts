import { expect, test } from 'vitest'
import { barGeometry } from './bar-geometry.ts'

function bar(logStart, committed, logEnd, { finished = [], zoom = false } = {}) {
  const text = (offset) => offset?.toString() ?? null
  const partition = { logStart: text(logStart), committed: text(committed), logEnd: text(logEnd) }
  return barGeometry({ ...partition, finished: finished.map((range) => range.map(text)) }, zoom)
}

test.each([0n, 2n ** 62n + 1n])('a log that starts at %s is drawn to scale', (base) => {
  expect(bar(base, base + 2n, base + 10n, { finished: [[base + 5n, base + 7n]] })).toEqual({
    committed: [0, 200],
    mark: 200,
    waiting: [200, 1000],
    finished: [[500, 700]],
    outside: null,
  })
})

test('zooming makes a small lag on a long log visible', () => {
  expect(bar(0, 999_901, 1_000_000).mark).toBeGreaterThan(999)
  expect(bar(0, 999_901, 1_000_000, { zoom: true }).mark).toBeCloseTo(108, 0)
})

test('a commit outside the log stands at the nearer end', () => {
  expect(bar(10, 5, 20)).toMatchObject({ outside: 'below', mark: 0, committed: null, waiting: [0, 1000] })
  expect(bar(10, 25, 20)).toMatchObject({ outside: 'above', mark: 1000, waiting: null })
})

test('an empty log, a missing commit and a missing leader draw nothing false', () => {
  expect(bar(7, 7, 7)).toMatchObject({ committed: null, waiting: null, outside: null })
  expect(bar(0, null, 5)).toMatchObject({ committed: null, mark: null, waiting: [0, 1000] })
  expect(bar(null, 3, null)).toMatchObject({ committed: null, mark: null, waiting: null })
})
