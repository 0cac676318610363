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
    const leftAfter = this.#left - Math.min(maxRecords, this.#left)
    while (this.#left > leftAfter) {
      this.#decodeUsual(into, this.#left - leftAfter)
      if (this.#left > leftAfter) into.push(this.#decodeAny())
    }
    this.#checkEnd()
  }

  /**
   * Keeps its state in locals, for speed. It stops at the first record that has
   * a gap before it, a number of more than three bytes or anything wrong, and leaves that one to `#decodeAny`.
   */
  #decodeUsual(into: ConsumerRecord[], maxRecords: number): void {
    const { baseOffset, baseTimestampMs, maxTimestampMs, logAppendTime, lastOffsetDelta } = this.#batch
    const place = this.#place
    const { topic, partition } = place
    const data = this.#data
    const memory = this.#memory
    const memoryStart = this.#memoryStart
    let offsetDelta = this.#offsetDelta
    let offset = baseOffset + BigInt(offsetDelta)
    let start = this.#at
    const lastDelta = Math.min(offsetDelta + maxRecords, lastOffsetDelta)
    while (offsetDelta < lastDelta) {
      const length = shortVarint(data, start)
      let at = start + (length & 3)
      const end = at + (length >> 2)
      const time = shortVarint(data, ++at)
      at += time & 3
      const delta = shortVarint(data, at)
      at += delta & 3
      const keyLength = shortVarint(data, at)
      const keyAt = at + (keyLength & 3)
      at = keyLength < 0 ? keyAt : keyAt + (keyLength >> 2)
      const valueLength = shortVarint(data, at)
      const valueAt = at + (valueLength & 3)
      at = valueLength < 0 ? valueAt : valueAt + (valueLength >> 2)
      if (length === 0 || time === 0 || keyLength === 0 || valueLength === 0) break
      if (delta === 0 || delta >> 2 !== offsetDelta + 1 || at >= end || end > data.length) break
      let headers = NO_HEADERS
      if (data[at] !== 0 || at + 1 !== end) {
        this.#at = at
        headers = this.#lastField(end)
      }
      const key = keyLength < 0 ? null : new BufferView(memory, memoryStart + keyAt, keyLength >> 2)
      const value = valueLength < 0 ? null : new BufferView(memory, memoryStart + valueAt, valueLength >> 2)
      const timestampMs = logAppendTime ? maxTimestampMs : baseTimestampMs + (time >> 2)
      offset += 1n
      into.push(new PlainRecord(topic, partition, offset, timestampMs, key, value, headers, place))
      offsetDelta++
      start = end
    }
    this.#left -= offsetDelta - this.#offsetDelta
    this.#offsetDelta = offsetDelta
    this.#at = start
  }

  #decodeAny(): ConsumerRecord {
    const place = this.#place
    const end = this.#beginRecord()
    const timestampMs = this.#timestampMs()
    this.#passOffset()
    const offset = this.#batch.baseOffset + BigInt(this.#offsetDelta)
    const key = this.#field(end)
    const value = this.#field(end)
    const headers = this.#lastField(end)
    this.#left--
    return new PlainRecord(place.topic, place.partition, offset, timestampMs, key, value, headers, place)
  }

  /** Checks the remaining records as `decode` does, without making them. */
  scan(visit: (offsetDelta: number, timestampMs: number, hasKey: boolean) => void): void {
    while (this.#left > 0) {
      const end = this.#beginRecord()
      const timestampMs = this.#timestampMs()
      this.#passOffset()
      const hasKey = this.#skipField(end) >= 0
      this.#skipField(end)
      this.#lastField(end)
      this.#left--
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

  #passOffset(): void {
    const offsetDelta = this.#varint()
    if (offsetDelta <= this.#offsetDelta || offsetDelta > this.#batch.lastOffsetDelta)
      throw corruptBatch('its offsets are out of order')
    this.#offsetDelta = offsetDelta
  }

  /** The headers, with which a record has to end. */
  #lastField(end: number): readonly RecordHeader[] {
    const count = this.#varint()
    const headers = count === 0 ? NO_HEADERS : this.#headers(count, end)
    if (this.#at !== end) throw corruptBatch("a record's fields do not add up to its length")
    return headers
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

  #varint(): number {
    const short = shortVarint(this.#data, this.#at)
    this.#at += short & 3
    return short === 0 ? this.#longVarint() : short >> 2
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

/** A varint of up to three bytes as four times its value plus its size. Zero if it is longer, or near the end. */
function shortVarint(data: Buffer, at: number): number {
  if (at < 0 || at + 2 >= data.length) return 0
  let zigzag = data[at] as number
  let size = 1
  if (zigzag >= 0x80) {
    zigzag = (zigzag & 0x7f) | ((data[at + 1] as number) << 7)
    size = 2
    if (zigzag >= 0x4000) {
      zigzag = (zigzag & 0x3fff) | ((data[at + 2] as number) << 14)
      size = 3
      if (zigzag >= 0x200000) return 0
    }
  }
  return (((zigzag >> 1) ^ -(zigzag & 1)) << 2) | size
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
