// Finds records by their timestamps.
import { decodeRecords, type RecordBatch } from '@tidemark/shared'
import type { PartitionLog } from './partition-log.ts'

export interface TimedOffset {
  readonly offset: bigint
  readonly timestampMs: number
  readonly leaderEpoch: number
}

/** The lowest offset whose record is at least as recent as `timestampMs`. */
export function firstAtOrAfter(log: PartitionLog, timestampMs: number): TimedOffset | null {
  for (const batch of log.batches()) {
    const found =
      batch.maxTimestampMs >= timestampMs ? searchBatch(batch, timestampMs, log.startOffset) : null
    if (found !== null) return found
  }
  return null
}

/** The first record with the greatest timestamp. */
export function newestRecord(log: PartitionLog): TimedOffset | null {
  let newest: RecordBatch | undefined
  for (const batch of log.batches()) {
    if (batch.recordCount > 0 && batch.maxTimestampMs > (newest?.maxTimestampMs ?? -1)) newest = batch
  }
  return newest === undefined ? null : searchBatch(newest, newest.maxTimestampMs, 0n)
}

function searchBatch(batch: RecordBatch, fromMs: number, fromOffset: bigint): TimedOffset | null {
  const record = decodeRecords(batch, { topic: '', partition: 0 }).find(
    ({ timestampMs, offset }) => timestampMs >= fromMs && offset >= fromOffset,
  )
  if (record === undefined) return null
  return { offset: record.offset, timestampMs: record.timestampMs, leaderEpoch: batch.leaderEpoch }
}
