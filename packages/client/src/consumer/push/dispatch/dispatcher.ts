import { type Clock, inMicrotask, partitionKey, type Timer } from '@tidemark/shared'
import type { RetryTopics } from '../../../retry/retry-topics.ts'
import type { ConsumerEngine } from '../../engine/engine.ts'
import type { Delivery } from '../../partition/delivery.ts'
import type { Lease } from '../../partition/lease.ts'
import { type Call, CallContext } from '../call.ts'
import { callingHandler } from '../calling-handler.ts'
import { FailureRouter } from '../failure/failure-route.ts'
import type { HandlerPipeline } from '../handler-pipeline.ts'
import { HeldBytes } from '../held-bytes.ts'
import { PartitionRun, type RunHost } from '../partition-run.ts'
import type { HandlerCounts } from '../push-consumer.ts'
import type { PushSettings } from '../push-options.ts'

/** How long handlers may keep the event loop from heartbeats and sockets. */
const SLICE_MS = 8
/** Also ends a slice, for a clock that stands still while code runs. */
const SLICE_CALLS = 65_536
/** Synchronous calls that one partition makes before the next has its turn. */
const TURN_CALLS = 512
/** How far down the line to look for a partition with fewer running handlers. */
const FAIRNESS_DEPTH = 16
/** How long a new lease waits for the aborted handlers of the last, and `client.close` for its caller. */
const GRACE_MS = 1000
/** How often to look for partitions that sit on fetched data. */
const STALL_CHECK_MS = 500

interface Drain {
  readonly runs: readonly PartitionRun[]
  done(): void
}

/** Shares the consumer's concurrency and the event loop among its partitions. */
export class Dispatcher implements Delivery, RunHost {
  readonly engine: ConsumerEngine
  readonly settings: PushSettings
  readonly pipeline: HandlerPipeline
  readonly failures: FailureRouter
  readonly retryTopics: RetryTopics | null
  readonly heldBytes: HeldBytes
  readonly runs = new Map<Lease, PartitionRun>()
  readonly counts: HandlerCounts = {
    succeeded: 0,
    failed: 0,
    timedOut: 0,
    retried: 0,
    skipped: 0,
    deadLettered: 0,
    filtered: 0,
    duplicates: 0,
  }
  running = 0
  readonly #clock: Clock
  /** Partitions that may have work to start, longest waiting first. */
  readonly #line: PartitionRun[] = []
  readonly #drains = new Set<Drain>()
  /** By partition: resolves when the aborted handlers of its last lease have ended. */
  readonly #stragglers = new Map<string, Promise<unknown>>()
  #dispatching = false
  /** Null between slices. A slice lasts until the event loop has had a turn. */
  #sliceEnd: number | null = null
  #sliceCallsLeft = 0
  #excused: Call | null = null
  #stallCheck: Timer | null = null

  constructor(
    engine: ConsumerEngine,
    settings: PushSettings,
    pipeline: HandlerPipeline,
    retryTopics: RetryTopics | null,
  ) {
    this.engine = engine
    this.settings = settings
    this.pipeline = pipeline
    this.retryTopics = retryTopics
    this.failures = new FailureRouter(engine, settings.retry, retryTopics, this.counts)
    this.heldBytes = new HeldBytes(settings.consumer.maxBufferedBytes, engine)
    this.#clock = engine.clock
  }

  attach(lease: Lease): PartitionRun {
    const run = new PartitionRun(lease, this)
    this.runs.set(lease, run)
    this.#awaitStragglers(run)
    return run
  }

  abandon(lease: Lease, calls: readonly Call[]): void {
    for (const { context } of calls) CallContext.abort(context, lease.signal.reason)
    if (calls.length === 0 || this.settings.ordering === 'none') return
    const key = partitionKey(lease)
    this.#stragglers.set(key, Promise.all(calls.map((call) => call.ended)))
    // A handler that seeks before it returns its promise already has a successor.
    for (const run of this.runs.values()) if (partitionKey(run.lease) === key) this.#awaitStragglers(run)
  }

  ended(run: PartitionRun): void {
    this.runs.delete(run.lease)
    // The engine is in the middle of ending leases, so the freed handlers are put to work afterwards.
    inMicrotask(() => this.dispatch())
  }

