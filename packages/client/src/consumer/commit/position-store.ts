import { KafkaError, messageOf, type Position, type TopicPartition } from '@tidemark/shared'
import { abortable } from '../../async/signals.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { OffsetStore, StoredPosition } from '../../stores/offset-store.ts'
import { claimName, type StoreReader } from '../../stores/store-reader.ts'
import { type CommittingMember, commitGroupOffsets, fetchGroupOffsets } from './group-offsets.ts'
import { positionProblem } from './position-checks.ts'

/** Where one consumer's positions live: the broker, or an `OffsetStore`. Each call is one attempt. */
export interface PositionStore {
  load(partitions: readonly TopicPartition[], signal: AbortSignal): Promise<StoredPosition[]>
  /** Returns the errors of single partitions by `partitionKey`, and throws one that concerns all. */
  save(
    positions: readonly Position[],
    member: CommittingMember | null,
    topicIds: ReadonlyMap<string, string>,
  ): Promise<Map<string, KafkaError>>
  close(): Promise<void>
}

export function brokerPositions(cluster: Cluster, groupId: string): PositionStore {
  const pool = cluster.openPool()
  return {
    load: (partitions, signal) =>
      fetchGroupOffsets(cluster, groupId, partitions, { pool, signal, requireStable: true }),
    save: (positions, member, topicIds) =>
      commitGroupOffsets(cluster, groupId, member, positions, { pool, topicIds }),
    close: async () => pool.close(),
  }
}

export async function storePositions(
  cluster: Cluster,
  reader: StoreReader,
  offsetStore: OffsetStore,
): Promise<PositionStore> {
  const { groupId } = reader
  const guarded = async <T>(action: string, call: () => T | Promise<T>): Promise<T> => {
    try {
      return await call()
    } catch (cause) {
      if (cause instanceof KafkaError) throw cause
      const message = `The offset store of group "${groupId}" failed to ${action}: ${messageOf(cause)}`
      throw new KafkaError('OFFSET_STORE_FAILED', message, {
        cause,
        groupId,
        outcomeUnknown: action === 'save',
      })
    }
  }
  const { metadata, logger, runtime } = cluster
  const topicId = (topic: string): string | null => metadata.topic(topic)?.id ?? null
  const { name, release } = claimName(offsetStore, reader)
  const context = { groupId: name, clusterId: metadata.clusterId, topicId, readOnly: false, logger, runtime }
  const store = await guarded('open', () => offsetStore.open(context)).catch((error: unknown) => {
    release()
    throw error
  })
  const load = async (partitions: readonly TopicPartition[]): Promise<StoredPosition[]> => {
    const positions = await store.load(partitions.map(({ topic, partition }) => ({ topic, partition })))
    if (!Array.isArray(positions)) throw new Error('it must return an array of positions')
    const problem = positions.map(positionProblem).find((found) => found !== null)
    if (problem !== undefined) throw new Error(`in a position that it returned, ${problem}`)
    return positions
  }
  return {
    load: (partitions, signal) =>
      abortable(
        guarded('load', () => load(partitions)),
        signal,
      ),
    save: (positions) => guarded('save', () => store.save(positions)).then(() => new Map()),
    close: () => guarded('close', () => store.close?.()).finally(release),
  }
}
