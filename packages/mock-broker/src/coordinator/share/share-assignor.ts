// Kafka's "simple" assignor: every partition gets as many members as it takes to leave no member idle.
import type { PartitionRef } from '../consumer/partition-set.ts'

export const SHARE_ASSIGNOR = 'simple'

export interface ShareSubscriber {
  readonly memberId: string
  /** Sorted. */
  readonly topics: readonly string[]
  /** What it keeps, as far as the balance allows. */
  readonly former: ReadonlySet<PartitionRef>
}

/** Members with the same subscriptions are balanced over all partitions, and others topic by topic. */
export function assignShares(
  members: readonly ShareSubscriber[],
  partitionsByTopic: ReadonlyMap<string, readonly PartitionRef[]>,
): Map<string, Set<PartitionRef>> {
  const targets = new Map(members.map(({ memberId }) => [memberId, new Set<PartitionRef>()]))
  if (new Set(members.map(({ topics }) => topics.join())).size === 1) {
    spread(members, [...partitionsByTopic.values()].flat(), targets)
    return targets
  }
  const readers = new Map(Array.from(partitionsByTopic.keys(), (topic) => [topic, [] as ShareSubscriber[]]))
  for (const member of members) for (const topic of member.topics) readers.get(topic)?.push(member)
  for (const [topic, refs] of partitionsByTopic) spread(readers.get(topic) ?? [], refs, targets)
  return targets
}

function spread(
  members: readonly ShareSubscriber[],
  refs: readonly PartitionRef[],
  targets: ReadonlyMap<string, Set<PartitionRef>>,
): void {
  const sharing = Math.ceil(members.length / refs.length)
  const seatsUpTo = (count: number): number => Math.ceil((sharing * refs.length * count) / members.length)
  const seats = members.map(({ memberId, former }, index) => ({
    former,
    target: targets.get(memberId) as Set<PartitionRef>,
    free: seatsUpTo(index + 1) - seatsUpTo(index),
  }))
  const give = (seat: (typeof seats)[number], ref: PartitionRef): void => {
    seat.target.add(ref)
    seat.free--
  }
  const missing = refs.map((ref) => {
    const keepers = seats.filter(({ former, free }) => free > 0 && former.has(ref)).slice(0, sharing)
    for (const seat of keepers) give(seat, ref)
    return { ref, count: sharing - keepers.length }
  })
  // A member that has nothing comes first, so that none is left idle.
  const need = ({ free, target }: (typeof seats)[number]): number => free + (target.size === 0 ? 1 : 0)
  for (const { ref, count } of missing) {
    if (count === 0) continue
    const takers = seats.filter(({ target }) => !target.has(ref)).sort((a, b) => need(b) - need(a))
    for (const seat of takers.slice(0, count)) give(seat, ref)
  }
}
