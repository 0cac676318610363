import type { Clock, Timer } from '@tidemark/shared'

const FIRST_QUICK_BEAT_MS = 100

/** Paces heartbeats, one at a time and independently of what the program does. */
export class HeartbeatTimer {
  intervalMs: number
  readonly #clock: Clock
  readonly #beat: () => Promise<void>
  #delayMs = FIRST_QUICK_BEAT_MS
  #timer: Timer | null = null
  #beating = false
  #again = false
  #stopped = false

  /** `beat` must not reject. */
  constructor(clock: Clock, intervalMs: number, beat: () => Promise<void>) {
    this.#clock = clock
    this.intervalMs = intervalMs
    this.#beat = beat
  }

  /**
   * Beats soon, and then less and less often until the interval is reached. One change in a group is
   * usually followed by another, and a member hears of it only through a heartbeat.
   */
  quicken(): void {
    this.#delayMs = FIRST_QUICK_BEAT_MS
    if (!this.#beating) this.#schedule()
  }

  now(): void {
    if (this.#beating) this.#again = true
    else if (!this.#stopped) void this.#run()
  }

  stop(): void {
    this.#stopped = true
    this.#timer?.cancel()
  }

  async #run(): Promise<void> {
    this.#timer?.cancel()
    this.#beating = true
    do {
      this.#again = false
      await this.#beat()
    } while (this.#again && !this.#stopped)
    this.#beating = false
    this.#schedule()
  }

  #schedule(): void {
    this.#timer?.cancel()
    if (this.#stopped) return
    const delayMs = Math.min(this.#delayMs, this.intervalMs)
    this.#delayMs = Math.max(this.#delayMs, delayMs * 2)
    this.#timer = this.#clock.setTimer(delayMs, () => this.now())
  }
}
