// Which partitions a share group has state for, and every way in which that state begins and ends.
import { ErrorCode, type TopicPartition } from '@tidemark/shared'
import type { Topic } from '../../cluster/topic.ts'
import { NO_START } from '../../share/state-records.ts'
import { FIRST_EPOCH } from '../consumer/consumer-group.ts'
import { Refusal } from '../refusal.ts'
import type { Shard } from '../shard.ts'
import type { KnownTopic, ShareGroup } from './share-group.ts'

interface Start {
  readonly topic: Topic
  readonly partition: number
  readonly startOffset: bigint
}

export function requireShareGroup(shard: Shard, groupId: string): ShareGroup {
  const group = shard.state.group(groupId)
  if (group?.type === 'share') return group
  const problem = group === undefined ? 'not found' : 'is not a share group'
  throw new Refusal('GROUP_ID_NOT_FOUND', `Group ${groupId} ${problem}.`)
}

/** A group of another type keeps its id even while it is empty. */
export function openShareGroup(shard: Shard, groupId: string): ShareGroup {
  if (shard.state.group(groupId) === undefined)
    shard.write([{ type: 'ShareGroupMetadata', key: { groupId }, value: { epoch: FIRST_EPOCH } }])
  return requireShareGroup(shard, groupId)
}

/** The topics that exist and that the group has state for. */
export function knownTopicsOf(shard: Shard, group: ShareGroup): KnownTopic[] {
  return [...group.knownTopics.values()].filter(({ topicId }) => shard.topics.byId(topicId) !== undefined)
}

/**
 * Gives state to the subscribed partitions that have none, and returns whether there were any. A partition
 * that is added to a known topic is read from its beginning, whatever `share.auto.offset.reset` says.
 */
export function initializeSubscribed(shard: Shard, group: ShareGroup): boolean {
  const starts = [...group.subscribedTopics()].flatMap((name) => {
    const topic = shard.topics.byName(name)
    if (topic === undefined) return []
    const known = new Set(group.knownTopics.get(topic.id)?.partitions)
    const startOffset = group.knownTopics.has(topic.id) ? 0n : NO_START
    return topic.partitions.flatMap(({ partition }) =>
      known.has(partition) ? [] : { topic, partition, startOffset },
    )
  })
  initialize(shard, group, starts)
  return starts.length > 0
}

/** Returns an error code for each position. The group is created if it does not exist. */
export function alterShareOffsets(
  shard: Shard,
  groupId: string,
  positions: readonly (TopicPartition & { startOffset: bigint })[],
): number[] {
  if (shard.state.group(groupId) === undefined && !positions.some(({ topic }) => shard.topics.byName(topic)))
    return positions.map(() => ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
  const group = requireEmpty(openShareGroup(shard, groupId))
  if (positions.some(({ topic, partition }) => partition < 0 && shard.topics.byName(topic)))
    throw new Refusal('UNKNOWN_SERVER_ERROR', 'A partition has a negative number.')
  const starts = positions.map((position) => {
    const topic = shard.topics.byName(position.topic)
    return topic?.partitions[position.partition] === undefined ? null : { ...position, topic }
  })
  initialize(
    shard,
    group,
    starts.filter((start) => start !== null),
  )
  return starts.map((start) => (start === null ? ErrorCode.UNKNOWN_TOPIC_OR_PARTITION : ErrorCode.NONE))
}

/** Returns the topics that had state. */
export function deleteShareOffsets(shard: Shard, groupId: string, names: readonly string[]): KnownTopic[] {
  const group = requireEmpty(requireShareGroup(shard, groupId))
  const doomed = new Set(names)
  const known = knownTopicsOf(shard, group)
  const deleted = known.filter(({ topicName }) => doomed.has(topicName))
  deleteStates(shard, group, deleted)
  storeKnownTopics(
    shard,
    group,
    known.filter(({ topicName }) => !doomed.has(topicName)),
  )
  return deleted
}

export function deleteStates(shard: Shard, group: ShareGroup, topics: Iterable<KnownTopic>): void {
  for (const { topicId, partitions } of topics)
    for (const partition of partitions) shard.shareStates.delete({ groupId: group.id, topicId, partition })
}

function requireEmpty(group: ShareGroup): ShareGroup {
  if (group.isEmpty) return group
  throw new Refusal('NON_EMPTY_GROUP', `Group ${group.id} has members. Stop them first.`)
}

function initialize(shard: Shard, group: ShareGroup, starts: readonly Start[]): void {
  if (starts.length === 0) return
  const known = new Map(knownTopicsOf(shard, group).map((each) => [each.topicId, structuredClone(each)]))
  for (const { topic, partition, startOffset } of starts) {
    shard.shareStates.initialize(
      { groupId: group.id, topicId: topic.id, partition },
      group.epoch,
      startOffset,
    )
    const entry = known.get(topic.id) ?? { topicId: topic.id, topicName: topic.name, partitions: [] }
    known.set(topic.id, entry)
    entry.partitions.push(partition)
  }
  for (const entry of known.values()) entry.partitions = [...new Set(entry.partitions)].sort((a, b) => a - b)
  storeKnownTopics(shard, group, [...known.values()])
}

function storeKnownTopics(shard: Shard, { id: groupId }: ShareGroup, initializedTopics: KnownTopic[]): void {
  shard.write([{ type: 'ShareGroupStatePartitionMetadata', key: { groupId }, value: { initializedTopics } }])
}
