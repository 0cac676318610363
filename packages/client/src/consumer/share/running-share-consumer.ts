import { abortedError, type ConsumerRecord, type TopicPartition } from '@tidemark/shared'
import type { CallOptions } from '../../async/signals.ts'
import { restate } from '../../cluster/broker-error.ts'
import { closedError } from '../../network/connection-pool.ts'
import type { ConsumerHealth } from '../api/consumer.ts'
import { healthOf } from '../engine/health.ts'
import type { Outlet } from './outlet.ts'
import type { PollOutlet } from './poll-outlet.ts'
import type {
  ShareConsumer,
  ShareConsumerEvents,
  ShareConsumerMetrics,
  ShareDelivery,
  SharePollOptions,
  SharePullConsumer,
} from './share-consumer.ts'
import type { ShareEngine } from './share-engine.ts'

/** Kafka's default. The broker does not tell a member the group's own. */
const SESSION_TIMEOUT_MS = 45_000

/** The `ShareConsumer` interface over an engine. */
export class RunningShareConsumer implements ShareConsumer {
  readonly closed: Promise<void>
  readonly #engine: ShareEngine<Outlet>

  constructor(engine: ShareEngine<Outlet>) {
    this.#engine = engine
    this.closed = engine.lifecycle.outcome(engine.lifecycle.settings.owner === 'sharePullConsumer')
  }

  assignment(): TopicPartition[] {
    return this.#engine.lifecycle.state === 'closed' ? [] : this.#engine.assignment
  }

  pause(): void {
    this.#engine.paused = true
  }

  resume(): void {
    this.#engine.paused = false
    this.#engine.sessions.wake()
  }

  on<Name extends keyof ShareConsumerEvents>(
    event: Name,
    listener: (event: ShareConsumerEvents[Name]) => unknown,
  ): () => void {
    return this.#engine.lifecycle.events.on(event, listener)
  }

  health(): ConsumerHealth {
    const { lifecycle, membership } = this.#engine
    const { confirmedAtMs, lastError, joined } = membership
    const sinceHeartbeatMs = confirmedAtMs === null ? null : lifecycle.clock.monotonic() - confirmedAtMs
    const isLost = (sinceHeartbeatMs ?? 0) > SESSION_TIMEOUT_MS
    return healthOf(lifecycle, {
      lost: isLost ? (lastError?.message ?? 'The session has run out') : null,
      isStable: joined,
      sinceHeartbeatMs,
      stalls: this.#engine.stalls(),
    })
  }

  metrics(): ShareConsumerMetrics {
    const { throughput, sessions, totals, verdicts, outlet } = this.#engine
    const unfinished = sessions.lots.reduce(
      (sum, { holds }) => sum + holds.filter(({ state }) => state === 'open').length,
      0,
    )
    return {
      records: throughput.records,
      bytes: throughput.bytes,
      ...throughput.rates(),
      fetches: sessions.fetches,
      bufferedBytes: sessions.sizeBytes,
      ...totals,
      handlers: { ...verdicts.counts, running: outlet.inHand.size, unfinished },
    }
  }

  /** From inside a handler it only begins the close, which would otherwise wait for its own caller. */
  close({ signal }: CallOptions = {}): Promise<void> {
    const { lifecycle, outlet } = this.#engine
    const isInside = outlet.callerIsInside
    const finished = lifecycle.close(signal)
    return isInside ? Promise.resolve() : finished
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }
}

type Delivery = ShareDelivery<ConsumerRecord<unknown, unknown>>

export class RunningSharePullConsumer
  extends RunningShareConsumer
  implements SharePullConsumer<unknown, unknown>
{
  readonly #engine: ShareEngine<PollOutlet>

  constructor(engine: ShareEngine<PollOutlet>) {
    super(engine)
    this.#engine = engine
  }

  async poll(options?: SharePollOptions): Promise<Delivery[]> {
    const { lifecycle, outlet } = this.#engine
    if (lifecycle.closing.aborted) throw lifecycle.failure ?? closedError('consumer')
    const deliveries = await outlet.poll(options)
    if (deliveries.length === 0 && lifecycle.failure !== null) throw lifecycle.failure
    return deliveries
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Delivery> {
    const { lifecycle, outlet } = this.#engine
    while (!lifecycle.closing.aborted) yield* await outlet.take(1, Number.POSITIVE_INFINITY)
    if (lifecycle.failure !== null) throw lifecycle.failure
  }

  async flush({ signal }: CallOptions = {}): Promise<void> {
    const engine = this.#engine
    const answered = engine.sessions.lots.flatMap(({ holds }) =>
      holds.filter(({ state }) => state !== 'open'),
    )
    const awaited = [...answered, ...engine.verdicts.copying]
    await engine.lifecycle.changed.until(() => awaited.every(({ state }) => state === 'gone'), signal)
    if (signal?.aborted) throw abortedError(signal)
    const error = engine.unconfirmed
    engine.unconfirmed = null
    if (error !== null) throw restate(error, `Some records will be delivered again. ${error.message}`)
  }
}
