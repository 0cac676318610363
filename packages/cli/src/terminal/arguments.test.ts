import { expect, test } from 'vitest'
import { duration, offset, time } from './arguments.ts'

test.each([
  ['500ms', 500],
  ['1h30m', 5_400_000],
  ['1.5s', 1500],
  ['PT1H30M', 5_400_000],
  ['P2D', 172_800_000],
  ['P1DT1S', 86_401_000],
])('reads the duration %s', (text, ms) => expect(duration(text)).toBe(ms))

test.each(['5', '', 'P1M', '-5s', '5 years', '0s'])('refuses the duration %j', (text) => {
  expect(() => duration(text)).toThrow('with its unit')
})

test.each([
  '2025-03-01',
  '2025-03-01T00:00:00.000',
  '2025-03-01 00:00Z',
  '2025-03-01T01:00+01',
  '2025-02-28T18:30:00-0530',
])('reads the time %s', (text) => expect(time(text)).toBe(Date.UTC(2025, 2, 1)))

test.each(['01/02/2025', '2025-02-30', '2025-13-01', '2025-03-01T25:00', '1700000000'])(
  'refuses the time %s',
  (text) => {
    expect(() => time(text)).toThrow('Give a time')
  },
)

test('keeps an offset exact, up to the largest', () => {
  expect(offset('9223372036854775807')).toBe(2n ** 63n - 1n)
  for (const text of ['9223372036854775808', '1e3', '0x10', '']) expect(() => offset(text)).toThrow()
})
