import type * as Zlib from 'node:zlib'
import { type Codec, tooLarge } from './codec.ts'

/** On text, zlib's default of 6 takes twice the time to save a tenth. */
const LEVEL = 4
const MIN_CHUNK_BYTES = 64
const MAX_CHUNK_BYTES = 4 << 20
const MAX_OUTPUT_BYTES = 2 ** 31 - 1

/** Runs a `node:zlib` decoder under a limit, in a single chunk when `expectedBytes` is right. */
export function decodeWithZlib(
  decode: (data: Buffer, options: Zlib.ZlibOptions) => Buffer,
  data: Buffer,
  expectedBytes: number,
  maxBytes: number,
): Buffer | null {
  try {
    const output = decode(data, {
      // The spare byte lets zlib see the end of the stream without allocating a second chunk.
      chunkSize: Math.max(MIN_CHUNK_BYTES, Math.min(expectedBytes, maxBytes, MAX_CHUNK_BYTES) + 1),
      maxOutputLength: Math.max(1, Math.min(maxBytes, MAX_OUTPUT_BYTES)),
    })
    return output.length > maxBytes ? null : output
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return null
    throw error
  }
}

/** Runs a `node:zlib` encoder in the thread pool. Each chunk of output is a trip there, so the chunks are large. */
export function encodeWithZlib<Options extends object>(
  encode: (data: Buffer, options: Options, done: Zlib.CompressCallback) => void,
  data: Buffer,
  options: Options,
): Promise<Buffer> {
  const chunkSize = Math.max(MIN_CHUNK_BYTES, Math.min(data.length >> 1, MAX_CHUNK_BYTES))
  return new Promise((resolve, reject) =>
    encode(data, { ...options, chunkSize }, (error, output) => (error ? reject(error) : resolve(output))),
  )
}

let zlib: typeof Zlib | undefined

export const gzip: Codec = {
  compress(data) {
    zlib ??= process.getBuiltinModule('node:zlib')
    return [zlib.gzipSync(data, { level: LEVEL })]
  },
  async compressInPool(data) {
    zlib ??= process.getBuiltinModule('node:zlib')
    return [await encodeWithZlib(zlib.gzip, data, { level: LEVEL })]
  },
  decompress(data, maxBytes) {
    zlib ??= process.getBuiltinModule('node:zlib')
    if (data.length < 18) throw new Error('it is shorter than a gzip header and trailer')
    // The trailer states the size. It is only a hint: it covers the last member and may lie.
    const expectedBytes = Math.max(data.readUInt32LE(data.length - 4), data.length)
    const output = decodeWithZlib(zlib.gunzipSync, data, expectedBytes, maxBytes)
    if (output === null) throw tooLarge(maxBytes)
    return output
  },
}
