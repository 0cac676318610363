// Finds records by their timestamps.
import {
  BATCH_HEADER_BYTES,
  DEFAULT_MAX_DECOMPRESSED_BYTES,
  decompress,
  KafkaError,
  type RecordBatch,
} from '@tidemark/shared'
import type { PartitionLog } from './partition-log.ts'
import { recordFrames } from './record-frames.ts'

export interface TimedOffset {
  readonly offset: bigint
  readonly timestampMs: number
  readonly leaderEpoch: number
}

/** The lowest offset whose record is at least as recent as `timestampMs`. */
export function firstAtOrAfter(
  log: PartitionLog,
  timestampMs: number,
  maxRecordBytes: number = Number.POSITIVE_INFINITY,
): TimedOffset | null {
  for (const batch of searchable(log)) {
    const found =
      batch.maxTimestampMs >= timestampMs
        ? searchBatch(batch, timestampMs, log.startOffset, maxRecordBytes)
        : null
    if (found !== null) return found
  }
  return null
}

/** The first record with the greatest timestamp. */
export function newestRecord(log: PartitionLog, maxRecordBytes: number): TimedOffset | null {
  let newest: RecordBatch | undefined
  for (const segment of log.segments) {
    if ((segment.newest?.maxTimestampMs ?? -1) > (newest?.maxTimestampMs ?? -1)) newest = segment.newest
  }
  return newest === undefined ? null : searchBatch(newest, newest.maxTimestampMs, 0n, maxRecordBytes)
}

function searchBatch(
  batch: RecordBatch,
  fromMs: number,
  fromOffset: bigint,
  maxRecordBytes: number,
): TimedOffset | null {
  const data = decompress(
    batch.compression,
    batch.bytes.subarray(BATCH_HEADER_BYTES),
    DEFAULT_MAX_DECOMPRESSED_BYTES,
  )
  for (const { sizeBytes, timeDelta, offsetDelta } of recordFrames(data)) {
    if (sizeBytes > maxRecordBytes && batch.compression !== 'none')
      throw new KafkaError('INVALID_RECORD', 'A stored record is over "max.decompressed.message.bytes"')
    const timestampMs = batch.logAppendTime ? batch.maxTimestampMs : batch.baseTimestampMs + timeDelta
    const offset = batch.baseOffset + BigInt(offsetDelta)
    if (timestampMs >= fromMs && offset >= fromOffset)
      return { offset, timestampMs, leaderEpoch: batch.leaderEpoch }
  }
  return null
}

function* searchable(log: PartitionLog): Generator<RecordBatch, void> {
  yield* log.segments[0]?.strays ?? []
  yield* log.batches()
}
