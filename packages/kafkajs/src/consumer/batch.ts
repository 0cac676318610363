import type { ConsumerRecord } from '@tidemark/client'
import type { IHeaders } from '../producer/shapes.ts'
import type { Batch, KafkaMessage, TopicPartition } from './shapes.ts'

function toHeaders(list: ConsumerRecord['headers']): IHeaders {
  const headers: Record<string, Buffer | null | (Buffer | null)[]> = {}
  for (const { key, value } of list) {
    const earlier = Object.hasOwn(headers, key) ? headers[key] : undefined
    const entry = earlier === undefined ? value : Array.isArray(earlier) ? earlier : [earlier]
    if (Array.isArray(entry)) entry.push(value)
    // Assigning to this name would set the prototype.
    if (key === '__proto__')
      Object.defineProperty(headers, key, {
        value: entry,
        enumerable: true,
        writable: true,
        configurable: true,
      })
    else headers[key] = entry
  }
  return headers as IHeaders
}

/** Neighbours mostly share their time, and writing out so large a number is slow. */
const lastTime = { ms: 0, text: '0' }

function timeText(ms: number): string {
  if (ms !== lastTime.ms) lastTime.text = String(ms)
  lastTime.ms = ms
  return lastTime.text
}

export function toMessage({ key, value, headers, offset, timestampMs }: ConsumerRecord): KafkaMessage {
  return {
    key,
    value,
    headers: toHeaders(headers),
    offset: String(offset),
    timestamp: timeText(timestampMs),
    attributes: 0,
  }
}

/** Consecutive records of one partition, and the offsets that they span. */
export interface Run extends TopicPartition {
  records: ConsumerRecord[]
  first: bigint
  last: bigint
  /** The offsets that the poll has passed, with transaction markers and aborted records. kafkajs reports these. */
  span: { first: bigint; last: bigint } | null
}

export function runsOf(records: readonly ConsumerRecord[]): Run[] {
  const runs = new Map<string, Run>()
  let run: Run | undefined
  for (const record of records) {
    const { topic, partition, offset } = record
    if (run?.partition !== partition || run.topic !== topic) {
      const key = `${partition} ${topic}`
      run = runs.get(key) ?? { topic, partition, records: [], first: offset, last: offset, span: null }
      runs.set(key, run)
    }
    run.records.push(record)
    run.last = offset
  }
  return [...runs.values()]
}

/** `eachMessage` makes each message in its turn, so that they die young. */
export function toBatch(run: Run, endOffset: bigint | null, withMessages: boolean): Batch {
  const { topic, partition, records } = run
  const { first, last } = run.span ?? run
  const end = endOffset !== null && endOffset > last ? endOffset : last + 1n
  return {
    topic,
    partition,
    highWatermark: String(end),
    messages: withMessages ? records.map(toMessage) : [],
    isEmpty: () => records.length === 0,
    firstOffset: () => String(first),
    lastOffset: () => String(last),
    offsetLag: () => String(end - 1n - last),
    offsetLagLow: () => String(end - 1n - first),
  }
}
