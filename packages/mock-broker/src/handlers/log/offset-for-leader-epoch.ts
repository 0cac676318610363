import { apis, ErrorCode } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { leadershipError } from './leadership.ts'

export function offsetForLeaderEpochHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.OffsetForLeaderEpoch,
    versions: [2, 4],
    handle: ({ topics }, { nodeId }) => ({
      topics: topics.map(({ topic, partitions }) => ({
        topic,
        partitions: partitions.map(({ partition, currentLeaderEpoch, leaderEpoch }) => {
          const found = cluster.partition(topic, partition)
          if (found === undefined) return { partition, errorCode: ErrorCode.UNKNOWN_TOPIC_OR_PARTITION }
          const errorCode = leadershipError(found, nodeId, currentLeaderEpoch)
          if (errorCode !== ErrorCode.NONE) return { partition, errorCode }
          const { epoch, endOffset } = found.log.epochs.endOf(leaderEpoch, found.log.endOffset)
          return { partition, leaderEpoch: epoch, endOffset }
        }),
      })),
    }),
    errorResponse: ({ topics }, errorCode) => ({
      topics: topics.map(({ topic, partitions }) => ({
        topic,
        partitions: partitions.map(({ partition }) => ({ partition, errorCode })),
      })),
    }),
    subjects: ({ topics }) => ({ topics: topics.map(({ topic }) => topic) }),
  })
}
