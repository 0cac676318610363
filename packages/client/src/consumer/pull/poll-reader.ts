import type { ConsumerRecord } from '@tidemark/shared'
import type { DeserializationError, RecordDeserializer } from '../api/deserialize.ts'
import { type Chunk, FINISHED } from '../partition/chunk.ts'
import type { HoldUp, LeaseReader } from '../partition/delivery.ts'
import type { Lease, LeasedSpan } from '../partition/lease.ts'

export type AnyRecord = ConsumerRecord<unknown, unknown>

/** Records that were handed over. `shown` has them as the program saw them, at their indexes in the chunk. */
export interface HandedSpan extends LeasedSpan {
  readonly reader: PollReader
  readonly shown: readonly AnyRecord[]
}

export interface ReaderHost {
  readonly deserialize: RecordDeserializer | null
  woke(reader: PollReader): void
  detached(reader: PollReader): void
  /** What the program has to do with a partition that does not advance. */
  holdUp(reader: PollReader): HoldUp | null
}

const NONE: never[] = []

/** One lease's records on their way to a polling program. They are staged (taken and decoded), then handed over. */
export class PollReader implements LeaseReader {
  readonly lease: Lease
  /** The offset of the last record that was handed over, and of the last that was finished. */
  lastHanded: bigint
  lastFinished: bigint
  /** Whether it is in line for a turn. */
  queued = false
  readonly #host: ReaderHost
  #chunk: Chunk | null = null
  /** As much of the chunk as is decoded. */
  #decoded: AnyRecord[] = NONE
  #next = 0
  /** The end of the chunk, or the next record that an earlier owner finished. */
  #runEnd = 0
  /** Why the record after `#decoded` could not be decoded. */
  #failure: DeserializationError | null = null
  /** The last failure that blamed a service, until its record is decoded. */
  #outage: DeserializationError | null = null
  #decoding = false

  constructor(lease: Lease, host: ReaderHost) {
    this.lease = lease
    this.lastHanded = this.lastFinished = lease.tracker.position - 1n
    this.#host = host
  }

  /** How many decoded records can be handed over now. */
  get available(): number {
    return this.lease.paused ? 0 : Math.min(this.#decoded.length, this.#runEnd) - this.#next
  }

  /** Whether the next record is one that could not be decoded. */
  get blocked(): boolean {
    return this.#failure !== null && this.#next === this.#decoded.length && !this.lease.paused
  }

  /** After a `stage` that gave nothing: whether only the memory budget was in its way. */
  get starved(): boolean {
    return this.#chunk === null && this.lease.readable
  }

  get handedOffset(): bigint {
    return this.#chunk?.offsetAt(this.#next) ?? this.lease.tracker.position
  }

  wake(): void {
    this.#host.woke(this)
  }

  detach(): void {
    this.#host.detached(this)
  }

  holdUp(): HoldUp | null {
    if (this.#outage !== null) return { cause: 'decoding', reason: this.#outage.message, failing: true }
    if (!this.#decoding) return this.#host.holdUp(this)
    const offset = this.#chunk?.offsetAt(this.#decoded.length)
    return { cause: 'decoding', reason: `the serde has not returned for offset ${offset}` }
  }

  /** Stages up to `maxRecords` records, if none are staged. Returns whether there is something to hand over. */
  stage(maxRecords: number): boolean {
    if (this.lease.paused || this.#decoding) return false
    while (this.#chunk === null) {
      const chunk = this.lease.take(maxRecords)
      if (chunk === null) return false
      this.#chunk = chunk
      this.#decoded = this.#host.deserialize === null ? (chunk.records as AnyRecord[]) : []
      this.#next = 0
      this.#findRun(chunk)
    }
    if (this.#failure === null) this.#decode(this.#chunk)
    return !this.#decoding && (this.available > 0 || this.blocked)
  }

  /** Needs `available` to be at least `count`. */
  hand(count: number): HandedSpan {
    const chunk = this.#chunk as Chunk
    const span = {
      reader: this,
      lease: this.lease,
      chunk,
      shown: this.#decoded,
      from: this.#next,
      to: this.#next + count,
    }
    this.#next = span.to
    this.lastHanded = (chunk.records[span.to - 1] as ConsumerRecord).offset
    if (span.to === this.#runEnd) this.#findRun(chunk)
    return span
  }

  /** The error hands over the record with its raw bytes, unless it blames a service: then it is tried again. */
  handFailure(into: HandedSpan[]): DeserializationError {
    const failure = this.#failure as DeserializationError
    this.#failure = null
    this.#outage = failure.retriable ? failure : null
    if (failure.retriable) return failure
    this.#decoded.push(failure.record)
    into.push(this.hand(1))
    return failure
  }

  finish({ chunk, from, to }: HandedSpan): void {
    this.lastFinished = (chunk.records[to - 1] as ConsumerRecord).offset
    this.lease.finish(chunk, from, to)
  }

  #findRun({ states, records }: Chunk): void {
    for (; states[this.#next] === FINISHED; this.#next++)
      if (this.#decoded.length === this.#next) this.#decoded.push(records[this.#next] as AnyRecord)
    const finished = states.indexOf(FINISHED, this.#next)
    this.#runEnd = finished < 0 ? states.length : finished
    if (this.#next < states.length) return
    this.#chunk = null
    this.#decoded = NONE
    this.#next = this.#runEnd = 0
  }

  #decode(chunk: Chunk): void {
    const deserialize = this.#host.deserialize as RecordDeserializer
    try {
      while (this.#decoded.length < this.#runEnd) {
        const result = deserialize(chunk.records[this.#decoded.length] as ConsumerRecord)
        if (result instanceof Promise) return void this.#decodeLater(chunk, result)
        this.#decoded.push(result)
        this.#outage = null
      }
    } catch (error) {
      this.#failure = error as DeserializationError
    }
  }

  async #decodeLater(chunk: Chunk, pending: Promise<AnyRecord>): Promise<void> {
    this.#decoding = true
    try {
      this.#decoded.push(await pending)
      this.#outage = null
    } catch (error) {
      this.#failure = error as DeserializationError
    }
    this.#decoding = false
    if (this.lease.ended) return
    if (this.#failure === null) this.#decode(chunk)
    if (!this.#decoding) this.wake()
  }
}
