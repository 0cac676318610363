// Keeps the leases' buffers filled: decides which broker to ask for what, and when.
import { setMaxListeners } from 'node:events'
import { ErrorCode, type KafkaError, type Timer, type TopicPartition } from '@tidemark/shared'
import { brokerError, isPassing } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Broker } from '../../cluster/metadata-cache.ts'
import { backoffMs } from '../../cluster/retry.ts'
import type { ConnectionPool } from '../../network/connection-pool.ts'
import type { ByteBudget } from '../partition/byte-budget.ts'
import type { Displacement } from '../partition/fetch-progress.ts'
import { FramePool } from '../partition/frame-pool.ts'
import type { Lease } from '../partition/lease.ts'
import { type FetchHost, isRecreated } from './fetch-host.ts'
import { type FetchPlan, hasBacklog, planFetches, windowBytes } from './fetch-plan.ts'
import { type FetchOrder, type FetchSettings, FetchSource } from './fetch-source.ts'
import { nextRequest } from './next-request.ts'
import { Pace } from './pace.ts'
import { PositionVerifier } from './position-verifier.ts'
import { ReadBrake } from './read-brake.ts'
import { followerOf } from './replica-choice.ts'

export interface FetchListener {
  arrived(lease: Lease): void
  /** The lease is fetched no more. */
  displaced(lease: Lease, displacement: Displacement): void
  fail(error: KafkaError): void
}

interface Round {
  wanting: Lease[]
  unchecked: Lease[]
  /** Whether the broker serves a partition that sits this round out. */
  partial: boolean
}

