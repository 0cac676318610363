import { BufferView } from './buffer-view.ts'
import { type ConsumerRecord, PlainRecord, type RecordHeader } from './consumer-record.ts'
import { headerKey } from './header-keys.ts'
import type { TopicPartition } from './position.ts'
import { type BatchHeader, corruptBatch } from './record-batch.ts'

type Header = Readonly<
  Pick<
    BatchHeader,
    'baseOffset' | 'baseTimestampMs' | 'maxTimestampMs' | 'logAppendTime' | 'lastOffsetDelta' | 'recordCount'
  >
>

/** An empty header is two bytes that compress to nothing, and some fifty as an object. */
const MAX_HEADERS_PER_RECORD = 100_000

const NO_HEADERS: readonly RecordHeader[] = Object.freeze([])

const NO_DATA = Buffer.alloc(0)

/** Walks the records of one batch after another. Keys and values are views, not copies. */
export class RecordCursor {
  #batch!: Header
  #place!: TopicPartition
  #data: Buffer = NO_DATA
  /** Where views are made: byte `n` of the data is at `#memoryStart + n` there, for `n` below `#memoryEnd`. */
  #memory: ArrayBufferLike = NO_DATA.buffer
  #memoryStart = 0
  #memoryEnd = 0
  #at = 0
  #end = 0
  #left = 0
  #offsetDelta = -1

  /** Where in the data the next record begins. */
  get at(): number {
    return this.#at
  }

  get recordsLeft(): number {
    return this.#left
  }

  /** Where the next record ends, as far as its length tells. */
  get nextRecordEnd(): number {
    const at = this.#at
    const end = this.#beginRecord()
    this.#at = at
    return end
  }

  /** Names the data that holds the records. Views are made of `copy`, which holds its bytes from `copiedFrom` on. */
  readFrom(data: Buffer, copy: Buffer = data, copiedFrom = 0): void {
    this.#data = data
    this.#memory = copy.buffer
    this.#memoryStart = copy.byteOffset - copiedFrom
    this.#memoryEnd = copiedFrom + copy.length
  }

  /** Begins the batch whose records lie from `start` to `end` in the data. */
  open(batch: Header, place: TopicPartition, start: number, end: number): void {
    this.#batch = batch
    this.#place = place
    this.#at = start
    this.#end = end
    this.#offsetDelta = -1
    this.#left = batch.recordCount
    if (this.#left < 0) throw corruptBatch(`its record count is ${this.#left}`)
    this.#checkEnd()
  }

  /** Lets go of the data, and keeps the place in it. */
  forgetData(): void {
    this.readFrom(NO_DATA)
  }

  /** Appends up to `maxRecords` records to `into`. It stops before one that the copy does not hold whole. */
  decode(into: ConsumerRecord[], maxRecords: number = this.#left): void {
    const leftAfter = this.#left - Math.min(maxRecords, this.#left)
    while (this.#left > leftAfter) {
      this.#decodeUsual(into, this.#left - leftAfter)
      if (this.#left === leftAfter || this.nextRecordEnd > this.#memoryEnd) break
      into.push(this.#decodeAny())
    }
    this.#checkEnd()
  }

  /** Passes the records below `offset`. */
  skipTo(offset: bigint): void {
    const wanted = Number(offset - this.#batch.baseOffset)
    while (this.#left > 0) {
      const [at, offsetDelta] = [this.#at, this.#offsetDelta]
      const end = this.#beginRecord()
      this.#timestampMs()
      this.#passOffset()
      if (this.#offsetDelta >= wanted) {
        this.#at = at
        this.#offsetDelta = offsetDelta
        return
      }
      this.#at = end
      this.#left--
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
    const limit = Math.min(this.#end, this.#memoryEnd)
    let start = this.#at
    const lastDelta = Math.min(offsetDelta + maxRecords, lastOffsetDelta)
    // Adding to a bigint is compiled to plain arithmetic, and converting a number is not.
    let offset = offsetDelta < 0 ? baseOffset : baseOffset + BigInt(offsetDelta + 1)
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
      if (delta === 0 || delta >> 2 !== offsetDelta + 1 || at >= end || end > limit) break
      let headers = NO_HEADERS
      if (data[at] !== 0 || at + 1 !== end) {
        this.#at = at
        headers = this.#lastField(end)
      }
      const key = keyLength < 0 ? null : new BufferView(memory, memoryStart + keyAt, keyLength >> 2)
      const value = valueLength < 0 ? null : new BufferView(memory, memoryStart + valueAt, valueLength >> 2)
      const timestampMs = logAppendTime ? maxTimestampMs : baseTimestampMs + (time >> 2)
      into.push(new PlainRecord(topic, partition, offset, timestampMs, key, value, headers, place))
      start = end
      if (++offsetDelta < lastDelta) offset += 1n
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
    if (length < 6 || end > this.#end) throw corruptBatch(`a record has a length of ${length}`)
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
    if (this.#left === 0 && this.#at !== this.#end) throw corruptBatch('bytes follow its last record')
  }

  #headers(count: number, end: number): RecordHeader[] {
    if (count < 0 || count > end - this.#at) throw corruptBatch(`a record claims ${count} headers`)
    if (count > MAX_HEADERS_PER_RECORD)
      throw corruptBatch(`a record has ${count} headers, and the limit is ${MAX_HEADERS_PER_RECORD}`)
    const headers = new Array<RecordHeader>(count)
    for (let index = 0; index < count; index++) {
      const length = this.#skipField(end)
      if (length < 0) throw corruptBatch('a header has no key')
      headers[index] = { key: headerKey(this.#data, this.#at - length, length), value: this.#field(end) }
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
