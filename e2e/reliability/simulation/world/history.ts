// What the programs did, in their own words. The checkers hold it against the broker's logs.
import { createHash } from 'node:crypto'
import type { ConsumerHealth, Stall } from '@tidemark/client'
import type { Clock, ConsumerRecord, Position, TopicPartition } from '@tidemark/shared'

/** One record given to a program once. */
export interface Delivery extends TopicPartition {
  readonly offset: bigint
  readonly key: string | null
  readonly value: string
  /** Who must see every record: the group, or one broadcast instance. */
  readonly audience: string
  readonly process: string
  /** Changes whenever the process is assigned the partition or its position is moved. */
  readonly lease: string
  /** Records of one batch or poll share it. */
  readonly call: number
  /** The age of the group session's last renewal; null outside a group. */
  readonly sessionAgeMs: number | null
  readonly started: Moment
  ended: Moment | null
  /** Set if the handler succeeded while that still counted, or the policy passed over the record. */
  finished: Moment | null
  succeeded: boolean
}

/** `step` orders events within one millisecond. */
export interface Moment {
  readonly step: number
  readonly atMs: number
}

export interface Send {
  readonly value: string
  readonly process: string
  fate: 'pending' | 'acknowledged' | 'refused' | 'unknown'
  place: (TopicPartition & { offset: bigint }) | null
}

export interface StoredCommit extends Position {
  readonly audience: string
  readonly atMs: number
}

export interface Seek extends TopicPartition {
  readonly audience: string
  readonly topicId: string
  readonly to: bigint
  readonly at: Moment
}

/** A record that the program chose to pass over: by its failure policy, or because it cannot be decoded. */
export interface Skip {
  readonly audience: string
  readonly id: string
  readonly atMs: number
}

/** A line in which a consumer logged stalls. */
export interface StallWarning {
  readonly process: string
  readonly stalls: readonly Stall[]
  /** Whether it counts more partitions than it lists. */
  readonly andOthers: boolean
  readonly atMs: number
}

/** A look at a partition that has had work waiting and stood still for too long. */
export interface Standstill {
  readonly process: string
  readonly key: string
  readonly sinceMs: number
  readonly atMs: number
  /** What its process had logged by then. */
  readonly warnings: readonly StallWarning[]
  readonly health: ConsumerHealth
}

/** What a member of a share group has sent about one offset. */
export interface Acknowledgement {
  readonly process: string
  readonly topicId: string
  readonly partition: number
  readonly offset: bigint
  readonly type: 'gap' | 'accept' | 'release' | 'reject' | 'renew'
  readonly at: Moment
}

export class History {
  readonly deliveries: Delivery[] = []
  readonly sends: Send[] = []
  readonly seeks: Seek[] = []
  readonly skips: Skip[] = []
  /** When the failure policy sent a record on its way to a copy. */
  readonly copyOrders: { id: string; atMs: number }[] = []
  readonly stallWarnings: StallWarning[] = []
  readonly standstills: Standstill[] = []
  /** Those of an outside store. The broker's are read from its log. */
  readonly commits: StoredCommit[] = []
  readonly acknowledgements: Acknowledgement[] = []
  /** Each fetch of a share consumer. */
  readonly demands: { process: string; maxRecords: number; at: Moment }[] = []
  readonly attempts: { id: string; process: string; attempt: number }[] = []
  /** Work that has gone on without a lock, and with a live signal. */
  readonly unheardLosses: string[] = []
  /** Errors that the faults do not explain. */
  readonly surprises: string[] = []
  readonly leaks: string[] = []
  readonly counts = new Map<string, number>()
  readonly trace: string[] = []
  readonly #clock: Clock
  #steps = 0

  constructor(clock: Clock) {
    this.#clock = clock
  }

  now(): Moment {
    return { step: this.#steps++, atMs: this.#clock.now() }
  }

  note(who: string, what: string): void {
    this.trace.push(`${this.#clock.monotonic().toFixed(3).padStart(11)} ${who} ${what}`)
  }

  count(name: string): void {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1)
  }

  digest(): string {
    return createHash('sha256').update(this.trace.join('\n')).digest('hex')
  }
}

/** A truncation can put another record at an offset, and a resend the same value at another. */
export function idOf(
  record: Pick<ConsumerRecord<unknown, unknown>, 'topic' | 'partition' | 'offset' | 'value'>,
): string {
  return `${record.topic}-${record.partition}@${record.offset}=${record.value}`
}
