import { apis, ErrorCode } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { isInternalTopic, type Partition } from '../../cluster/topic.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { mergedTopics } from '../merged-topics.ts'
import { leadershipError } from './leadership.ts'

const HIGH_WATERMARK = -1n

export function deleteRecordsHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.DeleteRecords,
    versions: [0, 2],
    handle: ({ topics }, { nodeId }) => ({
      topics: mergedTopics(topics).map(({ name, partitions }) => ({
        name,
        partitions: partitions.map(({ partitionIndex, offset }) => {
          const partition = cluster.partition(name, partitionIndex)
          const errorCode = refusal(partition, offset, nodeId)
          if (partition === undefined || errorCode !== ErrorCode.NONE) {
            return { partitionIndex, errorCode, lowWatermark: -1n }
          }
          partition.deleteBefore(offset === HIGH_WATERMARK ? partition.log.endOffset : offset)
          return { partitionIndex, lowWatermark: partition.log.startOffset }
        }),
      })),
    }),
    errorResponse: ({ topics }, errorCode) => ({
      topics: topics.map(({ name, partitions }) => ({
        name,
        partitions: partitions.map(({ partitionIndex }) => ({
          partitionIndex,
          errorCode,
          lowWatermark: -1n,
        })),
      })),
    }),
    subjects: ({ topics }) => ({ topics: topics.map(({ name }) => name) }),
  })
}

function refusal(partition: Partition | undefined, offset: bigint, nodeId: number): number {
  if (partition === undefined) return ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
  if (isInternalTopic(partition.topic)) return ErrorCode.INVALID_TOPIC_EXCEPTION
  const errorCode = leadershipError(partition, nodeId)
  if (errorCode !== ErrorCode.NONE) return errorCode
  const { compacts, deletes } = partition.config
  if (compacts && !deletes) return ErrorCode.POLICY_VIOLATION
  return offset < HIGH_WATERMARK || offset > partition.log.endOffset
    ? ErrorCode.OFFSET_OUT_OF_RANGE
    : ErrorCode.NONE
}
