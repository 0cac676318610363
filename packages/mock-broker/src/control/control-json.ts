// JSON has neither 64-bit integers nor bytes. Plain JSON, which is what requests hold and what replies hold
// by default, writes an integer as a decimal string, and bytes as their text or else as `{ base64 }`.
// Typed JSON tags both, so that the remote client can rebuild any reply without knowing its shape.
import { isUtf8 } from 'node:buffer'
import { invalidOption } from '@tidemark/shared'

/** The `Accept` header that asks for typed JSON. */
export const TYPED_JSON = 'application/vnd.tidemark.typed+json'

const BASE64 = /^[\w+/-]*={0,2}$/

export function writePlainJson(value: unknown): string {
  return write(value, String, (bytes) =>
    isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') },
  )
}

export function writeTypedJson(value: unknown): string {
  return write(
    value,
    (integer) => ({ $bigint: String(integer) }),
    (bytes) => ({ $bytes: bytes.toString('base64') }),
  )
}

export function readTypedJson(text: string): unknown {
  return JSON.parse(text, (_key, value) => {
    if (typeof value?.$bigint === 'string') return BigInt(value.$bigint)
    return typeof value?.$bytes === 'string' ? Buffer.from(value.$bytes, 'base64') : value
  })
}

/** Reads an offset from a decimal string, or from a number that is small enough to be exact. */
export function offsetFrom(owner: string, field: string, value: unknown): bigint {
  const text = Number.isSafeInteger(value) ? String(value) : value
  if (typeof text === 'string' && /^\d{1,19}$/.test(text)) return BigInt(text)
  throw invalidOption(owner, `"${field}" must be an offset as a decimal string, such as "42"`)
}

/** Reads a record's key, value or header value. */
export function bytesFrom(field: string, value: unknown): Buffer | string | null | undefined {
  if (typeof value === 'string' || value === null || value === undefined) return value
  const { base64, ...rest } = value as { base64?: unknown }
  const isBase64 =
    typeof base64 === 'string' && BASE64.test(base64) && base64.replace(/=+$/, '').length % 4 !== 1
  if (isBase64 && Object.keys(rest).length === 0) return Buffer.from(base64, 'base64')
  throw invalidOption('append', `"${field}" must be a string, null or {"base64": "…"} with valid base64`)
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Converts before `JSON.stringify` does, since its `toJSON` calls turn each byte into an array element. */
function write(
  root: unknown,
  integer: (value: bigint) => unknown,
  bytes: (value: Buffer) => unknown,
): string {
  function convert(value: unknown): unknown {
    if (typeof value === 'bigint') return integer(value)
    if (typeof value !== 'object' || value === null) return value
    if (ArrayBuffer.isView(value)) return bytes(Buffer.from(value.buffer, value.byteOffset, value.byteLength))
    if (Array.isArray(value)) return value.map(convert)
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, convert(item)]))
  }
  return JSON.stringify(convert(root))
}

/** Throws for what JSON would drop or turn into something else, so that a remote call cannot misread it. */
export function checkSendable(value: unknown, field = ''): void {
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1)
  if (kind === 'Object' || kind === 'Array') {
    for (const [key, item] of Object.entries(value as object))
      checkSendable(item, field ? `${field}.${key}` : key)
    return
  }
  const isOffset = kind === 'BigInt' && !/^records\./.test(field)
  const isPlain = ['String', 'Boolean', 'Null', 'Undefined'].includes(kind) || Number.isFinite(value)
  if (isPlain || isOffset || kind === 'Uint8Array') return
  throw invalidOption(
    'The remote mock cluster',
    `"${field}" cannot be ${kind === 'Number' ? value : `a ${kind}`}`,
  )
}
