import { encodeCoordinatorRecord } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { GroupHistory, MAX_KEPT_CHARACTERS, MAX_KEPT_RECORDS } from './group-history.ts'
import { MAX_EVENTS } from './timeline.ts'

function commit(offset, { group = 'g', partition = 0, ...rest } = {}) {
  const value = offset === null ? null : { offset, ...rest }
  return encodeCoordinatorRecord({ type: 'OffsetCommit', key: { group, topic: 't', partition }, value })
}

function historyOf(records, timeOf = (index) => index) {
  const history = new GroupHistory('g')
  const add = (index) =>
    history.add({ ...records[index], offset: BigInt(index), timestampMs: timeOf(index) }, String)
  for (const index of records.keys()) add(index)
  return {
    history,
    add,
    events: () =>
      history
        .view('')
        .events.map(({ kind, text }) => `${kind} ${text}`)
        .reverse(),
  }
}

test('a commit is backwards only against the same partition of the same group', () => {
  const big = 2n ** 53n
  const { events, history } = historyOf([
    commit(big + 1n),
    commit(1n, { partition: 1 }),
    commit(2n, { group: 'other' }),
    commit(big),
  ])
  expect(events()).toEqual([
    'commit t-0: at 9,007,199,254,740,993',
    'commit t-1: at 1',
    'backwards t-0: 9,007,199,254,740,993 → 9,007,199,254,740,992',
  ])
  expect(history.view('backwards').records.map(({ offset }) => offset)).toEqual(['3'])
})

test('starting over after a deletion, or on a recreated topic, is not backwards', () => {
  const [one, two] = ['AAECAwQFBgcICQoLDA0ODw', 'BAECAwQFBgcICQoLDA0ODw']
  const records = [
    commit(9n),
    commit(null),
    commit(5n, { topicId: one }),
    commit(1n, { topicId: two }),
    commit(0n),
  ]
  const kinds = historyOf(records)
    .events()
    .map((event) => event.split(' ')[0])
  expect(kinds).toEqual(['commit', 'removal', 'commit', 'commit', 'backwards'])
})

test("one request's commits are one event, which can be opened", () => {
  const records = Array.from({ length: 1000 }, (_, partition) => commit(1n, { partition }))
  const { history } = historyOf(records, () => 7)
  expect(history.view('').events).toMatchObject([{ text: 't-0: at 1; t-1: at 1; t-2: at 1', more: 997 }])
  expect(history.timeline.parts(0n)).toEqual(records.slice(3).map((_, index) => `t-${index + 3}: at 1`))
})

test('what is kept is bounded, and routine commits do not push out a backwards one', () => {
  const routine = Array.from({ length: MAX_KEPT_RECORDS + 10 }, (_, index) => commit(BigInt(index)))
  const { history, events } = historyOf([commit(5n), ...routine])
  expect(history.view('')).toMatchObject({ matching: MAX_KEPT_RECORDS, partial: true })
  expect(events()).toHaveLength(MAX_EVENTS + 1)
  expect(events()[0]).toBe('backwards t-0: 5 → 0')

  const large = historyOf(Array(600).fill(commit(1n, { metadata: 'x'.repeat(10_000) }))).history.view('')
  expect(large.matching).toBeLessThan(MAX_KEPT_CHARACTERS / 10_000)
  expect(large.records[0].value.length).toBeLessThan(400)
})

test('reading again drops the records that compaction took, and keeps their events', () => {
  const { history, add, events } = historyOf([
    commit(5n),
    commit(7n, { partition: 1 }),
    commit(3n),
    commit(4n),
  ])
  const before = events()
  expect(history.rewind()).toBe(0n)
  add(1)
  add(3)
  expect(history.view('')).toMatchObject({ compacted: 2, records: [{ offset: '3' }, { offset: '1' }] })
  expect(history.fields(0n)).toBeNull()
  expect(events()).toEqual(before)
})

test('a damaged record is listed for its own group, and reading goes on', () => {
  const cut = (record) => ({ ...record, value: record.value.subarray(0, 5) })
  const { history } = historyOf([cut(commit(1n)), cut(commit(1n, { group: 'other' })), commit(2n)])
  expect(history.view('').records.map(({ type }) => type)).toEqual(['OffsetCommit', 'Unreadable'])
})

test('control characters in metadata are spelt out', () => {
  const { history } = historyOf([commit(1n, { metadata: 'a\u202eb\n' })])
  expect(history.view('').records[0].value).toBe('offset 1, metadata "a\\u202eb\\u000a"')
  expect(JSON.parse(history.fields(0n)).value.metadata).toBe('a\u202eb\n')
  expect(history.fields(0n)).not.toContain('\u202e')
})
