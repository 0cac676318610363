import { KafkaError, messageOf } from '@tidemark/shared'

/** What a handler throws to choose the next step itself. */
export class HandlerVerdict extends Error {
  /** Null to give up. */
  readonly delayMs: number | null

  constructor(delayMs: number | null, cause: unknown) {
    const fallback = delayMs === null ? 'The handler gave up' : `The handler asked to retry in ${delayMs} ms`
    super(cause === undefined ? fallback : messageOf(cause), cause === undefined ? undefined : { cause })
    this.delayMs = delayMs
  }

  override get name(): string {
    return this.delayMs === null ? 'GiveUp' : 'RetryAfter'
  }
}

/** Throw the result from a handler to choose the delay before the next attempt. It counts as an attempt. */
export function retryAfter(delayMs: number, cause?: unknown): Error {
  if (!Number.isFinite(delayMs) || delayMs < 0) {
    throw new KafkaError(
      'INVALID_ARGUMENT',
      `retryAfter: delayMs must be a finite number from 0, not ${delayMs}`,
    )
  }
  return new HandlerVerdict(Math.ceil(delayMs), cause)
}

/** Throw the result from a handler to go straight to `retry.whenExhausted`. */
export function giveUp(cause?: unknown): Error {
  return new HandlerVerdict(null, cause)
}
