import { type KafkaError, partitionKey, type TopicPartition } from '@tidemark/shared'
import type { Stall } from '../api/consumer.ts'
import { summary } from '../engine/stall-watch.ts'
import { type HoldUp, seconds } from '../partition/delivery.ts'
import type { Hold, Lot, SharePartition } from './lot.ts'
import type { ShareContext } from './share-context.ts'
import { Withheld } from './withheld.ts'

/** What is known to be failing is reported after this long. */
const FAILING_MS = 5000

/** Names the partitions of which this member holds records or cannot fetch any, and gets none finished. */
export class ShareStalls {
  readonly withheld: Withheld
  readonly #context: ShareContext
  readonly #advancedAtMs = new Map<string, number>()
  readonly #fetchFailures = new Map<string, { place: SharePartition; sinceMs: number; error: KafkaError }>()
  #reported = new Set<string>()

  constructor(context: ShareContext, mostLocks: number) {
    this.withheld = new Withheld(context, mostLocks)
    this.#context = context
  }

  get fetchError(): KafkaError | null {
    return [...this.#fetchFailures.values()][0]?.error ?? null
  }

  advanced(place: SharePartition): void {
    this.#advancedAtMs.set(partitionKey(place), this.#context.clock.monotonic())
  }

  fetched(place: SharePartition, error: KafkaError | null): void {
    if (error === null && this.#fetchFailures.size === 0) return
    const key = partitionKey(place)
    const { sinceMs = this.#context.clock.monotonic() } = this.#fetchFailures.get(key) ?? {}
    if (error === null) this.#fetchFailures.delete(key)
    else this.#fetchFailures.set(key, { place, sinceMs, error })
  }

  forget(place: SharePartition): void {
    this.#fetchFailures.delete(partitionKey(place))
    this.#advancedAtMs.delete(partitionKey(place))
  }

  /** It logs those that are new. `outage` is why the consumer as a whole holds back. */
  look(lots: readonly Lot[], outage: HoldUp | null): Stall[] {
    const { clock, logger, settings } = this.#context
    const nowMs = clock.monotonic()
    const stalls = new Map<string, Stall>()
    const consider = ({ topic, partition }: TopicPartition, sinceMs: number, holdUp: HoldUp): void => {
      const key = partitionKey({ topic, partition })
      const limitMs = Math.min(settings.stallTimeoutMs, holdUp.failing ? FAILING_MS : Infinity)
      if (nowMs - sinceMs < limitMs || stalls.has(key)) return
      const reason = `${key} has not advanced for ${seconds(nowMs - sinceMs)}: ${holdUp.reason}`
      stalls.set(key, { topic, partition, cause: holdUp.cause, reason })
    }
    for (const { place, holds, acquiredAtMs } of lots) {
      const hold = holds.find(({ trouble }) => trouble?.failing) ?? (holds[0] as Hold)
      const sinceMs = Math.max(acquiredAtMs, this.#advancedAtMs.get(partitionKey(place)) ?? 0)
      consider(place, sinceMs, outage ?? this.#holdUpOf(hold))
    }
    for (const { place, sinceMs, error } of this.#fetchFailures.values())
      consider(place, sinceMs, { cause: 'fetch', reason: error.message, failing: true })
    for (const { place, sinceMs, holdUp } of this.withheld.found) consider(place, sinceMs, holdUp)
    const news = [...stalls].flatMap(([key, stall]) => (this.#reported.has(key) ? [] : stall))
    this.#reported = new Set(stalls.keys())
    if (news.length > 0) logger.warn({ groupId: settings.groupId, stalls: news }, summary(news))
    return [...stalls.values()]
  }

  #holdUpOf({ state, trouble, context, offset }: Hold): HoldUp {
    const what = `the record at offset ${offset}`
    if (state !== 'open')
      return { cause: 'commit', reason: `the acknowledgement of ${what} is not confirmed` }
    if (trouble !== null) return trouble
    if (this.#context.settings.owner === 'sharePullConsumer')
      return {
        cause: 'program',
        reason: `the program has not ${context ? 'acknowledged' : 'polled for'} ${what}`,
      }
    return {
      cause: 'handler',
      reason: context ? `the handler is still busy with ${what}` : `${what} waits for a free handler`,
    }
  }
}
