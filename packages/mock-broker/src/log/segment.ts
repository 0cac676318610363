import { nextOffsetAfter, type RecordBatch } from '@tidemark/shared'

/** A run of batches: the unit that retention deletes and that compaction stops at. */
export class Segment {
  readonly baseOffset: bigint
  readonly batches: RecordBatch[] = []
  readonly createdAtMs: number
  sizeBytes = 0
  /** When compaction can first drop a tombstone or a marker here. */
  earliestDeleteHorizonMs: number = Number.POSITIVE_INFINITY
  /** The batches that Kafka's sparse offset index would point to. */
  #indexed: RecordBatch[] = []
  #firstIndexedOffset: bigint | undefined
  #bytesSinceIndexed = 0
  /** The first batch with the greatest timestamp. As in Kafka, it may lie before the log's start. */
  newest: RecordBatch | undefined
  /**
   * Deleted batches that Kafka's search by time still reads, and that can change its answer: it may find a record
   * whose offset is out of order, or fail at a compressed one that is too large.
   */
  strays: readonly RecordBatch[] = []
  #modifiedAtMs: number

  constructor(baseOffset: bigint, createdAtMs: number, batches: Iterable<RecordBatch> = []) {
    this.baseOffset = baseOffset
    this.createdAtMs = createdAtMs
    this.#modifiedAtMs = createdAtMs
    for (const batch of batches) this.add(batch, createdAtMs)
  }

  /** The time from which the segment ages: its newest record's, or without any, its last change's. */
  get largestTimestampMs(): number {
    return this.newest?.maxTimestampMs ?? this.#modifiedAtMs
  }

  add(batch: RecordBatch, nowMs: number, indexIntervalBytes = 4096): void {
    if (this.#bytesSinceIndexed > indexIntervalBytes) {
      this.#indexed.push(batch)
      this.#firstIndexedOffset ??= batch.baseOffset
      this.#bytesSinceIndexed = 0
    }
    this.#bytesSinceIndexed += batch.bytes.length
    this.batches.push(batch)
    this.sizeBytes += batch.bytes.length
    this.#modifiedAtMs = nowMs
    if (batch.maxTimestampMs > (this.newest?.maxTimestampMs ?? -1)) this.newest = batch
    if (batch.deleteHorizon)
      this.earliestDeleteHorizonMs = Math.min(this.earliestDeleteHorizonMs, batch.baseTimestampMs)
  }

  /** This segment without the batches that end before `offset`. */
  from(offset: bigint): Segment {
    const rest = new Segment(this.baseOffset, this.createdAtMs, this.batches.slice(this.indexOf(offset)))
    rest.#indexed = this.#indexed.filter((batch) => nextOffsetAfter(batch) > offset)
    rest.#firstIndexedOffset = this.#firstIndexedOffset
    const searchedFrom =
      this.#indexed.findLast((batch) => nextOffsetAfter(batch) - 1n <= offset)?.baseOffset ?? 0n
    rest.strays = [...this.strays, ...this.batches.slice(0, this.indexOf(offset))].filter(
      ({ convert, compression, baseOffset }) =>
        (convert !== undefined || compression !== 'none') && baseOffset >= searchedFrom,
    )
    rest.newest = this.newest
    rest.#bytesSinceIndexed = this.#bytesSinceIndexed
    return rest
  }

  /** The last offset of the first indexed batch that begins at or after `offset`, at which a read ended or which it neared. */
  indexedAfter(offset: bigint, reached: boolean): bigint | undefined {
    // Kafka's search passes over the first entry even where it matches exactly.
    const from = reached && offset === this.#firstIndexedOffset ? offset + 1n : offset
    const batch = this.#indexed[firstIndex(this.#indexed, ({ baseOffset }) => baseOffset >= from)]
    return batch && nextOffsetAfter(batch) - 1n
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
