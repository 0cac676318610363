// Shrinks data to some 300 bytes that have the same CRC-32C, with nothing but exclusive-or on 16 bytes at a time.
//
// x^290 + x^136 + x^113 + x^107 + x^32 + 1 is a multiple of the CRC's polynomial, and so is its eighth power. A byte
// may therefore be cleared, if it is added to the bytes that lie 154, 177, 183, 258 and 290 places after it.
import { CRC_FOLD_CODE } from './crc-fold-code.ts'

interface Folder {
  memory: { buffer: ArrayBuffer }
  fold(history: number, at: number, end: number): void
}

declare const WebAssembly: {
  Module: new (code: Buffer) => object
  Instance: new (module: object) => { exports: Folder }
}

const REACH = 290
const STEP = 32
/** Where in the memory a slice is worked on. It fits the first-level cache, and the history lies just before it. */
const SLICE = { at: 512, bytes: 16_384 }
const HISTORY_AT = SLICE.at - REACH
const REST_AT = SLICE.at + SLICE.bytes

/** The CRC of `data`, which has more than 322 bytes, by way of `finish`. Null where WebAssembly has no vectors. */
export function foldingCrc(
  finish: (view: DataView, start: number, end: number) => number,
): ((data: Uint8Array) => number) | null {
  let folder: Folder
  try {
    folder = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(CRC_FOLD_CODE, 'base64'))).exports
  } catch {
    return null
  }
  const { fold, memory } = folder
  const [bytes, view] = [new Uint8Array(memory.buffer), new DataView(memory.buffer)]
  // A CRC begins by inverting four bytes. That is done here for the data, and undone for what `finish` gets.
  const invert = (at: number): void => view.setInt32(at, ~view.getInt32(at))
  return ({ buffer, byteOffset, length }) => {
    const restBytes = REACH + ((length - REACH) % STEP)
    const cleared = length - restBytes
    bytes.fill(0, HISTORY_AT, SLICE.at)
    for (let at = 0; at < cleared; at += SLICE.bytes) {
      const count = Math.min(SLICE.bytes, cleared - at)
      bytes.set(new Uint8Array(buffer, byteOffset + at, count), SLICE.at)
      if (at === 0) invert(SLICE.at)
      fold(HISTORY_AT, SLICE.at, SLICE.at + count)
      bytes.copyWithin(HISTORY_AT, HISTORY_AT + count, SLICE.at + count)
    }
    // The bytes that stay are not added to later ones.
    bytes.fill(0, SLICE.at, SLICE.at + REACH + STEP)
    bytes.set(new Uint8Array(buffer, byteOffset + cleared, restBytes), REST_AT)
    fold(HISTORY_AT, REST_AT, REST_AT + restBytes)
    invert(REST_AT)
    return finish(view, REST_AT, REST_AT + restBytes)
  }
}
