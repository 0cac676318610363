import type { Clock } from '@tidemark/shared'

const WINDOW_SECONDS = 10

/** Counts what a consumer takes, in total and by the second, without a timer. */
export class Throughput {
  records = 0
  bytes = 0
  fetches = 0
  readonly #clock: Clock
  readonly #startMs: number
  /** The totals at the first count in each recent second. */
  #marks: { atMs: number; records: number; bytes: number }[] = []

  constructor(clock: Clock) {
    this.#clock = clock
    this.#startMs = clock.monotonic()
  }

  count(records: number, bytes: number): void {
    const atMs = this.#clock.monotonic()
    if (atMs - (this.#marks.at(-1)?.atMs ?? -Infinity) >= 1000) {
      this.#marks = [
        ...this.#marks.slice(-WINDOW_SECONDS),
        { atMs, records: this.records, bytes: this.bytes },
      ]
    }
    this.records += records
    this.bytes += bytes
  }

  rates(): { recordsPerSecond: number; bytesPerSecond: number } {
    const nowMs = this.#clock.monotonic()
    const fromMs = Math.max(this.#startMs, nowMs - WINDOW_SECONDS * 1000)
    const before = this.#marks.find((mark) => mark.atMs >= fromMs) ?? this
    const seconds = Math.max(nowMs - fromMs, 1) / 1000
    return {
      recordsPerSecond: (this.records - before.records) / seconds,
      bytesPerSecond: (this.bytes - before.bytes) / seconds,
    }
  }
}
