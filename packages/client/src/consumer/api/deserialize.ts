import { type ConsumerRecord, isThenable, KafkaError, messageOf } from '@tidemark/shared'
import type { Deserializer } from '../../serde/serde.ts'
import { withContents } from './record-access.ts'

/** A record whose key or value could not be decoded. `record` holds its raw bytes. */
export class DeserializationError extends KafkaError {
  declare readonly record: ConsumerRecord

  constructor(record: ConsumerRecord, role: 'key' | 'value', cause: unknown) {
    const { topic, partition, offset } = record
    super(
      'DESERIALIZATION_FAILED',
      `Cannot decode the ${role} at offset ${offset} of ${topic}-${partition}: ${messageOf(cause)}`,
      { cause, topic, partition, offset, retriable: cause instanceof KafkaError && cause.retriable },
    )
    // Not enumerable, so that a logger does not print the record's contents.
    Object.defineProperty(this, 'record', { value: record })
  }
}

type Decoded = ConsumerRecord<unknown, unknown>

/** Makes a decoded copy of a record, or fails with a DeserializationError. Only a serde's promise makes it async. */
export type RecordDeserializer = (record: ConsumerRecord) => Decoded | Promise<Decoded>

/** Null when there is no serde, so that raw records pay nothing. */
export function recordDeserializer(serdes: {
  key?: Deserializer<unknown>
  value?: Deserializer<unknown>
}): RecordDeserializer | null {
  const { key, value } = serdes
  if (key === undefined && value === undefined) return null
  const decodeLater = async (record: ConsumerRecord, pendingKey: unknown): Promise<Decoded> =>
    withFields(record, await pendingKey, await decodeField(record, 'value', value))
  return (record) => {
    const decodedKey = decodeField(record, 'key', key)
    if (decodedKey instanceof Promise) return decodeLater(record, decodedKey)
    const decodedValue = decodeField(record, 'value', value)
    if (decodedValue instanceof Promise) return withLateValue(record, decodedKey, decodedValue)
    return withFields(record, decodedKey, decodedValue)
  }
}

function decodeField(record: ConsumerRecord, role: 'key' | 'value', serde?: Deserializer<unknown>): unknown {
  const bytes = record[role]
  if (serde === undefined || bytes === null) return bytes
  try {
    const result = serde.deserialize(bytes, { topic: record.topic, role, headers: record.headers })
    return isThenable(result) ? awaitField(record, role, result) : result
  } catch (cause) {
    throw new DeserializationError(record, role, cause)
  }
}

async function awaitField(record: ConsumerRecord, role: 'key' | 'value', pending: unknown): Promise<unknown> {
  try {
    return await pending
  } catch (cause) {
    throw new DeserializationError(record, role, cause)
  }
}

async function withLateValue(
  record: ConsumerRecord,
  key: unknown,
  value: Promise<unknown>,
): Promise<Decoded> {
  return withFields(record, key, await value)
}

function withFields(record: ConsumerRecord, key: unknown, value: unknown): Decoded {
  return withContents(record, key, value, record.headers)
}
