import { apis, groupByTopic } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Reassignments } from '../../replicas/reassignments.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { outcomeOf } from '../outcome.ts'

export function reassignmentHandlers(cluster: ClusterState, reassignments: Reassignments): Handler[] {
  const alter = defineHandler({
    api: apis.AlterPartitionReassignments,
    versions: [0, 1],
    handle: ({ topics, allowReplicationFactorChange }) => ({
      allowReplicationFactorChange,
      errorMessage: null,
      responses: topics.map(({ name, partitions }) => ({
        name,
        partitions: partitions.map(({ partitionIndex, replicas }) => ({
          partitionIndex,
          ...outcomeOf(() => {
            const partition = cluster.requirePartition(name, partitionIndex)
            if (replicas === null) reassignments.cancel(partition)
            else reassignments.begin(partition, replicas, allowReplicationFactorChange)
            return {}
          }),
        })),
      })),
    }),
    errorResponse: ({ topics }, errorCode) => ({
      errorCode,
      responses: topics.map(({ name, partitions }) => ({
        name,
        partitions: partitions.map(({ partitionIndex }) => ({ partitionIndex, errorCode })),
      })),
    }),
    subjects: ({ topics }) => ({ topics: topics.map(({ name }) => name) }),
  })

  const list = defineHandler({
    api: apis.ListPartitionReassignments,
    versions: [0, 0],
    handle({ topics }) {
      const asked = topics?.flatMap(({ name, partitionIndexes }) =>
        partitionIndexes.flatMap((index) => cluster.partition(name, index) ?? []),
      )
      const moving = [...new Set(asked ?? reassignments.ongoing.keys())].filter((each) =>
        reassignments.ongoing.has(each),
      )
      return {
        errorMessage: null,
        topics: groupByTopic(moving).map(([name, partitions]) => ({
          name,
          partitions: partitions.map((partition) => ({
            partitionIndex: partition.partition,
            replicas: partition.replicas,
            addingReplicas: reassignments.ongoing.get(partition)?.adding,
            removingReplicas: reassignments.ongoing.get(partition)?.removing,
          })),
        })),
      }
    },
    errorResponse: ({ topics }, errorCode) => ({
      errorCode,
      topics: topics?.map(({ name, partitionIndexes }) => ({
        name,
        partitions: partitionIndexes.map((partitionIndex) => ({ partitionIndex })),
      })),
    }),
    subjects: ({ topics }) => ({ topics: topics?.map(({ name }) => name) }),
  })

  return [alter, list]
}
