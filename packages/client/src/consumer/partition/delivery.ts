// What the engine needs of the layer that hands records to the program: pull or push.
import type { KafkaError, Position } from '@tidemark/shared'
import type { Stall } from '../api/consumer.ts'
import type { Span } from './chunk.ts'
import type { Lease } from './lease.ts'

/** What keeps a partition from advancing. `reason` completes "orders-0 is stalled: …". */
export interface HoldUp extends Pick<Stall, 'cause' | 'reason'> {
  /** Something is known to be failing, so this is reported after seconds and not at `stallTimeoutMs`. */
  readonly failing?: boolean
}

export const OUT_OF_MEMORY: HoldUp = {
  cause: 'memory',
  reason: 'the unfinished records of other partitions fill "maxBufferedBytes"',
}

/** A duration, for the reason of a `HoldUp`. */
export function seconds(durationMs: number): string {
  return `${Math.round(durationMs / 100) / 10} s`
}

/** The delivery layer's state for one lease. */
export interface LeaseReader {
  /** Data arrived, the position moved or a pause changed. Never called from inside `take`. */
  wake(): void
  /** The offset after what the program has been given, where that differs from the watermark. */
  readonly handedOffset?: bigint
  /** Asked while the lease has work and does not advance. Null if it only waits, for its turn or its time. */
  holdUp(): HoldUp | null
  /** The lease is over and will not be asked again. */
  detach(): void
}

/** What a program asserts by committing: that its work on these records is done. */
export interface Claim {
  /** Null if the position follows no record that the program holds. */
  readonly lease: Lease | null
  readonly spans: readonly Span[]
  /** The program's own position, of which `wholeLease` leaves only the metadata. */
  readonly position: Position
  /** Commits all that is finished in the lease, since other work runs beside the claimed. */
  readonly wholeLease?: boolean
  /** Tells how the transaction that held the claim has ended: with null if it committed. */
  settled?(error: KafkaError | null): void
}

export interface Delivery {
  /**
   * Set while the program holds uncommitted records of a partition that was taken from it since. Neither a
   * commit of "everything" nor a later generation may then vouch for those records.
   */
  readonly forfeit?: KafkaError | null
  /** Whether its offsets travel in transactions from the start. */
  readonly transactional?: boolean
  /** Takes on a positioned lease. A `wake` follows when it has data. */
  attach(lease: Lease): LeaseReader
  /** Which records `positions` stand for. Of several for one partition, the last counts. */
  claims(positions: readonly Position[], inTransaction: boolean): Claim[]
  /** For a commit with no positions: vouches for what the program is known to have reached. */
  vouchForReached?(): void
  /** A transaction that may have held outputs of the program's records has come to nothing. */
  transactionAborted?(): void
  /**
   * Resolves once no work of `leases` is running, or as soon as `deadline` aborts. They are already
   * paused for 'revoking'. Afterwards the engine aborts their signals, commits and hands them over.
   */
  drain(leases: readonly Lease[], deadline: AbortSignal): Promise<void>
  /** Whether the caller is work that `drain` waits for. Its `close()` then returns without waiting. */
  callerIsHandler?(): boolean
  /** Called in the context of whoever closes the client, who waits for the consumer's real end. */
  clientClosing?(): void
  /** Releases what the layer holds, after the last commit and before `closed` settles. */
  close?(): void | Promise<void>
}
