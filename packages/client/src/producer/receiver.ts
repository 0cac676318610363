// Who is told a record's fate: the promise of one `send`, or a place in the result of a `sendMany`.
import { KafkaError } from '@tidemark/shared'
import type { Receipt } from './producer-record.ts'

export type AnyReceipt = Receipt<bigint | null>

/** A promise's `resolve`. It also rejects, by being given a rejected promise, so `reject` need not be kept. */
export type Resolve = (outcome: AnyReceipt | Promise<never>) => void

export type Receiver = Resolve | SendGroup

/**
 * The failure of a call that sent several records. Its `code` is that of the first record that failed,
 * and `outcomeUnknown` is true if any record was or may have been stored.
 */
export class SendManyError extends KafkaError {
  /** The fate of each record, in the order they were given. */
  declare readonly results: readonly (Receipt<bigint | null> | KafkaError)[]

  constructor(results: readonly (Receipt<bigint | null> | KafkaError)[]) {
    const errors = results.filter((result) => result instanceof KafkaError)
    const { code, ...details } = errors[0] as KafkaError
    super(code, `${errors.length} of ${results.length} records failed. ${errors[0]?.message}`, {
      ...details,
      cause: errors[0],
      outcomeUnknown: errors.length < results.length || errors.some((error) => error.outcomeUnknown),
    })
    // Not enumerable, so that logging the error does not print every receipt.
    Object.defineProperty(this, 'results', { value: results })
  }
}

/** Collects the fates of one `sendMany`, and settles when all are known. */
export class SendGroup {
  readonly done: Promise<AnyReceipt[]>
  readonly #results: (AnyReceipt | KafkaError)[]
  #resolve: (outcome: AnyReceipt[] | Promise<never>) => void = () => undefined
  #open: number
  #failed = false

  constructor(count: number) {
    this.#results = new Array(count)
    this.#open = count
    this.done = new Promise((resolve) => {
      this.#resolve = resolve
    })
    if (count === 0) this.#resolve([])
  }

  stored(slot: number, receipt: AnyReceipt): void {
    this.#results[slot] = receipt
    if (--this.#open === 0) this.#settle()
  }

  failed(slot: number, error: KafkaError): void {
    this.#failed = true
    this.#results[slot] = error
    if (--this.#open === 0) this.#settle()
  }

  #settle(): void {
    this.#resolve(
      this.#failed ? Promise.reject(new SendManyError(this.#results)) : (this.#results as AnyReceipt[]),
    )
  }
}

export function tellFailure(receiver: Receiver, slot: number, error: KafkaError): void {
  if (typeof receiver === 'function') receiver(Promise.reject(error))
  else receiver.failed(slot, error)
}
