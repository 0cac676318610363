import type { Clock, Timer } from './clock.ts'

/**
 * Gives the first success among `candidates`, of which there must be one. Each attempt starts when an earlier one
 * fails or the last has run for `afterMs`, and none is cut short: ending the losers is the caller's job. Rejects with
 * the list of failures once all have failed, or at the first failure after `signal` has aborted.
 */
export function hedge<Candidate, T>(
  clock: Clock,
  candidates: readonly Candidate[],
  attempt: (candidate: Candidate) => Promise<T>,
  { afterMs, signal }: { afterMs: number; signal: AbortSignal },
): Promise<T> {
  return new Promise((resolve, reject) => {
    const errors: unknown[] = []
    let started = 0
    let won = false
    let timer: Timer | undefined
    const next = (): void => {
      timer?.cancel()
      if (started === candidates.length || won) return
      const candidate = candidates[started++] as Candidate
      if (started < candidates.length) timer = clock.setTimer(afterMs, next)
      attempt(candidate).then(
        (result) => {
          timer?.cancel()
          won = true
          resolve(result)
        },
        (error: unknown) => {
          if (errors.push(error) < candidates.length && !signal.aborted) return next()
          timer?.cancel()
          reject(errors)
        },
      )
    }
    next()
  })
}
