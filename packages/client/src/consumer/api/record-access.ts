import type { ConsumerRecord, Position } from '@tidemark/shared'

/** The position to commit once `record` is done. */
export function positionAfter(record: Pick<ConsumerRecord, 'topic' | 'partition' | 'offset'>): Position {
  return { topic: record.topic, partition: record.partition, nextOffset: record.offset + 1n }
}

/** The value of the last header named `key`: null if it has no value, undefined if there is no such header. */
export function header(record: Pick<ConsumerRecord, 'headers'>, key: string): Buffer | null | undefined {
  return record.headers.findLast((entry) => entry.key === key)?.value
}