const SHORTEST_WAIT_MS = 10
const ROOM_WAIT_MS = 50
const RETRY_STEP_MS = 25
/** Without a backlog, spare frames are kept for twice what the program finishes in this time. */
const SPARE_FRAMES_MS = 100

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
  readonly #frames = new FramePool()
  readonly #brake: ReadBrake
  readonly #pace = new Pace()
  #retryTimer: Timer | undefined
  #roomTimer: Timer | undefined
  #addedAtMs = 0
  #scheduled = false

  constructor(cluster: Cluster, settings: FetchSettings, budget: ByteBudget, listener: FetchListener) {
    this.#cluster = cluster
    this.#settings = settings
    this.#budget = budget
    this.#listener = listener
    this.#pool = cluster.openPool()
    this.#pool.allocateFrame = this.#frames.allocate
    this.#brake = new ReadBrake(cluster.clock, this.#pool)
    this.#verifier = new PositionVerifier(cluster, this.#lifetime.signal, this)
    setMaxListeners(0, this.#lifetime.signal)
  }

  /** While nothing is fetched, look-ups can use these connections, and need not wait for new ones. */
  get idlePool(): ConnectionPool | undefined {
    return this.#leases.size === 0 && this.#budget.requestedBytes === 0 ? this.#pool : undefined
  }

  /** Connects to the leaders while the partitions' positions are still being looked up. */
  expect(partitions: readonly TopicPartition[]): void {
    if (this.#lifetime.signal.aborted) return
    for (const leader of new Set(partitions.map((partition) => this.#cluster.metadata.leader(partition))))
      if (leader !== null) this.#pool.connection(leader)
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
    this.#roomTimer?.cancel()
    this.#brake.set(false)
    this.#pool.close()
    this.#frames.tidy(0)
  }

  pump(): void {
    if (this.#lifetime.signal.aborted) return
    const [budget, pace] = [this.#budget, this.#pace]
    const rounds = [...this.#survey()].map(([broker, round]) => ({
      broker,
      round,
      source: this.#source(broker),
    }))
    const roundTripMs = Math.max(0, ...rounds.map(({ source }) => source.roundTripMs))
    pace.note(this.#cluster.clock.monotonic(), budget.finishedBytes, roundTripMs)
    const window = windowBytes(budget, pace, roundTripMs)
    budget.stretchTo(window)
    const isCatchingUp = rounds.some(({ round }) => round.wanting.some(hasBacklog))
    const recentBytes = isCatchingUp ? Infinity : 2 * pace.bytesIn(SPARE_FRAMES_MS)
    this.#frames.tidy(Math.min(1.25 * Math.max(window, budget.halfBytes), recentBytes))
    const plan = planFetches(budget, window, pace, rounds.length, this.#leases)
    this.#brake.set(plan.isQuick && budget.bufferedBytes >= 0.75 * budget.halfBytes)
    rounds.sort((a, b) => a.source.servedAtMs - b.source.servedAtMs)
    for (const { broker, round, source } of rounds) {
      if (round.unchecked.length > 0) void this.#verifier.checkEpochs(broker, round.unchecked)
      this.#ask(broker, source, round, plan)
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

  /** Sorts the leases by broker and by what they need next. */
  #survey(): Map<Broker, Round> {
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
        const broker = followerOf(lease, metadata, nowMs) ?? leader
        const round = rounds.get(broker) ?? { wanting: [], unchecked: [], partial: false }
        rounds.set(broker, round)
        if (fetching.notBeforeMs > nowMs || !this.#enrol(lease, round, leaderEpoch)) round.partial = true
      }
    }
    this.#retryTimer?.cancel()
    if (Number.isFinite(retryAtMs) && !this.#lifetime.signal.aborted)
      this.#retryTimer = clock.setTimer(retryAtMs - nowMs, () => this.pump())
    return rounds
  }

  /** Returns whether the lease may take part in the round's fetch. */
  #enrol(lease: Lease, round: Round, leaderEpoch: number): boolean {
    const { state, checkedEpoch } = lease.fetching
    const { fetchEpoch } = lease.buffer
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
    if (state === 'suspect') return false
    round.wanting.push(lease)
    return true
  }

  #ask(broker: Broker, source: FetchSource, { wanting, partial }: Round, plan: FetchPlan): void {
    for (;;) {
      // A quick program soon makes room for a whole request. The timer is for one that stops being quick.
      if (plan.isQuick && source.flowing && this.#budget.fetchRoomBytes < plan.requestBytes) {
        this.#roomTimer ??= this.#cluster.clock.setTimer(ROOM_WAIT_MS, () => {
          this.#roomTimer = undefined
          this.pump()
        })
        return
      }
      const request = nextRequest(source, wanting, plan, this.#budget, this.#leases)
      if (request === null) return
      const maxWaitMs = this.#waitMs(source, partial || request.leases.length < wanting.length)
      const portionBytes = source.hasHadBatch ? plan.portionBytes : plan.firstPortionBytes
      void this.#fetch(broker, { ...request, portionBytes, maxWaitMs })
    }
  }

  async #fetch(broker: Broker, order: FetchOrder): Promise<void> {
    const source = this.#source(broker)
    source.requestedBytes += order.maxBytes
    this.#budget.requestedBytes += order.maxBytes
    const arrived = await source.fetch(broker, order)
    source.requestedBytes -= order.maxBytes
    this.#budget.requestedBytes -= order.maxBytes
    if (arrived !== null) this.fetches++
    // With a backlog the next fetch goes out first, so that the broker works while the program does.
    // Without one, that would only delay the records.
    const behind = arrived !== null && arrived.length > 0 && (!source.idle || order.leases.some(hasBacklog))
    if (behind) this.pump()
    for (const lease of arrived ?? []) if (!lease.ended) this.#listener.arrived(lease)
    if (!behind) this.pump()
  }

  /**
   * A long poll holds up partitions that are not in it. So while some sit out, or more may be about to be
   * assigned, the wait is only as long as things have been quiet. A program that sets a least size has chosen to wait.
   */
  #waitMs(source: FetchSource, partial: boolean): number {
    const addedAtMs = this.#settings.fetchMinBytes > 1 ? -Infinity : this.#addedAtMs
    const quietSinceMs = Math.max(addedAtMs, partial ? source.servedAtMs : -Infinity)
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
      this.#sources.get(nodeId) ??
      new FetchSource(this.#cluster, this.#settings, this.#pool, this.#frames, this)
    this.#sources.set(nodeId, source)
    return source
  }
}
