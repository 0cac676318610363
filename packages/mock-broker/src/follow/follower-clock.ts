import { type Clock, type QueuedTimer, type Timer, TimerQueue } from '@tidemark/shared'
import type { ClusterClock } from '../cluster/cluster-clock.ts'

/** The clock of clients that follow a cluster's time. Its timers outlive the cluster, so that a client can still close. */
export class FollowerClock implements Clock {
  /** How many callbacks wait for the next turn of the event loop. */
  deferred = 0
  readonly #base: Clock
  readonly #cluster: ClusterClock
  readonly #queue = new TimerQueue()
  /** Each timer has one of the base clock too, which runs it between jumps and keeps the process alive. */
  readonly #alarms = new Map<QueuedTimer, { timer: Timer | null; keepsAlive: boolean }>()
  #jumping = false

  constructor(base: Clock, cluster: ClusterClock) {
    this.#base = base
    this.#cluster = cluster
  }

  /** On the monotonic clock. Infinite if there is no timer. */
  get nextDueAt(): number {
    return this.#queue.first()?.dueAt ?? Number.POSITIVE_INFINITY
  }

  now(): number {
    return this.#cluster.now()
  }

  monotonic(): number {
    return this.#cluster.monotonic()
  }

  setTimer(delayMs: number, callback: () => void): Timer {
    const queued = this.#queue.add(this.monotonic() + Math.max(0, delayMs), callback)
    const alarm = { timer: this.#jumping ? null : this.#arm(queued), keepsAlive: true }
    this.#alarms.set(queued, alarm)
    return {
      cancel: () => this.#remove(queued),
      unref(): void {
        alarm.keepsAlive = false
        alarm.timer?.unref()
      },
    }
  }

  defer(callback: () => void): void {
    this.deferred++
    this.#base.defer(() => {
      this.deferred--
      callback()
    })
  }

  /** While `jump` runs, timers fire only through `fireNext`. */
  async during(jump: () => Promise<void>): Promise<void> {
    this.#jumping = true
    for (const { timer } of this.#alarms.values()) timer?.cancel()
    try {
      await jump()
    } finally {
      this.#jumping = false
      for (const [queued, alarm] of this.#alarms) {
        alarm.timer = this.#arm(queued)
        if (!alarm.keepsAlive) alarm.timer.unref()
      }
    }
  }

  fireNext(): void {
    const queued = this.#queue.first()
    if (queued !== undefined) this.#fire(queued)
  }

  #arm(queued: QueuedTimer): Timer {
    return this.#base.setTimer(queued.dueAt - this.monotonic(), () => this.#fire(queued))
  }

  #fire(queued: QueuedTimer): void {
    this.#remove(queued)
    queued.callback()
  }

  #remove(queued: QueuedTimer): void {
    this.#queue.remove(queued)
    this.#alarms.get(queued)?.timer?.cancel()
    this.#alarms.delete(queued)
  }
}
