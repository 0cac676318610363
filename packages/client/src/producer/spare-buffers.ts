/** Smaller buffers come from Node's own pool, or cost too little to keep. */
const LEAST_BYTES = 8 * 1024
const MOST_KEPT_BYTES = 16 * 1024 * 1024
const MOST_KEPT = 256

/**
 * The memory of acknowledged batches, kept for the next ones. New memory costs a page fault for every 4 KiB,
 * and V8 answers a stream of new buffers with full collections.
 */
export class SpareBuffers {
  readonly #buffers: Buffer[] = []
  #keptBytes = 0

  take(bytes: number): Buffer {
    if (bytes < LEAST_BYTES) return Buffer.allocUnsafe(bytes)
    const buffers = this.#buffers
    let best: Buffer | undefined
    for (const buffer of buffers)
      if (buffer.length >= bytes && buffer.length <= (best?.length ?? Infinity)) best = buffer
    // Room to spare lets it serve a later batch that is a little larger.
    if (best === undefined) return Buffer.allocUnsafe(bytes + (bytes >> 3))
    buffers.splice(buffers.lastIndexOf(best), 1)
    this.#keptBytes -= best.length
    return best
  }

  /** Nothing else may hold a view into `buffer`. The oldest make way, so that the sizes follow the load. */
  give(buffer: Buffer): void {
    if (buffer.length < LEAST_BYTES) return
    this.#buffers.push(buffer)
    this.#keptBytes += buffer.length
    while (this.#keptBytes > MOST_KEPT_BYTES || this.#buffers.length > MOST_KEPT)
      this.#keptBytes -= (this.#buffers.shift() as Buffer).length
  }
}
