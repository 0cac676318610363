import type { TopicPartition } from './position.ts'

/** One header of a record. A key may occur more than once. */
export interface RecordHeader {
  readonly key: string
  readonly value: Buffer | null
}

/** A record as read from a partition. */
export interface ConsumerRecord<K = Buffer | null, V = Buffer | null> extends TopicPartition {
  offset: bigint
  timestampMs: number
  key: K
  value: V
  /** In the order they were written; keys may repeat. */
  headers: readonly RecordHeader[]
}

/** A record with own fields only. The prototype adds `toJSON`, since JSON has no bigint. */
export class PlainRecord<K = Buffer | null, V = Buffer | null> implements ConsumerRecord<K, V> {
  declare topic: string
  declare partition: number
  declare offset: bigint
  declare timestampMs: number
  declare key: K
  declare value: V
  declare headers: readonly RecordHeader[]
  readonly #source: object | null

  constructor(
    topic: string,
    partition: number,
    offset: bigint,
    timestampMs: number,
    key: K,
    value: V,
    headers: readonly RecordHeader[],
    source: object | null = null,
  ) {
    this.#source = source
    this.topic = topic
    this.partition = partition
    this.offset = offset
    this.timestampMs = timestampMs
    this.key = key
    this.value = value
    this.headers = headers
  }

  /** What the record's reader knew of where it came from. Null for a copy that a program has made. */
  static sourceOf(record: object): object | null {
    return #source in record ? record.#source : null
  }

  toJSON(): object {
    return { ...this, offset: this.offset.toString() }
  }
}
