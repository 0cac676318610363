import { decompress } from '../compression/index.ts'
import { KafkaError, messageOf } from '../errors/kafka-error.ts'
import { type ConsumerRecord, PlainRecord, type RecordHeader } from './consumer-record.ts'
import type { TopicPartition } from './position.ts'
import { BATCH_HEADER_BYTES, corruptBatch, type RecordBatch } from './record-batch.ts'

export const DEFAULT_MAX_DECOMPRESSED_BYTES: number = 256 * 1024 * 1024

/** An empty header is two bytes that compress to nothing, and some fifty as an object. */
const MAX_HEADERS_PER_RECORD = 100_000

const NO_HEADERS: readonly RecordHeader[] = Object.freeze([])

/** Node's own Buffer subclass: constructing it makes a view without the checks of `subarray`. */
const BufferView = (Buffer as unknown as Record<symbol, unknown>)[Symbol.species] as new (
  memory: ArrayBufferLike,
  start: number,
  length: number,
) => Buffer

/** Decodes a batch a few records at a time. Keys and values are views into the batch, not copies. */
export class RecordDecoder {
  readonly #batch: RecordBatch
  readonly #place: TopicPartition
  readonly #data: Buffer
  readonly #memory: ArrayBufferLike
  readonly #memoryStart: number
  #at = 0
  #left: number
  #offsetDelta = -1

