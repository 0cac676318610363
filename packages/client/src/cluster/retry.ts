import { setMaxListeners } from 'node:events'
import { abortedError, KafkaError, type Random, type Runtime, setDeadline, sleep } from '@tidemark/shared'
import { type CallOptions, follow } from '../async/signals.ts'
import { restate } from './broker-error.ts'

export interface DeadlineOptions extends CallOptions {
  /** `Infinity` retries until the signal aborts or the client closes. */
  timeoutMs?: number
}

const exhausted = new WeakSet<KafkaError>()

/** Marks a retriable error whose own time is up, so that an enclosing `retry` passes it on at once. */
export function givenUp(error: KafkaError): KafkaError {
  exhausted.add(error)
  return error
}

function shouldRetry(error: unknown): boolean {
  return error instanceof KafkaError && error.retriable && !exhausted.has(error)
}

/** The wait after `failures` failures in a row: 25 ms, doubling up to a second, give or take a fifth. */
export function backoffMs(random: Random, failures: number): number {
  return Math.min(1000, 25 * 2 ** (failures - 1)) * (0.8 + 0.4 * random.next())
}

/** See `Cluster.retry`. `closing` aborts, with a CLOSED error as its reason, when the client closes. */
export async function retry<T>(
  { clock, random }: Runtime,
  closing: AbortSignal,
  action: string,
  attempt: (signal: AbortSignal) => Promise<T>,
  { timeoutMs, signal }: CallOptions & { timeoutMs: number },
): Promise<T> {
  const stop = new AbortController()
  // An attempt may ask every broker at once.
  setMaxListeners(0, stop.signal)
  const unlink = follow(stop, closing, signal)
  const deadline = Number.isFinite(timeoutMs) ? setDeadline(clock, timeoutMs, () => stop.abort()) : undefined
  let last: KafkaError | undefined
  let outcomeUnknown = false
  try {
    for (let failures = 1; !stop.signal.aborted; failures++) {
      try {
        return await attempt(stop.signal)
      } catch (error) {
        if (!(error instanceof KafkaError)) throw error
        outcomeUnknown ||= error.outcomeUnknown
        if (stop.signal.aborted && (error.code === 'ABORTED' || error.code === 'CLOSED')) break
        if (!shouldRetry(error))
          throw outcomeUnknown && !error.outcomeUnknown
            ? restate(error, error.message, { outcomeUnknown })
            : error
        last = error
      }
      await sleep(clock, backoffMs(random, failures), stop.signal).catch(() => undefined)
    }
  } finally {
    deadline?.cancel()
    unlink()
  }
  if (signal?.aborted || closing.aborted) {
    const reason = signal?.aborted ? abortedError(signal) : (closing.reason as KafkaError)
    throw restate(reason, reason.message, { outcomeUnknown })
  }
  const summary = `Could not ${action} within ${Math.round(timeoutMs)} ms`
  throw last === undefined
    ? new KafkaError('TIMED_OUT', `${summary}: no broker answered`, { retriable: true, outcomeUnknown })
    : restate(last, `${summary}. ${last.message}`, { outcomeUnknown })
}
