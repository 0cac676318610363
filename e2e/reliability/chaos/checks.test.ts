import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { brokenPromises, judge, LOG_PROMISES } from './checks.ts'
import { readLedger } from './ledger.ts'
import { GROUPS, KEYS } from './workload.ts'

// `a` and `c` share a key; all three share a partition.
const [a, b, c] = [0, 1, KEYS].map((id, offset) => ({ id, partition: 3, offset }))
const receipts = new Map([a, b, c].map((entry) => [entry.id, entry]))
const byKey = GROUPS['push-key-classic']
const byPartition = GROUPS['pull-classic']
const atMostOnce = GROUPS['push-at-most-once']

test.each([
  ['a clean run', byPartition, [a, b, c], []],
  ['a redelivery', byPartition, [a, b, a, b, c], []],
  ['a record whose send failed', LOG_PROMISES, [a, b, c, { id: 7, partition: 3, offset: 3 }], []],
  ['a loss', byKey, [a, c], ['1 lost (3@1)']],
  ['a loss hidden by a repeat', byKey, [a, a, c], ['1 lost (3@1)']],
  ['a loss at most once', atMostOnce, [a, c], []],
  ['a repeat at most once', atMostOnce, [a, b, b, c], ['1 repeated']],
  ['keys overtaking each other', byKey, [b, a, c], []],
  ['overtaking within a partition', byPartition, [b, a, c], ['1 out of order']],
  ['overtaking within a key', byKey, [c, a, b], ['1 out of order']],
  [
    'a record stored twice',
    LOG_PROMISES,
    [a, b, c, { ...c, offset: 3 }],
    ['1 repeated', '1 not where the receipt says'],
  ],
  ['a record missing from the log', LOG_PROMISES, [a, b], ['1 lost (3@2)']],
])('judges %s', (_, promises, seen, expected) => {
  expect(brokenPromises(judge(receipts, seen, promises), promises)).toEqual(expected)
})

test('a ledger keeps what was appended just before SIGKILL', () => {
  const directory = mkdtempSync(join(tmpdir(), 'ledger-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  const path = join(directory, 'ledger')
  const program = `
    import { openLedger } from ${JSON.stringify(new URL('./ledger.ts', import.meta.url))}
    openLedger(process.argv[1])(${JSON.stringify([a, b])})
    process.kill(process.pid, 'SIGKILL')`
  const { signal } = spawnSync(process.execPath, ['--import=tsx', '--input-type=module', '-e', program, path])
  expect(signal).toBe('SIGKILL')
  expect([...readLedger(path)]).toEqual([a, b])
})
