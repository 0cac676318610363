import type { ByteBudget } from '../../partition/byte-budget.ts'
import type { Lease } from '../../partition/lease.ts'

/** A partition that was refused more records. */
export interface MemoryWaiter {
  readonly lease: Lease
  /** `exempt` lets it take once more, although the budget does not admit it. */
  mayRead(exempt: boolean): void
}

/** The partitions that wait for room in the consumer's budget. */
export class MemoryLine {
  readonly waiters: Set<MemoryWaiter> = new Set()
  /** Memory for `PristineBytes` to use again. */
  readonly spares: Buffer[] = []
  readonly #budget: ByteBudget

  constructor(budget: ByteBudget) {
    this.#budget = budget
  }

  /** Lets in those for which there is room now. Returns whether there were any. */
  admit(): boolean {
    const { size } = this.waiters
    if (size === 0 || this.#budget.full) return false
    for (const waiter of this.waiters) if (waiter.lease.admitted) this.#letIn(waiter, false)
    return this.waiters.size < size
  }

  /**
   * For when a handler is free and nothing in hand can start: lets in a partition that has
   * nothing in hand, so that others' stuck records do not block its lowest one. False if there is none.
   */
  exemptOne(): boolean {
    if (this.waiters.size === 0 || !this.#budget.canSpare) return false
    const emptyHanded = [...this.waiters].filter(({ lease }) => lease.heldBytes === 0)
    const chosen = emptyHanded.find(({ lease }) => lease.buffer.inflated) ?? emptyHanded[0]
    if (chosen !== undefined) this.#letIn(chosen, true)
    return chosen !== undefined
  }

  #letIn(waiter: MemoryWaiter, exempt: boolean): void {
    this.waiters.delete(waiter)
    waiter.mayRead(exempt)
  }
}
