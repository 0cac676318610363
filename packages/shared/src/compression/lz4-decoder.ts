// LZ4 blocks are decoded in WebAssembly. A native library returns new memory outside V8's heap for each block, and
// a stream of those brings on full collections.
import type { Joined } from './joined.ts'
import { LZ4_DECODER_CODE } from './lz4-decoder-code.ts'

interface Decoder {
  memory: { buffer: ArrayBuffer; grow(pages: number): void }
  decode(start: number, end: number, floor: number, outputStart: number, outputEnd: number): number
}

declare const WebAssembly: {
  Module: new (code: Buffer) => object
  Instance: new (module: object) => { exports: Decoder }
}

const PAGE_BYTES = 65_536
const SPARE_BYTES = 64
const PROBLEMS = [
  'it ends inside a block',
  'a block expands past its stated maximum',
  'a reference points outside the data',
]

let decoder: Decoder | undefined
let memory: Buffer = Buffer.alloc(0)

function withRoom(bytes: number): Decoder {
  decoder ??= new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(LZ4_DECODER_CODE, 'base64')))
    .exports
  const neededBytes = bytes + SPARE_BYTES
  if (neededBytes > memory.length) {
    decoder.memory.grow(Math.max(0, Math.ceil((neededBytes - decoder.memory.buffer.byteLength) / PAGE_BYTES)))
    memory = Buffer.from(decoder.memory.buffer)
  }
  return decoder
}

/** Decodes at most `capacity` bytes, into memory that the next call overwrites. References may reach into `history`. */
export function decodeLz4Block(block: Buffer, capacity: number, history: Buffer | null): Buffer {
  const floor = block.length
  const start = floor + (history?.length ?? 0)
  const { decode } = withRoom(start + capacity)
  memory.set(block)
  if (history !== null) memory.set(history, floor)
  const end = decode(0, block.length, floor, start, start + capacity)
  if (end < 0) throw new Error(PROBLEMS[-end - 1])
  return memory.subarray(start, end)
}

/**
 * Decodes the one block of each frame, which lies between `margins`, and puts the outputs side by side in new memory.
 * Returns null if a block is malformed or expands past `maxBlockBytes`, or all of them past `maxBytes`.
 */
export function decodeLoneBlocks(
  frames: readonly Buffer[],
  margins: { readonly before: number; readonly after: number },
  maxBlockBytes: number,
  maxBytes: number,
): Joined | null {
  const first = frames.reduce((most, { length }) => Math.max(most, length), 0)
  const limit = first + Math.min(maxBytes, frames.length * maxBlockBytes)
  const { decode } = withRoom(limit)
  const bounds: number[] = []
  let start = first
  for (const frame of frames) {
    memory.set(frame)
    const end = decode(
      margins.before,
      frame.length - margins.after,
      start,
      start,
      Math.min(limit, start + maxBlockBytes),
    )
    if (end < 0) return null
    bounds.push(start - first, end - first)
    start = end
  }
  const data = Buffer.allocUnsafe(start - first)
  memory.copy(data, 0, first, start)
  return { data, bounds }
}
