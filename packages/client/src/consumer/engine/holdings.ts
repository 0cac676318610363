import {
  comparePartitions,
  KafkaError,
  type Position,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import type { Fetcher } from '../fetch/fetcher.ts'
import type { Delivery, LeaseReader } from '../partition/delivery.ts'
import type { Lease } from '../partition/lease.ts'
import type { LeaseStart, PartitionLease } from '../partition/partition-lease.ts'

/** The engine's own reasons to hold a partition still. They outlast a change of lease. */
export type Hold = 'assigning' | 'seeking' | 'user' | 'revoking'

/** One unbroken ownership of a partition, which may span several leases. */
export interface Tenure extends Readonly<TopicPartition> {
  readonly key: string
  readonly holds: Set<Hold>
  /** Null until the partition is positioned. */
  lease: PartitionLease | null
  reader: LeaseReader | null
  /** What the store is known to hold, and since when. */
  stored: Position | null
  storedAtMs: number
  /** Until then, a commit that got no answer may still arrive and replace a later one. */
  doubtfulUntilMs: number
  /** The last offset that the program committed under this lease. Automatic commits stay above it. */
  floor: bigint | null
  /** Counts seeks, so that only the latest takes effect. */
  seeks: number
}

/** The partitions that a consumer owns, with their leases. It does no I/O. */
export class Holdings {
  readonly #tenures = new Map<string, Tenure>()
  readonly #fetcher: Fetcher
  readonly #delivery: Delivery
  #delivering = false

  constructor(fetcher: Fetcher, delivery: Delivery) {
    this.#fetcher = fetcher
    this.#delivery = delivery
  }

  all(): Tenure[] {
    return [...this.#tenures.values()]
  }

  find(place: TopicPartition): Tenure | undefined {
    return this.#tenures.get(partitionKey(place))
  }

  /** Throws NOT_ASSIGNED. `action` is a verb, such as "pause". */
  require(action: string, place: TopicPartition): Tenure {
    const tenure = this.find(place)
    if (tenure === undefined) throw notAssigned(action, place)
    return tenure
  }

  holds(tenure: Tenure): boolean {
    return this.#tenures.get(tenure.key) === tenure
  }

  /** The tenure whose present lease this is. */
  of(lease: Lease): Tenure | undefined {
    const tenure = this.find(lease)
    return tenure?.lease === lease ? tenure : undefined
  }

  /** The lease whose reading a position reports. After a truncation, only its epochs tell that the position is void. */
  leaseBehind(position: Position): Lease | null {
    return this.#delivery.leaseBehind?.(position) ?? this.find(position)?.lease ?? null
  }

  add({ topic, partition }: TopicPartition): Tenure {
    const key = partitionKey({ topic, partition })
    const unpositioned = {
      lease: null,
      reader: null,
      stored: null,
      storedAtMs: 0,
      doubtfulUntilMs: 0,
      floor: null,
      seeks: 0,
    }
    const tenure: Tenure = { topic, partition, key, holds: new Set(['assigning']), ...unpositioned }
    this.#tenures.set(key, tenure)
    return tenure
  }

  remove(tenure: Tenure, reason: KafkaError): void {
    if (!this.holds(tenure)) return
    this.endLease(tenure, reason)
    this.#tenures.delete(tenure.key)
  }

  /** Ends the present lease, if there is one, and starts another. */
  position(tenure: Tenure, start: LeaseStart): void {
    if (tenure.lease !== null) this.endLease(tenure, moved(tenure))
    const lease = this.#fetcher.lease(start)
    for (const hold of tenure.holds) lease.pause(hold)
    tenure.lease = lease
    if (!tenure.holds.has('assigning')) tenure.reader = this.#delivery.attach(lease)
  }

  endLease(tenure: Tenure, reason: KafkaError): void {
    const { lease, reader } = tenure
    Object.assign(tenure, { lease: null, reader: null, floor: null })
    lease?.end(reason)
    reader?.detach()
  }

  hold(tenure: Tenure, hold: Hold): void {
    tenure.holds.add(hold)
    tenure.lease?.pause(hold)
    if (hold === 'user') this.wake(tenure)
  }

  lift(tenure: Tenure, hold: Hold): void {
    if (!tenure.holds.delete(hold) || tenure.lease === null) return
    tenure.lease.resume(hold)
    if (hold === 'assigning') tenure.reader = this.#delivery.attach(tenure.lease)
    this.wake(tenure)
  }

  wake(tenure: Tenure | undefined): void {
    if (this.#delivering) tenure?.reader?.wake()
  }

  /** Readers are not woken before the first call of this. */
  wakeAll(): void {
    this.#delivering = true
    for (const tenure of this.all()) this.wake(tenure)
  }
}

/** Plain copies, in order, that are safe to give to the program. */
export function placesOf(places: readonly TopicPartition[]): TopicPartition[] {
  return places.map(({ topic, partition }) => ({ topic, partition })).sort(comparePartitions)
}

export function notAssigned(action: string, { topic, partition }: TopicPartition): KafkaError {
  const message = `Cannot ${action} ${topic}-${partition}: it is not assigned to this consumer`
  return new KafkaError('NOT_ASSIGNED', message, { topic, partition })
}

export function moved({ topic, partition }: TopicPartition): KafkaError {
  return new KafkaError('ABORTED', `The position of ${topic}-${partition} was moved`, { topic, partition })
}
