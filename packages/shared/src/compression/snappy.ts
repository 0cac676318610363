import { loadLibrary, nativeLibrary } from '../libraries/load-library.ts'
import snappyjs from '../libraries/snappyjs.cjs'
import { type Codec, need, tooLarge } from './codec.ts'

/** Raw snappy: a varint of the decoded length, then literals and back-references. */
export interface SnappyBlocks {
  compress?(data: Buffer): Promise<Buffer>
  compressSync(data: Buffer): Buffer
  uncompressSync(block: Buffer): Buffer
}

/** The xerial magic, then its version and the oldest version that can read it. */
const XERIAL_HEADER = Buffer.from('82534e41505059000000000100000001', 'hex')
const XERIAL_MAGIC_BYTES = 8
/** The densest element is a three-byte reference to 64 bytes. */
const MAX_EXPANSION = 22

export function portableSnappyBlocks(): SnappyBlocks {
  const { compress } = loadLibrary<{ compress(data: Buffer): Buffer }>(snappyjs, 'Snappy compression')
  return { compressSync: compress, uncompressSync: decodeBlock }
}

export function loadSnappyBlocks(): SnappyBlocks {
  return nativeLibrary<SnappyBlocks>('snappy') ?? portableSnappyBlocks()
}

/** Writes Java's xerial framing, and reads both that and the raw block that other clients write. */
export function snappyStreams(blocks: SnappyBlocks): Codec {
  const { compress } = blocks
  return {
    compress: (data) => xerialStream(blocks.compressSync(data)),
    compressInPool: compress && (async (data) => xerialStream(await compress(data))),
    decompress(data, maxBytes) {
      const block = isXerial(data, 0) ? joinBlocks(xerialBlocks(data), maxBytes) : data
      if (readPreamble(block).decodedBytes > maxBytes) throw tooLarge(maxBytes)
      return blocks.uncompressSync(block)
    },
  }
}

function xerialStream(block: Buffer): Buffer[] {
  const length = Buffer.allocUnsafe(4)
  length.writeUInt32BE(block.length)
  return [XERIAL_HEADER, length, block]
}

function isXerial(data: Buffer, at: number): boolean {
  const end = at + XERIAL_MAGIC_BYTES
  return (
    data[at] === 0x82 &&
    end <= data.length &&
    data.compare(XERIAL_HEADER, 0, XERIAL_MAGIC_BYTES, at, end) === 0
  )
}

function xerialBlocks(data: Buffer): Buffer[] {
  const found: Buffer[] = []
  for (let at = 0; at < data.length; ) {
    // Streams may be concatenated, so a header can stand wherever a block can.
    if (isXerial(data, at)) {
      need(data, at, XERIAL_HEADER.length, 'the xerial header')
      at += XERIAL_HEADER.length
      continue
    }
    need(data, at, 4, 'a block length')
    const size = data.readUInt32BE(at)
    at += 4
    need(data, at, size, 'a block')
    const block = data.subarray(at, at + size)
    if (size !== 1 || block[0] !== 0) found.push(block)
    at += size
  }
  return found
}

function readPreamble(block: Buffer): { decodedBytes: number; preambleBytes: number } {
  let decodedBytes = 0
  for (let at = 0; at < 5; at++) {
    need(block, at, 1, 'the length of a block')
    const byte = block[at] as number
    decodedBytes += (byte & 0x7f) * 2 ** (7 * at)
    if (byte >= 0x80) continue
    if (decodedBytes > block.length * MAX_EXPANSION) break
    return { decodedBytes, preambleBytes: at + 1 }
  }
  throw new Error('a block states an impossible length')
}

/**
 * References are relative, so the elements of several blocks under one preamble are a valid block.
 * Joining them first copies the compressed bytes instead of the output, and decodes in one call.
 */
function joinBlocks(blocks: Buffer[], maxBytes: number): Buffer {
  if (blocks.length === 1) return blocks[0] as Buffer
  let total = 0
  const elements = blocks.map((block) => {
    const { decodedBytes, preambleBytes } = readPreamble(block)
    total += decodedBytes
    if (total > maxBytes) throw tooLarge(maxBytes)
    return block.subarray(preambleBytes)
  })
  const preamble: number[] = []
  for (; total >= 0x80; total = Math.floor(total / 0x80)) preamble.push(0x80 | (total % 0x80))
  return Buffer.concat([Buffer.from([...preamble, total]), ...elements])
}

/** snappyjs's decoder pads a short block with zeros and drops the excess of a long one; this refuses both. */
function decodeBlock(block: Buffer): Buffer {
  const { decodedBytes, preambleBytes } = readPreamble(block)
  const output = Buffer.allocUnsafe(decodedBytes)
  let written = 0
  let at = preambleBytes
  const readNumber = (bytes: number): number => {
    need(block, at, bytes, 'an element')
    at += bytes
    return block.readUIntLE(at - bytes, bytes)
  }
  while (at < block.length) {
    const tag = block[at++] as number
    const kind = tag & 3
    let length = (tag >> 2) + 1
    if (kind === 0 && length > 60) length = readNumber(length - 60) + 1
    if (kind === 1) length = ((tag >> 2) & 7) + 4
    if (written + length > decodedBytes) throw new Error('a block is longer than it states')
    if (kind === 0) {
      need(block, at, length, 'a literal')
      for (const end = at + length; at < end; ) output[written++] = block[at++] as number
      continue
    }
    const distance = kind === 1 ? ((tag >> 5) << 8) | readNumber(1) : readNumber(kind === 2 ? 2 : 4)
    if (distance === 0 || distance > written) throw new Error('a reference points outside the data')
    for (const end = written + length; written < end; written++)
      output[written] = output[written - distance] as number
  }
  if (written < decodedBytes) throw new Error('a block is shorter than it states')
  return output
}
