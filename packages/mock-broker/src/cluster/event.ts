/** One kind of event. Listeners run synchronously, in the order they were added. */
export class ClusterEvent<Args extends unknown[]> {
  readonly #listeners = new Set<(...args: Args) => void>()

  /** Returns the function that removes the listener. */
  on(listener: (...args: Args) => void): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  emit(...args: Args): void {
    if (this.#listeners.size === 0) return
    for (const listener of [...this.#listeners]) if (this.#listeners.has(listener)) listener(...args)
  }
}
