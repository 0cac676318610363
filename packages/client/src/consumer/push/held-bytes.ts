/** A partition that was refused more records. */
export interface ByteWaiter {
  readonly heldBytes: number
  /** Whether a decompressed batch of its own is half read. */
  readonly inflated: boolean
  /** `exempt` lets it take once more whatever the total. */
  bytesFreed(exempt: boolean): void
}

/**
 * The decompressed size of unfinished records, over all partitions. They may fill half of the consumer's
 * budget; the engine fetches ahead into whatever they leave.
 */
export class HeldBytes {
  readonly #limit: number
  readonly #waiters = new Set<ByteWaiter>()
  readonly #engine: { readonly overBudget: boolean }
  #total = 0

  constructor(maxBufferedBytes: number, engine: { readonly overBudget: boolean }) {
    this.#limit = maxBufferedBytes / 2
    this.#engine = engine
  }

  get total(): number {
    return this.#total
  }

  /** Reading on in a decompressed batch only moves bytes; opening another adds them. */
  admits(waiter: ByteWaiter): boolean {
    return this.#total < this.#limit && (waiter.inflated || !this.#engine.overBudget)
  }

  add(bytes: number): void {
    this.#total += bytes
  }

  remove(bytes: number): void {
    this.#total -= bytes
    if (this.#total >= this.#limit) return
    for (const waiter of this.#waiters) {
      if (!this.admits(waiter)) continue
      this.#waiters.delete(waiter)
      waiter.bytesFreed(false)
    }
  }

  wait(waiter: ByteWaiter): void {
    this.#waiters.add(waiter)
  }

  forget(waiter: ByteWaiter): void {
    this.#waiters.delete(waiter)
  }

  /**
   * For when a handler is free and nothing in hand can start: lets in a partition that has
   * nothing in hand, so that others' stuck records never block its lowest one. False if there is none.
   */
  exemptOne(): boolean {
    if (this.#waiters.size === 0) return false
    const emptyHanded = [...this.#waiters].filter((waiter) => waiter.heldBytes === 0)
    const chosen = emptyHanded.find((waiter) => waiter.inflated) ?? emptyHanded[0]
    if (chosen === undefined) return false
    this.#waiters.delete(chosen)
    chosen.bytesFreed(true)
    return true
  }
}
