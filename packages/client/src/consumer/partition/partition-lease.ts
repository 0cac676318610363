import {
  type ConsumerRecord,
  corruptBatch,
  KafkaError,
  messageOf,
  nextOffsetAfter,
  type Position,
  partitionKey,
  type RecordBatch,
  RecordDecoder,
  verifyChecksum,
} from '@tidemark/shared'
import type { ByteBudget } from './byte-budget.ts'
import { Continuity } from './continuity.ts'
import { type AbortedTransaction, FetchedBatches } from './fetched-batches.ts'
import type { Lease } from './lease.ts'
import type { Throughput } from './throughput.ts'

/** What a lease shares with the others of its consumer. */
export interface LeaseHost {
  readonly budget: ByteBudget
  readonly throughput: Throughput
  /** A lease may have become able to fetch. */
  wantsFetch(): void
  fail(error: KafkaError): void
}

export interface LeaseStart {
  position: Position
  topicId: string | null
  /** Whether `position` came from the offset store. */
  stored: boolean
}

/** A lease with its buffer: the fetcher appends at `fetchOffset`, and the delivery layer takes at `nextOffset`. */
export class PartitionLease implements Lease {
  readonly topic: string
  readonly partition: number
  readonly key: string
  readonly topicId: string | null
  readonly stored: Position | null
  readonly startOffset: bigint
  nextOffset: bigint
  takenBytes = 0
  fetchOffset: bigint
  /** The leader epoch of the data just before `fetchOffset`. */
  fetchEpoch: number | null
  /** The end of the readable log at the last fetch. */
  endOffset: bigint | null = null
  lastBatchBytes = 0
  bufferedBytes = 0
  chargedBytes = 0
  ended = false
  readonly #host: LeaseHost
  readonly #controller = new AbortController()
  readonly #pauses = new Set<string>()
  readonly #epochs: { after: bigint; epoch: number }[] = []
  readonly #continuity = new Continuity()
  #fetched: FetchedBatches[] = []
  #decoder: RecordDecoder | null = null
  #inflatedBytes = 0
  /** Raised once the good data before it has been taken. */
  #fault: KafkaError | null = null

  constructor(host: LeaseHost, { position, topicId, stored }: LeaseStart) {
    this.#host = host
    this.topic = position.topic
    this.partition = position.partition
    this.key = partitionKey(position)
    this.topicId = topicId
    this.stored = stored ? position : null
    this.startOffset = this.nextOffset = this.fetchOffset = position.nextOffset
    this.fetchEpoch = position.leaderEpoch ?? null
    if (this.fetchEpoch !== null) this.#epochs.push({ after: this.startOffset - 1n, epoch: this.fetchEpoch })
  }

  get signal(): AbortSignal {
    return this.#controller.signal
  }

  get paused(): boolean {
    return this.#pauses.size > 0
  }

