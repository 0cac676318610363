import type { Position } from '@tidemark/client'
import { groupByTopic } from '@tidemark/shared'
import { checkList, checkName, checkOffset, checkPartition, demand } from '../errors/arguments.ts'
import type { Offsets, TopicPartitionOffsetAndMetadata } from './shapes.ts'

export function toPosition({
  topic,
  partition,
  offset,
  metadata,
}: TopicPartitionOffsetAndMetadata): Position {
  demand(
    metadata == null || typeof metadata === 'string',
    'Invalid offset metadata: it must be a string or null',
  )
  return {
    topic: checkName('topic', topic),
    partition: checkPartition(partition),
    nextOffset: checkOffset(offset),
    metadata: metadata ?? undefined,
  }
}

export function toPositions({ topics }: Offsets): Position[] {
  return checkList('topics', topics).flatMap(({ topic, partitions }) =>
    checkList('partitions', partitions).map((entry) => toPosition({ ...entry, topic })),
  )
}

export function toOffsets(positions: readonly Position[]): Offsets {
  return {
    topics: groupByTopic(positions).map(([topic, entries]) => ({
      topic,
      partitions: entries.map(({ partition, nextOffset }) => ({ partition, offset: String(nextOffset) })),
    })),
  }
}

/** kafkajs gives each partition here as a string, although its types say a number. */
export function toUncommittedOffsets(positions: readonly Position[]): Offsets {
  return toOffsets(
    positions.map((each) => ({ ...each, partition: String(each.partition) as unknown as number })),
  )
}

/** kafkajs uses the protocol's -2 and -1 for the ends of the log. */
export function toSeekTarget(offset: bigint): bigint | 'earliest' | 'latest' {
  if (offset >= 0n) return offset
  return offset === -2n ? 'earliest' : 'latest'
}
