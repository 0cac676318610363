import type { ClusterState } from '../cluster/cluster-state.ts'
import type { Topic } from '../cluster/topic.ts'

/** The state of one partition at the moment of asking. */
export interface MockPartition {
  partition: number
  /** Null while no replica is running. */
  leader: number | null
  leaderEpoch: number
  replicas: number[]
  inSyncReplicas: number[]
  startOffset: bigint
  /** The offset that the next record gets. */
  endOffset: bigint
  lastStableOffset: bigint
  sizeBytes: number
}

/** A topic as it was when asked for. */
export interface MockTopic {
  name: string
  id: string
  /** The settings given to this topic; the rest come from the broker. */
  config: Record<string, string>
  partitions: MockPartition[]
}

export function viewTopic(cluster: ClusterState, { name, id, overrides, partitions }: Topic): MockTopic {
  return {
    name,
    id,
    config: Object.fromEntries(overrides),
    partitions: partitions.map((partition) => ({
      partition: partition.partition,
      leader: partition.leader,
      leaderEpoch: partition.leaderEpoch,
      replicas: [...partition.replicas],
      inSyncReplicas: cluster.inSyncReplicas(partition),
      startOffset: partition.log.startOffset,
      endOffset: partition.log.endOffset,
      lastStableOffset: partition.log.lastStableOffset,
      sizeBytes: partition.log.segments.reduce((sum, segment) => sum + segment.sizeBytes, 0),
    })),
  }
}
