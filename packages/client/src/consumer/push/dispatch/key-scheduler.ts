import { murmur2 } from '@tidemark/shared'
import { Queue } from '../../../async/queue.ts'
import { type KeyEntry, KeyTable } from './key-table.ts'

/** What must never be handled at the same time or out of order: a partition's records, a key's, or none. */
export type Ordering = 'partition' | 'key' | 'none'

/** The scheduler keeps its bookkeeping on the item, so that a release needs no look-up. */
export interface Schedulable<T> {
  /** Sound until the item's work starts. */
  readonly key: Buffer | null
  /** The key as it was then, in bytes that nothing will change. */
  lastingKey(): Buffer | null
  lane: Lane<T> | null
}

/** The items that wait behind a key's unfinished work. */
export interface Lane<T> extends KeyEntry<Lane<T>> {
  waiting: Queue<T> | null
  holds: number
  ready: boolean
}

/**
 * Decides which of a partition's items may start. An item blocks others only from `hold` to `release`,
 * so work that ends before the next call to `next` leaves no trace here.
 */
export class KeyScheduler<T extends Schedulable<T>> {
  readonly #ordering: Ordering
  readonly #source: () => T | null
  readonly #lanes = new KeyTable<Lane<T>>()
  readonly #ready = new Queue<Lane<T>>()
  #holds = 0

  /** `source` gives the partition's items in order, and null while it has no more. */
  constructor(ordering: Ordering, source: () => T | null) {
    this.#ordering = ordering
    this.#source = source
  }

  /** Whether nothing can start before a `release`. */
  get blocked(): boolean {
    return this.#holds > 0
  }

  /** Whether the source's next item is also the next to start. */
  get idle(): boolean {
    return this.#holds === 0 && this.#lanes.size === 0
  }

  /** Items taken with no `hold` between them are in order, and together make a valid batch. */
  next(): T | null {
    if (this.#holds > 0) return null
    if (this.#lanes.size === 0) return this.#source()
    return this.#nextReleased() ?? this.#nextFresh()
  }

  hold(item: T): void {
    if (this.#ordering === 'partition') this.#holds++
    // Kafka spreads records without a key over partitions, so they have no order to keep.
    const key = this.#ordering === 'key' ? item.lastingKey() : null
    if (key === null) return
    const hash = murmur2(key)
    let lane = this.#lanes.find(key, hash)
    if (lane === null) {
      lane = { key, hash, next: null, waiting: null, holds: 0, ready: false }
      this.#lanes.add(lane)
    }
    lane.holds++
    item.lane = lane
  }

  release(item: T): void {
    if (this.#ordering === 'partition') this.#holds--
    const { lane } = item
    item.lane = null
    if (lane === null || --lane.holds > 0 || lane.ready) return
    if (lane.waiting === null) {
      this.#lanes.remove(lane)
      return
    }
    lane.ready = true
    this.#ready.push(lane)
  }

  #nextReleased(): T | null {
    for (let lane = this.#ready.peek(); lane !== undefined; lane = this.#ready.peek()) {
      const item = lane.holds === 0 ? lane.waiting?.shift() : undefined
      if (item !== undefined) return item
      this.#ready.shift()
      lane.ready = false
      if (lane.holds === 0) this.#lanes.remove(lane)
    }
    return null
  }

  #nextFresh(): T | null {
    for (let item = this.#source(); item !== null; item = this.#source()) {
      const lane = item.key === null ? null : this.#lanes.find(item.key, murmur2(item.key))
      if (lane === null) return item
      lane.waiting ??= new Queue()
      lane.waiting.push(item)
    }
    return null
  }
}
