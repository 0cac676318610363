// Ending waits early: by a caller's signal, or at a deadline.
import { setMaxListeners } from 'node:events'
import { abortedError, type Clock, setDeadline } from '@tidemark/shared'

/** What every call that waits accepts. */
export interface CallOptions {
  signal?: AbortSignal
}

/** Settles like `work`, or rejects with ABORTED. The work itself goes on. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (signal === undefined) return work
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(abortedError(signal))
    if (signal.aborted) abort()
    else signal.addEventListener('abort', abort, { once: true })
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}

/** Aborts `controller` when any of `signals` does. Returns a function that undoes the link. */
export function follow(controller: AbortController, ...signals: (AbortSignal | undefined)[]): () => void {
  const abort = (): void => controller.abort(signals.find((signal) => signal?.aborted)?.reason)
  for (const signal of signals) {
    if (signal?.aborted) abort()
    else signal?.addEventListener('abort', abort)
  }
  return () => {
    for (const signal of signals) signal?.removeEventListener('abort', abort)
  }
}

/** Runs `work` with a signal that aborts after `timeoutMs`, or when one of `signals` does. */
export async function within<T>(
  clock: Clock,
  timeoutMs: number,
  signals: (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController()
  // Work on thousands of partitions may listen once for each.
  setMaxListeners(0, controller.signal)
  const unlink = follow(controller, ...signals)
  const deadline = Number.isFinite(timeoutMs) ? setDeadline(clock, timeoutMs, () => controller.abort()) : null
  try {
    return await work(controller.signal)
  } finally {
    deadline?.cancel()
    unlink()
  }
}
