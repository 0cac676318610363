import { need } from './codec.ts'

/** Encodes and decodes single zstd frames. */
export interface ZstdEngine {
  encode(data: Buffer): Buffer
  encodeInPool?(data: Buffer): Promise<Buffer>
  /** Returns `null` if the frame holds more than `capacity` bytes. */
  decode(frame: Buffer, capacity: number, blockStarts: readonly number[]): Buffer | null
}

interface FrameMeasures {
  bytes: number
  blockStarts: number[]
  /** The bounds of the decoded size. */
  atLeast: number
  atMost: number
}

const MAGIC = 0xfd2fb528
export const MAX_BLOCK_BYTES = 1 << 17
const RLE_BLOCK = 1
const COMPRESSED_BLOCK = 2
const HAS_CHECKSUM = 4
/** States no size and no checksum, and has a window of 128 MiB, the largest that libzstd accepts. */
const OPEN_HEADER = Buffer.from('28b52ffd0088', 'hex')
const EMPTY_LAST_BLOCK = Buffer.from([1, 0, 0])

/** Walks a frame's block headers, to find its end and bound its decoded size without decoding. */
export function measureFrame(data: Buffer): FrameMeasures {
  if (data.readUInt32LE(0) !== MAGIC) throw new Error('it does not start with the magic of a zstd frame')
  need(data, 0, 5, 'a frame header')
  const flags = data.readUInt8(4)
  const singleSegment = (flags >> 5) & 1
  const sizeBytes = flags >> 6 === 0 ? singleSegment : 1 << (flags >> 6)
  let at = 6 - singleSegment + ((1 << (flags & 3)) >> 1)
  need(data, at, sizeBytes, 'a frame header')
  const stated = readContentSize(data, at, sizeBytes)
  at += sizeBytes
  const blockStarts: number[] = []
  let atLeast = 0
  let atMost = 0
  for (let last = false; !last; ) {
    need(data, at, 3, 'a frame')
    blockStarts.push(at)
    const header = data.readUIntLE(at, 3)
    const type = (header >> 1) & 3
    const size = header >> 3
    last = (header & 1) === 1
    if (size > MAX_BLOCK_BYTES) throw new Error(`a block has ${size} bytes, which zstd does not allow`)
    if (type !== COMPRESSED_BLOCK) atLeast += size
    atMost += type === COMPRESSED_BLOCK ? MAX_BLOCK_BYTES : size
    at += 3 + (type === RLE_BLOCK ? 1 : size)
  }
  const bytes = at + (flags & HAS_CHECKSUM ? 4 : 0)
  need(data, bytes, 0, 'a frame')
  if (stated === null) return { bytes, blockStarts, atLeast, atMost }
  if (stated < atLeast || stated > atMost)
    throw new Error('a frame states a size that its blocks cannot have')
  return { bytes, blockStarts, atLeast: stated, atMost: stated }
}

function readContentSize(data: Buffer, at: number, bytes: number): number | null {
  if (bytes === 0) return null
  if (bytes === 8) return Number(data.readBigUInt64LE(at))
  return data.readUIntLE(at, bytes) + (bytes === 2 ? 256 : 0)
}

/** A whole frame that holds only the first `count` blocks of a longer one. */
export function startOfFrame(frame: Buffer, blockStarts: readonly number[], count: number): Buffer {
  return Buffer.concat([OPEN_HEADER, frame.subarray(blockStarts[0], blockStarts[count]), EMPTY_LAST_BLOCK])
}
