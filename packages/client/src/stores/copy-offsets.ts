import {
  checkOptions,
  comparePartitions,
  type Logger,
  nonEmptyText,
  optionalLogger,
  type Position,
  partitionKey,
  stderrLogger,
  systemRuntime,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import { entryOf, withoutClusterId } from './log-identity.ts'
import type { OffsetStore, OffsetStoreContext, OpenOffsetStore } from './offset-store.ts'
import { openStore } from './open-store.ts'
import { storeError } from './store-error.ts'

/** One partition of a migration. */
export interface CopiedOffset extends Position {
  /** What the target held before. */
  previous: bigint | null
}

/** Options of {@link copyOffsets}. */
export interface CopyOffsetsOptions {
  /** The group whose positions are copied. */
  groupId: string
  /** Reports what would change and writes nothing. */
  dryRun?: boolean
  /** Copies only these topics. */
  topics?: readonly string[]
  /** Gets the stores' warnings. By default they go to standard error. */
  logger?: Logger
}

const schema = v.strictObject({
  groupId: nonEmptyText,
  dryRun: v.optional(v.boolean()),
  topics: v.optional(v.array(v.string())),
  logger: optionalLogger,
})

/**
 * Copies a group's positions from one store to another, and checks them by reading them back. The source's
 * positions are not changed, and neither are partitions that only the target has. Stop the group's consumers first.
 */
export async function copyOffsets(
  from: OffsetStore,
  to: OffsetStore,
  options: CopyOffsetsOptions,
): Promise<CopiedOffset[]> {
  checkOptions('copyOffsets', schema, options)
  const { groupId, logger = stderrLogger('tidemark') } = options
  const context = { groupId, clusterId: null, topicId: () => null, logger, runtime: systemRuntime }
  return copyPositions(from, to, context, options)
}

/** `copyOffsets` for a caller that knows the cluster, and so can tell the stores its ids. */
export async function copyPositions(
  from: OffsetStore,
  to: OffsetStore,
  context: Omit<OffsetStoreContext, 'readOnly'>,
  { dryRun = false, topics }: Pick<CopyOffsetsOptions, 'dryRun' | 'topics'>,
): Promise<CopiedOffset[]> {
  const { groupId } = context
  const within = async <T>(
    store: OffsetStore,
    readOnly: boolean,
    use: (open: OpenOffsetStore) => Promise<T>,
  ): Promise<T> => {
    const open = await openStore(store, { ...context, readOnly })
    try {
      return await use(open)
    } finally {
      await open.close?.()
    }
  }
  // A real copy opens the source as its owner would, which a store refuses while its consumers still run.
  const listed = await within(from, dryRun, async (source) => {
    if (!source.list) throw storeError('Cannot copy from an offset store that has no list()', { groupId })
    return source.list()
  })
  const positions = listed.filter(({ topic }) => topics?.includes(topic) ?? true).map(entryOf)
  if (positions.length === 0) return []
  positions.sort(comparePartitions)
  return within(to, dryRun, async (target) => {
    const before = await offsetsIn(target, positions)
    if (!dryRun) {
      await target.save(positions)
      const after = await offsetsIn(target, positions)
      const wrong = positions.find((position) => after.get(partitionKey(position)) !== position.nextOffset)
      if (wrong) {
        const found = after.get(partitionKey(wrong)) ?? 'nothing'
        const message = `Saved offset ${wrong.nextOffset} for ${partitionKey(wrong)}, but the target holds ${found}`
        throw storeError(`${message}. Is a consumer of group '${groupId}' still running?`, { groupId })
      }
    }
    return positions.map((position) => ({
      ...withoutClusterId(position),
      previous: before.get(partitionKey(position)) ?? null,
    }))
  })
}

async function offsetsIn(
  store: OpenOffsetStore,
  partitions: readonly TopicPartition[],
): Promise<Map<string, bigint>> {
  const positions = await store.load(partitions)
  return new Map(positions.map((position) => [partitionKey(position), position.nextOffset]))
}
