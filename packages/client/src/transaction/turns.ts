import { abortedError, type Clock, KafkaError, type Timer } from '@tidemark/shared'

interface Waiter {
  admit(): void
  refuse(error: KafkaError): void
}

/** Lets a producer's transactions run one after another, in call order. */
export class Turns {
  readonly #clock: Clock
  readonly #maxTurnMs: number
  readonly #waiters = new Set<Waiter>()
  #taken = false
  #overdue: Timer | undefined

  constructor(clock: Clock, maxTurnMs: number) {
    this.#clock = clock
    this.#maxTurnMs = maxTurnMs
  }

  take(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw abortedError(signal)
      const abort = (): void => waiter.refuse(abortedError(signal as AbortSignal))
      const leave = (): void => {
        signal?.removeEventListener('abort', abort)
        this.#waiters.delete(waiter)
        if (this.#waiters.size === 0) this.#watch()
      }
      const waiter: Waiter = {
        admit(): void {
          leave()
          resolve()
        },
        refuse(error): void {
          leave()
          reject(error)
        },
      }
      signal?.addEventListener('abort', abort)
      this.#waiters.add(waiter)
      if (!this.#taken) this.release()
      else if (this.#waiters.size === 1) this.#watch()
    })
  }

  release(): void {
    const [next] = this.#waiters
    this.#taken = next !== undefined
    next?.admit()
    this.#watch()
  }

  refuseAll(error: KafkaError): void {
    for (const waiter of this.#waiters) waiter.refuse(error)
  }

  /** A transaction that is begun inside another would otherwise wait for ever. */
  #watch(): void {
    this.#overdue?.cancel()
    if (this.#waiters.size === 0) return
    this.#overdue = this.#clock.setTimer(this.#maxTurnMs, () => {
      const message = `This producer's previous transaction is still open after ${this.#maxTurnMs} ms. Transactions run one at a time and cannot be nested`
      this.refuseAll(new KafkaError('TIMED_OUT', message))
    })
  }
}
