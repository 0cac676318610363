import { foldingCrc } from './crc-fold.ts'

/** Below this size folding costs more than it saves. */
export const FOLD_CRC_FROM_BYTES = 1024

type Checksum = (data: Uint8Array) => number

/** Eight tables. Table `n` gives what a byte adds when `n` more follow it, so that eight are taken in one step. */
const tables = new Int32Array(8 * 256)
for (let index = 0; index < tables.length; index++) {
  let crc = index < 256 ? index : (tables[index - 256] as number)
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0x82f63b78 : crc >>> 1
  tables[index] = crc
}

let large: Checksum | undefined

/** CRC-32C (Castagnoli) as an unsigned number. */
export function crc32c(data: Uint8Array): number {
  if (data.length < FOLD_CRC_FROM_BYTES) return portableCrc32c(data)
  large ??= foldingCrc(crc32cWithin) ?? portableCrc32c
  return large(data)
}

export function portableCrc32c(data: Uint8Array): number {
  return crc32cWithin(new DataView(data.buffer, data.byteOffset, data.length), 0, data.length)
}

export function crc32cWithin(view: DataView, start: number, end: number): number {
  let crc = -1
  let at = start
  for (; at + 8 <= end; at += 8) {
    const low = crc ^ view.getInt32(at, true)
    const high = view.getInt32(at + 4, true)
    crc =
      (tables[0x700 + (low & 0xff)] as number) ^
      (tables[0x600 + ((low >>> 8) & 0xff)] as number) ^
      (tables[0x500 + ((low >>> 16) & 0xff)] as number) ^
      (tables[0x400 + (low >>> 24)] as number) ^
      (tables[0x300 + (high & 0xff)] as number) ^
      (tables[0x200 + ((high >>> 8) & 0xff)] as number) ^
      (tables[0x100 + ((high >>> 16) & 0xff)] as number) ^
      (tables[high >>> 24] as number)
  }
  for (; at < end; at++) crc = (tables[(crc ^ view.getUint8(at)) & 0xff] as number) ^ (crc >>> 8)
  return ~crc >>> 0
}
