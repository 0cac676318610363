import { performance } from 'node:perf_hooks'
import timers from 'node:timers'
import { abortedError } from '../errors/kafka-error.ts'

export interface Timer {
  cancel(): void
  /** Lets the process exit while this timer is pending. */
  unref(): void
}

export interface Clock {
  /** Milliseconds since the Unix epoch, for timestamps. It can step either way. */
  now(): number
  /** Milliseconds from an arbitrary start, for deadlines. It never goes back. */
  monotonic(): number
  setTimer(delayMs: number, callback: () => void): Timer
  /** Runs `callback` soon, after pending socket reads. */
  defer(callback: () => void): void
}

/** Node fires a longer timer at once, so longer delays are chained. */
const MAX_TIMER_MS = 2 ** 31 - 1

// Taken at load, from Node's modules rather than the globals, so that a test runner's fake timers
// do not freeze Tidemark.
const { setTimeout, clearTimeout, setImmediate } = timers
const monotonic = performance.now.bind(performance)
const { timeOrigin } = performance
const now = 'clock' in Date ? (): number => Math.floor(timeOrigin + monotonic()) : Date.now

class SystemTimer implements Timer {
  #handle: NodeJS.Timeout

  constructor(delayMs: number, callback: () => void) {
    this.#handle = this.#arm(delayMs, callback)
  }

  cancel(): void {
    clearTimeout(this.#handle)
  }

  unref(): void {
    this.#handle.unref()
  }

  #arm(delayMs: number, callback: () => void): NodeJS.Timeout {
    if (delayMs <= MAX_TIMER_MS) return setTimeout(callback, Math.max(0, Math.ceil(delayMs)))
    return setTimeout(() => {
      const keepsAlive = this.#handle.hasRef()
      this.#handle = this.#arm(delayMs - MAX_TIMER_MS, callback)
      if (!keepsAlive) this.unref()
    }, MAX_TIMER_MS)
  }
}

export const systemClock: Clock = {
  now,
  monotonic,
  setTimer: (delayMs, callback) => new SystemTimer(delayMs, callback),
  defer: (callback) => void setImmediate(callback),
}

/**
 * A timer for giving up on a peer. After the event loop stalls, timers run before sockets are read;
 * this one waits for those reads, so that a reply that has already arrived can still cancel it.
 */
export function setDeadline(clock: Clock, delayMs: number, callback: () => void): Timer {
  let cancelled = false
  const timer = clock.setTimer(delayMs, () => clock.defer(() => cancelled || callback()))
  return {
    cancel(): void {
      cancelled = true
      timer.cancel()
    },
    unref: () => timer.unref(),
  }
}

/** Does what `queueMicrotask` does, which Jest's fake timers freeze. */
export function inMicrotask(callback: () => void): void {
  void Promise.resolve().then(callback)
}

/** Resolves after `delayMs`, or rejects with ABORTED. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw abortedError(signal)
    const timer = clock.setTimer(delayMs, () => {
      signal?.removeEventListener('abort', abort)
      resolve()
    })
    function abort(): void {
      timer.cancel()
      reject(abortedError(signal as AbortSignal))
    }
    signal?.addEventListener('abort', abort, { once: true })
  })
}
