import type { ConsumerRecord } from '@tidemark/shared'
import type { Cluster } from '../cluster/cluster.ts'
import { type ConsumerSettings, joinsGroup } from '../consumer/api/consumer-options.ts'
import type { OwnTopics } from '../consumer/partition/delivery.ts'
import { createProducer, type Producer } from '../producer/producer.ts'
import type { ProducerRecord } from '../producer/producer-record.ts'
import { originOf, withRetryHeaders } from './headers.ts'
import type { RetryPolicy } from './retry-policy.ts'
import { deadLetterTopicName, REPLAY_DELAY_MS, retryTopicName, retryTopicPattern } from './topic-names.ts'

/** How long a copy is kept once it is due: what an outage of the group may last. */
const RETENTION_MS = 14 * 24 * 3_600_000
/** Well above Kafka's default of 1 MiB, so that a record which only just fitted has room for its headers. */
const MAX_MESSAGE_BYTES = 8 * 1024 * 1024

/** One failure of a record. */
export interface Failure {
  readonly attempts: number
  /** Null for a dead letter. */
  readonly delayMs: number | null
  readonly error: string
}

/** A topic that must exist before the consumer joins. */
export interface RequiredTopic {
  readonly topic: string
  readonly config: Record<string, string | number>
}

/** A group's retry and dead-letter topics, as one consumer reads and writes them. */
export class RetryTopics {
  readonly groupId: string
  readonly subscription: OwnTopics
  readonly #cluster: Cluster
  readonly #sources: readonly (string | RegExp)[]
  readonly #deadLetterTopic: string
  readonly #delaysMs: readonly number[]
  readonly #producer: Producer

  constructor(cluster: Cluster, consumer: ConsumerSettings, policy: RetryPolicy, deadLetterTopic?: string) {
    const { groupId } = consumer
    const member = joinsGroup(consumer)
    this.groupId = groupId
    this.#cluster = cluster
    this.#sources = [consumer.topics ?? []].flat()
    this.#deadLetterTopic = deadLetterTopic ?? deadLetterTopicName(groupId)
    this.#delaysMs = member
      ? [...new Set([REPLAY_DELAY_MS, ...(policy.via === 'topic' ? policy.delaysMs : [])])]
      : []
    this.#producer = createProducer(cluster, { autoCreateTopics: false, closeTimeoutMs: 0 })
    this.subscription = {
      names: this.#delaysMs.map((delayMs) => this.topicFor(delayMs)),
      // The pattern keeps a delay's topic draining after the delay has left the options.
      pattern: member ? retryTopicPattern(groupId) : null,
      excluded: [this.#deadLetterTopic],
    }
  }

  required(): RequiredTopic[] {
    return [...this.#delaysMs, null].map((delayMs) => ({
      topic: this.topicFor(delayMs),
      config: {
        'cleanup.policy': 'delete',
        'retention.ms': (delayMs ?? 0) + RETENTION_MS,
        'max.message.bytes': MAX_MESSAGE_BYTES,
      },
    }))
  }

  /** The dead-letter topic for null. */
  topicFor(delayMs: number | null): string {
    return delayMs === null ? this.#deadLetterTopic : retryTopicName(this.groupId, delayMs)
  }

  /** Null unless `topic` is one of this group's retry topics, the only place where retry headers are trusted. */
  delayOf(topic: string): number | null {
    const digits = this.subscription.pattern?.exec(topic)?.[1]
    return digits === undefined ? null : Number(digits)
  }

  /** Whether this consumer's handler is meant for records of `topic`. */
  isSource(topic: string): boolean {
    if (this.delayOf(topic) !== null) return false
    return this.#sources.some((source) =>
      typeof source === 'string' ? source === topic : topic.search(source) >= 0,
    )
  }

  /** Resolves once every in-sync replica has the copy. */
  async write(record: ConsumerRecord, failure: Failure): Promise<void> {
    const copy = copyOf(record, this.groupId, failure, this.#cluster.clock.now())
    await this.#producer.send({ ...copy, topic: this.topicFor(failure.delayMs) })
  }

  /** Copies still unsent belong to unfinished records, which will be delivered again. */
  async close(): Promise<void> {
    await this.#producer.close().catch(() => undefined)
  }
}

/** The copy gets a fresh timestamp from the producer: an old one could put it past retention at once. */
export function copyOf(
  record: ConsumerRecord,
  groupId: string,
  { attempts, delayMs, error }: Failure,
  nowMs: number,
): Omit<ProducerRecord, 'topic'> {
  const dueAtMs = delayMs === null ? null : nowMs + delayMs
  const headers = withRetryHeaders(record.headers, {
    groupId,
    origin: originOf(record),
    attempts,
    dueAtMs,
    error,
  })
  return { key: record.key, value: record.value, headers }
}
