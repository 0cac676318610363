import {
  apis,
  comparePartitions,
  ErrorCode,
  groupByTopic,
  invalidArgument,
  movePosition,
  nonEmptyText,
  type Position,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { type LogPoint, listOffsets } from '../cluster/list-offsets.ts'
import type { Broker } from '../cluster/metadata-cache.ts'
import { checkEach, positionProblem } from '../consumer/commit/position-checks.ts'
import { type CopiedOffset, copyPositions } from '../stores/copy-offsets.ts'
import type { OffsetStore } from '../stores/offset-store.ts'
import { checkCall, flag, offsetSchema, topicNames } from './arguments.ts'
import { describeGroup } from './groups.ts'
import { logPoints, type PartitionSelection, selectionSchema, selectPartitions } from './logs.ts'
import { onCoordinator } from './on-coordinator.ts'
import { deleteShareOffsets, isShareGroup } from './share-groups.ts'
import {
  listStored,
  resolveStore,
  type StoreOptions,
  storeContext,
  storeSchema,
  type WriteOptions,
  withStore,
} from './store-access.ts'

/** Where `resetOffsets` moves a group. An offset outside the log becomes the nearest end of it. */
export type ResetTarget = LogPoint | bigint | { shiftBy: bigint }

/** One partition of a reset. The counts are of offsets, and take the old commit's skip map into account. */
export interface ResetOffset extends CopiedOffset {
  /** Unfinished work that will not be delivered. */
  skipped: bigint
  /** Finished work that will be delivered again. */
  repeated: bigint
}

/** The options of `migrateOffsets`. */
export interface MigrateOptions extends CallOptions {
  from: OffsetStore | 'broker'
  to: OffsetStore | 'broker'
  /** Copies only these topics. */
  topics?: readonly string[]
  /** Reports what would change and writes nothing. */
  dryRun?: boolean
}

const store = v.optional(storeSchema)

export async function committed(
  cluster: Cluster,
  groupId: string,
  options: StoreOptions & { topics?: readonly string[] } = {},
): Promise<Position[]> {
  checkCall('committed', { groupId: [nonEmptyText, groupId] }, options, {
    store,
    topics: v.optional(topicNames),
  })
  const positions = await listStored(cluster, groupId, options)
  return positions
    .filter(({ topic, topicRecreated }) => !topicRecreated && (options.topics?.includes(topic) ?? true))
    .sort(comparePartitions)
}

export async function setOffsets(
  cluster: Cluster,
  groupId: string,
  positions: readonly Position[],
  options: WriteOptions = {},
): Promise<void> {
  checkCall('setOffsets', { groupId: [nonEmptyText, groupId] }, options, { store, share: flag })
  checkEach('set offsets', positions, positionProblem)
  await selectPartitions(cluster, 'setOffsets', positions, options)
  if (positions.length > 0)
    await withStore(cluster, groupId, { ...options, readOnly: false }, (open) => open.save(positions))
}

export async function resetOffsets(
  cluster: Cluster,
  groupId: string,
  selection: PartitionSelection,
  to: ResetTarget,
  options: WriteOptions & { dryRun?: boolean } = {},
): Promise<ResetOffset[]> {
  const target = v.union(
    [...logPoints, offsetSchema, v.strictObject({ shiftBy: v.bigint() })],
    "must be 'earliest', 'latest', an offset such as 10n, { timestampMs } or { shiftBy }",
  )
  checkCall(
    'resetOffsets',
    { groupId: [nonEmptyText, groupId], partitions: [selectionSchema, selection], to: [target, to] },
    options,
    { store, share: flag, dryRun: flag },
  )
  const { dryRun = false, signal } = options
  const partitions = await selectPartitions(cluster, 'resetOffsets', selection, options)
  // A reset to the end must not pass records of a transaction that is still open.
  const offsetsAt = async (at: LogPoint): Promise<bigint[]> =>
    (
      await listOffsets(
        cluster,
        partitions.map((each) => ({ ...each, at })),
        { signal, isolation: 'read_committed' },
      )
    ).map(({ offset }) => offset)
  const relative = typeof to === 'bigint' || (typeof to === 'object' && 'shiftBy' in to)
  const [lows, highs] = relative
    ? await Promise.all([offsetsAt('earliest'), offsetsAt('latest')])
    : [await offsetsAt(to)]
  return withStore(cluster, groupId, { ...options, readOnly: dryRun }, async (open) => {
    const before = new Map(
      (await open.load(partitions)).map((position) => [partitionKey(position), position]),
    )
    const changes = partitions.map((partition, index): ResetOffset => {
      const stored = before.get(partitionKey(partition))
      const previous = stored?.nextOffset ?? null
      const low = lows[index] as bigint
      const high = highs?.[index] ?? low
      const nextOffset = clamp(relative ? wantedOffset(to, previous, partition) : low, low, high)
      const topicId = cluster.metadata.topic(partition.topic)?.id ?? null
      const { metadata, ...counts } = movePosition(stored, nextOffset, topicId)
      return { ...partition, previous, nextOffset, ...counts, ...(metadata ? { metadata } : {}) }
    })
    if (!dryRun && changes.length > 0)
      await open.save(changes.map(({ previous, skipped, repeated, ...position }) => position))
    return changes
  })
}

function clamp(offset: bigint, low: bigint, high: bigint): bigint {
  if (offset < low) return low
  if (offset > high) return high
  return offset
}

function wantedOffset(
  to: bigint | { shiftBy: bigint },
  previous: bigint | null,
  place: TopicPartition,
): bigint {
  if (typeof to === 'bigint') return to
  if (previous !== null) return previous + to.shiftBy
  throw invalidArgument(`Cannot shift the offset of ${partitionKey(place)}: the group has none there`, place)
}

export async function deleteOffsets(
  cluster: Cluster,
  groupId: string,
  selection: PartitionSelection,
  options: CallOptions = {},
): Promise<void> {
  checkCall(
    'deleteOffsets',
    { groupId: [nonEmptyText, groupId], partitions: [selectionSchema, selection] },
    options,
  )
  const selected = await selectPartitions(cluster, 'deleteOffsets', selection, options)
  if (await isShareGroup(cluster, groupId, options))
    return deleteShareOffsets(cluster, groupId, selected, options)
  const topics = groupByTopic(selected).map(([name, partitions]) => ({
    name,
    partitions: partitions.map(({ partition }) => ({ partitionIndex: partition })),
  }))
  const action = `delete offsets of group "${groupId}"`
  async function attempt(broker: Broker, signal: AbortSignal): Promise<void> {
    const response = await cluster.general.request(
      broker,
      apis.OffsetDelete,
      { groupId, topics },
      { maxVersion: 0, signal },
    )
    if (response.errorCode !== ErrorCode.NONE) throw brokerError(response.errorCode, action, { groupId })
    for (const { name: topic, partitions } of response.topics) {
      for (const { partitionIndex: partition, errorCode } of partitions) {
        if (errorCode === ErrorCode.NONE) continue
        throw brokerError(errorCode, `${action} on ${topic}-${partition}`, {
          groupId,
          topic,
          partition,
          retriable: false,
        })
      }
    }
  }
  await onCoordinator(cluster, groupId, action, attempt, options)
}

export async function migrateOffsets(
  cluster: Cluster,
  groupId: string,
  options: MigrateOptions,
): Promise<CopiedOffset[]> {
  checkCall('migrateOffsets', { groupId: [nonEmptyText, groupId] }, options, {
    from: storeSchema,
    to: storeSchema,
    topics: v.optional(topicNames),
    dryRun: flag,
  })
  const { from, to, topics, dryRun, signal } = options
  if (from === to) throw invalidArgument('migrateOffsets: "from" and "to" are the same store')
  // Offsets that are still moving would be stale by the time they are copied.
  if (!dryRun && (await describeGroup(cluster, groupId, { signal })).members.length > 0)
    throw brokerError(ErrorCode.NON_EMPTY_GROUP, `migrate the offsets of group "${groupId}"`, { groupId })
  const context = await storeContext(cluster, groupId, { signal })
  const access = { signal, requireStable: true }
  return copyPositions(resolveStore(cluster, from, access), resolveStore(cluster, to, access), context, {
    topics,
    dryRun,
  })
}
