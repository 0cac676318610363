import {
  abortedError,
  comparePartitions,
  inMicrotask,
  invalidArgument,
  type KafkaError,
  type Position,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import type { CallOptions } from '../../async/signals.ts'
import { within } from '../../async/signals.ts'
import { closedError } from '../../network/connection-pool.ts'
import type {
  Consumer,
  ConsumerEvents,
  ConsumerHealth,
  ConsumerMetrics,
  GroupMetadata,
  PartitionMetrics,
  SeekTarget,
} from '../api/consumer.ts'
import { withJsonForm } from '../api/json-form.ts'
import { checkEach, partitionProblem } from '../commit/position-checks.ts'
import { placesOf } from '../partition/holdings.ts'
import type { OwnedPartition } from '../partition/owned-partition.ts'
import type { ConsumerEngine } from './engine.ts'
import { healthOf } from './health.ts'

/** The `Consumer` interface over an engine. Each kind of consumer extends it with its way of delivering. */
export class EngineConsumer<Events extends ConsumerEvents = ConsumerEvents> implements Consumer<Events> {
  readonly closed: Promise<void>
  readonly #engine: ConsumerEngine

  /** `toldOfFailure` is for a kind of consumer whose program gets a failure from its next call. */
  constructor(engine: ConsumerEngine, toldOfFailure: boolean) {
    this.#engine = engine
    this.closed = engine.lifecycle.outcome(toldOfFailure)
  }

  assignment(): TopicPartition[] {
    return placesOf(this.#engine.holdings.all())
  }

  pause(partitions: TopicPartition[] = this.assignment()): void {
    const { holdings } = this.#engine
    checkEach('pause', partitions, partitionProblem)
    const owners = partitions.map((partition) => holdings.require('pause', partition))
    for (const owner of owners) owner.pause('user')
  }

  /** A partition that was revoked since it was paused needs no resuming, so that is no error. */
  resume(partitions: TopicPartition[] = this.assignment()): void {
    const { holdings } = this.#engine
    checkEach('resume', partitions, partitionProblem)
    for (const owner of partitions.flatMap((partition) => holdings.find(partition) ?? []))
      owner.resume('user')
  }

  paused(): TopicPartition[] {
    return placesOf(this.#engine.holdings.all().filter((owner) => owner.pausedFor('user')))
  }

  async seek(partition: TopicPartition, to: SeekTarget, { signal }: CallOptions = {}): Promise<void> {
    this.#requireOpen()
    if (signal?.aborted) throw abortedError(signal)
    await this.#engine.positioner.seek(partition, to, signal)
  }

  async committed(
    partitions: TopicPartition[] = this.assignment(),
    { signal }: CallOptions = {},
  ): Promise<Position[]> {
    const { lifecycle, store } = this.#engine
    const { cluster, hurry } = lifecycle
    this.#requireOpen()
    checkEach('read the committed positions', partitions, partitionProblem)
    const unique = [...new Map(partitions.map((place) => [partitionKey(place), place])).values()]
    if (unique.length === 0) return []
    const stored = await within(cluster.clock, Number.POSITIVE_INFINITY, [signal, hurry], (either) =>
      cluster.retry('read the committed positions', (attempt) => store.load(unique, attempt), {
        signal: either,
      }),
    )
    const found = new Map(stored.map((position) => [partitionKey(position), position]))
    return unique
      .flatMap((place) => found.get(partitionKey(place)) ?? [])
      .filter((position) => !position.topicRecreated)
  }

  commitSync(positions?: Position[], { signal }: CallOptions = {}): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#requireOpen()
      if (signal?.aborted) throw abortedError(signal)
      const done = (error: KafkaError | null): void => (error === null ? resolve() : reject(error))
      this.#engine.gate.explicit(positions, { retries: true, signal }, done)
    })
  }

  commitAsync(positions?: Position[], done?: (error: KafkaError | null) => void): void {
    if (done !== undefined && typeof done !== 'function')
      throw invalidArgument('Cannot commit: the second argument of commitAsync must be a function')
    const { lifecycle, gate, committer } = this.#engine
    const { events, state } = lifecycle
    let sent = positions ?? []
    const settle = (error: KafkaError | null): void => {
      if (done !== undefined) events.call('The callback of commitAsync', () => done(error))
      else if (error !== null) committer.report(sent, error)
    }
    if (state === 'closed') inMicrotask(() => settle(closedError('consumer')))
    else sent = gate.explicit(positions, { retries: false }, settle)
  }

  on<Name extends keyof Events & string>(
    event: Name,
    listener: (event: Events[Name]) => unknown,
  ): () => void {
    return this.#engine.lifecycle.events.widen<Events>([]).on(event, listener)
  }

  health(): ConsumerHealth {
    const { lifecycle, member } = this.#engine
    const { state, sinceHeartbeatMs, lastError } = member.current.status()
    const expiry = state === 'lost' ? (lastError?.message ?? 'The session has run out') : null
    return healthOf(lifecycle, {
      lost: member.standingDown ? 'The program has stopped polling' : expiry,
      isStable: state === 'stable',
      sinceHeartbeatMs,
      stalls: lifecycle.state === 'running' ? this.#engine.stalls.look() : [],
    })
  }

  metrics(): ConsumerMetrics {
    const { fetcher, throughput, committer, holdings, budget, rebalances } = this.#engine
    const { records, bytes } = throughput
    const { commits, failedCommits } = committer
    const nowMs = this.#engine.lifecycle.cluster.clock.now()
    const partitions = holdings
      .all()
      .sort(comparePartitions)
      .map((owner) => metricsOf(owner, nowMs))
    return withJsonForm({
      records,
      bytes,
      ...throughput.rates(),
      fetches: fetcher.fetches,
      commits,
      failedCommits,
      rebalances,
      bufferedBytes: budget.usedBytes,
      lag: partitions.reduce((sum, { lag }) => sum + (lag ?? 0n), 0n),
      partitions,
    })
  }

  groupMetadata(): GroupMetadata {
    return this.#engine.groupMetadata()
  }

  close(options?: CallOptions): Promise<void> {
    return this.#engine.close(options)
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  /** A closing consumer still commits: that is what its drain and `onRevoked` are for. */
  #requireOpen(): void {
    if (this.#engine.lifecycle.state === 'closed') throw closedError('consumer')
  }
}

function metricsOf(owner: OwnedPartition, nowMs: number): PartitionMetrics {
  const { topic, partition, lease, reader, store } = owner
  const nextOffset = reader?.handedOffset ?? lease?.tracker.watermark ?? null
  const endOffset = lease?.buffer.endOffset ?? null
  const lag = nextOffset === null || endOffset === null ? null : endOffset - nextOffset
  const oldestMs = lease?.oldestTimestampMs ?? null
  const ageMs = oldestMs === null || oldestMs < 0 ? null : Math.max(0, nowMs - oldestMs)
  return withJsonForm({
    topic,
    partition,
    nextOffset,
    committed: store.position?.nextOffset ?? null,
    endOffset,
    lag: lag !== null && lag < 0n ? 0n : lag,
    recordAgeMs: oldestMs === null && lag !== null && lag <= 0n ? 0 : ageMs,
    paused: owner.pausedFor('user'),
  })
}
