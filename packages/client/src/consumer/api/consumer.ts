import type { KafkaError, Position, TopicPartition } from '@tidemark/shared'
import type { CallOptions } from '../../async/signals.ts'
import type { JoinedGroup } from '../group/membership.ts'

/** Where `seek` can go. A time with no record at or after it means the end of the log. */
export type SeekTarget = bigint | 'earliest' | 'latest' | { timestampMs: number }

/** What a consumer reports through `on`, by event name. */
export interface ConsumerEvents {
  /** Partitions were added to the assignment. */
  assigned: { partitions: TopicPartition[] }
  /** Partitions were handed over in good order. */
  revoked: { partitions: TopicPartition[] }
  /** Membership ended without a handover; another member may already own the partitions. */
  lost: { partitions: TopicPartition[]; error: KafkaError }
  /** The member has to rejoin its group, or to give up partitions. */
  rebalancing: { reason: string }
  /** The member has its assignment for a new generation or member epoch. */
  joined: JoinedGroup
  /** The coordinator acknowledged a heartbeat. */
  heartbeat: { memberId: string; generation: number }
  /** Positions were stored. */
  committed: { positions: Position[] }
  /** An automatic commit failed, or a `commitAsync` that has no callback. */
  commitFailed: { positions: Position[]; error: KafkaError }
  /** A commit moved a stored position back. */
  committedBackwards: TopicPartition & { from: bigint; to: bigint }
  /** The consumer had to move a position; `to` is null when `whenOutOfRange` is `'fail'`. */
  offsetReset: TopicPartition & {
    reason: 'out-of-range' | 'truncated' | 'topic-recreated'
    from: bigint | null
    to: bigint | null
  }
  /** The consumer failed and is closing. `closed` rejects with the same error. */
  error: KafkaError
}

export const CONSUMER_EVENTS: readonly (keyof ConsumerEvents)[] = [
  'assigned',
  'revoked',
  'lost',
  'rebalancing',
  'joined',
  'heartbeat',
  'committed',
  'commitFailed',
  'committedBackwards',
  'offsetReset',
  'error',
]

/** A partition that has work waiting and does not advance. */
export interface Stall extends TopicPartition {
  /** What holds it. */
  cause:
    | 'handler'
    | 'retry'
    | 'outage'
    | 'copy'
    | 'decoding'
    | 'program'
    | 'memory'
    | 'callback'
    | 'position'
    | 'fetch'
    | 'transaction'
    | 'commit'
  /** The same in a sentence, which names the record where there is one. */
  reason: string
}

/** A consumer's state, for a readiness probe. */
export interface ConsumerHealth {
  /** True while consuming or in a normal rebalance. */
  healthy: boolean
  state: 'consuming' | 'rebalancing' | 'stalled' | 'lost' | 'closing' | 'closed' | 'failed'
  /** Why the consumer is not healthy, or null. */
  reason: string | null
  /** Time since the coordinator last confirmed the membership, or null outside a group. */
  sinceHeartbeatMs: number | null
  /** Every partition that is stalled. */
  stalls: Stall[]
}

/** One assigned partition's progress. An offset that is not yet known is null. */
export interface PartitionMetrics extends TopicPartition {
  nextOffset: bigint | null
  committed: bigint | null
  /** The end of the log at the last fetch: the last stable offset under `read_committed`. */
  endOffset: bigint | null
  /** `endOffset` less `nextOffset`. It is a distance between offsets, not a count of records. */
  lag: bigint | null
  /** The age of the oldest unfinished record, by its timestamp. 0 if there is none, and null if it is not fetched yet. */
  recordAgeMs: number | null
  paused: boolean
}

/** Totals since the consumer was created, and its present lag. */
export interface ConsumerMetrics {
  records: number
  /** The size of those records after decompression. */
  bytes: number
  /** Averages over the last ten seconds. */
  recordsPerSecond: number
  bytesPerSecond: number
  fetches: number
  commits: number
  failedCommits: number
  rebalances: number
  /** What now counts against `maxBufferedBytes`. */
  bufferedBytes: number
  /** The sum of the partitions' known lags. */
  lag: bigint
  partitions: PartitionMetrics[]
}

/** The membership under which a transaction commits a consumer's offsets. */
export interface GroupMetadata {
  groupId: string
  /** Null, like `generation`, for a consumer that is not a member of its group. */
  memberId: string | null
  /** The generation of a classic group, or the member epoch under the consumer protocol. */
  generation: number | null
  instanceId: string | null
}

/** What pull and push consumers have in common. */
export interface Consumer<Events extends ConsumerEvents = ConsumerEvents> extends AsyncDisposable {
  /** Resolves once the consumer is closed, and rejects if a fatal error closed it. */
  readonly closed: Promise<void>
  /** The partitions that this consumer owns now. */
  assignment(): TopicPartition[]
  /** Stops delivery from these partitions, or from all assigned ones, until `resume` or their revocation. */
  pause(partitions?: TopicPartition[]): void
  resume(partitions?: TopicPartition[]): void
  /** The partitions that `pause` holds. */
  paused(): TopicPartition[]
  /** Moves an assigned partition and drops what was buffered for it. It commits nothing. */
  seek(partition: TopicPartition, to: SeekTarget, options?: CallOptions): Promise<void>
  /** Reads the stored positions of these partitions, or of all assigned ones. Those with none are left out. */
  committed(partitions?: TopicPartition[], options?: CallOptions): Promise<Position[]>
  /** Stores positions after earlier commits, retrying until `commitTimeoutMs`. Rejects unless they were stored. */
  commitSync(positions?: Position[], options?: CallOptions): Promise<void>
  /** Stores positions in the background and never retries. A failure goes to `done`, else to `commitFailed`. */
  commitAsync(positions?: Position[], done?: (error: KafkaError | null) => void): void
  /** Adds a listener, and returns the function that removes it. */
  on<Name extends keyof Events & string>(event: Name, listener: (event: Events[Name]) => unknown): () => void
  health(): ConsumerHealth
  /** Makes no request. `JSON.stringify` writes the result's bigints as text. */
  metrics(): ConsumerMetrics
  /** The present membership, for committing offsets inside a transaction. Throws while it is lost. */
  groupMetadata(): GroupMetadata
  /** Drains, commits and leaves the group. The signal cuts those steps short. */
  close(options?: CallOptions): Promise<void>
}
