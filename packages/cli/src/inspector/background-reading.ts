import type { Clock } from '@tidemark/shared'

/** A reading rests this many times as long as it took. */
const REST_FACTOR = 4
const MAX_REST_MS = 60_000
/** One that took no longer needs no rest beyond the watcher's own. */
const QUICK_MS = 250

/** Paces a reading that can take long, so that the watcher's turns need not wait for it. */
export class BackgroundReading {
  readonly #clock: Clock
  #notBeforeMs = 0
  #running = false

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Starts `read`, unless the last one is under way or has not had its rest. `read` must not reject. */
  async offer(read: () => Promise<void>): Promise<void> {
    const startedAtMs = this.#clock.monotonic()
    if (this.#running || startedAtMs < this.#notBeforeMs) return
    this.#running = true
    await read()
    this.#running = false
    const endedAtMs = this.#clock.monotonic()
    const tookMs = endedAtMs - startedAtMs
    if (tookMs > QUICK_MS) this.#notBeforeMs = endedAtMs + Math.min(REST_FACTOR * tookMs, MAX_REST_MS)
  }
}
