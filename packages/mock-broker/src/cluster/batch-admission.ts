// The checks and changes that a leader applies to a client's batch before it appends it.
import {
  BATCH_HEADER_BYTES,
  type BatchHeader,
  type Compression,
  decodeRecords,
  encodeBatch,
  KafkaError,
  messageOf,
  type RecordBatch,
  RecordDecoder,
  sealBatch,
  verifyChecksum,
} from '@tidemark/shared'
import { BATCH_OVERHEAD_BYTES } from '../log/partition-log.ts'
import { recordFrames, renumbered } from '../log/record-frames.ts'
import type { ClusterState } from './cluster-state.ts'
import type { Partition } from './topic.ts'

const MAX_RECORD_ERRORS = 1000
const LZ4_FLAGS_AT = BATCH_HEADER_BYTES + 4
const LZ4_INDEPENDENT_BLOCKS = 0x20

export interface RecordError {
  batchIndex: number
  batchIndexErrorMessage: string
}

/** A batch that fails because of some of its records. */
export class RecordsRefused extends KafkaError {
  readonly recordErrors: RecordError[]

  constructor(code: 'INVALID_RECORD' | 'INVALID_TIMESTAMP', recordErrors: RecordError[]) {
    super(code, `The batch was refused: ${recordErrors[0]?.batchIndexErrorMessage}`)
    this.recordErrors = recordErrors
  }
}

/** Returns the batch as it is to be stored, or throws Kafka's error for it. */
export function admitBatch(cluster: ClusterState, partition: Partition, batch: RecordBatch): RecordBatch {
  const { config } = partition
  if (batch.baseOffset !== 0n) throw invalidRecord(`its base offset is ${batch.baseOffset}, not 0`)
  checkSize(partition, batch)
  verifyChecksum(batch)
  if (batch.recordCount < 1 || batch.recordCount !== batch.lastOffsetDelta + 1) {
    throw invalidRecord(
      `it has ${batch.recordCount} records and a last offset delta of ${batch.lastOffsetDelta}`,
    )
  }
  if (batch.control) throw invalidRecord('clients may not write control batches')
  if (batch.producerId >= 0n && batch.baseSequence < 0) throw invalidRecord('its sequence is negative')

  const maxBytes = cluster.config['tidemark.max.decompressed.batch.bytes']
  const nowMs = cluster.clock.now()
  const { newestMs, inOrder } = checkRecords(partition, batch, nowMs, maxBytes)
  const logAppendTime = config['message.timestamp.type'] === 'LogAppendTime'
  const maxTimestampMs = logAppendTime ? nowMs : newestMs
  const compression = storedCompression(config['compression.type'], batch.compression)
  const header = { ...batch, compression, logAppendTime, maxTimestampMs }
  let stored = batch
  if (inOrder !== null && compression !== 'none' && compression === batch.compression)
    throw new KafkaError('UNKNOWN_SERVER_ERROR', 'The batch was refused: its offsets are out of order')
  if (compression !== batch.compression) {
    stored = rebuild({ ...batch, convert: inOrder?.convert }, header, partition, maxBytes)
    checkSize(partition, stored)
  } else {
    if (logAppendTime || batch.logAppendTime || maxTimestampMs !== batch.maxTimestampMs)
      stored = sealBatch(batch.bytes, header)
    // Kafka stores uncompressed records with whatever offsets they claim. The mock's own readers need them in order.
    if (inOrder !== null) stored = { ...stored, convert: inOrder.convert }
  }
  if (stored.bytes.length > config['segment.bytes']) {
    throw new KafkaError(
      'RECORD_LIST_TOO_LARGE',
      `A batch of ${stored.bytes.length} bytes is over "segment.bytes" of topic "${partition.topic}"`,
    )
  }
  return stored
}

/** Throws unless the memory cap leaves room for these batches. */
export function checkRoom(cluster: ClusterState, batches: readonly RecordBatch[]): void {
  const limit = cluster.config['tidemark.max.log.bytes']
  const needed = batches.reduce((sum, batch) => sum + batch.bytes.length + BATCH_OVERHEAD_BYTES, 0)
  if (cluster.usage.bytes + needed <= limit) return
  throw new KafkaError(
    'POLICY_VIOLATION',
    `The mock broker is full: its logs hold ${cluster.usage.bytes} of at most ${limit} bytes, and ${needed} more do not fit. Delete records or topics, set a retention, or raise "tidemark.max.log.bytes"`,
  )
}

export function invalidRecord(reason: string): KafkaError {
  return new KafkaError('INVALID_RECORD', `The batch was refused: ${reason}`)
}

