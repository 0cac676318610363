import { type ConsumerRecord, decodeSkipMap, encodeSkipMap, type OffsetRange } from '@tidemark/shared'
import { Chunk, FINISHED, OPEN, type Span, VOUCHED } from './chunk.ts'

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

/**
 * Knows which records of one lease are unfinished. It tracks only records that exist, so holes in the
 * offsets count as finished. A seek or a new assignment makes a new tracker, so the watermark only rises.
 */
export class CompletionTracker {
  /** Whether a record was passed over because an earlier owner had finished it. */
  skippedInherited = false
  readonly #chunks: Chunk[] = []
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

  /** Those with unfinished records, oldest first. */
  get chunks(): readonly Chunk[] {
    return this.#chunks
  }

  get unfinished(): number {
    return this.#unfinished
  }

  /** The lowest record that is neither finished nor vouched for. */
  get lowestUnfinished(): bigint | null {
    for (const chunk of this.#chunks) {
      const index = chunk.states.indexOf(OPEN)
      if (index >= 0) return chunk.offsetAt(index)
    }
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
  add(records: readonly ConsumerRecord[], nextOffset: bigint, leaderEpoch: number | null): Chunk {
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

  /** Returns whether that was the chunk's last unfinished record. Finishing a record twice changes nothing. */
  finish(chunk: Chunk, from: number, to: number = from + 1): boolean {
    const { states } = chunk
    let count = 0
    for (let index = from; index < to; index++) {
      if (states[index] !== FINISHED) count++
      states[index] = FINISHED
    }
    this.#unfinished -= count
    chunk.unfinished -= count
    if (count === 0 || chunk.unfinished > 0) return false
    this.#chunks.splice(this.#chunks.indexOf(chunk), 1)
    return true
  }

  /** Lets checkpoints pass these records before they are finished. Returns a function that takes that back. */
  vouch(spans: readonly Span[]): () => void {
    const changed = spans.map(({ chunk: { states }, from, to }) => {
      const indexes: number[] = []
      for (let index = from; index < to; index++) if (states[index] === OPEN) indexes.push(index)
      for (const index of indexes) states[index] = VOUCHED
      return { states, indexes }
    })
    return () => {
      for (const { states, indexes } of changed)
        for (const index of indexes) if (states[index] === VOUCHED) states[index] = OPEN
    }
  }

  checkpoint(maxMetadataLength?: number): Checkpoint {
    const nextOffset = this.watermark
    const first = this.#chunks.find(({ states }) => states.includes(OPEN))
    const topicId = this.#topicId
    // Inherited work keeps its own epoch, or it would pass for work on records that replaced it after a truncation.
    const leaderEpoch = Math.max(
      this.#inherited.length > 0 ? -1 : (this.#leaderEpoch ?? -1),
      this.#inheritedEpoch,
    )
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
    const started = first.states[0] !== OPEN
    return { nextOffset, leaderEpoch: started ? first.leaderEpoch : first.priorLeaderEpoch, metadata }
  }

  #applyInherited(chunk: Chunk): void {
    // A batch from a later leader than any the map saw was written after a truncation.
    // That holds for one with no records to deliver too, such as a transaction's marker.
    if ((chunk.leaderEpoch ?? (chunk.records.length > 0 ? Infinity : -1)) > this.#inheritedEpoch) {
      this.#inherited = []
      return
    }
    for (const [index, { offset }] of chunk.records.entries()) {
      const range = this.#inheritedFrom(offset)
      if (range === undefined || range.start > offset) continue
      this.finish(chunk, index)
      this.skippedInherited = true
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
    for (const chunk of this.#chunks) {
      const { states } = chunk
      for (let index = states.indexOf(OPEN); index >= 0; index = states.indexOf(OPEN, index + 1)) {
        const offset = chunk.offsetAt(index)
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
