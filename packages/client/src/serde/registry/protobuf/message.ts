// protobufjs either coerces a wrong value silently (`fromObject`) or refuses the strings that it gives for
// enums and 64-bit integers (`verify`). This accepts what the decoder returns, and refuses what would be lost.
import { isBytes } from '@tidemark/shared'
import type * as Protobuf from 'protobufjs'
import { fitsFloat, lostInUtf8 } from '../../loss.ts'

type Library = typeof Protobuf

const INTEGER_TYPE = /^(u?int|sint|s?fixed)(32|64)$/

/** Converts a plain object into a message that is safe to encode, or throws naming the field. */
export function toMessage(library: Library, type: Protobuf.Type, data: unknown): Protobuf.Message {
  const message = type.fromObject(checkMessage(library, type, data, type.name))
  const problem = type.verify(message)
  if (problem) throw new Error(problem)
  return message
}

function isRecord(value: unknown): value is Record<string, unknown> {
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value)
  return isObject && !(value instanceof Date || value instanceof Map)
}

function checkMessage(
  library: Library,
  type: Protobuf.Type,
  data: unknown,
  path: string,
): Record<string, unknown> {
  if (!isRecord(data)) throw new Error(`${path} must be an object`)
  const checked: Record<string, unknown> = {}
  for (const [name, value] of Object.entries(data)) {
    const field = Object.hasOwn(type.fields, name) ? type.fields[name] : undefined
    const at = `${path}.${name}`
    if (!field) throw new Error(`${at} is not a field; the fields are ${Object.keys(type.fields).join(', ')}`)
    if (value === null || value === undefined) continue
    const check = (item: unknown): unknown => checkValue(library, field, item, at)
    if (field instanceof library.MapField) {
      if (!isRecord(value)) throw new Error(`${at} must be an object`)
      if (field.keyType !== 'bool')
        for (const key of Object.keys(value)) checkScalar(field.keyType, key, `a key of ${at}`)
      checked[name] = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, check(item)]))
    } else if (field.repeated) {
      if (!Array.isArray(value)) throw new Error(`${at} must be an array`)
      checked[name] = value.map(check)
    } else checked[name] = check(value)
  }
  return checked
}

function checkValue(library: Library, field: Protobuf.Field, value: unknown, at: string): unknown {
  const { resolvedType, type } = field
  if (resolvedType instanceof library.Type) return checkMessage(library, resolvedType, value, at)
  if (resolvedType) {
    if (typeof value === 'string' ? Object.hasOwn(resolvedType.values, value) : Number.isInteger(value))
      return value
    throw new Error(`${at} must be one of ${Object.keys(resolvedType.values).join(', ')}`)
  }
  return checkScalar(type, value, at)
}

function checkScalar(type: string, value: unknown, at: string): unknown {
  const problem = lostInUtf8(value)
  if (problem !== undefined) throw new Error(`${at} is refused: ${problem}`)
  if (INTEGER_TYPE.test(type)) {
    const isInteger = typeof value === 'number' ? Number.isSafeInteger(value) : /^-?\d+$/.test(String(value))
    const wrap = /^(uint|fixed)/.test(type) ? BigInt.asUintN : BigInt.asIntN
    const integer = isInteger && !Array.isArray(value) ? BigInt(String(value)) : null
    if (integer !== null && wrap(Number(type.slice(-2)), integer) === integer) return String(integer)
  } else if (fits(type, value)) return value
  throw new Error(`${at} must be of type ${type}`)
}

function fits(type: string, value: unknown): boolean {
  if (type === 'bytes') return isBytes(value)
  if (type === 'float') return fitsFloat(value)
  if (type === 'string') return typeof value === 'string'
  return typeof value === (type === 'bool' ? 'boolean' : 'number')
}
