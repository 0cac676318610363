// | Bytes | Holds                                    |
// | ----- | ---------------------------------------- |
// | 8     | `TDMKSNAP`                               |
// | 4     | the version                              |
// | 4     | CRC-32C of everything after it           |
// | 4     | the size of the state                    |
// | 4     | the size of the batches                  |
// | …     | the state, as MessagePack                |
// | …     | record batches, just as the logs have them |
import { byteLengthOf, crc32c, KafkaError, messageOf } from '@tidemark/shared'
import * as v from 'valibot'
import { type SnapshotState, stateSchema, version1Schema } from './snapshot-state.ts'

const MAGIC = 'TDMKSNAP'
const VERSION = 2
const AT = { version: 8, crc: 12, stateBytes: 16, batchBytes: 20, state: 24 } as const
/** The most that Node reads from a file at once. */
const MAX_SNAPSHOT_BYTES = 2 ** 31 - 1
const PLAIN_MESSAGEPACK = { useRecords: false, mapsAsObjects: true, structuredClone: false }

export interface Snapshot {
  /** For messages, such as `the snapshot "a.snap"`. */
  readonly name: string
  readonly state: SnapshotState
  readonly batches: Buffer
}

export async function encodeSnapshot(state: SnapshotState, batches: readonly Buffer[]): Promise<Buffer> {
  const { Packr } = await import('msgpackr')
  const packed = new Packr(PLAIN_MESSAGEPACK).pack(state)
  const batchBytes = byteLengthOf(batches)
  const sizeBytes = AT.state + packed.length + batchBytes
  if (sizeBytes > MAX_SNAPSHOT_BYTES) {
    throw new KafkaError(
      'LIMIT_EXCEEDED',
      `The snapshot would take ${sizeBytes} bytes, and the limit is ${MAX_SNAPSHOT_BYTES}. Delete records or topics first`,
    )
  }
  const bytes = Buffer.concat([Buffer.alloc(AT.state), packed, ...batches])
  bytes.write(MAGIC)
  bytes.writeUInt32BE(VERSION, AT.version)
  bytes.writeUInt32BE(packed.length, AT.stateBytes)
  bytes.writeUInt32BE(batchBytes, AT.batchBytes)
  bytes.writeUInt32BE(crc32c(bytes.subarray(AT.stateBytes)), AT.crc)
  return bytes
}

export async function decodeSnapshot(name: string, bytes: Buffer): Promise<Snapshot> {
  const problem = headerProblem(bytes)
  if (problem !== null) throw restoreError(name, problem)
  const { Unpackr } = await import('msgpackr')
  const batchesAt = AT.state + bytes.readUInt32BE(AT.stateBytes)
  let unpacked: unknown
  try {
    unpacked = new Unpackr(PLAIN_MESSAGEPACK).unpack(bytes.subarray(AT.state, batchesAt))
  } catch (cause) {
    throw restoreError(name, 'it is damaged: its state is not MessagePack', cause)
  }
  const schema = bytes.readUInt32BE(AT.version) === 1 ? version1Schema : stateSchema
  const result = v.safeParse(schema, unpacked, { abortEarly: true })
  if (result.success) return { name, state: result.output, batches: bytes.subarray(batchesAt) }
  const field = v.getDotPath(result.issues[0])?.slice(0, 200) ?? 'its state'
  throw restoreError(name, `it is damaged: ${field} is not valid`)
}

export function restoreError(name: string, problem: unknown, cause?: unknown): KafkaError {
  return new KafkaError('SNAPSHOT_FAILED', `Cannot restore ${name}: ${messageOf(problem)}`, { cause })
}

function headerProblem(bytes: Buffer): string | null {
  if (bytes.length === 0) return 'it is empty'
  if (!MAGIC.startsWith(bytes.toString('latin1', 0, MAGIC.length))) {
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b
    return isGzip ? 'it is compressed with gzip; unpack it first' : 'it is not a snapshot of the mock broker'
  }
  if (bytes.length < AT.state) return `it is damaged: it ends after ${bytes.length} bytes`
  const version = bytes.readUInt32BE(AT.version)
  if (version > VERSION)
    return `it has version ${version}, and this release reads up to version ${VERSION}. Use a newer Tidemark`
  if (version < 1) return 'it is damaged: it has no version'
  const sizeBytes = AT.state + bytes.readUInt32BE(AT.stateBytes) + bytes.readUInt32BE(AT.batchBytes)
  if (bytes.length !== sizeBytes)
    return `it is damaged: it has ${bytes.length} bytes, not ${sizeBytes}. It was cut short, or copied as text`
  if (crc32c(bytes.subarray(AT.stateBytes)) !== bytes.readUInt32BE(AT.crc))
    return 'it is damaged: its checksum does not match its contents'
  return null
}
