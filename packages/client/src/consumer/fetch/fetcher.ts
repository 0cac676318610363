// Keeps the leases' buffers filled: decides which broker to ask for what, with one fetch in flight to each.
import { setMaxListeners } from 'node:events'
import { ErrorCode, type KafkaError, type Timer } from '@tidemark/shared'
import { brokerError, isPassing } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Broker } from '../../cluster/metadata-cache.ts'
import { backoffMs } from '../../cluster/retry.ts'
import type { ConnectionPool } from '../../network/connection-pool.ts'
import type { ByteBudget } from '../partition/byte-budget.ts'
import type { Displacement } from '../partition/fetch-progress.ts'
import type { Lease } from '../partition/lease.ts'
import { type FetchHost, isRecreated } from './fetch-host.ts'
import { portionBytes, requestBytes, shareBytes } from './fetch-plan.ts'
import { type FetchSettings, FetchSource } from './fetch-source.ts'
import { PositionVerifier } from './position-verifier.ts'

export interface FetchListener {
  arrived(lease: Lease): void
  /** The lease is fetched no more. */
  displaced(lease: Lease, displacement: Displacement): void
  fail(error: KafkaError): void
}

interface Round {
  wanting: Lease[]
  unchecked: Lease[]
  /** Whether the broker leads a partition that sits this round out. */
  partial: boolean
}

const SHORTEST_WAIT_MS = 10
const RETRY_STEP_MS = 25

export class Fetcher implements FetchHost {
  /** How many requests have been answered. */
  fetches = 0
  readonly #cluster: Cluster
  readonly #settings: FetchSettings
  readonly #budget: ByteBudget
  readonly #listener: FetchListener
  readonly #lifetime = new AbortController()
  readonly #leases = new Set<Lease>()
  readonly #sources = new Map<number, FetchSource>()
  readonly #verifier: PositionVerifier
  readonly #pool: ConnectionPool
  #retryTimer: Timer | undefined
  #addedAtMs = 0
  #scheduled = false

