import { nativeLibrary } from '../libraries/load-library.ts'
import { need } from './codec.ts'

/** Raw LZ4 blocks, without the frame. */
export interface Lz4Blocks {
  encode(data: Buffer): Buffer
  encodeInPool?(data: Buffer): Promise<Buffer>
  /** Decodes at most `capacity` bytes. References may reach back into `history`. */
  decode(block: Buffer, capacity: number, history: Buffer | null): Buffer
}

interface NativeLz4 {
  compress(data: Buffer): Promise<Buffer>
  compressSync(data: Buffer): Buffer
  uncompressSync(data: Buffer, dictionary: Buffer | null): Buffer
}

const MIN_MATCH = 4
const MAX_DISTANCE = 0xffff
// The format ends a block with five literals, and starts no match in its last twelve bytes.
const LAST_LITERALS = 5
const MATCH_MARGIN = 12
const HASH_BITS = 13

/** The library's block functions run two to three times as fast as its frame functions. */
export function loadLz4Blocks(): Lz4Blocks {
  const native = nativeLibrary<NativeLz4>('lz4-napi')
  if (native === null) return portableLz4Blocks
  // The library prefixes a block with its decoded size, for which an upper bound will do.
  let prefixed = Buffer.allocUnsafeSlow(1 << 17)
  return {
    encode: (data) => native.compressSync(data).subarray(4),
    encodeInPool: async (data) => (await native.compress(data)).subarray(4),
    decode(block, capacity, history) {
      if (prefixed.length < block.length + 4) prefixed = Buffer.allocUnsafeSlow(block.length + 4)
      prefixed.writeUInt32LE(capacity)
      prefixed.set(block, 4)
      return native.uncompressSync(prefixed.subarray(0, block.length + 4), history)
    },
  }
}

/** The fallback for a platform that has no native binary. */
export const portableLz4Blocks: Lz4Blocks = { encode, decode }

function encode(data: Buffer): Buffer {
  const output = Buffer.allocUnsafe(data.length + Math.ceil(data.length / 255) + 16)
  const lastSeen = new Int32Array(1 << HASH_BITS)
  let written = 0
  let anchor = 0
  const writeExtension = (length: number): void => {
    if (length < 15) return
    let rest = length - 15
    for (; rest >= 255; rest -= 255) output[written++] = 255
    output[written++] = rest
  }
  const writeLiterals = (end: number, extraMatch: number): void => {
    output[written++] = (Math.min(end - anchor, 15) << 4) | Math.min(extraMatch, 15)
    writeExtension(end - anchor)
    while (anchor < end) output[written++] = data[anchor++] as number
  }
  for (let at = 1; at < data.length - MATCH_MARGIN; ) {
    const word = data.readInt32LE(at)
    const slot = Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS)
    const earlier = lastSeen[slot] as number
    lastSeen[slot] = at
    if (at - earlier > MAX_DISTANCE || data.readInt32LE(earlier) !== word) {
      // The stride grows while nothing matches, so incompressible data passes quickly.
      at += 1 + ((at - anchor) >> 6)
      continue
    }
    let length = MIN_MATCH
    while (at + length < data.length - LAST_LITERALS && data[earlier + length] === data[at + length]) length++
    writeLiterals(at, length - MIN_MATCH)
    written = output.writeUInt16LE(at - earlier, written)
    writeExtension(length - MIN_MATCH)
    at += length
    anchor = at
  }
  writeLiterals(data.length, 0)
  return output.subarray(0, written)
}

function decode(block: Buffer, capacity: number, history: Buffer | null): Buffer {
  const start = history?.length ?? 0
  const output = Buffer.allocUnsafe(start + capacity)
  history?.copy(output)
  let written = start
  let at = 0
  const readLength = (nibble: number, base: number): number => {
    let length = nibble + base
    for (let more = nibble === 15; more; ) {
      need(block, at, 1, 'a length')
      const byte = block[at++] as number
      length += byte
      more = byte === 255
    }
    if (written + length > output.length) throw new Error('a block expands past its stated maximum')
    return length
  }
  for (;;) {
    need(block, at, 1, 'a block')
    const token = block[at++] as number
    const literals = readLength(token >> 4, 0)
    need(block, at, literals, 'a literal')
    for (const end = at + literals; at < end; ) output[written++] = block[at++] as number
    if (at === block.length) return output.subarray(start, written)
    need(block, at, 2, 'a reference')
    const distance = block.readUInt16LE(at)
    at += 2
    if (distance === 0 || distance > written) throw new Error('a reference points outside the data')
    const end = written + readLength(token & 15, MIN_MATCH)
    for (; written < end; written++) output[written] = output[written - distance] as number
  }
}
