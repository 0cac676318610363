import { type CoordinatorRecordDraft, ErrorCode } from '@tidemark/shared'
import type { Partition } from '../../cluster/topic.ts'
import { type Caller, isMemberless, type MemberClaim } from '../caller.ts'
import { admitClassicCommit } from '../classic/membership.ts'
import type { ConsumerGroup } from '../consumer/consumer-group.ts'
import { wrongEpoch } from '../consumer/membership.ts'
import { refOf } from '../consumer/partition-set.ts'
import { Refusal } from '../refusal.ts'
import type { Shard, TransactionalWriter } from '../shard.ts'
import { notConsumerGroup } from '../share/share-group.ts'
import type { CommitAudit } from './commit-audit.ts'
import { ownershipTest } from './ownership.ts'

/** The first version of OffsetCommit that knows of member epochs. */
const MEMBER_EPOCH_FROM_VERSION = 9
/** Only this version of the stored value has an expiry time of its own. */
const VALUE_VERSION_WITH_EXPIRY = 1

export interface CommittedOffset {
  readonly partition: Partition
  readonly offset: bigint
  readonly leaderEpoch: number
  readonly metadata: string
}

export interface Commit extends MemberClaim {
  readonly groupId: string
  readonly offsets: readonly CommittedOffset[]
  /** Replaces the broker's retention time. */
  readonly retentionMs?: bigint
  readonly transaction?: TransactionalWriter
}

/** Stores what it can, and returns an error code for each offset. A refusal stores nothing. */
export function commitOffsets(shard: Shard, commit: Commit, caller: Caller, audit: CommitAudit): number[] {
  const { groupId, transaction } = commit
  const fits = ({ metadata }: CommittedOffset): boolean =>
    metadata.length <= shard.config['offset.metadata.max.bytes']
  const accepted = commit.offsets.filter(fits)
  const memberId = admit(shard, { ...commit, offsets: accepted }, caller.version)
  const previous = accepted.map(
    ({ partition }) => shard.state.offsets.get(groupId, partition)?.offset ?? null,
  )
  shard.write(
    accepted.map((offset) => offsetRecord(commit, offset, BigInt(shard.now()))),
    transaction,
  )

  const owns = ownershipTest(shard.state.group(groupId), memberId)
  for (const [index, { partition, offset }] of accepted.entries()) {
    audit.review({
      groupId,
      memberId,
      caller,
      partition,
      nextOffset: offset,
      previousNextOffset: previous[index] ?? null,
      owned: owns(partition),
      transactional: transaction !== undefined,
    })
  }
  return commit.offsets.map((offset) => (fits(offset) ? ErrorCode.NONE : ErrorCode.OFFSET_METADATA_TOO_LARGE))
}

/** Returns the id of the member that commits, or null for a commit that needs none. */
function admit(shard: Shard, commit: Commit, version: number): string | null {
  const group = shard.state.group(commit.groupId)
  if (group?.type === 'share') throw notConsumerGroup(group)
  if (group?.type === 'consumer') return admitConsumerCommit(group, commit, version)
  if (group !== undefined)
    return admitClassicCommit(shard, group, commit, commit.transaction !== undefined)?.id ?? null
  if (commit.generationId >= 0) throw new Refusal('GROUP_ID_NOT_FOUND')
  return null
}

function admitConsumerCommit(group: ConsumerGroup, commit: Commit, version: number): string | null {
  const { memberId, generationId: claimedEpoch, transaction } = commit
  if (claimedEpoch < 0 && group.isEmpty) return null
  if (transaction !== undefined && isMemberless(commit)) return null
  const profile = group.identify({ memberId, groupInstanceId: null })
  if (
    transaction === undefined &&
    profile.classicMemberMetadata === null &&
    version < MEMBER_EPOCH_FROM_VERSION
  )
    throw new Refusal('UNSUPPORTED_VERSION')

  const { epoch, assigned, revoking } = group.progressOf(memberId)
  if (claimedEpoch === epoch) return memberId
  // An older epoch will do for partitions that the member has held ever since (KIP-1251).
  const heldSince = ({ partition }: CommittedOffset): boolean => {
    const ref = refOf(partition.parent.id, partition.partition)
    return claimedEpoch >= (assigned.get(ref) ?? revoking.get(ref) ?? Number.POSITIVE_INFINITY)
  }
  if (claimedEpoch > epoch || !commit.offsets.every(heldSince)) throw wrongEpoch(profile)
  return memberId
}

function offsetRecord(commit: Commit, committed: CommittedOffset, nowMs: bigint): CoordinatorRecordDraft {
  const { partition, offset, leaderEpoch, metadata } = committed
  const key = { group: commit.groupId, topic: partition.topic, partition: partition.partition }
  const value = { offset, metadata, commitTimestamp: nowMs }
  if (commit.retentionMs === undefined)
    return { type: 'OffsetCommit', key, value: { ...value, leaderEpoch, topicId: partition.parent.id } }
  const expireTimestamp = BigInt.asIntN(64, nowMs + commit.retentionMs)
  return {
    type: 'OffsetCommit',
    key,
    value: { ...value, expireTimestamp },
    version: VALUE_VERSION_WITH_EXPIRY,
  }
}
