import {
  type AppendFacts,
  appendFacts,
  BatchBuilder,
  type Compression,
  type ConsumerRecord,
  type KafkaError,
  type RecordBatch,
  RecordDecoder,
  sealBatch,
  type TopicPartition,
} from '@tidemark/shared'
import type { WireRecord } from './producer-record.ts'
import { type Receiver, tellFailure } from './receiver.ts'
import type { SpareBuffers } from './spare-buffers.ts'

/** What lets a broker order batches and recognise a resent one. */
export interface Stamp {
  producerId: bigint
  producerEpoch: number
  baseSequence: number
  transactional: boolean
}

/** When a record was handed to the producer. A batch takes this from its first, and so oldest, record. */
export interface Arrival {
  readonly at: number
  readonly round: number
}

/** A batch's records, lent to another thread to be compressed. */
export interface Loan {
  readonly dueAt: number
  /** Until then the thread may read them, even after the batch has gone on without it. */
  returned: boolean
  compressed?: Buffer[] | undefined
}

/** A batch from its first record until its fate is known. */
export class PendingBatch {
  readonly arrival: Arrival
  /** Before compression. */
  sizeBytes = 0
  /** No more records fit. */
  full = false
  /** Null until it is first sent, and again when it needs a new place in the sequence. */
  sequence: number | null = null
  inFlight = false
  sentAt = 0
  failures = 0
  /** An attempt may have been stored. */
  maybeWritten = false
  /** A later batch was acknowledged first. */
  overtaken = false
  lastError: KafkaError | undefined
  /** What its records were written into, once it is sealed, if no other thread reads it. */
  buffer: Buffer | undefined
  /** Only until it is sealed. */
  loan: Loan | undefined
  #builder: BatchBuilder | undefined
  #firstTimeMs = Number.NaN
  #sealed: RecordBatch | undefined
  readonly #receivers: Receiver[] = []
  readonly #slots: number[] = []

  constructor(arrival: Arrival, expectedBytes: number, spares?: SpareBuffers) {
    this.arrival = arrival
    this.#builder = new BatchBuilder(expectedBytes, undefined, spares)
  }

  get recordCount(): number {
    return this.#receivers.length
  }

  /** As sent; empty until it is sealed. */
  get bytes(): Buffer {
    return this.#sealed?.bytes ?? Buffer.alloc(0)
  }

  /** Undefined once it is sealed. */
  get plainRecords(): Buffer | undefined {
    return this.#builder?.records
  }

  /** Closes the batch to more records while another thread reads them. */
  lend(dueAt: number): Loan {
    this.full = true
    this.loan = { dueAt, returned: false }
    return this.loan
  }

  /** Returns by how many bytes the batch grew, or 0 if the record belongs in the next batch. */
  append(
    record: WireRecord,
    timestampMs: number,
    maxBytes: number,
    receiver: Receiver,
    slot: number,
  ): number {
    const builder = this.#builder
    if (builder === undefined || this.full) return 0
    if (this.sizeBytes === 0) this.#firstTimeMs = timestampMs
    // A part of a divided batch has no limit, and takes any of that batch's records.
    const apart = !canShareBatch(this.#firstTimeMs, timestampMs) && Number.isFinite(maxBytes)
    if (apart || !builder.append(record.key ?? null, record.value, record.headers, timestampMs, maxBytes)) {
      this.full = true
      return 0
    }
    this.#receivers.push(receiver)
    this.#slots.push(slot)
    const growth = builder.sizeBytes - this.sizeBytes
    this.sizeBytes += growth
    return growth
  }

  /** Closes the batch to more records, or gives a closed one a new stamp. */
  seal(compression: Compression, stamp: Stamp | undefined): void {
    this.full = true
    this.sequence = stamp?.baseSequence ?? -1
    const { compressed, returned: inPlace = true } = this.loan ?? {}
    if (this.#sealed === undefined)
      this.#sealed = this.#builder?.finish({ compression, ...stamp }, { compressed, inPlace })
    // A socket may still hold the old bytes, so they are not written over.
    else this.#sealed = sealBatch(Buffer.from(this.#sealed.bytes), { ...this.#sealed, ...stamp })
    this.buffer = inPlace ? this.#builder?.buffer : undefined
    this.loan = undefined
    this.#builder = undefined
  }

  /** Makes a new batch from each list of this sealed batch's record indexes. */
  divide(place: TopicPartition, parts: number[][]): PendingBatch[] {
    const records: ConsumerRecord[] = []
    new RecordDecoder(this.#sealed as RecordBatch, place, this.sizeBytes).decode(records)
    return parts.map((indexes) => {
      const part = new PendingBatch(this.arrival, 0)
      for (const index of indexes) {
        const record = records[index] as ConsumerRecord
        part.append(
          record,
          record.timestampMs,
          Number.POSITIVE_INFINITY,
          this.#receivers[index] as Receiver,
          this.#slots[index] as number,
        )
      }
      part.full = true
      return part
    })
  }

  succeed({ topic, partition }: TopicPartition, baseOffset: bigint | null, facts?: AppendFacts): void {
    const receivers = this.#receivers
    let offset = baseOffset
    for (let index = 0; index < receivers.length; index++) {
      const receiver = receivers[index] as Receiver
      const receipt = { topic, partition, offset }
      if (typeof receiver === 'function') receiver(receipt)
      else {
        if (facts !== undefined && (index === 0 || receiver !== receivers[index - 1]))
          appendFacts.set(receipt, facts)
        receiver.stored(this.#slots[index] as number, receipt)
      }
      if (offset !== null) offset++
    }
  }

  fail(error: KafkaError): void {
    for (const [index, receiver] of this.#receivers.entries())
      tellFailure(receiver, this.#slots[index] as number, error)
  }
}

/**
 * A batch holds times as differences, which must stay exact. And a broker that recompresses refuses a whole
 * batch for one time before 1970, with an error that names no record.
 */
function canShareBatch(firstMs: number, nextMs: number): boolean {
  return Math.abs(nextMs - firstMs) <= 2 ** 52 && firstMs < -1 === nextMs < -1
}
