import { type ConsumerRecord, isThenable, KafkaError, type Position } from '@tidemark/shared'
import { Queue } from '../../async/queue.ts'
import type { RetryTopics } from '../../retry/retry-topics.ts'
import type { ConsumerEngine } from '../engine/engine.ts'
import type { LeaseReader } from '../partition/delivery.ts'
import type { Lease } from '../partition/lease.ts'
import { Call, CallContext, type Outcome } from './call.ts'
import { KeyScheduler } from './dispatch/key-scheduler.ts'
import { type FailureRouter, place } from './failure/failure-route.ts'
import { CommitGate, DueGate, type GateHost } from './gates.ts'
import type { HandlerPipeline } from './handler-pipeline.ts'
import type { HeldBytes } from './held-bytes.ts'
import { Intake } from './intake.ts'
import { LeaseTimers } from './lease-timers.ts'
import type { HandlerCounts } from './push-consumer.ts'
import type { PushSettings } from './push-options.ts'
import { Task } from './task.ts'

/** Calls share a signal, but only this many, so that listeners which handlers leave on it are collected. */
const CALLS_PER_CONTEXT = 256
const MAX_COPY_BACKOFF_MS = 10_000

/** What all partitions of a consumer share. */
export interface RunHost {
  readonly engine: ConsumerEngine
  readonly settings: PushSettings
  readonly pipeline: HandlerPipeline
  readonly failures: FailureRouter
  readonly retryTopics: RetryTopics | null
  readonly heldBytes: HeldBytes
  readonly counts: HandlerCounts
  /** Calls that take up the consumer's concurrency. */
  running: number
  /** Notes that the partition may have work to start. */
  enqueue(run: PartitionRun): void
  /** Starts whatever can start. */
  dispatch(): void
  ended(run: PartitionRun): void
  /** Aborts calls that have outlived their lease. */
  abandon(lease: Lease, calls: readonly Call[]): void
}

/** Runs the handler over one lease. Once the lease is over, no result changes anything. */
export class PartitionRun implements LeaseReader, GateHost {
  readonly lease: Lease
  readonly timers: LeaseTimers
  readonly intake: Intake
  /** Those whose outcome is open. */
  readonly calls: Call[] = []
  /** Whether it is in the dispatcher's line. */
  queued = false
  readonly #host: RunHost
  readonly #scheduler: KeyScheduler<Task>
  readonly #commitGate: CommitGate | null
  readonly #maxBatchSize: number | null
  /** Whether nothing stands between the lease and the handler. */
  readonly #direct: boolean
  /** Tasks whose next attempt is due. They still hold their keys. */
  readonly #again = new Queue<Task[]>()
  #sharedContext = new CallContext(1)
  #sharedCalls = 0
  #copying = 0
  #suspensions = 0
  #over = false

