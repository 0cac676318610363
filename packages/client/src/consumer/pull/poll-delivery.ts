import { abortedError, invalidArgument, KafkaError, type Position, type Timer } from '@tidemark/shared'
import { Queue } from '../../async/queue.ts'
import { closedError } from '../../network/connection-pool.ts'
import type { RecordDeserializer } from '../api/deserialize.ts'
import type { ConsumerEngine } from '../engine/engine.ts'
import type { Delivery } from '../partition/delivery.ts'
import type { Lease } from '../partition/lease.ts'
import { type AnyRecord, PollReader, type ReaderHost } from './poll-reader.ts'

/** A loop over buffered records runs on microtasks alone. It lets sockets and timers run this often. */
const YIELD_EVERY_MS = 4
/** How many records the iterator stages from one partition before it turns to the next. */
const ITERATOR_TURN = 256

type Next = IteratorResult<AnyRecord, undefined>

/** Hands records to a program that asks for them, giving the partitions turns. */
export class PollDelivery implements Delivery, ReaderHost {
  readonly deserialize: RecordDeserializer | null
  forfeit: KafkaError | null = null
  readonly #engine: ConsumerEngine
  readonly #maxPollIntervalMs: number
  readonly #readers = new Map<Lease, PollReader>()
  /** The readers that may have records, in the order of their turns. */
  readonly #ready = new Queue<PollReader>()
  /** The readers whose records the program is working on. */
  readonly #inHand: PollReader[] = []
  #current: PollReader | null = null
  #wakeCaller: (() => void) | null = null
  #waiting = false
  /** The program has left its loop, so a revocation need not wait for it. */
  #walkedAway = false
  #drains = 0
  #calledAtMs = 0
  #yieldAtMs = 0
  #idleTimer: Timer | undefined

  constructor(engine: ConsumerEngine, maxPollIntervalMs: number) {
    this.#engine = engine
    this.#maxPollIntervalMs = maxPollIntervalMs
    this.deserialize = engine.deserialize
    engine.closing.addEventListener('abort', () => {
      this.#idleTimer?.cancel()
      this.#wakeCaller?.()
      engine.changed.notify()
    })
  }

  /** Starts the clock of `maxPollIntervalMs`. */
  begin(): void {
    this.#calledAtMs = this.#engine.clock.monotonic()
    this.#watchIdleness()
  }

  attach(lease: Lease): PollReader {
    const reader = new PollReader(lease, this)
    this.#readers.set(lease, reader)
    return reader
  }

