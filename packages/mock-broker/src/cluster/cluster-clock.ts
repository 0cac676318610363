import { type Clock, type QueuedTimer, type Timer, TimerQueue } from '@tidemark/shared'

/** In a jump a periodic task runs about this often, and always on its last tick before the jump ends. */
const TICKS_PER_JUMP = 16

/** The cluster's time: it runs with the injected clock, and can jump ahead of it. */
export class ClusterClock implements Clock {
  readonly #base: Clock
  readonly #onError: (error: unknown) => void
  readonly #timers = new TimerQueue()
  #aheadMs = 0
  /** One timer of the base clock serves them all. It may be set for one that has since been cancelled. */
  #alarm: { dueAt: number; timer: Timer } | null = null
  #jump: { endsAt: number; strideMs: number } | null = null
  #closed = false

  /** `onError` gets what a timer's callback throws. */
  constructor(base: Clock, onError: (error: unknown) => void) {
    this.#base = base
    this.#onError = onError
  }

  /** The sum of the jumps so far. */
  get aheadMs(): number {
    return this.#aheadMs
  }

  /** On the monotonic clock. Infinite if no timer will fire. */
  get nextDueAt(): number {
    return (this.#closed ? undefined : this.#timers.first()?.dueAt) ?? Number.POSITIVE_INFINITY
  }

  now(): number {
    return this.#base.now() + Math.round(this.#aheadMs)
  }

  monotonic(): number {
    return this.#base.monotonic() + this.#aheadMs
  }

  setTimer(delayMs: number, callback: () => void): Timer {
    const queued = this.#add(this.monotonic() + Math.max(0, delayMs), callback)
    return { cancel: () => this.#timers.remove(queued), unref: () => undefined }
  }

  defer(callback: () => void): void {
    this.#base.defer(() => this.#closed || this.#call(callback))
  }

  /** Runs `task` every `intervalMs`. A jump skips most ticks, so the task must go by the time, not count calls. */
  every(intervalMs: number, task: () => void): Timer {
    const tick = (): void => {
      queued = this.#add(this.#nextTick(queued.dueAt, intervalMs), tick)
      task()
    }
    let queued = this.#add(this.monotonic() + intervalMs, tick)
    return { cancel: () => this.#timers.remove(queued), unref: () => undefined }
  }

  /** Jumps ahead. Timers on the way fire in order, and each sees the time at which it was due. */
  advance(durationMs: number): void {
    const finalAheadMs = this.#aheadMs + durationMs
    const endsAt = this.monotonic() + durationMs
    this.#jump = { endsAt, strideMs: durationMs / TICKS_PER_JUMP }
    this.#fireUntil(endsAt, finalAheadMs)
    this.#jump = null
    this.#aheadMs = finalAheadMs
    this.#disarm()
    this.#arm()
  }

  /** No timer fires after this. */
  close(): void {
    this.#closed = true
    this.#disarm()
  }

  #nextTick(dueAt: number, intervalMs: number): number {
    const ticksIn = (spanMs: number): number => Math.floor(spanMs / intervalMs)
    const jump = this.#jump
    const ticks =
      jump === null
        ? ticksIn(this.monotonic() - dueAt) + 1
        : Math.min(ticksIn(jump.strideMs), ticksIn(jump.endsAt - dueAt))
    return dueAt + Math.max(1, ticks) * intervalMs
  }

  #add(dueAt: number, callback: () => void): QueuedTimer {
    const queued = this.#timers.add(dueAt, callback)
    if (this.#jump === null) this.#arm()
    return queued
  }

  #fireUntil(time: number, maxAheadMs: number): void {
    for (let timer = this.#timers.first(); timer !== undefined; timer = this.#timers.first()) {
      if (timer.dueAt > time || this.#closed) return
      this.#timers.remove(timer)
      const neededMs = Math.ceil(timer.dueAt - this.#base.monotonic())
      this.#aheadMs = Math.min(maxAheadMs, Math.max(this.#aheadMs, neededMs))
      this.#call(timer.callback)
    }
  }

  #call(callback: () => void): void {
    try {
      callback()
    } catch (error) {
      this.#onError(error)
    }
  }

  #arm(): void {
    const dueAt = this.#timers.first()?.dueAt
    if (dueAt === undefined || this.#closed || (this.#alarm !== null && this.#alarm.dueAt <= dueAt)) return
    this.#disarm()
    // Sockets are read first, so that after a stall a heartbeat that has arrived still saves its session.
    const timer = this.#base.setTimer(dueAt - this.monotonic(), () =>
      this.#base.defer(() => {
        if (this.#alarm?.timer !== timer) return
        this.#fireUntil(Math.max(dueAt, this.monotonic()), this.#aheadMs)
        this.#disarm()
        this.#arm()
      }),
    )
    this.#alarm = { dueAt, timer }
  }

  #disarm(): void {
    this.#alarm?.timer.cancel()
    this.#alarm = null
  }
}
