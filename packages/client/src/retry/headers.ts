import { type ConsumerRecord, PlainRecord, type RecordHeader, topicNameProblem } from '@tidemark/shared'
import { logOf } from '../consumer/api/record-access.ts'

const PREFIX = 'tidemark.retry.'
const VERSION = '1'
/** A record's own headers under `PREFIX` gain a `kept.` in a copy, and so do those that already have some. */
const TO_KEEP = /^tidemark\.(?=(?:kept\.)*retry\.)/
const KEPT = /^tidemark\.kept\.(?=(?:kept\.)*retry\.)/
const MAX_ERROR_BYTES = 256
const COUNT = /^(?:0|[1-9]\d{0,14})$/
const OFFSET = /^(?:0|[1-9]\d{0,18})$/
const TIME = /^-?\d{1,16}$/

/** Where a record was first read. */
export interface RecordOrigin {
  readonly topic: string
  readonly partition: number
  readonly offset: bigint
  readonly timestampMs: number
  /** What `logOf` gives for it. A copy may lack it. */
  readonly log?: string
}

/** What a copy in a retry or dead-letter topic says about its record. */
export interface RetryState {
  readonly groupId: string
  readonly origin: RecordOrigin
  /** How many deliveries have failed. */
  readonly attempts: number
  /** Null on a dead letter. */
  readonly dueAtMs: number | null
  readonly error: string
}

/** From the headers of a copy, those that its record had, in their order. */
export function userHeaders(headers: readonly RecordHeader[]): RecordHeader[] {
  return headers
    .filter(({ key }) => !key.startsWith(PREFIX))
    .map(({ key, value }) => ({ key: key.replace(KEPT, 'tidemark.'), value }))
}

/** The group that wrote a copy of any version, or null for another record. */
export function groupInHeaders(headers: readonly RecordHeader[]): string | null {
  return headers.find(({ key }) => key === `${PREFIX}group`)?.value?.toString() ?? null
}

/** The headers for the copy of a record that has `headers`. */
export function withRetryHeaders(headers: readonly RecordHeader[], state: RetryState): RecordHeader[] {
  const fields = {
    version: VERSION,
    group: state.groupId,
    topic: state.origin.topic,
    partition: state.origin.partition,
    offset: state.origin.offset,
    timestamp: state.origin.timestampMs,
    ...(state.origin.log === undefined ? {} : { log: state.origin.log }),
    attempts: state.attempts,
    ...(state.dueAtMs === null ? {} : { due: state.dueAtMs }),
    error: shorten(state.error),
  }
  const added = Object.entries(fields).map(([name, value]) => ({
    key: PREFIX + name,
    value: Buffer.from(String(value)),
  }))
  const kept = headers.map(({ key, value }) => ({ key: key.replace(TO_KEEP, 'tidemark.kept.'), value }))
  return [...kept, ...added]
}

/** Returns null unless the headers are complete, well formed and of this version. */
export function readRetryHeaders(headers: readonly RecordHeader[]): RetryState | null {
  const fields = new Map<string, string>()
  for (const { key, value } of headers) {
    if (!key.startsWith(PREFIX)) continue
    const name = key.slice(PREFIX.length)
    if (value === null || fields.has(name)) return null
    fields.set(name, value.toString())
  }
  const { version, group, topic = '', due, log, error = '', ...numbers } = Object.fromEntries(fields)
  const { partition = '', offset = '', timestamp = '', attempts = '' } = numbers
  if (version !== VERSION || group === undefined || topicNameProblem(topic) !== null) return null
  if (!COUNT.test(partition) || !OFFSET.test(offset) || !COUNT.test(attempts)) return null
  if (!TIME.test(timestamp) || (due !== undefined && !TIME.test(due))) return null
  return {
    groupId: group,
    origin: {
      topic,
      partition: Number(partition),
      offset: BigInt(offset),
      timestampMs: Number(timestamp),
      log,
    },
    attempts: Number(attempts),
    dueAtMs: due === undefined ? null : Number(due),
    error,
  }
}

export function originOf(record: ConsumerRecord): RecordOrigin {
  const { topic, partition, offset, timestampMs } = record
  return { topic, partition, offset, timestampMs, log: logOf(record) ?? undefined }
}

/** The record that `copy` was made from. */
export function originalOf({ key, value, headers }: ConsumerRecord, origin: RecordOrigin): ConsumerRecord {
  const { topic, partition, offset, timestampMs, log } = origin
  return new PlainRecord(topic, partition, offset, timestampMs, key, value, userHeaders(headers), { log })
}

/** Cuts between characters, so that the header stays valid UTF-8. */
function shorten(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_ERROR_BYTES)).read)
}
