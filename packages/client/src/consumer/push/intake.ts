import type { ConsumerRecord, Position } from '@tidemark/shared'
import { Chunk, CompletionTracker } from '../partition/completion-tracker.ts'
import type { Lease } from '../partition/lease.ts'
import type { Gate } from './gates.ts'
import type { ByteWaiter, HeldBytes } from './held-bytes.ts'
import type { PushSettings } from './push-options.ts'
import { Task } from './task.ts'

/** Few enough that decoded records die young, and enough to spread the cost of a chunk. */
const TAKE_RECORDS = 512
const MOST_GATHERED_BYTES = 256 * 1024
const NO_CHUNK = new Chunk<ConsumerRecord>([], null, null)

/** Reads one lease as far as flow control allows, and only when a handler is free to start. */
export class Intake implements ByteWaiter {
  readonly tracker: CompletionTracker<ConsumerRecord>
  heldBytes = 0
  readonly #lease: Lease
  readonly #budget: HeldBytes
  readonly #gate: Gate | null
  readonly #enqueue: () => void
  readonly #takeRecords: number
  readonly #maxUnfinished: number
  readonly #maxSpan: number
  readonly #commitsFirst: boolean
  #chunk = NO_CHUNK
  #index = 0
  #limited = false
  /** Looks by `pauseIfStalled` since the last take. */
  #idleLooks = 0
  #exempt = false

  constructor(
    lease: Lease,
    settings: PushSettings,
    budget: HeldBytes,
    gate: Gate | null,
    enqueue: () => void,
  ) {
    this.#lease = lease
    this.#budget = budget
    this.#gate = gate
    this.#enqueue = enqueue
    this.#maxSpan = settings.maxSpan
    this.#commitsFirst = settings.atMostOnce
    // At most once, a crash loses whatever is in hand, so that is kept to about one round of handlers.
    const round = settings.maxBatchSize ?? settings.concurrency
    this.#takeRecords = settings.atMostOnce ? round : TAKE_RECORDS
    this.#maxUnfinished = Math.min(
      settings.maxUnfinishedRecords,
      settings.atMostOnce ? settings.concurrency * (settings.maxBatchSize ?? 1) + round : Infinity,
    )
    this.tracker = new CompletionTracker({
      nextOffset: lease.startOffset,
      leaderEpoch: lease.leaderEpochAt(lease.startOffset),
      metadata: lease.stored?.metadata ?? '',
      topicId: lease.topicId,
    })
  }

  get inflated(): boolean {
    return this.#lease.inflated
  }

  /** The chunk that is being read. */
  get chunk(): Chunk<ConsumerRecord> {
    return this.#chunk
  }

  /** The next record in offset order, or null for now. */
  next(): Task | null {
    if (!this.#advance()) return null
    const task = new Task(this.#chunk, this.#index)
    if (this.#gate !== null && !this.#gate.admit(task)) return null
    this.#index++
    return task
  }

  /** For an intake without a gate: the next record as its index in `chunk`, or -1 for now. */
  nextIndex(): number {
    return this.#advance() ? this.#index++ : -1
  }

  finish({ chunk, index }: Task): void {
    this.finishAt(chunk, index)
  }

  finishAt(chunk: Chunk<ConsumerRecord>, index: number): void {
    this.tracker.finish(chunk, index)
    if (chunk.unfinished === 0) this.#free(chunk)
  }

  position(): Position {
    const { topic, partition } = this.#lease
    this.#followLease()
    const { nextOffset, leaderEpoch, metadata } = this.tracker.checkpoint()
    return { topic, partition, nextOffset, metadata, ...(leaderEpoch === null ? {} : { leaderEpoch }) }
  }

  /** Called now and then. The engine may give the buffer of a paused lease to a partition that can use it. */
  pauseIfStalled(): void {
    if (this.heldBytes > 0 && this.#lease.readable && ++this.#idleLooks > 1) this.#lease.pause('stalled')
  }

  bytesFreed(exempt: boolean): void {
    this.#exempt = exempt
    this.#enqueue()
  }

  end(): void {
    this.#budget.forget(this)
    this.#budget.remove(this.heldBytes)
    this.heldBytes = 0
  }

  /** Moves to the next unfinished record. False if there is none for now. */
  #advance(): boolean {
    for (;;) {
      const chunk = this.#chunk
      if (this.#index === chunk.records.length) {
        if (!this.#take()) return false
      } else if (chunk.finished[this.#index] === 1) this.#index++
      else return true
    }
  }

  #take(): boolean {
    const lease = this.#lease
    const exempt = this.#exempt
    this.#exempt = false
    this.#chunk = NO_CHUNK
    this.#index = 0
    if (this.#idleLooks > 1) lease.resume('stalled')
    const room = this.#room()
    if (room <= 0) return false
    if (lease.readable && !exempt && !this.#budget.admits(this)) {
      this.#budget.wait(this)
      return false
    }
    this.#idleLooks = 0
    const records = lease.take(room)
    let bytes = lease.takenBytes
    // A take ends with a producer's batch, and a commit for each small one could not keep up with the log.
    while (this.#commitsFirst && records.length < room && this.#canTakeMore(bytes)) {
      for (const record of lease.take(room - records.length)) records.push(record)
      bytes += lease.takenBytes
    }
    if (lease.signal.aborted) return false
    if (records.length === 0) {
      this.#followLease()
      return false
    }
    const leaderEpoch = lease.leaderEpochAt((records.at(-1) as ConsumerRecord).offset + 1n)
    const chunk = this.tracker.add(records, lease.nextOffset, leaderEpoch)
    this.#chunk = chunk
    this.#gate?.taken(records.length)
    if (chunk.unfinished === 0) return true
    chunk.bytes = bytes
    this.heldBytes += chunk.bytes
    this.#budget.add(chunk.bytes)
    lease.charge(chunk.bytes)
    return true
  }

  #canTakeMore(takenBytes: number): boolean {
    return takenBytes < MOST_GATHERED_BYTES && this.#lease.readable
  }

  /** With nothing unfinished there is always room, so no limit can block the lowest unfinished record. */
  #room(): number {
    const { tracker } = this
    const room = Math.min(
      this.#takeRecords,
      this.#maxUnfinished - tracker.unfinished,
      this.#maxSpan - tracker.span,
    )
    if (room <= 0 !== this.#limited) {
      this.#limited = !this.#limited
      if (this.#limited) this.#lease.pause('unfinished')
      else this.#lease.resume('unfinished')
    }
    return room
  }

  /** Everything taken is already tracked, so whatever else the lease has passed holds no record. */
  #followLease(): void {
    const { nextOffset } = this.#lease
    if (this.#lease.signal.aborted || nextOffset <= this.tracker.position) return
    this.tracker.add([], nextOffset, this.#lease.leaderEpochAt(nextOffset))
  }

  #free(chunk: Chunk<ConsumerRecord>): void {
    const { bytes } = chunk
    chunk.bytes = 0
    this.heldBytes -= bytes
    this.#lease.release(bytes)
    this.#budget.remove(bytes)
  }
}
