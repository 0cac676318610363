import { byteLengthOf, nextOffsetAfter, partitionKey, readBatches, verifyChecksum } from '@tidemark/shared'
import { readBrokerSettings } from '../cluster/broker-config.ts'
import type { ClusterState, ClusterStateOptions } from '../cluster/cluster-state.ts'
import { checkAssignment } from '../cluster/placement.ts'
import type { Partition } from '../cluster/topic.ts'
import type { LogData } from '../log/partition-log.ts'
import type { TransactionData } from '../transaction/transaction-coordinator.ts'
import { restoreError, type Snapshot } from './snapshot-format.ts'
import type { SavedPartition } from './snapshot-state.ts'

type Identity = Pick<ClusterStateOptions, 'nodes' | 'firstNodeId' | 'strict' | 'savedConfig' | 'clusterId'>

/** The snapshot's options, except where the caller gave its own. */
export function restoredOptions({ name, state }: Snapshot, given: Identity): Identity {
  const { nodes = state.nodes, strict = state.strict, clusterId = state.clusterId } = given
  if (nodes < state.nodes)
    throw restoreError(name, `it has ${state.nodes} nodes, and option "nodes" asks for ${nodes}`)
  const { firstNodeId = state.firstNodeId } = given
  if (firstNodeId !== state.firstNodeId)
    throw restoreError(name, `its node ids start at ${state.firstNodeId}, and not at ${firstNodeId}`)
  const saved = Object.fromEntries(state.config)
  try {
    readBrokerSettings(saved)
  } catch (cause) {
    throw restoreError(name, cause, cause)
  }
  return { nodes, firstNodeId, strict, clusterId, savedConfig: saved }
}

/** Fills a new cluster before its coordinators exist, and returns what the transaction coordinator starts from. */
export function restoreCluster(cluster: ClusterState, snapshot: Snapshot): TransactionData {
  const { nowMs, aheadMs, nextProducerId, transactions } = snapshot.state
  // Time that passed meanwhile counts, as for a broker that was down, but the clock never goes back.
  cluster.clock.advance(Math.max(aheadMs, nowMs - cluster.clock.now()))
  try {
    restoreTopics(cluster, snapshot)
  } catch (cause) {
    throw restoreError(snapshot.name, cause, cause)
  }
  return {
    nextProducerId,
    transactions: transactions.map((transaction) => ({
      ...transaction,
      partitions: new Map(transaction.partitions.map(([topicId, indexes]) => [topicId, new Set(indexes)])),
    })),
  }
}

function restoreTopics(cluster: ClusterState, { state, batches }: Snapshot): void {
  let at = 0
  const take = (sizeBytes: number): Buffer => {
    at += sizeBytes
    return batches.subarray(at - sizeBytes, at)
  }
  for (const { name, id, config, partitions } of state.topics) {
    if (cluster.topicById(id) !== undefined) throw damaged(`two topics have the id ${id}`)
    // A new topic has one replication factor, and a reassignment may have given each partition its own.
    const assignment = partitions.map(({ replicas }) => replicas.slice(0, 1))
    const topic = cluster.createTopic({ name, id, overrides: new Map(config), assignment })
    for (const partition of topic.partitions)
      restorePartition(cluster, partition, partitions[partition.partition] as SavedPartition, take)
  }
  if (at !== batches.length) throw damaged('its segments do not add up to its batches')
  const limit = cluster.config['tidemark.max.log.bytes']
  if (cluster.usage.bytes > limit) {
    throw new Error(`its logs take ${cluster.usage.bytes} bytes, and "tidemark.max.log.bytes" is ${limit}`)
  }
}

function restorePartition(
  cluster: ClusterState,
  partition: Partition,
  saved: SavedPartition,
  take: (sizeBytes: number) => Buffer,
): void {
  const { leader, replicas } = saved
  checkAssignment(cluster.nodes, [replicas], 1, replicas.length)
  partition.replicas = replicas
  if (leader !== null && !replicas.includes(leader))
    throw damaged(`the leader of ${partitionKey(partition)} is not one of its replicas`)
  partition.log.restore({ ...saved, segments: readSegments(partition, saved, take) })
  if (leader !== null) partition.leader = leader
  // Every node runs after a restore, so a partition that was offline elects a leader.
  else cluster.moveLeader(partition, replicas[0] as number)
}

function readSegments(
  partition: Partition,
  { segments, startOffset, endOffset }: SavedPartition,
  take: (sizeBytes: number) => Buffer,
): LogData['segments'] {
  let reached = 0n
  const passes = (offset: bigint): void => {
    if (offset < reached) throw damaged(`the offsets of ${partitionKey(partition)} are out of order`)
    reached = offset
  }
  passes(startOffset)
  passes(endOffset)
  reached = 0n
  const read = segments.map(({ baseOffset, createdAtMs, sizeBytes }) => {
    passes(baseOffset)
    const batches = readBatches(take(sizeBytes)).map((batch) => {
      verifyChecksum(batch)
      passes(batch.baseOffset)
      passes(nextOffsetAfter(batch))
      // A copy, so that the log neither keeps the whole snapshot alive nor changes with the caller's bytes.
      return Buffer.from(batch.bytes)
    })
    if (byteLengthOf(batches) !== sizeBytes)
      throw damaged(`a segment of ${partitionKey(partition)} ends inside a batch`)
    return { baseOffset, createdAtMs, batches }
  })
  passes(endOffset)
  return read
}

function damaged(problem: string): Error {
  return new Error(`it is damaged: ${problem}`)
}
