import { KafkaError, partitionKey, type TopicPartition } from '@tidemark/shared'
import type { Cluster } from '../../cluster/cluster.ts'

export interface TopicChoice {
  names: readonly string[]
  patterns: readonly RegExp[]
  /** Topics that `patterns` must not match. */
  excluded: readonly string[]
}

/** Turns names and patterns into the topics that exist now, and tells when they change. */
export class Subscription {
  readonly #cluster: Cluster
  readonly #choice: TopicChoice
  /** The partition counts at start, by topic name and id. */
  readonly #atStart = new Map<string, { id: string | null; count: number }>()
  /** The topics of other members, which a group's leader must watch too. */
  alsoWatched: readonly string[] = []
  #unwatch: (() => void) | undefined

  constructor(cluster: Cluster, choice: TopicChoice) {
    this.#cluster = cluster
    this.#choice = choice
  }

  /** Throws if the cluster cannot be reached or a named topic does not exist. */
  async start(signal: AbortSignal, onChange: () => void): Promise<void> {
    const cluster = this.#cluster
    const { names, patterns } = this.#choice
    await cluster.requireTopics(names, { signal, fresh: true })
    if (patterns.length > 0) await cluster.reload('all', { signal })
    signal.throwIfAborted()
    for (const name of this.topics()) {
      const topic = cluster.metadata.topic(name)
      if (topic !== undefined) this.#atStart.set(name, { id: topic.id, count: topic.partitions.length })
    }
    this.#unwatch = cluster.watch(
      () => (patterns.length > 0 ? 'all' : [...names, ...this.alsoWatched]),
      onChange,
    )
  }

  /** Throws if one of these partitions is beyond its topic's last. */
  require(partitions: readonly TopicPartition[]): void {
    for (const { topic, partition } of partitions) {
      const count = this.#atStart.get(topic)?.count ?? 0
      if (partition < count) continue
      const message = `Partition ${partition} of topic "${topic}" does not exist; the topic has ${count}`
      throw new KafkaError('UNKNOWN_TOPIC_OR_PARTITION', message, { topic, partition, retriable: false })
    }
  }

  /** Sorted. A named topic stays in the list while it is missing. */
  topics(): string[] {
    const { names, patterns, excluded } = this.#choice
    const matched = (patterns.length === 0 ? [] : this.#cluster.metadata.topics())
      .filter(({ name, internal }) => !internal && !excluded.includes(name))
      .map(({ name }) => name)
      .filter((name) => patterns.some((pattern) => matches(pattern, name)))
    return [...new Set([...names, ...matched])].sort()
  }

  partitions(): TopicPartition[] {
    return this.topics().flatMap(
      (topic) =>
        this.#cluster.metadata.topic(topic)?.partitions.map(({ partition }) => ({ topic, partition })) ?? [],
    )
  }

  /** Whether the partition came into being after the consumer started, so that all of it is news. */
  isNew({ topic, partition }: TopicPartition): boolean {
    const before = this.#atStart.get(topic)
    if (before === undefined || partition >= before.count) return true
    return before.id !== (this.#cluster.metadata.topic(topic)?.id ?? before.id)
  }

  stop(): void {
    this.#unwatch?.()
  }
}

/** Unlike `test`, `search` keeps no state between calls for a pattern with the g flag. */
export function matches(pattern: RegExp, topic: string): boolean {
  return topic.search(pattern) >= 0
}

export function without(all: readonly TopicPartition[], some: readonly TopicPartition[]): TopicPartition[] {
  const keys = new Set(some.map(partitionKey))
  return all.filter((partition) => !keys.has(partitionKey(partition)))
}
