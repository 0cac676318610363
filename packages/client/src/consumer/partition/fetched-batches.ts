import { BatchCursor, corruptBatch, markerOutcome } from '@tidemark/shared'
import type { Tenant } from './frame-pool.ts'

export interface AbortedTransaction {
  producerId: bigint
  firstOffset: bigint
}

/** The whole batches that one fetch brought for one partition, and which of them were aborted. */
export class FetchedBatches implements Tenant {
  readonly broker: string
  /** The batch that is being read. */
  readonly batch: BatchCursor
  readonly count: number = 0
  readonly sizeBytes: number = 0
  /** Of the last batch. */
  readonly last: { nextOffset: bigint; leaderEpoch: number; sizeBytes: number }
  /** Whether the first batch ends exactly where a second begins. */
  readonly firstAdjoinsNext: boolean = false
  done: boolean
  /** Lets the frame that holds the data be used again. */
  release: () => void = () => undefined
  /** Latest first, so that the next to begin is at the end. */
  readonly #abortsAhead: AbortedTransaction[]
  readonly #aborting = new Set<bigint>()

  /**
   * Throws if the first batch is corrupt. A later one that is corrupt, or whose base offset nothing bears
   * out, is left to be the first of the next fetch.
   */
  constructor(broker: string, records: Buffer, aborted: readonly AbortedTransaction[], askedOffset: bigint) {
    const batch = new BatchCursor(records)
    this.broker = broker
    this.batch = batch
    this.#abortsAhead = aborted.toSorted((a, b) => Number(b.firstOffset - a.firstOffset))
    let [count, lastAt, beforeLastAt] = [0, 0, 0]
    let end = askedOffset
    let adjoins = true
    let overlaps = false
    try {
      for (let at = 0; batch.moveTo(at); at = batch.end) {
        if (batch.lastOffsetDelta < 0) throw corruptBatch('its offsets are out of order')
        overlaps = count > 0 && batch.baseOffset < end
        if (overlaps) break
        adjoins = batch.baseOffset === end
        if (count === 1) this.firstAdjoinsNext = adjoins
        end = batch.nextOffset
        beforeLastAt = lastAt
        lastAt = at
        count++
      }
    } catch (error) {
      if (count === 0) throw error
    }
    // Of two batches that overlap, the earlier is in the clear only if it adjoins its predecessor.
    if (!adjoins && (overlaps || count > 1)) {
      lastAt = beforeLastAt
      if (--count === 0) throw corruptBatch('its offsets overlap those of the next')
    }
    if (count > 0) batch.moveTo(lastAt)
    this.count = count
    this.done = count === 0
    this.sizeBytes = batch.end
    this.last = {
      nextOffset: batch.nextOffset,
      leaderEpoch: batch.leaderEpoch,
      sizeBytes: batch.end - batch.start,
    }
    if (count > 1) batch.moveTo(0)
  }

  advance(): void {
    const { batch } = this
    this.done = batch.end >= this.sizeBytes || !batch.moveTo(batch.end)
  }

  moveOut(): void {
    const copy = Buffer.allocUnsafeSlow(this.sizeBytes)
    this.batch.data.copy(copy)
    this.batch.useCopy(copy)
  }

  /** Whether the batch holds records for the program. Ask for each batch in order; asking again is harmless. */
  isDeliverable(): boolean {
    const { batch } = this
    if (!batch.transactional) return !batch.control
    const ahead = this.#abortsAhead
    for (let next = ahead.at(-1); next && next.firstOffset < batch.nextOffset; next = ahead.at(-1)) {
      this.#aborting.add(next.producerId)
      ahead.pop()
    }
    const aborting = this.#aborting.size > 0 && this.#aborting.has(batch.producerId)
    if (!batch.control) return !aborting
    if (aborting && markerOutcome(batch.toBatch()) === 'abort') this.#aborting.delete(batch.producerId)
    return false
  }
}
