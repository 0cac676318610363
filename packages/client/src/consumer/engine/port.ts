import type { Clock, KafkaError, Logger } from '@tidemark/shared'
import type { GroupMetadata } from '../api/consumer.ts'
import type { ConsumerContext } from '../api/context.ts'
import type { ByteBudget } from '../partition/byte-budget.ts'
import type { Claim } from '../partition/delivery.ts'
import type { Lease } from '../partition/lease.ts'

/** All that pull and push delivery see of the engine. Records come to them through leases. */
export interface EnginePort extends Omit<ConsumerContext, 'cluster'> {
  readonly clock: Clock
  readonly logger: Logger
  readonly budget: ByteBudget
  /** Why the consumer is closing, if nobody asked it to. */
  failure(): KafkaError | null
  /** Whether the consumer's offsets travel in transactions. */
  isTransactional(): boolean
  /** Whether the member has left its group until `rejoin`. */
  isStandingDown(): boolean
  /** Whether the membership is known to be live. No work may start otherwise. */
  isLive(): boolean
  standDown(error: KafkaError): void
  rejoin(): Promise<void>
  /** The stored offset of the lease's partition, as last known. */
  committedOffset(lease: Lease): bigint | null
  /** Whether a present lease has progress that is not stored. */
  isUncommitted(lease: Lease): boolean
  /** The membership under which a transaction commits. It throws while that is lost. */
  groupMetadata(): GroupMetadata
  /** Commits past records before their work begins. */
  commitAhead(claim: Claim): Promise<void>
  /** Replaces a present lease with one that delivers its unfinished records again. */
  reread(lease: Lease): void
  /** The offset up to which transactions have settled a present lease's partition. */
  settledOffset(lease: Lease): bigint | null
  /** Replaces a present lease with one that starts from there. */
  rewind(lease: Lease): void
}
