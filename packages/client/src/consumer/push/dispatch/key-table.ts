const FIRST_BUCKETS = 64

/** An entry is its own list node, so adding one allocates nothing. */
export interface KeyEntry<E> {
  readonly key: Buffer
  readonly hash: number
  next: E | null
}

/**
 * A hash table keyed by bytes. A Map would need a string for each record, and with an entry added and
 * removed for each, it keeps rebuilding its table: together that triples the cost of a record.
 */
export class KeyTable<E extends KeyEntry<E>> {
  size = 0
  #buckets: (E | null)[] = []

  find(key: Buffer, hash: number): E | null {
    if (this.size === 0) return null
    let entry = this.#buckets[this.#bucketOf(hash)] as E | null
    while (entry !== null && (entry.hash !== hash || !entry.key.equals(key))) entry = entry.next
    return entry
  }

  add(entry: E): void {
    if (++this.size > this.#buckets.length) this.#grow()
    this.#link(entry)
  }

  /** `entry` must be in the table. */
  remove(entry: E): void {
    const bucket = this.#bucketOf(entry.hash)
    let before = this.#buckets[bucket] as E
    if (before === entry) {
      this.#buckets[bucket] = entry.next
    } else {
      while (before.next !== entry) before = before.next as E
      before.next = entry.next
    }
    entry.next = null
    this.size--
  }

  /** The high bits: the low ones chose the partition, so its keys tend to share them. */
  #bucketOf(hash: number): number {
    return hash >>> (Math.clz32(this.#buckets.length) + 1)
  }

  #link(entry: E): void {
    const bucket = this.#bucketOf(entry.hash)
    entry.next = this.#buckets[bucket] as E | null
    this.#buckets[bucket] = entry
  }

  #grow(): void {
    const old = this.#buckets
    this.#buckets = Array<E | null>(Math.max(FIRST_BUCKETS, old.length * 2)).fill(null)
    for (let entry of old) {
      while (entry !== null) {
        const { next } = entry
        this.#link(entry)
        entry = next
      }
    }
  }
}
