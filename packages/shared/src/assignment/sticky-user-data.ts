// Java's formats, which carry no version of their own and have no JSON schema:
//   sticky:              [topic: string, [partition: int32]], then generation: int32 in the newer form
//   cooperative-sticky:  generation: int32
import type { TopicPartition } from '../records/position.ts'
import { Reader } from '../wire/reader.ts'
import { Writer } from '../wire/writer.ts'
import { flattenTopics, generationOrNull, nestByTopic } from './consumer-protocol.ts'

export function encodeStickyUserData(
  partitions: readonly TopicPartition[],
  generation: number | null,
): Buffer {
  const writer = new Writer()
  const topics = nestByTopic(partitions)
  writer.int32(topics.length)
  for (const entry of topics) {
    writer.string(entry.topic)
    writer.array(entry.partitions, (_, partition) => writer.int32(partition), 0)
  }
  writer.int32(generation ?? -1)
  return writer.toBuffer()
}

/** Returns `null` for unreadable bytes: they cost that member its stickiness, and not the group its rebalance. */
export function decodeStickyUserData(
  bytes: Buffer | null,
): { owned: TopicPartition[]; generation: number | null } | null {
  if (bytes === null) return null
  try {
    const reader = new Reader(bytes)
    const topics = reader.array(
      () => ({ topic: reader.string(), partitions: reader.array(() => reader.int32(), 0) }),
      0,
    )
    return {
      owned: flattenTopics(topics),
      generation: reader.remaining >= 4 ? generationOrNull(reader.int32()) : null,
    }
  } catch {
    return null
  }
}

export function encodeGeneration(generation: number | null): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeInt32BE(generation ?? -1)
  return bytes
}

/** Also reads the `sticky` format, which some clients send under the cooperative name. */
export function decodeGeneration(bytes: Buffer | null): number | null {
  if (bytes?.length === 4) return generationOrNull(bytes.readInt32BE())
  return decodeStickyUserData(bytes)?.generation ?? null
}
