import type { CompressCallback, ZlibOptions } from 'node:zlib'
import { type Codec, skippableFrameEnd, tooLarge } from './codec.ts'
import { decodeWithZlib, encodeWithZlib } from './gzip.ts'
import { measureFrame, type ZstdEngine } from './zstd-frame.ts'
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
  if (!zstdCompress || !zstdCompressSync || !zstdDecompressSync) return wasmZstdEngine()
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

/** Splits the data into frames itself: Node's decoder stops after one, and Java states no content size. */
export function zstdFrames(engine: ZstdEngine): Codec {
  const { encodeInPool } = engine
  return {
    compress: (data) => [engine.encode(data)],
    compressInPool: encodeInPool && (async (data) => [await encodeInPool(data)]),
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
