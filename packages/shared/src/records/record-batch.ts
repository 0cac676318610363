// The 61-byte header of a v2 record batch: reading it, writing it and checking it.
import { COMPRESSIONS, type Compression } from '../compression/index.ts'
import { KafkaError } from '../errors/kafka-error.ts'
import { AT, FLAG, LENGTH_END } from './batch-layout.ts'
import { crc32c } from './crc32c.ts'

export const BATCH_HEADER_BYTES = 61
export const DEFAULT_MAX_DECOMPRESSED_BYTES: number = 256 * 1024 * 1024

export interface BatchHeader {
  baseOffset: bigint
  leaderEpoch: number
  compression: Compression
  logAppendTime: boolean
  transactional: boolean
  control: boolean
  /** If set, `baseTimestampMs` is the time from which compaction may drop this batch's tombstones. */
  deleteHorizon: boolean
  /** Outlives compaction, so it may point past the last record that is left. */
  lastOffsetDelta: number
  baseTimestampMs: number
  maxTimestampMs: number
  producerId: bigint
  producerEpoch: number
  baseSequence: number
  recordCount: number
}

export interface RecordBatch extends BatchHeader {
  /** The whole batch, header included. */
  readonly bytes: Buffer
  /** Only on messages in format v0 or v1, which were checked as they were read: their records, as v2 writes them. */
  convert?(maxBytes: number): Buffer
}

/** The offset after the batch, whether or not its last record survives. */
export function nextOffsetAfter(batch: BatchHeader): bigint {
  return batch.baseOffset + BigInt(batch.lastOffsetDelta + 1)
}

/** Reads the batch that starts at `start`, or null if the data ends before the batch does. */
export function readBatch(data: Buffer, start = 0): RecordBatch | null {
  if (data.length - start <= AT.magic) return null
  const magic = data.readInt8(start + AT.magic)
  if (magic === 0 || magic === 1) {
    throw new KafkaError(
      'UNSUPPORTED_FOR_MESSAGE_FORMAT',
      `The records are in format v${magic}; only v2 is supported`,
    )
  }
  if (magic !== 2) throw corruptBatch(`its format version is ${magic}`)
  const size = LENGTH_END + data.readInt32BE(start + AT.length)
  if (size < BATCH_HEADER_BYTES) throw corruptBatch(`its size of ${size} bytes is less than a header`)
  if (size > data.length - start) return null
  return new ParsedBatch(data.subarray(start, start + size))
}

/**
 * A class, not an object literal. V8 sees that buffered batches live long and would allocate a literal in
 * the old generation, from where it keeps its whole frame alive until a full collection.
 */
class ParsedBatch implements RecordBatch {
  readonly bytes: Buffer
  baseOffset: bigint
  leaderEpoch: number
  compression: Compression
  logAppendTime: boolean
  transactional: boolean
  control: boolean
  deleteHorizon: boolean
  lastOffsetDelta: number
  baseTimestampMs: number
  maxTimestampMs: number
  producerId: bigint
  producerEpoch: number
  baseSequence: number
  recordCount: number

  constructor(bytes: Buffer) {
    const attributes = bytes.readInt16BE(AT.attributes)
    const compression = COMPRESSIONS[attributes & 0x07]
    if (compression === undefined) throw corruptBatch(`it names the unknown codec ${attributes & 0x07}`)
    this.bytes = bytes
    this.baseOffset = bytes.readBigInt64BE(AT.baseOffset)
    this.leaderEpoch = bytes.readInt32BE(AT.leaderEpoch)
    this.compression = compression
    this.logAppendTime = (attributes & FLAG.logAppendTime) !== 0
    this.transactional = (attributes & FLAG.transactional) !== 0
    this.control = (attributes & FLAG.control) !== 0
    this.deleteHorizon = (attributes & FLAG.deleteHorizon) !== 0
    this.lastOffsetDelta = bytes.readInt32BE(AT.lastOffsetDelta)
    this.baseTimestampMs = readTime(bytes, AT.baseTimestamp)
    this.maxTimestampMs = readTime(bytes, AT.maxTimestamp)
    this.producerId = bytes.readBigInt64BE(AT.producerId)
    this.producerEpoch = bytes.readInt16BE(AT.producerEpoch)
    this.baseSequence = bytes.readInt32BE(AT.baseSequence)
    this.recordCount = bytes.readInt32BE(AT.recordCount)
  }
}

function readTime(bytes: Buffer, at: number): number {
  return bytes.readInt32BE(at) * 2 ** 32 + bytes.readUInt32BE(at + 4)
}

/** Reads every whole batch. A broker cuts fetched data at a byte limit, so a partial last one is ignored. */
export function readBatches(data: Buffer): RecordBatch[] {
  const batches: RecordBatch[] = []
  for (let at = 0, batch = readBatch(data); batch !== null; batch = readBatch(data, at)) {
    batches.push(batch)
    at += batch.bytes.length
  }
  return batches
}

export function verifyChecksum({ bytes, convert }: RecordBatch): void {
  if (convert === undefined && crc32c(bytes.subarray(AT.attributes)) !== bytes.readUInt32BE(AT.crc)) {
    throw checksumMismatch()
  }
}

export function checksumMismatch(): KafkaError {
  return corruptBatch('its checksum does not match its contents')
}

/** Writes `header`, the length and the checksum over the start of `bytes`, whose records are in place. */
export function sealBatch(bytes: Buffer, header: BatchHeader): RecordBatch {
  let attributes = COMPRESSIONS.indexOf(header.compression)
  if (header.logAppendTime) attributes |= FLAG.logAppendTime
  if (header.transactional) attributes |= FLAG.transactional
  if (header.control) attributes |= FLAG.control
  if (header.deleteHorizon) attributes |= FLAG.deleteHorizon
  bytes.writeBigInt64BE(header.baseOffset, AT.baseOffset)
  bytes.writeInt32BE(bytes.length - LENGTH_END, AT.length)
  bytes.writeInt32BE(header.leaderEpoch, AT.leaderEpoch)
  bytes.writeInt8(2, AT.magic)
  bytes.writeInt16BE(attributes, AT.attributes)
  bytes.writeInt32BE(header.lastOffsetDelta, AT.lastOffsetDelta)
  bytes.writeBigInt64BE(BigInt(header.baseTimestampMs), AT.baseTimestamp)
  bytes.writeBigInt64BE(BigInt(header.maxTimestampMs), AT.maxTimestamp)
  bytes.writeBigInt64BE(header.producerId, AT.producerId)
  bytes.writeInt16BE(header.producerEpoch, AT.producerEpoch)
  bytes.writeInt32BE(header.baseSequence, AT.baseSequence)
  bytes.writeInt32BE(header.recordCount, AT.recordCount)
  bytes.writeUInt32BE(crc32c(bytes.subarray(AT.attributes)), AT.crc)
  return { ...header, bytes }
}

/** Gives a batch its place in a log. The checksum does not cover these two fields. */
export function placeBatch(batch: RecordBatch, baseOffset: bigint, leaderEpoch: number): void {
  batch.baseOffset = baseOffset
  batch.leaderEpoch = leaderEpoch
  batch.bytes.writeBigInt64BE(baseOffset, AT.baseOffset)
  batch.bytes.writeInt32BE(leaderEpoch, AT.leaderEpoch)
}

export function corruptBatch(reason: string, cause?: unknown): KafkaError {
  return new KafkaError('CORRUPT_MESSAGE', `A record batch is corrupt: ${reason}`, { cause })
}
