import type * as Zlib from 'node:zlib'
import { type Codec, tooLarge } from './codec.ts'
import { joinedDecoder, MARKER_BYTES } from './joined.ts'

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

const zlib = (): typeof Zlib => process.getBuiltinModule('node:zlib')

/** The trailer states the size. It is only a hint: it covers the last member and may lie. */
function expectedBytes(data: Buffer): number {
  if (data.length < 18) throw new Error('it is shorter than a gzip header and trailer')
  return Math.max(data.readUInt32LE(data.length - 4), data.length)
}

export const gzip: Codec = {
  compress: (data) => [zlib().gzipSync(data, { level: LEVEL })],
  compressInPool: async (data) => [await encodeWithZlib(zlib().gzip, data, { level: LEVEL })],
  decompress(data, maxBytes) {
    const output = decodeWithZlib(zlib().gunzipSync, data, expectedBytes(data), maxBytes)
    if (output === null) throw tooLarge(maxBytes)
    return output
  },
  decompressJoined: joinedDecoder(
    (marker) => zlib().gzipSync(marker, { level: 0 }),
    (streams, parts, maxBytes) => {
      const sizeBytes = parts.reduce((sum, part) => sum + expectedBytes(part) + MARKER_BYTES, 0)
      return decodeWithZlib(zlib().gunzipSync, streams, sizeBytes, maxBytes)
    },
  ),
}
