import { KafkaError, partitionKey, type TopicPartition } from '@tidemark/shared'
import type { Cluster } from '../../cluster/cluster.ts'
import { isGroupLog, looksLikeCopyTopic } from '../../retry/topic-names.ts'
import { TopicSurvey } from '../../retry/topic-survey.ts'

/** Topics that a delivery layer reads for itself, beside the program's. They start and reset at earliest. */
export interface OwnTopics {
  /** Finds them, and from then on calls `onChange` when there may be more. */
  start(signal: AbortSignal, onChange: () => void): Promise<void>
  /** Those that exist now. */
  names(): readonly string[]
  has(topic: string): boolean
  /** Whether the program's patterns must not match the topic: the dead-letter topic, for example. */
  excludes(topic: string): boolean
  stop(): void
}

export interface TopicChoice {
  names: readonly string[]
  patterns: readonly RegExp[]
  own: OwnTopics | null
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
  #survey: TopicSurvey | undefined

  constructor(cluster: Cluster, choice: TopicChoice) {
    this.#cluster = cluster
    this.#choice = choice
  }

  /** Throws if the cluster cannot be reached or a named topic does not exist. */
  async start(signal: AbortSignal, onChange: () => void): Promise<void> {
    const cluster = this.#cluster
    const { names, patterns, own } = this.#choice
    await cluster.requireTopics(names, { signal, fresh: true })
    if (patterns.length > 0) await cluster.reload('all', { signal })
    await own?.start(signal, onChange)
    signal.throwIfAborted()
    if (patterns.length > 0)
      this.#survey = new TopicSurvey(cluster, (topic) => this.#match(topic) === 'unless-copies', onChange)
    await this.#survey?.look(signal)
    signal.throwIfAborted()
    for (const name of this.topics()) {
      const topic = cluster.metadata.topic(name)
      if (topic !== undefined) this.#atStart.set(name, { id: topic.id, count: topic.partitions.length })
    }
    this.#unwatch = cluster.watch(
      () => (patterns.length > 0 ? 'all' : [...names, ...this.alsoWatched]),
      () => {
        void this.#survey?.look()
        onChange()
      },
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
    const { names, patterns, own } = this.#choice
    const matched = (patterns.length === 0 ? [] : this.#cluster.metadata.topics())
      .filter(({ name, internal }) => !internal && this.#takes(name))
      .map(({ name }) => name)
    return [...new Set([...names, ...matched, ...(own?.names() ?? [])])].sort()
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
    this.#survey?.stop()
    this.#choice.own?.stop()
  }

  /** An empty topic joins with its first record, and is then new, so it is read from its start. */
  #takes(topic: string): boolean {
    const match = this.#match(topic)
    if (match !== 'unless-copies') return match === 'yes'
    const contents = this.#survey?.contentsOf(topic)
    return contents === 'others' || contents === 'mixed'
  }

  /** Some group's copies would reach the program as new records. Only a pattern that says "dlq" wants any. */
  #match(topic: string): 'yes' | 'no' | 'unless-copies' {
    const { names, patterns, own } = this.#choice
    const matching = patterns.filter((pattern) => matches(pattern, topic))
    if (matching.length === 0 || own?.has(topic) || own?.excludes(topic) || isGroupLog(topic)) return 'no'
    if (!looksLikeCopyTopic(topic) || names.includes(topic)) return 'yes'
    return topic.endsWith('.dlq') && matching.some(({ source }) => /dlq/i.test(source))
      ? 'yes'
      : 'unless-copies'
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
