import { byteLengthOf } from '@tidemark/shared'
import type { Partition } from '../cluster/topic.ts'
import type { OperatorServices } from '../handlers/operator-handlers.ts'
import { saveOperatorState } from './operator-state.ts'
import { encodeSnapshot } from './snapshot-format.ts'
import type { SavedPartition, SnapshotState } from './snapshot-state.ts'

/** Captures the state in one step, before anything else can run. Groups are in `__consumer_offsets`. */
export function takeSnapshot(services: OperatorServices): Promise<Buffer> {
  const { cluster, transactions: coordinator } = services
  const batches: Buffer[] = []
  const { nextProducerId, transactions } = coordinator.toData()
  const state: SnapshotState = {
    clusterId: cluster.clusterId,
    nodes: cluster.nodes.length,
    firstNodeId: cluster.nodes[0]?.id ?? 1,
    racks: cluster.nodes.map(({ rack }) => rack),
    operator: saveOperatorState(services),
    strict: cluster.strict,
    config: cluster.settings.givenToData(),
    nowMs: cluster.clock.now(),
    aheadMs: cluster.clock.aheadMs,
    topics: [...cluster.topics.values()].map(({ name, id, overrides, partitions }) => ({
      name,
      id,
      config: [...overrides],
      partitions: partitions.map((partition) => savePartition(partition, batches)),
    })),
    nextProducerId,
    transactions: transactions.map((transaction) => ({
      ...transaction,
      partitions: [...transaction.partitions].map(([topicId, indexes]) => [topicId, [...indexes]]),
    })),
  }
  return encodeSnapshot(state, batches)
}

function savePartition({ replicas, leader, log }: Partition, into: Buffer[]): SavedPartition {
  const data = log.toData()
  const segments = data.segments.map(({ baseOffset, createdAtMs, batches }) => {
    for (const batch of batches) into.push(batch)
    return { baseOffset, createdAtMs, sizeBytes: byteLengthOf(batches) }
  })
  return { ...data, replicas: [...replicas], leader, epochs: [...data.epochs], segments }
}
