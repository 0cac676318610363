import type { ConsumerRecord, Position } from '@tidemark/shared'
import type { DeserializationError, RecordDeserializer } from '../api/deserialize.ts'
import type { CommitKind, LeaseReader } from '../partition/delivery.ts'
import type { Lease } from '../partition/lease.ts'

export type AnyRecord = ConsumerRecord<unknown, unknown>

export interface ReaderHost {
  readonly deserialize: RecordDeserializer | null
  woke(reader: PollReader): void
  detached(reader: PollReader): void
}

const NONE: never[] = []

/**
 * One lease's records on their way to a polling program. They are staged (taken and decoded), then handed
 * over, and finished once the program comes back for more.
 */
export class PollReader implements LeaseReader {
  readonly lease: Lease
  /** The first offset that was handed over and is not yet finished. */
  unfinishedFrom: bigint | null = null
  /** The offset of the last record that was handed over. */
  lastHanded = -1n
  /** Whether it is in line for a turn. */
  queued = false
  readonly #host: ReaderHost
  #raw: ConsumerRecord[] = NONE
  /** As much of `#raw` as is decoded. */
  #decoded: AnyRecord[] = NONE
  #handed = 0
  #stagedBytes = 0
  /** Why the record after `#decoded` could not be decoded. */
  #failure: DeserializationError | null = null
  #decoding = false

  constructor(lease: Lease, host: ReaderHost) {
    this.lease = lease
    this.#host = host
  }

  /** How many decoded records can be handed over now. */
  get available(): number {
    return this.lease.paused ? 0 : this.#decoded.length - this.#handed
  }

  /** Whether the next record is one that could not be decoded. */
  get blocked(): boolean {
    return this.#failure !== null && this.#handed === this.#decoded.length && !this.lease.paused
  }

  /** The offset after everything that was handed over. */
  get nextOffset(): bigint {
    return this.#raw[this.#handed]?.offset ?? this.lease.nextOffset
  }

  wake(): void {
    this.#host.woke(this)
  }

  detach(): void {
    this.#host.detached(this)
  }

  position(kind: CommitKind): Position {
    const { topic, partition } = this.lease
    const nextOffset = (kind === 'automatic' ? this.unfinishedFrom : null) ?? this.nextOffset
    const leaderEpoch = this.lease.leaderEpochAt(nextOffset)
    return leaderEpoch === null
      ? { topic, partition, nextOffset }
      : { topic, partition, nextOffset, leaderEpoch }
  }

  /** Stages up to `maxRecords` records, if none are staged. Returns whether there is something to hand over. */
  stage(maxRecords: number): boolean {
    if (this.lease.paused || this.#decoding) return false
    if (this.#handed === this.#raw.length) {
      this.#raw = this.lease.take(maxRecords)
      this.#decoded = this.#host.deserialize === null ? this.#raw : []
      this.#handed = 0
      this.#stagedBytes = this.lease.takenBytes
      this.lease.charge(this.#stagedBytes)
    }
    if (this.#failure === null && this.#decoded.length < this.#raw.length) this.#decode()
    return !this.#decoding && (this.available > 0 || this.blocked)
  }

  /** Needs `available` to be above 0. */
  handOne(): AnyRecord {
    const record = this.#decoded[this.#handed] as AnyRecord
    this.#hand(1)
    return record
  }

  handMany(maxRecords: number): AnyRecord[] {
    const [decoded, start] = [this.#decoded, this.#handed]
    const count = Math.min(maxRecords, this.available)
    const whole = count === this.#raw.length
    this.#hand(count)
    return whole ? decoded : decoded.slice(start, start + count)
  }

  /** The error hands over the record with its raw bytes, unless it blames a service: then it is tried again. */
  handFailure(): DeserializationError {
    const failure = this.#failure as DeserializationError
    this.#failure = null
    if (!failure.retriable) {
      this.#decoded.push(failure.record)
      this.#hand(1)
    }
    return failure
  }

  #hand(count: number): void {
    this.unfinishedFrom ??= this.nextOffset
    this.#handed += count
    this.lastHanded = (this.#raw[this.#handed - 1] as ConsumerRecord).offset
    if (this.#handed < this.#raw.length) return
    this.#raw = this.#decoded = NONE
    this.#handed = 0
    this.lease.release(this.#stagedBytes)
  }

  #decode(): void {
    const deserialize = this.#host.deserialize as RecordDeserializer
    try {
      while (this.#decoded.length < this.#raw.length) {
        const result = deserialize(this.#raw[this.#decoded.length] as ConsumerRecord)
        if (result instanceof Promise) return void this.#decodeLater(result)
        this.#decoded.push(result)
      }
    } catch (error) {
      this.#failure = error as DeserializationError
    }
  }

  async #decodeLater(pending: Promise<AnyRecord>): Promise<void> {
    this.#decoding = true
    try {
      this.#decoded.push(await pending)
    } catch (error) {
      this.#failure = error as DeserializationError
    }
    this.#decoding = false
    if (this.lease.signal.aborted) return
    if (this.#failure === null) this.#decode()
    if (!this.#decoding) this.wake()
  }
}
