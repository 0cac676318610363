// Keeps the leases' buffers filled, with at most one fetch in flight to each broker.
import { setMaxListeners } from 'node:events'
import {
  apis,
  ErrorCode,
  type FetchResponse,
  type FetchResponsePartitionData,
  formatAddress,
  type KafkaError,
  partitionKey,
  type Timer,
} from '@tidemark/shared'
import { asKafkaError, brokerError, isPassing } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Broker } from '../../cluster/metadata-cache.ts'
import { backoffMs } from '../../cluster/retry.ts'
import type { ConnectionPool } from '../../network/connection-pool.ts'
import { ByteBudget } from '../partition/byte-budget.ts'
import { type LeaseHost, type LeaseStart, PartitionLease } from '../partition/partition-lease.ts'
import { Throughput } from '../partition/throughput.ts'
import { fetchFailure } from './fetch-failure.ts'
import { isDrained, portionBytes, requestBytes, shareBytes } from './fetch-plan.ts'
import { FetchSession, type FetchTarget } from './fetch-session.ts'
import { type Displacement, isRecreated, leaderEpochOf, type Progress } from './lease-progress.ts'
import { PositionVerifier } from './position-verifier.ts'

export interface FetchSettings {
  readonly isolation: 'read_committed' | 'read_uncommitted'
  readonly maxBufferedBytes: number
  readonly maxPartitionFetchBytes: number
  readonly fetchMinBytes: number
  readonly fetchMaxWaitMs: number
}

export interface FetchListener {
  arrived(lease: PartitionLease): void
  /** The lease is fetched no more. */
  displaced(lease: PartitionLease, displacement: Displacement): void
  fail(error: KafkaError): void
}

interface Source {
  readonly session: FetchSession
  fetching: boolean
  servedAtMs: number
  /** The leases that its last response served, if they had more to come. */
  backlog: readonly PartitionLease[]
  /** Whether the program finished one response before the next had come. */
  keepsUp: boolean
}

interface Round {
  wanting: Progress[]
  unchecked: Progress[]
  /** Whether the broker leads a partition that sits this round out. */
  partial: boolean
}

const SHORTEST_WAIT_MS = 10
const RETRY_STEP_MS = 25
/** With the usual back-off, about five seconds of failures. */
const FAILURES_BEFORE_WARNING = 10

export class Fetcher implements LeaseHost {
  readonly budget: ByteBudget
  readonly throughput: Throughput
  readonly #cluster: Cluster
  readonly #settings: FetchSettings
  readonly #listener: FetchListener
  readonly #lifetime = new AbortController()
  readonly #progress = new Map<PartitionLease, Progress>()
  readonly #sources = new Map<number, Source>()
  readonly #verifier: PositionVerifier
  #pool: ConnectionPool | undefined
  #retryTimer: Timer | undefined
  #addedAtMs = 0
  #scheduled = false

