// Whether a node may serve a partition, and how it points a client to the one that may.
import { type Address, ErrorCode } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { endpointOf } from '../../cluster/node.ts'
import type { Partition } from '../../cluster/topic.ts'

/** NONE if the node leads the partition in the epoch that the client believes in; -1 matches any epoch. */
export function leadershipError(
  partition: Partition,
  nodeId: number,
  clientEpoch = -1,
  followerMayServe = false,
): number {
  if (!partition.replicas.includes(nodeId)) return ErrorCode.NOT_LEADER_OR_FOLLOWER
  if (clientEpoch !== -1 && clientEpoch < partition.leaderEpoch) return ErrorCode.FENCED_LEADER_EPOCH
  if (clientEpoch > partition.leaderEpoch) return ErrorCode.UNKNOWN_LEADER_EPOCH
  return partition.leader === nodeId || followerMayServe ? ErrorCode.NONE : ErrorCode.NOT_LEADER_OR_FOLLOWER
}

/** Collects the leaders that a Produce or Fetch response names, and their addresses (KIP-951). */
export class LeaderHints {
  readonly #leaders: number[] = []

  hint(partition: Partition): { leaderId: number; leaderEpoch: number } {
    const { leader, leaderEpoch } = partition
    if (leader !== null && !this.#leaders.includes(leader)) this.#leaders.push(leader)
    return { leaderId: leader ?? -1, leaderEpoch }
  }

  endpoints(cluster: ClusterState, listener: string): (Address & { nodeId: number; rack: string | null })[] {
    if (this.#leaders.length === 0) return []
    return cluster.nodes
      .filter((node) => this.#leaders.includes(node.id))
      .map((node) => ({ nodeId: node.id, ...endpointOf(node, listener) }))
  }
}
