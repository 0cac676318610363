import { partitionKey, type TopicPartition } from '@tidemark/shared'
import { checkPositions } from './check-positions.ts'
import { type Entry, entryOf } from './log-identity.ts'

/** Entries by `partitionKey`. */
export type Entries = Map<string, Entry>

/** One reader's entries in memory. What goes in and what comes out are copies. */
export class PositionTable {
  #entries: Entries

  constructor(entries: Entries = new Map()) {
    this.#entries = entries
  }

  load(partitions: readonly TopicPartition[]): Entry[] {
    return partitions.flatMap((partition) => this.#entries.get(partitionKey(partition)) ?? []).map(entryOf)
  }

  list(): Entry[] {
    return Array.from(this.#entries.values(), entryOf)
  }

  /** Hands every entry that would result to `persist`, and changes the table only if that succeeds. */
  async save(positions: readonly Entry[], persist?: (entries: Entries) => Promise<void>): Promise<void> {
    checkPositions(positions)
    const next = new Map(this.#entries)
    for (const position of positions) next.set(partitionKey(position), entryOf(position))
    if (persist) await persist(next)
    this.#entries = next
  }
}
