import type { CompressCallback, ZlibOptions } from 'node:zlib'
import { type Codec, library, need, skippableFrameEnd, tooLarge } from './codec.ts'
import { decodeWithZlib, encodeWithZlib } from './gzip.ts'
import { wasmZstdEngine } from './zstd-wasm.ts'

/** Encodes and decodes single zstd frames. */
export interface ZstdEngine {
  encode(data: Buffer): Buffer
  encodeInPool?(data: Buffer): Promise<Buffer>
  /** Returns `null` if the frame holds more than `capacity` bytes. */
  decode(frame: Buffer, capacity: number): Buffer | null
}

interface ZlibZstd {
  zstdCompress(data: Buffer, options: { pledgedSrcSize: number }, done: CompressCallback): void
  zstdCompressSync(data: Buffer, options: { pledgedSrcSize: number }): Buffer
  zstdDecompressSync(data: Buffer, options: ZlibOptions): Buffer
}

const MAGIC = 0xfd2fb528
const MAX_BLOCK_BYTES = 1 << 17
const RLE_BLOCK = 1
const COMPRESSED_BLOCK = 2

/** Node's own zstd from 22.15 on, and WebAssembly before that. */
export function loadZstdEngine(): ZstdEngine {
  const { zstdCompress, zstdCompressSync, zstdDecompressSync } = library('node:zlib') as Partial<ZlibZstd>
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
        const { end, atLeast, atMost } = measureFrame(data, at)
        if (atLeast > room) throw tooLarge(maxBytes)
        const part = engine.decode(data.subarray(at, end), Math.min(atMost, room))
        if (part === null)
          throw atMost > room ? tooLarge(maxBytes) : new Error('a frame is longer than it states')
        if (part.length > 0) parts.push(part)
        room -= part.length
        at = end
      } while (at < data.length)
      return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts)
    },
  }
}

/** Walks a frame's block headers, to find its end and bound its decoded size without decoding. */
function measureFrame(data: Buffer, start: number): { end: number; atLeast: number; atMost: number } {
  if (data.readUInt32LE(start) !== MAGIC) throw new Error('it does not start with the magic of a zstd frame')
  need(data, start, 5, 'a frame header')
  const flags = data.readUInt8(start + 4)
  const singleSegment = (flags >> 5) & 1
  const sizeBytes = flags >> 6 === 0 ? singleSegment : 1 << (flags >> 6)
  let at = start + 6 - singleSegment + ((1 << (flags & 3)) >> 1)
  need(data, at, sizeBytes, 'a frame header')
  const stated = readContentSize(data, at, sizeBytes)
  at += sizeBytes
  let atLeast = 0
  let atMost = 0
  for (let last = false; !last; ) {
    need(data, at, 3, 'a frame')
    const header = data.readUIntLE(at, 3)
    const type = (header >> 1) & 3
    const size = header >> 3
    last = (header & 1) === 1
    if (type !== COMPRESSED_BLOCK) atLeast += size
    atMost += type === COMPRESSED_BLOCK ? MAX_BLOCK_BYTES : size
    at += 3 + (type === RLE_BLOCK ? 1 : size)
  }
  const end = at + (flags & 4 ? 4 : 0)
  need(data, end, 0, 'a frame')
  if (stated === null) return { end, atLeast, atMost }
  if (stated < atLeast || stated > atMost)
    throw new Error('a frame states a size that its blocks cannot have')
  return { end, atLeast: stated, atMost: stated }
}

function readContentSize(data: Buffer, at: number, bytes: number): number | null {
  if (bytes === 0) return null
  if (bytes === 8) return Number(data.readBigUInt64LE(at))
  return data.readUIntLE(at, bytes) + (bytes === 2 ? 256 : 0)
}
