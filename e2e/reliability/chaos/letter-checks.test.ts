import { expect, test } from 'vitest'
import { brokenLetterPromises, judgeLetters } from './letter-checks.ts'
import { ailmentOf, KEYS, RETRYING_GROUPS } from './workload.ts'

const firstThat = (ailment: string) =>
  Array.from({ length: KEYS }).findIndex((_, id) => ailmentOf(id) === ailment)
const ids = ['none', 'fails-twice', 'curable', 'hopeless'].map(firstThat)
// `later` has the key of `healthy`, and `overtaker` that of `curable`.
const entries = [...ids, ids[0] + KEYS, ids[2] + KEYS].map((id, offset) => ({ id, partition: 3, offset }))
const [healthy, flaky, curable, hopeless, later, overtaker] = entries
const receipts = new Map(entries.map((entry) => [entry.id, entry]))
const promises = RETRYING_GROUPS['retry-in-place']
const clean = {
  handled: [healthy, flaky, later, overtaker, curable],
  letters: [curable.id, hopeless.id, hopeless.id],
  replays: [curable.id, hopeless.id],
  waiting: [hopeless],
}
const without = (entry) => clean.handled.filter((each) => each !== entry)
const NO_RETRY = 'no retry succeeded, so the run does not test retries'
const NO_REPLAY = 'no replay succeeded, so the run does not test replays'
const NO_LETTER = 'no letter is left, so the run does not test dead letters'

test.each([
  ['a clean run, in which a replay arrives out of order', {}, []],
  ['a letter that a crash repeated', { waiting: [hopeless, hopeless] }, []],
  ['a lost retry', { handled: without(flaky) }, ['1 lost (3@1)', NO_RETRY]],
  ['a lost replay', { handled: without(curable) }, ['1 lost (3@2)', NO_REPLAY]],
  ['a letter that is stored but not listed', { waiting: [] }, ['1 lost (3@3)', NO_LETTER]],
  [
    'a letter that is listed but not stored',
    { letters: [curable.id], replays: [curable.id] },
    ['1 lost (3@3)', NO_LETTER],
  ],
  [
    'a letter that names another origin',
    { waiting: [{ ...hopeless, offset: 9 }] },
    ['1 not where the receipt says'],
  ],
  [
    'a record that died with retries left',
    { letters: [...clean.letters, flaky.id] },
    ['1 dead before their retries were used up'],
  ],
  [
    'a letter that the replay passed over',
    { handled: without(curable), waiting: [curable, hopeless] },
    ['1 left behind by the replay', NO_REPLAY],
  ],
  ['a letter that was replayed twice', { replays: [...clean.replays, curable.id] }, ['1 replayed twice']],
  ['overtaking within a key', { handled: [later, ...without(later)] }, ['1 out of order']],
])('judges %s', (_, change, expected) => {
  const verdict = judgeLetters(receipts, { ...clean, ...change }, promises)
  expect(brokenLetterPromises(verdict, promises)).toEqual(expected)
})