  leaseBehind({ topic, partition, nextOffset }: Position): Lease | undefined {
    return this.#inHand.find(
      ({ lease, unfinishedFrom, lastHanded }) =>
        lease.topic === topic &&
        lease.partition === partition &&
        nextOffset > (unfinishedFrom ?? nextOffset) &&
        nextOffset <= lastHanded + 1n,
    )?.lease
  }

  woke(reader: PollReader): void {
    if (!reader.queued) this.#ready.push(reader)
    reader.queued = true
    this.#wakeCaller?.()
  }

  detached(reader: PollReader): void {
    const { lease } = reader
    const sought = (lease.signal.reason as KafkaError).code === 'ABORTED'
    if (!sought && !this.#isSettled(reader)) this.forfeit ??= forfeited(lease)
    this.#readers.delete(lease)
    if (this.#drains > 0) this.#engine.changed.notify()
  }

  /**
   * Waits for the program to come back for more, or to commit what it holds. A close does not wait: the
   * caller of `close` is often the very loop that holds the records.
   */
  async drain(leases: readonly Lease[], deadline: AbortSignal): Promise<void> {
    const engine = this.#engine
    const isDone = (lease: Lease): boolean => {
      const reader = this.#readers.get(lease)
      return reader === undefined || this.#isSettled(reader)
    }
    this.#drains++
    await engine.changed.until(
      () => engine.closing.aborted || this.#walkedAway || leases.every(isDone),
      deadline,
    )
    this.#drains--
  }

  async poll(timeoutMs: number, maxRecords: number, signal?: AbortSignal): Promise<AnyRecord[]> {
    if (this.#engine.closing.aborted) throw this.#engine.failure ?? closedError('consumer')
    if (signal?.aborted) throw abortedError(signal)
    const fresh = this.#comeBack()
    const first =
      (fresh ? this.#turn(maxRecords) : null) ?? (await this.#awaitTurn(timeoutMs, maxRecords, signal))
    return first === null ? [] : this.#gather(first, maxRecords)
  }

  /** Not an async function, so that a buffered record costs only the promise that the protocol demands. */
  next(): Promise<Next> {
    try {
      const reader = this.#comeBack() ? this.#iteratorTurn() : null
      return reader === null ? this.#nextLater() : Promise.resolve(this.#handOne(reader))
    } catch (error) {
      return Promise.reject(error)
    }
  }

  walkAway(): void {
    this.#walkedAway = true
    this.#wakeCaller?.()
    this.#engine.changed.notify()
  }

  #isSettled({ lease, unfinishedFrom, lastHanded }: PollReader): boolean {
    return unfinishedFrom === null || (this.#engine.committedOffset(lease) ?? -1n) > lastHanded
  }

  async #nextLater(): Promise<Next> {
    for (;;) {
      const reader = await this.#awaitTurn(Number.POSITIVE_INFINITY, ITERATOR_TURN)
      if (reader === null) return { done: true, value: undefined }
      if (reader.available > 0 || reader.blocked) return this.#handOne(reader)
    }
  }

  #iteratorTurn(): PollReader | null {
    return this.#current !== null && this.#current.available > 0 ? this.#current : this.#turn(ITERATOR_TURN)
  }

  #handOne(reader: PollReader): Next {
    this.#current = reader
    this.#inHand.push(reader)
    if (reader.blocked) throw reader.handFailure()
    return { done: false, value: reader.handOne() }
  }

  #gather(first: PollReader, maxRecords: number): AnyRecord[] {
    if (first.blocked) {
      this.#inHand.push(first)
      throw first.handFailure()
    }
    let records: AnyRecord[] = []
    let bytes = 0
    // A failure waits for the next poll, so that the records before it are not lost with it.
    for (let reader: PollReader | null = first; reader !== null && reader.available > 0; ) {
      const some = reader.handMany(maxRecords - records.length)
      this.#inHand.push(reader)
      bytes += reader.lease.takenBytes
      if (records.length === 0) records = some
      else for (const record of some) records.push(record)
      const full = records.length === maxRecords || bytes >= this.#engine.fetcher.budget.fetchLimitBytes
      reader = full ? null : this.#turn(maxRecords - records.length)
    }
    return records
  }

  /** Marks what was handed over as finished. Returns whether more may be handed over without waiting. */
  #comeBack(): boolean {
    if (this.#waiting)
      throw invalidArgument('Cannot poll: another poll or iteration of this consumer is waiting')
    const engine = this.#engine
    for (let reader = this.#inHand.pop(); reader; reader = this.#inHand.pop()) reader.unfinishedFrom = null
    this.#walkedAway = false
    this.forfeit = null
    if (this.#drains > 0) engine.changed.notify()
    if (engine.standingDown) void engine.rejoin().then(() => this.#watchIdleness())
    this.#calledAtMs = engine.clock.monotonic()
    // The session was live at the last yield, and a few milliseconds are within the margin of any heartbeat.
    return this.#calledAtMs < this.#yieldAtMs
  }

  /** The next reader that has something to hand over. It goes to the back, unless it has a batch to finish. */
  #turn(maxRecords: number): PollReader | null {
    for (let reader = this.#ready.peek(); reader; reader = this.#ready.peek()) {
      const staged = reader.stage(maxRecords)
      if (staged && reader.lease.inflated) return reader
      this.#ready.shift()
      reader.queued = staged
      if (!staged) continue
      this.#ready.push(reader)
      return reader
    }
    return null
  }

  /** Null on a time-out or a close. */
  async #awaitTurn(timeoutMs: number, maxRecords: number, signal?: AbortSignal): Promise<PollReader | null> {
    const engine = this.#engine
    const { clock } = engine
    const wake = (): void => this.#wakeCaller?.()
    const nap = (): Promise<void> =>
      new Promise((resolve) => {
        this.#wakeCaller = resolve
      })
    let timer: Timer | undefined
    let timedOut = timeoutMs === 0
    this.#waiting = true
    signal?.addEventListener('abort', wake)
    try {
      if (!engine.closing.aborted) await new Promise<void>((resolve) => clock.defer(resolve))
      for (;;) {
        if (signal?.aborted) throw abortedError(signal)
        const live = !engine.closing.aborted && !this.#walkedAway && engine.isLive()
        this.#yieldAtMs = live ? clock.monotonic() + YIELD_EVERY_MS : 0
        const reader = live ? this.#turn(maxRecords) : null
        if (reader !== null) return reader
        if (engine.failure !== null) throw engine.failure
        if (timedOut || engine.closing.aborted || this.#walkedAway) return null
        if (Number.isFinite(timeoutMs)) {
          timer ??= clock.setTimer(timeoutMs, () => {
            timedOut = true
            wake()
          })
        }
        await nap()
      }
    } finally {
      timer?.cancel()
      signal?.removeEventListener('abort', wake)
      this.#wakeCaller = null
      this.#waiting = false
      this.#calledAtMs = clock.monotonic()
    }
  }

  #watchIdleness(): void {
    const { clock, closing, settings } = this.#engine
    this.#idleTimer?.cancel()
    if (closing.aborted) return
    const leftMs = this.#maxPollIntervalMs - (this.#waiting ? 0 : clock.monotonic() - this.#calledAtMs)
    if (leftMs > 0) {
      this.#idleTimer = clock.setTimer(Math.ceil(leftMs), () => this.#watchIdleness())
      return
    }
    const message = `The program did not poll for ${this.#maxPollIntervalMs} ms (maxPollIntervalMs), so the consumer left its group until the next poll`
    this.#engine.standDown(new KafkaError('MEMBERSHIP_LOST', message, { groupId: settings.groupId }))
  }
}

function forfeited({ topic, partition, signal }: Lease): KafkaError {
  const message = `Cannot commit the last records of ${topic}-${partition}: the partition was lost or revoked after they were handed over, so they will be delivered again`
  return new KafkaError('NOT_ASSIGNED', message, { topic, partition, cause: signal.reason })
}
