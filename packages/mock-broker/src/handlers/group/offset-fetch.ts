import {
  apis,
  type Draft,
  ErrorCode,
  groupByTopic,
  type OffsetFetchRequest,
  type OffsetFetchRequestGroup,
  type OffsetFetchRequestTopics,
  type OffsetFetchResponse,
  type OffsetFetchResponseGroup,
  type OffsetFetchResponsePartitions,
  type OffsetFetchResponseTopics,
  ZERO_UUID,
} from '@tidemark/shared'
import { type FetchedOffset, fetchOffsets, NO_OFFSET } from '../../coordinator/offsets/fetch.ts'
import { attempt } from '../../coordinator/refusal.ts'
import { defineHandler, type Handler, type RequestContext, topicNameOf } from '../handler.ts'
import { checkRepeats } from '../outcome.ts'
import type { GroupServices } from './group-services.ts'

const MANY_GROUPS_FROM_VERSION = 8
const TOPIC_IDS_FROM_VERSION = 10

export function offsetFetchHandler(services: GroupServices): Handler {
  return defineHandler({
    api: apis.OffsetFetch,
    versions: [1, 10],
    checkCost: ({ groups }) => checkRepeats(groups.map(({ groupId }) => groupId)),
    handle: (request, context) =>
      respond(request, context.version, (group) =>
        attempt<GroupAnswer>(
          () => ({ topics: fetchTopics(services, group, request.requireStable, context) }),
          ({ errorCode }) => failure(group, errorCode, context.version),
        ),
      ),
    errorResponse: (request, errorCode, version) =>
      respond(request, version, (group) => failure(group, errorCode, version)),
    subjects(request, cluster) {
      const groups = request.groups.length > 0 ? request.groups : [onlyGroup(request)]
      const topics = groups.flatMap((group) => group.topics ?? [])
      return {
        groupIds: groups.map(({ groupId }) => groupId),
        topics: topics.map(({ name, topicId }) => topicNameOf(cluster, name, topicId)),
      }
    },
  })
}

type GroupAnswer = Draft<OffsetFetchResponseGroup>

function respond(
  request: OffsetFetchRequest,
  version: number,
  answer: (group: OffsetFetchRequestGroup) => GroupAnswer,
): Draft<OffsetFetchResponse> {
  if (version < MANY_GROUPS_FROM_VERSION) return answer(onlyGroup(request))
  return { groups: request.groups.map((group) => ({ groupId: group.groupId, ...answer(group) })) }
}

function onlyGroup({ groupId, topics }: OffsetFetchRequest): OffsetFetchRequestGroup {
  const named = topics?.map((topic) => ({ ...topic, topicId: ZERO_UUID })) ?? null
  return { groupId, memberId: null, memberEpoch: -1, topics: named }
}

/** Version 1 has no code for the whole group, so there it goes on each partition. */
function failure({ topics }: OffsetFetchRequestGroup, errorCode: number, version: number): GroupAnswer {
  return version >= 2 ? { errorCode } : { topics: topics?.map((topic) => failTopic(topic, errorCode)) }
}

function fetchTopics(
  { cluster, groups }: GroupServices,
  group: OffsetFetchRequestGroup,
  requireStable: boolean,
  { nodeId, version }: RequestContext,
): Draft<OffsetFetchResponseTopics>[] {
  const byTopicId = version >= TOPIC_IDS_FROM_VERSION
  const named = group.topics?.map((topic) => ({
    ...topic,
    name: topicNameOf(cluster, topic.name, topic.topicId),
  }))
  const isUnknown = ({ name }: OffsetFetchRequestTopics): boolean => byTopicId && name === ''
  const known = named?.filter((topic) => !isUnknown(topic))
  const partitions =
    known?.flatMap(({ name, partitionIndexes }) =>
      partitionIndexes.map((partition) => ({ topic: name, partition })),
    ) ?? null
  const fetched = groups.serve(nodeId, group.groupId, (shard) =>
    fetchOffsets(shard, { ...group, partitions, byTopicId, requireStable }),
  )
  if (named === undefined || known === undefined) {
    return groupByTopic(fetched).map(([name, offsets]) => ({
      name,
      topicId: cluster.topics.get(name)?.id,
      partitions: offsets.map(toPartition),
    }))
  }
  let next = 0
  const answered = known.map(({ name, topicId, partitionIndexes }) => ({
    name,
    topicId,
    partitions: partitionIndexes.map(() => toPartition(fetched[next++] as FetchedOffset)),
  }))
  return [
    ...answered,
    ...named.filter(isUnknown).map((topic) => failTopic(topic, ErrorCode.UNKNOWN_TOPIC_ID)),
  ]
}

function failTopic(topic: OffsetFetchRequestTopics, errorCode: number): Draft<OffsetFetchResponseTopics> {
  const { name, topicId, partitionIndexes } = topic
  const partitions = partitionIndexes.map((partition) =>
    toPartition({ topic: name, partition, ...NO_OFFSET, errorCode }),
  )
  return { name, topicId, partitions }
}

function toPartition(fetched: FetchedOffset): OffsetFetchResponsePartitions {
  return {
    partitionIndex: fetched.partition,
    committedOffset: fetched.offset,
    committedLeaderEpoch: fetched.leaderEpoch,
    metadata: fetched.metadata,
    errorCode: fetched.errorCode,
  }
}
