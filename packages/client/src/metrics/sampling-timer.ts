import { type Clock, isThenable, type Timer } from '@tidemark/shared'
import type { HandlerTimer } from './recorder.ts'

const WINDOW_MS = 1000
/** So many calls of each window are all timed. */
export const EXACT_CALLS = 1000
/** After those, each gap is this share of the calls so far, so that two million calls cost 2,000 timings. */
const GAP_SHARE = 1 / 128

/** A timed call stands for `weight` calls: itself, and those since the last timed one. */
export type CallListener = (
  topic: string,
  seconds: number,
  weight: number,
  failure?: { error: unknown },
) => void

/** Times a consumer's handler. Timing costs more than a quick handler does, so at high rates it takes a sample. */
export class SamplingTimer implements HandlerTimer {
  readonly #clock: Clock
  readonly #ended: CallListener
  #window: Timer | null = null
  #calls = 0
  #stride = 1
  #untilTimed = 1

  constructor(clock: Clock, ended: CallListener) {
    this.#clock = clock
    this.#ended = ended
  }

  around<Work, Context>(
    handler: (work: Work, context: Context) => unknown,
    topicOf: (work: Work) => string,
  ): (work: Work, context: Context) => unknown {
    return (work, context) =>
      --this.#untilTimed > 0 ? handler(work, context) : this.#time(topicOf(work), handler, work, context)
  }

  close(): void {
    this.#window?.cancel()
  }

  #time<Work, Context>(
    topic: string,
    handler: (work: Work, context: Context) => unknown,
    work: Work,
    context: Context,
  ): unknown {
    const weight = this.#nextStride()
    const startedAtMs = this.#clock.monotonic()
    const ended = (failure?: { error: unknown }): void =>
      this.#ended(topic, (this.#clock.monotonic() - startedAtMs) / 1000, weight, failure)
    let result: unknown
    try {
      result = handler(work, context)
    } catch (error) {
      ended({ error })
      throw error
    }
    if (!isThenable(result)) {
      ended()
      return result
    }
    // A query builder runs its query at each call of `then`, so the consumer is given the promise and not the original.
    const promise = Promise.resolve(result)
    promise.then(
      () => ended(),
      (error: unknown) => ended({ error }),
    )
    return promise
  }

  /** Returns the stride that has just ended. */
  #nextStride(): number {
    const stride = this.#stride
    this.#window ??= this.#clock.setTimer(WINDOW_MS, () => {
      this.#window = null
      this.#calls = 0
      this.#stride = this.#untilTimed = 1
    })
    this.#calls += stride
    this.#stride = this.#untilTimed = this.#calls < EXACT_CALLS ? 1 : Math.floor(this.#calls * GAP_SHARE)
    return stride
  }
}
