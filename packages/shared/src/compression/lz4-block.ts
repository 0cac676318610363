import { nativeLibrary } from '../libraries/load-library.ts'

/** Makes raw LZ4 blocks, without the frame. */
export interface Lz4Blocks {
  encode(data: Buffer): Buffer
  encodeInPool?(data: Buffer): Promise<Buffer>
}

interface NativeLz4 {
  compress(data: Buffer): Promise<Buffer>
  compressSync(data: Buffer): Buffer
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
  // The library prefixes a block with its decoded size.
  return {
    encode: (data) => native.compressSync(data).subarray(4),
    encodeInPool: async (data) => (await native.compress(data)).subarray(4),
  }
}

/** The fallback for a platform that has no native binary. */
export const portableLz4Blocks: Lz4Blocks = { encode }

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
