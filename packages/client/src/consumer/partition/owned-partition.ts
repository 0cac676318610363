// The one owner of an assigned partition. It does no I/O.
//
// | State        | On                                           | Becomes                     |
// | ------------ | -------------------------------------------- | --------------------------- |
// | unpositioned | a stored position, a start policy or a seek  | leased                      |
// | leased       | a seek, a reset, or records that must repeat | leased, under a new lease   |
// | leased       | its position has to be looked up again       | unpositioned                |
// | either       | a revocation or a loss                       | disowned, for good          |
import { decodeSkipMap, KafkaError, type Position, partitionKey, type TopicPartition } from '@tidemark/shared'
import type { Claim, Delivery, LeaseReader } from './delivery.ts'
import { Lease, type LeaseHost } from './lease.ts'
import { type OwnerPause, Pauses } from './pauses.ts'
import { StoreView } from './store-view.ts'

/** What the partitions of one consumer share. */
export interface PartitionHost extends LeaseHost, Pick<Delivery, 'attach'> {
  /** False until the consumer has been given to the program. */
  isDelivering(): boolean
  /** Fetches for the lease until it ends. */
  fetchFor(lease: Lease): void
  /** The id that the cluster now gives the topic, or null if that is unknown. */
  topicId(topic: string): string | null
}

/** A position that may be stored. `withdraw` takes back the vouching that it rests on. */
export interface Admission {
  readonly owner: OwnedPartition
  readonly lease: Lease | null
  readonly position: Position
  withdraw(): void
}

export class OwnedPartition {
  readonly topic: string
  readonly partition: number
  readonly key: string
  readonly store: StoreView = new StoreView()
  /** Where reading goes back to when a transaction aborts: its start, or the last transaction's position. */
  settled: Position | null = null
  /** Whether the present lease goes over records again by the engine's choice, and not by a seek or a reset. */
  repeating = false
  /** Counts seeks, so that only the latest takes effect. */
  seeks = 0
  /** Why the last look-up of its position failed. */
  positionError: KafkaError | null = null
  readonly #host: PartitionHost
  readonly #pauses = new Pauses()
  #lease: Lease | null = null
  #reader: LeaseReader | null = null
  #owned = true

  constructor(host: PartitionHost, place: TopicPartition) {
    this.#host = host
    this.topic = place.topic
    this.partition = place.partition
    this.key = partitionKey(place)
    this.#pauses.add('assigning')
  }

  get owned(): boolean {
    return this.#owned
  }

  get lease(): Lease | null {
    return this.#lease
  }

  /** Null until the partition is positioned and `onAssigned` has returned. */
  get reader(): LeaseReader | null {
    return this.#reader
  }

  pausedFor(reason: OwnerPause): boolean {
    return this.#pauses.has(reason)
  }

