import { loadLibrary } from '@tidemark/shared'
import type * as Lru from 'lru-cache'
import lruCache from '../../libraries/lru-cache.cjs'

/** Remembers the latest answers to a slow question. Callers share a look-up, and a failure is not kept. */
export class LookupCache<Key extends string | number, Value extends object> {
  readonly #ready: Lru.LRUCache<Key, Value>
  readonly #pending = new Map<Key, Promise<Value>>()
  readonly #lookUp: (key: Key) => Promise<Value>

  constructor(maxEntries: number, lookUp: (key: Key) => Promise<Value>) {
    const { LRUCache } = loadLibrary(lruCache, 'Schema Registry')
    this.#ready = new LRUCache({ max: maxEntries })
    this.#lookUp = lookUp
  }

  /** Returns a promise only for an answer that is not known yet. */
  get(key: Key): Value | Promise<Value> {
    return this.#ready.get(key) ?? this.#pending.get(key) ?? this.#start(key)
  }

  #start(key: Key): Promise<Value> {
    const pending = this.#lookUp(key)
      .then((value) => {
        this.#ready.set(key, value)
        return value
      })
      .finally(() => this.#pending.delete(key))
    this.#pending.set(key, pending)
    return pending
  }
}
