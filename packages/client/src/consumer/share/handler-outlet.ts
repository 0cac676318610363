import { type ConsumerRecord, isThenable } from '@tidemark/shared'
import { Queue } from '../../async/queue.ts'
import type { HandlerTimer } from '../../metrics/recorder.ts'
import { HandlerVerdict } from '../../retry/handler-verdict.ts'
import { tracingFor } from '../../telemetry/tracing.ts'
import { DeserializationError, type RecordDeserializer, recordDeserializer } from '../api/deserialize.ts'
import { withBytesCopied } from '../api/record-access.ts'
import type { HoldUp } from '../partition/delivery.ts'
import { CallContext } from '../push/call.ts'
import { Dispatcher, type WorkSource } from '../push/dispatch/dispatcher.ts'
import { Outage } from '../push/failure/outage.ts'
import { type HeldRecord, RELEASE } from './lot.ts'
import type { Outlet, OutletPort } from './outlet.ts'
import type { ShareConsumerOptions } from './share-options.ts'
import { WorkInHand } from './work-in-hand.ts'

/** For each handler, so many records may sit out an outage before no new ones are tried. */
const MOST_EXCUSED = 5

type Options = ShareConsumerOptions<unknown, unknown>
type Decoded = ConsumerRecord<unknown, unknown>

/** Calls the handler, as the one source of work of a push consumer's dispatcher. */
export class HandlerOutlet implements Outlet, WorkSource {
  readonly inHand: WorkInHand
  queued = false
  readonly blocked = false
  readonly #port: OutletPort
  readonly #dispatcher: Dispatcher
  readonly #outage: Outage
  readonly #handler: Options['onRecord']
  readonly #deserialize: RecordDeserializer | null
  readonly #timer: HandlerTimer | undefined
  /** How many calls the rate limit lets start soon. */
  readonly #mostStarts: number
  /** Records whose failure was not their fault, and that are due again. */
  readonly #again = new Queue<HeldRecord>()
  #excused = 0

