/** How a consumer repeats a failed handler, and for how long other calls keep trying. Times are in ms. */
export interface RetryOptions {
  /** Default 5. */
  retries?: number
  /** Default 300. */
  initialRetryTime?: number
  /** Default 30000. */
  maxRetryTime?: number
  /** Each wait is this many times the one before. Default 2. */
  multiplier?: number
  /** The share of a wait that is random. Default 0.2. */
  factor?: number
  /** Decides whether a consumer that has used up its retries starts again. By default it does. */
  restartOnFailure?(error: Error): Promise<boolean>
}

/** The wait before retry number `index`, counted from 0. `chance` lies between 0 and 1. */
export function retryDelayMs(retry: RetryOptions, index: number, chance = 0.5): number {
  const { initialRetryTime = 300, maxRetryTime = 30_000, multiplier = 2, factor = 0.2 } = retry
  const spread = 1 + factor * (2 * chance - 1)
  return Math.ceil(Math.min(maxRetryTime, initialRetryTime * multiplier ** index * spread))
}

export function retryLimit(retry: RetryOptions): number {
  return retry.retries ?? 5
}

const LONGEST_BUDGET_MS = 7 * 24 * 3600_000

/** The sum of all the waits. The engine retries until a deadline where kafkajs counts attempts. */
export function retryBudgetMs(retry: RetryOptions): number {
  const summed = Math.min(retryLimit(retry), 100)
  let total = (retryLimit(retry) - summed) * retryDelayMs(retry, summed)
  for (let index = 0; index < summed; index++) total += retryDelayMs(retry, index)
  return Math.min(Math.ceil(total), LONGEST_BUDGET_MS)
}
