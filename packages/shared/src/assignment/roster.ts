import type { TopicPartition } from '../records/position.ts'
import { comparePartitions, compareText } from '../records/position.ts'
import type { Assignment, AssignmentInput, GroupMember } from './assignor.ts'

/** A member and the partitions that it has been given so far. */
export interface Seat {
  readonly index: number
  readonly member: GroupMember
  readonly partitions: TopicPartition[]
}

/** A topic that exists and has a subscriber. */
export interface SubscribedTopic {
  readonly topic: string
  readonly partitionCount: number
  /** In roster order, and never empty. */
  readonly subscribers: Seat[]
}

/** Java's order: static members by instance id, so that a restart keeps their place, then the rest. */
function compareMembers(a: GroupMember, b: GroupMember): number {
  if (a.instanceId !== null && b.instanceId !== null) return compareText(a.instanceId, b.instanceId)
  if (a.instanceId !== b.instanceId) return a.instanceId === null ? 1 : -1
  return compareText(a.memberId, b.memberId)
}

/** Puts members and topics in a fixed order, so that no assignor depends on the order of its input. */
export function rosterOf(input: AssignmentInput): { seats: Seat[]; topics: SubscribedTopic[] } {
  const seats = input.members
    .toSorted(compareMembers)
    .map((member, index): Seat => ({ index, member, partitions: [] }))
  const topics = new Map<string, SubscribedTopic>()
  for (const seat of seats) {
    for (const topic of new Set(seat.member.topics)) {
      const partitionCount = input.partitionCounts.get(topic) ?? 0
      const known = topics.get(topic)
      if (known) known.subscribers.push(seat)
      else if (partitionCount > 0) topics.set(topic, { topic, partitionCount, subscribers: [seat] })
    }
  }
  return { seats, topics: [...topics.values()].sort((a, b) => compareText(a.topic, b.topic)) }
}

export function assignmentOf(seats: readonly Seat[]): Assignment {
  return new Map(seats.map((seat) => [seat.member.memberId, seat.partitions.sort(comparePartitions)]))
}