  constructor(cluster: Cluster, settings: FetchSettings, budget: ByteBudget, listener: FetchListener) {
    this.#cluster = cluster
    this.#settings = settings
    this.#budget = budget
    this.#listener = listener
    this.#pool = cluster.openPool()
    this.#verifier = new PositionVerifier(cluster, this.#lifetime.signal, this)
    setMaxListeners(0, this.#lifetime.signal)
  }

  /** Fetches for the lease until it ends. */
  add(lease: Lease): void {
    this.#leases.add(lease)
    for (const { session } of this.#sources.values()) session.stale = true
    this.#addedAtMs = this.#cluster.clock.monotonic()
    this.wantsFetch()
  }

  wantsFetch(): void {
    if (this.#scheduled || this.#lifetime.signal.aborted) return
    this.#scheduled = true
    this.#cluster.clock.defer(() => {
      this.#scheduled = false
      this.pump()
    })
  }

  stop(): void {
    this.#lifetime.abort()
    this.#retryTimer?.cancel()
    this.#pool.close()
  }

  pump(): void {
    if (this.#lifetime.signal.aborted) return
    const share = shareBytes(this.#budget, this.#leases)
    const rounds = [...this.#survey(share)].map(([leader, round]) => ({
      leader,
      round,
      source: this.#source(leader),
    }))
    rounds.sort((a, b) => a.source.servedAtMs - b.source.servedAtMs)
    for (const { leader, round, source } of rounds) {
      if (round.unchecked.length > 0) void this.#verifier.checkEpochs(leader, round.unchecked)
      if (source.busy || round.wanting.length === 0) continue
      const maxBytes = requestBytes(this.#budget, rounds.length, round.wanting, this.#leases)
      if (maxBytes > 0) void this.#fetch(leader, round, share, maxBytes)
    }
  }

  setBack(affected: readonly Lease[], error: KafkaError): undefined {
    if (this.#lifetime.signal.aborted) return
    if (!isPassing(error)) return void this.#listener.fail(error)
    const { clock, runtime } = this.#cluster
    const failures = 1 + affected.reduce((most, { fetching }) => Math.max(most, fetching.failures), 0)
    // Rounding lets the many partitions of one outage share a timer.
    const notBeforeMs =
      Math.ceil((clock.monotonic() + backoffMs(runtime.random, failures)) / RETRY_STEP_MS) * RETRY_STEP_MS
    for (const { fetching, topic } of affected) {
      Object.assign(fetching, { failures, notBeforeMs, lastError: error })
      this.#cluster.invalidate(topic)
    }
  }

  displace(lease: Lease, displacement: Displacement): void {
    this.#leases.delete(lease)
    if (!lease.ended && !this.#lifetime.signal.aborted) this.#listener.displaced(lease, displacement)
  }

  /** Sorts the leases by leader and by what they need next. */
  #survey(share: number): Map<Broker, Round> {
    const { metadata, clock } = this.#cluster
    const nowMs = clock.monotonic()
    const rounds = new Map<Broker, Round>()
    let retryAtMs = Number.POSITIVE_INFINITY
    for (const lease of this.#leases) {
      const { fetching } = lease
      if (lease.ended) this.#leases.delete(lease)
      else if (isRecreated(this.#cluster, lease)) this.displace(lease, { reason: 'topic-recreated' })
      else {
        const { leader = null, leaderEpoch = -1 } = metadata.partition(lease) ?? {}
        if (leader === null && fetching.notBeforeMs <= nowMs) this.#leaderless(lease)
        if (fetching.notBeforeMs > nowMs) retryAtMs = Math.min(retryAtMs, fetching.notBeforeMs)
        if (leader === null) continue
        const round = rounds.get(leader) ?? { wanting: [], unchecked: [], partial: false }
        rounds.set(leader, round)
        if (fetching.notBeforeMs > nowMs || !this.#enrol(lease, round, leaderEpoch, share))
          round.partial = true
      }
    }
    this.#retryTimer?.cancel()
    if (Number.isFinite(retryAtMs) && !this.#lifetime.signal.aborted)
      this.#retryTimer = clock.setTimer(retryAtMs - nowMs, () => this.pump())
    return rounds
  }

  /** Returns whether the lease takes part in the round's fetch. */
  #enrol(lease: Lease, round: Round, leaderEpoch: number, share: number): boolean {
    const { state, checkedEpoch } = lease.fetching
    const { fetchEpoch, sizeBytes } = lease.buffer
    if (!lease.fetchable || state === 'checking') return false
    if (fetchEpoch !== null && fetchEpoch > leaderEpoch && leaderEpoch >= 0) {
      this.#verifier.epochWentBack(lease, leaderEpoch)
      this.wantsFetch()
      return false
    }
    if (fetchEpoch !== null && fetchEpoch < leaderEpoch && checkedEpoch !== leaderEpoch) {
      round.unchecked.push(lease)
      return false
    }
    if (state === 'suspect' && lease.idle) void this.#verifier.checkBounds(lease)
    if (state === 'suspect' || sizeBytes >= share) return false
    round.wanting.push(lease)
    return true
  }

  async #fetch(leader: Broker, round: Round, share: number, maxBytes: number): Promise<void> {
    const source = this.#source(leader)
    const order = {
      leases: round.wanting,
      portionBytes: portionBytes(share, source.keepsUp),
      maxBytes,
      maxWaitMs: this.#waitMs(source, round),
    }
    source.busy = true
    this.#budget.requestedBytes += maxBytes
    const arrived = await source.fetch(leader, order)
    source.busy = false
    this.#budget.requestedBytes -= maxBytes
    if (arrived !== null) this.fetches++
    // With a backlog the next fetch goes out first, so that the broker works while the program does.
    // Without one, that would only delay the records.
    const { behind } = source
    if (behind) this.pump()
    for (const lease of arrived ?? []) if (!lease.ended) this.#listener.arrived(lease)
    if (!behind) this.pump()
  }

  /**
   * A long poll holds up partitions that are not in it. So while some sit out, or more may be about to be
   * assigned, the wait is only as long as things have been quiet.
   */
  #waitMs(source: FetchSource, { partial }: Round): number {
    const quietSinceMs = Math.max(this.#addedAtMs, partial ? source.servedAtMs : 0)
    const quietMs = Math.ceil(this.#cluster.clock.monotonic() - quietSinceMs)
    return Math.min(this.#settings.fetchMaxWaitMs, Math.max(SHORTEST_WAIT_MS, quietMs))
  }

  #leaderless(lease: Lease): void {
    const { metadata } = this.#cluster
    const { topic, partition, key } = lease
    const code = metadata.topic(topic) ? ErrorCode.LEADER_NOT_AVAILABLE : metadata.topicError(topic)
    this.setBack([lease], brokerError(code, `fetch ${key}`, { topic, partition }))
  }

  #source({ nodeId }: Broker): FetchSource {
    const source =
      this.#sources.get(nodeId) ?? new FetchSource(this.#cluster, this.#settings, this.#pool, this)
    this.#sources.set(nodeId, source)
    return source
  }
}
