import { type Clock, loadLibrary } from '@tidemark/shared'
import type { LRUCache } from 'lru-cache'
import lruCache from '../../libraries/lru-cache.cjs'

/** The ids of records that were handled lately. */
export class DedupWindow {
  readonly #expiries: LRUCache<string, number>
  readonly #clock: Clock
  readonly #windowMs: number

  constructor(
    clock: Clock,
    { windowMs = 600_000, maxIds = 100_000 }: { windowMs?: number; maxIds?: number },
  ) {
    const library = loadLibrary(lruCache, 'Deduplication')
    this.#expiries = new library.LRUCache({ max: maxIds })
    this.#clock = clock
    this.#windowMs = windowMs
  }

  has(id: string): boolean {
    return (this.#expiries.peek(id) ?? -Infinity) > this.#clock.monotonic()
  }

  add(id: string): void {
    this.#expiries.set(id, this.#clock.monotonic() + this.#windowMs)
  }
}
