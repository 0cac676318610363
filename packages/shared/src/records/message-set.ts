// Message formats v0 and v1, which a log keeps for as long as it keeps what was written in them.
//
// A message is: offset, size, CRC-32, format, attributes, a timestamp (v1 only), key, value. A compressed
// one, the wrapper, has more messages as its value, and the offset of the last of them as its own.
import { COMPRESSIONS, type Compression, decompress } from '../compression/index.ts'
import { xxhash32 } from '../compression/xxhash32.ts'
import { messageOf } from '../errors/kafka-error.ts'
import { BatchBuilder } from './batch-builder.ts'
import { corruptBatch, DEFAULT_MAX_DECOMPRESSED_BYTES, type RecordBatch, readBatch } from './record-batch.ts'

const AT = { size: 8, crc: 12, format: 16, attributes: 17, timestamp: 18 } as const
const LOG_APPEND_TIME = 0x08
/** Uncompressed messages are handed out together, in batches of about this size. */
const RUN_BYTES = 64 * 1024

interface Message {
  offset: bigint
  format: number
  compression: Compression
  logAppendTime: boolean
  /** -1 in v0. */
  timestampMs: number
  key: Buffer | null
  value: Buffer | null
  sizeBytes: number
}

/** Like `readBatch`, for fetched data: messages in format v0 or v1 come as a batch too. */
export function readFetchedBatch(data: Buffer, start = 0): RecordBatch | null {
  if (!isMessage(data, start)) return readBatch(data, start)
  const first = readMessage(data, start)
  if (first === null) return null
  return first.compression === 'none'
    ? readRun(data, start, first)
    : readWrapper(data.subarray(start, start + first.sizeBytes), first)
}

function isMessage(data: Buffer, start: number): boolean {
  const format = data[start + AT.format]
  return format === 0 || format === 1
}

/**
 * No checksum covers a message's offset, so a run ends at a gap, which the consumer then judges as it does one
 * between batches. It also ends before a corrupt message, so that the good ones are still delivered.
 */
function readRun(data: Buffer, start: number, first: Message): RecordBatch {
  let end = start + first.sizeBytes
  let count = 1
  for (; end - start < RUN_BYTES && isMessage(data, end); count++) {
    let next: Message | null
    try {
      next = readMessage(data, end)
    } catch {
      break
    }
    if (next?.compression !== 'none' || next.offset !== first.offset + BigInt(count)) break
    end += next.sizeBytes
  }
  const bytes = data.subarray(start, end)
  const fields = { baseOffset: first.offset, lastOffsetDelta: count - 1, recordCount: count }
  return asBatch(bytes, first, fields, () => bytes)
}

/** Only its contents tell where a wrapper begins. They are not kept, so that buffered data stays compressed. */
function readWrapper(bytes: Buffer, wrapper: Message): RecordBatch {
  let first: bigint | undefined
  let last = -1n
  let recordCount = 0
  for (const { offset, compression } of messagesIn(unwrap(wrapper, DEFAULT_MAX_DECOMPRESSED_BYTES))) {
    if (compression !== 'none') throw corruptBatch('a compressed message holds another')
    if (offset <= last) throw corruptBatch('its offsets are out of order')
    first ??= offset
    last = offset
    recordCount++
  }
  if (first === undefined) throw corruptBatch('a compressed message is empty')
  // Inner offsets are absolute in v0. In v1 they count from an origin that the wrapper's offset gives away.
  const baseOffset = wrapper.format === 0 ? first : wrapper.offset - (last - first)
  if (baseOffset < 0n || last - first > 0x7fff_ffffn) throw corruptBatch('its offsets are out of range')
  const fields = { baseOffset, lastOffsetDelta: Number(last - first), recordCount }
  return asBatch(bytes, wrapper, fields, (maxBytes) => unwrap(wrapper, maxBytes))
}

