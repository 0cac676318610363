import {
  abortedError,
  type Clock,
  checkOptions,
  KafkaError,
  optionalSignal,
  setDeadline,
} from '@tidemark/shared'
import * as v from 'valibot'
import { type ClusterState, closedError } from '../cluster/cluster-state.ts'

/** Just under the five seconds that test runners allow, so that the explanation is what a test shows. */
export const DEFAULT_TIMEOUT_MS = 4500

/** How long to wait. The time-out is not moved by `advanceTime`. */
export interface WaitOptions {
  /** 4500 by default. */
  timeoutMs?: number
  signal?: AbortSignal
}

export interface Condition<T> {
  /** Calls `check` whenever the result may have changed. Returns the function that stops that. */
  subscribe(check: () => void): () => void
  /** Undefined while the wait goes on. */
  result(): T | undefined
  /** What was waited for and what is there instead, for the time-out's message. */
  explain(): string
}

/** The schema entries of `WaitOptions`. */
export const WAIT_OPTIONS: v.ObjectEntries = {
  timeoutMs: v.optional(v.pipe(v.number(), v.minValue(0))),
  signal: optionalSignal,
}
const schema = v.object(WAIT_OPTIONS)

/** Resolves with the condition's result, or rejects with TIMED_OUT, ABORTED or CLOSED. */
export function waitUntil<T>(
  { cluster, realClock }: { cluster: ClusterState; realClock: Clock },
  condition: Condition<T>,
  options: WaitOptions = {},
): Promise<T> {
  return new Promise((resolve, reject) => {
    checkOptions('A wait on the mock cluster', schema, options)
    const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = options
    if (signal?.aborted) throw abortedError(signal)
    const ready = condition.result()
    if (ready !== undefined) return resolve(ready)
    if (cluster.closed) throw closedError()

    function stop(): void {
      timer.cancel()
      unsubscribe()
      stopWatchingClose()
      signal?.removeEventListener('abort', abort)
    }
    function fail(error: unknown): void {
      stop()
      reject(error)
    }
    function check(): void {
      try {
        const result = condition.result()
        if (result === undefined) return
        stop()
        resolve(result)
      } catch (error) {
        fail(error)
      }
    }
    const abort = (): void => fail(abortedError(signal as AbortSignal))
    const timer = setDeadline(realClock, timeoutMs, () =>
      fail(new KafkaError('TIMED_OUT', `Gave up after ${timeoutMs} ms. ${condition.explain()}`)),
    )
    const unsubscribe = condition.subscribe(check)
    const stopWatchingClose = cluster.events.closed.on(() => fail(closedError()))
    signal?.addEventListener('abort', abort)
  })
}
