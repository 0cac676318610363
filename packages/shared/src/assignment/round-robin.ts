import type { SyncAssignor } from './assignor.ts'
import { assignmentOf, rosterOf, type Seat } from './roster.ts'

/** Java's `roundrobin`: the partitions of all topics are dealt out to their subscribers in turn. */
export function roundRobinAssignor(): SyncAssignor {
  return {
    name: 'roundrobin',
    cooperative: false,
    assign(input) {
      const { seats, topics } = rosterOf(input)
      let lastServed = -1
      for (const { topic, partitionCount, subscribers } of topics) {
        const first = Math.max(
          0,
          subscribers.findIndex((seat) => seat.index > lastServed),
        )
        for (let partition = 0; partition < partitionCount; partition++) {
          const seat = subscribers[(first + partition) % subscribers.length] as Seat
          seat.partitions.push({ topic, partition })
          lastServed = seat.index
        }
      }
      return assignmentOf(seats)
    },
  }
}