  constructor(batch: RecordBatch, place: TopicPartition, maxBytes: number = DEFAULT_MAX_DECOMPRESSED_BYTES) {
    this.#batch = batch
    this.#place = place
    this.#data = recordBytes(batch, maxBytes)
    this.#memory = this.#data.buffer
    this.#memoryStart = this.#data.byteOffset
    this.#left = batch.recordCount
    if (this.#left < 0) throw corruptBatch(`its record count is ${this.#left}`)
    this.#checkEnd()
  }

  /** The records' bytes after decompression. */
  get data(): Buffer {
    return this.#data
  }

  /** The size of the records after decompression. */
  get sizeBytes(): number {
    return this.#data.length
  }

  /** The share of `sizeBytes` that is decoded so far. */
  get decodedBytes(): number {
    return this.#at
  }

  get recordsLeft(): number {
    return this.#left
  }

  /** Appends up to `maxRecords` records to `into`. */
  decode(into: ConsumerRecord[], maxRecords: number = this.#left): void {
    const place = this.#place
    const { topic, partition } = place
    let offset = this.#batch.baseOffset + BigInt(this.#offsetDelta)
    for (let count = Math.min(maxRecords, this.#left); count > 0; count--) {
      const end = this.#beginRecord()
      const timestampMs = this.#timestampMs()
      const step = this.#offsetStep()
      offset = step === 1 ? offset + 1n : offset + BigInt(step)
      const key = this.#field(end)
      const value = this.#field(end)
      const headerCount = this.#varint()
      const headers = headerCount === 0 ? NO_HEADERS : this.#headers(headerCount, end)
      this.#endRecord(end)
      into.push(new PlainRecord(topic, partition, offset, timestampMs, key, value, headers, place))
    }
    this.#checkEnd()
  }

  /** Checks the remaining records as `decode` does, without making them. */
  scan(visit: (offsetDelta: number, timestampMs: number, hasKey: boolean) => void): void {
    while (this.#left > 0) {
      const end = this.#beginRecord()
      const timestampMs = this.#timestampMs()
      this.#offsetStep()
      const hasKey = this.#skipField(end) >= 0
      this.#skipField(end)
      const headerCount = this.#varint()
      if (headerCount !== 0) this.#headers(headerCount, end)
      this.#endRecord(end)
      visit(this.#offsetDelta, timestampMs, hasKey)
    }
    this.#checkEnd()
  }

  /** Passes a record's length and attributes, and returns where it ends. */
  #beginRecord(): number {
    const length = this.#varint()
    const end = this.#at++ + length
    if (length < 6 || end > this.#data.length) throw corruptBatch(`a record has a length of ${length}`)
    return end
  }

  #timestampMs(): number {
    const batch = this.#batch
    const timeDelta = this.#varint()
    return batch.logAppendTime ? batch.maxTimestampMs : batch.baseTimestampMs + timeDelta
  }

  #offsetStep(): number {
    const offsetDelta = this.#varint()
    const step = offsetDelta - this.#offsetDelta
    if (step < 1 || offsetDelta > this.#batch.lastOffsetDelta)
      throw corruptBatch('its offsets are out of order')
    this.#offsetDelta = offsetDelta
    return step
  }

  #endRecord(end: number): void {
    if (this.#at !== end) throw corruptBatch("a record's fields do not add up to its length")
    this.#left--
  }

  #checkEnd(): void {
    if (this.#left === 0 && this.#at !== this.#data.length) throw corruptBatch('bytes follow its last record')
  }

  #headers(count: number, end: number): RecordHeader[] {
    if (count < 0 || count > end - this.#at) throw corruptBatch(`a record claims ${count} headers`)
    if (count > MAX_HEADERS_PER_RECORD)
      throw corruptBatch(`a record has ${count} headers, and the limit is ${MAX_HEADERS_PER_RECORD}`)
    const headers: RecordHeader[] = []
    for (let index = 0; index < count; index++) {
      const key = this.#field(end)
      if (key === null) throw corruptBatch('a header has no key')
      headers.push({ key: key.toString(), value: this.#field(end) })
    }
    return headers
  }

  #field(end: number): Buffer | null {
    const length = this.#skipField(end)
    return length < 0 ? null : new BufferView(this.#memory, this.#memoryStart + this.#at - length, length)
  }

  /** Returns the field's length, which is negative for null. */
  #skipField(end: number): number {
    const length = this.#varint()
    if (length < 0) return length
    if (length > end - this.#at) throw corruptBatch('a field runs past the end of its record')
    this.#at += length
    return length
  }

  /** Small enough to be inlined, for the one or two bytes that nearly every varint has. */
  #varint(): number {
    const data = this.#data
    const at = this.#at
    if (at + 1 >= data.length) return this.#longVarint()
    let zigzag = data[at] as number
    if (zigzag < 0x80) this.#at = at + 1
    else {
      const second = data[at + 1] as number
      if (second >= 0x80) return this.#longVarint()
      zigzag = (zigzag & 0x7f) | (second << 7)
      this.#at = at + 2
    }
    return (zigzag >> 1) ^ ((zigzag << 31) >> 31)
  }

  #longVarint(): number {
    const first = this.#data[this.#at++]
    if (first === undefined) throw corruptBatch('it ends inside a record')
    let magnitude = (first & 0x7f) >> 1
    for (let byte = first, scale = 64; byte >= 0x80; scale *= 128) {
      const next = this.#data[this.#at++]
      if (next === undefined || scale > 2 ** 62) throw corruptBatch('a varint has no end')
      byte = next
      magnitude += (byte & 0x7f) * scale
    }
    return (first & 1) === 0 ? magnitude : -magnitude - 1
  }
}

/** Decodes a whole batch. It does not check the checksum; `verifyChecksum` does. */
export function decodeRecords(
  batch: RecordBatch,
  place: TopicPartition,
  maxBytes?: number,
): ConsumerRecord[] {
  const records: ConsumerRecord[] = []
  new RecordDecoder(batch, place, maxBytes).decode(records)
  return records
}

function recordBytes(batch: RecordBatch, maxBytes: number): Buffer {
  if (batch.convert !== undefined) return batch.convert(maxBytes)
  const stored = batch.bytes.subarray(BATCH_HEADER_BYTES)
  if (batch.compression === 'none' || stored.length === 0) return stored
  try {
    return decompress(batch.compression, stored, maxBytes)
  } catch (cause) {
    throw cause instanceof KafkaError ? cause : corruptBatch(messageOf(cause), cause)
  }
}
