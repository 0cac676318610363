import {
  abortedError,
  invalidArgument,
  KafkaError,
  type Position,
  partitionKey,
  type Timer,
} from '@tidemark/shared'
import { closedError } from '../../network/connection-pool.ts'
import { type RecordDeserializer, recordDeserializer } from '../api/deserialize.ts'
import type { EnginePort } from '../engine/port.ts'
import { type Claim, type Delivery, type HoldUp, OUT_OF_MEMORY, seconds } from '../partition/delivery.ts'
import type { Lease } from '../partition/lease.ts'
import { Hand } from './hand.ts'
import { type AnyRecord, PollReader, type ReaderHost } from './poll-reader.ts'
import { PollTurns } from './poll-turns.ts'

/** How many records the iterator stages from one partition before it turns to the next. */
const ITERATOR_TURN = 256

type Next = IteratorResult<AnyRecord, undefined>

/** Hands records to a program that asks for them, and hands over again those that it did not get through. */
export class PollDelivery implements Delivery, ReaderHost {
  readonly deserialize: RecordDeserializer | null
  forfeit: KafkaError | null = null
  readonly #port: EnginePort
  readonly #maxPollIntervalMs: number
  readonly #readers = new Map<Lease, PollReader>()
  readonly #turns: PollTurns
  readonly #hand = new Hand()
  /** By partition, the offset from which records were last handed over again. */
  readonly #repeatedFrom = new Map<string, bigint>()
  #current: PollReader | null = null
  /** A transaction has come to nothing since the program last asked for records. */
  #aborted = false
  #drains = 0
  #idleTimer: Timer | undefined

  constructor(port: EnginePort, maxPollIntervalMs: number) {
    this.#port = port
    this.#maxPollIntervalMs = maxPollIntervalMs
    this.#turns = new PollTurns(port)
    this.deserialize = recordDeserializer(port.settings)
    port.closing.addEventListener('abort', () => {
      this.#idleTimer?.cancel()
      port.changed.notify()
    })
  }

  /** Starts the clock of `maxPollIntervalMs`. */
  begin(): void {
    this.#turns.called()
    this.#watchIdleness()
  }

  attach(lease: Lease): PollReader {
    const reader = new PollReader(lease, this)
    this.#readers.set(lease, reader)
    if (this.forfeit === null && lease.pausedFor('seeking')) this.#hand.movedTo(lease)
    return reader
  }

  woke(reader: PollReader): void {
    this.#turns.add(reader)
  }

