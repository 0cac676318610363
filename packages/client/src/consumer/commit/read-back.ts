import { KafkaError, type Position, partitionKey } from '@tidemark/shared'

/**
 * Catches a store that only ever moves a position forward. After a truncation or a recreation, such a store
 * would take the log's new records for work that is done.
 */
export class ReadBack {
  readonly #groupId: string
  /** What the store held when it was last loaded or saved. */
  readonly #known = new Map<string, Position>()

  constructor(groupId: string) {
    this.#groupId = groupId
  }

  holds(positions: readonly Position[]): void {
    for (const position of positions) this.#known.set(partitionKey(position), position)
  }

  /** Those of `saved` that go back or to another topic. A restart may do so unseen, since handlers store offsets too. */
  doubtful(saved: readonly Position[], restarts: ReadonlySet<string>): Position[] {
    return saved.filter((position) => {
      const key = partitionKey(position)
      const known = this.#known.get(key)
      return (
        restarts.has(key) ||
        (known && (position.nextOffset < known.nextOffset || differInTopic(known, position)))
      )
    })
  }

  /** The error for the first of `found` that is not what `saved` should have left. */
  mismatch(
    saved: readonly Position[],
    found: readonly Position[],
    restarts: ReadonlySet<string>,
  ): KafkaError | null {
    const held = new Map(found.map((position) => [partitionKey(position), position]))
    for (const position of saved) {
      const key = partitionKey(position)
      const now = held.get(key)
      if (now === undefined) continue
      // After a seek, a handler may have stored some progress already. After a restart nothing is delivered yet.
      const old = restarts.has(key) || now.nextOffset === this.#known.get(key)?.nextOffset
      if (differInTopic(now, position) || (old && now.nextOffset > position.nextOffset))
        return this.#notReplaced(position, now)
    }
    return null
  }

  #notReplaced({ topic, partition, nextOffset }: Position, held: Position): KafkaError {
    const groupId = this.#groupId
    const message =
      `The offset store of group "${groupId}" was given offset ${nextOffset} for ${topic}-${partition}, but kept ` +
      `its old position at ${held.nextOffset}, which would hide records. Its save() must replace the whole ` +
      'position, also with a lower one, as docs/offset-stores.md shows'
    return new KafkaError('POSITION_NOT_REPLACED', message, { groupId, topic, partition, offset: nextOffset })
  }
}

function differInTopic(a: Position, b: Position): boolean {
  return Boolean(a.topicId && b.topicId) && a.topicId !== b.topicId
}
