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
  /** The partitions that have an offset, committed or pending: by topic, then by group. */
  readonly #byTopic = new Map<string, Map<string, Map<number, TopicPartition>>>()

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

  /** The groups that have an offset in a topic, committed or pending, each with those partitions. */
  inTopic(topic: string): [groupId: string, partitions: TopicPartition[]][] {
    return Array.from(this.#byTopic.get(topic) ?? [], ([groupId, places]) => [groupId, [...places.values()]])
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
      this.#unlist(group, { topic, partition })
      return
    }
    const offsets =
      producerId === null
        ? childOf(this.#committed, group)
        : childOf(childOf(this.#pending, group), producerId)
    offsets.set(key, { ...value, topic, partition, logOffset })
    childOf(childOf(this.#byTopic, topic), group).set(partition, { topic, partition })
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
      for (const [key, offset] of offsets) {
        const committed = this.get(groupId, offset)
        if (outcome === 'abort') {
          if (committed === undefined && !this.isPending(groupId, offset)) this.#unlist(groupId, offset)
        } else if (offset.logOffset > (committed?.logOffset ?? -1n)) {
          childOf(this.#committed, groupId).set(key, offset)
        }
      }
    }
    return groupIds
  }

  #unlist(groupId: string, { topic, partition }: TopicPartition): void {
    const groups = this.#byTopic.get(topic)
    if (groups === undefined) return
    removeChild(groups, groupId, partition)
    if (groups.size === 0) this.#byTopic.delete(topic)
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
