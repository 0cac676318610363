import { KafkaError } from '../errors/kafka-error.ts'
import type { Reader } from './reader.ts'
import type { Writer } from './writer.ts'

/** Kafka's "no id". Uuids are strings in the form Kafka prints: 22 characters of base64url. */
export const ZERO_UUID = 'AAAAAAAAAAAAAAAAAAAAAA'
export const NO_BYTES: Buffer = Buffer.alloc(0)

/** A message to write. A field left out takes its schema's default; record data may come in pieces. */
export type Draft<T> = T extends Buffer | string | number | bigint | boolean | null
  ? T
  : T extends readonly (infer Item)[]
    ? readonly Draft<Item>[]
    : { [K in keyof T]?: K extends 'records' ? T[K] | readonly Buffer[] : Draft<T[K]> }

export function fieldNotInVersion(message: string, field: string, version: number): KafkaError {
  const problem = `version ${version} of ${message} has no "${field}", and would mean something else without it`
  return new KafkaError('UNSUPPORTED_VERSION', problem)
}

/**
 * Writes and reads every version of one message. A field that a version lacks reads as its default. Writing a
 * request throws UNSUPPORTED_VERSION if such a field has another value, unless Kafka's schema calls it ignorable.
 */
export interface Codec<T> {
  readonly name: string
  readonly minVersion: number
  readonly maxVersion: number
  readonly flexibleFrom: number
  write(writer: Writer, message: Draft<T>, version: number): void
  read(reader: Reader, version: number): T
}

/** A request and its response, with the stable versions that the codecs cover. */
export interface Api<Request, Response> {
  readonly name: string
  readonly key: number
  readonly minVersion: number
  readonly maxVersion: number
  readonly request: Codec<Request>
  readonly response: Codec<Response>
}

/** One kind of record in `__consumer_offsets`; `id` is the int16 that starts its key. */
export interface CoordinatorRecordType<Key, Value> {
  readonly id: number
  readonly key: Codec<Key>
  readonly value: Codec<Value>
}
