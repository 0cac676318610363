// The records of `__consumer_offsets`, in Kafka's binary formats.
import { KafkaError } from '../errors/kafka-error.ts'
import { coordinatorRecordTypes } from '../generated/index.ts'
import type { CoordinatorRecordType, Draft } from '../wire/codec.ts'
import { decodePrefixed, encodePrefixed } from '../wire/framing.ts'
import { Reader } from '../wire/reader.ts'

export const OFFSETS_TOPIC = '__consumer_offsets'

type Types = typeof coordinatorRecordTypes
export type CoordinatorRecordName = keyof Types
type KeyOf<Name extends CoordinatorRecordName> = ReturnType<Types[Name]['key']['read']>
type ValueOf<Name extends CoordinatorRecordName> = ReturnType<Types[Name]['value']['read']>

/** A decoded record. A null `value` is a tombstone, and then `version` is null too. */
export type CoordinatorRecord = {
  [Name in CoordinatorRecordName]: {
    type: Name
    key: KeyOf<Name>
    value: ValueOf<Name> | null
    version: number | null
  }
}[CoordinatorRecordName]

/** A record to write. Without a `version`, the value takes the newest. */
export type CoordinatorRecordDraft = {
  [Name in CoordinatorRecordName]: {
    type: Name
    key: KeyOf<Name>
    value: Draft<ValueOf<Name>> | null
    version?: number | null
  }
}[CoordinatorRecordName]

const types: Record<CoordinatorRecordName, CoordinatorRecordType<unknown, unknown>> = coordinatorRecordTypes
const namesById = new Map(
  Object.entries(types).map(([name, type]) => [type.id, name as CoordinatorRecordName]),
)
// Type 0 is the oldest offset commit, with the same layout as type 1.
namesById.set(0, 'OffsetCommit')

export function encodeCoordinatorRecord(record: CoordinatorRecordDraft): {
  key: Buffer
  value: Buffer | null
} {
  const { id, key, value } = types[record.type]
  return {
    key: encodePrefixed(key, record.key, 0, id),
    value:
      record.value === null ? null : encodePrefixed(value, record.value, record.version ?? value.maxVersion),
  }
}

/** Returns null for a type that belongs to another Kafka feature; readers skip those. */
export function decodeCoordinatorRecord(record: {
  key: Buffer | null
  value: Buffer | null
}): CoordinatorRecord | null {
  if (record.key === null)
    throw new KafkaError('MALFORMED_MESSAGE', `A record of ${OFFSETS_TOPIC} has no key`)
  const type = namesById.get(new Reader(record.key).int16())
  if (type === undefined) return null
  const key = decodePrefixed(types[type].key, record.key).message
  const value = record.value === null ? null : decodePrefixed(types[type].value, record.value)
  return { type, key, value: value?.message ?? null, version: value?.prefix ?? null } as CoordinatorRecord
}

export function groupIdOf(record: CoordinatorRecord | CoordinatorRecordDraft): string {
  return 'group' in record.key ? record.key.group : record.key.groupId
}
