// Judges a group with retries and dead letters, once the last replay has been handled. It does no I/O.
import { brokenPromises, judge, type Receipts, type Verdict } from './checks.ts'
import type { Entry } from './ledger.ts'
import { ailmentOf, type Promises } from './workload.ts'

export interface LetterEvidence {
  /** The group's ledger. */
  handled: readonly Entry[]
  /** The id of every record in the dead-letter topic. */
  letters: readonly number[]
  /** The id of every record in the topic of replays. */
  replays: readonly number[]
  /** The letters that are listed as not replayed, each at its original place. */
  waiting: readonly Entry[]
}

export interface LetterVerdict extends Verdict {
  /** Records that were handled after at least one failure, without becoming a letter. */
  retried: number
  letters: number
  /** Records that were a letter, and were handled after a replay. */
  recovered: number
  waiting: number
  /** Letters of records that would have succeeded within their retries. */
  wronglyDead: number
  /** Letters that still wait, although a replay after their cure should have ended that. */
  unreplayed: number
  /** Replays beyond one for each letter. */
  replayedTwice: number
}

/** A record counts as lost unless it was handled, or is a letter that is both stored and listed. */
export function judgeLetters(
  receipts: Receipts,
  evidence: LetterEvidence,
  promises: Promises,
): LetterVerdict {
  const { handled, letters, replays } = evidence
  const lettersOf = tally(letters)
  const waiting = evidence.waiting.filter(({ id }) => lettersOf.has(id))
  const handledIds = [...new Set(handled.map(({ id }) => id))]
  // A letter leaves its key's order.
  const inOrder = handled.filter(({ id }) => !lettersOf.has(id))
  let replayedTwice = 0
  for (const [id, count] of tally(replays)) replayedTwice += Math.max(0, count - (lettersOf.get(id) ?? 0))
  return {
    ...judge(receipts, [...handled, ...waiting], { ...promises, order: 'none' }),
    outOfOrder: judge(new Map(), inOrder, promises).outOfOrder,
    retried: handledIds.filter((id) => ailmentOf(id).startsWith('fails')).length,
    letters: letters.length,
    recovered: handledIds.filter((id) => lettersOf.has(id)).length,
    waiting: waiting.length,
    wronglyDead: letters.filter((id) => !['curable', 'hopeless'].includes(ailmentOf(id))).length,
    unreplayed: waiting.filter(({ id }) => ailmentOf(id) === 'curable').length,
    replayedTwice,
  }
}

export function brokenLetterPromises(verdict: LetterVerdict, promises: Promises): string[] {
  const { retried, recovered, waiting, wronglyDead, unreplayed, replayedTwice } = verdict
  return [
    ...brokenPromises(verdict, promises),
    wronglyDead > 0 && `${wronglyDead} dead before their retries were used up`,
    unreplayed > 0 && `${unreplayed} left behind by the replay`,
    replayedTwice > 0 && `${replayedTwice} replayed twice`,
    retried === 0 && 'no retry succeeded, so the run does not test retries',
    recovered === 0 && 'no replay succeeded, so the run does not test replays',
    waiting === 0 && 'no letter is left, so the run does not test dead letters',
  ].filter((problem) => problem !== false)
}

function tally(ids: readonly number[]): Map<number, number> {
  const counts = new Map<number, number>()
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1)
  return counts
}
