import { isUtf8 } from 'node:buffer'
import type { ConsumerRecord } from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'

/** A record, with its key and value as a Schema Registry decodes them. Each is undefined if it was not decoded. */
export interface ShownRecord {
  record: ConsumerRecord
  key?: unknown
  value?: unknown
}

export function placeOf(record: ConsumerRecord): string {
  return `${partitionKey(record)}@${record.offset}`
}

/** Decoded data for a person: a string as it is, and anything else as JSON. The caller escapes it. */
export function decodedText(data: unknown): string {
  return typeof data === 'string' ? data : JSON.stringify(plainData(data))
}

/** Turns what JSON cannot hold into strings: bytes as base64, and large or endless numbers as written. */
export function plainData(data: unknown): unknown {
  if (typeof data === 'bigint' || (typeof data === 'number' && !Number.isFinite(data))) return String(data)
  if (typeof data !== 'object' || data === null || data instanceof Date) return data
  if (data instanceof Uint8Array) return Buffer.from(data).toString('base64')
  if (Array.isArray(data)) return data.map(plainData)
  return Object.fromEntries(Object.entries(data).map(([name, item]) => [name, plainData(item)]))
}

/** Bytes for a person: the text if they are UTF-8, or else base64. The caller escapes it. */
export function bytesText(bytes: Buffer | null): string {
  if (bytes === null) return '(null)'
  return isUtf8(bytes) ? bytes.toString() : `base64:${bytes.toString('base64')}`
}

/** A record as `produce --format json` reads it back, byte for byte. */
export function recordJson({
  topic,
  partition,
  offset,
  timestampMs,
  key,
  value,
  headers,
}: ConsumerRecord): object {
  return {
    topic,
    partition,
    offset,
    timestampMs: timestampMs < 0 ? null : timestampMs,
    ...bytesField('key', key),
    ...bytesField('value', value),
    headers: headers.map((header) => ({ key: header.key, ...bytesField('value', header.value) })),
  }
}

function bytesField(name: string, bytes: Buffer | null): object {
  if (bytes === null) return { [name]: null }
  return isUtf8(bytes) ? { [name]: bytes.toString() } : { [`${name}Base64`]: bytes.toString('base64') }
}
