/** One partition of a topic. */
export interface TopicPartition {
  topic: string
  partition: number
}

/** A place to resume from: `nextOffset` is the first record that is not yet done. */
export interface Position extends TopicPartition {
  nextOffset: bigint
  leaderEpoch?: number
  /** The id of the topic that the offset belongs to. A topic that is deleted and created again has another. */
  topicId?: string
  metadata?: string
}

/** `topic-partition`, as Kafka prints it. It is unique, so it also serves as a map key. */
export function partitionKey({ topic, partition }: TopicPartition): string {
  return `${topic}-${partition}`
}

/** Groups per-partition items by topic, the shape of nearly every request. */
export function groupByTopic<T extends { topic: string }>(items: Iterable<T>): [topic: string, items: T[]][] {
  const topics = new Map<string, T[]>()
  for (const item of items) {
    const list = topics.get(item.topic)
    if (list === undefined) topics.set(item.topic, [item])
    else list.push(item)
  }
  return [...topics]
}

export function comparePartitions(a: TopicPartition, b: TopicPartition): number {
  return compareText(a.topic, b.topic) || a.partition - b.partition
}

/** By code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0
}

export const MAX_OFFSET: bigint = 2n ** 63n - 1n

export function isOffset(value: unknown): value is bigint {
  return typeof value === 'bigint' && value >= 0n && value <= MAX_OFFSET
}

export function lowerOffset(a: bigint, b: bigint): bigint {
  if (a < b) return a
  return b
}

export function higherOffset(a: bigint, b: bigint): bigint {
  if (a > b) return a
  return b
}
