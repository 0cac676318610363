// Who holds which partitions in a classic group. Kafka never looks; the mock does, to tell tests.
import { partitionKey, type TopicPartition } from '@tidemark/shared'
import type { ClassicGroup, ClassicMember } from './classic-group.ts'
import { CONSUMER_PROTOCOL, readAssignment, readSubscription } from './embedded-protocol.ts'

/** By `partitionKey`. */
type Partitions = ReadonlyMap<string, TopicPartition>

/** Assignments and subscriptions are parsed once, not on every commit. */
const assignments = new WeakMap<Buffer, Partitions | null>()
const ownedAtJoin = new WeakMap<Buffer, Partitions>()

/** Null if the group does not use the consumer protocol, or the bytes cannot be read. */
export function assignedTo(group: ClassicGroup, { assignment }: ClassicMember): Partitions | null {
  if (group.protocolType !== CONSUMER_PROTOCOL) return null
  if (!assignments.has(assignment)) {
    const partitions = readAssignment(assignment)?.partitions
    assignments.set(assignment, partitions ? byKey(partitions) : null)
  }
  return assignments.get(assignment) ?? null
}

/** What a cooperative member owned when it joined and nobody is assigned now. It commits for these as it revokes. */
export function givingUp(group: ClassicGroup, member: ClassicMember): TopicPartition[] {
  return [...ownedBy(group, member).values()].filter((partition) => isGivingUp(group, member, partition))
}

export function isGivingUp(group: ClassicGroup, member: ClassicMember, partition: TopicPartition): boolean {
  const key = partitionKey(partition)
  if (!ownedBy(group, member).has(key) || assignedTo(group, member)?.has(key)) return false
  for (const other of group.members.values()) if (assignedTo(group, other)?.has(key)) return false
  return true
}

function ownedBy(group: ClassicGroup, member: ClassicMember): Partitions {
  if (group.protocolType !== CONSUMER_PROTOCOL) return new Map()
  const metadata = group.metadataOf(member)
  const owned = ownedAtJoin.get(metadata) ?? byKey(readSubscription(metadata)?.owned ?? [])
  ownedAtJoin.set(metadata, owned)
  return owned
}

function byKey(partitions: readonly TopicPartition[]): Partitions {
  return new Map(partitions.map((each) => [partitionKey(each), each]))
}
