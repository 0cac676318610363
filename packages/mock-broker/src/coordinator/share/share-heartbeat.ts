// ShareGroupHeartbeat: the one request with which a member of a share group joins, stays and leaves.
import { isDeepStrictEqual } from 'node:util'
import {
  type CoordinatorRecordDraft,
  compareText,
  type Draft,
  KafkaError,
  type ShareGroupHeartbeatRequest,
  type ShareGroupHeartbeatResponse,
} from '@tidemark/shared'
import type { Caller } from '../caller.ts'
import { nest, type PartitionRef, refOf, samePartitions, topicIdOf } from '../consumer/partition-set.ts'
import { hashTopics } from '../consumer/target.ts'
import { Refusal } from '../refusal.ts'
import type { Shard } from '../shard.ts'
import { assignShares } from './share-assignor.ts'
import type { ShareGroup } from './share-group.ts'
import { initializeSubscribed, knownTopicsOf, openShareGroup, requireShareGroup } from './share-offsets.ts'

const JOIN_EPOCH = 0
const LEAVE_EPOCH = -1

type Request = ShareGroupHeartbeatRequest

/** The checks that any broker makes, whether or not it coordinates the group. */
export function checkShareHeartbeat(request: Request): void {
  const invalid = (problem: string): Refusal => new Refusal('INVALID_REQUEST', problem)
  if (request.memberId.trim() === '') throw invalid('MemberId must not be empty.')
  if (request.groupId.trim() === '') throw invalid('GroupId must not be empty.')
  if (request.rackId?.trim() === '') throw invalid('RackId must not be empty.')
  if (request.memberEpoch < LEAVE_EPOCH) throw invalid(`MemberEpoch ${request.memberEpoch} has no meaning.`)
  if (request.memberEpoch === JOIN_EPOCH && !request.subscribedTopicNames?.length)
    throw invalid('A join needs SubscribedTopicNames.')
}

export function shareHeartbeat(
  shard: Shard,
  request: Request,
  caller: Caller,
): Draft<ShareGroupHeartbeatResponse> {
  const { groupId, memberId, memberEpoch } = request
  const group = (memberEpoch === JOIN_EPOCH ? openShareGroup : requireShareGroup)(shard, groupId)
  if (memberEpoch === LEAVE_EPOCH) {
    removeShareMember(shard, group, memberId)
    return { memberId, memberEpoch }
  }
  admit(shard, group, request)
  const before = group.progressOf(memberId)
  const subscriptionChanged = storeProfile(shard, group, request, caller)
  renewShareSession(shard, group, memberId)
  const unchecked = subscriptionChanged || group.checkedCatalogVersion !== shard.topics.version
  if (unchecked) refreshEpoch(shard, group, subscriptionChanged)
  refreshTarget(shard, group)
  if (before.epoch !== group.targetEpoch || subscriptionChanged) followTarget(shard, group, memberId)
  // As in Kafka, a partition gets its state after this answer is made, and is assigned by a later heartbeat.
  if (unchecked) group.checkedCatalogVersion = isComplete(shard, group) ? shard.topics.version : -1

  const { epoch, assigned } = group.progressOf(memberId)
  const tellsAssignment = request.subscribedTopicNames !== null || !samePartitions(before.assigned, assigned)
  return {
    memberId,
    memberEpoch: epoch,
    heartbeatIntervalMs: shard.groupConfig(groupId)['share.heartbeat.interval.ms'],
    assignment: tellsAssignment ? { topicPartitions: nest(assigned) } : null,
  }
}

export function renewShareSession(shard: Shard, group: ShareGroup, memberId: string): void {
  const timeoutMs = shard.groupConfig(group.id)['share.session.timeout.ms']
  shard.timers.set(group.id, `heartbeat ${memberId}`, timeoutMs, () =>
    removeShareMember(shard, group, memberId),
  )
}

/** The member's locks belong to the leaders of its partitions, and outlast this. */
export function removeShareMember(shard: Shard, group: ShareGroup, memberId: string): void {
  group.identify(memberId)
  const key = { groupId: group.id, memberId }
  shard.write([
    { type: 'ShareGroupCurrentMemberAssignment', key, value: null },
    { type: 'ShareGroupTargetAssignmentMember', key, value: null },
    { type: 'ShareGroupMemberMetadata', key, value: null },
  ])
  shard.timers.cancel(group.id, `heartbeat ${memberId}`)
  refreshEpoch(shard, group, true)
  // No heartbeat will come to compute the target of an empty group.
  if (group.isEmpty) shard.write([targetEpochRecord(group, 0)])
}

/** Whether every partition of the subscribed topics is in some member's target. */
export function isFullyAssigned(shard: Shard, group: ShareGroup): boolean {
  const targeted = targetedIn(group)
  return [...group.subscribedTopics()].every((name) =>
    (shard.topics.byName(name)?.partitions ?? []).every((each) =>
      targeted.has(refOf(each.parent.id, each.partition)),
    ),
  )
}

