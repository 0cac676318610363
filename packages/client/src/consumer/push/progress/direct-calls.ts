import { type ConsumerRecord, isThenable } from '@tidemark/shared'
import { withBytesCopied } from '../../api/record-access.ts'
import { Call, type CallContext } from '../call.ts'
import type { WorkSource } from '../dispatch/dispatcher.ts'
import type { Intake } from './intake.ts'
import { LoneCall } from './lone-call.ts'
import type { RunHost } from './run-host.ts'
import { handlersView } from './task.ts'

/** Where a call goes once it is more than a handler that simply succeeds. */
interface FullPath {
  readonly source: WorkSource
  threw(call: Call, error: unknown): void
  follow(call: Call, result: PromiseLike<unknown>): void
  /** Takes over a call whose promise is followed already. It ends in `succeeded` or `failed`. */
  adopt(call: Call): void
  succeeded(call: Call): void
  failed(call: Call, error: unknown): void
}

/** The usual case, in which nothing stands between a lease and the handler. A record gets a task only if it needs one. */
export class DirectCalls {
  /** The index in the intake's chunk of the record whose handler is on the stack, or -1. */
  starting = -1
  readonly #host: RunHost
  readonly #intake: Intake
  readonly #full: FullPath
  /** Null where a partition may have several handlers at once, or each needs a timer. */
  #lone: LoneCall | null
  #over = false

  constructor(host: RunHost, intake: Intake, full: FullPath) {
    const { ordering, handlerTimeoutMs } = host.settings
    this.#host = host
    this.#intake = intake
    this.#full = full
    this.#lone = ordering === 'partition' && handlerTimeoutMs === null ? this.#newLoneCall() : null
  }

  /** Whether a handler is running of which the full path does not know. */
  get runsAlone(): boolean {
    return this.#lone !== null && this.#lone.index >= 0
  }

  /** Calls the handler with the record at `index` in the intake's chunk. */
  start(index: number, context: CallContext, nowMs: number): void {
    const intake = this.#intake
    const record = intake.chunk.records[index] as ConsumerRecord
    let result: unknown
    this.starting = index
    try {
      result = this.#host.pipeline.handleDirectly(
        intake.pristine ? handlersView(record) : withBytesCopied(record),
        context,
      )
    } catch (error) {
      this.starting = -1
      this.#full.threw(new Call([intake.taskAt(index)], context, nowMs), error)
      return
    }
    this.starting = -1
    if (result === undefined || !isThenable(result)) {
      if (!this.#over) this.#finish(index, nowMs)
    } else if (this.#lone === null || this.#over)
      this.#full.follow(new Call([intake.taskAt(index)], context, nowMs), result)
    else {
      this.#lone.follow(result, index, context, nowMs)
      this.#host.dispatcher.running++
    }
  }

  /** Hands a running lone call to the full path. */
  enrol(): Call | null {
    const lone = this.#lone
    if (lone === null || lone.index < 0) return null
    const call = new Call([this.#intake.taskAt(lone.index)], lone.context as CallContext, lone.startedAtMs)
    call.ended = lone.ended
    lone.call = call
    this.#lone = this.#newLoneCall()
    this.#host.dispatcher.running--
    this.#full.adopt(call)
    return call
  }

  /** The lease is over, so no result counts from now on. */
  end(): void {
    this.enrol()
    this.#over = true
  }

  #finish(index: number, startedAtMs: number): void {
    this.#host.counts.succeeded++
    this.#host.outage.succeeded(startedAtMs)
    this.#intake.finishAt(index)
  }

  #newLoneCall(): LoneCall {
    const { dispatcher } = this.#host
    const { source, succeeded, failed } = this.#full
    return new LoneCall({
      simplyResolved: (lone) => {
        const { index } = lone
        lone.index = -1
        dispatcher.running--
        this.#finish(index, lone.startedAtMs)
        dispatcher.enqueue(source)
        dispatcher.dispatch(true)
      },
      callOf: (lone) => lone.call ?? (this.enrol() as Call),
      succeeded,
      failed,
    })
  }
}
