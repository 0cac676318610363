// A share group's membership (KIP-932). Members share partitions, so none ever waits for another.
//
// | State  | Holds while        | Ends with                             |
// | ------ | ------------------ | ------------------------------------- |
// | Empty  | it has no members  | a join                                |
// | Stable | it has members     | the last member's leave or silence    |
import type {
  CoordinatorRecord,
  CoordinatorRecordDraft,
  ShareGroupMemberMetadataValue,
  ShareGroupStatePartitionMetadataValueTopicPartitionsInfo,
} from '@tidemark/shared'
import { FIRST_EPOCH } from '../consumer/consumer-group.ts'
import { flatten, type PartitionRef } from '../consumer/partition-set.ts'
import { Refusal } from '../refusal.ts'

export type ShareProfile = ShareGroupMemberMetadataValue
/** The partitions of one topic that have state in `__share_group_state`. */
export type KnownTopic = ShareGroupStatePartitionMetadataValueTopicPartitionsInfo

export interface ShareProgress {
  readonly epoch: number
  readonly previousEpoch: number
  readonly assigned: ReadonlySet<PartitionRef>
}

const NO_PROGRESS: ShareProgress = { epoch: 0, previousEpoch: -1, assigned: new Set() }

export class ShareGroup {
  readonly type = 'share'
  readonly protocolType = 'share'
  readonly id: string
  epoch: number = FIRST_EPOCH
  /** Stands for the subscribed topics' ids and partition counts as of `epoch`. */
  metadataHash = 0n
  targetEpoch: number = FIRST_EPOCH
  targetComputedAtMs = 0
  readonly members: Map<string, ShareProfile> = new Map()
  /** By topic id. A deleted topic stays until the next change. */
  knownTopics: ReadonlyMap<string, KnownTopic> = new Map()
  /** The version of the topic catalog at which every subscribed partition was in the target. Not stored. */
  checkedCatalogVersion = -1

  readonly #targets = new Map<string, ReadonlySet<PartitionRef>>()
  readonly #progress = new Map<string, ShareProgress>()

  constructor(id: string) {
    this.id = id
  }

  get isEmpty(): boolean {
    return this.members.size === 0
  }

  get state(): 'Empty' | 'Stable' {
    return this.isEmpty ? 'Empty' : 'Stable'
  }

  targetOf(memberId: string): ReadonlySet<PartitionRef> {
    return this.#targets.get(memberId) ?? NO_PROGRESS.assigned
  }

  progressOf(memberId: string): ShareProgress {
    return this.#progress.get(memberId) ?? NO_PROGRESS
  }

  /** The member that a request names, or a refusal. */
  identify(memberId: string): ShareProfile {
    const profile = this.members.get(memberId)
    if (profile === undefined)
      throw new Refusal('UNKNOWN_MEMBER_ID', `Group ${this.id} has no member ${memberId}.`)
    return profile
  }

  subscribedTopics(): Set<string> {
    return new Set([...this.members.values()].flatMap((profile) => profile.subscribedTopicNames))
  }

  /** For an empty group. Its own record goes last, since replaying it removes the group. */
  tombstones(): CoordinatorRecordDraft[] {
    const key = { groupId: this.id }
    return [
      { type: 'ShareGroupTargetAssignmentMetadata', key, value: null },
      { type: 'ShareGroupStatePartitionMetadata', key, value: null },
      { type: 'ShareGroupMetadata', key, value: null },
    ]
  }

  apply({ type, key, value }: CoordinatorRecord): void {
    switch (type) {
      case 'ShareGroupMetadata':
        this.epoch = value?.epoch ?? FIRST_EPOCH
        this.metadataHash = value?.metadataHash ?? 0n
        break
      case 'ShareGroupTargetAssignmentMetadata':
        this.targetEpoch = value?.assignmentEpoch ?? FIRST_EPOCH
        this.targetComputedAtMs = Number(value?.assignmentTimestamp ?? 0n)
        break
      case 'ShareGroupStatePartitionMetadata':
        this.knownTopics = new Map(value?.initializedTopics.map((topic) => [topic.topicId, topic]))
        break
      case 'ShareGroupMemberMetadata':
        if (value === null) this.members.delete(key.memberId)
        else this.members.set(key.memberId, value)
        break
      case 'ShareGroupTargetAssignmentMember':
        if (value === null) this.#targets.delete(key.memberId)
        else this.#targets.set(key.memberId, flatten(value.topicPartitions))
        break
      case 'ShareGroupCurrentMemberAssignment':
        if (value === null) this.#progress.delete(key.memberId)
        else
          this.#progress.set(key.memberId, {
            epoch: value.memberEpoch,
            previousEpoch: value.previousMemberEpoch,
            assigned: flatten(value.assignedPartitions),
          })
        break
    }
  }
}

/** The refusal of a request for another type of group. */
export function notConsumerGroup(group: ShareGroup): Refusal {
  return new Refusal('GROUP_ID_NOT_FOUND', `Group ${group.id} is not a consumer group.`)
}
