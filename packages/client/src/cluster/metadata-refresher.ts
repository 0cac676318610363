import { type Clock, type Logger, messageOf, type Timer } from '@tidemark/shared'

/** Named topics, or every topic in the cluster. */
export type TopicSelection = Iterable<string> | 'all'

interface Round {
  topics: Set<string> | 'all'
  done: Promise<void>
}

interface Watcher {
  topics(): TopicSelection
  onChange(topics: readonly string[]): void
}

/** Background refreshes are at least this far apart. */
const SPACING_MS = 100

/** Decides when to ask for metadata: one request at a time, with the callers that wait merged into the next. */
export class MetadataRefresher {
  readonly #clock: Clock
  readonly #logger: Logger
  readonly #maxAgeMs: number
  readonly #load: (topics: string[] | null) => Promise<void>
  readonly #watchers = new Set<Watcher>()
  readonly #stale = new Set<string>()
  #previous: Promise<unknown> = Promise.resolve()
  #next: Round | undefined
  #staleTimer: Timer | undefined
  #staleAllowedAt = 0
  #ageTimer: Timer | undefined
  #closed = false

  constructor(
    clock: Clock,
    logger: Logger,
    maxAgeMs: number,
    load: (topics: string[] | null) => Promise<void>,
  ) {
    this.#clock = clock
    this.#logger = logger
    this.#maxAgeMs = maxAgeMs
    this.#load = load
  }

  /** Settles with a request that starts after this call. */
  refresh(topics: TopicSelection): Promise<void> {
    this.#next ??= this.#plan()
    const round = this.#next
    if (topics === 'all') round.topics = 'all'
    else if (round.topics !== 'all') for (const topic of topics) round.topics.add(topic)
    return round.done
  }

  invalidate(topic: string): void {
    if (this.#closed) return
    this.#stale.add(topic)
    this.#staleTimer ??= this.#clock.setTimer(this.#staleAllowedAt - this.#clock.monotonic(), () => {
      this.#staleTimer = undefined
      this.#staleAllowedAt = this.#clock.monotonic() + SPACING_MS
      this.#inBackground(this.#stale)
      this.#stale.clear()
    })
  }

  watch(watcher: Watcher): () => void {
    this.#watchers.add(watcher)
    this.#keepFresh()
    return () => {
      this.#watchers.delete(watcher)
      if (this.#watchers.size > 0) return
      this.#ageTimer?.cancel()
      this.#ageTimer = undefined
    }
  }

  announce(changed: readonly string[]): void {
    if (changed.length > 0) for (const watcher of [...this.#watchers]) watcher.onChange(changed)
  }

  close(): void {
    this.#closed = true
    this.#watchers.clear()
    this.#staleTimer?.cancel()
    this.#ageTimer?.cancel()
  }

  #plan(): Round {
    const round: Round = {
      topics: new Set(),
      done: this.#previous.then(() => {
        this.#next = undefined
        return this.#load(round.topics === 'all' ? null : [...round.topics])
      }),
    }
    this.#previous = round.done.catch((error: unknown) => {
      if (!this.#closed) this.#logger.debug({ err: error }, `A metadata refresh failed: ${messageOf(error)}`)
    })
    return round
  }

  /** A round's failure is logged where it is planned. */
  #inBackground(topics: TopicSelection): void {
    void this.refresh(topics)
  }

  #keepFresh(): void {
    if (this.#closed || this.#ageTimer !== undefined) return
    this.#ageTimer = this.#clock.setTimer(this.#maxAgeMs, () => {
      this.#ageTimer = undefined
      for (const watcher of this.#watchers) {
        const selection = watcher.topics()
        const topics = selection === 'all' ? 'all' : [...selection]
        if (topics.length > 0) this.#inBackground(topics)
      }
      this.#keepFresh()
    })
    this.#ageTimer.unref()
  }
}
