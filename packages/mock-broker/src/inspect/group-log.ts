import { type CoordinatorRecord, groupIdOf, markerOutcome } from '@tidemark/shared'
import type { Partition } from '../cluster/topic.ts'
import { readLoggedRecords } from '../coordinator/replay.ts'

/** A record of `__consumer_offsets`, with the field names of Kafka's schemas. A null `value` is a tombstone. */
export type MockGroupLogEntry = CoordinatorRecord & {
  /** The record's own offset in `__consumer_offsets`. */
  offset: bigint
  timestampMs: number
  /** Null unless the record was written in a transaction. */
  transaction: 'open' | 'committed' | 'aborted' | null
}

export function readGroupLog(partition: Partition | undefined, groupId: string): MockGroupLogEntry[] {
  const entries: MockGroupLogEntry[] = []
  const openByProducer = new Map<bigint, MockGroupLogEntry[]>()
  for (const batch of partition?.log.batches() ?? []) {
    const open = openByProducer.get(batch.producerId) ?? []
    if (batch.control) {
      for (const entry of open)
        entry.transaction = markerOutcome(batch) === 'commit' ? 'committed' : 'aborted'
      openByProducer.delete(batch.producerId)
      continue
    }
    if (batch.transactional) openByProducer.set(batch.producerId, open)
    // Decoded bytes are views, and the log's own must stay out of a test's reach.
    for (const { record, offset, timestampMs } of readLoggedRecords({
      ...batch,
      bytes: Buffer.from(batch.bytes),
    })) {
      if (groupIdOf(record) !== groupId) continue
      const entry: MockGroupLogEntry = {
        ...record,
        offset,
        timestampMs,
        transaction: batch.transactional ? 'open' : null,
      }
      entries.push(entry)
      if (batch.transactional) open.push(entry)
    }
  }
  return entries
}