function admit(shard: Shard, group: ShareGroup, { memberId, memberEpoch }: Request): void {
  const maxSize = shard.config['group.share.max.size']
  if (!group.members.has(memberId) && group.members.size >= maxSize)
    throw new Refusal('GROUP_MAX_SIZE_REACHED', `Group ${group.id} is full, with ${maxSize} members.`)
  if (memberEpoch === JOIN_EPOCH) return
  group.identify(memberId)
  const { epoch, previousEpoch } = group.progressOf(memberId)
  // The reply that raised the epoch may have been lost.
  if (memberEpoch !== epoch && memberEpoch !== previousEpoch)
    throw new Refusal(
      'FENCED_MEMBER_EPOCH',
      `The member's epoch is ${epoch}, not ${memberEpoch}. It must join again.`,
    )
}

/** Returns whether the member's subscription changed. In a request, null means "as before". */
function storeProfile(shard: Shard, group: ShareGroup, request: Request, caller: Caller): boolean {
  const { groupId, memberId, subscribedTopicNames: names } = request
  const former = group.members.get(memberId)
  const value = {
    rackId: request.rackId ?? former?.rackId ?? null,
    clientId: caller.clientId,
    clientHost: caller.clientHost,
    subscribedTopicNames: names === null ? (former?.subscribedTopicNames ?? []) : [...new Set(names)].sort(),
  }
  if (isDeepStrictEqual(former, value)) return false
  shard.write([{ type: 'ShareGroupMemberMetadata', key: { groupId, memberId }, value }])
  return !isDeepStrictEqual(former?.subscribedTopicNames, value.subscribedTopicNames)
}

function refreshEpoch(shard: Shard, group: ShareGroup, membersChanged: boolean): void {
  const metadataHash = hashTopics(shard, group.subscribedTopics())
  const targeted = targetedIn(group)
  const awaitsTarget =
    group.targetEpoch >= group.epoch &&
    [...assignable(shard, group).values()].flat().some((ref) => !targeted.has(ref))
  if (!membersChanged && !awaitsTarget && metadataHash === group.metadataHash) return
  const value = { epoch: group.epoch + 1, metadataHash }
  shard.write([{ type: 'ShareGroupMetadata', key: { groupId: group.id }, value }])
}

/** Computes the target for the group's epoch, unless it exists or the last one is too recent. */
function refreshTarget(shard: Shard, group: ShareGroup): void {
  const intervalMs = shard.groupConfig(group.id)['share.assignment.interval.ms']
  if (group.targetEpoch >= group.epoch) return
  if (intervalMs > 0 && shard.now() < group.targetComputedAtMs + intervalMs) return
  // Sorted, since the order of members does not outlive compaction.
  const members = Array.from(group.members, ([memberId, { subscribedTopicNames: topics }]) => ({
    memberId,
    topics,
    former: group.targetOf(memberId),
  })).sort((a, b) => compareText(a.memberId, b.memberId))
  const records: CoordinatorRecordDraft[] = []
  for (const [memberId, target] of assignShares(members, assignable(shard, group))) {
    if (samePartitions(target, group.targetOf(memberId))) continue
    const key = { groupId: group.id, memberId }
    records.push({ type: 'ShareGroupTargetAssignmentMember', key, value: { topicPartitions: nest(target) } })
  }
  shard.write([...records, targetEpochRecord(group, shard.now())])
}

function followTarget(shard: Shard, group: ShareGroup, memberId: string): void {
  const { epoch, previousEpoch } = group.progressOf(memberId)
  // A target can be older than the member's subscription.
  const topicIds = new Set(
    group.identify(memberId).subscribedTopicNames.map((name) => shard.topics.byName(name)?.id),
  )
  const value = {
    memberEpoch: group.targetEpoch,
    previousMemberEpoch: epoch === group.targetEpoch ? previousEpoch : epoch,
    assignedPartitions: nest([...group.targetOf(memberId)].filter((ref) => topicIds.has(topicIdOf(ref)))),
  }
  shard.write([{ type: 'ShareGroupCurrentMemberAssignment', key: { groupId: group.id, memberId }, value }])
}

/** Gives state to new partitions. If the share state is out of reach, the next heartbeat tries again. */
function isComplete(shard: Shard, group: ShareGroup): boolean {
  try {
    return !initializeSubscribed(shard, group) && isFullyAssigned(shard, group)
  } catch (err) {
    if (!(err instanceof KafkaError)) throw err
    shard.warnOnce(`Share group ${group.id} gets no partitions yet: ${err.message}`)
    return false
  }
}

/** The partitions that have state, by subscribed topic. */
function assignable(shard: Shard, group: ShareGroup): Map<string, PartitionRef[]> {
  const subscribed = group.subscribedTopics()
  const topics = knownTopicsOf(shard, group).filter(({ topicName }) => subscribed.has(topicName))
  return new Map(
    topics.map(({ topicName, topicId, partitions }) => [
      topicName,
      partitions.map((each) => refOf(topicId, each)),
    ]),
  )
}

function targetedIn(group: ShareGroup): Set<PartitionRef> {
  return new Set([...group.members.keys()].flatMap((memberId) => [...group.targetOf(memberId)]))
}

function targetEpochRecord(group: ShareGroup, computedAtMs: number): CoordinatorRecordDraft {
  const value = { assignmentEpoch: group.epoch, assignmentTimestamp: BigInt(computedAtMs) }
  return { type: 'ShareGroupTargetAssignmentMetadata', key: { groupId: group.id }, value }
}
