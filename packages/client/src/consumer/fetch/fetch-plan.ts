// How the byte budget is shared out among partitions, brokers and requests. It does no I/O.
import type { ByteBudget } from '../partition/byte-budget.ts'
import type { Lease } from '../partition/lease.ts'
import type { Pace } from './pace.ts'

const LEAST_SHARE_BYTES = 16 * 1024
/** A portion that the program finishes this soon keeps no other partition waiting. */
const PORTION_MS = 10
const BROKER_PAUSE_MS = 30
/** Several responses of this size keep a link as busy as one large one does, and need less memory. */
const REQUEST_BYTES = 2 * 1024 * 1024

/** The sizes for one round of requests. */
export interface FetchPlan {
  /** The most to have in flight to one broker. */
  readonly brokerBytes: number
  /** The most for one of several requests in flight. */
  readonly requestBytes: number
  /** How much to ask for one partition, and the level below which its buffer is topped up. */
  readonly portionBytes: number
  /** The same before any batch has come. A broker sends nothing of a partition whose batch does not fit. */
  readonly firstPortionBytes: number
  /** Whether the program soon makes room by itself, so that no partition starves while a request waits for it. */
  readonly isQuick: boolean
}

/**
 * The most to have in flight over all brokers: twice what the program finishes in a round trip. While the link holds
 * the program back, that doubles with every round trip. On a short link, a quick program gets room for one more
 * request, since it would run dry whenever the broker paused.
 */
export function windowBytes(budget: ByteBudget, pace: Pace, roundTripMs: number): number {
  const needed = 2 * Math.max(pace.bytesIn(roundTripMs, roundTripMs), pace.bytesIn(roundTripMs))
  const forPauses = Math.min(pace.bytesIn(BROKER_PAUSE_MS), 0.75 * budget.halfBytes)
  return Math.ceil(Math.min(Math.max(needed, forPauses, budget.halfBytes / 2), budget.mostFetchBytes))
}

/**
 * A broker cuts each partition's data off in the middle of a batch, which is then fetched again, so fewer and larger
 * portions waste less. But they leave other partitions without a buffer, which matters unless the program is fast.
 */
export function planFetches(
  budget: ByteBudget,
  window: number,
  pace: Pace,
  brokerCount: number,
  leases: Iterable<Lease>,
): FetchPlan {
  let busy = 0
  for (const lease of leases)
    if (
      lease.buffer.sizeBytes > 0 ||
      (!lease.paused && (lease.buffer.endOffset === null || hasBacklog(lease)))
    )
      busy++
  const brokerBytes = Math.min(2 ** 30, Math.ceil(window / brokerCount))
  const half = Math.ceil(brokerBytes / 2)
  const [leastWindow, quickBytes] = [budget.halfBytes / 2, pace.bytesIn(PORTION_MS)]
  const share = Math.max(LEAST_SHARE_BYTES, powerOfTwo(leastWindow / Math.max(2, busy), Math.floor))
  const portionBytes = Math.max(
    share,
    powerOfTwo(Math.min(quickBytes, half), Math.floor),
    window > leastWindow ? powerOfTwo(window / Math.max(1, busy), Math.ceil) : 0,
  )
  return {
    brokerBytes,
    requestBytes: Math.min(half, REQUEST_BYTES),
    portionBytes,
    firstPortionBytes: Math.max(portionBytes, Math.floor(brokerBytes / 32)),
    isQuick: quickBytes >= 2 * share,
  }
}

/** Such a size rarely changes, which spares fetch sessions. */
function powerOfTwo(bytes: number, round: (exponent: number) => number): number {
  return 2 ** round(Math.log2(bytes))
}

/** Whether the broker has records past those that are fetched. */
export function hasBacklog({ buffer }: Lease): boolean {
  return buffer.endOffset !== null && buffer.endOffset > buffer.fetchOffset
}

/** A whole number of batches like the last, with a little over, so that little is cut off. */
export function portionOf(portionBytes: number, batchBytes: number, mostBytes: number): number {
  const bytes = Math.min(Math.max(portionBytes, batchBytes), mostBytes)
  if (batchBytes === 0 || bytes < batchBytes || bytes > 32 * batchBytes) return bytes
  return Math.min(mostBytes, bytes - (bytes % batchBytes) + (batchBytes >> 4))
}
