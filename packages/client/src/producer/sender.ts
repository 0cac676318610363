import { KafkaError, partitionKey, setDeadline, type Timer } from '@tidemark/shared'
import { asKafkaError, brokerError, restate } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { Broker } from '../cluster/metadata-cache.ts'
import { Accumulator } from './accumulator.ts'
import { Ledger } from './ledger.ts'
import { MAX_IN_FLIGHT, type PartitionQueue } from './partition-queue.ts'
import { PoolCompressor } from './pool-compressor.ts'
import { type Attempt, type ProduceContext, produce } from './produce-request.ts'
import type { ProducerSettings } from './producer-options.ts'
import type { ProducerSession, SessionHost } from './producer-session.ts'
import type { TopicLane } from './topic-lane.ts'
import { UnansweredWrites } from './unanswered-writes.ts'

/** A request takes no more batches once it holds this much. */
const FULL_REQUEST_BYTES = 2 * 1024 * 1024
const LEADERLESS_RECHECK_MS = 200

/**
 * Sends the accumulator's batches. Every event only wakes it; one pass, after the current turn of the
 * event loop, then does all that is due. While idle it holds no timer.
 */
export class Sender implements SessionHost {
  readonly ledger = new Ledger()
  readonly accumulator: Accumulator
  readonly #context: ProduceContext
  readonly #compressor: PoolCompressor
  readonly #lifetime = new AbortController()
  readonly #requestsByBroker = new Map<number, number>()
  readonly #waiters = new Set<{ done(oldestRound: number): boolean; resolve(): void }>()
  #awake = false
  #timer: Timer | undefined
  #timerDueAt = Number.POSITIVE_INFINITY
  #nextDueAt = Number.POSITIVE_INFINITY

  constructor(cluster: Cluster, settings: ProducerSettings, session: ProducerSession) {
    const unanswered = new UnansweredWrites(cluster, () => this.wake())
    this.#context = { cluster, settings, session, unanswered, pool: cluster.openPool() }
    this.#compressor = new PoolCompressor(settings.compression, cluster.clock, () => this.wake())
    this.accumulator = new Accumulator(cluster, settings, session.sequencing, this.ledger, () => this.wake())
    this.ledger.batchSettled = cluster.metrics?.watchProducer(
      cluster,
      () => this.ledger.metrics(),
      this.signal,
    )
  }

  get signal(): AbortSignal {
    return this.#lifetime.signal
  }

  get settings(): ProducerSettings {
    return this.#context.settings
  }

