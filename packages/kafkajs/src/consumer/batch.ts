import type { ConsumerRecord } from '@tidemark/client'
import type { IHeaders } from '../producer/shapes.ts'
import type { Batch, KafkaMessage, TopicPartition } from './shapes.ts'

function toHeaders(list: ConsumerRecord['headers']): IHeaders {
  if (list.length === 0) return {}
  // A Map first, so that names such as `__proto__` and `constructor` are only names.
  const byName = new Map<string, (Buffer | null)[]>()
  for (const { key, value } of list) byName.get(key)?.push(value) ?? byName.set(key, [value])
  const entries = [...byName].map(([key, values]) => [key, values.length === 1 ? values[0] : values])
  return Object.fromEntries(entries)
}

function toMessage({ key, value, headers, offset, timestampMs }: ConsumerRecord): KafkaMessage {
  return {
    key,
    value,
    headers: toHeaders(headers),
    offset: String(offset),
    timestamp: String(timestampMs),
    attributes: 0,
  }
}

/** Consecutive records of one partition, and the offsets that they span. */
export interface Run extends TopicPartition {
  records: ConsumerRecord[]
  first: bigint
  last: bigint
}

export function runsOf(records: readonly ConsumerRecord[]): Run[] {
  const runs = new Map<string, Run>()
  let run: Run | undefined
  for (const record of records) {
    const { topic, partition, offset } = record
    if (run?.partition !== partition || run.topic !== topic) {
      const key = `${partition} ${topic}`
      run = runs.get(key) ?? { topic, partition, records: [], first: offset, last: offset }
      runs.set(key, run)
    }
    run.records.push(record)
    run.last = offset
  }
  return [...runs.values()]
}

export function toBatch({ topic, partition, records, first, last }: Run, endOffset: bigint | null): Batch {
  const end = endOffset !== null && endOffset > last ? endOffset : last + 1n
  return {
    topic,
    partition,
    highWatermark: String(end),
    messages: records.map(toMessage),
    isEmpty: () => false,
    firstOffset: () => String(first),
    lastOffset: () => String(last),
    offsetLag: () => String(end - 1n - last),
    offsetLagLow: () => String(end - 1n - first),
  }
}
