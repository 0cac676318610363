import {
  ErrorCode,
  invalidArgument,
  KafkaError,
  type Position,
  partitionKey,
  type TopicPartition,
  withMethods,
} from '@tidemark/shared'
import * as v from 'valibot'
import { abortable, type CallOptions } from '../async/signals.ts'
import { brokerError, restate } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { commitGroupOffsets, fetchGroupOffsets } from '../consumer/commit/group-offsets.ts'
import { builtIn } from '../stores/built-in.ts'
import { foreignId, withoutClusterId } from '../stores/log-identity.ts'
import type {
  OffsetStore,
  OffsetStoreContext,
  OpenOffsetStore,
  StoredPosition,
} from '../stores/offset-store.ts'
import { openStore } from '../stores/open-store.ts'
import { isShareGroup, setShareOffsets, shareOffsets } from './share-groups.ts'

/** Says where a group's offsets are kept. */
export interface StoreOptions extends CallOptions {
  /** Default `'broker'`. */
  store?: OffsetStore | 'broker'
}

/** Says where a group's offsets are written. */
export interface WriteOptions extends StoreOptions {
  /** Makes a group that does not exist yet a share group. One that exists is recognised without this. */
  share?: boolean
}

export const storeSchema: v.GenericSchema = v.union(
  [v.literal('broker'), withMethods('open')],
  "must be 'broker' or an offset store",
)

/** `requireStable` waits for offsets that an open transaction holds. */
export function resolveStore(
  cluster: Cluster,
  store: OffsetStore | 'broker',
  options: CallOptions & { requireStable: boolean; share?: boolean },
): OffsetStore {
  const { signal, requireStable, share } = options
  if (store !== 'broker' && share)
    throw invalidArgument('A share group keeps its offsets on the broker, not in a store')
  if (store !== 'broker') return store
  return builtIn({
    open({ groupId }): OpenOffsetStore {
      const readCommits = (partitions: readonly TopicPartition[] | null): Promise<Position[]> =>
        cluster.retry(
          `read the offsets of group "${groupId}"`,
          (signal) => fetchGroupOffsets(cluster, groupId, partitions, { signal, requireStable }),
          { signal },
        )
      // To a request for commits, a share group looks like a group that has none.
      const read = async (partitions: readonly TopicPartition[] | null): Promise<Position[]> => {
        const commits = await readCommits(partitions)
        if (commits.length > 0 || !(await isShareGroup(cluster, groupId, { signal }))) return commits
        const wanted = partitions && new Set(partitions.map(partitionKey))
        return (await shareOffsets(cluster, groupId, { signal }))
          .filter((position) => wanted?.has(partitionKey(position)) ?? true)
          .map(({ remaining, ...position }) => position)
      }
      const save = async (positions: readonly Position[]): Promise<void> => {
        const isShare = share || (await isShareGroup(cluster, groupId, { signal }))
        await (isShare ? setShareOffsets : commitFromOutside)(cluster, groupId, positions, { signal })
      }
      return {
        load: read,
        list: () => read(null),
        save,
      }
    },
  })
}

/** A store tells a recreated topic by its id, so the ids must be fresh. */
export async function storeContext(
  cluster: Cluster,
  groupId: string,
  { signal }: CallOptions,
): Promise<Omit<OffsetStoreContext, 'readOnly'>> {
  await cluster.reload('all', { signal })
  return knownContext(cluster, groupId)
}

export async function withStore<T>(
  cluster: Cluster,
  groupId: string,
  options: WriteOptions & { readOnly: boolean },
  use: (open: OpenOffsetStore) => T | Promise<T>,
): Promise<T> {
  const { store = 'broker', readOnly, signal, share } = options
  const context =
    store === 'broker' ? knownContext(cluster, groupId) : await storeContext(cluster, groupId, options)
  const work = async (): Promise<T> => {
    const resolved = resolveStore(cluster, store, { signal, share, requireStable: !readOnly })
    // The broker drops a deleted topic's offsets itself.
    const open = await (store === 'broker'
      ? resolved.open({ ...context, readOnly })
      : openStore(resolved, { ...context, readOnly }))
    const save = (positions: readonly Position[]): void | Promise<void> => {
      refuseOtherTopics(positions, context)
      return open.save(positions)
    }
    try {
      return await use({ ...open, save })
    } finally {
      await open.close?.()
    }
  }
  // A store takes no signal, and a write to one cannot be taken back, so only reads are abandoned.
  return abortable(work(), readOnly ? signal : undefined)
}

export function listStored(
  cluster: Cluster,
  groupId: string,
  options: StoreOptions,
): Promise<StoredPosition[]> {
  return withStore(cluster, groupId, { ...options, readOnly: true }, async (open) => {
    if (open.list) return (await open.list()).map(withoutClusterId)
    throw invalidArgument(`Cannot read the offsets of group "${groupId}": the offset store has no list()`)
  })
}

function refuseOtherTopics(
  positions: readonly Position[],
  context: Omit<OffsetStoreContext, 'readOnly'>,
): void {
  for (const position of positions) {
    const foreign = foreignId(position, context)
    if (foreign === null) continue
    const { topic, partition } = position
    throw invalidArgument(
      `Cannot set the offset of ${partitionKey(position)}: it belongs to ${foreign.what} (id ${foreign.was}, now ` +
        `${foreign.now}). Leave "topicId" out if the offset holds for the present topic`,
      { topic, partition },
    )
  }
}

function knownContext(
  { metadata, logger, runtime }: Cluster,
  groupId: string,
): Omit<OffsetStoreContext, 'readOnly'> {
  return {
    groupId,
    clusterId: metadata.clusterId,
    topicId: (topic) => metadata.topic(topic)?.id ?? null,
    logger,
    runtime,
  }
}

async function commitFromOutside(
  cluster: Cluster,
  groupId: string,
  positions: readonly Position[],
  options: CallOptions,
): Promise<void> {
  const action = `set the offsets of group "${groupId}"`
  const refused = await cluster
    .retry(action, (signal) => commitGroupOffsets(cluster, groupId, null, positions, { signal }), options)
    .catch((error: unknown) => {
      if (!(error instanceof KafkaError && error.code === 'UNKNOWN_MEMBER_ID')) throw error
      throw brokerError(ErrorCode.NON_EMPTY_GROUP, action, {
        groupId,
        cause: error,
        outcomeUnknown: error.outcomeUnknown,
      })
    })
  const [first] = refused.values()
  if (first === undefined) return
  const stored = positions.length - refused.size
  throw restate(first, `${first.message}. ${stored} of ${positions.length} offsets were stored`, {
    outcomeUnknown: stored > 0,
  })
}
