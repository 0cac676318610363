import type { ConsumerRecord } from '@tidemark/shared'

/** A record's place in `Chunk.states`. A vouched one may be committed, although its work has not been seen to end. */
export const OPEN = 0
export const FINISHED = 1
export const VOUCHED = 2

/** Records that were taken together. */
export class Chunk {
  readonly records: readonly ConsumerRecord[]
  /** A typed array would be allocated outside the heap, which costs more than the rest of a chunk. */
  readonly states: number[]
  readonly leaderEpoch: number | null
  readonly priorLeaderEpoch: number | null
  unfinished: number
  /** The bytes that the records' keys, values and headers are views of, if they are all in one place. */
  data: Buffer | null = null
  /** What the chunk counts against the budget until all of it is finished. */
  sizeBytes = 0
  fromReserve = false
  // A program can assign to its records, so their offsets are kept apart.
  readonly #firstOffset: bigint
  readonly #sparseOffsets: bigint[] | null

  constructor(
    records: readonly ConsumerRecord[],
    leaderEpoch: number | null,
    priorLeaderEpoch: number | null,
  ) {
    const { length } = records
    this.records = records
    this.states = new Array<number>(length).fill(OPEN)
    this.leaderEpoch = leaderEpoch
    this.priorLeaderEpoch = priorLeaderEpoch
    this.unfinished = length
    this.#firstOffset = records[0]?.offset ?? 0n
    const dense = length < 2 || records[length - 1]?.offset === this.#firstOffset + BigInt(length - 1)
    this.#sparseOffsets = dense ? null : records.map(({ offset }) => offset)
  }

  offsetAt(index: number): bigint {
    return this.#sparseOffsets?.[index] ?? this.#firstOffset + BigInt(index)
  }

  /** How many of the records lie below `offset`. */
  countBelow(offset: bigint): number {
    const { length } = this.states
    if (this.#sparseOffsets === null) return Math.max(0, Math.min(length, Number(offset - this.#firstOffset)))
    return this.#sparseOffsets.findLastIndex((each) => each < offset) + 1
  }
}

/** The records of a chunk from index `from` up to, but not including, `to`. */
export interface Span {
  readonly chunk: Chunk
  readonly from: number
  readonly to: number
}
