import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { formatDuration, shellWord } from './wording.ts'

test('a duration has its two largest units', () => {
  const durationsMs = [0, 250, 1999, 60_000, 192_000, 3_659_000, 90_000_000]
  expect(durationsMs.map(formatDuration).join(' ')).toBe('0s 250ms 1s 1m 3m12s 1h 1d1h')
})

test.each(['billing', 'a b', "it's", '$HOME `echo x` "*"; ~'])('a shell reads %s as it is', (name) => {
  expect(execFileSync('sh', ['-c', `printf %s ${shellWord(name)}`], { encoding: 'utf8' })).toBe(name)
})
