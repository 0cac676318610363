import { type Position, partitionKey, type TopicPartition, ZERO_UUID } from '@tidemark/shared'
import { checkPositions } from './check-positions.ts'
import type { OffsetStoreContext, StoredPosition } from './offset-store.ts'

/** The log that an offset belongs to. An id that is absent is unknown, and matches any. */
interface Origin {
  clusterId?: string
  topicId?: string
}

export interface Entry extends Position, Origin {}

/** Entries by `partitionKey`. */
export type Entries = Map<string, Entry>

/** One opening's view of a group's entries, which notices when a topic has been recreated. */
export class PositionTable {
  readonly #entries: Entries
  readonly #context: OffsetStoreContext
  /**
   * The log that each partition was last loaded for. A consumer that has not noticed a recreation still
   * saves offsets of the old topic, and under the new id they would pass for progress in the new one.
   */
  readonly #loadedFor = new Map<string, Origin>()

  constructor(entries: Entries, context: OffsetStoreContext) {
    this.#entries = entries
    this.#context = context
  }

  load(partitions: readonly TopicPartition[]): StoredPosition[] {
    return partitions.flatMap((partition) => {
      const key = partitionKey(partition)
      const entry = this.#entries.get(key)
      const origin = this.#originNow(partition.topic)
      this.#loadedFor.set(key, { ...(entry && originOf(entry)), ...origin })
      return entry ? [this.#present(entry, origin)] : []
    })
  }

  list(): StoredPosition[] {
    return Array.from(this.#entries.values(), (entry) => this.#present(entry, this.#originNow(entry.topic)))
  }

  /** Hands every entry that would result to `persist`, and changes the table only if that succeeds. */
  async save(positions: readonly Position[], persist: (entries: Entries) => Promise<void>): Promise<void> {
    const changes = this.#entriesFor(positions)
    await persist(new Map([...this.#entries, ...changes]))
    for (const [key, entry] of changes) this.#entries.set(key, entry)
  }

  #entriesFor(positions: readonly Position[]): Entries {
    checkPositions(positions)
    return new Map(
      positions.map((position) => {
        const key = partitionKey(position)
        const previous = this.#entries.get(key)
        const origin = {
          ...(previous && originOf(previous)),
          ...this.#originNow(position.topic),
          ...this.#loadedFor.get(key),
        }
        return [key, { ...positionOf(position), ...origin }]
      }),
    )
  }

  #originNow(topic: string): Origin {
    const topicId = this.#context.topicId(topic)
    return originOf({ clusterId: this.#context.clusterId, topicId: topicId === ZERO_UUID ? null : topicId })
  }

  #present(entry: Entry, now: Origin): StoredPosition {
    const changed = (['clusterId', 'topicId'] as const).find(
      (id) => entry[id] && now[id] && entry[id] !== now[id],
    )
    if (changed === undefined) return positionOf(entry)
    const { topic, partition } = entry
    const { groupId, logger } = this.#context
    const what = changed === 'clusterId' ? 'another cluster' : 'an earlier topic of that name'
    logger.warn(
      { groupId, topic, partition },
      `Offset ${entry.nextOffset} of group '${groupId}' for ${partitionKey(entry)} belongs to ${what} ` +
        `(id ${entry[changed]}, now ${now[changed]}), so the partition starts at its earliest record`,
    )
    return { topic, partition, nextOffset: 0n, topicRecreated: true }
  }
}

function originOf({ clusterId, topicId }: { clusterId?: string | null; topicId?: string | null }): Origin {
  return { ...(clusterId && { clusterId }), ...(topicId && { topicId }) }
}

/** A copy with only the fields of a `Position`, and none that is empty. */
export function positionOf({ topic, partition, nextOffset, leaderEpoch, metadata }: Position): Position {
  return {
    topic,
    partition,
    nextOffset,
    ...(typeof leaderEpoch === 'number' && { leaderEpoch }),
    ...(metadata && { metadata }),
  }
}
