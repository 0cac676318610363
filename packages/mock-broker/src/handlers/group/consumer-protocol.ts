import {
  apis,
  type ConsumerGroupDescribeResponseAssignment,
  type ConsumerGroupDescribeResponseDescribedGroup,
  type Draft,
} from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { type ConsumerGroup, heldIn } from '../../coordinator/consumer/consumer-group.ts'
import { checkHeartbeat, consumerHeartbeat } from '../../coordinator/consumer/heartbeat.ts'
import { nest, type PartitionRef } from '../../coordinator/consumer/partition-set.ts'
import { assignorOf } from '../../coordinator/consumer/target.ts'
import { attempt, Refusal } from '../../coordinator/refusal.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { checkRepeats } from '../outcome.ts'
import { ALL_GROUP_OPERATIONS } from './administration.ts'
import { callerOf, checkGroupId, type GroupServices } from './group-services.ts'

const MEMBER_TYPE = { classic: 0, consumer: 1 } as const

type Described = Draft<ConsumerGroupDescribeResponseDescribedGroup>

export function consumerGroupHeartbeatHandler({ cluster, groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.ConsumerGroupHeartbeat,
    versions: [0, 1],
    handle: (request, context) =>
      attempt(
        () => {
          checkEnabled(cluster)
          checkHeartbeat(request, context.version, cluster.config)
          return groups.serve(context.nodeId, request.groupId, (shard) =>
            consumerHeartbeat(shard, request, callerOf(context)),
          )
        },
        ({ errorCode, errorMessage }) => ({ errorCode, errorMessage }),
      ),
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: (request) => ({ groupIds: [request.groupId], topics: request.subscribedTopicNames ?? [] }),
  })
}

export function consumerGroupDescribeHandler({ cluster, groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.ConsumerGroupDescribe,
    versions: [0, 1],
    checkCost: ({ groupIds }) => checkRepeats(groupIds),
    handle({ groupIds, includeAuthorizedOperations }, { nodeId }) {
      checkEnabled(cluster)
      const authorizedOperations = includeAuthorizedOperations ? ALL_GROUP_OPERATIONS : undefined
      const describe = (groupId: string): Described => {
        checkGroupId(groupId)
        const group = groups.serve(nodeId, groupId, ({ state }) => state.group(groupId))
        if (group?.type === 'consumer')
          return { ...describeConsumerGroup(cluster, group), authorizedOperations }
        const problem = group === undefined ? 'not found' : 'is not a consumer group'
        throw new Refusal('GROUP_ID_NOT_FOUND', `Group ${groupId} ${problem}.`)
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

function checkEnabled({ config }: ClusterState): void {
  if (config['group.version'] === 0)
    throw new Refusal('UNSUPPORTED_VERSION', 'The consumer protocol is off, since group.version is 0.')
}

function describeConsumerGroup(cluster: ClusterState, group: ConsumerGroup): Described {
  const assignmentOf = (refs: Iterable<PartitionRef>): ConsumerGroupDescribeResponseAssignment => ({
    topicPartitions: nest(refs).flatMap((topic) => {
      const topicName = cluster.topicById(topic.topicId)?.name
      return topicName === undefined ? [] : [{ ...topic, topicName }]
    }),
  })
  return {
    groupId: group.id,
    groupState: group.state,
    groupEpoch: group.epoch,
    assignmentEpoch: group.targetEpoch,
    assignorName: assignorOf(group, cluster.config),
    members: Array.from(group.members, ([memberId, profile]) => ({
      ...profile,
      memberId,
      memberEpoch: group.progressOf(memberId).epoch,
      assignment: assignmentOf(heldIn(group.progressOf(memberId))),
      targetAssignment: assignmentOf(group.targetOf(memberId)),
      memberType: MEMBER_TYPE[profile.classicMemberMetadata === null ? 'consumer' : 'classic'],
    })),
  }
}
