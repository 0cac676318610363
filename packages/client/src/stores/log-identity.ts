// An offset means something only in the log that it was read from, so a store keeps that log's ids with it.
// A store of the program's own may keep nothing but the offset and `metadata`. It finds the ids there as
// `~log1:<topic id>:<cluster id>`, either of which may be empty, or the topic id within a skip map.
import { decodeSkipMap, type Position, partitionKey } from '@tidemark/shared'
import { isBuiltIn } from './built-in.ts'
import type { OffsetStore, OffsetStoreContext, StoredPosition } from './offset-store.ts'

const MARK = /^~log1:([^:]*):(.*)$/s

/** A position with the ids of its log. An id that is absent is unknown, and matches any. */
export interface Entry extends Position {
  clusterId?: string
}

type Logs = Pick<OffsetStoreContext, 'clusterId' | 'topicId'>

/** A copy with only the fields of an `Entry`, and none that is empty. */
export function entryOf({
  topic,
  partition,
  nextOffset,
  leaderEpoch,
  metadata,
  clusterId,
  topicId,
}: Entry): Entry {
  return {
    topic,
    partition,
    nextOffset,
    ...(typeof leaderEpoch === 'number' && { leaderEpoch }),
    ...(metadata && { metadata }),
    ...(clusterId && { clusterId }),
    ...(topicId && { topicId }),
  }
}

/** What `store` is given to save. A position that names no log is one of the present log. */
export function forStore(store: OffsetStore, position: Entry, logs: Logs): Entry {
  const entry = entryOf({
    ...position,
    clusterId: logs.clusterId ?? position.clusterId,
    topicId: position.topicId ?? logs.topicId(position.topic) ?? undefined,
  })
  if (isBuiltIn(store)) return entry
  const { metadata, topicId = '', clusterId = '' } = entry
  const bare = withoutClusterId(entry)
  return metadata || !(topicId || clusterId) ? bare : { ...bare, metadata: `~log1:${topicId}:${clusterId}` }
}

/** The entry for a position that a store returned, with whatever its metadata says of its log. */
export function unmarked(stored: Entry): Entry {
  const entry = entryOf(stored)
  const { metadata = '', ...bare } = entry
  const [, topicId, clusterId] = MARK.exec(metadata) ?? []
  if (topicId !== undefined) {
    // A handler that stores positions itself leaves the mark of an earlier save beside a newer id.
    return entry.topicId && entry.topicId !== topicId ? bare : entryOf({ topicId, clusterId, ...bare })
  }
  const map = decodeSkipMap(metadata)
  return map?.baseOffset === entry.nextOffset ? { topicId: map.topicId, ...entry } : entry
}

/** The id by which `entry` belongs to another log than the present one, if there is one. */
export function foreignId(entry: Entry, logs: Logs): { what: string; was: string; now: string } | null {
  const ids = [
    ['another cluster', entry.clusterId, logs.clusterId],
    ['an earlier topic of that name', entry.topicId, logs.topicId(entry.topic)],
  ] as const
  for (const [what, was, now] of ids) if (was && now && was !== now) return { what, was, now }
  return null
}

/** What a reader makes of a stored position: one of another log becomes a start at the earliest record. */
export function inPresentLog(stored: StoredPosition, context: OffsetStoreContext): Entry & StoredPosition {
  const { topic, partition } = stored
  const fromTheStart = { topic, partition, nextOffset: 0n, topicRecreated: true } as const
  if (stored.topicRecreated) return fromTheStart
  const entry = unmarked(stored)
  const foreign = foreignId(entry, context)
  if (foreign === null) return entry
  const { groupId, logger } = context
  logger.warn(
    { groupId, topic, partition },
    `Offset ${entry.nextOffset} of group '${groupId}' for ${partitionKey(entry)} belongs to ${foreign.what} ` +
      `(id ${foreign.was}, now ${foreign.now}), so the partition starts at its earliest record`,
  )
  return fromTheStart
}

/** Programs see a position's topic id, and not its cluster's. */
export function withoutClusterId<P extends Entry>({ clusterId, ...position }: P): Omit<P, 'clusterId'> {
  return position
}
