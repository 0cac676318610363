// Small batches are stored side by side, so that a fetch of thousands of them is a few views and no copy.
import type { RecordBatch } from '@tidemark/shared'

const SMALL_BYTES = 4096
const MOST_PAGE_BYTES = 64 * 1024

export class BatchPacker {
  #page: Buffer = Buffer.alloc(0)
  #usedBytes = 0

  /** Moves a small batch's bytes behind those of the last one. Pages double, so a small log takes little room. */
  pack(batch: RecordBatch): void {
    const { bytes } = batch
    if (bytes.length >= SMALL_BYTES) return
    if (this.#usedBytes + bytes.length > this.#page.length) {
      this.#page = Buffer.allocUnsafe(
        Math.max(bytes.length, Math.min(2 * this.#page.length, MOST_PAGE_BYTES)),
      )
      this.#usedBytes = 0
    }
    const start = this.#usedBytes
    this.#usedBytes += bytes.copy(this.#page, start)
    Object.assign(batch, { bytes: this.#page.subarray(start, this.#usedBytes) })
  }
}

/** The same bytes, with views that adjoin in memory made into one. */
export function joinNeighbours(views: readonly Buffer[]): Buffer[] {
  const joined: Buffer[] = []
  for (let index = 0; index < views.length; ) {
    const { buffer, byteOffset } = views[index] as Buffer
    let end = byteOffset
    for (let next = views[index]; next?.byteOffset === end && next.buffer === buffer; next = views[++index])
      end += next.length
    joined.push(Buffer.from(buffer, byteOffset, end - byteOffset))
  }
  return joined
}
