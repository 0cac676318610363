import { AsyncLocalStorage } from 'node:async_hooks'

/** Runs the program's rebalance callbacks, and knows whether a caller is inside one. */
export class Callbacks {
  readonly #scope = new AsyncLocalStorage<{ running: boolean }>()
  #running = 0

  get callerIsInside(): boolean {
    return this.#scope.getStore()?.running === true
  }

  async run(callback: () => unknown): Promise<void> {
    const call = { running: true }
    this.#running++
    try {
      await this.#scope.run(call, callback)
    } finally {
      call.running = false
      // On Node 20 an enabled scope slows every promise in the process.
      if (--this.#running === 0) this.#scope.disable()
    }
  }
}
