import { apis, ErrorCode, KafkaError } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Partition } from '../../cluster/topic.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { invalidRequest, outcomeOf } from '../outcome.ts'

const ELECTION = { preferred: 0, unclean: 1 } as const

export function electLeadersHandler(cluster: ClusterState): Handler {
  function elect(partition: Partition, electionType: number): void {
    const preferred = partition.replicas[0] as number
    if (electionType === ELECTION.unclean ? partition.leader !== null : partition.leader === preferred)
      throw new KafkaError('ELECTION_NOT_NEEDED', 'The partition needs no election')
    // Every running replica is in sync, so a partition without a leader has none that runs.
    if (electionType === ELECTION.unclean)
      throw new KafkaError('ELIGIBLE_LEADERS_NOT_AVAILABLE', 'No replica of the partition is running')
    if (!cluster.node(preferred)?.running)
      throw new KafkaError(
        'PREFERRED_LEADER_NOT_AVAILABLE',
        `The preferred leader, node ${preferred}, is stopped`,
      )
    cluster.moveLeader(partition, preferred)
  }

  return defineHandler({
    api: apis.ElectLeaders,
    versions: [0, 2],
    handle({ electionType, topicPartitions }) {
      if (electionType !== ELECTION.preferred && electionType !== ELECTION.unclean)
        throw invalidRequest(`${electionType} is not a type of election`)
      const asked =
        topicPartitions ??
        [...cluster.topics.values()].map(({ name, partitions }) => ({
          topic: name,
          partitions: [...partitions.keys()],
        }))
      return {
        replicaElectionResults: asked.map(({ topic, partitions }) => ({
          topic,
          partitionResult: partitions
            .map((partitionId) => ({
              partitionId,
              ...outcomeOf(() => void elect(cluster.requirePartition(topic, partitionId), electionType)),
            }))
            .filter(
              ({ errorCode }) => topicPartitions !== null || errorCode !== ErrorCode.ELECTION_NOT_NEEDED,
            ),
        })),
      }
    },
    errorResponse: ({ topicPartitions }, errorCode) => ({
      errorCode,
      replicaElectionResults: topicPartitions?.map(({ topic, partitions }) => ({
        topic,
        partitionResult: partitions.map((partitionId) => ({ partitionId, errorCode })),
      })),
    }),
    subjects: ({ topicPartitions }) => ({ topics: topicPartitions?.map(({ topic }) => topic) }),
  })
}
