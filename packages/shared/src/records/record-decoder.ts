import { decompress } from '../compression/index.ts'
import { messageOf } from '../errors/kafka-error.ts'
import { type ConsumerRecord, PlainRecord, type RecordHeader } from './consumer-record.ts'
import type { TopicPartition } from './position.ts'
import { BATCH_HEADER_BYTES, corruptBatch, type RecordBatch } from './record-batch.ts'

export const DEFAULT_MAX_DECOMPRESSED_BYTES: number = 256 * 1024 * 1024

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
  readonly #topic: string
  readonly #partition: number
  readonly #data: Buffer
  readonly #memory: ArrayBufferLike
  readonly #memoryStart: number
  #at = 0
  #left: number
  #offsetDelta = -1
  #offset: bigint

  constructor(batch: RecordBatch, place: TopicPartition, maxBytes: number = DEFAULT_MAX_DECOMPRESSED_BYTES) {
    this.#batch = batch
    this.#topic = place.topic
    this.#partition = place.partition
    this.#data = recordBytes(batch, maxBytes)
    this.#memory = this.#data.buffer
    this.#memoryStart = this.#data.byteOffset
    this.#left = batch.recordCount
    this.#offset = batch.baseOffset - 1n
    if (this.#left < 0) throw corruptBatch(`its record count is ${this.#left}`)
    this.#checkEnd()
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
    const { logAppendTime, baseTimestampMs, maxTimestampMs, lastOffsetDelta } = this.#batch
    for (let count = Math.min(maxRecords, this.#left); count > 0; count--) {
      const length = this.#varint()
      const end = this.#at + length
      if (length < 6 || end > this.#data.length) throw corruptBatch(`a record has a length of ${length}`)
      this.#at++
      const timeDelta = this.#varint()
      const offsetDelta = this.#varint()
      const step = offsetDelta - this.#offsetDelta
      if (step < 1 || offsetDelta > lastOffsetDelta) throw corruptBatch('its offsets are out of order')
      const offset = step === 1 ? this.#offset + 1n : this.#offset + BigInt(step)
      const key = this.#field(end)
      const value = this.#field(end)
      const headerCount = this.#varint()
      const headers = headerCount === 0 ? NO_HEADERS : this.#headers(headerCount, end)
      if (this.#at !== end) throw corruptBatch("a record's fields do not add up to its length")
      this.#offset = offset
      this.#offsetDelta = offsetDelta
      this.#left--
      const timestampMs = logAppendTime ? maxTimestampMs : baseTimestampMs + timeDelta
      into.push(new PlainRecord(this.#topic, this.#partition, offset, timestampMs, key, value, headers))
    }
    this.#checkEnd()
  }

  #checkEnd(): void {
    if (this.#left === 0 && this.#at !== this.#data.length) throw corruptBatch('bytes follow its last record')
  }

  #headers(count: number, end: number): RecordHeader[] {
    if (count < 0 || count > end - this.#at) throw corruptBatch(`a record claims ${count} headers`)
    const headers: RecordHeader[] = []
    for (let index = 0; index < count; index++) {
      const key = this.#field(end)
      if (key === null) throw corruptBatch('a header has no key')
      headers.push({ key: key.toString(), value: this.#field(end) })
    }
    return headers
  }

  #field(end: number): Buffer | null {
    const length = this.#varint()
    if (length < 0) return null
    const start = this.#at
    if (length > end - start) throw corruptBatch('a field runs past the end of its record')
    this.#at = start + length
    return new BufferView(this.#memory, this.#memoryStart + start, length)
  }

  #varint(): number {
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
  const stored = batch.bytes.subarray(BATCH_HEADER_BYTES)
  if (batch.compression === 'none' || stored.length === 0) return stored
  try {
    return decompress(batch.compression, stored, maxBytes)
  } catch (cause) {
    throw corruptBatch(messageOf(cause), cause)
  }
}
