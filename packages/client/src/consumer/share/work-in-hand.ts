import { KafkaError, type Timer } from '@tidemark/shared'
import { CallContext } from '../push/call.ts'
import { place } from '../push/failure/failure-route.ts'
import type { HeldRecord } from './lot.ts'
import type { ShareContext } from './share-context.ts'

/** The records that the program has, each for a limited time. One timer serves them all. */
export class WorkInHand {
  /** When each was started, oldest first. */
  readonly #started = new Map<HeldRecord, number>()
  readonly #context: ShareContext
  readonly #onTimeOut: (hold: HeldRecord, error: KafkaError, startedAtMs: number) => void
  #timer: Timer | null = null

  constructor(
    context: ShareContext,
    onTimeOut: (hold: HeldRecord, error: KafkaError, startedAtMs: number) => void,
  ) {
    this.#context = context
    this.#onTimeOut = onTimeOut
  }

  get size(): number {
    return this.#started.size
  }

  add(hold: HeldRecord, nowMs: number): void {
    this.#started.set(hold, nowMs)
    this.#timer ??= this.#context.clock.setTimer(this.#context.settings.handlerTimeoutMs, this.#timeOut)
  }

  /** False if that call has run out of time, or was abandoned. */
  remove(hold: HeldRecord, call: CallContext): boolean {
    if (hold.context !== call) return false
    hold.context = null
    this.#started.delete(hold)
    return true
  }

  abandon(reason: KafkaError): void {
    this.#timer?.cancel()
    for (const hold of this.#started.keys()) this.#abort(hold, reason)
  }

  #abort(hold: HeldRecord, reason: KafkaError): void {
    const call = hold.context as CallContext
    this.remove(hold, call)
    CallContext.abort(call, reason)
  }

  readonly #timeOut = (): void => {
    const { clock, settings } = this.#context
    const { handlerTimeoutMs, groupId } = settings
    for (const [hold, startedAtMs] of this.#started) {
      const leftMs = startedAtMs + handlerTimeoutMs - clock.monotonic()
      if (leftMs > 0) {
        this.#timer = clock.setTimer(leftMs, this.#timeOut)
        return
      }
      const { topic, partition, offset } = hold.record
      const message = `The record at ${place(hold.record)} was not finished within ${handlerTimeoutMs} ms, which is "handlerTimeoutMs"`
      const error = new KafkaError('HANDLER_TIMED_OUT', message, { groupId, topic, partition, offset })
      this.#abort(hold, error)
      this.#onTimeOut(hold, error, startedAtMs)
    }
    this.#timer = null
  }
}
