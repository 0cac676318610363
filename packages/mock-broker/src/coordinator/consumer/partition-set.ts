// The consumer protocol names topics by id. A partition is one string here, so that sets of them are cheap.
import { groupByTopic, type TopicPartition } from '@tidemark/shared'
import type { TopicCatalog } from '../topic-catalog.ts'

/** `topicId:partition` */
export type PartitionRef = string

export interface TopicPartitions {
  topicId: string
  partitions: number[]
}

export function refOf(topicId: string, partition: number): PartitionRef {
  return `${topicId}:${partition}`
}

export function topicIdOf(ref: PartitionRef): string {
  return ref.slice(0, ref.indexOf(':'))
}

export function flatten(topics: readonly TopicPartitions[]): Set<PartitionRef> {
  return new Set(topics.flatMap(({ topicId, partitions }) => partitions.map((each) => refOf(topicId, each))))
}

export function nest(refs: Iterable<PartitionRef>): TopicPartitions[] {
  const parts = Array.from(refs, (ref) => ({ topic: topicIdOf(ref), partition: partitionOf(ref) }))
  return groupByTopic(parts).map(([topicId, items]) => ({
    topicId,
    partitions: items.map(({ partition }) => partition).sort((a, b) => a - b),
  }))
}

/** Leaves out partitions of topics that no longer exist. */
export function toNames(topics: TopicCatalog, refs: Iterable<PartitionRef>): TopicPartition[] {
  return nest(refs).flatMap(({ topicId, partitions }) => {
    const topic = topics.byId(topicId)?.name
    return topic === undefined ? [] : partitions.map((partition) => ({ topic, partition }))
  })
}

/** Leaves out partitions of topics that do not exist. */
export function toRefs(topics: TopicCatalog, partitions: readonly TopicPartition[]): Set<PartitionRef> {
  return new Set(
    partitions.flatMap(({ topic, partition }) => {
      const topicId = topics.byName(topic)?.id
      return topicId === undefined ? [] : [refOf(topicId, partition)]
    }),
  )
}

type Refs = ReadonlySet<PartitionRef> | ReadonlyMap<PartitionRef, unknown>

export function samePartitions(a: Refs, b: Refs): boolean {
  return a.size === b.size && [...a.keys()].every((ref) => b.has(ref))
}

function partitionOf(ref: PartitionRef): number {
  return Number(ref.slice(ref.indexOf(':') + 1))
}
