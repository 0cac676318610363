import { compress } from '../compression/index.ts'
import { freeOutput } from '../compression/spent-output.ts'
import { byteLengthOf } from '../wire/writer.ts'
import { BATCH_HEADER_BYTES, type BatchHeader, type RecordBatch, sealBatch } from './record-batch.ts'

/** Bytes to write; a string is written as UTF-8. */
export type Bytes = Uint8Array | string | null

export interface HeaderInput {
  readonly key: string
  readonly value: Bytes
}

export interface RecordInput {
  key?: Bytes
  value: Bytes
  headers?: readonly HeaderInput[]
  timestampMs: number
  /** Leave it out to follow the record before. */
  offset?: bigint
}

export interface FinishOptions {
  /** The `records`, if the caller has compressed them already. The parts are used up. */
  compressed?: Buffer[] | undefined
  /** Lets compressed records overwrite the plain ones. That spares memory only if the buffer is used again. */
  inPlace?: boolean
}

/** Where a builder gets its memory, and leaves what it has outgrown. */
export interface BufferSource {
  /** At least this large. */
  take(bytes: number): Buffer
  give(buffer: Buffer): void
}

const NEW_BUFFERS: BufferSource = { take: (bytes) => Buffer.allocUnsafe(bytes), give() {} }

/** Up to this length a loop copies faster than a call into Node does. */
const SHORT_BYTES = 24
/** With this much room to spare, a string that is not ASCII always writes more bytes than its length. */
const LONGEST_CHARACTER_BYTES = 4

/** Encodes records straight into the buffer that becomes their batch. */
export class BatchBuilder {
  readonly #source: BufferSource
  #buffer: Buffer
  #size = BATCH_HEADER_BYTES
  #count = 0
  #lastOffsetDelta = -1
  #baseTimestampMs: number | undefined
  #maxTimestampMs = -1
  /** Measuring a string costs as much as writing it, so strings are taken for ASCII until one is not. */
  #assumesAscii = true

  /** Without a base, the first record's time is it. */
  constructor(expectedBytes = 1024, baseTimestampMs?: number, source: BufferSource = NEW_BUFFERS) {
    this.#source = source
    this.#buffer = source.take(Math.max(expectedBytes, BATCH_HEADER_BYTES) + LONGEST_CHARACTER_BYTES)
    this.#baseTimestampMs = baseTimestampMs
  }

  /** The buffer being written. A finished batch without compression is a view into it. */
  get buffer(): Buffer {
    return this.#buffer
  }

  /** The records so far, without the batch's header. */
  get records(): Buffer {
    return this.#buffer.subarray(BATCH_HEADER_BYTES, this.#size)
  }

  get recordCount(): number {
    return this.#count
  }

  /** The size of the batch so far, before compression. */
  get sizeBytes(): number {
    return this.#size
  }

