import { abortedError, type Timer } from '@tidemark/shared'
import { Queue } from '../../async/queue.ts'
import type { EnginePort } from '../engine/port.ts'
import type { PollReader } from './poll-reader.ts'

/** A loop over buffered records runs on microtasks alone. It lets sockets and timers run this often. */
const YIELD_EVERY_MS = 4

/** Gives the partitions turns at a polling program, and lets it wait for one. */
export class PollTurns {
  /** Whether the program is waiting for records. */
  waiting = false
  /** The program has left its loop, which ends its wait. */
  walkedAway = false
  /** When the program last asked for records or got them. */
  calledAtMs: number
  readonly #port: EnginePort
  /** The readers that may have records, in the order of their turns. */
  readonly #ready = new Queue<PollReader>()
  readonly #starved = new Set<PollReader>()
  #wakeCaller: (() => void) | null = null
  #yieldAtMs = 0

  constructor(port: EnginePort) {
    this.#port = port
    this.calledAtMs = port.clock.monotonic()
    port.closing.addEventListener('abort', () => this.#wakeCaller?.())
  }

  get idleMs(): number {
    return this.waiting ? 0 : this.#port.clock.monotonic() - this.calledAtMs
  }

  isStarved(reader: PollReader): boolean {
    return this.#starved.has(reader)
  }

  add(reader: PollReader): void {
    if (!reader.queued) this.#ready.push(reader)
    reader.queued = true
    this.#wakeCaller?.()
  }

  /** Records have left the memory budget. */
  freed(): void {
    if (this.#starved.size === 0) return
    for (const reader of this.#starved) this.add(reader)
    this.#starved.clear()
  }

  walkAway(): void {
    this.walkedAway = true
    this.#wakeCaller?.()
  }

  /** Notes that the program asks. Returns whether it may be served without waiting. */
  called(): boolean {
    this.walkedAway = false
    this.calledAtMs = this.#port.clock.monotonic()
    // The session was live at the last yield, and a few milliseconds are within the margin of any heartbeat.
    return this.calledAtMs < this.#yieldAtMs
  }

  /** The next reader that has something to hand over. It goes to the back, unless it has a batch to finish. */
  next(maxRecords: number): PollReader | null {
    for (let reader = this.#ready.peek(); reader; reader = this.#ready.peek()) {
      const staged = reader.stage(maxRecords)
      if (staged && reader.lease.buffer.inflated) return reader
      this.#ready.shift()
      reader.queued = staged
      if (staged) {
        this.#ready.push(reader)
        return reader
      }
      if (reader.starved) this.#starved.add(reader)
    }
    return null
  }

  /** Null on a time-out or a close. */
  async wait(timeoutMs: number, maxRecords: number, signal?: AbortSignal): Promise<PollReader | null> {
    const port = this.#port
    const { clock, closing } = port
    const wake = (): void => this.#wakeCaller?.()
    let timer: Timer | undefined
    let timedOut = timeoutMs === 0
    this.waiting = true
    signal?.addEventListener('abort', wake)
    try {
      if (!closing.aborted) await new Promise<void>((resolve) => clock.defer(resolve))
      for (;;) {
        if (signal?.aborted) throw abortedError(signal)
        const live = !closing.aborted && !this.walkedAway && port.isLive()
        this.#yieldAtMs = live ? clock.monotonic() + YIELD_EVERY_MS : 0
        const reader = live ? this.next(maxRecords) : null
        if (reader !== null) return reader
        if (port.failure() !== null) throw port.failure()
        if (timedOut || closing.aborted || this.walkedAway) return null
        if (Number.isFinite(timeoutMs)) {
          timer ??= clock.setTimer(timeoutMs, () => {
            timedOut = true
            wake()
          })
        }
        await new Promise<void>((resolve) => {
          this.#wakeCaller = resolve
        })
      }
    } finally {
      timer?.cancel()
      signal?.removeEventListener('abort', wake)
      this.#wakeCaller = null
      this.waiting = false
      this.calledAtMs = clock.monotonic()
    }
  }
}