  wake(): void {
    if (this.#awake || this.signal.aborted) return
    this.#awake = true
    this.#context.cluster.clock.defer(this.#pass)
  }

  /** Sends the batches that are full now, so that the broker works while the program goes on sending in this turn. */
  sendFull(): void {
    if (!this.accumulator.hasFilled || this.signal.aborted) return
    this.accumulator.hasFilled = false
    const now = this.#context.cluster.clock.monotonic()
    while (this.#sendRound(now, true));
  }

  /** Resolves once every record that was taken before this call has settled. Until then nothing lingers. */
  flush(): Promise<void> {
    const round = this.ledger.round++
    return this.#until((oldestRound) => oldestRound > round)
  }

  /** Resolves once no request is in flight and every gap in a sequence is closed. */
  quiet(): Promise<void> {
    return this.#until(() => this.ledger.requestsInFlight === 0)
  }

  failAll(error: KafkaError): void {
    this.accumulator.failAll(error)
    this.wake()
  }

  /** Flushes and stops. It rejects if a record that was unsettled is not known to be stored. */
  async close(): Promise<void> {
    this.ledger.beginClosing()
    if (Number.isFinite(this.accumulator.oldest().at)) await this.#flushWhileAcknowledged()
    this.stop(new KafkaError('CLOSED', 'The producer is closed'))
    const { first, recordCount, outcomeUnknown } = this.ledger.unflushed ?? {}
    if (first === undefined) return
    const message = `The producer has closed, but ${recordCount} of its last records failed. ${first.message}`
    throw restate(first, message, { cause: first, outcomeUnknown, retriable: false })
  }

  /** Fails what is left with `error`, and releases everything. */
  stop(error: KafkaError): void {
    this.#lifetime.abort(error)
    this.accumulator.failAll(error)
    this.accumulator.close()
    this.#context.pool.close()
    this.#timer?.cancel()
    for (const waiter of this.#waiters) waiter.resolve()
    this.#waiters.clear()
  }

  async #flushWhileAcknowledged(): Promise<void> {
    const { closeTimeoutMs } = this.settings
    let watchdog: Timer | undefined
    const watch = (timeoutMs: number, sentBefore: number): void => {
      watchdog = setDeadline(this.#context.cluster.clock, timeoutMs, () => {
        if (this.ledger.recordsSent > sentBefore) return watch(timeoutMs, this.ledger.recordsSent)
        const message = `No record was acknowledged within the ${timeoutMs} ms that "closeTimeoutMs" allows a closing producer`
        this.stop(new KafkaError('CLOSED', message))
      })
    }
    if (closeTimeoutMs !== undefined) watch(closeTimeoutMs, this.ledger.recordsSent)
    await this.flush()
    watchdog?.cancel()
  }

  #until(done: (oldestRound: number) => boolean): Promise<void> {
    if (this.signal.aborted) return Promise.resolve()
    this.wake()
    return new Promise((resolve) => this.#waiters.add({ done, resolve }))
  }

  readonly #pass = (): void => {
    if (this.signal.aborted) return
    const { cluster, settings } = this.#context
    const { accumulator, ledger } = this
    const now = cluster.clock.monotonic()
    this.#nextDueAt = Number.POSITIVE_INFINITY
    for (const queue of accumulator.active) this.#expire(queue, now)
    accumulator.admit(now)
    this.#awake = false
    const { recordsFailed } = ledger
    while (this.#sendRound(now));
    // Failures make room for records that wait.
    if (ledger.recordsFailed > recordsFailed) this.wake()
    const oldest = accumulator.oldest()
    for (const waiter of this.#waiters)
      if (waiter.done(oldest.round) && this.#waiters.delete(waiter)) waiter.resolve()
    this.#arm(Math.min(this.#nextDueAt, oldest.at + settings.deliveryTimeoutMs), now)
  }

  #expire(queue: PartitionQueue, now: number): void {
    const { cluster, settings } = this.#context
    const { deliveryTimeoutMs } = settings
    for (
      let batch = queue.batches[0];
      batch && now >= batch.arrival.at + deliveryTimeoutMs;
      batch = queue.batches[0]
    ) {
      const cause = batch.lastError
      const idle =
        cluster.metadata.leader(queue) === null ? 'The partition has no leader' : 'The broker did not answer'
      const message = `Could not send to ${partitionKey(queue)} within ${deliveryTimeoutMs} ms. ${cause?.message ?? idle}`
      queue.abandon(new KafkaError('TIMED_OUT', message, { cause, retriable: true }))
    }
    queue.mend()
    if (queue.batches.length === 0 && queue.inFlight === 0) this.accumulator.active.delete(queue)
  }

  /** Sends at most one request to each broker. Returns whether it sent any. */
  #sendRound(now: number, onlyFull = false): boolean {
    const { active } = this.accumulator
    const requests = new Map<Broker, { attempts: Attempt[]; bytes: number }>()
    for (const queue of active) {
      if (queue.batches.length === 0 || (onlyFull && !queue.batches[queue.inFlight]?.full)) continue
      const lane = this.accumulator.lane(queue.topic)
      const leader = lane.metadata?.partitions[queue.partition]?.leader
      if (!leader) {
        this.#leaderless(lane, queue, now)
        continue
      }
      const request = requests.get(leader) ?? { attempts: [], bytes: 0 }
      if (
        request.bytes >= FULL_REQUEST_BYTES ||
        (this.#requestsByBroker.get(leader.nodeId) ?? 0) >= MAX_IN_FLIGHT
      )
        continue
      const attempt = this.#start(lane, queue, leader, now)
      if (attempt === undefined) continue
      request.attempts.push(attempt)
      request.bytes += attempt.batch.bytes.length
      requests.set(leader, request)
    }
    for (const [leader, { attempts, bytes }] of requests) {
      // Those that filled a request go to the back, so that the partitions left out come first next time.
      if (bytes >= FULL_REQUEST_BYTES)
        for (const { queue } of attempts) if (active.delete(queue)) active.add(queue)
      void this.#send(leader, attempts)
    }
    return requests.size > 0
  }

  #start(lane: TopicLane, queue: PartitionQueue, leader: Broker, now: number): Attempt | undefined {
    const { settings, session, unanswered } = this.#context
    if (queue.retryAt > now) this.#dueAt(queue.retryAt)
    const batch = queue.next(leader, now)
    if (batch === undefined || !session.admits(queue, this)) return undefined
    if (settings.acks === 0 && !unanswered.trusts(leader)) return undefined
    const hurry =
      batch.full || this.#waiters.size > 0 || this.ledger.bufferedBytes >= settings.maxBufferedBytes
    if (!hurry && now < batch.arrival.at + settings.lingerMs) {
      this.#dueAt(batch.arrival.at + settings.lingerMs)
      return undefined
    }
    const compressedAt = this.#compressor.offer(batch, now)
    if (compressedAt > now) {
      this.#dueAt(compressedAt)
      return undefined
    }
    try {
      queue.start(batch, leader, settings.compression, session.identity, now)
      return { topic: queue.topic, lane, queue, batch }
    } catch (error) {
      // Compression failed. The batch is given up when it is the oldest, which keeps failures in order.
      if (batch === queue.batches[0]) queue.abandon(asKafkaError(error))
      return undefined
    }
  }

  #leaderless(lane: TopicLane, queue: PartitionQueue, now: number): void {
    const { cluster } = this.#context
    const gone = lane.metadata?.partitions[queue.partition] === undefined
    const missingSince = lane.missingSince ?? queue.batches[0]?.arrival.at ?? now
    if (gone && now - missingSince >= cluster.settings.missingTopicTimeoutMs) {
      const error = brokerError(cluster.metadata.topicError(lane.name), `send to ${partitionKey(queue)}`)
      while (queue.batches.length > 0) queue.abandon(error)
      return
    }
    if (now >= queue.retryAt) {
      cluster.invalidate(queue.topic)
      queue.retryAt = now + LEADERLESS_RECHECK_MS
    }
    this.#dueAt(queue.retryAt)
  }

  async #send(leader: Broker, attempts: Attempt[]): Promise<void> {
    this.#countRequest(leader, 1)
    await produce(this.#context, leader, attempts)
    this.#countRequest(leader, -1)
    this.wake()
  }

  #countRequest({ nodeId }: Broker, change: number): void {
    this.#requestsByBroker.set(nodeId, (this.#requestsByBroker.get(nodeId) ?? 0) + change)
    this.ledger.requestsInFlight += change
  }

  #dueAt(time: number): void {
    this.#nextDueAt = Math.min(this.#nextDueAt, time)
  }

  /** A timer that is due early is left alone: it costs one empty pass, and saves re-arming on every pass. */
  #arm(dueAt: number, now: number): void {
    if (Number.isFinite(dueAt) && dueAt >= this.#timerDueAt) return
    this.#timer?.cancel()
    this.#timerDueAt = dueAt
    if (!Number.isFinite(dueAt) || this.signal.aborted) return
    this.#timer = this.#context.cluster.clock.setTimer(Math.ceil(dueAt - now), () => {
      this.#timerDueAt = Number.POSITIVE_INFINITY
      this.wake()
    })
  }
}