function asBatch(
  bytes: Buffer,
  { compression, logAppendTime, timestampMs }: Message,
  fields: Pick<RecordBatch, 'baseOffset' | 'lastOffsetDelta' | 'recordCount'>,
  plainMessages: (maxBytes: number) => Buffer,
): RecordBatch {
  return {
    ...fields,
    bytes,
    compression,
    // The broker stamps a wrapper, and leaves the producer's times on the messages inside.
    logAppendTime: logAppendTime && compression !== 'none',
    baseTimestampMs: 0,
    maxTimestampMs: timestampMs,
    leaderEpoch: -1,
    transactional: false,
    control: false,
    deleteHorizon: false,
    producerId: -1n,
    producerEpoch: -1,
    baseSequence: -1,
    convert: (maxBytes) => toRecords(plainMessages(maxBytes)),
  }
}

function toRecords(messages: Buffer): Buffer {
  const builder = new BatchBuilder(messages.length, 0)
  let first: bigint | undefined
  for (const { key, value, timestampMs, offset } of messagesIn(messages)) {
    first ??= offset
    builder.append(key, value, undefined, timestampMs, undefined, Number(offset - first))
  }
  return builder.records
}

function unwrap({ format, compression, value }: Message, maxBytes: number): Buffer {
  if (value === null) throw corruptBatch('a compressed message is empty')
  try {
    return decompress(compression, format === 0 && compression === 'lz4' ? mendLz4(value) : value, maxBytes)
  } catch (cause) {
    throw corruptBatch(messageOf(cause), cause)
  }
}

/** In v0, Kafka took the checksum of an LZ4 frame's header over the frame's magic number too. */
function mendLz4(frame: Buffer): Buffer {
  const mended = Buffer.from(frame)
  const statesSize = ((frame[4] ?? 0) & 0x08) !== 0
  const checksumAt = statesSize ? 14 : 6
  mended[checksumAt] = xxhash32(frame.subarray(4, checksumAt)) >>> 8
  return mended
}

function* messagesIn(data: Buffer): Generator<Message> {
  for (let at = 0; at < data.length; ) {
    const message = isMessage(data, at) ? readMessage(data, at) : null
    if (message === null) throw corruptBatch('a compressed message holds something other than whole messages')
    at += message.sizeBytes
    yield message
  }
}

/** Reads and checks the message at `start`, or gives null if the data ends before it does. */
function readMessage(data: Buffer, start: number): Message | null {
  const format = data.readInt8(start + AT.format)
  const sizeBytes = AT.crc + data.readInt32BE(start + AT.size)
  let at = AT.timestamp + (format === 0 ? 0 : 8)
  if (sizeBytes < at + 8) throw corruptBatch(`its size of ${sizeBytes} bytes is less than a header`)
  if (sizeBytes > data.length - start) return null
  const bytes = data.subarray(start, start + sizeBytes)
  const { crc32 } = process.getBuiltinModule('node:zlib')
  if (crc32(bytes.subarray(AT.format)) !== bytes.readUInt32BE(AT.crc))
    throw corruptBatch('its checksum does not match its contents')
  const attributes = bytes.readUInt8(AT.attributes)
  const compression = COMPRESSIONS[attributes & 0x07]
  if (compression === undefined) throw corruptBatch(`it names the unknown codec ${attributes & 0x07}`)
  const field = (): Buffer | null => {
    const length = at + 4 <= sizeBytes ? bytes.readInt32BE(at) : 0
    at += 4 + Math.max(0, length)
    return length < 0 ? null : bytes.subarray(at - length, at)
  }
  const key = field()
  const value = field()
  if (at !== sizeBytes) throw corruptBatch("a record's fields do not add up to its length")
  return {
    offset: bytes.readBigInt64BE(),
    format,
    compression,
    logAppendTime: format === 1 && (attributes & LOG_APPEND_TIME) !== 0,
    timestampMs: format === 0 ? -1 : Number(bytes.readBigInt64BE(AT.timestamp)),
    key,
    value,
    sizeBytes,
  }
}
