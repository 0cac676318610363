// Push delivery as the engine sees it: a run for each lease, and the drains before a partition is given up.
import { inMicrotask, invalidArgument, KafkaError, type Position, type Timer } from '@tidemark/shared'
import { type Caller, currentCaller } from '../../async/caller-scope.ts'
import type { RetryTopics } from '../../retry/retry-topics.ts'
import type { EnginePort } from '../engine/port.ts'
import type { Claim, Delivery } from '../partition/delivery.ts'
import type { Lease } from '../partition/lease.ts'
import { Call } from './call.ts'
import { Dispatcher } from './dispatch/dispatcher.ts'
import { type ExactlyOnce, needsTopicIds } from './exactly-once/shipping.ts'
import type { Transactions } from './exactly-once/transactions.ts'
import { FailureRouter } from './failure/failure-route.ts'
import { Outage } from './failure/outage.ts'
import { Unblocker } from './failure/unblocker.ts'
import { newHandlerCounts } from './handler-counts.ts'
import type { HandlerPipeline } from './handler-pipeline.ts'
import { claimsOf, requireRedone } from './progress/claims.ts'
import { MemoryLine } from './progress/memory-line.ts'
import { PartitionRun } from './progress/partition-run.ts'
import type { RunHost } from './progress/run-host.ts'
import { Stragglers } from './progress/stragglers.ts'
import type { Task } from './progress/task.ts'
import type { HandlerCounts } from './push-consumer.ts'
import type { PushSettings } from './push-options.ts'

/** How long the drain waits for a handler that closes the client, and so waits for the drain. */
const GRACE_MS = 1000
/** How often to look for calls that are out of time, and for partitions that sit on fetched data. */
const LOOK_EVERY_MS = 500

interface Drain {
  readonly runs: readonly PartitionRun[]
  done(): void
}

export class PushDelivery implements Delivery, RunHost {
  readonly port: EnginePort
  readonly settings: PushSettings
  readonly pipeline: HandlerPipeline
  readonly dispatcher: Dispatcher
  readonly failures: FailureRouter
  readonly outage: Outage
  readonly exactlyOnce: ExactlyOnce | null
  readonly transactional: boolean
  readonly retryTopics: RetryTopics | null
  readonly memory: MemoryLine
  readonly stragglers: Stragglers
  readonly runs: Map<Lease, PartitionRun> = new Map()
  readonly counts: HandlerCounts = newHandlerCounts()
  readonly #unblocker: Unblocker | null
  readonly #drains = new Set<Drain>()
  /** How many running calls a drain does not wait for. */
  #excused = 0
  #grace: Timer | undefined
  #look: Timer | null = null

