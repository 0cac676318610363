import { type Clock, systemClock, type Timer } from './clock.ts'
import { TimerQueue } from './timer-queue.ts'

const START_OF_2030_MS = 1_893_456_000_000

/** A clock that moves only when driven. Every promise that can settle does so between two timers. */
export class VirtualClock implements Clock {
  readonly #timers = new TimerQueue()
  readonly #startMs: number
  #elapsedMs = 0

  constructor(startMs: number = START_OF_2030_MS) {
    this.#startMs = startMs
  }

  get pendingTimers(): number {
    return this.#timers.size
  }

  now(): number {
    return this.#startMs + Math.floor(this.#elapsedMs)
  }

  monotonic(): number {
    return this.#elapsedMs
  }

  setTimer(delayMs: number, callback: () => void): Timer {
    const timer = this.#timers.add(this.#elapsedMs + Math.max(0, delayMs), callback)
    return { cancel: () => this.#timers.remove(timer), unref: () => undefined }
  }

  defer(callback: () => void): void {
    this.#timers.add(this.#elapsedMs, callback)
  }

  /** Moves on by `durationMs`, firing the timers on the way. */
  async advance(durationMs: number): Promise<void> {
    const end = this.#elapsedMs + durationMs
    do await promisesSettled()
    while (this.#fireNext(end))
    this.#elapsedMs = Math.max(this.#elapsedMs, end)
  }

  /** Fires timers until `done()` holds. Throws if it does not within `limitMs` of virtual time. */
  async runUntil(done: () => boolean, limitMs = 3_600_000): Promise<void> {
    const end = this.#elapsedMs + limitMs
    for (await promisesSettled(); !done(); await promisesSettled()) {
      if (this.#fireNext(end)) continue
      throw new Error(
        this.#timers.size === 0
          ? 'The virtual clock has no timer left, so what it waits for cannot happen'
          : `Still waiting after ${limitMs} ms of virtual time`,
      )
    }
  }

  /** Fires timers until `work` settles, and gives its result. */
  async run<T>(work: Promise<T>, limitMs?: number): Promise<T> {
    let settled = false
    const mark = (): void => {
      settled = true
    }
    work.then(mark, mark)
    await this.runUntil(() => settled, limitMs)
    return work
  }

  #fireNext(end: number): boolean {
    const timer = this.#timers.first()
    if (timer === undefined || timer.dueAt > end) return false
    this.#timers.remove(timer)
    this.#elapsedMs = Math.max(this.#elapsedMs, timer.dueAt)
    timer.callback()
    return true
  }
}

function promisesSettled(): Promise<void> {
  return new Promise((resolve) => systemClock.defer(resolve))
}
