import { isBytes, messageOf } from '@tidemark/shared'
import { fitsFloat, lostInUtf8 } from '../../loss.ts'
import { Output } from './binary.ts'
import { type AvroField, type AvroType, jsonDefaults, kindOf, spelled, underlying } from './schema.ts'

type Write = (value: unknown, output: Output) => void

interface Scope {
  /** Whether values are in the JSON form of a default: no logical types, no wrapping, and bytes as text. */
  readonly isDefault: boolean
  readonly records: Map<AvroType, Write>
}

/** A value that its type does not allow. The path to it grows as the error passes each container. */
class Misfit extends Error {
  readonly path: unknown[] = []
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === '[object Object]'
const isNumber = (value: unknown): boolean => typeof value === 'number'
const isString = (value: unknown): boolean => typeof value === 'string'

/** What each kind takes, and how an error says so. */
const SHAPES: Record<string, [fits: (value: unknown) => boolean, description: string]> = {
  null: [(value) => value === null, 'null'],
  boolean: [(value) => typeof value === 'boolean', 'a boolean'],
  int: [(value) => typeof value === 'number' && (value | 0) === value, 'an integer of 32 bits'],
  long: [
    (value) => (typeof value === 'bigint' ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value)),
    'an integer of 64 bits, as a bigint if it is beyond 2^53',
  ],
  float: [fitsFloat, 'a number in the range of a float'],
  double: [isNumber, 'a number'],
  string: [isString, 'a string'],
  enum: [isString, 'a string'],
  bytes: [isBytes, 'bytes'],
  fixed: [isBytes, 'bytes'],
  array: [Array.isArray, 'an array'],
  map: [isObject, 'a plain object'],
  record: [
    (value) =>
      typeof value === 'object' &&
      value !== null &&
      !Array.isArray(value) &&
      !isBytes(value) &&
      !(value instanceof Map),
    'an object',
  ],
}

export function encoderOf(type: AvroType, isDefault = false): (value: unknown) => Buffer {
  const write = writerOf(type, { isDefault, records: new Map() })
  return (value) => {
    const output = new Output()
    try {
      write(value, output)
    } catch (cause) {
      if (!(cause instanceof Misfit)) throw cause
      throw new Error(
        cause.path.length > 0 ? `${cause.path.join('.')} ${cause.message}` : `it ${cause.message}`,
      )
    }
    return output.bytes.subarray(0, output.at)
  }
}

/** A field's default, encoded. One that does not fit its field counts as none. */
export function defaultOf(field: AvroField): Buffer | undefined {
  // A type from the `registry` option was not parsed here, and has avsc's own default.
  const isJson = jsonDefaults.has(field)
  const value = isJson ? jsonDefaults.get(field) : field.defaultValue()
  try {
    return value === undefined ? undefined : Buffer.from(encoderOf(field.type, isJson)(value))
  } catch {
    return undefined
  }
}

function writerOf(given: AvroType, scope: Scope): Write {
  const type = scope.isDefault ? underlying(given) : given
  const kind = kindOf(type)
  if (kind === 'union') return unionWriter(type, scope)
  if (kind === 'logical') {
    const write = writerOf(type.underlyingType, scope)
    return (value, output) => write(type._toValue(value), output)
  }
  if (isCustomLong(type) && !scope.isDefault) return (value, output) => output.raw(type.toBuffer(value))
  const [fits, description] = SHAPES[kind] as (typeof SHAPES)[string]
  const write = uncheckedWriter(type, scope)
  return (original, output) => {
    const value = scope.isDefault ? fromDefault(kind, original) : original
    if (!fits(value)) throw new Misfit(value === undefined ? 'is missing' : `must be ${description}`)
    write(value as never, output)
  }
}

function isCustomLong(type: AvroType): boolean {
  return type.typeName === 'abstract:long'
}

function fromDefault(kind: string, value: unknown): unknown {
  if (kind === 'bytes' || kind === 'fixed')
    return typeof value === 'string' ? Buffer.from(value, 'latin1') : value
  const isSpelledOut = typeof value === 'bigint' || /^(NaN|-?Infinity)$/.test(String(value))
  return (kind === 'float' || kind === 'double') && isSpelledOut ? Number(value) : value
}

