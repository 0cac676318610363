// The member's own view of its session, which ends no later than the coordinator's does.
//
// | State   | On                                          | Becomes                          |
// | ------- | ------------------------------------------- | -------------------------------- |
// | none    | a confirmation                              | live                             |
// | live    | the time-out passes, as in a stall          | overdue                          |
// | overdue | a recent confirmation waiting in the socket | live, and `revived` is called    |
// | overdue | sockets have been read                      | none, and `expired` is called    |
import { type Clock, setDeadline, type Timer } from '@tidemark/shared'

interface SessionListener {
  expired(): void
  revived(): void
}

export class Session {
  readonly #clock: Clock
  readonly #timeoutMs: number
  readonly #listener: SessionListener
  #endsAt = Number.NEGATIVE_INFINITY
  #trustedUntil = Number.POSITIVE_INFINITY
  #confirmedAt: number | null = null
  #timer: Timer | null = null
  #doubted = false

  constructor(clock: Clock, timeoutMs: number, listener: SessionListener) {
    this.#clock = clock
    this.#timeoutMs = timeoutMs
    this.#listener = listener
  }

  get sinceConfirmedMs(): number | null {
    return this.#confirmedAt === null ? null : this.#clock.monotonic() - this.#confirmedAt
  }

  isLive(): boolean {
    if (this.#clock.monotonic() < Math.min(this.#endsAt, this.#trustedUntil)) return true
    this.#doubted = true
    return false
  }

  /** The coordinator may drop the member from `atMs` on, whatever it has confirmed. Infinity takes that back. */
  trustUntil(atMs: number): void {
    this.#trustedUntil = atMs
  }

  /** The coordinator renewed the session at or after `atMs`: the time at which the request was sent. */
  confirm(atMs: number): void {
    this.#confirmedAt = Math.max(this.#confirmedAt ?? atMs, atMs)
    this.#endsAt = Math.max(this.#endsAt, atMs + this.#timeoutMs)
    if (this.#timer === null) this.#watch()
    if (!this.#doubted || !this.isLive()) return
    this.#doubted = false
    this.#listener.revived()
  }

  /** Expires an overdue session now. */
  check(): void {
    if (this.#timer === null || !this.#isOverdue) return
    this.end()
    this.#listener.expired()
  }

  end(): void {
    this.#timer?.cancel()
    this.#timer = null
    this.#endsAt = Number.NEGATIVE_INFINITY
  }

  get #isOverdue(): boolean {
    return this.#clock.monotonic() >= this.#endsAt
  }

  #watch(): void {
    this.#timer = setDeadline(this.#clock, this.#endsAt - this.#clock.monotonic(), () =>
      this.#isOverdue ? this.check() : this.#watch(),
    )
  }
}
