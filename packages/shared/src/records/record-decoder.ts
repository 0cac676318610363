import { decompress } from '../compression/index.ts'
import { KafkaError, messageOf } from '../errors/kafka-error.ts'
import type { ConsumerRecord } from './consumer-record.ts'
import type { TopicPartition } from './position.ts'
import {
  BATCH_HEADER_BYTES,
  corruptBatch,
  DEFAULT_MAX_DECOMPRESSED_BYTES,
  type RecordBatch,
} from './record-batch.ts'
import { RecordCursor } from './record-cursor.ts'

/** Decodes one batch, a few records at a time. Keys and values are views into the batch, not copies. */
export class RecordDecoder extends RecordCursor {
  /** The records' bytes after decompression. */
  readonly data: Buffer

  constructor(batch: RecordBatch, place: TopicPartition, maxBytes?: number) {
    super()
    this.data = recordBytes(batch, maxBytes)
    this.readFrom(this.data)
    this.open(batch, place, 0, this.data.length)
  }

  /** The size of the records after decompression. */
  get sizeBytes(): number {
    return this.data.length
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

/** A batch's records, decompressed and in format v2. */
export function recordBytes(batch: RecordBatch, maxBytes: number = DEFAULT_MAX_DECOMPRESSED_BYTES): Buffer {
  if (batch.convert !== undefined) return batch.convert(maxBytes)
  const stored = batch.bytes.subarray(BATCH_HEADER_BYTES)
  if (batch.compression === 'none' || stored.length === 0) return stored
  try {
    return decompress(batch.compression, stored, maxBytes)
  } catch (cause) {
    throw cause instanceof KafkaError ? cause : corruptBatch(messageOf(cause), cause)
  }
}
