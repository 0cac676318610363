import {
  apis,
  ErrorCode,
  type FetchResponse,
  type FetchResponsePartitionData,
  formatAddress,
  type KafkaError,
  partitionKey,
} from '@tidemark/shared'
import { asKafkaError, brokerError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Broker } from '../../cluster/metadata-cache.ts'
import type { ConnectionPool } from '../../network/connection-pool.ts'
import type { FramePool } from '../partition/frame-pool.ts'
import type { Lease } from '../partition/lease.ts'
import { fetchFailure } from './fetch-failure.ts'
import { type FetchHost, leaderEpochOf } from './fetch-host.ts'
import { hasBacklog, portionOf } from './fetch-plan.ts'
import { FetchSession, type FetchTarget, withoutSession } from './fetch-session.ts'
import { follow, shunFollower } from './replica-choice.ts'

export interface FetchSettings {
  readonly isolation: 'read_committed' | 'read_uncommitted'
  readonly maxPartitionFetchBytes: number
  readonly fetchMinBytes: number
  readonly fetchMaxWaitMs: number
  readonly rack?: string
}

/** One request, as the fetcher has planned it. */
export interface FetchOrder {
  /** A broker fills a response in this order. */
  readonly leases: readonly Lease[]
  /** How much to ask for each partition, and for all together. */
  readonly portionBytes: number
  readonly maxBytes: number
  readonly maxWaitMs: number
}

interface Asked {
  readonly lease: Lease
  readonly target: FetchTarget
}

/** Fetches from one broker into the leases' buffers. What to ask for, and when, is the fetcher's business. */
export class FetchSource {
  readonly session: FetchSession = new FetchSession()
  servedAtMs = 0
  /** The most that its requests in flight may bring. */
  requestedBytes = 0
  /** Whether the last response brought records. */
  flowing = false
  /** The shortest time that a request has taken, or 0 before the first. */
  roundTripMs = 0
  readonly #cluster: Cluster
  readonly #settings: FetchSettings
  readonly #pool: ConnectionPool
  readonly #frames: FramePool
  readonly #host: FetchHost
  /** The broker answers them in order. One has the session, and the others only drain backlogs. */
  readonly #inFlight: { order: FetchOrder; inSession: boolean; mayWait: boolean }[] = []
  /** These stand in for a partition's own until it has had a batch. */
  #batchBytes = 0
  #offsetBytes = Infinity

  constructor(
    cluster: Cluster,
    settings: FetchSettings,
    pool: ConnectionPool,
    frames: FramePool,
    host: FetchHost,
  ) {
    this.#cluster = cluster
    this.#settings = settings
    this.#pool = pool
    this.#frames = frames
    this.#host = host
  }

  get idle(): boolean {
    return this.#inFlight.length === 0
  }

  get sessionIsFree(): boolean {
    return !this.#inFlight.some(({ inSession }) => inSession)
  }

  get hasHadBatch(): boolean {
    return this.#batchBytes > 0
  }

  /** Whether a request would have to wait behind a long poll. */
  get mayBeWaiting(): boolean {
    return this.#inFlight.some(({ mayWait }) => mayWait)
  }

