import { type Codec, need, skippableFrameEnd, tooLarge } from './codec.ts'
import type { Lz4Blocks } from './lz4-block.ts'
import { decodeLoneBlocks, decodeLz4Block } from './lz4-decoder.ts'
import { xxhash32 } from './xxhash32.ts'

const MAGIC = 0x184d2204
/** What Java writes: version 1, independent blocks of 64 KiB, and the descriptor's checksum. */
const HEADER = Buffer.from('04224d18604082', 'hex')
const BLOCK_BYTES = 1 << 16
/** The same with blocks of 256 KiB. A full batch is then one block, which decodes without being copied. */
const LARGE_HEADER = Buffer.from('04224d186050fb', 'hex')
const LARGE_BLOCK_BYTES = 1 << 18
const END_MARK = Buffer.alloc(4)
const AROUND_BLOCK = { before: HEADER.length + 4, after: END_MARK.length }
const HISTORY_BYTES = 1 << 16
const STORED = 0x8000_0000
const MAX_EXPANSION = 255

const INDEPENDENT = 0x20
const BLOCK_CHECKSUMS = 0x10
const CONTENT_SIZE = 0x08
const CONTENT_CHECKSUM = 0x04
const DICTIONARY = 0x01

interface Descriptor {
  flags: number
  maxBlockBytes: number
  contentBytes: number | null
  end: number
}

const USUAL: Descriptor = { flags: 0x60, maxBlockBytes: BLOCK_BYTES, contentBytes: null, end: HEADER.length }

/** Writes the LZ4 frames that Java accepts, and reads any that need no external dictionary. Only writing calls `load`. */
export function lz4Frames(load: () => Lz4Blocks): Codec {
  let loaded: Lz4Blocks | undefined
  const blocks = (): Lz4Blocks => {
    loaded ??= load()
    return loaded
  }
  const inPool = async (data: Buffer, encode: (plain: Buffer) => Promise<Buffer>): Promise<Buffer[]> => {
    const parts: Buffer[] = []
    for (const plain of blocksOf(data)) parts.push(...blockParts(plain, await encode(plain)))
    return frameOf(data, parts)
  }
  return {
    compress: (data) =>
      frameOf(
        data,
        blocksOf(data).flatMap((plain) => blockParts(plain, blocks().encode(plain))),
      ),
    compressInPool(data) {
      const { encodeInPool } = blocks()
      return encodeInPool ? inPool(data, encodeInPool) : null
    },
    decompress(data, maxBytes) {
      const output = new Output(maxBytes)
      let at = 0
      do at = skippableFrameEnd(data, at) ?? readFrame(data, at, output)
      while (at < data.length)
      return output.finish()
    },
    decompressJoined: (frames, maxBytes) =>
      frames.every(isOneUsualBlock) ? decodeLoneBlocks(frames, AROUND_BLOCK, BLOCK_BYTES, maxBytes) : null,
  }
}

/** A small batch is nearly always Java's header, one compressed block and the end mark. */
function isOneUsualBlock(frame: Buffer): boolean {
  const { length } = frame
  const size = length - AROUND_BLOCK.before - AROUND_BLOCK.after
  if (size <= 0 || size > BLOCK_BYTES) return false
  for (let at = 0; at < HEADER.length; at++) if (frame[at] !== HEADER[at]) return false
  return frame.readInt32LE(HEADER.length) === size && frame.readInt32LE(length - END_MARK.length) === 0
}

function blocksOf(data: Buffer): Buffer[] {
  return Array.from({ length: Math.ceil(data.length / LARGE_BLOCK_BYTES) }, (_, index) =>
    data.subarray(index * LARGE_BLOCK_BYTES, (index + 1) * LARGE_BLOCK_BYTES),
  )
}

/** A block that did not shrink is stored as it is. */
function blockParts(plain: Buffer, encoded: Buffer): Buffer[] {
  const stored = encoded.length >= plain.length
  const size = Buffer.allocUnsafe(4)
  size.writeUInt32LE(stored ? plain.length + STORED : encoded.length)
  return [size, stored ? plain : encoded]
}

function frameOf(data: Buffer, parts: Buffer[]): Buffer[] {
  return [data.length > BLOCK_BYTES ? LARGE_HEADER : HEADER, ...parts, END_MARK]
}

