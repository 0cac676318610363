import { apis, ErrorCode, KafkaError } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Partition } from '../../cluster/topic.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { invalidRequest, outcomeOf } from '../outcome.ts'

const ELECTION = { preferred: 0, unclean: 1 } as const

export function electLeadersHandler(cluster: ClusterState): Handler {
  /** Returns the partition if its preferred leader is to take over. */
  function elect(partition: Partition, electionType: number): Partition {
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
    return partition
  }

  return defineHandler({
    api: apis.ElectLeaders,
    versions: [0, 2],
    handle({ electionType, topicPartitions }) {
      if (topicPartitions?.length === 0) return {}
      if (electionType !== ELECTION.preferred && electionType !== ELECTION.unclean)
        throw invalidRequest(`${electionType} is not a type of election`)
      const asked =
        topicPartitions ??
        [...cluster.topics.values()].map(({ name, partitions }) => ({
          topic: name,
          partitions: [...partitions.keys()],
        }))
      // As in Kafka, every partition is judged before any leader moves.
      const elected: Partition[] = []
      const response = {
        replicaElectionResults: asked.map(({ topic, partitions }) => ({
          topic,
          partitionResult: partitions
            .map((partitionId) => ({
              partitionId,
              ...outcomeOf(
                () => void elected.push(elect(cluster.requirePartition(topic, partitionId), electionType)),
              ),
            }))
            .filter(
              ({ errorCode }) => topicPartitions !== null || errorCode !== ErrorCode.ELECTION_NOT_NEEDED,
            ),
        })),
      }
      for (const partition of elected) cluster.moveLeader(partition, partition.replicas[0] as number)
      return response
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
