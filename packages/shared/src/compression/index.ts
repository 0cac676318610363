import { KafkaError, messageOf } from '../errors/kafka-error.ts'
import type { Codec } from './codec.ts'
import { gzip } from './gzip.ts'
import type { Joined } from './joined.ts'
import { loadLz4Blocks } from './lz4-block.ts'
import { lz4Frames } from './lz4-frame.ts'
import { loadSnappyBlocks, snappyStreams } from './snappy.ts'
import { loadZstdEngine, zstdFrames } from './zstd.ts'

export type { Joined }

/** How the records of a batch are compressed. */
export type Compression = 'none' | 'gzip' | 'snappy' | 'lz4' | 'zstd'

/** Every compression, at the index of its id in a batch's attributes. */
export const COMPRESSIONS: readonly Compression[] = ['none', 'gzip', 'snappy', 'lz4', 'zstd']

const loaders: Record<Compression, () => Codec> = {
  none: () => ({ compress: (data) => [data], decompress: (data) => data }),
  gzip: () => gzip,
  snappy: () => snappyStreams(loadSnappyBlocks()),
  lz4: () => lz4Frames(loadLz4Blocks),
  zstd: () => zstdFrames(loadZstdEngine()),
}
const loaded = new Map<Compression, Codec>()

function codecFor(compression: Compression): Codec {
  let codec = loaded.get(compression)
  if (codec === undefined) {
    if (!COMPRESSIONS.includes(compression)) throw new Error(`it is not one of ${COMPRESSIONS.join(', ')}`)
    codec = loaders[compression]()
    loaded.set(compression, codec)
  }
  return codec
}

/** A library that does not load is no fault of the data, so its error stays as it is. */
function failure(what: string, cause: unknown): Error {
  return cause instanceof KafkaError ? cause : new Error(`${what}: ${messageOf(cause)}`, { cause })
}

/**
 * Compresses a batch's records in the form that Kafka's Java client reads. The output comes in parts, of
 * which some may be views into `data`.
 */
export function compress(compression: Compression, data: Buffer): Buffer[] {
  try {
    return codecFor(compression).compress(data)
  } catch (cause) {
    throw failure(`Cannot compress with ${compression}`, cause)
  }
}

/**
 * Does what `compress` does in Node's thread pool, or returns null if the codec cannot here. `data` must not
 * change until the promise settles.
 */
export function compressInPool(compression: Compression, data: Buffer): Promise<Buffer[]> | null {
  try {
    return codecFor(compression).compressInPool?.(data) ?? null
  } catch {
    // `compress` names the cause.
    return null
  }
}

/**
 * Decompresses a batch's records into memory that is never reused. `'none'` returns `data`.
 * Throws if the data is malformed or expands past `maxBytes`.
 */
export function decompress(compression: Compression, data: Buffer, maxBytes: number): Buffer {
  try {
    return codecFor(compression).decompress(data, maxBytes)
  } catch (cause) {
    throw failure(`Cannot decompress ${compression} data`, cause)
  }
}

/**
 * Decompresses the records of several small batches into one piece of memory that is never reused. Returns null if
 * they expand past `maxBytes` together or any is malformed, and `decompress` then tells which.
 */
export function decompressTogether(
  compression: Compression,
  parts: readonly Buffer[],
  maxBytes: number,
): Joined | null {
  try {
    const codec = codecFor(compression)
    const joined = codec.decompressJoined?.(parts, maxBytes)
    if (joined) return joined
    const bounds: number[] = []
    let sizeBytes = 0
    const outputs = parts.map((part) => {
      const output = codec.decompress(part, maxBytes - sizeBytes)
      bounds.push(sizeBytes, sizeBytes + output.length)
      sizeBytes += output.length
      return output
    })
    return { data: Buffer.concat(outputs, sizeBytes), bounds }
  } catch {
    return null
  }
}
