// The rights that share groups need.
import { type Answer, amend, type Layer, type Passage, sift } from '../layer.ts'
import { heartbeatRule, visibleGroup } from './group-rules.ts'
import type { Rights } from './rights.ts'

/** A session holds partitions that the request does not name, so the handler asks about each. */
function sessionRule<Request extends { groupId: string | null }, Response>(
  { request, context, next }: Passage<Request, Response>,
  rights: Rights,
): Answer<Response> {
  if (request.groupId !== null) rights.require('read', 'group', request.groupId)
  return next({}, { ...context, mayRead: (topic) => rights.may('read', 'topic', topic) })
}

export const SHARE_RULES = {
  ShareGroupHeartbeat: heartbeatRule,
  ShareFetch: sessionRule,
  ShareAcknowledge: sessionRule,
  ShareGroupDescribe: (passage, rights) =>
    amend(
      sift(passage, ['groupIds', 'groups'], (groupId) => rights.error('describe', 'group', groupId)),
      (response) => ({ ...response, groups: response.groups?.map((group) => visibleGroup(rights, group)) }),
    ),
  DescribeShareGroupOffsets(passage, rights) {
    const asked = new Map(passage.request.groups.map(({ groupId, topics }) => [groupId, topics]))
    const errorOf = ({ topicName = '' }: { topicName?: string }): number =>
      rights.error('describe', 'topic', topicName)
    return amend(
      sift(passage, ['groups', 'groups'], ({ groupId }) => rights.error('describe', 'group', groupId)),
      (response) => ({
        ...response,
        groups: response.groups?.map((group) => {
          const denied = group.errorCode ? [] : (asked.get(group.groupId ?? '') ?? []).filter(errorOf)
          const refusals = denied.map(({ topicName, partitions }) => ({
            topicName,
            partitions: partitions.map((partitionIndex) => ({
              partitionIndex,
              startOffset: -1n,
              errorCode: errorOf({ topicName }),
            })),
          }))
          return {
            ...group,
            topics: [...(group.topics ?? []).filter((topic) => !errorOf(topic)), ...refusals],
          }
        }),
      }),
    )
  },
  AlterShareGroupOffsets(passage, rights) {
    rights.require('read', 'group', passage.request.groupId)
    return sift(
      passage,
      ['topics', 'responses'],
      ({ topicName }) => rights.error('read', 'topic', topicName),
      ({ topicName, partitions }, errorCode) => ({
        topicName,
        topicId: passage.cluster.topics.get(topicName)?.id,
        partitions: partitions.map(({ partitionIndex }) => ({ partitionIndex, errorCode })),
      }),
    )
  },
  DeleteShareGroupOffsets(passage, rights) {
    rights.require('delete', 'group', passage.request.groupId)
    return sift(
      passage,
      ['topics', 'responses'],
      ({ topicName }) => rights.error('read', 'topic', topicName),
      ({ topicName }, errorCode) => ({ topicName, errorCode }),
    )
  },
} satisfies Layer<Rights>
