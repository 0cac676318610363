// A promise cannot be killed, so a handler may run on after its time-out or the end of its lease. Whatever must
// come after it waits: its retry, the next record in order, the partition's next lease and the partition's next owner.
import type { Timer } from '@tidemark/shared'
import type { EnginePort } from '../../engine/port.ts'
import type { Lease } from '../../partition/lease.ts'
import type { Call } from '../call.ts'
import { place } from '../failure/failure-route.ts'

/** After a time-out. It is also how long Java's consumer keeps a partition whose program hangs. */
export const TIMED_OUT_PATIENCE_MS = 5 * 60_000

export interface Straggler {
  readonly lease: Lease
  readonly call: Call
  /** Resolves when the handler has ended, or has had its time to do so. */
  readonly gone: Promise<void>
}

export class Stragglers {
  /** Those that have not ended, whether or not they are still waited for. */
  running = 0
  readonly #port: EnginePort
  readonly #changed: () => void
  readonly #awaited = new Map<Straggler, Timer>()
  #closed = false

  constructor(port: EnginePort, changed: () => void) {
    this.#port = port
    this.#changed = changed
  }

  /** Those of the lease's partition that are still waited for. */
  of({ key }: Lease): Straggler[] {
    return this.#awaited.size === 0 ? [] : [...this.#awaited.keys()].filter(({ lease }) => lease.key === key)
  }

  /** Takes on a call whose signal has been aborted, and returns its `gone`. */
  add(lease: Lease, call: Call, patienceMs: number): Promise<void> {
    const { clock, logger, settings } = this.#port
    let leave = (): void => undefined
    const straggler = { lease, call, gone: new Promise<void>((resolve) => (leave = resolve)) }
    const forget = (): void => {
      this.#awaited.get(straggler)?.cancel()
      this.#awaited.delete(straggler)
      leave()
      this.#changed()
    }
    const giveUp = (): void => {
      const message = `The handler for ${place(call.first.record)} still runs ${patienceMs} ms after its signal was aborted. Later records no longer wait for it`
      logger.warn({ groupId: settings.groupId }, message)
      forget()
    }
    this.running++
    void call.ended?.then(() => {
      this.running--
      forget()
    })
    if (!this.#closed) this.#awaited.set(straggler, clock.setTimer(patienceMs, giveUp))
    return straggler.gone
  }

  close(): void {
    this.#closed = true
    for (const timer of this.#awaited.values()) timer.cancel()
    this.#awaited.clear()
  }
}