  constructor(
    port: EnginePort,
    settings: PushSettings,
    pipeline: HandlerPipeline,
    retryTopics: RetryTopics | null,
    transactions: Transactions | null,
  ) {
    this.transactional = transactions !== null
    this.exactlyOnce = transactions?.begin(port, () => this.runs.keys()) ?? null
    this.port = port
    this.settings = settings
    this.pipeline = pipeline
    this.retryTopics = retryTopics
    const requests = retryTopics?.unblockRequests
    this.#unblocker = requests ? new Unblocker(port, requests, this.runs) : null
    this.memory = new MemoryLine(port.budget)
    this.stragglers = new Stragglers(port, () => this.#checkDrains())
    this.dispatcher = new Dispatcher(port.clock, settings, {
      isLive: port.isLive,
      findWork: () => this.memory.admit() || this.memory.exemptOne(),
      dispatched: () => this.#checkDrains(),
      sliceEnded: () => this.#keepLooking(),
    })
    this.outage = new Outage(port, this.dispatcher, settings.retry.outageMs)
    this.failures = new FailureRouter(this)
  }

  attach(lease: Lease): PartitionRun {
    if (this.transactional && lease.topicId === null) inMicrotask(() => this.port.fail(needsTopicIds(lease)))
    const run = new PartitionRun(lease, this, () => this.#ended(run))
    this.runs.set(lease, run)
    return run
  }

  claims(positions: readonly Position[], inTransaction: boolean): Claim[] {
    if (this.exactlyOnce !== null) return this.exactlyOnce.outbox.claims(positions)
    if (inTransaction && this.settings.atMostOnce) {
      const error = invalidArgument(
        "A transaction cannot commit this consumer's offsets, since delivery 'at-most-once' commits them beforehand",
      )
      this.port.fail(error)
      throw error
    }
    if (inTransaction)
      for (const { lease, passedAnAbort } of [...this.runs.values()])
        if (passedAnAbort) this.port.rewind(lease)
    const keys = new Set(positions.map(({ topic }) => topic))
    const inHand = [...this.runs.values()]
      .filter(({ lease }) => keys.has(lease.topic) || this.retryTopics?.has(lease.topic))
      .flatMap((run) => run.inHand())
    if (inTransaction) requireRedone(positions, inHand)
    const caller = currentCaller()
    if (inTransaction && caller instanceof Call && caller.overtaken)
      throw overtaken(caller, this.port.settings.groupId)
    return claimsOf(positions, inHand, this.port.rewind, (lease, tasks) =>
      this.#overtake(lease, tasks, caller),
    )
  }

  drain(leases: readonly Lease[], deadline: AbortSignal): Promise<void> {
    const ended = this.#workEnded(leases, deadline)
    const outbox = this.exactlyOnce?.outbox
    return outbox === undefined || leases.length === 0 ? ended : ended.then(() => outbox.sweep(deadline))
  }

  #workEnded(leases: readonly Lease[], deadline: AbortSignal): Promise<void> {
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
      this.#checkDrains()
    })
  }

  callerIsHandler(): boolean {
    const { dispatching, running, scope } = this.dispatcher
    return dispatching || (running + this.stragglers.running > 0 && scope.callerIsInside)
  }

  /** If the handler that closes the client has not ended after a moment, its record is delivered again. */
  clientClosing(): void {
    if (!this.callerIsHandler()) return
    this.#grace ??= this.port.clock.setTimer(GRACE_MS, () => {
      this.#excused = 1
      this.#checkDrains()
    })
  }

  async close(): Promise<void> {
    this.#look?.cancel()
    this.#grace?.cancel()
    this.stragglers.close()
    this.dispatcher.close()
    await Promise.all([this.retryTopics?.close(), this.exactlyOnce?.outbox.close()])
  }

  /** A call that ran out of time and its retry can hold the same records. Once one commits some, the other may not. */
  #overtake(lease: Lease, tasks: readonly Task[], winner: Caller | null): void {
    if (this.stragglers.running === 0) return
    const committed = new Set(tasks)
    const holders = (this.runs.get(lease)?.inHand() ?? []).flatMap(({ call }) =>
      call?.tasks.some((task) => committed.has(task)) ? [call] : [],
    )
    if (holders.some((call) => call === winner))
      for (const call of holders) call.overtaken ||= call !== winner
  }

  #ended(run: PartitionRun): void {
    this.runs.delete(run.lease)
    // The engine is in the middle of ending leases, so the freed handlers are put to work afterwards.
    inMicrotask(() => this.dispatcher.dispatch())
  }

  /** The timer runs only after a dispatch and while records are unfinished, so an idle consumer has none. */
  #keepLooking(): void {
    const { clock, budget } = this.port
    if (this.#look !== null || this.runs.size === 0) return
    this.#look = clock.setTimer(LOOK_EVERY_MS, () => {
      this.#look = null
      for (const run of this.runs.values()) run.look(clock.monotonic())
      this.#unblocker?.look(clock.monotonic())
      if (this.dispatcher.running + this.stragglers.running === 0) this.dispatcher.scope.forget()
      if (budget.heldBytes > 0) this.#keepLooking()
    })
  }

  #checkDrains(): void {
    if (this.#drains.size === 0 || this.dispatcher.dispatching) return
    for (const { runs, done } of this.#drains)
      if (runs.reduce((sum, run) => sum + run.undrained(), 0) <= this.#excused) done()
  }
}

function overtaken({ first }: Call, groupId: string): KafkaError {
  const { topic, partition } = first.record
  const message = `Cannot add an offset of ${topic}-${partition} to the transaction: another attempt at these records has committed some of them`
  return new KafkaError('INVALID_TXN_STATE', message, { groupId, topic, partition })
}
