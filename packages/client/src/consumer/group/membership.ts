// What the consumer engine knows of a group protocol. Everything that crosses it is plain data.
import type { Assignor, KafkaError, TopicPartition } from '@tidemark/shared'

export interface MemberIdentity {
  readonly memberId: string
  /** The generation of a classic group, or the member epoch under the consumer protocol. */
  readonly generation: number
  readonly instanceId: string | null
}

/** A member's place in its group. `assignor` and `leaderId` are null under the consumer protocol. */
export interface JoinedGroup {
  memberId: string
  generation: number
  assignor: string | null
  leaderId: string | null
}

export interface GroupSettings {
  readonly groupId: string
  readonly instanceId?: string
  readonly rack?: string
  readonly assignors?: readonly Assignor[]
  readonly serverAssignor?: string
  readonly sessionTimeoutMs: number
  readonly heartbeatIntervalMs: number
  readonly rebalanceTimeoutMs: number
  readonly maxPollIntervalMs: number
}

/** The promises resolve when the step is complete, and never reject. */
export interface MembershipListener {
  owned(): TopicPartition[]
  assign(partitions: TopicPartition[]): Promise<void>
  revoke(partitions: TopicPartition[]): Promise<void>
  /** Every partition is dropped before this returns. */
  lose(error: KafkaError): Promise<void>
  rebalancing(reason: string): void
  joined(group: JoinedGroup): void
  heartbeat(identity: MemberIdentity): void
  /** `status`, `acceptsCommits` or `isLive` may have changed. */
  changed(): void
  /** `isLive` said no, and a heartbeat has since shown the session to be intact. */
  revived(): void
  fail(error: KafkaError): void
}

export interface MembershipStatus {
  /** `'lost'` lasts from a loss until the coordinator acknowledges a heartbeat again. */
  state: 'joining' | 'stable' | 'lost'
  sinceHeartbeatMs: number | null
  lastError: KafkaError | null
}

export interface Membership {
  /** Null for a consumer that joins no group, and while membership is lost. */
  readonly identity: MemberIdentity | null
  readonly acceptsCommits: boolean
  /** How long after an empty first assignment other members may still be handing partitions over. */
  readonly handoverMs: number
  /** Whether its heartbeats would go on if the event loop were blocked now, as far as they ever will. */
  readonly standsIn?: boolean
  start(): void
  status(): MembershipStatus
  isLive(): boolean
  /** Where partitions are assigned by topic id: whether this one is held under the id its topic has now. */
  holdsByPresentId?(place: TopicPartition): boolean
  metadataChanged(): void
  /** Acts on a commit's error. True if only the generation moved on, so that the commit may be sent again. */
  commitRefused(error: KafkaError, sentAs: MemberIdentity): boolean
  /** Starts no further rebalance, but keeps the session alive for the last commit. */
  retire(): void
  /** Ends the membership. It tries to tell the coordinator until `signal` aborts, unless no broker can be reached. */
  leave(signal: AbortSignal): Promise<void>
}
