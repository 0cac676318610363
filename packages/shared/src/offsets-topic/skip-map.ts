import { crc32c } from '../records/crc32c.ts'

/*
 * Finished work above a committed offset, as commit metadata: `~skip1:` and the base64url of
 *
 *   int64   base offset: the committed offset that the map belongs to
 *   16      topic id
 *   int32   leader epoch of the newest batch that the map covers
 *   int8    0 for run lengths, 1 for a bitmap
 *   ...     unsigned varints, unfinished and finished in turn; or a bit an offset, lowest bit first
 *   uint32  CRC-32C of all the above
 */
const PREFIX = '~skip1:'
const HEADER_BYTES = 29
const CHECKSUM_BYTES = 4
const RUN_LENGTHS = 0
const BITMAP = 1
const MAX_VARINT_BYTES = 7

/** Kafka's default for `offset.metadata.max.bytes`. */
export const DEFAULT_MAX_METADATA_BYTES = 4096

/** The offsets from `start` up to, but not including, `end`. */
export interface OffsetRange {
  readonly start: bigint
  readonly end: bigint
}

export interface SkipMap {
  readonly baseOffset: bigint
  readonly topicId: string
  readonly leaderEpoch: number
  /** Ascending, not empty, apart from each other, and none below `baseOffset`. */
  readonly finished: readonly OffsetRange[]
}

interface Body {
  readonly kind: number
  readonly bytes: Uint8Array
  /** The offset after the last finished one that fitted. */
  readonly end: bigint
}

/** At most `maxLength` characters: the highest offsets are left out to fit, and `""` holds none. */
export function encodeSkipMap(map: SkipMap, maxLength: number = DEFAULT_MAX_METADATA_BYTES): string {
  const room = Math.floor(((maxLength - PREFIX.length) * 3) / 4) - HEADER_BYTES - CHECKSUM_BYTES
  if (map.finished.length === 0 || room <= 0) return ''
  const runs = runLengths(map, room)
  const bits = bitmap(map, room)
  const bitmapWins = bits.end > runs.end || (bits.end === runs.end && bits.bytes.length < runs.bytes.length)
  const body = bitmapWins ? bits : runs
  if (body.bytes.length === 0) return ''

  const bytes = Buffer.alloc(HEADER_BYTES + body.bytes.length + CHECKSUM_BYTES)
  const checksumAt = bytes.length - CHECKSUM_BYTES
  bytes.writeBigInt64BE(map.baseOffset, 0)
  bytes.write(map.topicId, 8, 16, 'base64url')
  bytes.writeInt32BE(map.leaderEpoch, 24)
  bytes[28] = body.kind
  bytes.set(body.bytes, HEADER_BYTES)
  bytes.writeUInt32BE(crc32c(bytes.subarray(0, checksumAt)) >>> 0, checksumAt)
  return PREFIX + bytes.toString('base64url')
}

/** Returns null for anything but an intact map of this version. It never throws. */
export function decodeSkipMap(metadata: string): SkipMap | null {
  if (!metadata.startsWith(PREFIX)) return null
  const text = metadata.slice(PREFIX.length)
  const bytes = Buffer.from(text, 'base64url')
  const checksumAt = bytes.length - CHECKSUM_BYTES
  // Node's decoder passes over stray characters, so the text must also be what the bytes encode to.
  if (checksumAt <= HEADER_BYTES || bytes.toString('base64url') !== text) return null
  if (crc32c(bytes.subarray(0, checksumAt)) >>> 0 !== bytes.readUInt32BE(checksumAt)) return null

  const baseOffset = bytes.readBigInt64BE(0)
  const body = bytes.subarray(HEADER_BYTES, checksumAt)
  const read = bytes[28] === RUN_LENGTHS ? readRunLengths : bytes[28] === BITMAP ? readBitmap : null
  const finished = read?.(body, baseOffset) ?? null
  if (finished === null || baseOffset < 0n) return null
  const topicId = bytes.toString('base64url', 8, 24)
  return { baseOffset, topicId, leaderEpoch: bytes.readInt32BE(24), finished }
}

function runLengths({ baseOffset, finished }: SkipMap, room: number): Body {
  const bytes: number[] = []
  let end = baseOffset
  for (const range of finished) {
    const pair = [...varint(Number(range.start - end)), ...varint(Number(range.end - range.start))]
    if (bytes.length + pair.length > room) break
    bytes.push(...pair)
    end = range.end
  }
  return { kind: RUN_LENGTHS, bytes: Uint8Array.from(bytes), end }
}

function varint(value: number): number[] {
  const bytes: number[] = []
  let rest = value
  for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push(128 + (rest % 128))
  return [...bytes, rest]
}

function bitmap({ baseOffset, finished }: SkipMap, room: number): Body {
  const bytes = new Uint8Array(room)
  let used = 0
  for (const range of finished) {
    const start = Number(range.start - baseOffset)
    if (start >= room * 8) break
    used = Math.min(Number(range.end - baseOffset), room * 8)
    for (let bit = start; bit < used; bit++) bytes[bit >> 3] = (bytes[bit >> 3] as number) | (1 << (bit & 7))
  }
  return { kind: BITMAP, bytes: bytes.subarray(0, Math.ceil(used / 8)), end: baseOffset + BigInt(used) }
}

function readRunLengths(body: Buffer, baseOffset: bigint): OffsetRange[] | null {
  const edges: bigint[] = []
  let edge = baseOffset
  let length = 0
  let digits = 0
  for (const byte of body) {
    length += (byte & 127) * 128 ** digits
    if (++digits > MAX_VARINT_BYTES) return null
    if (byte >= 128) continue
    if (length === 0 && edges.length > 0) return null
    edge += BigInt(length)
    edges.push(edge)
    length = 0
    digits = 0
  }
  return digits === 0 && edges.length % 2 === 0 ? rangesBetween(edges) : null
}

function readBitmap(body: Buffer, baseOffset: bigint): OffsetRange[] {
  const edges: bigint[] = []
  for (let bit = 0; bit <= body.length * 8; bit++) {
    const finished = ((body[bit >> 3] ?? 0) >> (bit & 7)) & 1
    if (finished !== edges.length % 2) edges.push(baseOffset + BigInt(bit))
  }
  return rangesBetween(edges)
}

function rangesBetween(edges: bigint[]): OffsetRange[] {
  return Array.from({ length: edges.length / 2 }, (_, index) => ({
    start: edges[index * 2] as bigint,
    end: edges[index * 2 + 1] as bigint,
  }))
}
