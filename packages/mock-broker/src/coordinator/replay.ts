import {
  type CoordinatorRecord,
  decodeCoordinatorRecord,
  decodeRecords,
  markerOutcome,
  OFFSETS_TOPIC,
  type RecordBatch,
} from '@tidemark/shared'
import { ShardState } from './shard-state.ts'

export interface LoggedRecord {
  readonly record: CoordinatorRecord
  readonly offset: bigint
  readonly timestampMs: number
}

/** Told of a record that is not in Kafka's format. Only a client that produces to the topic can write one. */
export type OnMalformed = (offset: bigint, error: unknown) => void

/** The coordinator's records in a batch that is not a marker. */
export function readLoggedRecords(batch: RecordBatch, onMalformed?: OnMalformed): LoggedRecord[] {
  const logged: LoggedRecord[] = []
  for (const raw of decodeRecords(batch, { topic: OFFSETS_TOPIC, partition: 0 })) {
    try {
      const record = decodeCoordinatorRecord(raw)
      if (record !== null) logged.push({ record, offset: raw.offset, timestampMs: raw.timestampMs })
    } catch (error) {
      onMalformed?.(raw.offset, error)
    }
  }
  return logged
}

export function applyBatch(state: ShardState, batch: RecordBatch, onMalformed?: OnMalformed): void {
  if (batch.control) {
    const outcome = markerOutcome(batch)
    if (outcome !== null) state.endTransaction(batch.producerId, outcome)
    return
  }
  const producerId = batch.transactional ? batch.producerId : null
  for (const { record, offset } of readLoggedRecords(batch, onMalformed))
    state.apply(record, offset, producerId)
}

/** The state that a partition's batches add up to. */
export function replay(batches: Iterable<RecordBatch>, onMalformed?: OnMalformed): ShardState {
  const state = new ShardState()
  for (const batch of batches) applyBatch(state, batch, onMalformed)
  for (const group of state.groups()) if (group.type === 'classic') group.restore()
  return state
}
