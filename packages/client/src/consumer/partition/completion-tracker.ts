import { decodeSkipMap, encodeSkipMap, type OffsetRange } from '@tidemark/shared'

/** Where a lease starts. */
export interface TrackerStart {
  readonly nextOffset: bigint
  readonly leaderEpoch: number | null
  /** What was stored with `nextOffset`. */
  readonly metadata: string
  readonly topicId: string | null
}

/** What to commit. The offset and the metadata describe the same instant. */
export interface Checkpoint {
  readonly nextOffset: bigint
  readonly leaderEpoch: number | null
  readonly metadata: string
}

/** Records that were taken together. Progress costs a byte a record. */
export class Chunk<R extends { offset: bigint }> {
  readonly records: readonly R[]
  readonly finished: Uint8Array
  readonly leaderEpoch: number | null
  readonly priorLeaderEpoch: number | null
  unfinished: number
  /** What the chunk counts against the byte budget until all of it is finished. */
  bytes = 0

  constructor(records: readonly R[], leaderEpoch: number | null, priorLeaderEpoch: number | null) {
    this.records = records
    this.finished = new Uint8Array(records.length)
    this.leaderEpoch = leaderEpoch
    this.priorLeaderEpoch = priorLeaderEpoch
    this.unfinished = records.length
  }
}

/**
 * Knows which records of one lease are unfinished. It tracks only records that exist, so holes in the
 * offsets count as finished. A seek or a new assignment makes a new tracker, so the watermark only rises.
 */
export class CompletionTracker<R extends { offset: bigint }> {
  /** Those with unfinished records, oldest first. */
  readonly #chunks: Chunk<R>[] = []
  readonly #topicId: string | null
  #position: bigint
  #leaderEpoch: number | null
  #unfinished = 0
  /** What earlier owners finished beyond the position, highest range first. */
  #inherited: OffsetRange[] = []
  #inheritedEpoch = -1

  constructor(start: TrackerStart) {
    this.#position = start.nextOffset
    this.#leaderEpoch = start.leaderEpoch
    this.#topicId = start.topicId
    const map = decodeSkipMap(start.metadata)
    if (map === null || map.baseOffset !== start.nextOffset || map.topicId !== start.topicId) return
    this.#inherited = map.finished.toReversed()
    this.#inheritedEpoch = map.leaderEpoch
  }

  /** The offset after everything that was added. */
  get position(): bigint {
    return this.#position
  }

  get unfinished(): number {
    return this.#unfinished
  }

  get lowestUnfinished(): bigint | null {
    for (const { records, finished } of this.#chunks) return (records[finished.indexOf(0)] as R).offset
    return null
  }

  get watermark(): bigint {
    return this.lowestUnfinished ?? this.#position
  }

  /** How far reading has run ahead of the watermark. One stuck record is enough to make it grow. */
  get span(): number {
    return Number(this.#position - this.watermark)
  }

  /**
   * Registers every record below `nextOffset` that is not yet known. `leaderEpoch` is that of the newest
   * batch among them. Records that an earlier owner finished come back marked.
   */
  add(records: readonly R[], nextOffset: bigint, leaderEpoch: number | null): Chunk<R> {
    // The earlier epoch may end within a gap, and a position past its end would look truncated.
    const afterGap = (records[0]?.offset ?? 0n) > this.#position
    const chunk = new Chunk(records, leaderEpoch, afterGap ? leaderEpoch : this.#leaderEpoch)
    this.#position = nextOffset
    this.#leaderEpoch = leaderEpoch ?? this.#leaderEpoch
    this.#unfinished += records.length
    if (records.length > 0) this.#chunks.push(chunk)
    if (this.#inherited.length > 0) this.#applyInherited(chunk)
    return chunk
  }

  /** Finishing a record twice changes nothing. */
  finish(chunk: Chunk<R>, index: number): void {
    if (chunk.finished[index] === 1) return
    chunk.finished[index] = 1
    this.#unfinished--
    if (--chunk.unfinished === 0) this.#chunks.splice(this.#chunks.indexOf(chunk), 1)
  }

  checkpoint(maxMetadataLength?: number): Checkpoint {
    const nextOffset = this.watermark
    const [first] = this.#chunks
    const topicId = this.#topicId
    const leaderEpoch = Math.max(this.#leaderEpoch ?? -1, this.#inheritedEpoch)
    // Without both ids, a later reader could not tell that the log has been replaced.
    const metadata =
      topicId === null || leaderEpoch < 0
        ? ''
        : encodeSkipMap(
            { baseOffset: nextOffset, topicId, leaderEpoch, finished: this.#finishedAbove(nextOffset) },
            maxMetadataLength,
          )
    if (first === undefined) return { nextOffset, leaderEpoch: this.#leaderEpoch, metadata }
    // A commit carries the epoch of the record before it.
    const started = first.finished[0] === 1
    return { nextOffset, leaderEpoch: started ? first.leaderEpoch : first.priorLeaderEpoch, metadata }
  }

  #applyInherited(chunk: Chunk<R>): void {
    // A batch from a later leader than any the map saw was written after a truncation.
    // That holds for one with no records to deliver too, such as a transaction's marker.
    if ((chunk.leaderEpoch ?? (chunk.records.length > 0 ? Infinity : -1)) > this.#inheritedEpoch) {
      this.#inherited = []
      return
    }
    for (const [index, { offset }] of chunk.records.entries()) {
      const range = this.#inheritedFrom(offset)
      if (range !== undefined && range.start <= offset) this.finish(chunk, index)
    }
    this.#inheritedFrom(this.#position)
  }

  /** Forgets the ranges below `offset` and returns the next. */
  #inheritedFrom(offset: bigint): OffsetRange | undefined {
    let range = this.#inherited.at(-1)
    for (; range !== undefined && range.end <= offset; range = this.#inherited.at(-1)) this.#inherited.pop()
    return range
  }

  #finishedAbove(watermark: bigint): OffsetRange[] {
    const ranges: OffsetRange[] = []
    const append = (start: bigint, end: bigint): void => {
      if (start >= end) return
      const joined = ranges.at(-1)?.end === start ? ranges.pop() : undefined
      ranges.push({ start: joined?.start ?? start, end })
    }
    let from = watermark
    for (const { records, finished } of this.#chunks) {
      for (let index = finished.indexOf(0); index >= 0; index = finished.indexOf(0, index + 1)) {
        const { offset } = records[index] as R
        append(from, offset)
        from = offset + 1n
      }
    }
    append(from, this.#position)
    for (const { start, end } of this.#inherited.toReversed()) {
      if (start > this.#position) append(start, end)
      else append(this.#position, end)
    }
    return ranges
  }
}
