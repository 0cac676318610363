import { isThenable, type KafkaError } from '@tidemark/shared'
import { Queue } from '../../../async/queue.ts'
import { type HoldUp, type LeaseReader, OUT_OF_MEMORY, seconds } from '../../partition/delivery.ts'
import type { Lease } from '../../partition/lease.ts'
import { Call, CallContext, type Outcome } from '../call.ts'
import type { WorkSource } from '../dispatch/dispatcher.ts'
import { KeyScheduler } from '../dispatch/key-scheduler.ts'
import { Shipping } from '../exactly-once/shipping.ts'
import { Recovery, type RecoveryHost } from '../failure/recovery.ts'
import type { WorkInHand } from './claims.ts'
import { DirectCalls } from './direct-calls.ts'
import { AheadGate, DueGate, type GateHost } from './gates.ts'
import { Intake } from './intake.ts'
import { KeyGate } from './key-gate.ts'
import { LeaseTimers } from './lease-timers.ts'
import type { RunHost } from './run-host.ts'
import { RunningCalls } from './running-calls.ts'
import { type Straggler, TIMED_OUT_PATIENCE_MS } from './stragglers.ts'
import type { Task } from './task.ts'

/** Calls share a signal, but only this many, so that listeners which handlers leave on it are collected. */
const CALLS_PER_CONTEXT = 256

/** Runs the handler over one lease. Once the lease is over, no result changes anything. */
export class PartitionRun implements LeaseReader, WorkSource, GateHost, RecoveryHost {
  readonly lease: Lease
  readonly timers: LeaseTimers
  readonly shipping: Shipping | null
  queued = false
  /** A handler returned after an abort, when nothing showed yet that the offsets travel in transactions. */
  passedAnAbort = false
  readonly #host: RunHost
  readonly #ended: () => void
  readonly #intake: Intake
  readonly #calls: RunningCalls
  readonly #recovery: Recovery
  readonly #scheduler: KeyScheduler<Task>
  readonly #aheadGate: AheadGate | null
  readonly #keyGate: KeyGate | null
  readonly #maxBatchSize: number | null
  /** Whether nothing stands between the lease and the handler. */
  readonly #isDirect: boolean
  readonly #direct: DirectCalls
  /** Tasks whose next attempt is due. They still hold their keys. */
  readonly #again = new Queue<Task[]>()
  /** The call whose handler is on the stack. */
  #starting: Call | null = null
  #sharedContext = new CallContext(1)
  #sharedCalls = 0
  /** During an outage three probes in four take a new record, in case the failed ones are simply bad. */
  #probes = 0
  /** Whether it has seen the last of the partition's earlier handlers. */
  #clear: boolean | 'waiting' = false
  #over = false

