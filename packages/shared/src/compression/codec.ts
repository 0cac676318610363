import type { Joined } from './joined.ts'

/** One compression format, with the framing that Kafka clients put around it. */
export interface Codec {
  /** The output in parts, so that it is copied only once. A part may be a view into `data`. */
  compress(data: Buffer): Buffer[]
  /** The same in Node's thread pool, where the library can. `data` must not change until it settles. */
  compressInPool?(data: Buffer): Promise<Buffer[]> | null
  decompress(data: Buffer, maxBytes: number): Buffer
  /** Decodes several inputs in one call, where that is quicker. Null leaves them to `decompress`. */
  decompressJoined?(parts: readonly Buffer[], maxBytes: number): Joined | null
}

export function tooLarge(maxBytes: number): Error {
  return new RangeError(`it expands past the limit of ${maxBytes} bytes`)
}

/** Throws unless `data` holds `count` more bytes at `at`. */
export function need(data: Buffer, at: number, count: number, what: string): void {
  if (at + count > data.length) throw new Error(`it ends inside ${what}`)
}

/** The end of the skippable frame at `at`, or `null` if there is none. LZ4 and zstd share this frame. */
export function skippableFrameEnd(data: Buffer, at: number): number | null {
  need(data, at, 4, 'a frame header')
  if (data.readUInt32LE(at) >>> 4 !== 0x184d2a5) return null
  need(data, at, 8, 'a skippable frame')
  const size = 8 + data.readUInt32LE(at + 4)
  need(data, at, size, 'a skippable frame')
  return at + size
}