function readDescriptor(data: Buffer, start: number): Descriptor {
  if (start === 0 && HEADER.every((byte, at) => data[at] === byte)) return USUAL
  if (data.readUInt32LE(start) !== MAGIC) throw new Error('it does not start with the magic of an LZ4 frame')
  need(data, start, HEADER.length, 'a frame header')
  const flags = data.readUInt8(start + 4)
  const sizeCode = data.readUInt8(start + 5) >> 4
  if (flags >> 6 !== 1) throw new Error(`frame version ${flags >> 6} is unknown`)
  if (sizeCode < 4 || sizeCode > 7) throw new Error(`block size code ${sizeCode} is unknown`)
  if (flags & DICTIONARY) throw new Error('the frame needs an external dictionary')
  const checksumAt = start + (flags & CONTENT_SIZE ? 14 : 6)
  need(data, checksumAt, 1, 'a frame header')
  if (((xxhash32(data.subarray(start + 4, checksumAt)) >>> 8) & 0xff) !== data[checksumAt]) {
    throw new Error('the checksum of the frame header is wrong')
  }
  return {
    flags,
    maxBlockBytes: 1 << (8 + 2 * sizeCode),
    contentBytes: flags & CONTENT_SIZE ? Number(data.readBigUInt64LE(start + 6)) : null,
    end: checksumAt + 1,
  }
}

function readFrame(data: Buffer, start: number, output: Output): number {
  const { flags, maxBlockBytes, contentBytes, end } = readDescriptor(data, start)
  output.checkRoom(contentBytes ?? 0)
  const frameStart = output.length
  let at = end
  const readWord = (what: string): number => {
    need(data, at, 4, what)
    at += 4
    return data.readUInt32LE(at - 4)
  }
  for (let word = readWord('a frame'); word !== 0; word = readWord('a frame')) {
    const size = word % STORED
    if (size > maxBlockBytes) throw new Error('a block is larger than its frame allows')
    need(data, at, size, 'a block')
    const block = data.subarray(at, at + size)
    at += size
    if (flags & BLOCK_CHECKSUMS && readWord('a checksum') !== xxhash32(block)) {
      throw new Error('the checksum of a block is wrong')
    }
    if (word >= STORED) {
      output.append(block)
      continue
    }
    output.settle()
    const history =
      flags & INDEPENDENT ? null : output.from(Math.max(frameStart, output.length - HISTORY_BYTES))
    const capacity = Math.min(maxBlockBytes, size * MAX_EXPANSION)
    output.append(decodeLz4Block(block, capacity, history))
  }
  if (contentBytes !== null && contentBytes !== output.length - frameStart) {
    throw new Error(`the frame states ${contentBytes} bytes and holds ${output.length - frameStart}`)
  }
  if (flags & CONTENT_CHECKSUM && readWord('a checksum') !== xxhash32(output.from(frameStart))) {
    throw new Error('the checksum of the content is wrong')
  }
  return at
}

/** Collects decoded blocks in reused memory, so that the result is allocated once. A lone block is copied only then. */
class Output {
  static readonly #shared = { bytes: Buffer.alloc(0), maxBytes: 4 << 20 }
  readonly #maxBytes: number
  #bytes = Output.#shared.bytes
  /** The last part, while it is still where the caller had it. */
  #loose: Buffer | null = null
  length = 0

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes
  }

  checkRoom(count: number): void {
    if (this.length + count > this.#maxBytes) throw tooLarge(this.#maxBytes)
  }

  /** Call `settle` before the part's memory changes. */
  append(part: Buffer): void {
    this.settle()
    this.checkRoom(part.length)
    this.#loose = part
    this.length += part.length
  }

  settle(): void {
    const part = this.#loose
    if (part === null) return
    const start = this.length - part.length
    if (this.length > this.#bytes.length) {
      const grown = Buffer.allocUnsafeSlow(Math.min(this.#maxBytes, 2 * this.length))
      this.#bytes.copy(grown, 0, 0, start)
      this.#bytes = grown
      if (grown.length <= Output.#shared.maxBytes) Output.#shared.bytes = grown
    }
    this.#bytes.set(part, start)
    this.#loose = null
  }

  from(start: number): Buffer {
    this.settle()
    return this.#bytes.subarray(start, this.length)
  }

  finish(): Buffer {
    const result = Buffer.allocUnsafe(this.length)
    result.set(this.#loose?.length === this.length ? this.#loose : this.from(0))
    return result
  }
}
