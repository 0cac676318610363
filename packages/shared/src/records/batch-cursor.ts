import { COMPRESSIONS, type Compression } from '../compression/index.ts'
import { AT, FLAG, LENGTH_END } from './batch-layout.ts'
import { BufferView } from './buffer-view.ts'
import { crc32c, crc32cWithin, FOLD_CRC_FROM_BYTES } from './crc32c.ts'
import { readFetchedBatch } from './message-set.ts'
import { BATCH_HEADER_BYTES, checksumMismatch, type RecordBatch } from './record-batch.ts'

/** The header of one batch at a time in fetched data. A log of tiny batches would otherwise cost an object for each. */
export class BatchCursor {
  start = 0
  end = 0
  baseOffset = 0n
  /** The offset after the batch. */
  nextOffset = 0n
  leaderEpoch = -1
  compression: Compression = 'none'
  logAppendTime = false
  transactional = false
  control = false
  lastOffsetDelta = 0
  recordCount = 0
  /** The batch, if it is in format v0 or v1. Those are checked as they are read. */
  old: RecordBatch | null = null
  data!: Buffer
  #view!: DataView
  #memory!: ArrayBufferLike
  #memoryStart = 0

  constructor(data: Buffer) {
    this.useCopy(data)
  }

  /** Goes on in other memory that holds the same bytes. */
  useCopy(data: Buffer): void {
    this.data = data
    this.#memory = data.buffer
    this.#memoryStart = data.byteOffset
    this.#view = new DataView(this.#memory, this.#memoryStart, data.length)
    if (this.old !== null) this.moveTo(this.start)
  }

  get baseTimestampMs(): number {
    return this.old?.baseTimestampMs ?? this.#time(AT.baseTimestamp)
  }

  get maxTimestampMs(): number {
    return this.old?.maxTimestampMs ?? this.#time(AT.maxTimestamp)
  }

  /** Only for a batch in format v2. */
  get producerId(): bigint {
    return this.#view.getBigInt64(this.start + AT.producerId)
  }

  /** The records of a batch in format v2, as they are stored. */
  get stored(): Buffer {
    return this.#bytesFrom(BATCH_HEADER_BYTES)
  }

  /** The batch as an object of its own. */
  toBatch(): RecordBatch {
    return this.old ?? (readFetchedBatch(this.data, this.start) as RecordBatch)
  }

  /** Returns false, and stays where it is, if the data ends before the batch does. Throws if it is corrupt. */
  moveTo(start: number): boolean {
    const view = this.#view
    const leftBytes = this.data.length - start
    if (leftBytes < BATCH_HEADER_BYTES || view.getInt8(start + AT.magic) !== 2)
      return this.#moveToUnusual(start)
    const sizeBytes = LENGTH_END + view.getInt32(start + AT.length)
    const attributes = view.getInt16(start + AT.attributes)
    const compression = COMPRESSIONS[attributes & 0x07]
    if (sizeBytes < BATCH_HEADER_BYTES || sizeBytes > leftBytes || compression === undefined)
      return this.#moveToUnusual(start)
    this.old = null
    this.start = start
    this.end = start + sizeBytes
    this.baseOffset = view.getBigInt64(start + AT.baseOffset)
    this.leaderEpoch = view.getInt32(start + AT.leaderEpoch)
    this.compression = compression
    this.logAppendTime = (attributes & FLAG.logAppendTime) !== 0
    this.transactional = (attributes & FLAG.transactional) !== 0
    this.control = (attributes & FLAG.control) !== 0
    this.lastOffsetDelta = view.getInt32(start + AT.lastOffsetDelta)
    this.recordCount = view.getInt32(start + AT.recordCount)
    this.nextOffset = this.baseOffset + (this.lastOffsetDelta === 0 ? 1n : BigInt(this.lastOffsetDelta + 1))
    return true
  }

  verifyChecksum(): void {
    if (this.old !== null) return
    const { start, end } = this
    const checksum =
      end - start < FOLD_CRC_FROM_BYTES
        ? crc32cWithin(this.#view, start + AT.attributes, end)
        : crc32c(this.#bytesFrom(AT.attributes))
    if (checksum !== this.#view.getUint32(start + AT.crc)) throw checksumMismatch()
  }

  /** Whatever is cut off, corrupt or in an old format. */
  #moveToUnusual(start: number): boolean {
    const old = readFetchedBatch(this.data, start)
    if (old === null) return false
    const { baseOffset, leaderEpoch, compression, logAppendTime, lastOffsetDelta, recordCount } = old
    Object.assign(this, {
      old,
      start,
      baseOffset,
      leaderEpoch,
      compression,
      logAppendTime,
      lastOffsetDelta,
      recordCount,
    })
    this.end = start + old.bytes.length
    this.nextOffset = baseOffset + BigInt(lastOffsetDelta + 1)
    this.transactional = this.control = false
    return true
  }

  #bytesFrom(at: number): Buffer {
    return new BufferView(this.#memory, this.#memoryStart + this.start + at, this.end - this.start - at)
  }

  #time(at: number): number {
    return this.#view.getInt32(this.start + at) * 2 ** 32 + this.#view.getUint32(this.start + at + 4)
  }
}
