// The share partitions that leaders hold in memory. One is loaded by the first fetch that needs it.
import { KafkaError, partitionKey } from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { Partition } from '../cluster/topic.ts'
import type { AcknowledgedRange } from './acknowledgements.ts'
import { SharePartition } from './share-partition.ts'
import type { ShareStateLog } from './state-log.ts'

export class ShareLeaders {
  readonly #cluster: ClusterState
  readonly #states: ShareStateLog
  readonly #onChange: (groupId: string) => void
  readonly #byPartition = new Map<Partition, Map<string, SharePartition>>()
  readonly #byGroup = new Map<string, Set<SharePartition>>()

  /** `onChange` is told of each group whose deliveries may have changed. */
  constructor(cluster: ClusterState, states: ShareStateLog, onChange: (groupId: string) => void) {
    this.#cluster = cluster
    this.#states = states
    this.#onChange = onChange
    cluster.events.leaderChanged.on((partition, previousLeader) => {
      for (const shared of this.#byPartition.get(partition)?.values() ?? []) {
        const truncated = partition.log.endOffset < shared.inFlight.endOffset
        if (partition.leader !== previousLeader || truncated) this.#drop(shared)
      }
    })
    cluster.events.topicDeleted.on(({ partitions }) => {
      for (const partition of partitions)
        for (const shared of this.#byPartition.get(partition)?.values() ?? []) this.#drop(shared)
    })
  }

  find(groupId: string, partition: Partition): SharePartition | undefined {
    return this.#byPartition.get(partition)?.get(groupId)
  }

  ofGroup(groupId: string): SharePartition[] {
    return [...(this.#byGroup.get(groupId) ?? [])]
  }

  load(nodeId: number, groupId: string, partition: Partition): SharePartition {
    if (partition.leader !== nodeId)
      throw new KafkaError(
        'NOT_LEADER_OR_FOLLOWER',
        `Node ${nodeId} does not lead ${partitionKey(partition)}.`,
      )
    const known = this.find(groupId, partition)
    if (known !== undefined) return known
    const shared = new SharePartition(this.#cluster, this.#states, groupId, partition)
    this.#byPartition.set(partition, (this.#byPartition.get(partition) ?? new Map()).set(groupId, shared))
    this.#byGroup.set(groupId, (this.#byGroup.get(groupId) ?? new Set<SharePartition>()).add(shared))
    shared.changed.on(() => this.#onChange(groupId))
    this.#onChange(groupId)
    return shared
  }

  acknowledge(
    { nodeId, groupId, memberId }: { nodeId: number; groupId: string; memberId: string },
    partition: Partition,
    ranges: readonly AcknowledgedRange[],
  ): void {
    const shared = partition.leader === nodeId ? this.find(groupId, partition) : undefined
    // Kafka gives this code, and not a leader's, even when the leader has moved.
    if (shared === undefined)
      throw new KafkaError(
        'UNKNOWN_TOPIC_OR_PARTITION',
        `Node ${nodeId} has handed out no records of ${partitionKey(partition)} to group ${groupId}.`,
      )
    try {
      shared.acknowledge(memberId, ranges)
    } catch (error) {
      if (error instanceof KafkaError && error.code === 'NOT_LEADER_OR_FOLLOWER') this.#drop(shared)
      throw error
    }
  }

  /** Forgets what a node holds for a group that has no session there. */
  unload(nodeId: number, groupId: string): void {
    for (const shared of this.ofGroup(groupId)) if (shared.partition.leader === nodeId) this.#drop(shared)
  }

  #drop(shared: SharePartition): void {
    const { partition, id } = shared
    const [ofPartition, ofGroup] = [this.#byPartition.get(partition), this.#byGroup.get(id.groupId)]
    if (ofPartition?.delete(id.groupId) && ofPartition.size === 0) this.#byPartition.delete(partition)
    if (ofGroup?.delete(shared) && ofGroup.size === 0) this.#byGroup.delete(id.groupId)
    shared.close()
  }
}
