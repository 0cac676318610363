import { partitionKey } from '@tidemark/shared'
import { setShareOffsets, shareOffsets } from '../../admin/share-groups.ts'
import { listOffsets, type OffsetQuery } from '../../cluster/list-offsets.ts'
import { isRefusal } from '../../retry/prepare-topics.ts'
import type { ShareContext } from './share-context.ts'

/**
 * Stores a start for each of these topics' partitions that has none. Left to itself, a leader keeps the start in memory
 * until a record is acknowledged, and the next leader would take the end of the log anew and skip what came between.
 * Kafka allows this only while the group has no members, so it is the first member's job.
 */
export async function storeStarts(
  { cluster, logger, settings: { groupId } }: ShareContext,
  topics: readonly { topic: string; at: 'earliest' | 'latest' }[],
  signal: AbortSignal,
): Promise<void> {
  try {
    const stored = new Set((await shareOffsets(cluster, groupId, { signal })).map(partitionKey))
    const queries: OffsetQuery[] = topics
      .flatMap(
        ({ topic, at }) =>
          cluster.metadata.topic(topic)?.partitions.map(({ partition }) => ({ topic, partition, at })) ?? [],
      )
      .filter((place) => !stored.has(partitionKey(place)))
    const starts = await listOffsets(cluster, queries, { signal, isolation: 'read_committed' })
    const positions = starts.map(({ topic, partition, offset }) => ({ topic, partition, nextOffset: offset }))
    if (positions.length > 0) await setShareOffsets(cluster, groupId, positions, { signal })
  } catch (err) {
    if (!isRefusal(err)) throw err
    const level = err.code === 'NON_EMPTY_GROUP' ? 'debug' : 'warn'
    logger[level](
      { groupId, err },
      `The broker chooses the start of share group "${groupId}". ${err.message}`,
    )
  }
}
