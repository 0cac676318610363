import { readFileSync } from 'node:fs'
import { topicNameProblem } from '@tidemark/shared'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { FUZZ_FACTOR } from '../../../shared/src/testing/fuzzing.ts'
import { readRetryHeaders, userHeaders, withRetryHeaders } from './headers.ts'
import { decodeMarks, encodeMarks } from './replay-marks.ts'
import {
  copyTopicNames,
  delayInName,
  isGroupLog,
  looksLikeCopyTopic,
  replayLogName,
  retryTopicPattern,
} from './topic-names.ts'

const load = (name) => JSON.parse(readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), 'utf8'))
const fixture = load('retry-v1')
const version2 = load('retry-v2')
const toHeaders = (pairs) =>
  pairs.map(([key, text]) => ({ key, value: text === null ? null : Buffer.from(text) }))
const stored = toHeaders(fixture.headers)
const state = {
  groupId: 'billing',
  origin: { topic: 'orders', partition: 2, offset: 9007199254740993n, timestampMs: 1893456000000 },
  attempts: 3,
  dueAtMs: 1893456060000,
  error: 'card declined',
}

test('the headers of version 1 do not change', () => {
  expect(withRetryHeaders(stored.slice(0, 2), state)).toEqual(stored)
  expect(readRetryHeaders(stored)).toEqual(state)
})

test('the topic names of version 1 do not change', () => {
  for (const { groupId, retry, deadLetter } of fixture.names) {
    expect([10_000, null].map((delayMs) => copyTopicNames(groupId, delayMs)[0])).toEqual([retry, deadLetter])
  }
})

test('the topic names of version 2 do not change', () => {
  const { groupId, spareRetry, spareDeadLetter, replayLog } = version2
  expect([10_000, null].map((delayMs) => copyTopicNames(groupId, delayMs)[1])).toEqual([
    spareRetry,
    spareDeadLetter,
  ])
  expect(replayLogName(groupId)).toBe(replayLog)
})

test('the replay mark of version 2 does not change, and another version is refused', () => {
  const topicId = 'q1Sh-9_ISia_zwGINzRvyQ'
  const span = { topic: 'billing.dlq', partition: 2, from: 17n, to: 9007199254740993n }
  const record = (text) => ({
    topic: version2.replayLog,
    offset: 4n,
    timestampMs: 5,
    value: Buffer.from(text),
  })
  expect(
    encodeMarks(
      [
        { ...span, from: 20n },
        { ...span, to: 20n },
      ],
      () => topicId,
    ),
  ).toBe(version2.mark)
  expect(decodeMarks(record(version2.mark))).toEqual([{ ...span, topicId, markedAtMs: 5 }])
  expect(encodeMarks([span], () => topicId, true)).toBe(version2.discardMark)
  expect(decodeMarks(record(version2.discardMark))).toMatchObject([{ ...span, discarded: true }])
  for (const text of [version2.mark.replace(':2,', ':3,'), 'not JSON'])
    expect(() => decodeMarks(record(text))).toThrow(/offset 4 .* is no replay mark of version 2/)
})

test("a record's own retry headers are kept under other names, and given back", () => {
  const own = toHeaders(version2.keptHeaders.map(([key]) => [key, null]))
  const copied = withRetryHeaders(own, state)
  expect(copied.slice(0, 3).map(({ key }) => key)).toEqual(version2.keptHeaders.map(([, key]) => key))
  expect([readRetryHeaders(copied), userHeaders(copied)]).toEqual([state, own])
})

test('a second failure replaces the headers of the first', () => {
  const again = withRetryHeaders(userHeaders(stored), { ...state, attempts: 4, dueAtMs: null })
  expect(again).toHaveLength(stored.length - 1)
  expect(readRetryHeaders(again)).toEqual({ ...state, attempts: 4, dueAtMs: null })
})

test('a long error is cut between characters', () => {
  expect(readRetryHeaders(withRetryHeaders([], { ...state, error: '€'.repeat(999) })).error).toBe(
    '€'.repeat(85),
  )
})

test.each([
  ['version', '2'],
  ['version', null],
  ['topic', '../x'],
  ['partition', '-1'],
  ['offset', '0x10'],
  ['attempts', '1e3'],
  ['attempts', ''],
  ['timestamp', 'NaN'],
  ['due', 'soon'],
])('%s = %j is malformed', (name, text) => {
  const key = `tidemark.retry.${name}`
  expect(readRetryHeaders([...stored.filter((h) => h.key !== key), ...toHeaders([[key, text]])])).toBeNull()
})

test('missing and repeated headers are malformed', () => {
  expect(readRetryHeaders([])).toBeNull()
  expect(readRetryHeaders([...stored, stored[4]])).toBeNull()
})

test('any group id gives legal names that belong to it alone', () => {
  const ids = fc.oneof(
    fc.string({ unit: 'binary', minLength: 1 }),
    fc.stringMatching(/^[a.]{1,300}$/, { size: 'max' }),
  )
  fc.assert(
    fc.property(ids, ids, fc.maxSafeNat(), (groupId, other, delayMs) => {
      const names = copyTopicNames(groupId, delayMs)
      const all = [...names, ...copyTopicNames(groupId, null)]
      expect([...all, replayLogName(groupId)].map(topicNameProblem)).toEqual(Array(5).fill(null))
      expect(all.every(looksLikeCopyTopic) && isGroupLog(replayLogName(groupId))).toBe(true)
      for (const name of names) {
        expect(delayInName(name)).toBe(delayMs)
        expect(retryTopicPattern(groupId).test(name)).toBe(true)
        expect(retryTopicPattern(other).test(name)).toBe(other === groupId)
      }
    }),
    { seed: 1, numRuns: 300 * FUZZ_FACTOR },
  )
})
