import type { CoordinatorRecord, TransactionOutcome } from '@tidemark/shared'
import { ClassicGroup } from './classic/classic-group.ts'
import { ConsumerGroup } from './consumer/consumer-group.ts'
import { OffsetTable } from './offsets/offset-table.ts'

export type Group = ClassicGroup | ConsumerGroup

/**
 * What one partition of `__consumer_offsets` says. `apply` and `endTransaction` are the only ways to
 * change its durable part, both while serving and while loading.
 *
 * Compaction can leave any record as the first of its group, so no record depends on an earlier one.
 */
export class ShardState {
  readonly offsets: OffsetTable = new OffsetTable()
  readonly #groups = new Map<string, Group>()

  group(groupId: string): Group | undefined {
    return this.#groups.get(groupId)
  }

  groups(): IterableIterator<Group> {
    return this.#groups.values()
  }

  /** `producerId` is null outside a transaction. */
  apply(record: CoordinatorRecord, logOffset: bigint, producerId: bigint | null): void {
    if (record.type === 'OffsetCommit') {
      const groupId = record.key.group
      // A group that only stores offsets has no record of its own.
      if (record.value !== null && !this.#groups.has(groupId)) this.#classic(groupId)
      this.offsets.apply(record.key, record.value, logOffset, producerId)
    } else if (record.type === 'GroupMetadata') {
      if (record.value === null) this.#remove(record.key.group, 'classic')
      else this.#classic(record.key.group).stored = record.value
    } else if (record.value !== null) {
      this.#consumer(record.key.groupId).apply(record)
    } else if (record.type === 'ConsumerGroupMetadata') {
      this.#remove(record.key.groupId, 'consumer')
    } else {
      const group = this.#groups.get(record.key.groupId)
      if (group?.type === 'consumer') group.apply(record)
    }
  }

  /** Returns the groups that had offsets in the transaction. */
  endTransaction(producerId: bigint, outcome: TransactionOutcome): string[] {
    return this.offsets.endTransaction(producerId, outcome)
  }

  #classic(groupId: string): ClassicGroup {
    const known = this.#groups.get(groupId)
    return known?.type === 'classic' ? known : this.#add(new ClassicGroup(groupId))
  }

  #consumer(groupId: string): ConsumerGroup {
    const known = this.#groups.get(groupId)
    return known?.type === 'consumer' ? known : this.#add(new ConsumerGroup(groupId))
  }

  #add<T extends Group>(group: T): T {
    this.#groups.set(group.id, group)
    return group
  }

  #remove(groupId: string, type: Group['type']): void {
    if (this.#groups.get(groupId)?.type === type) this.#groups.delete(groupId)
  }
}
