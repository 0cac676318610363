// zstd where Node has none. Of the WebAssembly builds of libzstd, this one starts synchronously, as decoding a batch must.
import { loadLibrary } from '../libraries/load-library.ts'
import { copyOfLibzstd, type Libzstd } from './zstd-copy.ts'
import { MAX_BLOCK_BYTES, startOfFrame, type ZstdEngine } from './zstd-frame.ts'

const LEVEL = 3
const MAX_KEPT_BYTES = 8 << 20
const MIN_TRIAL_BYTES = 16 << 20
const MAX_TRIALS = 8

export function wasmZstdEngine(): ZstdEngine {
  const load = (): Libzstd =>
    loadLibrary({ name: '@dweb-browser/zstd-wasm', load: copyOfLibzstd }, 'Before Node 22.15, zstd')
  let kept: Libzstd | null = load()

  function run(input: Buffer, operation: (zstd: Libzstd) => Uint8Array): Buffer {
    const zstd = kept ?? load()
    // A copy that traps or grows large is dropped, since its memory cannot shrink.
    kept = null
    const output = operation(zstd)
    if (input.length + output.length <= MAX_KEPT_BYTES) kept = zstd
    return Buffer.from(output.buffer, output.byteOffset, output.length)
  }

  const decode = (frame: Buffer): Buffer =>
    run(frame, (zstd) => {
      try {
        return zstd.decompress(frame)
      } catch (cause) {
        throw new Error('a frame is corrupt, or fails its checksum', { cause })
      }
    })

  return {
    encode: (data) => run(data, (zstd) => zstd.compress(data, LEVEL)),
    decode(frame, capacity, blockStarts) {
      // The library takes no limit, so a frame that could hold far too much is first tried in growing parts.
      const step = Math.ceil(Math.max(capacity, MIN_TRIAL_BYTES) / MAX_BLOCK_BYTES) + 1
      for (let blocks = step; blocks < blockStarts.length; blocks += step) {
        if (blocks > step * MAX_TRIALS) throw new Error(`a frame has more than ${blocks} blocks`)
        if (decode(startOfFrame(frame, blockStarts, blocks)).length > capacity) return null
      }
      const output = decode(frame)
      return output.length > capacity ? null : output
    },
  }
}