  constructor(lease: Lease, host: RunHost, ended: () => void) {
    const { port, settings, retryTopics } = host
    this.lease = lease
    this.timers = new LeaseTimers(port.clock)
    this.#host = host
    this.#ended = ended
    this.#aheadGate = settings.atMostOnce ? new AheadGate(this, port) : null
    const delayMs = retryTopics?.delayOf(lease.topic) ?? null
    const dueGate =
      retryTopics && delayMs !== null ? new DueGate(this, port.clock, retryTopics, delayMs) : null
    // Neighbours in a retry topic come from different partitions, and a batch never mixes those.
    this.#maxBatchSize = dueGate !== null && settings.maxBatchSize !== null ? 1 : settings.maxBatchSize
    const gate = dueGate ?? this.#aheadGate
    this.#keyGate = settings.keyOf && new KeyGate(this, gate, settings.keyOf, host.pipeline.deserialize)
    this.#intake = new Intake(lease, host, this.#keyGate ?? gate, () => host.dispatcher.enqueue(this))
    this.#calls = new RunningCalls(host, (call, error) => this.#timeOut(call, error))
    this.#recovery = new Recovery(this, host.failures)
    this.shipping =
      host.exactlyOnce && new Shipping(this, port, host.exactlyOnce, settings.ordering !== 'none')
    this.#isDirect =
      host.pipeline.direct &&
      port.settings.autoCommit &&
      this.shipping === null &&
      (this.#keyGate ?? gate) === null
    this.#scheduler = new KeyScheduler(settings.ordering, () => this.#intake.next())
    this.#direct = new DirectCalls(host, this.#intake, {
      source: this,
      threw: (call, error) => this.#conclude(call, true, error, null),
      follow: (call, result) => this.#follow(call, result),
      adopt: (call) => this.#adopt(call),
      succeeded: (call) => this.#succeeded(call),
      failed: (call, error) => this.#failed(call, error, null),
    })
    lease.signal.addEventListener('abort', () => this.detach(), { once: true })
  }

  get running(): number {
    return this.#calls.list.length + (this.#direct.runsAlone ? 1 : 0)
  }

  get blocked(): boolean {
    return this.#direct.runsAlone || (this.#scheduler.blocked && this.#again.size === 0)
  }

  /** How many calls a drain has to wait for, or infinity if it has to wait for something else. */
  undrained(): number {
    const calls = this.running + this.#awaitedStragglers().length
    if (this.#over) return calls
    if (this.#recovery.copying > 0 || this.shipping?.waiting) return Infinity
    if (this.#aheadGate === null || calls > 0) return calls
    const { tracker } = this.lease
    return tracker.unfinished === 0 || this.#aheadGate.refusal || this.lease.pausedFor('user') ? 0 : Infinity
  }

  /** The tasks of each handler that is running on this lease. */
  inHand(): WorkInHand[] {
    this.#direct.enrol()
    const { lease } = this
    const { starting } = this.#direct
    const late = this.#host.stragglers.of(lease).filter((straggler) => straggler.lease === lease)
    const calls = [...this.#calls.list, ...late.map(({ call }) => call)]
    if (this.#starting !== null) calls.push(this.#starting)
    const work: WorkInHand[] = calls.map((call) => ({ lease, tasks: call.reached, call }))
    if (starting >= 0) work.push({ lease, tasks: [this.#intake.taskAt(starting)], call: null })
    return work
  }

  wake(): void {
    const { dispatcher } = this.#host
    dispatcher.enqueue(this)
    dispatcher.dispatch()
  }

  /** Called now and then while any record of the consumer is unfinished. */
  look(nowMs: number): void {
    this.#direct.enrol()
    this.#sharedCalls = CALLS_PER_CONTEXT
    this.#intake.pauseIfStuck()
    this.#calls.look(nowMs)
  }

  holdUp(): HoldUp | null {
    this.#direct.enrol()
    const { port, dispatcher, memory, settings, outage } = this.#host
    const offsetOf = ({ chunk, index }: Task): bigint => chunk.offsetAt(index)
    const [straggler] = this.#awaitedStragglers()
    if (straggler !== undefined) {
      const reason = `the handler for offset ${offsetOf(straggler.call.first)} still runs after its signal was aborted`
      return { cause: 'handler', reason, failing: true }
    }
    const shared = this.shipping?.holdUp() ?? outage.holdUp
    if (shared !== null) return shared
    const lowest = this.lease.tracker.lowestUnfinished
    const [, trouble] = [...this.#recovery.troubles].find(([task]) => offsetOf(task) === lowest) ?? []
    const call = this.#calls.list.find(({ tasks }) => tasks.some((task) => offsetOf(task) === lowest))
    if (trouble !== undefined && (call === undefined || call.decoding)) return trouble
    const slowest = call ?? this.#calls.list[0]
    if (slowest !== undefined) {
      const [cause, who] = slowest.decoding
        ? (['decoding', 'a serde'] as const)
        : (['handler', 'the handler'] as const)
      const spent = seconds(port.clock.monotonic() - slowest.startedAtMs)
      return { cause, reason: `${who} has been at offset ${offsetOf(slowest.first)} for ${spent}` }
    }
    if (this.#keyGate?.holdUp) return this.#keyGate.holdUp
    const refusal = this.#aheadGate?.refusal
    if (refusal)
      return {
        cause: 'commit',
        reason: `the commit before delivery fails. ${refusal.message}`,
        failing: true,
      }
    if (memory.waiters.has(this.#intake)) return OUT_OF_MEMORY
    if (!this.queued || !dispatcher.saturated) return null
    return { cause: 'handler', reason: `all ${settings.concurrency} handlers are busy with other partitions` }
  }

  /** Dead-letters a record that is in a call or waits for its next attempt, whatever the failure policy is. */
  unblock(offset: bigint, error: KafkaError): void {
    this.#direct.enrol()
    const { stragglers, settings, port } = this.#host
    const isIt = ({ chunk, index }: Task): boolean => chunk.offsetAt(index) === offset
    const context = this.#calls.list.find(({ tasks }) => tasks.some(isIt))?.context
    if (context === undefined) {
      this.#recovery.reject(isIt, error)
      return
    }
    // The calls that share its signal are aborted with it, through no fault of their own.
    const calls = this.#calls.list.filter((call) => call.context === context)
    const gone = calls.map((call) => {
      this.#calls.remove(call)
      return call.decoding ? null : stragglers.add(this.lease, call, port.settings.drainTimeoutMs)
    })
    this.#sharedCalls = CALLS_PER_CONTEXT
    CallContext.abort(context, error)
    for (const [index, call] of calls.entries()) {
      if (this.#over) return
      const outcome = call.interrupted(isIt, error)
      for (const task of outcome.finished) this.#succeed(task)
      void this.#recovery.run(
        outcome,
        call.startedAtMs,
        settings.ordering === 'none' ? null : (gone[index] ?? null),
      )
    }
    this.wake()
  }

  detach(): void {
    if (this.#over) return
    this.#direct.end()
    this.#over = true
    this.timers.end()
    this.#host.memory.waiters.delete(this.#intake)
    const abandoned = [...this.#calls.list]
    for (const call of abandoned) this.#calls.remove(call)
    this.#ended()
    for (const call of abandoned) this.#abandon(call)
  }

  startNext(now: number): boolean {
    if (this.#over || this.#direct.runsAlone || (this.#clear !== true && !this.#awaitEarlierHandlers()))
      return false
    if (this.lease.paused && this.#stopped()) return false
    if (this.#isDirect && this.#again.size === 0 && this.#scheduler.idle) return this.#startDirectly(now)
    const fresh = this.#host.outage.holdUp !== null && this.#probes++ % 4 > 0 ? this.#scheduler.next() : null
    const again = fresh === null ? this.#again.shift() : undefined
    const first = fresh ?? again?.[0] ?? this.#scheduler.next()
    if (first === null) return false
    if (this.#maxBatchSize === null) this.#start(again ?? [first], this.#contextFor(first.attempt), now)
    else this.#start(again ?? this.#fillBatch(first, this.#maxBatchSize), new CallContext(first.attempt), now)
    return true
  }

  finish(task: Task): void {
    this.#intake.finish(task)
    if (this.#recovery.troubles.size > 0) this.#recovery.troubles.delete(task)
  }

  release(task: Task): void {
    task.held = false
    this.#scheduler.release(task)
  }

  repeat(tasks: Task[]): void {
    this.#again.push(tasks)
  }

  #awaitedStragglers(): Straggler[] {
    return this.#host.settings.ordering === 'none' ? [] : this.#host.stragglers.of(this.lease)
  }

  /** Returns whether there are none. It is asked at the first start, when no other handler is on the stack. */
  #awaitEarlierHandlers(): boolean {
    if (this.#clear === 'waiting') return false
    const earlier = this.#awaitedStragglers()
    this.#clear = earlier.length === 0 || 'waiting'
    if (this.#clear === true) return true
    void Promise.all(earlier.map(({ gone }) => gone)).then(() => {
      this.#clear = true
      this.wake()
    })
    return false
  }

  /** At most once, the records in hand are already committed, so a revocation lets them through. */
  #stopped(): boolean {
    const { lease } = this
    return (
      lease.pausedFor('user') ||
      (this.#aheadGate === null && (lease.pausedFor('revoking') || lease.pausedFor('seeking')))
    )
  }

  #startDirectly(now: number): boolean {
    const index = this.#intake.nextIndex()
    if (index >= 0) this.#direct.start(index, this.#contextFor(1), now)
    return index >= 0
  }

  #start(tasks: Task[], context: CallContext, now: number): void {
    const { port, dispatcher } = this.#host
    const call = new Call(tasks, context, now)
    let result: unknown
    this.#starting = call
    try {
      // A handler's own transactions can carry offsets only if the consumer stores none itself.
      result =
        port.settings.autoCommit || this.shipping !== null
          ? this.#handle(call)
          : dispatcher.scope.runAs(call, () => this.#handle(call))
    } catch (error) {
      this.#starting = null
      this.#conclude(call, true, error, null)
      return
    }
    this.#starting = null
    if (result !== undefined && isThenable(result)) this.#follow(call, result)
    else this.#conclude(call, false, undefined, null)
  }

  #handle(call: Call): unknown {
    const { pipeline, port } = this.#host
    return this.#maxBatchSize === null
      ? pipeline.handleRecord(call.first, call.context, port)
      : pipeline.handleBatch(call, port)
  }

  #contextFor(attempt: number): CallContext {
    if (attempt > 1 || this.shipping !== null || this.#host.settings.handlerTimeoutMs !== null)
      return new CallContext(attempt)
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

  #follow(call: Call, result: PromiseLike<unknown>): void {
    call.ended = Promise.resolve(result).then(
      () => this.#succeeded(call),
      (error) => this.#failed(call, error, null),
    )
    if (this.#over) this.#abandon(call)
    else this.#adopt(call)
  }

  #adopt(call: Call): void {
    this.#hold(call.tasks)
    this.#calls.add(call)
  }

  /** A call that is still decoding never reaches the handler. */
  #abandon(call: Call): void {
    const { stragglers, port } = this.#host
    if (!call.decoding) void stragglers.add(this.lease, call, port.settings.drainTimeoutMs)
    CallContext.abort(call.context, this.lease.signal.reason)
  }

  #timeOut(call: Call, error: KafkaError): void {
    const { stragglers, settings } = this.#host
    const gone = call.decoding ? null : stragglers.add(this.lease, call, TIMED_OUT_PATIENCE_MS)
    this.#failed(call, error, settings.ordering === 'none' ? null : gone)
  }

  /** It follows a handler's promise, and so runs in the scope in which the handler was called. */
  #succeeded(call: Call): void {
    if (!this.#calls.remove(call)) return
    this.#conclude(call, false, undefined, null)
    const { dispatcher } = this.#host
    dispatcher.enqueue(this)
    dispatcher.dispatch(true)
  }

  /** The first outcome wins. */
  #failed(call: Call, error: unknown, straggler: Promise<void> | null): void {
    if (!this.#calls.remove(call)) return
    this.#conclude(call, true, error, straggler)
    this.wake()
  }

  #conclude(call: Call, threw: boolean, error: unknown, straggler: Promise<void> | null): void {
    if (this.#over) return
    const { outage, dispatcher } = this.#host
    if (call.abortedBy !== null) {
      if (this.#host.port.isTransactional())
        for (const task of call.reached) task.transaction ??= call.abortedBy
      else this.passedAnAbort ||= !threw || call.reported !== null
    }
    if (!threw && call.isPlain && this.shipping === null) {
      if (call.reachedHandler) outage.succeeded(call.startedAtMs)
      else dispatcher.refund()
      for (const task of call.tasks) {
        this.#succeed(task)
        if (task.held) this.release(task)
      }
      return
    }
    this.#hold(call.tasks)
    const outcome = call.outcome(threw, error, this.#aheadGate === null)
    if (outcome.finished.some(({ dropped }) => dropped === null)) outage.succeeded(call.startedAtMs)
    else if (!threw && !call.reachedHandler) dispatcher.refund()
    if (threw && outcome.failed.length === 0) this.#host.failures.afterSuccess(call.first, error)
    const proceed = (rest: Outcome): void => void this.#recovery.run(rest, call.startedAtMs, straggler)
    if (this.shipping !== null) this.shipping.ship(call, outcome, (task) => this.#succeed(task), proceed)
    else {
      for (const task of outcome.finished) this.#succeed(task)
      proceed(outcome)
    }
  }

  #succeed(task: Task): void {
    const { counts, pipeline } = this.#host
    if (task.dropped === null) {
      counts.succeeded++
      pipeline.succeeded(task)
    } else {
      counts[task.dropped]++
    }
    this.finish(task)
  }

  #hold(tasks: readonly Task[]): void {
    for (const task of tasks) {
      if (!task.held) this.#scheduler.hold(task)
      task.held = true
    }
  }
}
