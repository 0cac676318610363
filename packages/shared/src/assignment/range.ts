import type { SyncAssignor } from './assignor.ts'
import { assignmentOf, rosterOf } from './roster.ts'

/** Java's `range`: each topic is cut into contiguous blocks, so co-partitioned topics stay together. */
export function rangeAssignor(): SyncAssignor {
  return {
    name: 'range',
    cooperative: false,
    assign(input) {
      const { seats, topics } = rosterOf(input)
      for (const { topic, partitionCount, subscribers } of topics) {
        let partition = 0
        for (const [rank, seat] of subscribers.entries()) {
          const end = partition + Math.ceil((partitionCount - partition) / (subscribers.length - rank))
          for (; partition < end; partition++) seat.partitions.push({ topic, partition })
        }
      }
      return assignmentOf(seats)
    },
  }
}
