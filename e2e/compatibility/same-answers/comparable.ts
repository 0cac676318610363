// All that is taken out of an answer before it is compared. docs/mock-comparison.md gives the reason for each rule.
import {
  BATCH_HEADER_BYTES,
  decodeAssignment,
  decodeRecords,
  errorName,
  type RecordBatch,
  readBatches,
} from '@tidemark/shared'
import type { StandIns } from './stand-ins.ts'

/** Wording, addresses, disks, and Kafka's random choice of a controller to name. */
const LEFT_OUT = /errorMessage$|^(documentation|host|port|controllerId|logDir|totalBytes|usableBytes)$/i
/** Every other list is a set. */
const ORDERED = new Set(['replicaNodes', 'replicas', 'synonyms', 'batches', 'entries of a batch', 'headers'])
/** The settings that say where a node is. */
const PLACES = /^(advertised\.listeners|listeners|log\.dirs)$/
const TIMES =
  /^(logAppendTimeMs|timestamp|timestampMs|(base|max)TimestampMs|lastTimestamp|transactionStartTimeMs)$/
/** A time this close to now was read from the broker's own clock: no request carries one. */
const OWN_CLOCK_MS = 1_200_000

export interface Difference {
  path: string
  kafka: unknown
  mock: unknown
}

/** An answer with stand-ins for the broker's own ids, and with its lists in their order. */
export function translated(value: unknown, ids: StandIns, field = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => translated(item, ids, field))
  if (typeof value !== 'object') return ids.standIn(field, value)
  if (value === null || Buffer.isBuffer(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, translated(part, ids, key)]))
}

/** Plain JSON that is equal for two answers which mean the same. */
export function comparable(value: unknown, ids: StandIns, field = ''): unknown {
  if (TIMES.test(field) && Math.abs(Number(value) - Date.now()) < OWN_CLOCK_MS) return 'now'
  if (typeof value === 'bigint') return `${value}`
  if (typeof value === 'number' && /errorCode$/i.test(field)) return errorName(value)
  if (typeof value !== 'object' || value === null) return value
  if (Buffer.isBuffer(value)) return comparableBytes(value, ids, field)
  if (Array.isArray(value)) {
    const items = value.map((item) => comparable(item, ids, field))
    if (ORDERED.has(field) || items.length < 2) return items
    return items
      .map((item) => ({ item, key: JSON.stringify(item) }))
      .sort((a, b) => (a.key < b.key ? -1 : 1))
      .map(({ item }) => item)
  }
  const isPlace = 'name' in value && PLACES.test(String(value.name))
  const plain: Record<string, unknown> = {}
  for (const [key, part] of Object.entries(value)) {
    const isAclHost = key === 'host' && 'principal' in value
    if ((isAclHost || !LEFT_OUT.test(key)) && !(isPlace && key === 'value'))
      plain[key] = comparable(part, ids, key)
  }
  return plain
}

function comparableBytes(bytes: Buffer, ids: StandIns, field: string): unknown {
  if (/assignment$/i.test(field) && bytes.length > 0) {
    const { partitions, ...rest } = decodeAssignment(bytes)
    return comparable({ ...rest, partitions }, ids)
  }
  if (field !== 'records') return bytes.toString('latin1')
  const whole = readBatches(bytes)
  const batches = whole.map((batch) => {
    const { bytes: _bytes, ...header } = batch
    const entries = entriesOf(batch)
    return translated({ ...header, 'entries of a batch': entries }, ids)
  })
  const cutBytes = bytes.length - whole.reduce((sum, batch) => sum + batch.bytes.length, 0)
  return comparable({ batches, cutBytes }, ids)
}

/** A broker stores uncompressed records even if their offsets are out of order. Then their bytes are compared. */
function entriesOf(batch: RecordBatch): unknown {
  try {
    return decodeRecords(batch, { topic: '', partition: 0 }).map(
      ({ offset, timestampMs, key, value, headers }) => ({ offset, timestampMs, key, value, headers }),
    )
  } catch {
    return batch.bytes.subarray(BATCH_HEADER_BYTES)
  }
}

/** Where two comparable answers first differ. */
export function firstDifference(kafka: unknown, mock: unknown, path = ''): Difference | null {
  if (typeof kafka !== 'object' || typeof mock !== 'object' || kafka === null || mock === null)
    return Object.is(kafka, mock) ? null : { path, kafka, mock }
  if (Array.isArray(kafka) && Array.isArray(mock)) {
    const without = (items: unknown[], others: unknown[]): unknown[] => {
      const known = new Set(others.map((item) => JSON.stringify(item)))
      return items.filter((item) => !known.has(JSON.stringify(item)))
    }
    if (JSON.stringify(kafka) === JSON.stringify(mock)) return null
    const [onlyKafka, onlyMock] = [without(kafka, mock), without(mock, kafka)]
    if (onlyKafka.length === 0 && onlyMock.length === 0) return { path, kafka, mock }
    if (onlyKafka.length !== onlyMock.length) return { path, kafka: onlyKafka, mock: onlyMock }
    const { name = '' } = Object(onlyKafka[0])
    return firstDifference(onlyKafka[0], onlyMock[0], `${path}[${name}]`)
  }
  const [left, right] = [kafka, mock] as Record<string, unknown>[]
  for (const key of Object.keys({ ...left, ...right })) {
    const difference = firstDifference(left?.[key], right?.[key], `${path}.${key}`)
    if (difference !== null) return difference
  }
  return null
}
