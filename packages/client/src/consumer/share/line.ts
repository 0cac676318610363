import { Queue } from '../../async/queue.ts'
import { type HeldRecord, RELEASE } from './lot.ts'

/** A record that would wait longer than this is better left for another member. */
const SOON_MS = 100
/** However quick the handler is. */
const MOST_AHEAD = 50_000
/** A record that has waited for so long goes back to the group. */
const STALE_MS = 5000
/** A record on its third delivery may be the one that kills its members. */
const LAST_TRUSTED_ATTEMPT = 2

/** The records that are locked to this member and not yet started, and how many more are worth having. */
export class Line {
  readonly #waiting = new Queue<HeldRecord>()
  /** Quick records that ended in the present stretch of `SOON_MS` of work, and in the one before. */
  #ended = 0
  #endedBefore = 0
  #stretchStartMs = 0
  /** Time without work does not count, or a distant broker would be asked for ever fewer records. */
  #idleSinceMs: number | null = null
  #wary = true

  get size(): number {
    return this.#waiting.size
  }

  add(hold: HeldRecord): void {
    this.#resume(hold.lot.acquiredAtMs)
    this.#wary &&= hold.attempt > LAST_TRUSTED_ATTEMPT
    this.#waiting.push(hold)
  }

  /** The next record whose lock still holds. */
  take(nowMs: number): HeldRecord | undefined {
    for (let hold = this.#waiting.shift(); hold !== undefined; hold = this.#waiting.shift())
      if (hold.state === 'open' && nowMs < hold.lot.expiresAtMs) return hold
    return undefined
  }

  /** Slow records that end together say nothing of when the next ones will. */
  ended(startedAtMs: number, nowMs: number): void {
    // A record that is tried again in an outage starts without passing through the line.
    this.#resume(startedAtMs)
    if (nowMs - startedAtMs >= SOON_MS) return
    this.#roll(nowMs)
    this.#ended++
  }

  /**
   * How many records to fetch, if `free` could start now and `busy` are begun. A crash costs every record in hand a delivery, so a new
   * member takes one at a time while it finds only records that have come back often.
   */
  wanted(free: number, busy: number, nowMs: number): number {
    if (busy > 0) this.#resume(nowMs)
    if (this.#idleSinceMs === null) this.#roll(nowMs)
    if (busy + this.#waiting.size === 0) this.#idleSinceMs ??= nowMs
    const ahead = Math.min(MOST_AHEAD, Math.max(this.#ended, this.#endedBefore))
    const wanted = free + ahead - this.#waiting.size
    return Math.max(0, this.#wary ? Math.min(wanted, 1) : wanted)
  }

  /** A release costs a delivery, so only records on their first are given back. */
  releaseStale(nowMs: number): void {
    const first = this.#waiting.peek()
    if (first === undefined || (first.state === 'open' && nowMs - first.lot.acquiredAtMs < STALE_MS)) return
    for (let left = this.#waiting.size; left > 0; left--) {
      const hold = this.#waiting.shift() as HeldRecord
      if (hold.attempt === 1 && nowMs - hold.lot.acquiredAtMs >= STALE_MS) hold.answer(RELEASE)
      if (hold.state === 'open') this.#waiting.push(hold)
    }
  }

  releaseAll(): void {
    while (this.#waiting.size > 0) this.#waiting.shift()?.answer(RELEASE)
  }

  #resume(nowMs: number): void {
    this.#stretchStartMs += Math.max(0, nowMs - (this.#idleSinceMs ?? nowMs))
    this.#idleSinceMs = null
  }

  #roll(nowMs: number): void {
    const sinceMs = nowMs - this.#stretchStartMs
    if (sinceMs < SOON_MS) return
    this.#endedBefore = sinceMs < 2 * SOON_MS ? this.#ended : 0
    this.#ended = 0
    this.#stretchStartMs = nowMs
  }
}
