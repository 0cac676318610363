import {
  apis,
  ErrorCode,
  type FetchResponse,
  type FetchResponsePartitionData,
  formatAddress,
  partitionKey,
} from '@tidemark/shared'
import { asKafkaError, brokerError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Broker } from '../../cluster/metadata-cache.ts'
import type { ConnectionPool } from '../../network/connection-pool.ts'
import type { Lease } from '../partition/lease.ts'
import { fetchFailure } from './fetch-failure.ts'
import { type FetchHost, leaderEpochOf } from './fetch-host.ts'
import { isDrained } from './fetch-plan.ts'
import { FetchSession, type FetchTarget } from './fetch-session.ts'

export interface FetchSettings {
  readonly isolation: 'read_committed' | 'read_uncommitted'
  readonly maxPartitionFetchBytes: number
  readonly fetchMinBytes: number
  readonly fetchMaxWaitMs: number
}

/** One request, as the fetcher has planned it. */
export interface FetchOrder {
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
  busy = false
  servedAtMs = 0
  /** Whether the program finished one response before the next had come. */
  keepsUp = false
  readonly #cluster: Cluster
  readonly #settings: FetchSettings
  readonly #pool: ConnectionPool
  readonly #host: FetchHost
  /** The leases that its last response served, if they had more to come. */
  #backlog: readonly Lease[] = []

  constructor(cluster: Cluster, settings: FetchSettings, pool: ConnectionPool, host: FetchHost) {
    this.#cluster = cluster
    this.#settings = settings
    this.#pool = pool
    this.#host = host
  }

  /** Whether the last response left data on the broker. */
  get behind(): boolean {
    return this.#backlog.length > 0
  }

  /** Resolves to the leases that got something to read, or to null if the request failed. */
  async fetch(broker: Broker, order: FetchOrder): Promise<Lease[] | null> {
    const { clock, settings } = this.#cluster
    const { leases, portionBytes, maxBytes, maxWaitMs } = order
    // A broker fills a response in the order asked, so those served longest ago go first.
    const asked = leases
      .toSorted((a, b) => a.fetching.servedAtMs - b.fetching.servedAtMs)
      .map((lease) => ({ lease, target: this.#target(lease, portionBytes) }))
    for (const { fetching } of leases) fetching.asked = true
    const targets = asked.map(({ target }) => target)
    const request = {
      ...this.session.request(targets),
      maxWaitMs,
      minBytes: Math.min(this.#settings.fetchMinBytes, maxBytes),
      maxBytes,
      isolationLevel: this.#settings.isolation === 'read_committed' ? 1 : 0,
    }
    const maxVersion = targets.every(({ topicId }) => topicId !== null) ? 16 : 12
    const options = { minVersion: 4, maxVersion, timeoutMs: maxWaitMs + settings.requestTimeoutMs }
    try {
      const response = await this.#pool.request(broker, apis.Fetch, request, options)
      const address = formatAddress(broker)
      if (response.errorCode !== ErrorCode.NONE)
        throw brokerError(response.errorCode, `fetch from ${address}`, { broker: address })
      this.session.accept(response.sessionId)
      this.keepsUp = isDrained(this.#backlog)
      const arrived = this.#receive(address, response, asked)
      if (arrived.length > 0) this.servedAtMs = clock.monotonic()
      const behind = arrived.some(
        ({ buffer }) => buffer.endOffset === null || buffer.fetchOffset < buffer.endOffset,
      )
      this.#backlog = behind ? arrived : []
      return arrived
    } catch (error) {
      const failed = asked.map(({ lease }) => lease)
      this.session.reset()
      this.#backlog = []
      this.#host.setBack(failed, fetchFailure(asKafkaError(error), failed))
      return null
    }
  }

  #target(lease: Lease, portionBytes: number): FetchTarget {
    const { key, topic, partition } = lease
    const { fetchOffset, lastBatchBytes } = lease.buffer
    return {
      key,
      topic,
      topicId: lease.topicId ?? this.#cluster.metadata.topic(topic)?.id ?? null,
      partition,
      fetchOffset,
      currentLeaderEpoch: leaderEpochOf(this.#cluster, lease),
      partitionMaxBytes: Math.min(
        this.#settings.maxPartitionFetchBytes,
        Math.max(portionBytes, lastBatchBytes),
      ),
    }
  }

  #receive(broker: string, response: FetchResponse, asked: readonly Asked[]): Lease[] {
    const names = new Map(asked.map(({ target }) => [target.topicId, target.topic]))
    const unanswered = new Map(asked.map((entry) => [entry.target.key, entry]))
    const arrived: Lease[] = []
    let first = true
    for (const { topic, topicId, partitions } of response.responses) {
      for (const data of partitions) {
        const key = partitionKey({ topic: names.get(topicId) ?? topic, partition: data.partitionIndex })
        const entry = unanswered.get(key)
        unanswered.delete(key)
        if (entry && this.#stillWanted(entry) && this.#absorb(broker, entry.lease, data, first))
          arrived.push(entry.lease)
        if (data.records?.length) first = false
      }
    }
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
    if (errorCode === ErrorCode.OFFSET_OUT_OF_RANGE) fetching.state = 'suspect'
    else if (errorCode !== ErrorCode.NONE) {
      const retriable = errorCode === ErrorCode.CORRUPT_MESSAGE ? false : undefined
      const details = { broker, topic, partition, offset, retriable }
      this.#host.setBack(
        [lease],
        brokerError(errorCode, `fetch ${key} at offset ${offset} from ${broker}`, details),
      )
    }
    if (errorCode !== ErrorCode.NONE) return false
    const committedOnly = this.#settings.isolation === 'read_committed'
    buffer.endOffset = committedOnly && lastStableOffset >= 0n ? lastStableOffset : highWatermark
    fetching.behindTransaction = buffer.endOffset < highWatermark
    fetching.answered()
    if (!data.records?.length) return false
    buffer.append(broker, data.records, (committedOnly && data.abortedTransactions) || [], first)
    if (buffer.fetchOffset === offset) return !lease.fetchable
    fetching.checkedEpoch = leaderEpochOf(this.#cluster, lease)
    fetching.servedAtMs = this.#cluster.clock.monotonic()
    return true
  }
}
