import { isUtf8 } from 'node:buffer'
import { loadLibrary } from '@tidemark/shared'
import msgpackr from '../libraries/msgpackr.cjs'
import { lostInJson, lostInMessagePack, lostInUtf8, refuseLoss } from './loss.ts'
import type { Serde } from './serde.ts'

const BYTE_ORDER_MARK = 0xfeff

function readUtf8(bytes: Buffer): string {
  const text = bytes.toString()
  // Malformed bytes decode to U+FFFD, so only text that holds one needs the check.
  if (text.includes('\ufffd') && !isUtf8(bytes)) throw new Error('The bytes are not valid UTF-8')
  return text
}

export function readJson(bytes: Buffer, parse: (text: string) => unknown = JSON.parse): unknown {
  const text = readUtf8(bytes)
  try {
    return parse(text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text)
  } catch (cause) {
    const hint = bytes[0] === 0 ? '. Its first byte is 0, as in the Schema Registry format' : ''
    throw new Error(`The text is not JSON: ${(cause as Error).message}${hint}`, { cause })
  }
}

export function writeJson(
  data: unknown,
  stringify: (data: unknown) => string | undefined = JSON.stringify,
): string {
  const text = stringify(data)
  if (text === undefined) throw new TypeError(`JSON cannot hold this ${typeof data}`)
  // What JSON cannot hold comes out as one of these, so other text needs no search.
  if (text.includes('null') || text.includes('{}')) refuseLoss(data, lostInJson)
  return text
}

/** UTF-8 text. Malformed bytes fail the record instead of turning into replacement characters. */
export function stringSerde(): Serde<string> {
  return {
    serialize(data) {
      if (typeof data !== 'string') throw new TypeError(`stringSerde needs a string, not a ${typeof data}`)
      refuseLoss(data, lostInUtf8)
      return data
    },
    deserialize: readUtf8,
  }
}

/** JSON in UTF-8. `T` is taken on trust; `validatedSerde` checks it. */
export function jsonSerde<T = unknown>(): Serde<T> {
  return { serialize: (data) => writeJson(data), deserialize: (bytes) => readJson(bytes) as T }
}

/** Standard MessagePack, which other languages read. `T` is taken on trust; `validatedSerde` checks it. */
export function msgpackSerde<T = unknown>(): Serde<T> {
  const { Packr, C1 } = loadLibrary(msgpackr, 'The MessagePack serde')
  // Records are msgpackr's own extension, and its default for undefined is another.
  const packr = new Packr({
    useRecords: false,
    mapsAsObjects: true,
    variableMapSize: true,
    encodeUndefinedAsNil: true,
  })
  return {
    serialize(data) {
      const bytes = packr.pack(data)
      refuseLoss(data, lostInMessagePack)
      return bytes
    },
    deserialize(bytes) {
      try {
        // msgpackr adds a property to the buffer that it is given, so it gets a view of its own.
        const data: unknown = packr.unpack(bytes.subarray())
        if (data === C1) throw new Error('0xc1 is no type')
        return data as T
      } catch (cause) {
        throw new Error(`The bytes are not MessagePack: ${(cause as Error).message}`, { cause })
      }
    },
  }
}