  get readable(): boolean {
    return (this.#fetched.length > 0 || this.#fault !== null) && this.#pauses.size === 0
  }

  get fetchable(): boolean {
    return this.#fault === null && this.#pauses.size === 0
  }

  get inflated(): boolean {
    return this.#inflatedBytes > 0
  }

  take(maxRecords: number): ConsumerRecord[] {
    const records: ConsumerRecord[] = []
    this.takenBytes = 0
    if (!this.readable || maxRecords < 1) return records
    for (let fetched = this.#fetched[0]; fetched && records.length === 0; fetched = this.#fetched[0]) {
      try {
        this.#read(fetched, records, maxRecords)
      } catch (cause) {
        records.length = 0
        this.discardBuffer()
        this.#fault = this.#unreadable(fetched.broker, this.nextOffset, cause)
      }
    }
    if (records.length > 0) this.#host.throughput.count(records.length, this.takenBytes)
    else if (this.#fault !== null) {
      this.pause('unreadable')
      this.#host.fail(this.#fault)
    }
    return records
  }

  leaderEpochAt(nextOffset: bigint): number | null {
    return this.#epochs.findLast(({ after }) => after < nextOffset)?.epoch ?? null
  }

  pause(reason: string): void {
    if (this.#pauses.size === 0 && this.bufferedBytes > 0) this.#host.wantsFetch()
    this.#pauses.add(reason)
  }

  resume(reason: string): void {
    if (this.#pauses.delete(reason) && this.#pauses.size === 0) this.#host.wantsFetch()
  }

  pausedFor(reason: string): boolean {
    return this.#pauses.has(reason)
  }

  charge(bytes: number): void {
    if (this.ended) return
    this.chargedBytes += bytes
    this.#host.budget.chargedBytes += bytes
  }

  release(bytes: number): void {
    this.charge(-Math.min(bytes, this.chargedBytes))
    if (this.chargedBytes === 0 && this.bufferedBytes === 0) this.#host.wantsFetch()
  }

  /**
   * Buffers what a fetch at `fetchOffset` returned. A broker sends the first data of a response whole,
   * whatever its size, so there a partial batch is corrupt and fetching it again would never end.
   */
  append(broker: string, records: Buffer, aborted: readonly AbortedTransaction[], first: boolean): void {
    try {
      const fetched = new FetchedBatches(broker, records, aborted, this.fetchOffset)
      const { last } = fetched
      if (last === undefined && !first) return
      if (last === undefined) throw corruptBatch('it is longer than the data that holds it')
      if (nextOffsetAfter(last) <= this.fetchOffset) throw corruptBatch('it ends before the offset asked for')
      if (!this.#continuity.admits(fetched, this.fetchOffset, this.endOffset)) return
      this.#fetched.push(fetched)
      this.#count(fetched.sizeBytes)
      this.fetchOffset = nextOffsetAfter(last)
      this.fetchEpoch = last.leaderEpoch < 0 ? null : last.leaderEpoch
      this.lastBatchBytes = last.bytes.length
    } catch (cause) {
      this.#fault = this.#unreadable(broker, this.fetchOffset, cause)
    }
  }

  /** Drops what is not yet taken, so that it is fetched again. */
  discardBuffer(): void {
    this.deflate()
    this.#count(-this.bufferedBytes)
    this.#fetched = []
    this.#fault = null
    this.fetchOffset = this.nextOffset
    this.fetchEpoch = this.leaderEpochAt(this.nextOffset)
  }

  /** Closes the open batch. If it is opened again, reading goes on from `nextOffset`. */
  deflate(): void {
    this.#decoder = null
    this.#count(-this.#inflatedBytes)
    this.#inflatedBytes = 0
    this.#host.budget.deflated(this)
  }

  end(reason: KafkaError): void {
    if (this.ended) return
    this.pause('ended')
    this.discardBuffer()
    this.release(this.chargedBytes)
    this.ended = true
    this.#controller.abort(reason)
  }

  #read(fetched: FetchedBatches, into: ConsumerRecord[], maxRecords: number): void {
    const batch = fetched.current
    if (batch === undefined) return
    const decoder = this.#decoder ?? this.#open(fetched, batch)
    if (decoder !== null) {
      this.#decode(decoder, into, maxRecords)
      const last = into.at(-1)
      if (last !== undefined && decoder.recordsLeft > 0) {
        this.nextOffset = last.offset + 1n
        return
      }
      this.deflate()
    }
    const end = nextOffsetAfter(batch)
    if (end > this.nextOffset) this.nextOffset = end
    fetched.advance()
    if (fetched.current !== undefined) return
    this.#fetched.shift()
    this.#count(-fetched.sizeBytes)
    this.#host.wantsFetch()
  }

  /** A batch may begin before the position; its earlier records are decoded and dropped. */
  #decode(decoder: RecordDecoder, into: ConsumerRecord[], maxRecords: number): void {
    let before = decoder.decodedBytes
    while (decoder.recordsLeft > 0) {
      decoder.decode(into, 1)
      if ((into[0] as ConsumerRecord).offset >= this.nextOffset) break
      into.pop()
      before = decoder.decodedBytes
    }
    decoder.decode(into, maxRecords - 1)
    this.takenBytes = decoder.decodedBytes - before
  }

  /** Even a batch that is passed over is checked, since its header decides how far the position moves. */
  #open(fetched: FetchedBatches, batch: RecordBatch): RecordDecoder | null {
    verifyChecksum(batch)
    if (batch.leaderEpoch >= 0 && batch.leaderEpoch !== this.#epochs.at(-1)?.epoch) {
      // The earlier epoch may end anywhere in a gap before the batch, and a position past its end looks truncated.
      const afterGap = batch.baseOffset > this.nextOffset
      this.#epochs.push({ after: afterGap ? this.nextOffset : batch.baseOffset, epoch: batch.leaderEpoch })
    }
    if (!fetched.isDeliverable(batch)) return null
    const compressed = batch.compression !== 'none'
    if (compressed) this.#host.budget.inflating(this)
    this.#decoder = new RecordDecoder(batch, this)
    if (compressed) {
      this.#inflatedBytes = this.#decoder.sizeBytes
      this.#count(this.#inflatedBytes)
    }
    return this.#decoder
  }

  #count(bytes: number): void {
    this.bufferedBytes += bytes
    this.#host.budget.bufferedBytes += bytes
  }

  #unreadable(broker: string, offset: bigint, cause: unknown): KafkaError {
    const { topic, partition, key } = this
    return new KafkaError(
      cause instanceof KafkaError ? cause.code : 'CORRUPT_MESSAGE',
      `Cannot read ${key} at offset ${offset} from ${broker}. ${messageOf(cause)}`,
      { cause, broker, topic, partition, offset, retriable: false },
    )
  }
}
