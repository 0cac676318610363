import { KafkaError, messageOf, type TopicPartition } from '@tidemark/shared'
import { describeGroup } from '../admin/groups.ts'
import type { Cluster } from '../cluster/cluster.ts'

/** How long a deploy may leave the group without a member for a topic. */
const GRACE_MS = 5 * 60_000
const VIEW_LIFE_MS = 5000
const WAIT_FOR_VIEW_MS = 200
const WAIT_FOR_MEMBER_MS = 1000

/** What becomes of a stray copy. */
export type StrayStep =
  | { readonly action: 'wait'; readonly delayMs: number }
  | { readonly action: 'pass-on'; readonly to: TopicPartition }
  | { readonly action: 'dead-letter' }

/**
 * Finds a member for a copy whose source this member does not consume, as in a deploy that changes `topics`.
 * The copy is passed on to a retry partition of a member that does. Until there is one, it waits unfinished.
 */
export class StrayCopies {
  readonly #cluster: Cluster
  readonly #groupId: string
  readonly #delayOf: (topic: string) => number | null
  readonly #signal: AbortSignal
  /** By source topic, since when no member has been seen with it, and when that was last so. */
  readonly #unread = new Map<string, { sinceMs: number; atMs: number }>()
  #assignments: readonly (readonly TopicPartition[])[] = []
  #seenAtMs = -Infinity
  #asking = false

  constructor(
    cluster: Cluster,
    groupId: string,
    delayOf: (topic: string) => number | null,
    signal: AbortSignal,
  ) {
    this.#cluster = cluster
    this.#groupId = groupId
    this.#delayOf = delayOf
    this.#signal = signal
  }

  next(origin: TopicPartition): StrayStep {
    const nowMs = this.#cluster.clock.monotonic()
    if (nowMs - this.#seenAtMs > VIEW_LIFE_MS) {
      if (!this.#asking) void this.#ask()
      return { action: 'wait', delayMs: WAIT_FOR_VIEW_MS }
    }
    const readers = this.#assignments.filter((held) => held.some(({ topic }) => topic === origin.topic))
    if (readers.length === 0) return this.#withoutReader(origin.topic, nowMs)
    this.#unread.delete(origin.topic)
    // The copy is due, so it goes where it queues behind the shortest delay.
    const delayOf = ({ topic }: TopicPartition): number => this.#delayOf(topic) ?? Infinity
    const held = readers.flat().filter((partition) => delayOf(partition) < Infinity)
    const shortest = Math.min(...held.map(delayOf))
    const best = held.filter((partition) => delayOf(partition) === shortest)
    const to = best[origin.partition % best.length]
    return to === undefined ? { action: 'wait', delayMs: WAIT_FOR_MEMBER_MS } : { action: 'pass-on', to }
  }

  #withoutReader(topic: string, nowMs: number): StrayStep {
    const last = this.#unread.get(topic)
    const sinceMs = last !== undefined && nowMs - last.atMs < GRACE_MS ? last.sinceMs : nowMs
    this.#unread.set(topic, { sinceMs, atMs: nowMs })
    return nowMs - sinceMs < GRACE_MS
      ? { action: 'wait', delayMs: WAIT_FOR_MEMBER_MS }
      : { action: 'dead-letter' }
  }

  async #ask(): Promise<void> {
    const cluster = this.#cluster
    this.#asking = true
    try {
      const { members } = await describeGroup(cluster, this.#groupId, { signal: this.#signal })
      this.#assignments = members.map(({ assignment }) => assignment)
    } catch (err) {
      cluster.logger.debug({ err }, `Could not look for a member to take a retry: ${messageOf(err)}`)
      this.#assignments = []
      // An outage says nothing about the members.
      if (err instanceof KafkaError && err.retriable) this.#unread.clear()
    }
    this.#seenAtMs = cluster.clock.monotonic()
    this.#asking = false
  }
}
