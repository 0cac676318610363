// Compresses large batches in Node's thread pool, which leaves the event loop to the program.
//
// The program may keep the pool busy with work of its own, so nothing depends on it: a batch for which
// there is no place, or whose result is late or is an error, is compressed on the event loop as it is sealed.
import { type Clock, type Compression, compressInPool, systemClock } from '@tidemark/shared'
import type { PendingBatch } from './pending-batch.ts'

/** A smaller batch takes less time to compress than to hand over. */
const LEAST_BYTES: Record<Compression, number> = {
  none: Number.POSITIVE_INFINITY,
  gzip: 32 * 1024,
  snappy: 128 * 1024,
  lz4: 128 * 1024,
  zstd: 128 * 1024,
}
/** Over all producers. The program's own file and DNS calls may have to queue behind these. */
const MOST_JOBS = 8
/** A result is late after this long, plus its bytes at a rate that every codec beats. */
const PATIENCE_MS = 100
const SLOWEST_BYTES_PER_MS = 10_000

let jobs = 0

export class PoolCompressor {
  readonly #compression: Compression
  readonly #wake: () => void

  constructor(compression: Compression, clock: Clock, wake: () => void) {
    // Threads finish in real time, so under any other clock they would make a run unrepeatable.
    this.#compression = clock === systemClock ? compression : 'none'
    this.#wake = wake
  }

  /** Starts on a batch that is due to be sent. Returns until when it should wait, unless woken earlier. */
  offer(batch: PendingBatch, now: number): number {
    if (batch.loan !== undefined) return batch.loan.returned ? now : batch.loan.dueAt
    if (batch.sizeBytes < LEAST_BYTES[this.#compression] || jobs >= MOST_JOBS) return now
    const records = batch.plainRecords
    const job = records === undefined ? null : compressInPool(this.#compression, records)
    if (job === null) return now
    const loan = batch.lend(now + PATIENCE_MS + batch.sizeBytes / SLOWEST_BYTES_PER_MS)
    const end = (compressed?: Buffer[]): void => {
      jobs--
      loan.returned = true
      loan.compressed = compressed
      this.#wake()
    }
    jobs++
    job.then(end, () => end())
    return loan.dueAt
  }
}
