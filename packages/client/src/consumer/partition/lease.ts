import type { ConsumerRecord, Position, TopicPartition } from '@tidemark/shared'

/**
 * The right to read one partition from one starting point. Every assignment, seek and reset makes a new
 * lease and ends the old one, so whatever is tied to a lease cannot leak into the next.
 */
export interface Lease extends Readonly<TopicPartition> {
  readonly topicId: string | null
  /** Aborted once results no longer count: after the drain of a revocation, or at once on a seek or a loss. */
  readonly signal: AbortSignal
  /** The stored position that the lease starts from, or null after a seek, a reset or a start policy. */
  readonly stored: Position | null
  readonly startOffset: bigint
  /** The offset after all that was taken. It also moves over holes, markers, and aborted or empty batches. */
  readonly nextOffset: bigint
  /** Whether `take` may give records: data is buffered, and the lease is neither paused nor ended. */
  readonly readable: boolean
  /** The decompressed size of the records that the last `take` returned. */
  readonly takenBytes: number
  /** Whether a decompressed batch is half read. Finishing it before turning to another lease saves memory. */
  readonly inflated: boolean
  /** Whether any reason pauses the lease. */
  readonly paused: boolean
  /**
   * Decompresses and parses up to `maxRecords` records, all from one batch. It never throws: a corrupt
   * batch fails the consumer, and the result is then empty, as it is whenever the lease is not readable.
   */
  take(maxRecords: number): ConsumerRecord[]
  /** The leader epoch to commit beside `nextOffset`, which is that of the data just before it. */
  leaderEpochAt(nextOffset: bigint): number | null
  /** Stops `take` and fetching until every reason is withdrawn. The engine uses 'user' and 'revoking'. */
  pause(reason: string): void
  resume(reason: string): void
  pausedFor(reason: string): boolean
  /** Counts bytes that the delivery layer holds against the consumer's budget. Ending the lease frees them. */
  charge(bytes: number): void
  release(bytes: number): void
}