  constructor(port: OutletPort, { onRecord, concurrency = 20, maxCallsPerSecond }: Options) {
    const { context, verdicts } = port
    const { cluster, clock, settings } = context
    this.#port = port
    this.#dispatcher = new Dispatcher(
      clock,
      { concurrency, maxCallsPerSecond: maxCallsPerSecond ?? null },
      {
        isLive: port.isLive,
        findWork: () => this.#findWork(),
        dispatched: port.wake,
        sliceEnded: () => undefined,
      },
    )
    this.#mostStarts = Math.ceil((maxCallsPerSecond ?? Infinity) / 10)
    this.#outage = new Outage(context, this.#dispatcher, settings.policy.outageMs)
    this.#deserialize = recordDeserializer(settings)
    this.#timer = cluster.metrics?.timeHandlers(cluster, settings.groupId)
    const timed = this.#timer?.around(onRecord, ({ topic }) => topic) ?? onRecord
    const tracing = tracingFor(cluster)
    this.#handler = tracing
      ? (record, call) => tracing.process([record], settings, () => timed(record, call))
      : timed
    this.inHand = new WorkInHand(context, (hold, error, startedAtMs) => {
      verdicts.counts.timedOut++
      this.#dispatcher.running--
      this.#failed(hold, error, startedAtMs)
      this.dispatch()
    })
  }

  get running(): number {
    return this.#dispatcher.running
  }

  get holdUp(): HoldUp | null {
    return this.#outage.holdUp
  }

  get hasRoom(): boolean {
    return !this.#dispatcher.saturated
  }

  get callerIsInside(): boolean {
    return this.#dispatcher.scope.callerIsInside
  }

  wanted(nowMs: number): number {
    const { concurrency, running } = this.#dispatcher
    const { line } = this.#port
    if (this.#excused + this.#again.size >= concurrency * MOST_EXCUSED) return 0
    return Math.min(line.wanted(concurrency - running, running, nowMs), 2 * this.#mostStarts - 1 - line.size)
  }

  dispatch(): void {
    this.#dispatcher.dispatch()
  }

  close(): void {
    this.#dispatcher.close()
    this.#timer?.close()
  }

  startNext(nowMs: number): boolean {
    const hold = this.#port.isLive() ? this.#next(nowMs) : undefined
    if (hold === undefined) return false
    const call = new CallContext(hold.attempt)
    hold.context = call
    hold.trouble = null
    let result: unknown
    try {
      result = this.#call(hold, call)
      if (isThenable(result)) this.#await(hold, call, nowMs, result)
      else this.#ended(hold, call, nowMs, null)
    } catch (error) {
      this.#ended(hold, call, nowMs, { error })
    }
    return true
  }

  #findWork(): boolean {
    if (!this.#port.isLive() || this.#port.line.size + this.#again.size === 0) return false
    this.#dispatcher.enqueue(this)
    return true
  }

  /** In an outage new records go first, to get past a run of bad ones. */
  #next(nowMs: number): HeldRecord | undefined {
    const { line } = this.#port
    const fresh = this.holdUp === null ? undefined : line.take(nowMs)
    while (fresh === undefined && this.#again.size > 0) {
      const hold = this.#again.shift() as HeldRecord
      if (hold.state === 'open' && nowMs < hold.lot.expiresAtMs) return hold
    }
    return fresh ?? line.take(nowMs)
  }

  /** The handler gets a copy, since a dead letter needs the bytes as they were. */
  #call(hold: HeldRecord, call: CallContext): unknown {
    const handler = this.#handler
    const copy = withBytesCopied(hold.record)
    const record = this.#deserialize === null ? copy : this.#deserialize(copy)
    if (!(record instanceof Promise)) return handler(record, call)
    return record.then((decoded: Decoded) =>
      CallContext.isAborted(call) ? undefined : handler(decoded, call),
    )
  }

  /** A handler whose lock is lost keeps its place until it ends, so that no more than `concurrency` run. */
  #await(hold: HeldRecord, call: CallContext, startedAtMs: number, result: PromiseLike<unknown>): void {
    const ended = (failure: { error: unknown } | null): void => {
      if (hold.context !== call) return
      this.#dispatcher.running--
      this.#ended(hold, call, startedAtMs, failure)
      this.#dispatcher.dispatch(this.callerIsInside)
    }
    Promise.resolve(result).then(
      () => ended(null),
      (error: unknown) => ended({ error }),
    )
    this.#dispatcher.running++
    this.inHand.add(hold, startedAtMs)
  }

  #ended(hold: HeldRecord, call: CallContext, startedAtMs: number, failure: { error: unknown } | null): void {
    const { line, verdicts, context } = this.#port
    this.inHand.remove(hold, call)
    if (failure !== null) this.#failed(hold, failure.error, startedAtMs)
    if (failure !== null || hold.state !== 'open') return
    line.ended(startedAtMs, context.clock.monotonic())
    this.#outage.succeeded(startedAtMs)
    verdicts.succeeded(hold)
  }

  #failed(hold: HeldRecord, error: unknown, startedAtMs: number): void {
    const { verdicts, context } = this.#port
    if (hold.state !== 'open') return
    const again = (): void => {
      this.#excused--
      if (context.closing.aborted) hold.answer(RELEASE)
      else this.#again.push(hold)
      this.dispatch()
    }
    const delayMs = error instanceof HandlerVerdict ? error.delayMs : 0
    if (error instanceof DeserializationError) {
      if (error.retriable) this.#excused++
      verdicts.undecoded(hold, error, again)
    } else if (
      delayMs !== null &&
      context.settings.policy.delaysMs.length > 0 &&
      this.#outage.excuses(startedAtMs, hold.attempt, error)
    ) {
      this.#excused++
      verdicts.excused(hold, error, delayMs, again)
    } else verdicts.failed(hold, error)
  }
}
