// Which partitions go into the next request to a broker. It does no I/O.
//
// A partition is in one request at a time, since its next offset is unknown until the answer. So backlogs are spread
// over several requests in flight, and the partitions that are up to date ride with the one that has the session.
import type { ByteBudget } from '../partition/byte-budget.ts'
import type { Lease } from '../partition/lease.ts'
import { type FetchPlan, hasBacklog } from './fetch-plan.ts'
import type { FetchSource } from './fetch-source.ts'

interface Request {
  leases: Lease[]
  maxBytes: number
}

/** Null means nothing for now. `wanting` are the broker's leases that may be fetched, and `all` the consumer's. */
export function nextRequest(
  source: FetchSource,
  wanting: readonly Lease[],
  plan: FetchPlan,
  budget: ByteBudget,
  all: Iterable<Lease>,
): Request | null {
  const { portionBytes, requestBytes, brokerBytes } = plan
  const { idle, flowing, sessionIsFree } = source
  const roomBytes = brokerBytes - source.requestedBytes
  if (!idle && (!flowing || source.mayBeWaiting || roomBytes < requestBytes / 2)) return null
  const leases: Lease[] = []
  let backlogBytes = 0
  let firstBatchBytes = 0
  // Those served longest ago go first.
  for (const lease of source.unasked(wanting).sort((a, b) => a.fetching.servedAtMs - b.fetching.servedAtMs)) {
    if (lease.buffer.sizeBytes >= portionBytes) continue
    if (!hasBacklog(lease)) {
      if (sessionIsFree) leases.push(lease)
    } else if (!flowing || backlogBytes < requestBytes * 0.75) {
      leases.push(lease)
      firstBatchBytes ||= source.batchBytesOf(lease)
      backlogBytes += source.expectedBytes(lease, portionBytes)
    }
  }
  if (leases.length === 0 || (!idle && backlogBytes === 0)) return null
  const drains = flowing && backlogBytes > 0
  const mostBytes = drains ? Math.min(roomBytes, Math.max(requestBytes, backlogBytes)) : brokerBytes
  const maxBytes = roomFor(budget, mostBytes, leases, all)
  // A broker sends one batch whatever its size. Beside other requests, that would pass the budget many times over.
  if (maxBytes === 0 || (!idle && maxBytes < Math.max(firstBatchBytes, mostBytes / 2))) return null
  return { leases, maxBytes }
}

/**
 * The size of a request of at most `mostBytes`, or 0 if it should wait for more room.
 * For a partition with nothing buffered, paused partitions give up their buffers.
 */
function roomFor(
  budget: ByteBudget,
  mostBytes: number,
  asked: readonly Lease[],
  leases: Iterable<Lease>,
): number {
  const starving = asked.some((lease) => lease.buffer.sizeBytes === 0)
  if (!starving)
    return budget.fetchRoomBytes >= mostBytes / 2 ? Math.min(mostBytes, budget.fetchRoomBytes) : 0
  for (const lease of leases) {
    if (budget.fetchRoomBytes > 0) break
    if (lease.paused && lease.buffer.sizeBytes > 0) lease.buffer.discard()
  }
  return Math.max(0, Math.min(mostBytes, budget.fetchRoomBytes))
}
