import type { CompressCallback, ZlibOptions } from 'node:zlib'
import { type Codec, skippableFrameEnd, tooLarge } from './codec.ts'
import { decodeWithZlib, encodeWithZlib } from './gzip.ts'
import { joinedDecoder } from './joined.ts'
import { MAX_BLOCK_BYTES, measureFrame, type ZstdEngine } from './zstd-frame.ts'
import { wasmZstdEngine } from './zstd-wasm.ts'

interface ZlibZstd {
  zstdCompress(data: Buffer, options: { pledgedSrcSize: number }, done: CompressCallback): void
  zstdCompressSync(data: Buffer, options: { pledgedSrcSize: number }): Buffer
  zstdDecompressSync(data: Buffer, options: ZlibOptions): Buffer
}

/** Node's own zstd from 22.15 on, and WebAssembly before that. */
export function loadZstdEngine(): ZstdEngine {
  const { zstdCompress, zstdCompressSync, zstdDecompressSync } = process.getBuiltinModule(
    'node:zlib',
  ) as Partial<ZlibZstd>
  if (!zstdCompress || !zstdCompressSync || !zstdDecompressSync) {
    joiningEngine ??= wasmZstdEngine()
    return joiningEngine
  }
  return {
    encode: (data) => zstdCompressSync(data, { pledgedSrcSize: data.length }),
    encodeInPool: (data) => encodeWithZlib(zstdCompress, data, { pledgedSrcSize: data.length }),
    decode(frame, capacity) {
      const output = decodeWithZlib(zstdDecompressSync, frame, capacity, capacity)
      // A small result must not keep a chunk alive that was sized for the worst case.
      return output !== null && output.length < capacity / 2 ? Buffer.from(output) : output
    },
  }
}

/** Fewer small batches than this are not worth loading WebAssembly for. */
const LEAST_JOINED = 8
const MOST_JOINED_BYTES = 16 << 20
let joiningEngine: ZstdEngine | undefined

/** Node's decoder stops after one frame, so this is WebAssembly's work on every version. */
const decodeJoined = joinedDecoder(
  (marker) => (joiningEngine as ZstdEngine).encode(marker),
  (streams, _, maxBytes) => (joiningEngine as ZstdEngine).decode(streams, maxBytes, []),
)

/** That library takes no limit, so it is given only single frames that cannot hold much. */
function isJoinable(parts: readonly Buffer[]): boolean {
  let sizeBytes = 0
  for (const part of parts) {
    const { bytes, blockStarts } = measureFrame(part)
    if (bytes !== part.length) return false
    sizeBytes += blockStarts.length * MAX_BLOCK_BYTES
  }
  return parts.length >= LEAST_JOINED && sizeBytes <= MOST_JOINED_BYTES
}

/** Splits the data into frames itself: Node's decoder stops after one, and Java states no content size. */
export function zstdFrames(engine: ZstdEngine): Codec {
  const { encodeInPool } = engine
  return {
    compress: (data) => [engine.encode(data)],
    compressInPool: encodeInPool && (async (data) => [await encodeInPool(data)]),
    decompressJoined(parts, maxBytes) {
      if (!isJoinable(parts)) return null
      joiningEngine ??= wasmZstdEngine()
      return decodeJoined(parts, maxBytes)
    },
    decompress(data, maxBytes) {
      const parts: Buffer[] = []
      let room = maxBytes
      let at = 0
      do {
        const skipped = skippableFrameEnd(data, at)
        if (skipped !== null) {
          at = skipped
          continue
        }
        const { bytes, atLeast, atMost, blockStarts } = measureFrame(data.subarray(at))
        if (atLeast > room) throw tooLarge(maxBytes)
        const part = engine.decode(data.subarray(at, at + bytes), Math.min(atMost, room), blockStarts)
        if (part === null)
          throw atMost > room ? tooLarge(maxBytes) : new Error('a frame is longer than it states')
        if (part.length > 0) parts.push(part)
        room -= part.length
        at += bytes
      } while (at < data.length)
      return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts)
    },
  }
}
