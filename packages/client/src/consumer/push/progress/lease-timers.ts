import type { Clock, Timer } from '@tidemark/shared'

/** The waits of one lease. There can be thousands, too many for a listener each on the lease's signal. */
export class LeaseTimers {
  readonly #clock: Clock
  readonly #timers = new Set<Timer>()
  #ended = false

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Never settles if the lease ends first, so what follows it is dropped with the lease. */
  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => {
      if (this.#ended) return
      const timer = this.#clock.setTimer(delayMs, () => {
        this.#timers.delete(timer)
        resolve()
      })
      this.#timers.add(timer)
    })
  }

  end(): void {
    this.#ended = true
    for (const timer of this.#timers) timer.cancel()
    this.#timers.clear()
  }
}
