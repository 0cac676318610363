import { AsyncLocalStorage } from 'node:async_hooks'
import type { KafkaError } from '@tidemark/shared'

/** A call of the program's code, which is told when a transaction that it began comes to nothing. */
export interface Caller {
  abortedBy: KafkaError | null
}

interface Frame {
  readonly token: object
  readonly caller: Caller | null
}

// Before Node 24, each storage that is in use slows every promise in the process. So there is one, and it is
// switched off while no scope needs it.
const storage = new AsyncLocalStorage<Frame>()
let scopesInUse = 0

/** The call that the running code is part of, if it was started by `runAs`. */
export function currentCaller(): Caller | null {
  return storage.getStore()?.caller ?? null
}

/** Runs the program's code so that a call from within it is recognised, also after an `await`. */
export class CallerScope {
  #token: object | null = null

  get callerIsInside(): boolean {
    return storage.getStore()?.token === this.#token
  }

  run<T>(code: () => T): T {
    return this.callerIsInside ? code() : this.runAs(null, code)
  }

  /** Also lets `currentCaller` tell this call from others in the scope. */
  runAs<T>(caller: Caller | null, code: () => T): T {
    if (this.#token === null) scopesInUse++
    this.#token ??= {}
    return storage.run({ token: this.#token, caller }, code)
  }

  /** Call it once none of the code is running. What that code left scheduled no longer counts as inside. */
  forget(): void {
    if (this.#token !== null && --scopesInUse === 0) storage.disable()
    this.#token = null
  }
}
