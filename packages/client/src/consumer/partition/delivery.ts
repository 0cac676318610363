// The seam between the consumer engine and what hands records to the program: poll, or push's scheduler.
import type { KafkaError, Position } from '@tidemark/shared'
import type { Lease } from '../partition/lease.ts'

/** An explicit commit with no arguments covers what was handed over; an automatic one only finished work. */
export type CommitKind = 'explicit' | 'automatic'

/** The delivery layer's state for one lease. */
export interface LeaseReader {
  /** Data arrived, the position moved or a pause changed. Never called from inside `take`. */
  wake(): void
  /**
   * The position to commit, with offset and metadata from one snapshot, or null for none. The last commit
   * of a revocation asks after the lease's signal is aborted.
   */
  position(kind: CommitKind): Position | null
  /** The lease is over and will not be asked again. */
  detach(): void
}

export interface Delivery {
  /**
   * Set while the program holds uncommitted records of a partition that was taken from it since. Neither a
   * commit of "everything" nor a later generation may then vouch for those records.
   */
  readonly forfeit?: KafkaError | null
  /** The lease, perhaps ended since, of the record in the program's hands that `position` follows. */
  leaseBehind?(position: Position): Lease | undefined
  /** Takes on a positioned lease. A `wake` follows when it has data. */
  attach(lease: Lease): LeaseReader
  /**
   * Resolves once no work of `leases` is running, or as soon as `deadline` aborts. They are already
   * paused for 'revoking'. Afterwards the engine aborts their signals, commits and hands them over.
   */
  drain(leases: readonly Lease[], deadline: AbortSignal, cause: 'revoke' | 'close'): Promise<void>
  /** Whether the caller is work that `drain` waits for. Its `close()` then returns without waiting. */
  callerIsHandler?(): boolean
  /** Releases what the layer holds, after the last commit and before `closed` settles. */
  close?(): void | Promise<void>
}
