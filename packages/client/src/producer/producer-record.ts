import {
  type Bytes,
  copyBytes,
  type HeaderInput,
  invalidArgument,
  isBytes,
  KafkaError,
  type TopicPartition,
} from '@tidemark/shared'

/** Headers in order, where keys may repeat, or as an object. */
export type ProducerHeaders = readonly HeaderInput[] | Readonly<Record<string, Bytes>>

/** A record to send. It and its bytes may be reused as soon as the call returns. */
export interface ProducerRecord<K = Bytes, V = Bytes> {
  topic: string
  /** `null` is a tombstone. */
  value: V | null
  key?: K | null
  /** Overrides the partitioner. */
  partition?: number
  headers?: ProducerHeaders
  /** Default: the time of the call. -1 means that the record has no time. */
  timestampMs?: number
}

/** Where a record was stored. With `acks: 0` the offset is `null`. */
export interface Receipt<Offset extends bigint | null = bigint> extends TopicPartition {
  offset: Offset
}

/** A record that is serialized and checked. */
export interface WireRecord extends ProducerRecord {
  headers?: readonly HeaderInput[]
}

/** UTF-8 takes at most this many bytes for one UTF-16 code unit. */
const MAX_BYTES_PER_UNIT = 3

export function checkIsRecord(record: unknown): void {
  if (typeof record !== 'object' || record === null || Array.isArray(record))
    throw invalidArgument(`Cannot send ${kindOf(record)}: a record is an object such as { topic, value }`)
  // Other fields are let through, so that a consumed record can be sent on; this one would be lost unnoticed.
  if ((record as { timestamp?: unknown }).timestamp !== undefined)
    throw invalidArgument('Cannot send a record with "timestamp": the field is "timestampMs"')
}

/** Throws unless the record can be written. It returns the same object unless the headers need converting. */
export function checkRecord(record: ProducerRecord<unknown, unknown>, maxBytes: number): WireRecord {
  checkIsRecord(record)
  const { topic, key, value, partition, headers, timestampMs } = record
  if (typeof topic !== 'string')
    throw invalidArgument(`Cannot send a record whose "topic" is ${kindOf(topic)}`)
  let units = unitsOf(topic, 'value', value)
  if (key !== undefined) units += unitsOf(topic, 'key', key)
  if (partition !== undefined && !(Number.isInteger(partition) && partition >= 0))
    throw refusal(topic, '"partition" must be a whole number from 0')
  if (timestampMs !== undefined && !(Number.isInteger(timestampMs) && Math.abs(timestampMs) < 2 ** 63))
    throw refusal(topic, '"timestampMs" must be a whole number of milliseconds that fits in 64 bits')
  let checked = record as WireRecord
  if (headers !== undefined) {
    const list = headerList(topic, headers)
    for (const header of list) {
      if (typeof header?.key !== 'string')
        throw refusal(topic, 'each header must be { key, value } with a string key')
      units += header.key.length + unitsOf(topic, 'headers', header.value)
    }
    if (list !== headers) checked = { topic, key, value, partition, headers: list, timestampMs } as WireRecord
  }
  if (units * MAX_BYTES_PER_UNIT > maxBytes) checkSize(checked, maxBytes)
  return checked
}

/** A record that shares no bytes or headers with this one. What is malformed stays so, for `checkRecord` to name. */
export function copyRecord(record: WireRecord): WireRecord
export function copyRecord(record: ProducerRecord<unknown, unknown>): ProducerRecord<unknown, unknown>
export function copyRecord(record: ProducerRecord<unknown, unknown>): ProducerRecord<unknown, unknown> {
  checkIsRecord(record)
  const { topic, key, value, partition, headers, timestampMs } = record as ProducerRecord
  return {
    topic,
    key: copyBytes(key),
    value: copyBytes(value),
    partition,
    headers: headers === undefined ? undefined : headerList(topic, headers).map(copyHeader),
    timestampMs,
  }
}

function copyHeader(header: HeaderInput): HeaderInput {
  return { key: header?.key, value: copyBytes(header?.value) }
}

export function headerList(topic: string, headers: ProducerHeaders | undefined): readonly HeaderInput[] {
  if (headers === undefined) return []
  if (Array.isArray(headers)) return headers
  if (Object.prototype.toString.call(headers) !== '[object Object]')
    throw refusal(
      topic,
      `"headers" must be a list of { key, value } or a plain object, not ${kindOf(headers)}`,
    )
  return Object.entries(headers).map(([key, value]) => ({ key, value }))
}

function unitsOf(topic: string, field: string, bytes: unknown): number {
  if (typeof bytes === 'string' || isBytes(bytes)) return bytes.length
  if (bytes === null) return 0
  const hint =
    field === 'headers' || bytes === undefined
      ? ''
      : `; convert it, or give the producer a "${field}" serializer`
  const subject = field === 'headers' ? "a header's value" : `"${field}"`
  throw refusal(topic, `${subject} must be a string, a Uint8Array or null, not ${kindOf(bytes)}${hint}`)
}

function checkSize({ topic, key, value, headers = [] }: WireRecord, maxBytes: number): void {
  const fields = [key, value, ...headers.flatMap((header) => [header.key, header.value])]
  const size = fields.reduce((sum, field) => sum + Buffer.byteLength(field ?? ''), 0)
  if (size <= maxBytes) return
  const message = `Cannot send to "${topic}": the record has ${size} bytes, and "maxBufferedBytes" is ${maxBytes}`
  throw new KafkaError('MESSAGE_TOO_LARGE', message, { topic })
}

export function refusal(topic: string, problem: string, cause?: unknown): KafkaError {
  return invalidArgument(`Cannot send to "${topic}": ${problem}`, { topic, cause })
}

/** Names a value's type and never its content. */
function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value)
  const name = typeof value === 'object' ? Object.prototype.toString.call(value).slice(8, -1) : typeof value
  return `${/^[AEIO]/.test(name) ? 'an' : 'a'} ${name}`
}
