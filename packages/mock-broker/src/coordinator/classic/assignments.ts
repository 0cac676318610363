// Who holds which partitions in a classic group. Kafka never looks; the mock does, to tell tests.
import { partitionKey, type TopicPartition } from '@tidemark/shared'
import type { ClassicGroup, ClassicMember } from './classic-group.ts'
import { CONSUMER_PROTOCOL, readAssignment, readSubscription } from './embedded-protocol.ts'

/** By `partitionKey`. */
type Partitions = ReadonlyMap<string, TopicPartition>

/** An assignment is parsed once, not on every commit. */
const parsed = new WeakMap<Buffer, Partitions | null>()

/** Null if the group does not use the consumer protocol, or the bytes cannot be read. */
export function assignedTo(group: ClassicGroup, { assignment }: ClassicMember): Partitions | null {
  if (group.protocolType !== CONSUMER_PROTOCOL) return null
  if (!parsed.has(assignment)) {
    const partitions = readAssignment(assignment)?.partitions
    parsed.set(assignment, partitions ? new Map(partitions.map((each) => [partitionKey(each), each])) : null)
  }
  return parsed.get(assignment) ?? null
}

/** What a cooperative member owned when it joined and nobody is assigned now. It commits for these as it revokes. */
export function givingUp(group: ClassicGroup, member: ClassicMember): TopicPartition[] {
  if (group.protocolType !== CONSUMER_PROTOCOL) return []
  const kept = assignedTo(group, member)
  return (readSubscription(group.metadataOf(member))?.owned ?? []).filter((partition) => {
    const key = partitionKey(partition)
    return !kept?.has(key) && ![...group.members.values()].some((other) => assignedTo(group, other)?.has(key))
  })
}
