import type { Clock, Timer } from '@tidemark/shared'

/** Timers fire late, so calls may make up for this much lost time. */
const CATCH_UP_MS = 10

/** Spaces calls evenly. */
export class RateLimit {
  readonly #clock: Clock
  readonly #intervalMs: number
  readonly #wake: () => void
  #nextAtMs = Number.NEGATIVE_INFINITY
  #timer: Timer | null = null
  #stopped = false

  constructor(clock: Clock, callsPerSecond: number, wake: () => void) {
    this.#clock = clock
    this.#intervalMs = 1000 / callsPerSecond
    this.#wake = wake
  }

  /** If it says no, it calls `wake` when the next call is due. */
  allows(nowMs: number): boolean {
    if (nowMs >= this.#nextAtMs) return true
    if (this.#stopped) return false
    this.#timer ??= this.#clock.setTimer(Math.ceil(this.#nextAtMs - nowMs), () => {
      this.#timer = null
      this.#wake()
    })
    return false
  }

  spend(nowMs: number): void {
    const wasWaiting = nowMs - this.#nextAtMs <= CATCH_UP_MS
    this.#nextAtMs = (wasWaiting ? this.#nextAtMs : nowMs) + this.#intervalMs
  }

  refund(): void {
    this.#nextAtMs -= this.#intervalMs
  }

  stop(): void {
    this.#stopped = true
    this.#timer?.cancel()
  }
}
