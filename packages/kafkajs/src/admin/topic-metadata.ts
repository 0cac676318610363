import type { TopicDescription } from '@tidemark/client'
import { ErrorCode } from '@tidemark/shared'
import type { ITopicMetadata } from './shapes.ts'

export function toTopicMetadata({ topic, partitions }: TopicDescription): ITopicMetadata {
  return {
    name: topic,
    partitions: partitions.map(({ partition, leader, replicas, inSyncReplicas }) => ({
      partitionErrorCode: leader === null ? ErrorCode.LEADER_NOT_AVAILABLE : ErrorCode.NONE,
      partitionId: partition,
      leader: leader ?? -1,
      replicas,
      isr: inSyncReplicas,
    })),
  }
}
