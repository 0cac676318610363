import { KafkaError, type Position, partitionKey, type TopicPartition } from '@tidemark/shared'
import { type ListedOffset, type LogPoint, listOffsets } from '../../cluster/list-offsets.ts'
import type { ConsumerContext } from '../api/context.ts'
import { fetchGroupOffsets } from '../commit/group-offsets.ts'
import type { PositionStore } from '../commit/position-store.ts'
import type { OwnTopics, Subscription } from '../group/subscription.ts'

/** A start that was looked up, with the leader epoch of that time. */
export type FoundStart = Pick<ListedOffset, 'offset' | 'leaderEpoch'>

export function isFound(start: LogPoint | FoundStart): start is FoundStart {
  return typeof start === 'object' && 'offset' in start
}

/**
 * Where a partition with no stored position starts. Every start at the end of a log is stored at once. So if the
 * group had positions when this consumer was made, a partition without one is younger than the group, and all of
 * it is news.
 */
export class StartPoints {
  /** Why `survey` last failed to load the stored positions. */
  surveyError: KafkaError | null = null
  readonly #context: ConsumerContext
  readonly #subscription: Subscription
  readonly #ownTopics: OwnTopics | null
  /** Starts that depend on when they are looked up. Looking again after a rebalance would skip records. */
  readonly #found = new Map<string, FoundStart>()
  readonly #startedTopics = new Set<string>()

  constructor(context: ConsumerContext, subscription: Subscription, ownTopics: OwnTopics | null) {
    this.#context = context
    this.#subscription = subscription
    this.#ownTopics = ownTopics
  }

  /** Learns, before joining, whether the group has started. If not, every partition's end is noted now. */
  async survey(store: PositionStore, signal: AbortSignal): Promise<void> {
    const { cluster, settings } = this.#context
    const { startFrom, topics, groupId, offsetStore, isolation } = settings
    const places = this.#subscription.partitions().filter(({ topic }) => !this.isOwnTopic(topic))
    if (startFrom !== 'latest' || topics === undefined || places.length === 0) return
    // Other members' open transactions would hold up a stable read, and any position will do here.
    const load = (attempt: AbortSignal): Promise<Position[]> =>
      (offsetStore
        ? store.load(places, attempt)
        : fetchGroupOffsets(cluster, groupId, places, { signal: attempt })
      ).catch((error: unknown) => {
        if (!attempt.aborted && error instanceof KafkaError) this.surveyError = error
        throw error
      })
    const stored = await cluster.retry('load the stored positions', load, { signal, timeoutMs: Infinity })
    for (const { topic } of stored) this.#startedTopics.add(topic)
    const queries = places
      .filter(({ topic }) => !this.#hasStarted(topic))
      .map((place) => ({ ...place, at: startFrom }))
    // A partition that has no leader now must not keep the others from starting; its owner asks again.
    const ends = await listOffsets(cluster, queries, { isolation, signal }).catch(() => [])
    for (const end of ends) this.remember(end, end.offset > 0n ? end : { offset: 0n, leaderEpoch: null })
  }

  /** Whether the delivery layer reads the topic for itself. */
  isOwnTopic(topic: string): boolean {
    return this.#ownTopics?.has(topic) ?? false
  }

  /** Throws under `startFrom: 'fail'`. */
  of(place: TopicPartition): LogPoint | FoundStart {
    const { startFrom, groupId } = this.#context.settings
    const { topic, partition } = place
    if (this.isOwnTopic(topic) || this.#subscription.isNew(place) || this.#hasStarted(topic))
      return 'earliest'
    const key = partitionKey(place)
    if (startFrom !== 'fail') return this.#found.get(key) ?? startFrom
    const message = `Group "${groupId}" has no stored position for ${key}, and startFrom is 'fail'`
    throw new KafkaError('NO_OFFSET', message, { groupId, topic, partition })
  }

  remember(place: TopicPartition, start: FoundStart): void {
    this.#found.set(partitionKey(place), start)
  }

  /** A topic that is newly named starts afresh. One that a pattern has come to match appeared while the group ran. */
  #hasStarted(topic: string): boolean {
    const named = [this.#context.settings.topics].flat().includes(topic)
    return named ? this.#startedTopics.has(topic) : this.#startedTopics.size > 0
  }
}
