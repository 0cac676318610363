// The bytes that members of a classic `consumer` group exchange through JoinGroup and SyncGroup: an int16
// version, then the message. Versions only append fields, so a newer one is read as the latest known.
import { KafkaError, messageOf } from '../errors/kafka-error.ts'
import { ConsumerProtocolAssignment } from '../generated/consumer-protocol-assignment.ts'
import { ConsumerProtocolSubscription } from '../generated/consumer-protocol-subscription.ts'
import { comparePartitions, groupByTopic, type TopicPartition } from '../records/position.ts'
import type { Codec, Draft } from '../wire/codec.ts'
import { Reader } from '../wire/reader.ts'
import { Writer } from '../wire/writer.ts'

/** What a member sends when it joins. With its ids added it is a `GroupMember`. */
export interface Subscription {
  topics: string[]
  userData: Buffer | null
  /** From version 1. */
  owned: TopicPartition[]
  /** From version 2. */
  generation: number | null
  /** From version 3. */
  rack: string | null
}

/** What the leader sends back to one member. */
export interface MemberAssignment {
  partitions: TopicPartition[]
  userData: Buffer | null
}

interface TopicPartitions {
  topic: string
  partitions: number[]
}

export function encodeSubscription(
  subscription: {
    topics: readonly string[]
    userData?: Uint8Array | null
    owned?: readonly TopicPartition[]
    generation?: number | null
    rack?: string | null
  },
  version: number = ConsumerProtocolSubscription.maxVersion,
): Buffer {
  return encode(ConsumerProtocolSubscription, version, {
    // The coordinator compares these bytes to decide whether a rejoin needs a rebalance.
    topics: subscription.topics.toSorted(),
    userData: subscription.userData ? Buffer.from(subscription.userData) : null,
    ownedPartitions: nestByTopic((subscription.owned ?? []).toSorted(comparePartitions)),
    generationId: subscription.generation ?? -1,
    rackId: subscription.rack ?? null,
  })
}

export function decodeSubscription(bytes: Buffer): Subscription {
  const { topics, userData, ownedPartitions, generationId, rackId } = decode(
    ConsumerProtocolSubscription,
    bytes,
  )
  return {
    topics,
    userData,
    owned: flattenTopics(ownedPartitions),
    generation: generationOrNull(generationId),
    rack: rackId || null,
  }
}

export function encodeAssignment(
  { partitions, userData }: { partitions: readonly TopicPartition[]; userData?: Uint8Array | null },
  version: number = ConsumerProtocolAssignment.maxVersion,
): Buffer {
  return encode(ConsumerProtocolAssignment, version, {
    assignedPartitions: nestByTopic(partitions),
    userData: userData ? Buffer.from(userData) : null,
  })
}

/** The coordinator gives empty bytes to a member that the leader left out. */
export function decodeAssignment(bytes: Buffer): MemberAssignment {
  if (bytes.length === 0) return { partitions: [], userData: null }
  const { assignedPartitions, userData } = decode(ConsumerProtocolAssignment, bytes)
  return { partitions: flattenTopics(assignedPartitions), userData }
}

function encode<T>(codec: Codec<T>, version: number, message: Draft<T>): Buffer {
  const writer = new Writer()
  writer.int16(version)
  codec.write(writer, message, version)
  return writer.toBuffer()
}

function decode<T>(codec: Codec<T>, bytes: Buffer): T {
  try {
    const reader = new Reader(bytes)
    const version = reader.int16()
    if (version < 0) throw new RangeError(`its version is ${version}`)
    return codec.read(reader, Math.min(version, codec.maxVersion))
  } catch (cause) {
    throw new KafkaError('MALFORMED_MESSAGE', `Cannot read a ${codec.name}: ${messageOf(cause)}`, { cause })
  }
}

export function generationOrNull(generation: number): number | null {
  return generation < 0 ? null : generation
}

export function nestByTopic(partitions: readonly TopicPartition[]): TopicPartitions[] {
  return groupByTopic(partitions).map(([topic, items]) => ({
    topic,
    partitions: items.map((item) => item.partition),
  }))
}

export function flattenTopics(topics: readonly TopicPartitions[]): TopicPartition[] {
  return topics.flatMap(({ topic, partitions }) => partitions.map((partition) => ({ topic, partition })))
}
