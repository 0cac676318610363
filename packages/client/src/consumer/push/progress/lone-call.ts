import type { Call, CallContext } from '../call.ts'

interface LoneCallHost {
  /** The promise has resolved, and nothing has asked for the call in the meantime. */
  simplyResolved(lone: LoneCall): void
  /** The lone call as a `Call`, which is made now if it has not been. */
  callOf(lone: LoneCall): Call
  succeeded(call: Call): void
  failed(call: Call, error: unknown): void
}

/**
 * A partition's only running handler, in the usual case that nothing stands before it and its promise simply resolves.
 * A task, a call and their callbacks would cost more than a quick handler does, so this one object is used again and
 * again. Once anything else needs to know of the handler, it gets its `call` and is not used again.
 */
export class LoneCall {
  /** The record's index in the intake's chunk, or -1 while no handler runs. */
  index = -1
  context: CallContext | null = null
  startedAtMs = 0
  ended: Promise<void> | null = null
  call: Call | null = null
  readonly #resolved: () => void
  readonly #rejected: (error: unknown) => void

  constructor(host: LoneCallHost) {
    this.#resolved = () => (this.call === null ? host.simplyResolved(this) : host.succeeded(this.call))
    this.#rejected = (error) => host.failed(host.callOf(this), error)
  }

  follow(result: PromiseLike<unknown>, index: number, context: CallContext, nowMs: number): void {
    this.index = index
    this.context = context
    this.startedAtMs = nowMs
    this.ended = Promise.resolve(result).then(this.#resolved, this.#rejected)
  }
}
