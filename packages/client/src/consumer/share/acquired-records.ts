import {
  type ConsumerRecord,
  corruptBatch,
  KafkaError,
  messageOf,
  nextOffsetAfter,
  RecordDecoder,
  readFetchedBatch,
  type ShareFetchResponseAcquiredRecords,
  type ShareFetchResponsePartitionData,
  verifyChecksum,
} from '@tidemark/shared'
import { sizeOf } from '../../retry/copies.ts'
import { withBytesCopied } from '../api/record-access.ts'
import { GAP, Hold, type Lot, RELEASE } from './lot.ts'

/** A broker locks at most 10,000 offsets of a partition, and the rest of their last batch. */
const MOST_OFFSETS = 1_000_000n
const DECODED_AT_ONCE = 256
/** A view keeps its whole batch and frame alive, so records that are less than this share of them are copied out. */
const LEAST_SHARE = 1 / 4

/**
 * Gives `lot` a hold for each acquired offset. The broker sends whole batches, whose other records belong to other members.
 * Returns how many records the largest batch has.
 */
export function fillLot(
  lot: Lot,
  { acquiredRecords, records }: ShareFetchResponsePartitionData,
  broker: string,
): number {
  const { topic, partition } = lot.place
  try {
    lot.holds = holdsOf(lot, acquiredRecords)
    const { end, pinnedBytes, batchRecords } = attach(lot, records ?? Buffer.alloc(0))
    const copies = lot.sizeBytes < pinnedBytes * LEAST_SHARE
    for (const hold of lot.holds) {
      // Past the data, an offset may well have a record. To call it a gap would drop that.
      if (hold.record === null) hold.answer(hold.offset < end ? GAP : RELEASE)
      else if (copies) hold.record = withBytesCopied(hold.record)
    }
    return batchRecords
  } catch (cause) {
    const offset = acquiredRecords[0]?.firstOffset
    throw new KafkaError(
      cause instanceof KafkaError ? cause.code : 'CORRUPT_MESSAGE',
      `Cannot read ${topic}-${partition} at offset ${offset} from ${broker}. ${messageOf(cause)}`,
      { cause, broker, topic, partition, offset, retriable: false },
    )
  }
}

function holdsOf(lot: Lot, ranges: readonly ShareFetchResponseAcquiredRecords[]): Hold[] {
  const holds: Hold[] = []
  let next = 0n
  for (const { firstOffset, lastOffset, deliveryCount } of ranges.toSorted((a, b) =>
    Number(a.firstOffset - b.firstOffset),
  )) {
    if (firstOffset < next || lastOffset - firstOffset + BigInt(holds.length) > MOST_OFFSETS)
      throw new KafkaError('MALFORMED_MESSAGE', 'The acquired offsets overlap, or are too many')
    for (next = firstOffset; next <= lastOffset; next++) holds.push(new Hold(lot, next, deliveryCount))
  }
  return holds
}

function attach(lot: Lot, data: Buffer): { end: bigint; pinnedBytes: number; batchRecords: number } {
  const { holds, place } = lot
  let index = 0
  let end = 0n
  let batchRecords = 0
  let pinnedBytes = data.buffer.byteLength
  for (let at = 0; index < holds.length; ) {
    const batch = readFetchedBatch(data, at)
    if (batch === null) break
    at += batch.bytes.length
    verifyChecksum(batch)
    if (batch.baseOffset < end) throw corruptBatch('its offsets overlap those of the batch before')
    end = nextOffsetAfter(batch)
    batchRecords = Math.max(batchRecords, batch.recordCount)
    const isWanted = (): boolean => index < holds.length && (holds[index] as Hold).offset < end
    if (!batch.control && isWanted()) {
      const source = { ...place, leaderEpoch: batch.leaderEpoch < 0 ? null : batch.leaderEpoch }
      const decoder = new RecordDecoder(batch, source)
      if (batch.compression !== 'none') pinnedBytes += decoder.sizeBytes
      while (decoder.recordsLeft > 0 && isWanted()) {
        const records: ConsumerRecord[] = []
        decoder.decode(records, DECODED_AT_ONCE)
        for (const record of records) {
          while (index < holds.length && (holds[index] as Hold).offset < record.offset) index++
          const hold = holds[index]
          if (hold?.offset !== record.offset) continue
          hold.record = record
          lot.sizeBytes += sizeOf(record)
          index++
        }
      }
    }
    while (isWanted()) index++
  }
  return { end, pinnedBytes, batchRecords }
}