  drain(leases: readonly Lease[], deadline: AbortSignal): Promise<void> {
    if (deadline.aborted) return Promise.resolve()
    return new Promise((resolve) => {
      const drain: Drain = {
        runs: leases.flatMap((lease) => this.runs.get(lease) ?? []),
        done: () => {
          this.#drains.delete(drain)
          deadline.removeEventListener('abort', drain.done)
          resolve()
        },
      }
      this.#drains.add(drain)
      deadline.addEventListener('abort', drain.done)
      if (!this.#dispatching) this.#checkDrains()
    })
  }

  callerIsHandler(): boolean {
    return this.#dispatching || this.#callingHandler() !== null
  }

  /**
   * Keeps a client that a handler closes from dropping its connections before the last commit. The drain
   * waits only a moment for that handler, and if it has not ended by then its record is delivered again.
   */
  async clientClosing(): Promise<void> {
    const before = new Set(this.#calls())
    let caller = this.#callingHandler()
    if (caller === null && !this.#dispatching) return
    if (this.#dispatching) {
      // The handler has yet to return its promise; no other starts once closing has begun.
      await Promise.resolve()
      caller = this.#calls().find((call) => !before.has(call)) ?? null
    }
    const grace =
      caller &&
      this.#clock.setTimer(GRACE_MS, () => {
        this.#excused = caller
        this.#checkDrains()
      })
    await this.engine.finished
    grace?.cancel()
  }

  async close(): Promise<void> {
    this.#stallCheck?.cancel()
    await this.retryTopics?.close()
  }

  enqueue(run: PartitionRun): void {
    if (run.queued) return
    run.queued = true
    this.#line.push(run)
  }

  dispatch(): void {
    if (this.#dispatching) return
    this.#dispatching = true
    try {
      while (
        this.running < this.settings.concurrency &&
        (this.#line.length > 0 || this.heldBytes.exemptOne())
      ) {
        const now = this.#clock.monotonic()
        if (!this.#inSlice(now)) break
        this.#giveTurn(this.#nextInLine(), now)
      }
    } finally {
      this.#dispatching = false
    }
    if (this.#drains.size > 0) this.#checkDrains()
  }

  /** Membership is checked as each slice opens, so also after any handler that held the thread for long. */
  #inSlice(now: number): boolean {
    if (this.#sliceEnd !== null) return now < this.#sliceEnd && this.#sliceCallsLeft > 0
    if (!this.engine.isLive()) return false
    this.#sliceEnd = now + SLICE_MS
    this.#sliceCallsLeft = SLICE_CALLS
    this.#clock.defer(() => {
      this.#sliceEnd = null
      this.#watchForStalls()
      this.dispatch()
    })
    return true
  }

  /** The timer runs only while records are unfinished, so an idle consumer has none. */
  #watchForStalls(): void {
    if (this.#stallCheck !== null || this.heldBytes.total === 0) return
    this.#stallCheck = this.#clock.setTimer(STALL_CHECK_MS, () => {
      this.#stallCheck = null
      for (const run of this.runs.values()) run.intake.pauseIfStalled()
      this.#watchForStalls()
    })
  }

  /** The fewest running handlers go first, so that a slow partition cannot gather every one of them. */
  #nextInLine(): PartitionRun {
    const line = this.#line
    let best = 0
    let fewest = (line[0] as PartitionRun).calls.length
    for (let index = 1; fewest > 0 && index < line.length && index < FAIRNESS_DEPTH; index++) {
      const { length } = (line[index] as PartitionRun).calls
      if (length >= fewest) continue
      best = index
      fewest = length
    }
    const run = line[best] as PartitionRun
    // `shift` and `splice` free an array's storage as it empties, and this one does so at every record.
    if (line.length === 1) line.pop()
    else if (best === 0) line.shift()
    else line.splice(best, 1)
    run.queued = false
    return run
  }

  #giveTurn(run: PartitionRun, startedAt: number): void {
    const { running } = this
    const sliceEnd = this.#sliceEnd as number
    let now = startedAt
    for (let calls = 0; calls < TURN_CALLS && now < sliceEnd; calls++) {
      if (!run.startNext(now)) return
      this.#sliceCallsLeft--
      if (this.running !== running) break
      now = this.#clock.monotonic()
    }
    if (!run.blocked) this.enqueue(run)
  }

  #awaitStragglers(run: PartitionRun): void {
    const key = partitionKey(run.lease)
    const stragglers = this.#stragglers.get(key)
    this.#stragglers.delete(key)
    if (stragglers !== undefined) void run.suspend(Promise.race([stragglers, run.timers.sleep(GRACE_MS)]))
  }

  #checkDrains(): void {
    for (const drain of this.#drains)
      if (drain.runs.every((run) => run.isDrained(this.#excused))) drain.done()
  }

  #calls(): Call[] {
    return [...this.runs.values()].flatMap((run) => run.calls)
  }

  #callingHandler(): Call | null {
    return callingHandler(this.#calls())
  }
}
