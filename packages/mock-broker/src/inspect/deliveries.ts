// A share group's progress: from a leader's memory where one serves the partition, and otherwise as stored.
import type { Position } from '@tidemark/shared'
import type { Partition } from '../cluster/topic.ts'
import type { GroupCoordinator } from '../coordinator/group-coordinator.ts'
import type { Shard } from '../coordinator/shard.ts'
import type { ShareGroup } from '../coordinator/share/share-group.ts'
import { InFlight } from '../share/in-flight.ts'
import { NO_START } from '../share/state-records.ts'

/** A record at or above a share group's start offset that the group has begun. */
export interface MockDelivery {
  offset: bigint
  /** `archived` is finished without being accepted: rejected, out of deliveries, aborted, or no record at all. */
  state: 'available' | 'acquired' | 'acknowledged' | 'archived'
  deliveryCount: number
  /** Who holds the lock of an acquired record, and when it ends on the cluster's clock. */
  lock: { memberId: string; expiresAtMs: number } | null
}

/** Null until the group has a start offset in the partition. */
export function inFlightOf(groups: GroupCoordinator, groupId: string, partition: Partition): InFlight | null {
  const stored = groups.shareStates.peek({
    groupId,
    topicId: partition.parent.id,
    partition: partition.partition,
  })
  const live = groups.shareLeaders.find(groupId, partition)
  if (stored === undefined) return null
  if (live?.stateEpoch === stored.stateEpoch) return live.inFlight
  return stored.startOffset === NO_START ? null : new InFlight(stored.startOffset, stored.stateBatches)
}

export function deliveriesIn(inFlight: InFlight | null): MockDelivery[] {
  return (inFlight?.deliveries() ?? []).map(({ offset, state, count, lock }) => ({
    offset,
    state,
    deliveryCount: count,
    lock: lock && { memberId: lock.memberId, expiresAtMs: lock.expiresAtMs },
  }))
}

export function startOffsets(groups: GroupCoordinator, shard: Shard, group: ShareGroup): Position[] {
  return [...group.knownTopics.keys()]
    .flatMap((topicId) => shard.topics.byId(topicId)?.partitions ?? [])
    .flatMap((each) => {
      const nextOffset = inFlightOf(groups, group.id, each)?.startOffset
      return nextOffset === undefined ? [] : { topic: each.topic, partition: each.partition, nextOffset }
    })
}
