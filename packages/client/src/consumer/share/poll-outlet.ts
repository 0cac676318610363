import {
  abortedError,
  type ConsumerRecord,
  checkOptions,
  optionalInteger,
  optionalSignal,
} from '@tidemark/shared'
import * as v from 'valibot'
import { Condition } from '../../async/condition.ts'
import { Queue } from '../../async/queue.ts'
import { within } from '../../async/signals.ts'
import { giveUp } from '../../retry/handler-verdict.ts'
import { tracingFor } from '../../telemetry/tracing.ts'
import { type DeserializationError, type RecordDeserializer, recordDeserializer } from '../api/deserialize.ts'
import { withBytesCopied } from '../api/record-access.ts'
import { CallContext } from '../push/call.ts'
import { type HeldRecord, RELEASE } from './lot.ts'
import type { Outlet, OutletPort } from './outlet.ts'
import type { ShareDelivery, SharePollOptions } from './share-consumer.ts'
import { WorkInHand } from './work-in-hand.ts'

type Decoded = ConsumerRecord<unknown, unknown>
type Delivery = ShareDelivery<Decoded>

const pollSchema = v.strictObject({
  maxRecords: optionalInteger(1),
  timeoutMs: v.optional(v.pipe(v.number(), v.minValue(0))),
  signal: optionalSignal,
})

/** Hands records to a program that polls, and takes its acknowledgements. */
export class PollOutlet implements Outlet {
  readonly inHand: WorkInHand
  readonly holdUp = null
  readonly callerIsInside = false
  readonly #port: OutletPort
  readonly #deserialize: RecordDeserializer | null
  readonly #tracing: ReturnType<typeof tracingFor>
  readonly #arrived = new Condition()
  /** Decoded, and waiting for a poll. */
  readonly #ready = new Queue<[HeldRecord, Decoded]>()
  /** What the polls that are waiting would take. */
  #asked = 0
  /** Records that wait for a serde. */
  #decoding = 0

  constructor(port: OutletPort) {
    const { context, verdicts } = port
    this.#port = port
    this.#deserialize = recordDeserializer(context.settings)
    this.#tracing = tracingFor(context.cluster)
    this.inHand = new WorkInHand(context, (hold, error) => {
      verdicts.counts.timedOut++
      if (hold.state === 'open') verdicts.failed(hold, error)
      port.wake()
    })
  }

  get hasRoom(): boolean {
    return this.#asked > 0
  }

  wanted(nowMs: number): number {
    const taken = this.#decoding + this.#ready.size
    return this.#port.line.wanted(this.#asked - taken, taken + this.inHand.size, nowMs)
  }

  dispatch(): void {
    const { line, context } = this.#port
    const nowMs = context.clock.monotonic()
    while (this.#port.isLive() && this.#ready.size + this.#decoding < this.#asked) {
      const hold = line.take(nowMs)
      if (hold === undefined) break
      this.#decode(hold)
    }
    this.#arrived.notify()
  }

  close(): void {
    this.#arrived.notify()
  }

  async poll(options: SharePollOptions = {}): Promise<Delivery[]> {
    checkOptions('poll', pollSchema, options)
    const { maxRecords = 20, timeoutMs = 1000, signal } = options
    if (signal?.aborted) throw abortedError(signal)
    const deliveries = await this.take(maxRecords, timeoutMs, signal)
    if (deliveries.length === 0 && signal?.aborted) throw abortedError(signal)
    return deliveries
  }

  async take(maxRecords: number, timeoutMs: number, signal?: AbortSignal): Promise<Delivery[]> {
    const { clock, closing } = this.#port.context
    const deliveries: Delivery[] = []
    const gather = (): boolean => {
      const nowMs = clock.monotonic()
      while (this.#port.isLive() && deliveries.length < maxRecords && this.#ready.size > 0) {
        const [hold, record] = this.#ready.shift() as [HeldRecord, Decoded]
        if (hold.state === 'open' && nowMs < hold.lot.expiresAtMs)
          deliveries.push(this.#hand(hold, record, nowMs))
      }
      return deliveries.length > 0
    }
    this.#asked += maxRecords
    this.dispatch()
    this.#port.wake()
    if (!gather())
      await within(clock, timeoutMs, [signal, closing], (over) => this.#arrived.until(gather, over))
    this.#asked -= maxRecords
    return deliveries
  }

  #decode(hold: HeldRecord): void {
    const { verdicts, context } = this.#port
    const undecoded = (error: unknown): void => {
      const { retriable } = error as DeserializationError
      if (hold.state !== 'open') return
      if (retriable) this.#decoding++
      verdicts.undecoded(hold, error as DeserializationError, () => {
        this.#decoding--
        if (context.closing.aborted) hold.answer(RELEASE)
        else this.#decode(hold)
        this.dispatch()
      })
    }
    try {
      const copy = withBytesCopied(hold.record)
      const record = this.#deserialize === null ? copy : this.#deserialize(copy)
      if (!(record instanceof Promise)) {
        this.#ready.push([hold, record])
        return
      }
      this.#decoding++
      hold.trouble = { cause: 'decoding', reason: `the record at offset ${hold.offset} waits for its serde` }
      void record
        .then((decoded: Decoded) => this.#ready.push([hold, decoded]), undecoded)
        .then(() => {
          this.#decoding--
          this.dispatch()
          this.#port.wake()
        })
    } catch (error) {
      undecoded(error)
    }
  }

  #hand(hold: HeldRecord, record: Decoded, startedAtMs: number): Delivery {
    const { verdicts, line, context } = this.#port
    const call = new CallContext(hold.attempt)
    const endSpan = this.#startSpan(record, call)
    const end = (failure: { error: unknown } | null): void => {
      endSpan?.(failure)
      if (!this.inHand.remove(hold, call)) return
      this.#port.wake()
      if (hold.state !== 'open') return
      line.ended(startedAtMs, context.clock.monotonic())
      if (failure === null) verdicts.succeeded(hold)
      else verdicts.failed(hold, failure.error)
    }
    hold.context = call
    hold.trouble = null
    this.inHand.add(hold, startedAtMs)
    return {
      record,
      attempt: hold.attempt,
      get signal(): AbortSignal {
        return call.signal
      },
      accept: () => end(null),
      release: (cause) => end({ error: cause ?? new Error('The program released the record') }),
      reject: (cause) => end({ error: giveUp(cause) }),
    }
  }

  /** The span lasts until the record is acknowledged or lost. */
  #startSpan(record: Decoded, call: CallContext): ((failure: { error: unknown } | null) => void) | undefined {
    let end: ((failure: { error: unknown } | null) => void) | undefined
    const work = (): Promise<void> =>
      new Promise((resolve, reject) => {
        end = (failure): void => (failure === null ? resolve() : reject(failure.error))
        call.signal.addEventListener('abort', () => reject(call.signal.reason))
      })
    this.#tracing?.process([record], this.#port.context.settings, work).catch(() => undefined)
    return end
  }
}
