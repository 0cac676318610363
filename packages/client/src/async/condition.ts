/** Lets code wait for a state that others change. Whoever changes it calls `notify`. */
export class Condition {
  readonly #checks = new Set<() => void>()

  notify(): void {
    for (const check of this.#checks) check()
  }

  /** Resolves once `holds()` is true or `signal` aborts. It never rejects. */
  until(holds: () => boolean, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (!signal?.aborted && !holds()) return
        this.#checks.delete(check)
        signal?.removeEventListener('abort', check)
        resolve()
      }
      this.#checks.add(check)
      signal?.addEventListener('abort', check)
      check()
    })
  }
}
