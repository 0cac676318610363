// Encoders turn some values into others without a word. These checks refuse such a value before it is stored.

/** Says what is wrong with one value, and does not look inside it. */
type Check = (value: unknown) => string | undefined

export const lostInUtf8: Check = (value) =>
  typeof value === 'string' && !(value as string & { isWellFormed(): boolean }).isWellFormed()
    ? 'UTF-8 cannot hold a string with half of a surrogate pair'
    : undefined

export const lostInJson: Check = (value) => {
  if (typeof value === 'number' && !Number.isFinite(value)) return `JSON cannot hold the number ${value}`
  if (value instanceof Date && Number.isNaN(value.getTime())) return 'JSON cannot hold an invalid Date'
  if ((value instanceof Map || value instanceof Set) && !('toJSON' in value))
    return `JSON cannot hold a ${value.constructor.name}; use an object or an array`
  return undefined
}

export const lostInMessagePack: Check = (value) => {
  if (typeof value !== 'object' || value === null) return lostInUtf8(value)
  const isMap = value instanceof Map
  if (isMap ? value.has('__proto__') : Object.hasOwn(value, '__proto__'))
    return "MessagePack's reader renames the key __proto__"
  if (isMap && [...value.keys()].some((key) => Object(key) === key))
    return "MessagePack's reader refuses a Map with objects as keys"
  return undefined
}

/** A number beyond the range of a 32-bit float would become infinite. */
export function fitsFloat(value: unknown): boolean {
  return typeof value === 'number' && Number.isFinite(value) === Number.isFinite(Math.fround(value))
}

/** Throws if `check` objects to `data` or to anything in it. Encode first: that refuses a cycle. */
export function refuseLoss(data: unknown, check: Check): void {
  const found = search(data, check)
  if (found === undefined) return
  throw new TypeError(found.path.length > 0 ? `at ${found.path.join('.')}: ${found.problem}` : found.problem)
}

interface Finding {
  problem: string
  path: unknown[]
}

function search(value: unknown, check: Check): Finding | undefined {
  const problem = check(value)
  if (problem !== undefined) return { problem, path: [] }
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return undefined
  // What such an object holds is not what is written.
  if (typeof (value as { toJSON?: unknown }).toJSON === 'function') return undefined
  let found: Finding | undefined
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && !found; index++) found = searchAt(index, value[index], check)
  } else if (value instanceof Map || value instanceof Set) {
    for (const [key, item] of value.entries()) found ??= searchAt(key, item, check)
  } else {
    for (const key in value)
      if (Object.hasOwn(value, key)) found ??= searchAt(key, (value as Record<string, unknown>)[key], check)
  }
  return found
}

function searchAt(key: unknown, value: unknown, check: Check): Finding | undefined {
  const found = search(value, check)
  found?.path.unshift(key)
  return found
}
