import { AsyncLocalStorage } from 'node:async_hooks'

// Before Node 24, each storage that is in use slows every promise in the process. So there is one, and it is
// switched off while no scope needs it.
const storage = new AsyncLocalStorage<object>()
let scopesInUse = 0

/** Runs the program's code so that a call from within it is recognised, also after an `await`. */
export class CallerScope {
  #token: object | null = null

  get callerIsInside(): boolean {
    return storage.getStore() === this.#token
  }

  run<T>(code: () => T): T {
    if (this.#token === null) scopesInUse++
    this.#token ??= {}
    return this.callerIsInside ? code() : storage.run(this.#token, code)
  }

  /** Call it once none of the code is running. What that code left scheduled no longer counts as inside. */
  forget(): void {
    if (this.#token !== null && --scopesInUse === 0) storage.disable()
    this.#token = null
  }
}
