import type { CoordinatorRecord, TransactionOutcome } from '@tidemark/shared'
import { ClassicGroup } from './classic/classic-group.ts'
import { ConsumerGroup } from './consumer/consumer-group.ts'
import { OffsetTable } from './offsets/offset-table.ts'
import { ShareGroup } from './share/share-group.ts'

export type Group = ClassicGroup | ConsumerGroup | ShareGroup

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
    } else {
      const { groupId } = record.key
      const type = record.type.startsWith('Share') ? 'share' : 'consumer'
      const group = this.#groups.get(groupId)
      if (record.value === null && ['ConsumerGroupMetadata', 'ShareGroupMetadata'].includes(record.type))
        this.#remove(groupId, type)
      else if (group?.type === type) group.apply(record)
      else if (record.value !== null)
        this.#add(type === 'share' ? new ShareGroup(groupId) : new ConsumerGroup(groupId)).apply(record)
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

  #add<T extends Group>(group: T): T {
    this.#groups.set(group.id, group)
    return group
  }

  #remove(groupId: string, type: Group['type']): void {
    if (this.#groups.get(groupId)?.type === type) this.#groups.delete(groupId)
  }
}
