// LZ4 blocks are decoded in WebAssembly. A native library returns new memory outside V8's heap for each block, and
// a stream of those brings on full collections.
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

/** Decodes at most `capacity` bytes, into memory that the next call overwrites. References may reach into `history`. */
export function decodeLz4Block(block: Buffer, capacity: number, history: Buffer | null): Buffer {
  decoder ??= new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(LZ4_DECODER_CODE, 'base64')))
    .exports
  const floor = block.length
  const start = floor + (history?.length ?? 0)
  const neededBytes = start + capacity + SPARE_BYTES
  if (neededBytes > memory.length) {
    decoder.memory.grow(Math.max(0, Math.ceil((neededBytes - decoder.memory.buffer.byteLength) / PAGE_BYTES)))
    memory = Buffer.from(decoder.memory.buffer)
  }
  memory.set(block)
  if (history !== null) memory.set(history, floor)
  const end = decoder.decode(0, block.length, floor, start, start + capacity)
  if (end < 0) throw new Error(PROBLEMS[-end - 1])
  return memory.subarray(start, end)
}
