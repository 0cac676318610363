import type { Clock, Timer } from '@tidemark/shared'

/** Named timers, by group. Setting a name again replaces its timer. */
export class GroupTimers {
  readonly #clock: Clock
  readonly #onFired: (groupId: string) => void
  readonly #groups = new Map<string, Map<string, Timer>>()

  /** `onFired` runs after each timer's action. */
  constructor(clock: Clock, onFired: (groupId: string) => void) {
    this.#clock = clock
    this.#onFired = onFired
  }

  has(groupId: string, name: string): boolean {
    return this.#groups.get(groupId)?.has(name) ?? false
  }

  set(groupId: string, name: string, delayMs: number, action: () => void): void {
    const timers = this.#groups.get(groupId) ?? new Map<string, Timer>()
    this.#groups.set(groupId, timers)
    timers.get(name)?.cancel()
    const timer = this.#clock.setTimer(Math.max(0, delayMs), () => {
      this.cancel(groupId, name)
      action()
      this.#onFired(groupId)
    })
    timers.set(name, timer)
  }

  cancel(groupId: string, name: string): void {
    const timers = this.#groups.get(groupId)
    timers?.get(name)?.cancel()
    timers?.delete(name)
    if (timers?.size === 0) this.#groups.delete(groupId)
  }

  cancelGroup(groupId: string): void {
    for (const timer of this.#groups.get(groupId)?.values() ?? []) timer.cancel()
    this.#groups.delete(groupId)
  }

  cancelAll(): void {
    for (const groupId of this.#groups.keys()) this.cancelGroup(groupId)
  }
}