  detached(reader: PollReader): void {
    const { lease } = reader
    const moved = (lease.signal.reason as KafkaError).code === 'ABORTED'
    if (!moved && !this.#isSettled(reader)) this.forfeit ??= forfeited(lease)
    this.#readers.delete(lease)
    this.#turns.freed()
    if (this.#drains > 0) this.#port.changed.notify()
  }

  holdUp(reader: PollReader): HoldUp | null {
    const { key, tracker } = reader.lease
    const { watermark } = tracker
    const { idleMs } = this.#turns
    if (this.#repeatedFrom.get(key) === watermark)
      return {
        cause: 'program',
        reason: `the program left the record at offset ${watermark} undone, and has not got past it since`,
      }
    if (this.#hand.holds(reader.lease))
      return { cause: 'program', reason: `the program has not finished the record at offset ${watermark}` }
    if (idleMs >= this.#port.settings.stallTimeoutMs)
      return { cause: 'program', reason: `the program has not asked for records for ${seconds(idleMs)}` }
    return this.#turns.isStarved(reader) ? OUT_OF_MEMORY : null
  }

  claims(positions: readonly Position[], inTransaction: boolean): Claim[] {
    if (inTransaction && this.#aborted)
      for (const reader of this.#readers.values()) this.#requireRedone(reader, positions)
    return this.#hand.claims(positions)
  }

  vouchForReached(): void {
    this.#hand.vouchForReached()
  }

  transactionAborted(): void {
    this.#aborted = true
  }

  /**
   * Waits for the program to come back for more, or to commit what it holds. A close does not wait: the
   * caller of `close` is often the very loop that holds the records.
   */
  async drain(leases: readonly Lease[], deadline: AbortSignal): Promise<void> {
    const { changed, closing } = this.#port
    const isDone = (lease: Lease): boolean => {
      const reader = this.#readers.get(lease)
      return reader === undefined || this.#isSettled(reader)
    }
    this.#drains++
    await changed.until(
      () => closing.aborted || this.#hand.state === 'failed' || leases.every(isDone),
      deadline,
    )
    this.#drains--
  }

  async poll(timeoutMs: number, maxRecords: number, signal?: AbortSignal): Promise<AnyRecord[]> {
    const turns = this.#turns
    if (this.#port.closing.aborted) throw this.#port.failure() ?? closedError('consumer')
    if (signal?.aborted) throw abortedError(signal)
    const first =
      (this.#comeBack() ? turns.next(maxRecords) : null) ?? (await turns.wait(timeoutMs, maxRecords, signal))
    return first === null ? [] : this.#gather(first, maxRecords)
  }

  /** Runs `work` on the records of the last poll, which are finished when it returns and not if it throws. */
  async workOn(work: () => unknown): Promise<void> {
    this.#hand.state = 'working'
    try {
      await work()
    } catch (error) {
      this.#giveUp()
      throw error
    }
    this.#hand.state = 'held'
    this.#release()
  }

  /** Not an async function, so that a buffered record costs only the promise that the protocol demands. */
  next(): Promise<Next> {
    try {
      const reader = this.#comeBack() ? this.#iteratorTurn() : null
      return reader === null ? this.#nextLater() : Promise.resolve(this.#handOne(reader))
    } catch (error) {
      return Promise.reject(error)
    }
  }

  /** An iteration has ended early, and nothing tells whether its record in hand succeeded. */
  walkAway(): void {
    this.#turns.walkAway()
    this.#giveUp()
  }

  #giveUp(): void {
    this.#hand.state = 'failed'
    this.#port.changed.notify()
  }

  #isSettled({ lease, lastHanded }: PollReader): boolean {
    return !this.#hand.holds(lease) || (this.#port.committedOffset(lease) ?? -1n) > lastHanded
  }

  /** The aborted transaction may have held the outputs of any uncommitted record, so the next has to start there. */
  #requireRedone({ lease, lastFinished }: PollReader, positions: readonly Position[]): void {
    const settled = this.#port.settledOffset(lease) ?? 0n
    const named = positions.filter((each) => partitionKey(each) === lease.key && each.nextOffset > settled)
    const first = lastFinished >= settled ? lastFinished : lease.tracker.lowestUnfinished
    if (first === null || named.length === 0 || named.some(({ nextOffset }) => nextOffset <= first + 1n))
      return
    const { topic, partition } = lease
    const message = `Cannot add an offset of ${lease.key} to the transaction: it would pass offset ${first}, whose transaction may have aborted. Poll again to get those records once more, or name a position for each of them`
    throw new KafkaError('UNFINISHED_WORK', message, { topic, partition, offset: first })
  }

  async #nextLater(): Promise<Next> {
    for (;;) {
      const reader = await this.#turns.wait(Number.POSITIVE_INFINITY, ITERATOR_TURN)
      if (reader === null || this.#turns.walkedAway) return { done: true, value: undefined }
      if (reader.available > 0 || reader.blocked) return this.#handOne(reader)
    }
  }

  #iteratorTurn(): PollReader | null {
    return this.#current !== null && this.#current.available > 0
      ? this.#current
      : this.#turns.next(ITERATOR_TURN)
  }

  #handOne(reader: PollReader): Next {
    this.#current = reader
    if (reader.blocked) throw this.#handFailure(reader)
    const span = reader.hand(1)
    this.#hand.spans.push(span)
    return { done: false, value: span.shown[span.from] as AnyRecord }
  }

  #handFailure(reader: PollReader): KafkaError {
    this.#hand.state = 'undecodable'
    return reader.handFailure(this.#hand.spans)
  }

  #gather(first: PollReader, maxRecords: number): AnyRecord[] {
    if (first.blocked) throw this.#handFailure(first)
    let room = maxRecords
    // A failure waits for the next poll, so that the records before it are not lost with it.
    for (let reader: PollReader | null = first; reader !== null && reader.available > 0; ) {
      const count = Math.min(room, reader.available)
      this.#hand.spans.push(reader.hand(count))
      room -= count
      reader =
        room > 0 && this.#port.budget.admits(reader.lease.buffer.inflated) ? this.#turns.next(room) : null
    }
    return room === maxRecords ? [] : this.#hand.show()
  }

  /** Returns whether more may be handed over without waiting. */
  #comeBack(): boolean {
    const port = this.#port
    if (this.#turns.waiting)
      throw invalidArgument('Cannot poll: another poll or iteration of this consumer is waiting')
    if (this.#hand.state === 'working')
      throw invalidArgument('Cannot poll: the work of handleBatch is still running')
    this.#release()
    this.forfeit = null
    if (port.isStandingDown()) void port.rejoin().then(() => this.#watchIdleness())
    return this.#turns.called()
  }

  /** Finishes the records in hand that are done, and goes back for the others. */
  #release(): void {
    const port = this.#port
    const undone = this.#hand.release()
    if (this.#aborted) this.#rewind()
    for (const lease of undone) {
      this.#repeatedFrom.set(lease.key, lease.tracker.watermark)
      port.reread(lease)
    }
    this.#turns.freed()
    if (this.#drains > 0) port.changed.notify()
  }

  #rewind(): void {
    this.#aborted = false
    for (const { lease, lastHanded } of [...this.#readers.values()]) {
      const settled = this.#port.settledOffset(lease)
      if (settled === null || lastHanded < settled) continue
      this.#repeatedFrom.set(lease.key, settled)
      this.#port.rewind(lease)
    }
  }

  #watchIdleness(): void {
    const { clock, closing, settings } = this.#port
    this.#idleTimer?.cancel()
    if (closing.aborted) return
    const leftMs = this.#maxPollIntervalMs - this.#turns.idleMs
    if (leftMs > 0) {
      this.#idleTimer = clock.setTimer(Math.ceil(leftMs), () => this.#watchIdleness())
      return
    }
    const message = `The program did not poll for ${this.#maxPollIntervalMs} ms (maxPollIntervalMs), so the consumer left its group until the next poll`
    this.#port.standDown(new KafkaError('MEMBERSHIP_LOST', message, { groupId: settings.groupId }))
  }
}

function forfeited({ topic, partition, signal }: Lease): KafkaError {
  const message = `Cannot commit the last records of ${topic}-${partition}: the partition was lost or revoked after they were handed over, so they will be delivered again`
  return new KafkaError('NOT_ASSIGNED', message, { topic, partition, cause: signal.reason })
}
