// The rights that consumer groups and their offsets need.
import {
  type Draft,
  ErrorCode,
  type OffsetFetchRequestTopics,
  type OffsetFetchResponseTopics,
  ZERO_UUID,
} from '@tidemark/shared'
import { type Answer, amend, type Layer, type Passage, sift } from '../layer.ts'
import { onGroup, type Rights, topicError } from './rights.ts'

type Assignment = { topicPartitions?: readonly { topicName?: string }[] } | undefined

interface Described {
  groupId?: string
  errorCode?: number
  authorizedOperations?: number
  members?: readonly object[]
}

/** Hides a group whose members are assigned a topic that the client may not describe. */
export function visibleGroup<Group extends Described>(rights: Rights, group: Group): Group {
  const { groupId = '' } = group
  const members = (group.members ?? []) as { assignment?: Assignment; targetAssignment?: Assignment }[]
  const topics = members
    .flatMap(({ assignment, targetAssignment }) => [assignment, targetAssignment])
    .flatMap((assignment) => assignment?.topicPartitions ?? [])
  if (topics.some(({ topicName = '' }) => !rights.may('describe', 'topic', topicName))) {
    const errorMessage = 'The group has topics that the client may not describe'
    return { groupId, errorCode: ErrorCode.TOPIC_AUTHORIZATION_FAILED, errorMessage } as Described as Group
  }
  return { ...group, authorizedOperations: rights.narrow(group.authorizedOperations, 'group', groupId) }
}

/** The rule of a heartbeat that carries a subscription. */
export function heartbeatRule<
  Request extends { groupId: string; subscribedTopicNames: string[] | null },
  Response,
>({ request, context, next }: Passage<Request, Response>, rights: Rights): Answer<Response> {
  rights.require('read', 'group', request.groupId)
  for (const topic of request.subscribedTopicNames ?? []) rights.require('describe', 'topic', topic)
  return next({}, { ...context, mayDescribe: (topic) => rights.may('describe', 'topic', topic) })
}

/** Leaves out the offsets of a topic that the client may not describe, or refuses them if it asked for that topic. */
function visibleOffsets<Topic extends Draft<OffsetFetchResponseTopics>>(
  topics: readonly Topic[] | undefined,
  asked: readonly Partial<OffsetFetchRequestTopics>[] | null | undefined,
  errorOf: (topic: Topic) => number,
): Topic[] | undefined {
  if (topics === undefined) return undefined
  const denied = asked === null ? [] : topics.filter((topic) => errorOf(topic))
  const refusals = denied.map((topic) => ({
    ...topic,
    partitions: topic.partitions?.map(({ partitionIndex }) => ({
      partitionIndex,
      committedOffset: -1n,
      metadata: '',
      errorCode: errorOf(topic),
    })),
  }))
  return [...topics.filter((topic) => !errorOf(topic)), ...refusals]
}

export const GROUP_RULES = {
  JoinGroup: (passage, rights) =>
    rights.may('read', 'group', passage.request.groupId)
      ? passage.next()
      : passage.refuse(ErrorCode.GROUP_AUTHORIZATION_FAILED, { memberId: '' }),
  SyncGroup: onGroup('read'),
  Heartbeat: onGroup('read'),
  LeaveGroup: onGroup('read'),
  ConsumerGroupHeartbeat: heartbeatRule,
  OffsetCommit(passage, rights) {
    rights.require('read', 'group', passage.request.groupId)
    return sift(passage, ['topics', 'topics'], topicError(passage, rights, 'read'))
  },
  OffsetFetch(passage, rights) {
    const { request, context } = passage
    const errorOf = topicError(passage, rights, 'describe')
    if (context.version < 8) {
      rights.require('describe', 'group', request.groupId)
      return amend(passage.next(), (response) => ({
        ...response,
        topics: visibleOffsets(response.topics, request.topics, ({ name }) =>
          errorOf({ name, topicId: ZERO_UUID }),
        ),
      }))
    }
    const asked = new Map(request.groups.map(({ groupId, topics }) => [groupId, topics]))
    return amend(
      sift(passage, ['groups', 'groups'], ({ groupId }) => rights.error('describe', 'group', groupId)),
      (response) => ({
        ...response,
        groups: response.groups?.map((group) => ({
          ...group,
          topics: visibleOffsets(group.topics, asked.get(group.groupId ?? ''), errorOf),
        })),
      }),
    )
  },
  OffsetDelete(passage, rights) {
    rights.require('delete', 'group', passage.request.groupId)
    return sift(
      passage,
      ['topics', 'topics'],
      topicError(passage, rights, 'read'),
      ({ name, partitions }, errorCode) => ({
        name,
        partitions: partitions.map(({ partitionIndex }) => ({ partitionIndex, errorCode })),
      }),
    )
  },
  DescribeGroups: (passage, rights) =>
    amend(
      sift(passage, ['groups', 'groups'], (groupId) => rights.error('describe', 'group', groupId)),
      (response) => ({ ...response, groups: response.groups?.map((group) => visibleGroup(rights, group)) }),
    ),
  ConsumerGroupDescribe: (passage, rights) =>
    amend(
      sift(passage, ['groupIds', 'groups'], (groupId) => rights.error('describe', 'group', groupId)),
      (response) => ({ ...response, groups: response.groups?.map((group) => visibleGroup(rights, group)) }),
    ),
  ListGroups: ({ next }, rights) =>
    rights.may('describe', 'cluster')
      ? next()
      : amend(next(), (response) => ({
          ...response,
          groups: response.groups?.filter(({ groupId = '' }) => rights.may('describe', 'group', groupId)),
        })),
  DeleteGroups: (passage, rights) =>
    sift(passage, ['groupsNames', 'results'], (groupId) => rights.error('delete', 'group', groupId)),
} satisfies Layer<Rights>
