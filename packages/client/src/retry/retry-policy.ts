import { HandlerVerdict } from './handler-verdict.ts'

const SECOND = 1000
const MINUTE = 60 * SECOND

/** RocketMQ's ladder for `retry.delaysMs`: 16 retries, from 10 seconds to 2 hours. */
export const ROCKETMQ_DELAYS_MS: readonly number[] = Object.freeze([
  10 * SECOND,
  30 * SECOND,
  ...[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 30, 60, 120].map((minutes) => minutes * MINUTE),
])

const DEFAULT_DELAYS_MS: readonly number[] = [100, 500, 2000]

/** What a push consumer does when a handler fails. */
export interface RetryOptions {
  /** Where a failed record waits: in memory (the default), or in the group's retry topics. */
  via?: 'in-place' | 'topic'
  /** The wait before each retry, so also the number of retries. The default is 100, 500 and 2000. */
  delaysMs?: readonly number[]
  /** Repeats the last delay without end, so that only `giveUp` or bytes that cannot be decoded lead to `whenExhausted`. */
  forever?: boolean
  /** How long failures use up no retry while every call fails. Default two minutes, or an hour if none can connect. */
  outageMs?: number
  /** What follows the last failure. The default is `'stop'`. */
  whenExhausted?: 'stop' | 'skip' | 'dead-letter'
  /** The default is `<groupId>.dlq`. */
  deadLetterTopic?: string
  /** The partition count of the retry and dead-letter topics that the consumer creates. The default is 3. */
  partitions?: number
  /** Their replication factor. The default is the highest of the topics that the consumer reads. */
  replicationFactor?: number
  /** How long copies must be kept. By default dead letters never expire, and retries last as long as their source. */
  retentionMs?: number
}

export type RetryPolicy = Required<Pick<RetryOptions, 'via' | 'delaysMs' | 'forever' | 'whenExhausted'>> & {
  readonly outageMs: number | null
}

export type NextStep =
  { readonly action: 'retry'; readonly delayMs: number } | { readonly action: RetryPolicy['whenExhausted'] }

/** `bestEffort` consumers report a failure and move on, unless `options` asks for more. */
export function retryPolicy(options: RetryOptions | undefined, bestEffort: boolean): RetryPolicy {
  return {
    via: options?.via ?? 'in-place',
    delaysMs: [...(options?.delaysMs ?? (bestEffort ? [] : DEFAULT_DELAYS_MS))],
    forever: options?.forever ?? false,
    outageMs: options?.outageMs ?? null,
    whenExhausted: options?.whenExhausted ?? (bestEffort ? 'skip' : 'stop'),
  }
}

/** What follows when delivery number `attempt`, counted from 1, ends in `error`. */
export function nextStep(policy: RetryPolicy, attempt: number, error: unknown): NextStep {
  const scheduled =
    policy.delaysMs[attempt - 1] ??
    (policy.forever && attempt < Infinity ? policy.delaysMs.at(-1) : undefined)
  const delayMs = error instanceof HandlerVerdict ? error.delayMs : scheduled
  if (scheduled === undefined || delayMs === null || delayMs === undefined) {
    return { action: policy.whenExhausted }
  }
  return { action: 'retry', delayMs: policy.via === 'topic' ? levelFor(policy, delayMs) : delayMs }
}

/** A topic has one fixed delay, so a chosen delay rounds up to a level, and the top level caps it. */
function levelFor({ delaysMs }: RetryPolicy, delayMs: number): number {
  const longEnough = delaysMs.filter((level) => level >= delayMs)
  return longEnough.length > 0 ? Math.min(...longEnough) : Math.max(...delaysMs)
}