function checkSize({ topic, config }: Partition, { bytes }: RecordBatch): void {
  const limit = config['max.message.bytes']
  if (bytes.length > limit) {
    throw new KafkaError(
      'MESSAGE_TOO_LARGE',
      `A batch of ${bytes.length} bytes is over "max.message.bytes" of topic "${topic}", which is ${limit}`,
    )
  }
}

interface Checked {
  newestMs: number
  /** The batch with its records' offsets put in order, if they were not. */
  inOrder: RecordBatch | null
}

function checkRecords(partition: Partition, batch: RecordBatch, nowMs: number, maxBytes: number): Checked {
  const decoder = openRecords(partition, batch, maxBytes)
  const limit = partition.config['max.decompressed.message.bytes']
  try {
    if (batch.compression !== 'none' && decoder.sizeBytes > limit) {
      if (recordFrames(decoder.data).some(({ sizeBytes }) => sizeBytes > limit))
        throw new Error(`a record is over "max.decompressed.message.bytes", which is ${limit}`)
    }
    try {
      return { newestMs: scanRecords(partition, batch, decoder, nowMs), inOrder: null }
    } catch (error) {
      if (error instanceof RecordsRefused) throw error
      const records = renumbered(recordFrames(decoder.data))
      const inOrder = { ...batch, convert: () => records }
      return {
        newestMs: scanRecords(partition, batch, new RecordDecoder(inOrder, partition), nowMs),
        inOrder,
      }
    }
  } catch (cause) {
    throw cause instanceof RecordsRefused ? cause : invalidRecord(messageOf(cause))
  }
}

/** Returns the greatest timestamp. */
function scanRecords(
  partition: Partition,
  batch: RecordBatch,
  decoder: RecordDecoder,
  nowMs: number,
): number {
  const { config } = partition
  const timed = config['message.timestamp.type'] === 'CreateTime'
  const fromMs = nowMs - config['message.timestamp.before.max.ms']
  const toMs = nowMs + config['message.timestamp.after.max.ms']
  const errors: RecordError[] = []
  let code: 'INVALID_RECORD' | 'INVALID_TIMESTAMP' = 'INVALID_RECORD'
  let newestMs = -1
  const refuse = (batchIndex: number, reason: string): void => {
    if (errors.length < MAX_RECORD_ERRORS) errors.push({ batchIndex, batchIndexErrorMessage: reason })
  }
  const { compacts } = config
  decoder.scan((index, timestampMs, hasKey) => {
    if (timestampMs > newestMs) newestMs = timestampMs
    if (compacts && !hasKey) {
      refuse(index, `topic "${partition.topic}" is compacted, so every record needs a key`)
    } else if (timed && timestampMs !== -1) {
      if (timestampMs >= fromMs && timestampMs <= toMs) return
      code = 'INVALID_TIMESTAMP'
      const limit = timestampMs > toMs ? 'after' : 'before'
      refuse(
        index,
        `timestamp ${timestampMs} is more than "message.timestamp.${limit}.max.ms" ${limit} the broker's time, ${nowMs}`,
      )
    } else if (batch.logAppendTime) {
      code = 'INVALID_TIMESTAMP'
      refuse(index, 'only the broker may set the timestamp type LogAppendTime')
    }
  })
  if (errors.length > 0) throw new RecordsRefused(code, errors)
  return newestMs
}

/** Kafka has no error code of its own for data that it cannot decompress. */
function openRecords(partition: Partition, batch: RecordBatch, maxBytes: number): RecordDecoder {
  const unreadable = (reason: string): KafkaError =>
    new KafkaError('UNKNOWN_SERVER_ERROR', `The batch was refused: ${reason}`)
  let decoder: RecordDecoder
  try {
    decoder = new RecordDecoder(batch, partition, maxBytes)
  } catch (cause) {
    throw unreadable(messageOf(cause))
  }
  if (batch.compression === 'lz4' && ((batch.bytes[LZ4_FLAGS_AT] ?? 0) & LZ4_INDEPENDENT_BLOCKS) === 0) {
    throw unreadable('its LZ4 blocks are linked, and Kafka reads only independent ones')
  }
  return decoder
}

function storedCompression(
  setting: Compression | 'producer' | 'uncompressed',
  sent: Compression,
): Compression {
  if (setting === 'producer') return sent
  return setting === 'uncompressed' ? 'none' : setting
}

/** Encodes the records again under `header`, and numbers them in order. */
function rebuild(
  batch: RecordBatch,
  header: BatchHeader,
  partition: Partition,
  maxBytes: number,
): RecordBatch {
  const records = decodeRecords(batch, partition, maxBytes)
  const { baseTimestampMs: _sent, ...fields } = header
  const { bytes, baseTimestampMs } = encodeBatch(records, fields)
  return sealBatch(bytes, { ...header, baseTimestampMs })
}
