// Tells an outage of what the handler depends on from bad records. A bad record fails while others succeed.
//
// | State   | When                                                       | Becomes |
// | ------- | ---------------------------------------------------------- | ------- |
// | normal  | a retry fails, and the latest calls have all failed        | holding |
// | holding | a call succeeds that began after the first of those        | normal  |
// | holding | the patience runs out                                      | weary   |
// | weary   | a call succeeds                                            | normal  |
//
// While it holds, a failure uses up no retry, and calls start only in rounds of probes. Each round is larger than the
// last, so that the probes get past a run of bad records.
import { messageOf, type Timer } from '@tidemark/shared'
import type { EnginePort } from '../../engine/port.ts'
import type { HoldUp } from '../../partition/delivery.ts'
import type { Dispatcher } from '../dispatch/dispatcher.ts'

/** This many records have to fail with no success after them. One is enough if it could not connect. */
const SUSPECTS = 5
const FIRST_PROBE_MS = 100
const SLOWEST_PROBE_MS = 2000
const PATIENCE_MS = 120_000
const UNREACHABLE_PATIENCE_MS = 3_600_000
const UNREACHABLE = new Set(['ECONNREFUSED', 'EHOSTUNREACH', 'ENETUNREACH', 'EAI_AGAIN'])

type Port = Pick<EnginePort, 'clock' | 'logger' | 'closing'> & {
  readonly settings: { readonly groupId: string }
}

export class Outage {
  /** Set while the consumer holds back. */
  holdUp: HoldUp | null = null
  readonly #port: Port
  readonly #dispatcher: Dispatcher
  readonly #patienceMs: number | null
  /** When the latest calls began that failed at a record's first attempt, in order. */
  #suspects: number[] = []
  #goodAtMs = Number.NEGATIVE_INFINITY
  #sinceMs: number | null = null
  #timer: Timer | undefined

  constructor(port: Port, dispatcher: Dispatcher, patienceMs: number | null) {
    this.#port = port
    this.#dispatcher = dispatcher
    this.#patienceMs = patienceMs
    port.closing.addEventListener('abort', () => this.#timer?.cancel())
  }

  succeeded(startedAtMs: number): void {
    if (startedAtMs > this.#goodAtMs) this.#goodAtMs = startedAtMs
    if (this.#sinceMs === null || startedAtMs < (this.#suspects[0] ?? 0)) return
    this.#sinceMs = null
    this.#suspects = []
    if (this.holdUp === null) return
    this.#port.logger.info({ groupId: this.#port.settings.groupId }, 'The handler succeeds again')
    this.#release()
  }

  /** Takes note of a failed call. Returns whether an outage is to blame for it. */
  excuses(startedAtMs: number, attempt: number, error: unknown): boolean {
    if (attempt === 1)
      this.#suspects = [...this.#suspects, startedAtMs].sort((a, b) => a - b).slice(-SUSPECTS)
    const unreachable = isUnreachable(error)
    const unrefuted = this.#suspects.filter((atMs) => atMs > this.#goodAtMs)
    const nowMs = this.#port.clock.monotonic()
    if (this.#sinceMs === null) {
      if (attempt === 1 || unrefuted.length < (unreachable ? 1 : SUSPECTS)) return false
      this.#sinceMs = nowMs
      this.#suspects = unrefuted
    }
    const certain = unreachable && unrefuted.length === SUSPECTS
    const patienceMs = this.#patienceMs ?? (certain ? UNREACHABLE_PATIENCE_MS : PATIENCE_MS)
    if (nowMs - this.#sinceMs < patienceMs) this.#hold(error)
    else if (this.holdUp !== null) {
      this.#warn(`The handler has failed for ${patienceMs} ms, so failures use up retries again`, error)
      this.#release()
    }
    return this.holdUp !== null
  }

  #hold(error: unknown): void {
    const reason = `every call of the handler fails, so the consumer holds back. ${messageOf(error)}`
    const isNews = this.holdUp === null
    this.holdUp = { cause: 'outage', reason, failing: true }
    if (!isNews) return
    this.#warn('Every call of the handler fails, so the consumer holds back until one succeeds', error)
    this.#dispatcher.probes = 0
    this.#probeLater(0)
  }

  #probeLater(round: number): void {
    if (this.#port.closing.aborted) return
    const dispatcher = this.#dispatcher
    this.#timer = this.#port.clock.setTimer(Math.min(FIRST_PROBE_MS * 2 ** round, SLOWEST_PROBE_MS), () => {
      this.#probeLater(round + 1)
      dispatcher.probes = Math.min(2 ** round, dispatcher.concurrency)
      dispatcher.dispatch()
    })
  }

  #release(): void {
    this.holdUp = null
    this.#timer?.cancel()
    this.#dispatcher.probes = Number.POSITIVE_INFINITY
  }

  #warn(message: string, error: unknown): void {
    this.#port.logger.warn(
      { groupId: this.#port.settings.groupId, err: error },
      `${message}: ${messageOf(error)}`,
    )
  }
}

/** Libraries wrap Node's error, as `fetch` does. */
function isUnreachable(error: unknown, depth = 0): boolean {
  if (typeof error !== 'object' || error === null || depth > 4) return false
  const { code, cause } = error as { code?: string; cause?: unknown }
  return UNREACHABLE.has(code as string) || isUnreachable(cause, depth + 1)
}
