// Java's formats, which carry no version of their own and have no JSON schema:
//   sticky:              [topic: string, [partition: int32]], then generation: int32 in the newer form
//   cooperative-sticky:  generation: int32
import type { TopicPartition } from '../index.ts'
import { nestByTopic } from './by-topic.ts'

export function encodeStickyUserData(
  partitions: readonly TopicPartition[],
  generation: number | null,
): Buffer {
  const topics = nestByTopic(partitions)
  const size = topics.reduce(
    (sum, { topic }) => sum + 6 + Buffer.byteLength(topic),
    8 + 4 * partitions.length,
  )
  const bytes = Buffer.alloc(size)
  let at = bytes.writeInt32BE(topics.length)
  for (const entry of topics) {
    at = bytes.writeInt16BE(Buffer.byteLength(entry.topic), at)
    at += bytes.write(entry.topic, at)
    at = bytes.writeInt32BE(entry.partitions.length, at)
    for (const partition of entry.partitions) at = bytes.writeInt32BE(partition, at)
  }
  bytes.writeInt32BE(generation ?? -1, at)
  return bytes
}

/** Returns `null` for unreadable bytes: they cost that member its stickiness, and not the group its rebalance. */
export function decodeStickyUserData(
  bytes: Buffer | null,
): { owned: TopicPartition[]; generation: number | null } | null {
  if (bytes === null) return null
  const owned: TopicPartition[] = []
  let at = 4
  try {
    for (let topics = bytes.readUInt32BE(0); topics > 0; topics--) {
      const end = at + 2 + bytes.readUInt16BE(at)
      const topic = bytes.toString('utf8', at + 2, end)
      at = end + 4
      for (let count = bytes.readUInt32BE(end); count > 0; count--, at += 4) {
        owned.push({ topic, partition: bytes.readInt32BE(at) })
      }
    }
  } catch {
    return null
  }
  return { owned, generation: at + 4 <= bytes.length ? generationAt(bytes, at) : null }
}

export function encodeGeneration(generation: number | null): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeInt32BE(generation ?? -1)
  return bytes
}

/** Also reads the `sticky` format, which some clients send under the cooperative name. */
export function decodeGeneration(bytes: Buffer | null): number | null {
  return bytes?.length === 4 ? generationAt(bytes, 0) : (decodeStickyUserData(bytes)?.generation ?? null)
}

function generationAt(bytes: Buffer, at: number): number | null {
  const generation = bytes.readInt32BE(at)
  return generation < 0 ? null : generation
}
