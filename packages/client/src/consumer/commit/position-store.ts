import { KafkaError, messageOf, type Position, partitionKey, type TopicPartition } from '@tidemark/shared'
import { abortable } from '../../async/signals.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import { isBuiltIn } from '../../stores/built-in.ts'
import { foreignId, forStore, inPresentLog, unmarked, withoutClusterId } from '../../stores/log-identity.ts'
import type { OffsetStore, StoredPosition } from '../../stores/offset-store.ts'
import { claimName, type StoreReader } from '../../stores/store-reader.ts'
import { type CommittingMember, commitGroupOffsets, fetchGroupOffsets } from './group-offsets.ts'
import { positionProblem } from './position-checks.ts'
import { ReadBack } from './read-back.ts'

/** Where one consumer's positions live: the broker, or an `OffsetStore`. Each call is one attempt. */
export interface PositionStore {
  /** With `topicIds` a broker is asked by id, if it can be. */
  load(
    partitions: readonly TopicPartition[],
    signal: AbortSignal,
    topicIds?: ReadonlyMap<string, string>,
  ): Promise<StoredPosition[]>
  /**
   * Returns the errors of single partitions by `partitionKey`, and throws one that concerns all. `restarts` has
   * the keys of the positions that are a start or a reset, from which nothing has been delivered yet.
   * `stands` tells whether a position is still this consumer's last word on its partition.
   */
  save(
    positions: readonly Position[],
    member: CommittingMember | null,
    topicIds: ReadonlyMap<string, string>,
    restarts?: ReadonlySet<string>,
    stands?: (position: Position) => boolean,
  ): Promise<Map<string, KafkaError>>
  close(): Promise<void>
}

export function brokerPositions(cluster: Cluster, groupId: string): PositionStore {
  const pool = cluster.openPool()
  // The connection opens while the member joins. Whatever goes wrong here, the first real call meets too.
  cluster.coordinators
    .find('group', groupId)
    .then((coordinator) => pool.connection(coordinator))
    .catch(() => undefined)
  return {
    load: (partitions, signal, topicIds) =>
      fetchGroupOffsets(cluster, groupId, partitions, { pool, signal, topicIds, requireStable: true }),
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
  const readBack = isBuiltIn(offsetStore) ? null : new ReadBack(groupId)
  const read = async (partitions: readonly TopicPartition[]): Promise<StoredPosition[]> => {
    const positions = await store.load(partitions.map(({ topic, partition }) => ({ topic, partition })))
    if (!Array.isArray(positions)) throw new Error('it must return an array of positions')
    const problem = positions.map(storedProblem).find((found) => found !== null)
    if (problem !== undefined) throw new Error(`in a position that it returned, ${problem}`)
    return positions
  }
  /** After a slow save the store may hold a later position, or the next owner's. That is no fault to repair. */
  const confirm = async (
    saved: readonly Position[],
    restarts: ReadonlySet<string>,
    stands: (position: Position) => boolean,
  ): Promise<void> => {
    const mismatch = async (): Promise<KafkaError | undefined | null> => {
      const found = await read(saved)
      return readBack?.mismatch(saved.filter(stands), found.map(unmarked), restarts)
    }
    let error = await mismatch()
    // A former owner's late save can land between a restart and its reading, so the store gets a second chance.
    const again = saved.filter((position) => restarts.has(partitionKey(position)) && stands(position))
    if (error && again.length > 0) {
      await store.save(again)
      error = await mismatch()
    }
    if (error) throw error
  }
  return {
    async load(partitions, signal) {
      const stored = await abortable(
        guarded('load', () => read(partitions)),
        signal,
      )
      const entries = stored.map(unmarked)
      readBack?.holds(entries)
      // Another member may have stored progress in a new topic that this one has not heard of.
      const disputed = entries.filter((entry) => foreignId(entry, context)).map(({ topic }) => topic)
      if (disputed.length > 0) await cluster.refresh([...new Set(disputed)], { signal })
      return stored.map((position) => withoutClusterId(inPresentLog(position, context)))
    },
    save: (positions, _member, topicIds, restarts = new Set(), stands = () => true) =>
      guarded('save', async () => {
        const logs = { ...context, topicId: (topic: string) => topicIds.get(topic) ?? topicId(topic) }
        const entries = positions.map((position) => forStore(offsetStore, position, logs))
        const doubtful = readBack?.doubtful(entries, restarts) ?? []
        await store.save(entries)
        if (doubtful.length > 0) await confirm(doubtful, restarts, stands)
        readBack?.holds(entries.filter(stands))
        return new Map()
      }),
    close: () => guarded('close', () => store.close?.()).finally(release),
  }
}

/** A database gives `null` for a field that the position did not have. */
function storedProblem(position: StoredPosition): string | null {
  const { leaderEpoch, topicId, metadata } = position ?? {}
  return positionProblem({
    ...position,
    leaderEpoch: leaderEpoch ?? undefined,
    topicId: topicId ?? undefined,
    metadata: metadata ?? undefined,
  })
}
