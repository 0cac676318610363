import { BatchCursor, decompressTogether, recordBytes } from '@tidemark/shared'
import type { FetchedBatches } from './fetched-batches.ts'

const MOST_BYTES_TOGETHER = 32 * 1024
const MOST_BATCHES_TOGETHER = 64
/** Neighbours that expand by more than this are decompressed one at a time. */
const MOST_EXPANSION = 32

/** The decompressed records of one batch, or of several small ones in a row. */
export class InflatedBatches {
  readonly data: Buffer
  /** Where the neighbours end that could not be decompressed together, or 0. */
  readonly failedUntil: number = 0
  /** Where each batch begins in the fetched data. */
  readonly #starts: readonly number[]
  readonly #bounds: readonly number[]
  #index = 0

  /** Begins with the batch that is being read. With its neighbours, it takes at most `mostBytes`. */
  constructor({ batch, sizeBytes }: FetchedBatches, mostBytes: number) {
    const parts: Buffer[] = []
    const starts: number[] = []
    const end = Math.min(sizeBytes, batch.start + Math.min(MOST_BYTES_TOGETHER, mostBytes / MOST_EXPANSION))
    const next = new BatchCursor(batch.data)
    for (
      let at = batch.start;
      batch.old === null && at < end && parts.length < MOST_BATCHES_TOGETHER;
      at = next.end
    ) {
      if (!next.moveTo(at) || next.end > end || next.old !== null) break
      if (next.control) continue
      if (next.compression !== batch.compression || next.recordCount === 0) break
      parts.push(next.stored)
      starts.push(at)
    }
    const limit = Math.min(mostBytes, MOST_BYTES_TOGETHER * MOST_EXPANSION)
    const joined = parts.length > 1 ? decompressTogether(batch.compression, parts, limit) : null
    if (joined === null && parts.length > 1) this.failedUntil = end
    this.data = joined?.data ?? recordBytes(batch.toBatch())
    this.#starts = joined === null ? [batch.start] : starts
    this.#bounds = joined?.bounds ?? [0, this.data.length]
  }

  /** Where in `data` the records of the batch that was last found begin. */
  get start(): number {
    return this.#bounds[2 * this.#index] as number
  }

  get end(): number {
    return this.#bounds[2 * this.#index + 1] as number
  }

  /** Whether it holds this batch. Ask in order. */
  find({ start }: BatchCursor): boolean {
    while ((this.#starts[this.#index] ?? start) < start) this.#index++
    return this.#starts[this.#index] === start
  }

  endsWith({ start }: BatchCursor): boolean {
    return start >= (this.#starts.at(-1) as number)
  }
}
