import { apis, ErrorCode, groupByTopic } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { LogDirs } from '../../replicas/log-dirs.ts'
import { defineHandler, type Handler } from '../handler.ts'

export function logDirHandlers(cluster: ClusterState, logDirs: LogDirs): Handler[] {
  const describe = defineHandler({
    api: apis.DescribeLogDirs,
    versions: [1, 5],
    handle({ topics }, { nodeId }) {
      const asked = topics?.flatMap(({ topic, partitions }) =>
        partitions.flatMap((index) => cluster.partition(topic, index) ?? []),
      )
      const held = [...new Set(asked ?? cluster.partitions())].filter(({ replicas }) =>
        replicas.includes(nodeId),
      )
      const totalBytes = Math.min(cluster.config['tidemark.max.log.bytes'], Number.MAX_SAFE_INTEGER)
      return {
        results: logDirs.paths.map((logDir) => ({
          logDir,
          totalBytes: BigInt(totalBytes),
          usableBytes: BigInt(Math.max(0, totalBytes - cluster.usage.bytes)),
          topics: groupByTopic(held.filter((partition) => logDirs.pathOf(partition, nodeId) === logDir)).map(
            ([name, partitions]) => ({
              name,
              partitions: partitions.map(({ partition, log }) => ({
                partitionIndex: partition,
                partitionSize: BigInt(log.segments.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0)),
              })),
            }),
          ),
        })),
      }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: ({ topics }) => ({ topics: topics?.map(({ topic }) => topic) }),
  })

  function move(topic: string, index: number, path: string, nodeId: number): number {
    if (!logDirs.paths.includes(path)) return ErrorCode.LOG_DIR_NOT_FOUND
    const partition = cluster.partition(topic, index)
    if (partition === undefined) return ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
    logDirs.choose(partition, nodeId, path)
    return partition.replicas.includes(nodeId) ? ErrorCode.NONE : ErrorCode.REPLICA_NOT_AVAILABLE
  }

  const alter = defineHandler({
    api: apis.AlterReplicaLogDirs,
    versions: [1, 2],
    handle({ dirs }, { nodeId }) {
      const results = dirs.flatMap(({ path, topics }) =>
        topics.flatMap(({ name, partitions }) =>
          partitions.map((index) => ({
            topic: name,
            partitionIndex: index,
            errorCode: move(name, index, path, nodeId),
          })),
        ),
      )
      const once = new Map(results.map((each) => [`${each.partitionIndex} ${each.topic}`, each]))
      return {
        results: groupByTopic([...once.values()]).map(([topicName, partitions]) => ({
          topicName,
          partitions,
        })),
      }
    },
    errorResponse: ({ dirs }, errorCode) => ({
      results: dirs
        .flatMap(({ topics }) => topics)
        .map(({ name, partitions }) => ({
          topicName: name,
          partitions: partitions.map((partitionIndex) => ({ partitionIndex, errorCode })),
        })),
    }),
    subjects: ({ dirs }) => ({ topics: dirs.flatMap(({ topics }) => topics.map(({ name }) => name)) }),
  })

  return [describe, alter]
}
