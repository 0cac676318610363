/** Smaller buffers come from Node's own pool, or cost too little to keep. */
const LEAST_BYTES = 8 * 1024
const MOST_KEPT_BYTES = 8 * 1024 * 1024

/**
 * The memory of acknowledged batches, kept for the next ones. New memory costs a page fault for every 4 KiB,
 * and V8 answers a stream of new buffers with full collections.
 */
export class SpareBuffers {
  readonly #buffers: Buffer[] = []
  #keptBytes = 0

  /** A buffer of at least this size, or else the size itself, for the caller to allocate. */
  take(bytes: number): Buffer | number {
    if (bytes < LEAST_BYTES) return bytes
    // One that is too small is dropped, so that the sizes follow the load.
    const buffer = this.#buffers.pop()
    this.#keptBytes -= buffer?.length ?? 0
    return buffer !== undefined && buffer.length >= bytes ? buffer : bytes
  }

  /** Nothing else may hold a view into `buffer`. */
  give(buffer: Buffer): void {
    if (buffer.length < LEAST_BYTES || this.#keptBytes + buffer.length > MOST_KEPT_BYTES) return
    this.#buffers.push(buffer)
    this.#keptBytes += buffer.length
  }
}