function uncheckedWriter(type: AvroType, scope: Scope): (value: never, output: Output) => void {
  switch (kindOf(type)) {
    case 'null':
      return () => undefined
    case 'boolean':
      return (value: boolean, output) => output.byte(value ? 1 : 0)
    case 'int':
    case 'long':
      return (value: number, output) => output.long(value)
    case 'float':
      return (value: number, output) => {
        const start = output.reserve(4)
        output.bytes.writeFloatLE(value, start)
      }
    case 'double':
      return (value: number, output) => {
        const start = output.reserve(8)
        output.bytes.writeDoubleLE(value, start)
      }
    case 'string':
      return writeString
    case 'bytes':
      return (value: Uint8Array, output) => {
        output.long(value.length)
        output.raw(value)
      }
    case 'fixed':
      return (value: Uint8Array, output) => {
        if (value.length !== type.size) throw new Misfit(`must have ${type.size} bytes`)
        output.raw(value)
      }
    case 'enum':
      return enumWriter(type)
    case 'array':
      return arrayWriter(writerOf(type.itemsType, scope))
    case 'map':
      return mapWriter(writerOf(type.valuesType, scope))
    default:
      return scope.records.get(type) ?? recordWriter(type, scope)
  }
}

function writeString(value: unknown, output: Output): void {
  const problem = lostInUtf8(value)
  if (problem !== undefined) throw new Misfit(`is refused: ${problem}`)
  output.string(value as string)
}

function writeAt(key: unknown, write: Write, value: unknown, output: Output): void {
  try {
    write(value, output)
  } catch (cause) {
    const misfit = cause instanceof Misfit ? cause : new Misfit(`is refused: ${messageOf(cause)}`)
    if (misfit.path.length < 32) misfit.path.unshift(key)
    throw misfit
  }
}

function enumWriter(type: AvroType): Write {
  const indexes = new Map<unknown, number>(type.symbols.map((symbol, index) => [spelled(symbol), index]))
  return (value, output) => {
    const index = indexes.get(value)
    if (index === undefined) throw new Misfit(`must be one of ${[...indexes.keys()].join(', ')}`)
    output.long(index)
  }
}

function arrayWriter(write: Write): (items: unknown[], output: Output) => void {
  return (items, output) => {
    if (items.length > 0) output.long(items.length)
    for (let index = 0; index < items.length; index++) writeAt(index, write, items[index], output)
    output.long(0)
  }
}

function mapWriter(write: Write): (map: Record<string, unknown>, output: Output) => void {
  return (map, output) => {
    const keys = Object.keys(map)
    if (keys.length > 0) output.long(keys.length)
    for (const key of keys) {
      writeAt(key, writeString, key, output)
      writeAt(key, write, map[key], output)
    }
    output.long(0)
  }
}

function recordWriter(type: AvroType, scope: Scope): Write {
  const fields: { name: string; write: Write; field: AvroField; fallback?: Buffer }[] = []
  const writeRecord: Write = (record, output) => {
    for (const step of fields) {
      const value = (record as Record<string, unknown>)[step.name]
      if (value === undefined) step.fallback ??= defaultOf(step.field)
      if (value === undefined && step.fallback !== undefined) output.raw(step.fallback)
      else writeAt(step.name, step.write, value, output)
    }
  }
  // A record may contain itself, so it is known before its fields are.
  scope.records.set(type, writeRecord)
  for (const field of type.fields)
    fields.push({ name: spelled(field.name), write: writerOf(field.type, scope), field })
  return writeRecord
}

function unionWriter(type: AvroType, scope: Scope): Write {
  const branches = type.types.map((branch, index) => ({
    index,
    name: spelled(branch.branchName),
    write: writerOf(branch, scope),
    // Only trying tells whether a logical type, a custom long or a default fits.
    fits: scope.isDefault || isCustomLong(branch) ? undefined : SHAPES[kindOf(branch)]?.[0],
  }))
  const names = branches.map((branch) => branch.name).join(', ')
  if (type.typeName === 'union:wrapped' && !scope.isDefault) {
    return (value, output) => {
      const keys = value === null ? ['null'] : Object.keys(isObject(value) ? value : {})
      const branch = keys.length === 1 ? branches.find(({ name }) => name === keys[0]) : undefined
      if (branch === undefined) throw new Misfit(`must be an object whose only key names its type: ${names}`)
      output.long(branch.index)
      if (value !== null) writeAt(branch.name, branch.write, Object(value)[branch.name], output)
    }
  }
  // A logical type may turn anything into a value, even null, so it is tried last.
  const candidates = branches.toSorted((a, b) => Number(!a.fits) - Number(!b.fits))
  return (value, output) => {
    const start = output.at
    let failure: unknown
    for (const { index, write, fits } of candidates) {
      if (fits !== undefined && !fits(value)) continue
      try {
        output.long(index)
        return write(value, output)
      } catch (error) {
        failure ??= error
        output.at = start
      }
    }
    throw failure ?? new Misfit(value === undefined ? 'is missing' : `must be of one of the types ${names}`)
  }
}
