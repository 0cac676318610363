/** Counts, by order id, what was produced and what the handlers were given. */
export class Tally {
  readonly #produced = new Set<string>()
  readonly #handled = new Set<string>()
  readonly #callsByMember = new Map<string, number>()
  #calls = 0

  produce(orderId: string): void {
    this.#produced.add(orderId)
  }

  handle(member: string, orderId: string): void {
    this.#handled.add(orderId)
    this.#callsByMember.set(member, this.callsOf(member) + 1)
    this.#calls++
  }

  callsOf(member: string): number {
    return this.#callsByMember.get(member) ?? 0
  }

  totals(): { produced: number; handled: number; repeated: number; lost: number } {
    return {
      produced: this.#produced.size,
      handled: this.#handled.size,
      repeated: this.#calls - this.#handled.size,
      lost: [...this.#produced].filter((orderId) => !this.#handled.has(orderId)).length,
    }
  }
}
