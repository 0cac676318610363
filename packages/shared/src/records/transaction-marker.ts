import { encodeBatch } from './batch-builder.ts'
import { corruptBatch, type RecordBatch } from './record-batch.ts'
import { decodeRecords } from './record-decoder.ts'

export type TransactionOutcome = 'abort' | 'commit'

/** Indexed by the control record's type. */
const OUTCOMES: readonly TransactionOutcome[] = ['abort', 'commit']

export interface TransactionMarker {
  outcome: TransactionOutcome
  producerId: bigint
  producerEpoch: number
  coordinatorEpoch: number
  timestampMs: number
}

/** The control batch that ends a transaction in one partition. */
export function encodeMarker(marker: TransactionMarker): RecordBatch {
  const { producerId, producerEpoch, timestampMs } = marker
  const key = Buffer.alloc(4)
  key.writeInt16BE(OUTCOMES.indexOf(marker.outcome), 2)
  const value = Buffer.alloc(6)
  value.writeInt32BE(marker.coordinatorEpoch, 2)
  return encodeBatch([{ key, value, timestampMs }], {
    producerId,
    producerEpoch,
    transactional: true,
    control: true,
  })
}

/** How a control batch ends its transaction; null if it is of another type or compaction emptied it. */
export function markerOutcome(batch: RecordBatch): TransactionOutcome | null {
  const [record] = decodeRecords(batch, { topic: '', partition: 0 })
  if (record === undefined) return null
  if (record.key === null || record.key.length < 4) throw corruptBatch('a control record has no type')
  return OUTCOMES[record.key.readInt16BE(2)] ?? null
}
