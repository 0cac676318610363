// Keeps commits in call order with one save in flight. Those that wait go out together, the latest
// position of each partition winning, so a repeated save can never overwrite a newer one.
//
// | A commit that is | When                                                | Becomes  |
// | ---------------- | --------------------------------------------------- | -------- |
// | waiting          | no save is in flight and the gate is open           | in save  |
// | waiting          | one of its partitions is no longer owned            | failed   |
// | in save          | all of its partitions are stored                    | stored   |
// | in save          | a rebalance overtook it, or a later one was refused | waiting  |
// | in save          | a retriable error, if it is a retrying commit       | waiting  |
// | in save          | any other error                                     | failed   |
// | either           | its deadline, its signal or the queue's end         | failed   |
import {
  abortedError,
  inMicrotask,
  KafkaError,
  type Position,
  partitionKey,
  type Runtime,
  setDeadline,
  type Timer,
} from '@tidemark/shared'
import { Condition } from '../../async/condition.ts'
import { asKafkaError, restate } from '../../cluster/broker-error.ts'
import { backoffMs } from '../../cluster/retry.ts'

export interface Commit {
  positions: readonly Position[]
  retries: boolean
  timeoutMs: number
  signal?: AbortSignal
  /** Asked before every save: why the commit may no longer be made, or null. */
  refusal(): KafkaError | null
  done(error: KafkaError | null): void
}

export interface SaveOutcome {
  failures: ReadonlyMap<string, KafkaError>
  /** Nothing was stored, only because the member's generation moved on while it kept its partitions. */
  overtaken?: boolean
}

export interface CommitSink {
  /** While false, commits wait. Call `pump` when it changes. */
  isOpen(): boolean
  save(positions: Position[]): Promise<SaveOutcome>
}

interface Entry {
  readonly commit: Commit
  readonly unstored: Map<string, Position>
  inSave: boolean
  outcomeUnknown: boolean
  lastError: KafkaError | null
  dispose(): void
}

export class CommitQueue {
  readonly #runtime: Runtime
  readonly #sink: CommitSink
  readonly #entries = new Set<Entry>()
  readonly #changed = new Condition()
  readonly #lifetime = new AbortController()
  #saving = false
  #backoff: Timer | null = null
  #failures = 0
  #endedBy: KafkaError | null = null

  constructor(runtime: Runtime, sink: CommitSink) {
    this.#runtime = runtime
    this.#sink = sink
  }

  /** Aborts once `end` has stopped waiting for the save in flight. */
  get ended(): AbortSignal {
    return this.#lifetime.signal
  }

  /** `done` is never called before this returns. */
  add(commit: Commit): void {
    const { signal, timeoutMs } = commit
    const abort = (): void => this.#settle(entry, abortedError(signal as AbortSignal))
    const deadline = setDeadline(this.#runtime.clock, timeoutMs, () => this.#settle(entry, overdue(entry)))
    const entry: Entry = {
      commit,
      unstored: new Map(commit.positions.map((position) => [partitionKey(position), position])),
      inSave: false,
      outcomeUnknown: false,
      lastError: null,
      dispose(): void {
        deadline.cancel()
        signal?.removeEventListener('abort', abort)
      },
    }
    signal?.addEventListener('abort', abort)
    this.#entries.add(entry)
    inMicrotask(() => (signal?.aborted ? abort() : this.pump()))
  }

  /** Resolves once the commits made so far have settled, or `signal` aborts. */
  flush(signal: AbortSignal): Promise<void> {
    const earlier = [...this.#entries]
    return this.#changed.until(() => !earlier.some((entry) => this.#entries.has(entry)), signal)
  }

  /** Fails every commit, now and later. Resolves once no save is in flight, or `signal` aborts. */
  async end(reason: KafkaError, signal: AbortSignal): Promise<void> {
    this.#endedBy = reason
    this.#backoff?.cancel()
    this.pump()
    await this.#changed.until(() => !this.#saving, signal)
    this.#lifetime.abort()
  }

  pump(): void {
    if (this.#endedBy !== null) for (const entry of this.#entries) this.#settle(entry, this.#endedBy)
    if (this.#saving || this.#backoff !== null) return
    const merged = new Map<string, Position>()
    const batch: Entry[] = []
    for (const entry of [...this.#entries]) {
      const refusal = entry.commit.refusal()
      if (refusal !== null || (entry.unstored.size === 0 && batch.length === 0)) this.#settle(entry, refusal)
      else batch.push(entry)
    }
    if (batch.length === 0 || this.#saving || !this.#sink.isOpen()) return
    for (const entry of batch) {
      entry.inSave = true
      for (const [key, position] of entry.unstored) merged.set(key, position)
    }
    void this.#save(batch, merged)
  }

  async #save(batch: Entry[], merged: Map<string, Position>): Promise<void> {
    this.#saving = true
    const outcome = await this.#sink
      .save([...merged.values()])
      .catch((error: unknown): SaveOutcome => ({ failures: failAll(merged.keys(), asKafkaError(error)) }))
    for (const entry of batch) this.#apply(entry, merged, outcome)
    this.#saving = false
    this.#changed.notify()
    if (!batch.some((entry) => this.#entries.has(entry))) {
      this.#failures = 0
      return this.pump()
    }
    this.#backoff = this.#runtime.clock.setTimer(backoffMs(this.#runtime.random, ++this.#failures), () => {
      this.#backoff = null
      this.pump()
    })
  }

  #apply(entry: Entry, sent: Map<string, Position>, { failures, overtaken }: SaveOutcome): void {
    entry.inSave = false
    let final: KafkaError | null = null
    for (const [key, position] of entry.unstored) {
      const error = failures.get(key)
      if (error === undefined) {
        entry.unstored.delete(key)
        continue
      }
      entry.lastError = error
      entry.outcomeUnknown ||= error.outcomeUnknown
      const laterOneRefused = error.code === 'OFFSET_METADATA_TOO_LARGE' && sent.get(key) !== position
      if (!overtaken && !laterOneRefused && !(entry.commit.retries && error.retriable)) final ??= error
    }
    if (final !== null || entry.unstored.size === 0) this.#settle(entry, final)
  }

  #settle(entry: Entry, error: KafkaError | null): void {
    if (!this.#entries.delete(entry)) return
    entry.dispose()
    const outcomeUnknown = entry.inSave || entry.outcomeUnknown
    const same = error === null || error.outcomeUnknown === outcomeUnknown
    entry.commit.done(same ? error : restate(error, error.message, { outcomeUnknown }))
    this.#changed.notify()
  }
}

export function failAll(keys: Iterable<string>, error: KafkaError): Map<string, KafkaError> {
  return new Map(Array.from(keys, (key) => [key, error]))
}

function overdue({ commit, lastError }: Entry): KafkaError {
  const summary = `Could not commit within ${commit.timeoutMs} ms`
  if (lastError !== null) return restate(lastError, `${summary}. ${lastError.message}`)
  return new KafkaError('TIMED_OUT', `${summary}: there was no answer`, { retriable: true })
}
