import { nextOffsetAfter, type RecordBatch } from '@tidemark/shared'

/** A run of batches: the unit that retention deletes and that compaction stops at. */
export class Segment {
  readonly baseOffset: bigint
  readonly batches: RecordBatch[] = []
  readonly createdAtMs: number
  sizeBytes = 0
  /** When compaction can first drop a tombstone or a marker here. */
  earliestDeleteHorizonMs: number = Number.POSITIVE_INFINITY
  #maxTimestampMs = -1
  #modifiedAtMs: number

  constructor(baseOffset: bigint, createdAtMs: number, batches: Iterable<RecordBatch> = []) {
    this.baseOffset = baseOffset
    this.createdAtMs = createdAtMs
    this.#modifiedAtMs = createdAtMs
    for (const batch of batches) this.add(batch, createdAtMs)
  }

  /** The time from which the segment ages: its newest record's, or without any, its last change's. */
  get largestTimestampMs(): number {
    return this.#maxTimestampMs >= 0 ? this.#maxTimestampMs : this.#modifiedAtMs
  }

  add(batch: RecordBatch, nowMs: number): void {
    this.batches.push(batch)
    this.sizeBytes += batch.bytes.length
    this.#modifiedAtMs = nowMs
    if (batch.maxTimestampMs > this.#maxTimestampMs) this.#maxTimestampMs = batch.maxTimestampMs
    if (batch.deleteHorizon)
      this.earliestDeleteHorizonMs = Math.min(this.earliestDeleteHorizonMs, batch.baseTimestampMs)
  }

  /** The index of the first batch that ends at or after `offset`. */
  indexOf(offset: bigint): number {
    return firstIndex(this.batches, (batch) => nextOffsetAfter(batch) > offset)
  }
}

/** Binary search: the index of the first item that passes, or the length. Every later item must pass too. */
export function firstIndex<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (passes(items[middle] as T)) high = middle
    else low = middle + 1
  }
  return low
}