  constructor(cluster: Cluster, settings: FetchSettings, listener: FetchListener) {
    this.#cluster = cluster
    this.#settings = settings
    this.#listener = listener
    this.budget = new ByteBudget(settings.maxBufferedBytes)
    this.throughput = new Throughput(cluster.clock)
    this.#verifier = new PositionVerifier(cluster, this.#lifetime.signal, {
      setBack: (affected, error) => this.#setBack(affected, error),
      displace: (lease, displacement) => this.#displace(lease, displacement),
      checked: () => this.#pump(),
    })
    setMaxListeners(0, this.#lifetime.signal)
  }

  /** The error that has kept some partition from being fetched for a while, or null. */
  get trouble(): KafkaError | null {
    for (const { lease, failures, lastError } of this.#progress.values()) {
      if (failures >= FAILURES_BEFORE_WARNING && !lease.paused) return lastError
    }
    return null
  }

  /** Makes a lease and fetches for it until it ends. */
  lease(start: LeaseStart): PartitionLease {
    const lease = new PartitionLease(this, start)
    const fresh = {
      checkedEpoch: null,
      failures: 0,
      unreadable: 0,
      lastError: null,
      notBeforeMs: 0,
      servedAtMs: 0,
    }
    this.#progress.set(lease, { lease, state: 'fetching', ...fresh })
    for (const { session } of this.#sources.values()) session.stale = true
    this.#addedAtMs = this.#cluster.clock.monotonic()
    this.wantsFetch()
    return lease
  }

  wantsFetch(): void {
    if (this.#scheduled || this.#lifetime.signal.aborted) return
    this.#scheduled = true
    this.#cluster.clock.defer(() => {
      this.#scheduled = false
      this.#pump()
    })
  }

  fail(error: KafkaError): void {
    this.#listener.fail(error)
  }

  stop(): void {
    this.#lifetime.abort()
    this.#retryTimer?.cancel()
    this.#pool?.close()
  }

  #pump(): void {
    if (this.#lifetime.signal.aborted) return
    const share = shareBytes(this.budget, this.#progress.keys())
    const rounds = [...this.#survey(share)].map(([leader, round]) => ({
      leader,
      round,
      source: this.#source(leader),
    }))
    rounds.sort((a, b) => a.source.servedAtMs - b.source.servedAtMs)
    for (const { leader, round, source } of rounds) {
      if (round.unchecked.length > 0) void this.#verifier.checkEpochs(leader, round.unchecked)
      if (source.fetching || round.wanting.length === 0) continue
      const leases = round.wanting.map(({ lease }) => lease)
      const maxBytes = requestBytes(this.budget, rounds.length, leases, this.#progress.keys())
      if (maxBytes > 0) void this.#fetch(leader, round, share, maxBytes)
    }
  }

  /** Sorts the leases by leader and by what they need next. */
  #survey(share: number): Map<Broker, Round> {
    const { metadata, clock } = this.#cluster
    const nowMs = clock.monotonic()
    const rounds = new Map<Broker, Round>()
    let retryAtMs = Number.POSITIVE_INFINITY
    for (const progress of this.#progress.values()) {
      const { lease } = progress
      const topic = metadata.topic(lease.topic)
      if (lease.ended) this.#progress.delete(lease)
      else if (isRecreated(lease, topic?.id ?? null)) this.#displace(lease, { reason: 'topic-recreated' })
      else {
        const { leader = null, leaderEpoch = -1 } = topic?.partitions[lease.partition] ?? {}
        if (leader === null && progress.notBeforeMs <= nowMs) this.#leaderless(progress)
        if (progress.notBeforeMs > nowMs) retryAtMs = Math.min(retryAtMs, progress.notBeforeMs)
        if (leader === null) continue
        const round = rounds.get(leader) ?? { wanting: [], unchecked: [], partial: false }
        rounds.set(leader, round)
        if (progress.notBeforeMs > nowMs || !this.#enrol(progress, round, leaderEpoch, share))
          round.partial = true
      }
    }
    this.#retryTimer?.cancel()
    if (Number.isFinite(retryAtMs) && !this.#lifetime.signal.aborted)
      this.#retryTimer = clock.setTimer(retryAtMs - nowMs, () => this.#pump())
    return rounds
  }

  /** Returns whether the lease takes part in the round's fetch. */
  #enrol(progress: Progress, round: Round, leaderEpoch: number, share: number): boolean {
    const { lease, state } = progress
    if (!lease.fetchable || state === 'checking') return false
    if (
      lease.fetchEpoch !== null &&
      lease.fetchEpoch < leaderEpoch &&
      progress.checkedEpoch !== leaderEpoch
    ) {
      round.unchecked.push(progress)
      return false
    }
    if (state === 'suspect' && lease.bufferedBytes + lease.chargedBytes === 0)
      void this.#verifier.checkBounds(progress)
    if (state === 'suspect' || lease.bufferedBytes >= share) return false
    round.wanting.push(progress)
    return true
  }

  async #fetch(leader: Broker, round: Round, share: number, maxBytes: number): Promise<void> {
    const { clock, settings } = this.#cluster
    const source = this.#source(leader)
    const portion = portionBytes(share, source.keepsUp)
    // A broker fills a response in the order asked, so those served longest ago go first.
    const asked = round.wanting
      .sort((a, b) => a.servedAtMs - b.servedAtMs)
      .map((progress) => ({ progress, target: this.#target(progress.lease, portion) }))
    const targets = asked.map(({ target }) => target)
    const maxWaitMs = this.#waitMs(source, round)
    const request = {
      ...source.session.request(targets),
      maxWaitMs,
      minBytes: Math.min(this.#settings.fetchMinBytes, maxBytes),
      maxBytes,
      isolationLevel: this.#settings.isolation === 'read_committed' ? 1 : 0,
    }
    const maxVersion = targets.every(({ topicId }) => topicId !== null) ? 16 : 12
    const options = { minVersion: 4, maxVersion, timeoutMs: maxWaitMs + settings.requestTimeoutMs }
    let arrived: PartitionLease[] = []
    source.fetching = true
    this.budget.requestedBytes += maxBytes
    try {
      this.#pool ??= this.#cluster.openPool()
      const response = await this.#pool.request(leader, apis.Fetch, request, options)
      const broker = formatAddress(leader)
      if (response.errorCode !== ErrorCode.NONE)
        throw brokerError(response.errorCode, `fetch from ${broker}`, { broker })
      source.session.accept(response.sessionId)
      this.throughput.fetches++
      source.keepsUp = isDrained(source.backlog)
      arrived = this.#receive(broker, response, asked)
      if (arrived.length > 0) source.servedAtMs = clock.monotonic()
    } catch (error) {
      source.session.reset()
      this.#setBack(round.wanting, fetchFailure(asKafkaError(error), round.wanting))
    }
    source.fetching = false
    this.budget.requestedBytes -= maxBytes
    // With a backlog the next fetch goes out first, so that the broker works while the program does.
    // Without one, that would only delay the records.
    const behind = arrived.some(({ fetchOffset, endOffset }) => endOffset === null || fetchOffset < endOffset)
    source.backlog = behind ? arrived : []
    if (behind) this.#pump()
    for (const lease of arrived) if (!lease.ended) this.#listener.arrived(lease)
    if (!behind) this.#pump()
  }

  /**
   * A long poll holds up partitions that are not in it. So while some sit out, or more may be about to be
   * assigned, the wait is only as long as things have been quiet.
   */
  #waitMs(source: Source, { partial }: Round): number {
    const quietSinceMs = Math.max(this.#addedAtMs, partial ? source.servedAtMs : 0)
    const quietMs = Math.ceil(this.#cluster.clock.monotonic() - quietSinceMs)
    return Math.min(this.#settings.fetchMaxWaitMs, Math.max(SHORTEST_WAIT_MS, quietMs))
  }

  #target(lease: PartitionLease, portion: number): FetchTarget {
    const { key, topic, partition, fetchOffset, lastBatchBytes } = lease
    const topicId = lease.topicId ?? this.#cluster.metadata.topic(topic)?.id ?? null
    const partitionMaxBytes = Math.min(
      this.#settings.maxPartitionFetchBytes,
      Math.max(portion, lastBatchBytes),
    )
    return {
      key,
      topic,
      topicId,
      partition,
      fetchOffset,
      currentLeaderEpoch: leaderEpochOf(this.#cluster, lease),
      partitionMaxBytes,
    }
  }

  #receive(
    broker: string,
    response: FetchResponse,
    asked: { progress: Progress; target: FetchTarget }[],
  ): PartitionLease[] {
    const names = new Map(asked.map(({ target }) => [target.topicId, target.topic]))
    const unanswered = new Map(asked.map((entry) => [entry.target.key, entry]))
    const arrived: PartitionLease[] = []
    let first = true
    for (const { topic, topicId, partitions } of response.responses) {
      for (const data of partitions) {
        const key = partitionKey({ topic: names.get(topicId) ?? topic, partition: data.partitionIndex })
        const entry = unanswered.get(key)
        unanswered.delete(key)
        const { lease } = entry?.progress ?? {}
        const wanted =
          lease?.ended === false &&
          lease.fetchOffset === entry?.target.fetchOffset &&
          leaderEpochOf(this.#cluster, lease) === entry.target.currentLeaderEpoch
        if (wanted && this.#absorb(broker, entry.progress, data, first)) arrived.push(lease)
        if (data.records?.length) first = false
      }
    }
    // A session's reply leaves out the partitions that have no news.
    for (const { progress } of unanswered.values()) progress.failures = 0
    return arrived
  }

  #absorb(broker: string, progress: Progress, data: FetchResponsePartitionData, first: boolean): boolean {
    const { lease } = progress
    const { topic, partition, key, fetchOffset: offset } = lease
    if (data.errorCode === ErrorCode.OFFSET_OUT_OF_RANGE) progress.state = 'suspect'
    else if (data.errorCode !== ErrorCode.NONE) {
      const retriable = data.errorCode === ErrorCode.CORRUPT_MESSAGE ? false : undefined
      const details = { broker, topic, partition, offset, retriable }
      this.#setBack(
        [progress],
        brokerError(data.errorCode, `fetch ${key} at offset ${offset} from ${broker}`, details),
      )
    }
    if (data.errorCode !== ErrorCode.NONE) return false
    const committedOnly = this.#settings.isolation === 'read_committed'
    lease.endOffset =
      committedOnly && data.lastStableOffset >= 0n ? data.lastStableOffset : data.highWatermark
    progress.failures = 0
    if (!data.records?.length) return false
    lease.append(broker, data.records, (committedOnly && data.abortedTransactions) || [], first)
    if (lease.fetchOffset === offset) return !lease.fetchable
    progress.checkedEpoch = leaderEpochOf(this.#cluster, lease)
    progress.servedAtMs = this.#cluster.clock.monotonic()
    return true
  }

  #leaderless(progress: Progress): void {
    const { metadata } = this.#cluster
    const { topic, partition, key } = progress.lease
    const code = metadata.topic(topic) ? ErrorCode.LEADER_NOT_AVAILABLE : metadata.topicError(topic)
    this.#setBack([progress], brokerError(code, `fetch ${key}`, { topic, partition }))
  }

  /** Backs off after a passing error, and fails the consumer after any other. */
  #setBack(affected: readonly Progress[], error: KafkaError): undefined {
    if (this.#lifetime.signal.aborted) return
    if (!isPassing(error)) return void this.#listener.fail(error)
    const { clock, runtime, logger } = this.#cluster
    const failures = 1 + affected.reduce((most, progress) => Math.max(most, progress.failures), 0)
    // Rounding lets the many partitions of one outage share a timer.
    const notBeforeMs =
      Math.ceil((clock.monotonic() + backoffMs(runtime.random, failures)) / RETRY_STEP_MS) * RETRY_STEP_MS
    for (const progress of affected) {
      Object.assign(progress, { failures, notBeforeMs, lastError: error })
      this.#cluster.invalidate(progress.lease.topic)
    }
    if (failures === FAILURES_BEFORE_WARNING)
      logger.warn({ err: error }, `Fetching keeps failing. ${error.message}`)
  }

  #displace(lease: PartitionLease, displacement: Displacement): void {
    this.#progress.delete(lease)
    if (!lease.ended && !this.#lifetime.signal.aborted) this.#listener.displaced(lease, displacement)
  }

  #source({ nodeId }: Broker): Source {
    const source = this.#sources.get(nodeId) ?? {
      session: new FetchSession(),
      fetching: false,
      servedAtMs: 0,
      backlog: [],
      keepsUp: false,
    }
    this.#sources.set(nodeId, source)
    return source
  }
}
