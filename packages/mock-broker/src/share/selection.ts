// Which records one fetch takes from a partition, by Kafka's rules. The caller then locks them.
import { higherOffset, lowerOffset, nextOffsetAfter, type RecordBatch } from '@tidemark/shared'
import type { Delivery, InFlight, Span } from './in-flight.ts'

export interface Appetite {
  readonly maxRecords: number
  /** Whether `maxRecords` is exact. Otherwise a batch of the log is never split. */
  readonly exact: boolean
  /** New records are handed out in spans of about this many. */
  readonly batchSize: number
}

export interface Limits {
  readonly deliveries: number
  readonly inFlight: number
}

/** `batches` are what the log holds from `fetchOffset` on. The result has one list for each span. */
export function selectRecords(
  inFlight: InFlight,
  fetchOffset: bigint,
  batches: readonly RecordBatch[],
  appetite: Appetite,
  limits: Limits,
): Delivery[][] {
  const [first, last] = [batches[0], batches[batches.length - 1]]
  if (first === undefined || last === undefined || appetite.maxRecords <= 0) return []
  let lastOffset = nextOffsetAfter(last) - 1n
  let room = Math.min(
    appetite.maxRecords,
    limits.inFlight - Number(inFlight.endOffset - inFlight.startOffset),
  )
  // A full window takes no new records, but those inside it can be delivered again.
  if (room <= 0) [room, lastOffset] = [appetite.maxRecords, lowerOffset(lastOffset, inFlight.endOffset - 1n)]
  let next = higherOffset(fetchOffset, first.baseOffset)
  if (next > fetchOffset) inFlight.skip(fetchOffset, next - 1n)
  // Giving up a record can let the start offset pass later ones that are finished.
  next = higherOffset(next, inFlight.startOffset)

  const selected: Delivery[][] = []
  const take = (deliveries: readonly Delivery[]): void => {
    const taken = deliveries.slice(0, appetite.exact ? room : undefined)
    if (taken.length > 0) selected.push(taken)
    room -= taken.length
  }
  const takeNew = (upTo: bigint): void => {
    if (next > upTo || room <= 0) return
    const end = lowerOffset(upTo, endOfBatchAt(batches, next + BigInt(room - 1)))
    for (const [from, to] of cutIntoSpans(batches, next, end, appetite))
      take(inFlight.add(from, to).deliveries)
  }
  for (const span of inFlight.spans(next, lastOffset)) {
    takeNew(span.firstOffset - 1n)
    if (room <= 0) return selected
    const waiting = span.deliveries.filter(
      ({ state, offset }) => state === 'available' && offset >= next && offset <= lastOffset,
    )
    if (waiting.some(({ count }) => count >= suspectFrom(limits))) {
      if (selected.length === 0) take(rationed(span, waiting, limits))
      return selected
    }
    take(waiting)
    next = span.lastOffset + 1n
  }
  takeNew(lastOffset)
  return selected
}

/** A record that has been delivered this often may be what stops its consumers. */
function suspectFrom({ deliveries }: Limits): number {
  return Math.max(2, Math.ceil(deliveries / 2))
}

/** Suspects go out in ever smaller portions, and alone for their last delivery. */
function rationed(span: Span, waiting: readonly Delivery[], limits: Limits): Delivery[] {
  const taken: Delivery[] = []
  let portion: number | undefined
  for (const delivery of waiting) {
    if (limits.deliveries > 2 && delivery.count === limits.deliveries - 1)
      return taken.length === 0 ? [delivery] : taken
    const excess = delivery.count - suspectFrom(limits)
    if (excess >= 0) portion ??= Math.max(1, span.deliveries.length >> (excess + 1))
    if (taken.push(delivery) === portion) break
  }
  return taken
}

function endOfBatchAt(batches: readonly RecordBatch[], offset: bigint): bigint {
  const batch = batches.find((each) => nextOffsetAfter(each) > offset)
  return batch !== undefined && batch.baseOffset <= offset ? nextOffsetAfter(batch) - 1n : offset
}

function cutIntoSpans(
  batches: readonly RecordBatch[],
  firstOffset: bigint,
  lastOffset: bigint,
  { exact, batchSize }: Appetite,
): [first: bigint, last: bigint][] {
  const spans: [bigint, bigint][] = []
  let from = firstOffset
  for (const { baseOffset } of exact ? [] : batches) {
    if (baseOffset > lastOffset) break
    if (baseOffset - from < Math.max(1, batchSize)) continue
    spans.push([from, baseOffset - 1n])
    from = baseOffset
  }
  return [...spans, [from, lastOffset]]
}
