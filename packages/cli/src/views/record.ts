import { isUtf8 } from 'node:buffer'
import type { ConsumerRecord } from '@tidemark/client'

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
