import { corruptBatch } from '@tidemark/shared'
import type { FetchedBatches } from './fetched-batches.ts'

/** Compaction may change the answer between two fetches, but not every time. */
const MOST_DISAGREEING_ANSWERS = 3

/**
 * A batch's checksum does not cover its base offset, and a wrong one would move the position past unread
 * records. Data that does not begin at the offset asked for is normal after compaction or a start within a
 * batch, so it is believed once the next batch or a second fetch bears it out.
 */
export class Continuity {
  /** Where the last admitted batch ended, which is therefore not inside any batch. */
  #boundary: bigint | null = null
  #doubted: bigint[] = []

  /** False means "fetch it again". Throws if the data cannot be right. */
  admits(fetched: FetchedBatches, askedOffset: bigint, logEnd: bigint | null): boolean {
    const { batch: first, last } = fetched
    const { baseOffset } = first
    const borneOut = baseOffset > askedOffset ? fetched.count > 1 : fetched.firstAdjoinsNext
    if (baseOffset !== askedOffset && !borneOut) {
      if (!this.#doubted.includes(baseOffset)) {
        if (this.#doubted.push(baseOffset) <= MOST_DISAGREEING_ANSWERS) return false
        throw corruptBatch(`its base offset differs at each fetch (${this.#doubted.join(', ')})`)
      }
      if (baseOffset < askedOffset && askedOffset === this.#boundary)
        throw corruptBatch(`its base offset of ${baseOffset} lies within the batch before it`)
      // A broker notes the log's end before it reads, so only a repeated answer can be held to it.
      if (logEnd !== null && logEnd >= 0n && first.nextOffset > logEnd)
        throw corruptBatch(`its base offset of ${baseOffset} puts it past the log's end, ${logEnd}`)
    }
    this.#boundary = last.nextOffset
    this.#doubted = []
    return true
  }
}
