// Runs the libzstd build of @bokuweb/zstd-wasm without its JavaScript wrapper, which starts
// asynchronously, shares one instance with the application and never gives memory back.
// The one-letter names are that build's own, so package.json pins its exact version.
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { library } from './codec.ts'
import type { ZstdEngine } from './zstd.ts'

type Call = (...numbers: number[]) => number
interface Memory {
  buffer: ArrayBuffer
  grow(pages: number): number
}
type Exports = { f: Memory } & Record<'g' | 'i' | 'j' | 'l' | 'n' | 'q' | 's' | 't', Call>

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object
  Instance: new (module: object, imports: object) => { exports: Exports }
}

interface Libzstd {
  memory: Memory
  malloc: Call
  free: Call
  compressBound: Call
  compress: Call
  decompress: Call
}

const LEVEL = 3
const PAGE_BYTES = 1 << 16
const MAX_KEPT_BYTES = 32 << 20
const MAX_ALLOCATION_BYTES = 2 ** 31 - 1
const DESTINATION_TOO_SMALL = 70
const REASONS: Record<number, string> = {
  14: 'the frame uses an unsupported parameter',
  16: 'the window of the frame is too large',
  22: 'the checksum of the content is wrong',
  32: 'the frame needs an external dictionary',
  64: 'libzstd is out of memory',
}

function instantiate(module: object): Libzstd {
  const abort = (): never => {
    throw new Error('libzstd aborted')
  }
  const resizeHeap = (bytes: number): number => {
    try {
      wasm.f.grow(Math.ceil(((bytes >>> 0) - wasm.f.buffer.byteLength) / PAGE_BYTES))
      return 1
    } catch {
      return 0
    }
  }
  const imports = { a: { a: abort, b: abort, c: abort, d: abort, e: resizeHeap } }
  const wasm: Exports = new WebAssembly.Instance(module, imports).exports
  wasm.g()
  const encoder = wasm.j()
  const decoder = wasm.n()
  return {
    memory: wasm.f,
    malloc: wasm.s,
    free: wasm.t,
    compressBound: wasm.i,
    // Only the dictionary variants take a context to reuse; the dictionary here is empty.
    compress: (target, capacity, source, size) =>
      wasm.l(encoder, target, capacity, source, size, 0, 0, LEVEL),
    decompress: (target, capacity, source, size) => wasm.q(decoder, target, capacity, source, size, 0, 0),
  }
}

export function wasmZstdEngine(): ZstdEngine {
  const binary = join(dirname(library.resolve('@bokuweb/zstd-wasm')), 'zstd.wasm')
  const module = new WebAssembly.Module(readFileSync(binary))
  let kept: Libzstd | null = null

  function run(
    operation: 'compress' | 'decompress',
    input: Buffer,
    room: (zstd: Libzstd) => number,
  ): Buffer | null {
    const zstd = kept ?? instantiate(module)
    // An instance that traps or grows large is dropped, since its memory cannot shrink.
    kept = null
    const capacity = room(zstd)
    const size = input.length + capacity + 1
    const source = size > MAX_ALLOCATION_BYTES ? 0 : zstd.malloc(size)
    if (source === 0) throw new Error(`libzstd cannot allocate ${size} bytes`)
    const target = source + input.length
    new Uint8Array(zstd.memory.buffer).set(input, source)
    const result = zstd[operation](target, capacity, source, input.length)
    const output = result < 0 ? null : Buffer.from(new Uint8Array(zstd.memory.buffer, target, result))
    zstd.free(source)
    if (zstd.memory.buffer.byteLength <= MAX_KEPT_BYTES) kept = zstd
    if (result >= 0 || -result === DESTINATION_TOO_SMALL) return output
    throw new Error(REASONS[-result] ?? `the frame is corrupt (libzstd error ${-result})`)
  }

  return {
    // The bound is the worst case, so the output always fits.
    encode: (data) => run('compress', data, (zstd) => zstd.compressBound(data.length)) as Buffer,
    decode: (frame, capacity) => run('decompress', frame, () => capacity),
  }
}
