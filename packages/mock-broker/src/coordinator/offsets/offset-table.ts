import {
  type OffsetCommitKey,
  type OffsetCommitValue,
  partitionKey,
  type TopicPartition,
  type TransactionOutcome,
} from '@tidemark/shared'

export interface StoredOffset extends OffsetCommitValue, TopicPartition {
  /** Where its record is in `__consumer_offsets`. The later record wins, whichever is committed first. */
  readonly logOffset: bigint
}

/** Offsets by `partitionKey`. */
type Offsets = Map<string, StoredOffset>

/** Committed offsets, and those that wait for the end of a transaction. No map in it is ever empty. */
export class OffsetTable {
  readonly #committed = new Map<string, Offsets>()
  /** By group, then by producer id. */
  readonly #pending = new Map<string, Map<bigint, Offsets>>()
  readonly #groupsByProducer = new Map<bigint, Set<string>>()

  get(groupId: string, partition: TopicPartition): StoredOffset | undefined {
    return this.#committed.get(groupId)?.get(partitionKey(partition))
  }

  committed(groupId: string): StoredOffset[] {
    return [...(this.#committed.get(groupId)?.values() ?? [])]
  }

  pending(groupId: string): (StoredOffset & { producerId: bigint })[] {
    return [...(this.#pending.get(groupId) ?? [])].flatMap(([producerId, offsets]) =>
      Array.from(offsets.values(), (offset) => ({ ...offset, producerId })),
    )
  }

  isPending(groupId: string, partition: TopicPartition): boolean {
    for (const offsets of this.#pending.get(groupId)?.values() ?? []) {
      if (offsets.has(partitionKey(partition))) return true
    }
    return false
  }

  /** Whether the group has any offset, committed or pending. */
  has(groupId: string): boolean {
    return this.#committed.has(groupId) || this.#pending.has(groupId)
  }

  apply(
    { group, topic, partition }: OffsetCommitKey,
    value: OffsetCommitValue | null,
    logOffset: bigint,
    producerId: bigint | null,
  ): void {
    const key = partitionKey({ topic, partition })
    if (value === null) {
      this.#remove(group, key)
      return
    }
    const offsets =
      producerId === null
        ? childOf(this.#committed, group)
        : childOf(childOf(this.#pending, group), producerId)
    offsets.set(key, { ...value, topic, partition, logOffset })
    if (producerId === null) return
    this.#groupsByProducer.set(
      producerId,
      (this.#groupsByProducer.get(producerId) ?? new Set<string>()).add(group),
    )
  }

  /** Returns the groups that had offsets in the transaction. */
  endTransaction(producerId: bigint, outcome: TransactionOutcome): string[] {
    const groupIds = [...(this.#groupsByProducer.get(producerId) ?? [])]
    this.#groupsByProducer.delete(producerId)
    for (const groupId of groupIds) {
      const offsets = this.#pending.get(groupId)?.get(producerId) ?? []
      removeChild(this.#pending, groupId, producerId)
      if (outcome === 'abort') continue
      for (const [key, offset] of offsets) {
        const committed = childOf(this.#committed, groupId)
        if (offset.logOffset > (committed.get(key)?.logOffset ?? -1n)) committed.set(key, offset)
      }
    }
    return groupIds
  }

  #remove(groupId: string, key: string): void {
    removeChild(this.#committed, groupId, key)
    const producers = this.#pending.get(groupId)
    if (producers === undefined) return
    for (const producerId of producers.keys()) removeChild(producers, producerId, key)
    if (producers.size === 0) this.#pending.delete(groupId)
  }
}

function childOf<K, L, V>(parent: Map<K, Map<L, V>>, key: K): Map<L, V> {
  const child = parent.get(key) ?? new Map<L, V>()
  parent.set(key, child)
  return child
}

function removeChild<K, L, V>(parent: Map<K, Map<L, V>>, key: K, childKey: L): void {
  const child = parent.get(key)
  if (child?.delete(childKey) && child.size === 0) parent.delete(key)
}
