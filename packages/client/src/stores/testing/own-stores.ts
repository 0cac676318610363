import { type Position, partitionKey } from '@tidemark/shared'
import type { OffsetStore } from '../offset-store.ts'

/** A store as a program would write it. `keep` makes the row for a position, given the row that is there. */
export function ownStore(
  keep: (position: Position, row: Position | undefined) => Position = (position) => position,
): OffsetStore & { rows: Map<string, Position> } {
  const rows = new Map<string, Position>()
  return {
    rows,
    open: ({ groupId }) => ({
      load: (partitions) =>
        partitions.flatMap((place) => rows.get(`${groupId}/${partitionKey(place)}`) ?? []),
      list: () => [...rows].flatMap(([key, row]) => (key.startsWith(`${groupId}/`) ? row : [])),
      save(positions) {
        for (const position of positions) {
          const key = `${groupId}/${partitionKey(position)}`
          rows.set(key, keep(position, rows.get(key)))
        }
      },
    }),
  }
}

/** A table with no column for the topic's id. */
export function offsetAndMetadata({ topic, partition, nextOffset, metadata }: Position): Position {
  return { topic, partition, nextOffset, metadata }
}

export function neverBack(position: Position, row: Position | undefined): Position {
  return row !== undefined && row.nextOffset >= position.nextOffset ? row : position
}
