// Confluent's wire format: a zero byte, the schema's id as a big-endian int32, then the payload. Its
// serializers can put that prefix in a header instead, and there it may be a one and a 16-byte GUID.
import type { SerdeContext } from '../serde.ts'
import type { SchemaId } from './api.ts'

const ID_PREFIX_BYTES = 5
const GUID_PREFIX_BYTES = 17
const HEADER_NAMES = { key: '__key_schema_id', value: '__value_schema_id' }

export function frame(id: number, payload: Uint8Array): Buffer {
  const bytes = Buffer.allocUnsafe(ID_PREFIX_BYTES + payload.length)
  bytes[0] = 0
  bytes.writeUInt32BE(id, 1)
  bytes.set(payload, ID_PREFIX_BYTES)
  return bytes
}

/** The header that stands in for the start of a key or a value, if the record has one. */
export function prefixHeader({ headers, role }: SerdeContext): Buffer | null {
  for (let index = (headers?.length ?? 0) - 1; index >= 0; index--) {
    const header = headers?.[index]
    if (header?.key === HEADER_NAMES[role]) return header.value
  }
  return null
}

/** Null if the bytes do not start with an id. */
export function schemaIdOf(bytes: Buffer, mayBeGuid: boolean): SchemaId | null {
  if (bytes[0] === 0 && bytes.length >= ID_PREFIX_BYTES) {
    const id = bytes.readInt32BE(1)
    return id < 0 ? null : id
  }
  if (!mayBeGuid || bytes[0] !== 1 || bytes.length < GUID_PREFIX_BYTES) return null
  return bytes.toString('hex', 1, GUID_PREFIX_BYTES).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
}

export function payloadOf(bytes: Buffer, id: SchemaId): Buffer {
  return bytes.subarray(typeof id === 'number' ? ID_PREFIX_BYTES : GUID_PREFIX_BYTES)
}
