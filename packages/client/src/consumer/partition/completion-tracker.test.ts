import { decodeSkipMap } from '@tidemark/shared'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { FUZZ_FACTOR } from '../../../../shared/src/testing/fuzzing.ts'
import { CompletionTracker } from './completion-tracker.ts'

const topicId = 'AAECAwQFBgcICQoLDA0ODw'
const at = (nextOffset, more = {}) =>
  new CompletionTracker({ nextOffset, leaderEpoch: null, metadata: '', topicId, ...more })
const records = (...offsets) => offsets.map((offset) => ({ offset: BigInt(offset) }))

const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ is: fc.constant('take'), offsets: fc.integer({ min: 1, max: 12 }) }) },
  { weight: 20, arbitrary: fc.record({ is: fc.constant('finish'), pick: fc.nat() }) },
  { weight: 3, arbitrary: fc.record({ is: fc.constant('fail'), pick: fc.nat() }) },
  { weight: 2, arbitrary: fc.record({ is: fc.constant('late result'), pick: fc.nat() }) },
  { weight: 1, arbitrary: fc.record({ is: fc.constant('seek'), to: fc.nat(60) }) },
  { weight: 2, arbitrary: fc.record({ is: fc.constant('revoke'), limit: fc.constantFrom(0, 54, 56, 4096) }) },
)

test('the commit never passes an unfinished record, through gaps, failures, seeks and revocations', () => {
  const logs = fc.uniqueArray(fc.nat(150), { minLength: 40, maxLength: 140 })
  fc.assert(
    fc.property(logs, fc.array(step, { maxLength: 200, size: 'max' }), (offsets, steps) => {
      const log = offsets.toSorted((a, b) => a - b)
      let tracker = at(0n)
      // The model: what has been finished since the last seek, and what this lease has taken.
      let done = new Set()
      let floor = 0
      let position = 0
      let open = []
      let remembered = new Set()
      let highest = 0n
      const stale = []
      const replace = (next, offset) => {
        stale.push(...open.map((entry) => ({ ...entry, tracker })))
        tracker = next
        position = offset
        open = []
      }

      for (const action of steps) {
        if (action.is === 'take') {
          const taken = log.filter((offset) => offset >= position && offset < position + action.offsets)
          position += action.offsets
          const chunk = tracker.add(records(...taken), BigInt(position), 0)
          taken.forEach((offset, index) => {
            if (chunk.states[index]) expect(done).toContain(offset)
            else open.push({ offset, chunk, index })
            if (remembered.has(offset)) expect(chunk.states[index]).toBe(1)
          })
        } else if (action.is === 'finish' && open.length > 0) {
          const [entry] = open.splice(action.pick % open.length, 1)
          tracker.finish(entry.chunk, entry.index)
          if (action.pick % 5 === 0) tracker.finish(entry.chunk, entry.index)
          done.add(entry.offset)
          remembered.add(entry.offset)
        } else if (action.is === 'fail' && open.length > 0) {
          open.push(...open.splice(action.pick % open.length, 1))
        } else if (action.is === 'late result' && stale.length > 0) {
          const entry = stale[action.pick % stale.length]
          entry.tracker.finish(entry.chunk, entry.index)
        } else if (action.is === 'seek') {
          replace(at(BigInt(action.to)), action.to)
          done = new Set()
          remembered = new Set()
          floor = action.to
          highest = 0n
        } else if (action.is === 'revoke') {
          const stored = tracker.checkpoint(action.limit)
          replace(at(stored.nextOffset, stored), Number(stored.nextOffset))
          if (action.limit < 4096) remembered = new Set()
        }

        const { nextOffset } = tracker.checkpoint()
        expect(nextOffset).toBe(BigInt(Math.min(position, ...open.map(({ offset }) => offset))))
        expect(log.filter((offset) => offset >= floor && offset < nextOffset && !done.has(offset))).toEqual(
          [],
        )
        expect(nextOffset >= highest).toBe(true)
        expect(tracker.unfinished).toBe(open.length)
        highest = nextOffset
      }
    }),
    { seed: 3, numRuns: 150 * FUZZ_FACTOR },
  )
})

function checkpointWithFirstStuck() {
  const tracker = at(5n)
  const chunk = tracker.add(records(5, 6, 7), 8n, 2)
  tracker.finish(chunk, 1)
  tracker.finish(chunk, 2)
  return tracker.checkpoint()
}

test('one stuck record makes the span grow', () => {
  const tracker = at(0n)
  tracker.add(records(0), 1n, 0)
  tracker.finish(tracker.add(records(4000), 4001n, 0), 0)
  expect([tracker.span, tracker.unfinished, tracker.lowestUnfinished]).toEqual([4001, 1, 0n])
})

test('inherited marks are carried forward before their records are read again', () => {
  const tracker = at(5n, checkpointWithFirstStuck())
  tracker.finish(tracker.add(records(5), 6n, 2), 0)
  expect(decodeSkipMap(tracker.checkpoint().metadata)).toMatchObject({
    baseOffset: 6n,
    finished: [{ start: 6n, end: 8n }],
  })
})

test.each([
  ['nothing has changed', {}, 2, [0, 1, 1]],
  ['the offset was translated', { nextOffset: 4n }, 2, [0, 0, 0]],
  ['the topic was recreated', { topicId: 'BAECAwQFBgcICQoLDA0ODw' }, 2, [0, 0, 0]],
  ['the topic id is unknown', { topicId: null }, 2, [0, 0, 0]],
  ['a later leader rewrote the offsets', {}, 3, [0, 0, 0]],
  ['the leader epoch is unknown', {}, null, [0, 0, 0]],
])('marks on resuming when %s', (_, change, epoch, expected) => {
  const tracker = at(5n, { ...checkpointWithFirstStuck(), ...change })
  expect([...tracker.add(records(5, 6, 7), 8n, epoch).states]).toEqual(expected)
})

test('a commit carries the leader epoch of the record before it', () => {
  const tracker = at(0n)
  tracker.finish(tracker.add(records(0), 1n, 4), 0)
  const chunk = tracker.add(records(1, 2), 3n, 5)
  expect(tracker.checkpoint()).toEqual({ nextOffset: 1n, leaderEpoch: 4, metadata: '' })
  tracker.finish(chunk, 0)
  expect(tracker.checkpoint()).toEqual({ nextOffset: 2n, leaderEpoch: 5, metadata: '' })
})
