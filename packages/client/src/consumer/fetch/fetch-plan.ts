// How the byte budget is shared out among partitions and brokers. It does no I/O.
import type { ByteBudget } from '../partition/byte-budget.ts'
import type { Lease } from '../partition/lease.ts'

const LEAST_SHARE_BYTES = 16 * 1024

/**
 * The level below which a partition's buffer is topped up. Only partitions with a backlog divide the budget.
 * A power of two rarely changes, which spares fetch sessions.
 */
export function shareBytes(budget: ByteBudget, leases: Iterable<Lease>): number {
  let busy = 0
  for (const { buffer, paused } of leases) {
    const { sizeBytes, endOffset, fetchOffset } = buffer
    if (sizeBytes > 0 || (!paused && (endOffset === null || endOffset > fetchOffset))) busy++
  }
  const even = budget.halfBytes / (2 * Math.max(2, busy))
  return Math.max(LEAST_SHARE_BYTES, 2 ** Math.floor(Math.log2(even)))
}

/**
 * How much to ask for one partition. A broker cuts each partition's data off in the middle of a batch, which is
 * then fetched again, so fewer and larger portions waste less. But they leave other partitions without a
 * buffer, which matters unless the program keeps up.
 */
export function portionBytes(share: number, keepsUp: boolean): number {
  return keepsUp ? 4 * share : share
}

/** Whether there are leases, and the program has finished all that was fetched for them. */
export function isDrained(leases: readonly Lease[]): boolean {
  return leases.length > 0 && leases.every((lease) => lease.idle)
}

/**
 * The size of the next request to one of `brokerCount` brokers, or 0 if it should wait for more room.
 * For a partition with nothing buffered, paused partitions give up their buffers.
 */
export function requestBytes(
  budget: ByteBudget,
  brokerCount: number,
  wanting: readonly Lease[],
  leases: Iterable<Lease>,
): number {
  const most = Math.min(2 ** 30, Math.ceil(budget.halfBytes / (2 * brokerCount)))
  const starving = wanting.some((lease) => lease.buffer.sizeBytes === 0)
  if (!starving) return budget.fetchRoomBytes >= most / 2 ? Math.min(most, budget.fetchRoomBytes) : 0
  for (const lease of leases) {
    if (budget.fetchRoomBytes > 0) break
    if (lease.paused && lease.buffer.sizeBytes > 0) lease.buffer.discard()
  }
  return Math.max(0, Math.min(most, budget.fetchRoomBytes))
}
