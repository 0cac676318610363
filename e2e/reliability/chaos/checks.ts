// Judges a chaos run from its ledgers and from the log itself. It does no I/O.
import type { Entry } from './ledger.ts'
import { KEYS, type Promises } from './workload.ts'

export interface Verdict {
  /** Acknowledged records that never appear. */
  lost: number
  /** Appearances after a record's first. */
  repeats: number
  /** First appearances that come after that of a later record of the same key or partition. */
  outOfOrder: number
  /** Appearances at another partition or offset than the receipt names. */
  misplaced: number
  /** A few of the lost, to start an inquiry from. */
  firstLost: Entry[]
}

export type Receipts = ReadonlyMap<number, Entry>

/** The log promises more than any group: each record once, and each key in the order sent. */
export const LOG_PROMISES = { delivery: 'exactly-once', order: 'key' } as const

const COPY_PROMISES = { delivery: 'exactly-once', order: 'partition' } as const

type AnyPromises = Promises | typeof LOG_PROMISES | typeof COPY_PROMISES

export function judge(receipts: Receipts, seen: Iterable<Entry>, { order }: AnyPromises): Verdict {
  const verdict: Verdict = { lost: 0, repeats: 0, outOfOrder: 0, misplaced: 0, firstLost: [] }
  const ids = new Set<number>()
  const latest = new Map<number, number>()
  for (const { id, partition, offset } of seen) {
    const receipt = receipts.get(id)
    if (receipt && (receipt.partition !== partition || receipt.offset !== offset)) verdict.misplaced++
    if (ids.size === ids.add(id).size) verdict.repeats++
    else if (order !== 'none') {
      const [lane, rank] = order === 'key' ? [id % KEYS, id] : [partition, offset]
      if (rank < (latest.get(lane) ?? -1)) verdict.outOfOrder++
      else latest.set(lane, rank)
    }
  }
  for (const receipt of receipts.values()) {
    if (!ids.has(receipt.id) && ++verdict.lost <= 5) verdict.firstLost.push(receipt)
  }
  return verdict
}

/** Judges the pipeline's output as a reader of committed records sees it. `written` also has the aborted copies. */
export function judgeCopies(
  receipts: Receipts,
  committed: readonly { id: number; key: string }[],
  written: readonly unknown[],
  order: 'partition' | 'key' = 'partition',
): { verdict: Verdict; aborted: number; broken: string[] } {
  const sources = committed.map(({ id, key }): Entry => {
    const [partition = -1, offset = -1] = key.split('@').map(Number)
    return { id, partition, offset }
  })
  const promises = { ...COPY_PROMISES, order }
  const verdict = judge(receipts, sources, promises)
  const aborted = written.length - committed.length
  const broken = brokenPromises(verdict, promises)
  if (aborted <= 0)
    broken.push('no copy was aborted, so the run does not show that an abort hides its records')
  return { verdict, aborted, broken }
}

/** The promises that a verdict breaks, in words. */
export function brokenPromises(verdict: Verdict, { delivery }: AnyPromises): string[] {
  const { lost, repeats, outOfOrder, misplaced, firstLost } = verdict
  const examples = firstLost.map(({ partition, offset }) => `${partition}@${offset}`).join(', ')
  return [
    lost > 0 && delivery !== 'at-most-once' && `${lost} lost (${examples})`,
    repeats > 0 && delivery !== 'at-least-once' && `${repeats} repeated`,
    outOfOrder > 0 && `${outOfOrder} out of order`,
    misplaced > 0 && `${misplaced} not where the receipt says`,
  ].filter((problem) => problem !== false)
}
