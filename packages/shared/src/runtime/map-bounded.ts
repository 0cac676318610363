import { setMaxListeners } from 'node:events'

const MAX_AT_ONCE = 16

/**
 * Maps a few items at a time, so that thousands of groups do not use up one another's time-outs. After a failure
 * it starts no more, and rejects once those under way have ended. `map` gets a signal that follows the caller's
 * and takes any number of listeners, since Node warns of a leak at the eleventh.
 */
export async function mapBounded<T, R>(
  items: readonly T[],
  { signal }: { signal?: AbortSignal | undefined },
  map: (item: T, signal: AbortSignal) => Promise<R>,
): Promise<R[]> {
  const shared = new AbortController()
  setMaxListeners(0, shared.signal)
  const abort = (): void => shared.abort(signal?.reason)
  if (signal?.aborted) abort()
  signal?.addEventListener('abort', abort)
  const results: R[] = []
  const failures: unknown[] = []
  let next = 0
  async function work(): Promise<void> {
    try {
      for (let index = next++; index < items.length && failures.length === 0; index = next++)
        results[index] = await map(items[index] as T, shared.signal)
    } catch (error) {
      failures.push(error)
    }
  }
  await Promise.all(Array.from({ length: Math.min(MAX_AT_ONCE, items.length) }, work))
  signal?.removeEventListener('abort', abort)
  if (failures.length > 0) throw failures[0]
  return results
}
