import { type Clock, setDeadline } from '@tidemark/shared'
import { follow } from './retry.ts'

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

/** Runs `work` with a signal that aborts after `timeoutMs`, or when one of `signals` does. */
export async function within<T>(
  clock: Clock,
  timeoutMs: number,
  signals: (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController()
  const unlink = follow(controller, ...signals)
  const deadline = Number.isFinite(timeoutMs) ? setDeadline(clock, timeoutMs, () => controller.abort()) : null
  try {
    return await work(controller.signal)
  } finally {
    deadline?.cancel()
    unlink()
  }
}
