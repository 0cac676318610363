import { KafkaError, loadLibrary } from '@tidemark/shared'
import type * as Lru from 'lru-cache'
import lruCache from '../../libraries/lru-cache.cjs'
import { UnknownSchema } from './errors.ts'
import { pause, type Timing } from './timing.ts'

export interface LookupSettings {
  timing: Timing
  cacheSize: number
  /** How long one look-up is repeated while it fails with a retriable error. */
  retryTimeoutMs: number
}

interface Failure {
  error: unknown
  count: number
  nextAt: number
}

const FIRST_BACKOFF_MS = 100
const MAX_BACKOFF_MS = 5000
/** Confirming that a schema is unknown takes seconds, and a run of bad records should pay that once. */
const UNKNOWN_FOR_MS = 1000

/**
 * Remembers the latest answers to a slow question. Callers share a look-up. After a failure the next caller
 * waits out a back-off and gets a fresh answer, so asking in a loop does not load the registry.
 */
export class LookupCache<Value extends object> {
  readonly #ready: Lru.LRUCache<string, Value>
  readonly #failures: Lru.LRUCache<string, Failure>
  readonly #pending = new Map<string, Promise<Value>>()
  readonly #settings: LookupSettings

  constructor(settings: LookupSettings) {
    const { LRUCache } = loadLibrary(lruCache, 'Schema Registry')
    this.#ready = new LRUCache({ max: settings.cacheSize })
    this.#failures = new LRUCache({ max: settings.cacheSize })
    this.#settings = settings
  }

  known(key: string): Value | undefined {
    return this.#ready.get(key)
  }

  /** Gets an answer that is not known yet. */
  load(key: string, lookUp: () => Promise<Value>): Promise<Value> {
    const pending =
      this.#pending.get(key) ?? this.#persist(key, lookUp).finally(() => this.#pending.delete(key))
    this.#pending.set(key, pending)
    return pending
  }

  async #persist(key: string, lookUp: () => Promise<Value>): Promise<Value> {
    const { timing, retryTimeoutMs } = this.#settings
    const { clock, random } = timing.runtime
    const deadline = clock.monotonic() + retryTimeoutMs
    for (let failure = this.#failures.get(key); ; ) {
      if (failure !== undefined && clock.monotonic() < failure.nextAt) {
        if (failure.error instanceof UnknownSchema) throw failure.error
        await pause(timing, failure.nextAt - clock.monotonic())
      }
      try {
        const value = await lookUp()
        this.#failures.delete(key)
        this.#ready.set(key, value)
        return value
      } catch (error) {
        const count = failure?.count ?? 0
        const backoffMs = Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** count) * (1 - 0.4 * random.next())
        const nextAt = clock.monotonic() + (error instanceof UnknownSchema ? UNKNOWN_FOR_MS : backoffMs)
        failure = { error, count: count + 1, nextAt }
        this.#failures.set(key, failure)
        if (!(error instanceof KafkaError && error.retriable) || nextAt > deadline) throw error
      }
    }
  }
}