  /** Adds a record, unless that would take the batch past `maxBytes`. */
  append(
    key: Bytes,
    value: Bytes,
    headers: readonly HeaderInput[] | undefined,
    timestampMs: number,
    maxBytes: number = Number.POSITIVE_INFINITY,
    offsetDelta: number = this.#lastOffsetDelta + 1,
  ): boolean {
    const assumed = this.#assumesAscii
    const keyLength = assumed && key !== null ? key.length : lengthOf(key)
    const valueLength = assumed && value !== null ? value.length : lengthOf(value)
    const timeDelta = timestampMs - (this.#baseTimestampMs ?? timestampMs)
    let length =
      1 + varintSize(timeDelta) + varintSize(offsetDelta) + fieldSize(keyLength) + fieldSize(valueLength)
    length += headers === undefined ? 1 : headersSize(headers)
    const end = this.#size + varintSize(length) + length
    if (end > maxBytes) return false
    if (end + LONGEST_CHARACTER_BYTES > this.#buffer.length) this.#grow(end, maxBytes)

    const buffer = this.#buffer
    let at = writeVarint(buffer, this.#size, length)
    buffer[at++] = 0
    at = writeVarint(buffer, at, timeDelta)
    at = writeVarint(buffer, at, offsetDelta)
    at = writeField(buffer, at, key, keyLength)
    if (at >= 0) at = writeField(buffer, at, value, valueLength)
    if (at < 0) {
      this.#assumesAscii = false
      return this.append(key, value, headers, timestampMs, maxBytes, offsetDelta)
    }
    if (headers === undefined) buffer[at] = 0
    else writeHeaders(buffer, at, headers)

    this.#size = end
    this.#count++
    this.#lastOffsetDelta = offsetDelta
    this.#baseTimestampMs ??= timestampMs
    if (timestampMs > this.#maxTimestampMs) this.#maxTimestampMs = timestampMs
    return true
  }

  /** Compresses and seals the batch. To change its producer fields later, call `sealBatch` again. */
  finish(
    fields: Partial<Omit<BatchHeader, 'recordCount' | 'baseTimestampMs'>> = {},
    { compressed, inPlace = false }: FinishOptions = {},
  ): RecordBatch {
    const compression = this.#count === 0 ? 'none' : (fields.compression ?? 'none')
    const bytes =
      compression === 'none'
        ? this.#buffer.subarray(0, this.#size)
        : this.#join(compressed ?? compress(compression, this.records), inPlace)
    return sealBatch(bytes, {
      baseOffset: fields.baseOffset ?? 0n,
      leaderEpoch: fields.leaderEpoch ?? -1,
      compression,
      logAppendTime: fields.logAppendTime ?? false,
      transactional: fields.transactional ?? false,
      control: fields.control ?? false,
      deleteHorizon: fields.deleteHorizon ?? false,
      lastOffsetDelta: fields.lastOffsetDelta ?? this.#lastOffsetDelta,
      baseTimestampMs: this.#baseTimestampMs ?? -1,
      maxTimestampMs: fields.maxTimestampMs ?? this.#maxTimestampMs,
      producerId: fields.producerId ?? -1n,
      producerEpoch: fields.producerEpoch ?? -1,
      baseSequence: fields.baseSequence ?? -1,
      recordCount: this.#count,
    })
  }

  /** Puts the parts behind room for a header. */
  #join(parts: Buffer[], inPlace: boolean): Buffer {
    const own = this.#buffer
    const size = BATCH_HEADER_BYTES + byteLengthOf(parts)
    const fits = inPlace && size <= own.length && parts.every(({ buffer }) => buffer !== own.buffer)
    const bytes = fits ? own.subarray(0, size) : Buffer.allocUnsafe(size)
    let at = BATCH_HEADER_BYTES
    for (const part of parts) {
      at += part.copy(bytes, at)
      freeOutput(part)
    }
    return bytes
  }

  #grow(needed: number, maxBytes: number): void {
    const size = Math.max(needed, Math.min(this.#buffer.length * 4, maxBytes))
    const grown = this.#source.take(size + LONGEST_CHARACTER_BYTES)
    this.#buffer.copy(grown, 0, 0, this.#size)
    this.#source.give(this.#buffer)
    this.#buffer = grown
  }
}

/** Builds one batch from whole records, which may have gaps between their offsets. */
export function encodeBatch(records: Iterable<RecordInput>, fields: Partial<BatchHeader> = {}): RecordBatch {
  const builder = new BatchBuilder(undefined, fields.baseTimestampMs)
  for (const { key = null, value, headers, timestampMs, offset } of records) {
    const delta = offset === undefined ? undefined : Number(offset - (fields.baseOffset ?? 0n))
    builder.append(key, value, headers, timestampMs, undefined, delta)
  }
  return builder.finish(fields)
}

function lengthOf(bytes: Bytes): number {
  if (bytes === null) return -1
  return typeof bytes === 'string' ? Buffer.byteLength(bytes) : bytes.length
}

function fieldSize(length: number): number {
  return length < 0 ? 1 : varintSize(length) + length
}

function headersSize(headers: readonly HeaderInput[]): number {
  let size = varintSize(headers.length)
  for (const { key, value } of headers) size += fieldSize(lengthOf(key)) + fieldSize(lengthOf(value))
  return size
}

function writeHeaders(buffer: Buffer, start: number, headers: readonly HeaderInput[]): void {
  let at = writeVarint(buffer, start, headers.length)
  for (const { key, value } of headers) {
    at = writeField(buffer, at, key, lengthOf(key))
    at = writeField(buffer, at, value, lengthOf(value))
  }
}

/** Returns -1 for a string that takes more than `length` bytes. */
function writeField(buffer: Buffer, start: number, bytes: Bytes, length: number): number {
  const at = writeVarint(buffer, start, length)
  if (bytes === null) return at
  if (typeof bytes === 'string') return writeText(buffer, at, bytes, length) ? at + length : -1
  buffer.set(bytes, at)
  return at + length
}

function writeText(buffer: Buffer, at: number, text: string, length: number): boolean {
  if (length > SHORT_BYTES || length !== text.length) return buffer.write(text, at) === length
  let bits = 0
  for (let index = 0; index < length; index++) {
    const unit = text.charCodeAt(index)
    bits |= unit
    buffer[at + index] = unit
  }
  return bits < 0x80
}

// Varints here are zigzag-encoded. Time deltas pass 32 bits, so these use arithmetic, not shifts.

function varintSize(value: number): number {
  if (value >= 0 && value < 8192) return value < 64 ? 1 : 2
  let size = 1
  for (let limit = 64; value >= limit || value < -limit; limit *= 128) size++
  return size
}

function writeVarint(buffer: Buffer, start: number, value: number): number {
  if (value >= 0 && value < 64) {
    buffer[start] = value << 1
    return start + 1
  }
  if (value >= 0 && value < 8192) {
    buffer[start] = (value << 1) | 0x80
    buffer[start + 1] = value >> 6
    return start + 2
  }
  return writeLongVarint(buffer, start, value)
}

function writeLongVarint(buffer: Buffer, start: number, value: number): number {
  // The first byte holds the sign and six bits, so that doubling never leaves the exact range.
  const magnitude = value < 0 ? -value - 1 : value
  let byte = ((magnitude & 0x3f) << 1) | (value < 0 ? 1 : 0)
  let at = start
  for (let rest = Math.floor(magnitude / 64); rest > 0; rest = Math.floor(rest / 128)) {
    buffer[at++] = byte | 0x80
    byte = rest & 0x7f
  }
  buffer[at] = byte
  return at + 1
}
