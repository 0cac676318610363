// What Metadata and DescribeTopicPartitions both say of a topic.
import { ErrorCode, topicNameProblem } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { isInternalTopic, type Topic } from '../../cluster/topic.ts'

// Each bit is one operation's code. Under an authorizer, those that the client lacks are taken out afterwards.
export const ALL_TOPIC_OPERATIONS = 0b1101_1111_1000
export const ALL_CLUSTER_OPERATIONS = 0b1_1111_1010_0000

export interface TopicDescription {
  name: string
  topicId: string
  isInternal: boolean
  partitions: {
    errorCode: number
    partitionIndex: number
    leaderId: number
    leaderEpoch: number
    replicaNodes: readonly number[]
    isrNodes: number[]
    offlineReplicas: number[]
  }[]
}

export function describeTopic(cluster: ClusterState, topic: Topic, from = 0, to?: number): TopicDescription {
  return {
    name: topic.name,
    topicId: topic.id,
    isInternal: isInternalTopic(topic.name),
    partitions: topic.partitions.slice(from, to).map((partition) => ({
      errorCode: partition.leader === null ? ErrorCode.LEADER_NOT_AVAILABLE : ErrorCode.NONE,
      partitionIndex: partition.partition,
      leaderId: partition.leader ?? -1,
      leaderEpoch: partition.leaderEpoch,
      replicaNodes: partition.replicas,
      isrNodes: cluster.inSyncReplicas(partition),
      offlineReplicas: partition.replicas.filter((id) => !cluster.node(id)?.running),
    })),
  }
}

export function missingTopicError(name: string): number {
  return topicNameProblem(name) === null
    ? ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
    : ErrorCode.INVALID_TOPIC_EXCEPTION
}
