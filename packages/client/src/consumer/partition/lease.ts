import { type ConsumerRecord, type KafkaError, type Position, partitionKey } from '@tidemark/shared'
import { leaseBehind, withBytesCopied } from '../api/record-access.ts'
import { BatchBuffer } from './batch-buffer.ts'
import type { ByteBudget } from './byte-budget.ts'
import { type Chunk, OPEN, type Span } from './chunk.ts'
import { CompletionTracker } from './completion-tracker.ts'
import { FetchProgress } from './fetch-progress.ts'
import type { LeasePause, PauseReason, Pauses } from './pauses.ts'
import type { Throughput } from './throughput.ts'

/** What a lease shares with the others of its consumer. */
export interface LeaseHost {
  readonly budget: ByteBudget
  readonly throughput: Throughput
  /** A lease may have become able to fetch. */
  wantsFetch(): void
  fail(error: KafkaError): void
}

/**
 * One reading of a partition from one starting point. Every assignment, seek and reset makes a new lease
 * and ends the old one, so whatever is tied to a lease cannot leak into the next. A record leaves it only
 * through `take`, and is then unfinished until `finish`.
 */
export class Lease {
  readonly topic: string
  readonly partition: number
  readonly key: string
  readonly topicId: string | null
  readonly buffer: BatchBuffer
  readonly fetching: FetchProgress = new FetchProgress()
  readonly tracker: CompletionTracker
  /** The size of the unfinished records. */
  heldBytes = 0
  ended = false
  readonly #host: LeaseHost
  readonly #pauses: Pauses
  readonly #controller = new AbortController()

  /** The skip map in `start.metadata`, if any, tells which records are finished already. */
  constructor(host: LeaseHost, pauses: Pauses, start: Position) {
    this.#host = host
    this.#pauses = pauses
    this.topic = start.topic
    this.partition = start.partition
    this.key = partitionKey(start)
    this.topicId = start.topicId ?? null
    this.buffer = new BatchBuffer(host, start, this)
    this.tracker = new CompletionTracker({
      nextOffset: start.nextOffset,
      leaderEpoch: start.leaderEpoch ?? null,
      metadata: start.metadata ?? '',
      topicId: this.topicId,
    })
  }

  /** The lease of the record that `positionAfter` made `position` from. */
  static behind(position: Position): Lease | null {
    const lease = leaseBehind(position)
    return lease instanceof Lease ? lease : null
  }

  /** Aborted once results no longer count: after the drain of a revocation, or at once on a seek or a loss. */
  get signal(): AbortSignal {
    return this.#controller.signal
  }

  get paused(): boolean {
    return this.ended || this.#pauses.any
  }

  /** Whether `take` has something to read, the budget aside. */
  get readable(): boolean {
    return !this.buffer.empty && !this.paused
  }

  get fetchable(): boolean {
    return this.buffer.fault === null && !this.paused
  }

  /** Whether the budget has room for this lease to take records. */
  get admitted(): boolean {
    return this.#host.budget.admits(this.buffer.inflated)
  }

  /** Whether everything that was fetched is finished. */
  get idle(): boolean {
    return this.buffer.sizeBytes + this.heldBytes === 0
  }

  /** The timestamp of the lowest record that is unfinished or waits in the buffer. */
  get oldestTimestampMs(): number | null {
    const chunk = this.tracker.chunks.find(({ states }) => states.includes(OPEN))
    return chunk?.records[chunk.states.indexOf(OPEN)]?.timestampMs ?? this.buffer.nextTimestampMs
  }

  pausedFor(reason: PauseReason): boolean {
    return !this.ended && this.#pauses.has(reason)
  }

  pause(reason: LeasePause): void {
    if (this.ended) return
    if (!this.paused && this.buffer.sizeBytes > 0) this.#host.wantsFetch()
    this.#pauses.add(reason)
  }

  resume(reason: LeasePause): void {
    if (!this.ended && this.#pauses.delete(reason) && !this.paused) this.#host.wantsFetch()
  }

  /**
   * Decompresses and parses up to `maxRecords` records, of one piece of memory or of as many as fill `gatherBytes`.
   * Some may be finished already, by an earlier owner. While unfinished records fill their half of the budget
   * it gives at most one. It never throws: a corrupt batch fails the consumer, and the result is then null.
   */
  take(maxRecords: number, gatherBytes = 0): Chunk | null {
    const { buffer, tracker } = this
    const { budget, throughput } = this.#host
    const fromReserve = budget.full
    if (!this.readable || (fromReserve && (this.heldBytes > 0 || !budget.canSpare))) return null
    const records: ConsumerRecord[] = []
    const most = fromReserve ? 1 : maxRecords
    let data = buffer.read(records, most)
    let sizeBytes = data?.length ?? 0
    while (sizeBytes < gatherBytes && records.length < most && !buffer.empty && buffer.fault === null) {
      sizeBytes += buffer.read(records, most - records.length)?.length ?? 0
      data = null
    }
    const last = records.at(-1)
    if (last === undefined) return this.#nothingTaken()
    if (fromReserve) {
      // As a view, the one record would keep its whole batch in memory.
      records[0] = withBytesCopied(last)
      data = null
    }
    throughput.count(records.length, sizeBytes)
    const chunk = tracker.add(records, buffer.nextOffset, buffer.leaderEpochAt(buffer.nextOffset))
    chunk.data = data
    chunk.sizeBytes = sizeBytes
    chunk.fromReserve = fromReserve
    if (chunk.unfinished > 0) this.#hold(chunk, 1)
    return chunk
  }

  /** The work on these records has ended. Finishing a record twice changes nothing. */
  finish(chunk: Chunk, from: number, to: number = from + 1): void {
    if (!this.tracker.finish(chunk, from, to) || this.ended) return
    this.#hold(chunk, -1)
    this.#host.budget.finishedBytes += chunk.sizeBytes
    if (this.idle) this.#host.wantsFetch()
  }

  /** How far the finished and vouched work reaches, with its skip map. It can still be asked after the end. */
  checkpoint(): Position {
    const { topic, partition, topicId } = this
    const { nextOffset, leaderEpoch, metadata } = this.tracker.checkpoint()
    const position: Position = { topic, partition, nextOffset, metadata }
    if (leaderEpoch !== null) position.leaderEpoch = leaderEpoch
    if (topicId !== null) position.topicId = topicId
    return position
  }

  end(reason: KafkaError): void {
    if (this.ended) return
    this.buffer.discard()
    for (const chunk of this.tracker.chunks) this.#hold(chunk, -1)
    this.ended = true
    this.#pauses.leaseEnded()
    this.#host.wantsFetch()
    this.#controller.abort(reason)
  }

  /** Whatever the buffer has passed holds no record for the program: markers, aborted and empty batches. */
  #nothingTaken(): null {
    const { buffer, tracker } = this
    const { nextOffset, fault } = buffer
    if (nextOffset > tracker.position) tracker.add([], nextOffset, buffer.leaderEpochAt(nextOffset))
    if (fault === null) return null
    this.pause('unreadable')
    this.#host.fail(fault)
    return null
  }

  #hold({ sizeBytes, fromReserve }: Chunk, sign: 1 | -1): void {
    const { budget } = this.#host
    this.heldBytes += sign * sizeBytes
    budget.heldBytes += sign * sizeBytes
    if (fromReserve) budget.reserveBytes += sign * sizeBytes
  }
}

/** Records of a lease that the program holds. */
export interface LeasedSpan extends Span {
  readonly lease: Lease
}
