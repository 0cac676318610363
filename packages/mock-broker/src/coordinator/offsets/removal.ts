// Every way in which offsets and groups go: by request, with their topic, or by age.
import {
  type CoordinatorRecordDraft,
  ErrorCode,
  partitionKey,
  type TopicPartition,
  ZERO_UUID,
} from '@tidemark/shared'
import { classicGroupRecord } from '../classic/classic-group.ts'
import { CONSUMER_PROTOCOL } from '../classic/embedded-protocol.ts'
import { Refusal } from '../refusal.ts'
import type { Shard } from '../shard.ts'
import type { Group } from '../shard-state.ts'
import { deleteStates } from '../share/share-offsets.ts'
import type { StoredOffset } from './offset-table.ts'

/** Returns an error code for each partition. */
export function deleteOffsets(
  shard: Shard,
  groupId: string,
  partitions: readonly TopicPartition[],
): number[] {
  const { offsets } = shard.state
  const group = shard.state.group(groupId)
  if (group === undefined || group.type === 'share') throw new Refusal('GROUP_ID_NOT_FOUND')
  if (group.type === 'classic' && !group.isEmpty && group.protocolType !== CONSUMER_PROTOCOL)
    throw new Refusal('NON_EMPTY_GROUP')
  const isSubscribed = subscriptionTest(group)
  const doomed = partitions.filter(
    (each) => !isSubscribed(each.topic) && (offsets.get(groupId, each) || offsets.isPending(groupId, each)),
  )
  shard.write(tombstonesFor(groupId, doomed))
  return partitions.map(({ topic }) =>
    isSubscribed(topic) ? ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC : ErrorCode.NONE,
  )
}

export function deleteGroup(shard: Shard, groupId: string): void {
  const group = shard.state.group(groupId)
  if (group === undefined) throw new Refusal('GROUP_ID_NOT_FOUND', `There is no group ${groupId}.`)
  if (!group.isEmpty) throw new Refusal('NON_EMPTY_GROUP', `Group ${groupId} has members. Stop them first.`)
  if (group.type === 'share') deleteStates(shard, group, group.knownTopics.values())
  shard.write([
    ...tombstonesFor(groupId, everyOffset(shard, groupId)),
    ...(group.type === 'classic' ? [classicGroupRecord(groupId, null)] : group.tombstones()),
  ])
  shard.timers.cancelGroup(groupId)
}

/** Removes every group's offsets in a topic that has just been deleted. */
export function dropOffsetsOfTopic(shard: Shard, topic: string): void {
  for (const [groupId, partitions] of shard.state.offsets.inTopic(topic))
    shard.write(tombstonesFor(groupId, partitions))
}

/** Removes the group's offsets in topics that are gone, even if a new topic has taken the name. */
export function dropOrphanedOffsets(shard: Shard, group: Group): void {
  const orphans = everyOffset(shard, group.id).filter(({ topic, topicId }) => {
    const current = shard.topics.byName(topic)
    return current === undefined || (topicId !== ZERO_UUID && topicId !== current.id)
  })
  shard.write(tombstonesFor(group.id, orphans))
}

/** Removes the group's overdue offsets, and then the group if nothing is left of it. */
export function expireOffsets(shard: Shard, group: Group): void {
  const { offsets } = shard.state
  const agesFrom = agingRule(group)
  if (agesFrom === null) return
  const nowMs = shard.now()
  const retentionMs = shard.config['offsets.retention.minutes'] * 60_000
  const isSubscribed = subscriptionTest(group)
  const overdue = offsets.committed(group.id).filter((offset) => {
    const dueAtMs = offset.expireTimestamp === -1n ? agesFrom(offset) + retentionMs : offset.expireTimestamp
    return nowMs >= dueAtMs && !isSubscribed(offset.topic) && !offsets.isPending(group.id, offset)
  })
  shard.write(tombstonesFor(group.id, overdue))
  if (group.isEmpty && !offsets.has(group.id)) deleteGroup(shard, group.id)
}

/** The time from which an offset ages, or null while none of the group's can expire. */
function agingRule(group: Group): ((offset: StoredOffset) => number) | null {
  const sinceCommit = (offset: StoredOffset): number => Number(offset.commitTimestamp)
  if (group.type === 'share') return null
  if (group.type === 'consumer' || group.protocolType === '') return sinceCommit
  if (group.isEmpty) return (offset) => group.stateSinceMs ?? sinceCommit(offset)
  return group.state === 'Stable' && group.subscribedTopics !== null ? sinceCommit : null
}

function subscriptionTest(group: Group): (topic: string) => boolean {
  if (group.type === 'classic') return (topic) => group.isSubscribedTo(topic)
  const topics = group.subscribedTopics()
  return (topic) => topics.has(topic)
}

function everyOffset(shard: Shard, groupId: string): StoredOffset[] {
  return [...shard.state.offsets.committed(groupId), ...shard.state.offsets.pending(groupId)]
}

function tombstonesFor(group: string, partitions: readonly TopicPartition[]): CoordinatorRecordDraft[] {
  const distinct = new Map(partitions.map((each) => [partitionKey(each), each]))
  return Array.from(distinct.values(), ({ topic, partition }) => ({
    type: 'OffsetCommit',
    key: { group, topic, partition },
    value: null,
  }))
}
