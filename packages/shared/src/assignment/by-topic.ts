import type { TopicPartition } from '../index.ts'

/** Partitions as the consumer protocol lists them. */
export interface TopicPartitions {
  topic: string
  partitions: number[]
}

export function nestByTopic(partitions: readonly TopicPartition[]): TopicPartitions[] {
  const topics = new Map<string, TopicPartitions>()
  for (const { topic, partition } of partitions) {
    const entry = topics.get(topic)
    if (entry) entry.partitions.push(partition)
    else topics.set(topic, { topic, partitions: [partition] })
  }
  return [...topics.values()]
}

export function flattenTopics(topics: readonly TopicPartitions[]): TopicPartition[] {
  return topics.flatMap(({ topic, partitions }) => partitions.map((partition) => ({ topic, partition })))
}
