// A wide window can arrive all at once. While a quick program has enough to do, the sockets are not read, and the
// rest waits in the network. That is never for long, since the requests' time-outs run on.
import type { Clock, Timer } from '@tidemark/shared'
import type { ConnectionPool } from '../../network/connection-pool.ts'

const LONGEST_MS = 100

export class ReadBrake {
  readonly #clock: Clock
  readonly #pool: ConnectionPool
  #wanted = false
  #timer: Timer | undefined

  constructor(clock: Clock, pool: ConnectionPool) {
    this.#clock = clock
    this.#pool = pool
  }

  /** A brake that has run out of time holds again only after it was not wanted. */
  set(wanted: boolean): void {
    if (wanted === this.#wanted) return
    this.#wanted = wanted
    this.#timer?.cancel()
    this.#pool.setReading(!wanted)
    if (wanted) this.#timer = this.#clock.setTimer(LONGEST_MS, () => this.#pool.setReading(true))
  }
}