  /** Those of `leases` that are in no request in flight. */
  unasked(leases: readonly Lease[]): Lease[] {
    const asked = new Set(this.#inFlight.flatMap(({ order }) => order.leases))
    return leases.filter((lease) => !asked.has(lease))
  }

  batchBytesOf({ buffer }: Lease): number {
    return buffer.lastBatchBytes || this.#batchBytes
  }

  /** About how much a fetch will bring for a lease that has a backlog. */
  expectedBytes(lease: Lease, portionBytes: number): number {
    const { endOffset, fetchOffset, offsetBytes } = lease.buffer
    const backlogBytes = Number((endOffset as bigint) - fetchOffset) * (offsetBytes || this.#offsetBytes)
    return Math.min(this.#portionOf(lease, portionBytes), Math.ceil(backlogBytes))
  }

  #portionOf(lease: Lease, portionBytes: number): number {
    return portionOf(portionBytes, this.batchBytesOf(lease), this.#settings.maxPartitionFetchBytes)
  }

  /** Resolves to the leases that got something to read, or to null if the request failed. */
  async fetch(broker: Broker, order: FetchOrder): Promise<Lease[] | null> {
    const { clock, settings } = this.#cluster
    const { leases, portionBytes, maxBytes, maxWaitMs } = order
    const startedAtMs = clock.monotonic()
    const flight = { order, inSession: this.sessionIsFree, mayWait: !leases.some(hasBacklog) }
    const asked = leases.map((lease) => ({ lease, target: this.#target(lease, portionBytes) }))
    for (const { fetching } of leases) fetching.asked = true
    const targets = asked.map(({ target }) => target)
    const leaderOnly = leases.some(({ fetching }) => fetching.leaderOnlyUntilMs > startedAtMs)
    const request = {
      ...(flight.inSession ? this.session.request(targets) : withoutSession(targets)),
      maxWaitMs,
      minBytes: Math.min(this.#settings.fetchMinBytes, maxBytes),
      maxBytes,
      isolationLevel: this.#settings.isolation === 'read_committed' ? 1 : 0,
      rackId: leaderOnly ? '' : (this.#settings.rack ?? ''),
    }
    const maxVersion = targets.every(({ topicId }) => topicId !== null) ? 16 : 12
    const options = { minVersion: 4, maxVersion, timeoutMs: maxWaitMs + settings.requestTimeoutMs }
    this.#inFlight.push(flight)
    try {
      const response = await this.#pool.request(broker, apis.Fetch, request, options)
      const address = formatAddress(broker)
      if (response.errorCode !== ErrorCode.NONE)
        throw brokerError(response.errorCode, `fetch from ${address}`, { broker: address })
      if (flight.inSession) this.session.accept(response.sessionId)
      const nowMs = clock.monotonic()
      this.roundTripMs = Math.min(this.roundTripMs || Infinity, Math.max(0.01, nowMs - startedAtMs))
      const arrived = this.#receive(address, response, asked)
      if (arrived.length > 0) this.servedAtMs = nowMs
      this.flowing = arrived.length > 0
      return arrived
    } catch (error) {
      if (flight.inSession) this.session.reset()
      this.flowing = false
      this.roundTripMs = 0
      this.#setBack(leases, fetchFailure(asKafkaError(error), leases))
      return null
    } finally {
      this.#inFlight.splice(this.#inFlight.indexOf(flight), 1)
    }
  }

  #setBack(leases: readonly Lease[], error: KafkaError): void {
    const nowMs = this.#cluster.clock.monotonic()
    for (const lease of leases) if (lease.fetching.follower !== null) shunFollower(lease, nowMs)
    this.#host.setBack(leases, error)
  }

  #target(lease: Lease, portionBytes: number): FetchTarget {
    const { key, topic, partition } = lease
    const { fetchOffset } = lease.buffer
    return {
      key,
      topic,
      topicId: lease.topicId ?? this.#cluster.metadata.topic(topic)?.id ?? null,
      partition,
      fetchOffset,
      currentLeaderEpoch: leaderEpochOf(this.#cluster, lease),
      partitionMaxBytes: this.#portionOf(lease, portionBytes),
    }
  }

  #receive(broker: string, response: FetchResponse, asked: readonly Asked[]): Lease[] {
    const names = new Map(asked.map(({ target }) => [target.topicId, target.topic]))
    const unanswered = new Map(asked.map((entry) => [entry.target.key, entry]))
    const arrived: Lease[] = []
    let first = true
    let release: (() => void) | undefined
    for (const { topic, topicId, partitions } of response.responses) {
      for (const data of partitions) {
        const key = partitionKey({ topic: names.get(topicId) ?? topic, partition: data.partitionIndex })
        const entry = unanswered.get(key)
        unanswered.delete(key)
        // A frame that no lease takes from is free again once the response is read.
        if (data.records?.length) release ??= this.#frames.hold(data.records, { sizeBytes: 0, moveOut() {} })
        if (entry && this.#stillWanted(entry) && this.#absorb(broker, entry.lease, data, first))
          arrived.push(entry.lease)
        if (data.records?.length) first = false
      }
    }
    release?.()
    // A session's reply leaves out the partitions that have no news.
    for (const { lease } of unanswered.values()) lease.fetching.answered()
    return arrived
  }

  #stillWanted({ lease, target }: Asked): boolean {
    return (
      !lease.ended &&
      lease.buffer.fetchOffset === target.fetchOffset &&
      leaderEpochOf(this.#cluster, lease) === target.currentLeaderEpoch
    )
  }

  #absorb(broker: string, lease: Lease, data: FetchResponsePartitionData, first: boolean): boolean {
    const { topic, partition, key, buffer, fetching } = lease
    const { errorCode, lastStableOffset, highWatermark } = data
    const offset = buffer.fetchOffset
    const nowMs = this.#cluster.clock.monotonic()
    // A follower may be behind the position, or have deleted less or more. Only the leader's word counts.
    if (errorCode === ErrorCode.OFFSET_OUT_OF_RANGE && fetching.follower !== null) shunFollower(lease, nowMs)
    else if (errorCode === ErrorCode.OFFSET_OUT_OF_RANGE) fetching.state = 'suspect'
    else if (errorCode !== ErrorCode.NONE) {
      const retriable = errorCode === ErrorCode.CORRUPT_MESSAGE ? false : undefined
      const details = { broker, topic, partition, offset, retriable }
      this.#setBack(
        [lease],
        brokerError(errorCode, `fetch ${key} at offset ${offset} from ${broker}`, details),
      )
    }
    if (errorCode !== ErrorCode.NONE) return false
    const committedOnly = this.#settings.isolation === 'read_committed'
    buffer.endOffset = committedOnly && lastStableOffset >= 0n ? lastStableOffset : highWatermark
    fetching.behindTransaction = buffer.endOffset < highWatermark
    fetching.answered()
    if (data.preferredReadReplica >= 0)
      follow(lease, data.preferredReadReplica, leaderEpochOf(this.#cluster, lease), nowMs)
    if (!data.records?.length) return false
    buffer.append(
      broker,
      data.records,
      (committedOnly && data.abortedTransactions) || [],
      first,
      this.#frames,
    )
    if (buffer.fetchOffset === offset) return !lease.fetchable
    fetching.checkedEpoch = leaderEpochOf(this.#cluster, lease)
    fetching.servedAtMs = nowMs
    this.#batchBytes = buffer.lastBatchBytes
    this.#offsetBytes = buffer.offsetBytes
    return true
  }
}
