import { Chunk, FINISHED } from '../../partition/chunk.ts'
import type { Lease } from '../../partition/lease.ts'
import type { Gate } from './gates.ts'
import type { MemoryWaiter } from './memory-line.ts'
import { PristineBytes } from './pristine-bytes.ts'
import type { RunHost } from './run-host.ts'
import { Task } from './task.ts'

/** Few enough that decoded records die young, and enough to spread the cost of a chunk. */
const TAKE_RECORDS = 128
const MOST_GATHERED_BYTES = 256 * 1024
/** What a skip map can always hold. A transaction's work beyond it could not be recorded. */
const TRANSACTIONAL_SPAN = 24_000
const NO_CHUNK = new Chunk([], null, null)

/** Reads one lease as far as flow control allows, and only when a handler is free to start. */
export class Intake implements MemoryWaiter {
  readonly lease: Lease
  /** The chunk that is being read. */
  chunk: Chunk = NO_CHUNK
  /** Null if the chunk's records are not all in one place. */
  pristine: PristineBytes | null = null
  readonly #host: RunHost
  readonly #gate: Gate | null
  readonly #enqueue: () => void
  readonly #takeRecords: number
  readonly #maxUnfinished: number
  #index = 0
  /** Looks by `pauseIfStuck` since the last take. */
  #idleLooks = 0
  #exempt = false

  constructor(lease: Lease, host: RunHost, gate: Gate | null, enqueue: () => void) {
    const { atMostOnce, maxBatchSize, concurrency, maxUnfinishedRecords } = host.settings
    this.lease = lease
    this.#host = host
    this.#gate = gate
    this.#enqueue = enqueue
    // At most once, a crash loses whatever is in hand, so that is kept to about one round of handlers.
    const round = maxBatchSize ?? concurrency
    this.#takeRecords = atMostOnce ? round : TAKE_RECORDS
    this.#maxUnfinished = Math.min(
      maxUnfinishedRecords,
      atMostOnce ? concurrency * (maxBatchSize ?? 1) + round : Infinity,
    )
  }

  /** The next record in offset order, or null for now. */
  next(): Task | null {
    if (!this.#advance()) return null
    const task = this.taskAt(this.#index)
    if (this.#gate !== null && !this.#gate.admit(task)) return null
    this.#index++
    return task
  }

  /** For an intake without a gate: the next record as its index in `chunk`, or -1 for now. */
  nextIndex(): number {
    return this.#advance() ? this.#index++ : -1
  }

  taskAt(index: number): Task {
    return new Task(this.chunk, index, this.pristine)
  }

  finish({ chunk, index, pristine }: Task): void {
    this.#finish(chunk, index, pristine)
  }

  finishAt(index: number): void {
    this.#finish(this.chunk, index, this.pristine)
  }

  /** Called now and then. The engine may give the buffer of a paused lease to a partition that can use it. */
  pauseIfStuck(): void {
    const { lease } = this
    if (lease.heldBytes > 0 && lease.readable && ++this.#idleLooks > 1) lease.pause('stuck')
  }

  mayRead(exempt: boolean): void {
    this.#exempt = exempt
    this.#enqueue()
  }

  #finish(chunk: Chunk, index: number, pristine: PristineBytes | null): void {
    const last = chunk.unfinished === 1
    this.lease.finish(chunk, index)
    if (!last || chunk.unfinished > 0) return
    pristine?.release()
    this.#host.memory.admit()
  }

  /** Moves to the next unfinished record. False if there is none for now. */
  #advance(): boolean {
    for (;;) {
      const { states } = this.chunk
      if (this.#index === states.length) {
        if (!this.#take()) return false
      } else if (states[this.#index] === FINISHED) this.#index++
      else return true
    }
  }

  #take(): boolean {
    const { lease } = this
    const { memory, settings } = this.#host
    const exempt = this.#exempt
    this.#exempt = false
    this.chunk = NO_CHUNK
    this.pristine = null
    this.#index = 0
    if (this.#idleLooks > 1) lease.resume('stuck')
    const room = this.#room()
    if (room <= 0 || !lease.readable) return false
    // A take ends with a producer's batch, and a commit for each small one could not keep up with the log.
    const chunk =
      exempt || lease.admitted ? lease.take(room, settings.atMostOnce ? MOST_GATHERED_BYTES : 0) : null
    if (chunk === null) {
      if (lease.readable) memory.waiters.add(this)
      return false
    }
    this.#idleLooks = 0
    this.chunk = chunk
    if (chunk.data !== null && chunk.unfinished > 0)
      this.pristine = new PristineBytes(chunk.data, memory.spares)
    this.#gate?.taken(chunk)
    return true
  }

  /** With nothing unfinished there is always room, so no limit can block the lowest unfinished record. */
  #room(): number {
    const { lease } = this
    const { port, settings } = this.#host
    const maxSpan = port.isTransactional() ? Math.min(settings.maxSpan, TRANSACTIONAL_SPAN) : settings.maxSpan
    const room = Math.min(
      this.#takeRecords,
      this.#maxUnfinished - lease.tracker.unfinished,
      maxSpan - lease.tracker.span,
    )
    if (room <= 0) lease.pause('unfinished')
    else lease.resume('unfinished')
    return room
  }
}