  pause(reason: OwnerPause): void {
    this.#pauses.add(reason)
    if (this.#lease?.buffer.empty === false) this.#host.wantsFetch()
    if (reason === 'user') this.wake()
  }

  resume(reason: OwnerPause): void {
    if (!this.#pauses.delete(reason) || this.#lease === null) return
    if (!this.#pauses.any) this.#host.wantsFetch()
    if (reason === 'assigning') this.#reader = this.#host.attach(this.#lease)
    this.wake()
  }

  wake(): void {
    if (this.#host.isDelivering()) this.#reader?.wake()
  }

  /** Reads from `start` on. */
  moveTo(start: Position): void {
    this.settled = start
    this.#read(start, false)
  }

  /** Delivers the unfinished records again, as the broker has them. */
  reread(): void {
    if (this.#lease?.ended === false) this.#read(this.#lease.checkpoint(), true)
  }

  /** Delivers again whatever no transaction has committed. */
  rewind(): void {
    if (this.#lease?.ended === false && this.settled !== null) this.#read(this.settled, true)
  }

  endLease(reason?: KafkaError): void {
    const [lease, reader] = [this.#lease, this.#reader]
    this.#lease = this.#reader = null
    this.store.floor = null
    lease?.end(reason ?? moved(this))
    reader?.detach()
  }

  disown(reason: KafkaError): void {
    this.#owned = false
    this.endLease(reason)
  }

  /** Whether the topic is no longer the one with this id. */
  isRecreatedSince(topicId: string | null | undefined): boolean {
    return Boolean(topicId) && topicId !== (this.#host.topicId(this.topic) ?? topicId)
  }

  /** How far the partition may be committed with nobody vouching, or null for not at all. */
  committable(): Position | null {
    const lease = this.#lease
    if (lease === null || this.#reader === null || this.isRecreatedSince(lease.topicId)) return null
    return lease.checkpoint()
  }

  isUncommitted(nowMs: number): boolean {
    const position = this.committable()
    return position !== null && this.store.lacks(position, nowMs)
  }

  /** What may be stored if the program is right about `claim`. Throws if that would pass other, unfinished work. */
  admit({ lease: claimed, spans, position: given, wholeLease }: Claim): Admission {
    const lease = claimed ?? this.#lease
    const topicId = (wholeLease ? null : given.topicId) ?? lease?.topicId
    if (this.isRecreatedSince(topicId)) throw topicGone(this)
    const withdraw = lease?.tracker.vouch(spans) ?? (() => undefined)
    const { topic, partition, nextOffset, metadata } = given
    const unfinished = (wholeLease ? null : lease?.tracker.lowestUnfinished) ?? nextOffset
    if (unfinished < nextOffset) {
      withdraw()
      throw unfinishedWork(given, unfinished)
    }
    const checkpoint = lease?.checkpoint()
    if (checkpoint !== undefined && (wholeLease || (spans.length > 0 && this.#skipsOn(lease, checkpoint)))) {
      const position = { ...checkpoint, metadata: checkpoint.metadata || (metadata ?? '') }
      return { owner: this, lease, position, withdraw }
    }
    const position: Position = { topic, partition, nextOffset }
    const read = lease !== null && nextOffset <= lease.buffer.nextOffset
    const leaderEpoch = given.leaderEpoch ?? (read ? lease.buffer.leaderEpochAt(nextOffset) : null)
    if (leaderEpoch !== null) position.leaderEpoch = leaderEpoch
    if (topicId) position.topicId = topicId
    if (metadata !== undefined) position.metadata = metadata
    return { owner: this, lease, position, withdraw }
  }

  /** Whether an earlier owner finished work that a bare offset would bring back. */
  #skipsOn(lease: Lease | null, { metadata = '' }: Position): boolean {
    return decodeSkipMap(metadata) !== null || lease?.tracker.skippedInherited === true
  }

  #read(start: Position, repeating: boolean): void {
    this.endLease()
    this.repeating = repeating
    const lease = new Lease(this.#host, this.#pauses, start)
    this.#lease = lease
    this.#host.fetchFor(lease)
    if (!this.#pauses.has('assigning')) this.#reader = this.#host.attach(lease)
  }
}

export function moved({ topic, partition }: TopicPartition): KafkaError {
  return new KafkaError('ABORTED', `The position of ${topic}-${partition} was moved`, { topic, partition })
}

export function topicGone({ topic, partition, key }: OwnedPartition): KafkaError {
  const message = `Cannot commit ${key}: its topic was deleted`
  return new KafkaError('UNKNOWN_TOPIC_OR_PARTITION', message, { topic, partition, retriable: false })
}

function unfinishedWork({ topic, partition, nextOffset }: Position, offset: bigint): KafkaError {
  const message = `Cannot commit offset ${nextOffset} of ${topic}-${partition}: the record at offset ${offset} is not finished. To pass over records, seek first`
  return new KafkaError('UNFINISHED_WORK', message, { topic, partition, offset })
}
