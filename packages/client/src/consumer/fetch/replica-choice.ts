// Which replica a partition is read from (KIP-392). It does no I/O.
//
// | Read from  | When                                                             | Then from                     |
// | ---------- | ---------------------------------------------------------------- | ----------------------------- |
// | the leader | it names another replica for the consumer's rack                 | that follower                 |
// | a follower | five minutes have passed, or the partition has a new leader      | the leader, which names again |
// | a follower | it fails, refuses the offset, or is no longer in sync or listed  | the leader, asked with no rack |
//
// A leader names a dead follower until it has dropped it from the replicas in sync, and sends no records meanwhile.
// So after a failure it is not told the rack for a while.
import type { Broker, MetadataCache } from '../../cluster/metadata-cache.ts'
import type { Lease } from '../partition/lease.ts'

const FOLLOW_MS = 300_000
const SHUN_MS = 30_000

export function follow(lease: Lease, nodeId: number, leaderEpoch: number, nowMs: number): void {
  lease.fetching.follower = { nodeId, leaderEpoch, untilMs: nowMs + FOLLOW_MS }
}

export function shunFollower({ fetching }: Lease, nowMs: number): void {
  fetching.follower = null
  fetching.leaderOnlyUntilMs = nowMs + SHUN_MS
}

/** The follower to read from, or null for the leader. */
export function followerOf(lease: Lease, metadata: MetadataCache, nowMs: number): Broker | null {
  const { follower } = lease.fetching
  if (follower === null) return null
  const partition = metadata.partition(lease)
  const broker = metadata.broker(follower.nodeId)
  if (nowMs >= follower.untilMs || partition?.leaderEpoch !== follower.leaderEpoch)
    lease.fetching.follower = null
  else if (broker !== undefined && partition.inSyncReplicas.includes(follower.nodeId)) return broker
  else shunFollower(lease, nowMs)
  return null
}
