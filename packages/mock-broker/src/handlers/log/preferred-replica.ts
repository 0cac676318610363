import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Partition } from '../../cluster/topic.ts'

const RACK_AWARE_SELECTOR = 'org.apache.kafka.common.replica.RackAwareReplicaSelector'

/** The follower that a leader sends a consumer of this rack to (KIP-392), or null if the leader serves it itself. */
export function preferredReplica(cluster: ClusterState, partition: Partition, rack: string): number | null {
  if (rack === '' || cluster.config['replica.selector.class'] !== RACK_AWARE_SELECTOR) return null
  const nearby = cluster.inSyncReplicas(partition).filter((id) => cluster.node(id)?.rack === rack)
  return nearby.includes(partition.leader as number) ? null : (nearby[0] ?? null)
}