  constructor(lease: Lease, host: RunHost) {
    const { engine, settings, retryTopics } = host
    this.lease = lease
    this.timers = new LeaseTimers(engine.clock)
    this.#host = host
    this.#commitGate = settings.atMostOnce ? new CommitGate(this, engine) : null
    const delayMs = retryTopics?.delayOf(lease.topic) ?? null
    const dueGate =
      retryTopics && delayMs !== null ? new DueGate(this, engine.clock, retryTopics, delayMs) : null
    // Neighbours in a retry topic come from different partitions, and a batch never mixes those.
    this.#maxBatchSize = dueGate !== null && settings.maxBatchSize !== null ? 1 : settings.maxBatchSize
    this.intake = new Intake(lease, settings, host.heldBytes, dueGate ?? this.#commitGate, () =>
      host.enqueue(this),
    )
    this.#direct = host.pipeline.direct && dueGate === null && this.#commitGate === null
    this.#scheduler = new KeyScheduler(settings.ordering, () => this.intake.next())
    lease.signal.addEventListener('abort', () => this.#end(), { once: true })
  }

  /** Whether nothing can start before a running call ends. */
  get blocked(): boolean {
    return this.#scheduler.blocked && this.#again.size === 0
  }

  /** Whether a drain has nothing to wait for, apart from the call `excused`. */
  isDrained(excused: Call | null): boolean {
    if (this.#over) return true
    if (this.#copying > 0 || this.calls.some((call) => call !== excused)) return false
    if (this.#commitGate === null || this.calls.length > 0) return true
    return this.intake.tracker.unfinished === 0 || this.#commitGate.refused || this.lease.pausedFor('user')
  }

  wake(): void {
    this.#host.enqueue(this)
    this.#host.dispatch()
  }

  position(): Position | null {
    return this.#commitGate === null ? this.intake.position() : this.#commitGate.position()
  }

  detach(): void {
    this.#end()
  }

  /** Starts nothing until `until` resolves. */
  async suspend(until: Promise<unknown>): Promise<void> {
    this.#suspensions++
    await until
    this.#suspensions--
    this.wake()
  }

  /** Calls the handler once, at time `now`. False if there is nothing to start. */
  startNext(now: number): boolean {
    if (this.#over || this.#suspensions > 0 || (this.lease.paused && this.#stopped())) return false
    if (this.#direct && this.#again.size === 0 && this.#scheduler.idle) return this.#startDirectly(now)
    const again = this.#again.shift()
    const first = again === undefined ? this.#scheduler.next() : (again[0] as Task)
    if (first === null) return false
    if (this.#maxBatchSize === null) this.#startRecord(first, now)
    else this.#startBatch(again ?? this.#fillBatch(first, this.#maxBatchSize), now)
    return true
  }

  /** At most once, the records in hand are already committed, so a revocation lets them through. */
  #stopped(): boolean {
    return this.lease.pausedFor('user') || (this.#commitGate === null && this.lease.pausedFor('revoking'))
  }

  /** The usual case. A record gets a task only if its handler does not simply return. */
  #startDirectly(now: number): boolean {
    const { intake } = this
    const index = intake.nextIndex()
    if (index < 0) return false
    const { chunk } = intake
    const context = this.#contextFor(1)
    let result: unknown
    try {
      result = this.#host.pipeline.handleDirectly(chunk.records[index] as ConsumerRecord, context)
    } catch (error) {
      this.#conclude(new Call([new Task(chunk, index)], context), true, error, null)
      return true
    }
    if (result !== undefined && isThenable(result))
      this.#follow(new Call([new Task(chunk, index)], context), result, now)
    else if (!this.#over) {
      this.#host.counts.succeeded++
      intake.finishAt(chunk, index)
    }
    return true
  }

  #startRecord(task: Task, now: number): void {
    const context = this.#contextFor(task.attempt)
    let result: unknown
    try {
      result = this.#host.pipeline.handleRecord(task, context)
    } catch (error) {
      this.#conclude(new Call([task], context), true, error, null)
      return
    }
    if (result !== undefined && isThenable(result)) this.#follow(new Call([task], context), result, now)
    else if (!this.#over) this.#complete(task)
  }

  #contextFor(attempt: number): CallContext {
    if (attempt > 1 || this.#host.settings.handlerTimeoutMs !== null) return new CallContext(attempt)
    if (++this.#sharedCalls > CALLS_PER_CONTEXT) {
      this.#sharedContext = new CallContext(1)
      this.#sharedCalls = 1
    }
    return this.#sharedContext
  }

  #fillBatch(first: Task, maxSize: number): Task[] {
    const tasks = [first]
    while (tasks.length < maxSize) {
      const task = this.#scheduler.next()
      if (task === null) break
      tasks.push(task)
    }
    // Keys that had to wait come key by key.
    if (this.#host.settings.ordering === 'key')
      tasks.sort((a, b) => (a.record.offset < b.record.offset ? -1 : 1))
    return tasks
  }

  #startBatch(tasks: Task[], now: number): void {
    const call = new Call(tasks, new CallContext((tasks[0] as Task).attempt))
    let result: unknown
    try {
      result = this.#host.pipeline.handleBatch(call)
    } catch (error) {
      this.#conclude(call, true, error, null)
      return
    }
    if (isThenable(result)) this.#follow(call, result, now)
    else this.#conclude(call, false, undefined, null)
  }

  #follow(call: Call, result: PromiseLike<unknown>, startedAt: number): void {
    call.ended = Promise.resolve(result).then(
      () => this.#settle(call, false, undefined, null),
      (error) => this.#settle(call, true, error, null),
    )
    if (this.#over) {
      this.#host.abandon(this.lease, [call])
      return
    }
    this.#hold(call.tasks)
    call.slot = this.calls.push(call) - 1
    this.#host.running++
    const { engine, settings } = this.#host
    if (settings.handlerTimeoutMs === null) return
    const leftMs = startedAt + settings.handlerTimeoutMs - engine.clock.monotonic()
    call.timer = engine.clock.setTimer(leftMs, () => this.#timeOut(call))
  }

  #timeOut(call: Call): void {
    const { settings, counts } = this.#host
    const { record } = call.tasks[0] as Task
    const { topic, partition, offset } = record
    const error = new KafkaError(
      'HANDLER_TIMED_OUT',
      `The handler for ${place(record)} did not finish within ${settings.handlerTimeoutMs} ms`,
      { topic, partition, offset },
    )
    CallContext.abort(call.context, error)
    counts.timedOut++
    // A promise cannot be killed, so ordered work waits until this one really ends.
    this.#settle(call, true, error, settings.ordering === 'none' ? null : call.ended)
  }

  /** The first outcome wins. */
  #settle(call: Call, threw: boolean, error: unknown, straggler: Promise<void> | null): void {
    if (call.slot < 0) return
    const last = this.calls.pop() as Call
    if (last !== call) {
      this.calls[call.slot] = last
      last.slot = call.slot
    }
    call.slot = -1
    call.timer?.cancel()
    this.#host.running--
    this.#conclude(call, threw, error, straggler)
    this.wake()
  }

  #conclude(call: Call, threw: boolean, error: unknown, straggler: Promise<void> | null): void {
    if (this.#over) return
    if (!threw && call.reported === null && call.size === call.tasks.length) {
      for (const task of call.tasks) this.#complete(task)
      return
    }
    this.#hold(call.tasks)
    const outcome = call.outcome(threw, error, this.#commitGate === null)
    for (const task of outcome.finished) this.#succeed(task)
    if (threw && outcome.failed.length === 0) this.#host.failures.afterSuccess(call.tasks[0] as Task, error)
    void this.#recover(outcome, straggler)
  }

  /** Keys stay held until their records are finished, so nothing overtakes a retry or an unsent copy. */
  async #recover(outcome: Outcome, straggler: Promise<void> | null): Promise<void> {
    const again: Task[] = []
    const leaving: Task[] = []
    const waits: Promise<void>[] = []
    let delayMs: number | null = null
    for (const task of outcome.failed) {
      const route = this.#host.failures.route(task, outcome.error)
      if (route.to === 'stop' || this.#over) return
      if (route.to === 'wait') delayMs = Math.max(delayMs ?? 0, route.delayMs)
      else if (route.to === 'copy') waits.push(this.#copy(task, route.write))
      else this.intake.finish(task)
      if (route.to === 'wait') again.push(task)
      else leaving.push(task)
    }
    if (delayMs !== null) waits.push(this.timers.sleep(delayMs))
    if (straggler !== null) await straggler
    for (const task of outcome.finished) this.#release(task)
    if (waits.length > 0) {
      if (straggler !== null) this.wake()
      await Promise.all(waits)
    }
    for (const task of leaving) this.#release(task)
    if (again.length + outcome.untried.length > 0) this.#again.push(again.concat(outcome.untried))
    this.wake()
  }

  /** A record is finished only once its copy is acknowledged, so the write is repeated until then. */
  async #copy(task: Task, write: () => Promise<boolean>): Promise<void> {
    for (let backoffMs = 100; ; backoffMs = Math.min(backoffMs * 2, MAX_COPY_BACKOFF_MS)) {
      this.#copying++
      const stored = await write()
      this.#copying--
      if (stored && !this.#over) this.intake.finish(task)
      this.wake()
      if (stored) return
      do await this.timers.sleep(backoffMs)
      while (this.lease.pausedFor('revoking'))
    }
  }

  #complete(task: Task): void {
    this.#succeed(task)
    if (task.held) this.#release(task)
  }

  #succeed(task: Task): void {
    const { counts, pipeline } = this.#host
    if (task.dropped === null) {
      counts.succeeded++
      pipeline.succeeded(task)
    } else {
      counts[task.dropped]++
    }
    this.intake.finish(task)
  }

  #hold(tasks: readonly Task[]): void {
    for (const task of tasks) {
      if (!task.held) this.#scheduler.hold(task)
      task.held = true
    }
  }

  #release(task: Task): void {
    task.held = false
    this.#scheduler.release(task)
  }

  #end(): void {
    if (this.#over) return
    this.#over = true
    this.timers.end()
    this.intake.end()
    const abandoned = this.calls.splice(0)
    this.#host.running -= abandoned.length
    for (const call of abandoned) {
      call.slot = -1
      call.timer?.cancel()
    }
    this.#host.ended(this)
    this.#host.abandon(this.lease, abandoned)
  }
}
