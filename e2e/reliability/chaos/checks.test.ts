import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { brokenPromises, judge, judgeCopies, LOG_PROMISES } from './checks.ts'
import { readLedger } from './ledger.ts'
import { copyKey, GROUPS, KEYS } from './workload.ts'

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

test.each([
  ['a clean run', [a, b, c], 2, []],
  ['offsets that were committed without their copies', [a, c], 2, ['1 lost (3@1)']],
  ['copies that were committed without their offsets', [a, b, b, c], 2, ['1 repeated']],
  ['copies out of order', [b, a, c], 2, ['1 out of order']],
  ['a copy of another record', [a, b, { ...c, offset: 5 }], 2, ['1 not where the receipt says']],
  ['a run without an abort', [a, b, c], 0, [expect.stringContaining('no copy was aborted')]],
])('judges a pipeline: %s', (_, sources, aborted, expected) => {
  const committed = sources.map(({ id, partition, offset }) => ({
    id,
    key: copyKey(partition, BigInt(offset)),
  }))
  expect(judgeCopies(receipts, committed, [...committed, ...Array(aborted)]).broken).toEqual(expected)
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
