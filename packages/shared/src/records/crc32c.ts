import { nativeLibrary } from '../libraries/load-library.ts'

/** Below this size a call into the native library costs more than it saves. */
const NATIVE_FROM_BYTES = 128

type Checksum = (data: Uint8Array) => number

const table = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0x82f63b78 : crc >>> 1
  return crc
})

let large: Checksum | undefined

/** CRC-32C (Castagnoli) as an unsigned number. */
export function crc32c(data: Uint8Array): number {
  if (data.length < NATIVE_FROM_BYTES) return portableCrc32c(data)
  large ??= nativeLibrary<{ crc32c: Checksum }>('@node-rs/crc32')?.crc32c ?? portableCrc32c
  return large(data)
}

export function portableCrc32c(data: Uint8Array): number {
  let crc = -1
  for (let at = 0; at < data.length; at++)
    crc = (table[(crc ^ (data[at] as number)) & 0xff] as number) ^ (crc >>> 8)
  return ~crc >>> 0
}
