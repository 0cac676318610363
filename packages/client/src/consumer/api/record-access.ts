import { type ConsumerRecord, PlainRecord, type Position, type TopicPartition } from '@tidemark/shared'

/** Where records were read. Those of one lease and leader epoch share one. */
export interface RecordSource extends Readonly<TopicPartition> {
  readonly topicId: string | null
  readonly leaderEpoch: number | null
  readonly lease: object
}

const leases = new WeakMap<Position, object>()

/** The position to commit once `record` is done. For a consumer's own record it names the log that held it. */
export function positionAfter(record: Pick<ConsumerRecord, 'topic' | 'partition' | 'offset'>): Position {
  const position: Position = {
    topic: record.topic,
    partition: record.partition,
    nextOffset: record.offset + 1n,
  }
  const source = sourceOf(record)
  if (source === null) return position
  if (source.leaderEpoch !== null) position.leaderEpoch = source.leaderEpoch
  if (source.topicId !== null) position.topicId = source.topicId
  leases.set(position, source.lease)
  return position
}

/** The value of the last header named `key`: null if it has no value, undefined if there is no such header. */
export function header(record: Pick<ConsumerRecord, 'headers'>, key: string): Buffer | null | undefined {
  return record.headers.findLast((entry) => entry.key === key)?.value
}

export function sourceOf(record: Pick<ConsumerRecord, 'topic' | 'partition'>): RecordSource | null {
  const source = PlainRecord.sourceOf(record) as RecordSource | null
  return source?.lease && source.topic === record.topic && source.partition === record.partition
    ? source
    : null
}

/** The topic id and leader epoch under which a record was first stored. With its offset they name it for good. */
export function logOf(record: ConsumerRecord<unknown, unknown>): string | null {
  const source = PlainRecord.sourceOf(record) as Partial<RecordSource & { log: string | null }> | null
  const { log = null, topicId = null, leaderEpoch = null } = source ?? {}
  return topicId === null || leaderEpoch === null ? log : `${topicId}/${leaderEpoch}`
}

/** The lease whose record `positionAfter` made this very object from. */
export function leaseBehind(position: Position): object | undefined {
  return leases.get(position)
}

/** The same record of the same source, with other contents. */
export function withContents<K, V>(
  record: ConsumerRecord<unknown, unknown>,
  key: K,
  value: V,
  headers: ConsumerRecord['headers'],
): ConsumerRecord<K, V> {
  const { topic, partition, offset, timestampMs } = record
  return new PlainRecord(
    topic,
    partition,
    offset,
    timestampMs,
    key,
    value,
    headers,
    PlainRecord.sourceOf(record),
  )
}

/** The record with each of its buffers replaced by what `copy` makes of it. */
export function withBytesCopied(
  record: ConsumerRecord,
  copy: (bytes: Buffer) => Buffer = Buffer.from,
): ConsumerRecord {
  const { key, value, headers } = record
  const copied = headers.map(({ key, value }) => ({ key, value: value && copy(value) }))
  return withContents(record, key && copy(key), value && copy(value), copied)
}
