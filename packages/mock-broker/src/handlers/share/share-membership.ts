import { apis, type Draft, type ShareGroupDescribeResponseDescribedGroup } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { nest } from '../../coordinator/consumer/partition-set.ts'
import { attempt } from '../../coordinator/refusal.ts'
import { SHARE_ASSIGNOR } from '../../coordinator/share/share-assignor.ts'
import type { ShareGroup } from '../../coordinator/share/share-group.ts'
import { checkShareHeartbeat, shareHeartbeat } from '../../coordinator/share/share-heartbeat.ts'
import { requireShareGroup } from '../../coordinator/share/share-offsets.ts'
import { ALL_GROUP_OPERATIONS } from '../group/administration.ts'
import { callerOf, checkGroupId, type GroupServices } from '../group/group-services.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { checkRepeats } from '../outcome.ts'
import { checkMemberId, checkShareGroupsOn } from './share-request.ts'

type Described = Draft<ShareGroupDescribeResponseDescribedGroup>

export function shareGroupHeartbeatHandler({ cluster, groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.ShareGroupHeartbeat,
    versions: [1, 1],
    handle: (request, context) =>
      attempt(
        () => {
          checkShareGroupsOn(cluster)
          checkMemberId(request.memberId)
          checkShareHeartbeat(request)
          return groups.serve(context.nodeId, request.groupId, (shard) =>
            shareHeartbeat(shard, request, callerOf(context)),
          )
        },
        ({ errorCode, errorMessage }) => ({ errorCode, errorMessage }),
      ),
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: (request) => ({ groupIds: [request.groupId], topics: request.subscribedTopicNames ?? [] }),
  })
}

export function shareGroupDescribeHandler({ cluster, groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.ShareGroupDescribe,
    versions: [1, 1],
    checkCost: ({ groupIds }) => checkRepeats(groupIds),
    handle({ groupIds, includeAuthorizedOperations }, { nodeId }) {
      checkShareGroupsOn(cluster)
      const authorizedOperations = includeAuthorizedOperations ? ALL_GROUP_OPERATIONS : undefined
      const describe = (groupId: string): Described => {
        checkGroupId(groupId)
        const group = groups.serve(nodeId, groupId, (shard) => requireShareGroup(shard, groupId))
        return { ...describeShareGroup(cluster, group), authorizedOperations }
      }
      return {
        groups: groupIds.map((groupId) =>
          attempt(
            () => describe(groupId),
            ({ errorCode, errorMessage }) => ({ groupId, errorCode, errorMessage }),
          ),
        ),
      }
    },
    errorResponse: ({ groupIds }, errorCode) => ({
      groups: groupIds.map((groupId) => ({ groupId, errorCode })),
    }),
    subjects: ({ groupIds }) => ({ groupIds }),
  })
}

function describeShareGroup(cluster: ClusterState, group: ShareGroup): Described {
  return {
    groupId: group.id,
    groupState: group.state,
    groupEpoch: group.epoch,
    assignmentEpoch: group.targetEpoch,
    assignorName: SHARE_ASSIGNOR,
    members: Array.from(group.members, ([memberId, profile]) => {
      const { epoch, assigned } = group.progressOf(memberId)
      const topicPartitions = nest(assigned).flatMap((topic) => {
        const topicName = cluster.topicById(topic.topicId)?.name
        return topicName === undefined ? [] : [{ ...topic, topicName }]
      })
      return { ...profile, memberId, memberEpoch: epoch, assignment: { topicPartitions } }
    }),
  }
}
