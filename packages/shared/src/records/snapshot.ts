import type { Bytes } from './batch-builder.ts'

/** A copy that the owner of `bytes` cannot change. Anything else than bytes is returned as it is. */
export function copyBytes<T extends Bytes | undefined>(bytes: T): T {
  if (!isBytes(bytes)) return bytes
  return (Buffer.isBuffer(bytes) ? Buffer.from(bytes) : new Uint8Array(bytes)) as Uint8Array as T
}

/** Under Jest, Node's buffers come from another realm and fail `instanceof`. */
export function isBytes(data: unknown): data is Uint8Array {
  return data instanceof Uint8Array || (ArrayBuffer.isView(data) && tagOf(data) === 'Uint8Array')
}

/**
 * A deep copy of a value that is about to be sent, for a serializer or a partitioner that reads it later.
 * Unlike `structuredClone` it keeps classes, `Buffer` among them, and refuses nothing: what cannot be
 * copied, such as a function or an object whose state is all private, is shared.
 */
export function snapshot<T>(data: T, copies: Map<object, unknown> = new Map()): T {
  if (typeof data !== 'object' || data === null) return data
  if (copies.has(data)) return copies.get(data) as T
  if (isBytes(data)) return copyBytes(data)
  const tag = tagOf(data)
  if (ArrayBuffer.isView(data) || tag === 'ArrayBuffer' || tag === 'Date')
    return Object.setPrototypeOf(structuredClone(data), Object.getPrototypeOf(data))
  const copy = emptyLike(data, tag)
  if (copy === undefined) return data
  copies.set(data, copy)
  if (copy instanceof Map)
    for (const [key, value] of data as unknown as Map<unknown, unknown>)
      Map.prototype.set.call(copy, snapshot(key, copies), snapshot(value, copies))
  if (copy instanceof Set)
    for (const item of data as unknown as Set<unknown>) Set.prototype.add.call(copy, snapshot(item, copies))
  for (const key of Reflect.ownKeys(data)) {
    const field = Object.getOwnPropertyDescriptor(data, key) as PropertyDescriptor
    if (!field.enumerable) Object.defineProperty(copy, key, field)
    else {
      const value = snapshot(data[key as keyof T], copies)
      Object.defineProperty(copy, key, { value, enumerable: true, writable: true, configurable: true })
    }
  }
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(data))
}

function emptyLike(data: object, tag: string): object | undefined {
  if (Array.isArray(data)) return []
  if (tag === 'Map') return new Map()
  if (tag === 'Set') return new Set()
  if (tag !== 'Object') return undefined
  const prototype = Object.getPrototypeOf(data)
  const plain = prototype === null || Object.getPrototypeOf(prototype) === null
  return plain || Object.keys(data).length > 0 ? {} : undefined
}

function tagOf(data: object): string {
  return Object.prototype.toString.call(data).slice(8, -1)
}
