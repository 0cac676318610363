// The records that a consumer group keeps in `__consumer_offsets`. A null value makes the tombstone.
import type {
  ConsumerGroupCurrentMemberAssignmentValue,
  ConsumerGroupCurrentMemberAssignmentValueTopicPartitions,
  ConsumerGroupMemberMetadataValue,
  CoordinatorRecordDraft,
} from '@tidemark/shared'
import { nest, type PartitionRef, refOf } from './partition-set.ts'
import { type HeldPartitions, PROGRESS_STATES, type Progress } from './reconcile.ts'

/** Who a member is and what it subscribes to. */
export type Profile = ConsumerGroupMemberMetadataValue

type StoredPartitions = ConsumerGroupCurrentMemberAssignmentValueTopicPartitions[]

export function epochRecord(groupId: string, epoch: number, metadataHash: bigint): CoordinatorRecordDraft {
  return { type: 'ConsumerGroupMetadata', key: { groupId }, value: { epoch, metadataHash } }
}

export function targetEpochRecord(
  groupId: string,
  epoch: number,
  computedAtMs: number,
): CoordinatorRecordDraft {
  const value = { assignmentEpoch: epoch, assignmentTimestamp: BigInt(computedAtMs) }
  return { type: 'ConsumerGroupTargetAssignmentMetadata', key: { groupId }, value }
}

export function profileRecord(
  groupId: string,
  memberId: string,
  value: Profile | null,
): CoordinatorRecordDraft {
  return { type: 'ConsumerGroupMemberMetadata', key: { groupId, memberId }, value }
}

export function targetRecord(
  groupId: string,
  memberId: string,
  target: ReadonlySet<PartitionRef> | null,
): CoordinatorRecordDraft {
  const value = target && { topicPartitions: nest(target) }
  return { type: 'ConsumerGroupTargetAssignmentMember', key: { groupId, memberId }, value }
}

export function progressRecord(
  groupId: string,
  memberId: string,
  progress: Progress | null,
): CoordinatorRecordDraft {
  const value = progress && {
    memberEpoch: progress.epoch,
    previousMemberEpoch: progress.previousEpoch,
    state: PROGRESS_STATES.indexOf(progress.state),
    assignedPartitions: storeHeld(progress.assigned),
    partitionsPendingRevocation: storeHeld(progress.revoking),
  }
  return { type: 'ConsumerGroupCurrentMemberAssignment', key: { groupId, memberId }, value }
}

export function patternRecord(
  groupId: string,
  regularExpression: string,
  value: { topics: string[]; version: bigint; timestamp: bigint } | null,
): CoordinatorRecordDraft {
  return { type: 'ConsumerGroupRegularExpression', key: { groupId, regularExpression }, value }
}

export function memberTombstones(groupId: string, memberId: string): CoordinatorRecordDraft[] {
  return [
    progressRecord(groupId, memberId, null),
    targetRecord(groupId, memberId, null),
    profileRecord(groupId, memberId, null),
  ]
}

export function readProgress(value: ConsumerGroupCurrentMemberAssignmentValue): Progress {
  // A record without epochs for its partitions dates them all from the member's epoch.
  const fallbackEpoch = Math.max(0, value.memberEpoch)
  return {
    state: PROGRESS_STATES[value.state] ?? 'unreleased',
    epoch: value.memberEpoch,
    previousEpoch: value.previousMemberEpoch,
    assigned: readHeld(value.assignedPartitions, fallbackEpoch),
    revoking: readHeld(value.partitionsPendingRevocation, fallbackEpoch),
  }
}

function storeHeld(held: HeldPartitions): StoredPartitions {
  return nest(held.keys()).map(({ topicId, partitions }) => ({
    topicId,
    partitions,
    assignmentEpochs: partitions.map((partition) => held.get(refOf(topicId, partition)) ?? 0),
  }))
}

function readHeld(stored: StoredPartitions, fallbackEpoch: number): HeldPartitions {
  return new Map(
    stored.flatMap(({ topicId, partitions, assignmentEpochs }) =>
      partitions.map((partition, at) => [refOf(topicId, partition), assignmentEpochs?.[at] ?? fallbackEpoch]),
    ),
  )
}
