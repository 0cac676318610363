import {
  apis,
  type DescribeShareGroupOffsetsRequestGroup,
  type DescribeShareGroupOffsetsResponsePartition,
  type DescribeShareGroupOffsetsResponseTopic,
  type Draft,
  ErrorCode,
} from '@tidemark/shared'
import type { Topic } from '../../cluster/topic.ts'
import { Refusal } from '../../coordinator/refusal.ts'
import {
  alterShareOffsets,
  deleteShareOffsets,
  knownTopicsOf,
} from '../../coordinator/share/share-offsets.ts'
import { NO_START } from '../../share/state-records.ts'
import { checkGroupId, type GroupServices } from '../group/group-services.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { checkRepeats, outcomeOf } from '../outcome.ts'
import { checkShareGroupsOn } from './share-request.ts'

export function describeShareGroupOffsetsHandler(services: GroupServices): Handler {
  return defineHandler({
    api: apis.DescribeShareGroupOffsets,
    versions: [0, 1],
    checkCost: ({ groups }) => checkRepeats(groups.map(({ groupId }) => groupId)),
    handle: ({ groups }, { nodeId }) => ({
      groups: groups.map((asked) => ({
        groupId: asked.groupId,
        ...outcomeOf(() => ({ topics: describeOffsets(services, nodeId, asked) })),
      })),
    }),
    errorResponse: ({ groups }, errorCode) => ({
      groups: groups.map(({ groupId }) => ({ groupId, errorCode })),
    }),
    subjects: ({ groups }) => ({
      groupIds: groups.map(({ groupId }) => groupId),
      topics: groups.flatMap(({ topics }) => topics?.map(({ topicName }) => topicName) ?? []),
    }),
  })
}

export function alterShareGroupOffsetsHandler({ cluster, groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.AlterShareGroupOffsets,
    versions: [0, 0],
    handle: ({ groupId, topics }, { nodeId }) =>
      outcomeOf(() => {
        checkShareGroupsOn(cluster)
        checkGroupId(groupId)
        const positions = topics.flatMap(({ topicName: topic, partitions }) =>
          partitions.map(({ partitionIndex: partition, startOffset }) => ({ topic, partition, startOffset })),
        )
        const codes = groups
          .serve(nodeId, groupId, (shard) => alterShareOffsets(shard, groupId, positions))
          .values()
        const responses = new Map<unknown, { topicName: string; topicId?: string; partitions: object[] }>()
        // Kafka joins the entries of a topic, unless it had no partition to change.
        const joins = positions.some(({ topic, partition }) => cluster.partition(topic, partition))
        for (const entry of topics) {
          const { topicName } = entry
          const key = joins ? topicName : entry
          const response = responses.get(key) ?? {
            topicName,
            topicId: cluster.topics.get(topicName)?.id,
            partitions: [],
          }
          responses.set(key, response)
          for (const { partitionIndex } of entry.partitions)
            response.partitions.push({ partitionIndex, errorCode: codes.next().value })
        }
        return { responses: [...responses.values()] }
      }),
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: ({ groupId, topics }) => ({
      groupIds: [groupId],
      topics: topics.map(({ topicName }) => topicName),
    }),
  })
}

export function deleteShareGroupOffsetsHandler({ cluster, groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.DeleteShareGroupOffsets,
    versions: [0, 0],
    handle: ({ groupId, topics }, { nodeId }) =>
      outcomeOf(() => {
        checkShareGroupsOn(cluster)
        checkGroupId(groupId)
        const names = topics.map(({ topicName }) => topicName)
        const deleted = groups.serve(nodeId, groupId, (shard) => deleteShareOffsets(shard, groupId, names))
        const done = new Set(deleted.map(({ topicName }) => topicName))
        const unknown = names
          .filter((topicName) => !done.has(topicName))
          .map((topicName) => ({
            topicName,
            errorCode: ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
            errorMessage: `Group ${groupId} has no offsets in topic ${topicName}.`,
          }))
        return { responses: [...deleted, ...unknown] }
      }),
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: ({ groupId, topics }) => ({
      groupIds: [groupId],
      topics: topics.map(({ topicName }) => topicName),
    }),
  })
}

/** Any node answers for named partitions. Only the coordinator knows which partitions a group has. */
function describeOffsets(
  services: GroupServices,
  nodeId: number,
  { groupId, topics }: DescribeShareGroupOffsetsRequestGroup,
): Draft<DescribeShareGroupOffsetsResponseTopic>[] {
  const { cluster, groups } = services
  checkShareGroupsOn(cluster)
  if (
    groupId === '' &&
    topics?.some(({ topicName, partitions }) => cluster.topics.has(topicName) && partitions.length > 0)
  )
    throw new Refusal('UNKNOWN_SERVER_ERROR', 'The state of a group without an id cannot be read.')
  const asked =
    topics ??
    groups.serve(nodeId, groupId, (shard) => {
      const group = shard.state.group(groupId)
      return group?.type === 'share' ? knownTopicsOf(shard, group) : []
    })
  // Kafka answers once for each partition of a topic that exists, and echoes the rest.
  const merged = new Map<unknown, { topicName: string; partitions: number[] }>()
  for (const entry of asked) {
    const key = cluster.topics.has(entry.topicName) ? entry.topicName : entry
    const all = [...(merged.get(key)?.partitions ?? []), ...entry.partitions]
    merged.set(key, { topicName: entry.topicName, partitions: key === entry ? all : [...new Set(all)] })
  }
  return [...merged.values()].map(({ topicName, partitions }) => {
    const topic = cluster.topics.get(topicName)
    return {
      topicName,
      topicId: topic?.id,
      partitions: partitions.map((partitionIndex) => ({
        partitionIndex,
        startOffset: NO_START,
        ...(topic && storedPosition(services, groupId, topic, partitionIndex)),
      })),
    }
  })
}

function storedPosition(
  { groups }: GroupServices,
  groupId: string,
  topic: Topic,
  index: number,
): Draft<DescribeShareGroupOffsetsResponsePartition> {
  const state = groups.shareStates.peek({ groupId, topicId: topic.id, partition: index })
  const partition = topic.partitions[index]
  if (state === undefined || partition === undefined) return {}
  const { startOffset, leaderEpoch, deliveryCompleteCount } = state
  if (startOffset === NO_START) return { leaderEpoch }
  if (partition.leader === null) return { errorCode: ErrorCode.LEADER_NOT_AVAILABLE }
  return {
    startOffset,
    leaderEpoch,
    lag: partition.log.endOffset - startOffset - BigInt(deliveryCompleteCount),
  }
}
