import {
  abortedError,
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
import { joinsGroup } from '../api/consumer-options.ts'
import { membershipLost } from '../commit/committer.ts'
import { checkEach, partitionProblem } from '../commit/position-checks.ts'
import type { ConsumerEngine } from './engine.ts'
import { placesOf, type Tenure } from './holdings.ts'

/** The `Consumer` interface over an engine. Each kind of consumer extends it with its way of delivering. */
export class EngineConsumer<Events extends ConsumerEvents = ConsumerEvents> implements Consumer<Events> {
  readonly closed: Promise<void>
  readonly #engine: ConsumerEngine

  constructor(engine: ConsumerEngine) {
    this.#engine = engine
    this.closed = engine.finished.then(() => {
      if (engine.failure !== null) throw engine.failure
    })
    // The failure is also logged and emitted, so a program need not await this.
    this.closed.catch(() => undefined)
  }

  assignment(): TopicPartition[] {
    return placesOf(this.#engine.parts.holdings.all())
  }

  pause(partitions: TopicPartition[] = this.assignment()): void {
    const { holdings } = this.#engine.parts
    checkEach('pause', partitions, partitionProblem)
    const tenures = partitions.map((partition) => holdings.require('pause', partition))
    for (const tenure of tenures) holdings.hold(tenure, 'user')
  }

  /** A partition that was revoked since it was paused needs no resuming, so that is no error. */
  resume(partitions: TopicPartition[] = this.assignment()): void {
    const { holdings } = this.#engine.parts
    checkEach('resume', partitions, partitionProblem)
    for (const tenure of partitions.flatMap((partition) => holdings.find(partition) ?? []))
      holdings.lift(tenure, 'user')
  }

  paused(): TopicPartition[] {
    return placesOf(this.#engine.parts.holdings.all().filter(({ holds }) => holds.has('user')))
  }

  async seek(partition: TopicPartition, to: SeekTarget, { signal }: CallOptions = {}): Promise<void> {
    this.#requireOpen()
    if (signal?.aborted) throw abortedError(signal)
    await this.#engine.parts.positioner.seek(partition, to, signal)
  }

  async committed(
    partitions: TopicPartition[] = this.assignment(),
    { signal }: CallOptions = {},
  ): Promise<Position[]> {
    const { cluster, clock, parts, hurry } = this.#engine
    this.#requireOpen()
    checkEach('read the committed positions', partitions, partitionProblem)
    const unique = [...new Map(partitions.map((place) => [partitionKey(place), place])).values()]
    if (unique.length === 0) return []
    const stored = await within(clock, Number.POSITIVE_INFINITY, [signal, hurry], (either) =>
      cluster.retry('read the committed positions', (attempt) => parts.store.load(unique, attempt), {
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
      this.#engine.parts.committer.explicit(positions, { retries: true, signal }, done)
    })
  }

  commitAsync(positions?: Position[], done?: (error: KafkaError | null) => void): void {
    if (done !== undefined && typeof done !== 'function')
      throw invalidArgument('Cannot commit: the second argument of commitAsync must be a function')
    const { events, parts, state } = this.#engine
    let sent = positions ?? []
    const settle = (error: KafkaError | null): void => {
      if (done !== undefined) events.call('The callback of commitAsync', () => done(error))
      else if (error !== null) parts.committer.report(sent, error)
    }
    if (state === 'closed') inMicrotask(() => settle(closedError('consumer')))
    else sent = parts.committer.explicit(positions, { retries: false }, settle)
  }

  on<Name extends keyof Events & string>(
    event: Name,
    listener: (event: Events[Name]) => unknown,
  ): () => void {
    return this.#engine.events.widen<Events>([]).on(event, listener)
  }

  health(): ConsumerHealth {
    const { state, failure, parts, standingDown } = this.#engine
    const { state: membership, sinceHeartbeatMs, lastError } = parts.membership.status()
    const unhealthy = (state: ConsumerHealth['state'], reason: string): ConsumerHealth => ({
      healthy: false,
      state,
      reason,
      sinceHeartbeatMs,
    })
    if (failure !== null) return unhealthy('failed', failure.message)
    if (state === 'closing' || state === 'closed') return unhealthy(state, `The consumer is ${state}`)
    if (standingDown) return unhealthy('lost', 'The program has stopped polling')
    if (membership === 'lost') return unhealthy('lost', lastError?.message ?? 'The session has run out')
    const { trouble } = this.#engine.fetcher
    if (trouble !== null) return unhealthy('stalled', trouble.message)
    return {
      healthy: true,
      state: membership === 'stable' ? 'consuming' : 'rebalancing',
      reason: null,
      sinceHeartbeatMs,
    }
  }

  metrics(): ConsumerMetrics {
    const { fetcher, parts, rebalances } = this.#engine
    const { records, bytes, fetches } = fetcher.throughput
    const { commits, failedCommits } = parts.committer
    const partitions = this.assignment().map((place) => metricsOf(parts.holdings.require('measure', place)))
    return {
      records,
      bytes,
      ...fetcher.throughput.rates(),
      fetches,
      commits,
      failedCommits,
      rebalances,
      bufferedBytes: fetcher.budget.usedBytes,
      lag: partitions.reduce((sum, { lag }) => sum + (lag ?? 0n), 0n),
      partitions,
    }
  }

  groupMetadata(): GroupMetadata {
    const { settings, parts } = this.#engine
    const { groupId, instanceId = null } = settings
    const { identity } = parts.membership
    this.#requireOpen()
    if (identity === null && joinsGroup(settings))
      throw membershipLost(groupId, parts.membership.status().lastError)
    if (this.#engine.forfeit !== null) throw this.#engine.forfeit
    return {
      groupId,
      memberId: identity?.memberId ?? null,
      generation: identity?.generation ?? null,
      instanceId,
    }
  }

  close(options?: CallOptions): Promise<void> {
    return this.#engine.close(options)
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  /** A closing consumer still commits: that is what its drain and `onRevoked` are for. */
  #requireOpen(): void {
    if (this.#engine.state === 'closed') throw closedError('consumer')
  }
}

function metricsOf({ topic, partition, lease, reader, stored, holds }: Tenure): PartitionMetrics {
  const nextOffset = reader?.position('explicit')?.nextOffset ?? lease?.nextOffset ?? null
  const endOffset = lease?.endOffset ?? null
  const lag = nextOffset === null || endOffset === null ? null : endOffset - nextOffset
  return {
    topic,
    partition,
    nextOffset,
    committed: stored?.nextOffset ?? null,
    endOffset,
    lag: lag !== null && lag < 0n ? 0n : lag,
    paused: holds.has('user'),
  }
}
