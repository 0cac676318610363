// Replayed dead letters come through the group's topic for replays. A member subscribes to that only while it holds some:
// the broker spreads members over all subscribed partitions, so empty ones would leave members without work.
import { type ConsumerRecord, messageOf, partitionKey, sleep } from '@tidemark/shared'
import { shareOffsets } from '../../admin/share-groups.ts'
import { listOffsets } from '../../cluster/list-offsets.ts'
import { originalOf, readRetryHeaders } from '../../retry/headers.ts'
import type { RetryTopics } from '../../retry/retry-topics.ts'
import { copyTopicNames, REPLAY_DELAY_MS } from '../../retry/topic-names.ts'
import type { OwnTopics } from '../group/subscription.ts'
import type { ShareContext } from './share-context.ts'

const LOOK_EVERY_MS = 5000

export class Replays implements OwnTopics {
  readonly #context: ShareContext
  readonly #topics: RetryTopics
  readonly #startsAtEarliest: boolean
  #pending = false
  /** The ends of the topic's logs when the group was last seen to have reached them. */
  #reached: string | null = null

  constructor(context: ShareContext, topics: RetryTopics, startsAtEarliest: boolean) {
    this.#context = context
    this.#topics = topics
    this.#startsAtEarliest = startsAtEarliest
  }

  async start(signal: AbortSignal): Promise<void> {
    const { cluster, settings } = this.#context
    await cluster.reload(copyTopicNames(settings.groupId, REPLAY_DELAY_MS), { signal })
  }

  /** Calls `onChange` when replays have come or are done, until the consumer closes. */
  async watch(signal: AbortSignal, onChange: () => void): Promise<void> {
    await this.#look(signal)
    void this.#keepLooking(onChange)
  }

  names(): string[] {
    return this.#pending ? [this.name] : []
  }

  has(topic: string): boolean {
    return topic === this.name
  }

  excludes(topic: string): boolean {
    return this.#topics.excludes(topic)
  }

  /** It stops with its consumer. */
  stop(): void {}

  /** The record that a replayed copy was made from, or null if it is not one of this group's. */
  restore(copy: ConsumerRecord): ConsumerRecord | null {
    const state = readRetryHeaders(copy.headers)
    return state?.groupId === this.#context.settings.groupId ? originalOf(copy, state.origin) : null
  }

  get name(): string {
    return this.#topics.topicFor(REPLAY_DELAY_MS)
  }

  async #keepLooking(onChange: () => void): Promise<void> {
    const { clock, closing } = this.#context
    while (!closing.aborted) {
      await sleep(clock, LOOK_EVERY_MS, closing).catch(() => undefined)
      const before = this.#pending
      await this.#look(closing)
      if (before !== this.#pending) onChange()
    }
  }

  async #look(signal: AbortSignal): Promise<void> {
    const { cluster, logger, settings } = this.#context
    const { groupId } = settings
    const topic = this.name
    const { id, partitions = [] } = cluster.metadata.topic(topic) ?? {}
    if (signal.aborted || partitions.length === 0) return
    const offsetsAt = (at: 'earliest' | 'latest'): ReturnType<typeof listOffsets> =>
      listOffsets(
        cluster,
        partitions.map(({ partition }) => ({ topic, partition, at })),
        { signal, isolation: 'read_committed', timeoutMs: LOOK_EVERY_MS },
      )
    try {
      const ends = await offsetsAt('latest')
      const mark = [id, ...ends.map(({ offset }) => offset)].join()
      if (mark === this.#reached) return
      const stored = new Map(
        (await shareOffsets(cluster, groupId, { signal })).map((each) => [partitionKey(each), each]),
      )
      const starts = await offsetsAt('earliest')
      this.#pending = ends.some((end, index) => {
        const { nextOffset } = stored.get(partitionKey(end)) ?? {}
        // A group that starts at the end has to begin this topic before the first replay, or it would skip that.
        if (nextOffset === undefined && !this.#startsAtEarliest) return true
        return (starts[index]?.offset ?? 0n) < end.offset && (nextOffset ?? 0n) < end.offset
      })
      this.#reached = this.#pending ? null : mark
    } catch (err) {
      if (!signal.aborted)
        logger.warn({ groupId, err }, `Could not look for replayed dead letters: ${messageOf(err)}`)
    }
  }
}
