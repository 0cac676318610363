import { KafkaError } from '@tidemark/shared'
import { DeserializationError } from '../../api/deserialize.ts'
import { type Call, CallContext } from '../call.ts'
import { place } from '../failure/failure-route.ts'
import type { RunHost } from './run-host.ts'

/** For a handler with no `handlerTimeoutMs`, and for a serde. RocketMQ's consumers allow the same. */
export const DEFAULT_TIMEOUT_MS: number = 15 * 60_000

/** One lease's calls whose outcome is open, and their time limits. */
export class RunningCalls {
  readonly list: Call[] = []
  readonly #host: RunHost
  readonly #timedOut: (call: Call, error: KafkaError) => void

  constructor(host: RunHost, timedOut: (call: Call, error: KafkaError) => void) {
    this.#host = host
    this.#timedOut = timedOut
  }

  add(call: Call): void {
    const { dispatcher, settings } = this.#host
    call.slot = this.list.push(call) - 1
    dispatcher.running++
    if (settings.handlerTimeoutMs !== null) this.#arm(call, settings.handlerTimeoutMs)
  }

  /** False if the call's outcome was decided already. */
  remove(call: Call): boolean {
    if (call.slot < 0) return false
    const last = this.list.pop() as Call
    if (last !== call) {
      this.list[call.slot] = last
      last.slot = call.slot
    }
    call.slot = -1
    call.timer?.cancel()
    this.#host.dispatcher.running--
    return true
  }

  /** Applies the default limit. A timer for each call would cost more than a quick handler does. */
  look(nowMs: number): void {
    const unlimited = this.#host.settings.handlerTimeoutMs === null
    const isLate = (call: Call): boolean =>
      call.decoding
        ? nowMs - call.startedAtMs >= DEFAULT_TIMEOUT_MS
        : unlimited && nowMs - call.handlerStartedAtMs >= DEFAULT_TIMEOUT_MS
    // Calls that share a signal began between the same two looks, and end together.
    const late = new Set(this.list.filter(isLate).map(({ context }) => context))
    for (const call of this.list.filter(({ context }) => late.has(context)))
      this.#timeOut(call, DEFAULT_TIMEOUT_MS)
  }

  /** The time that a serde takes, which may be a schema registry's, is not the handler's. */
  #arm(call: Call, limitMs: number): void {
    const { clock } = this.#host.port
    const leftMs = (): number => Math.min(limitMs, call.handlerStartedAtMs + limitMs - clock.monotonic())
    const { handlerStartedAtMs } = call
    call.timer = clock.setTimer(leftMs(), () => {
      const unchanged = !call.decoding && call.handlerStartedAtMs === handlerStartedAtMs
      if (unchanged || leftMs() <= 0) this.#timeOut(call, limitMs)
      else this.#arm(call, limitMs)
    })
  }

  #timeOut(call: Call, limitMs: number): void {
    if (call.slot < 0) return
    const { record } = call.first
    const { topic, partition, offset } = record
    const message = `The handler for ${place(record)} did not finish within ${limitMs} ms`
    const error = call.decoding
      ? new DeserializationError(
          record,
          'value',
          new KafkaError('TIMED_OUT', `A serde did not answer within ${limitMs} ms`, { retriable: true }),
        )
      : new KafkaError('HANDLER_TIMED_OUT', message, { topic, partition, offset })
    CallContext.abort(call.context, error)
    this.#host.counts.timedOut++
    this.#timedOut(call, error)
  }
}
