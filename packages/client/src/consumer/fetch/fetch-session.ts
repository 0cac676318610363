// A fetch session (KIP-227) lets a request list only the partitions that changed since the last one.
//
// | State | Request                      | Reply with a session id | Reply without, or any failure |
// | ----- | ---------------------------- | ----------------------- | ----------------------------- |
// | none  | every partition, epoch 0     | open                    | none                          |
// | open  | changes only, the next epoch | open                    | none                          |
import { type Draft, type FetchRequest, groupByTopic, ZERO_UUID } from '@tidemark/shared'

/** What a fetch asks of one partition. */
export interface FetchTarget {
  key: string
  topic: string
  topicId: string | null
  partition: number
  fetchOffset: bigint
  currentLeaderEpoch: number
  partitionMaxBytes: number
}

type SessionFields = Pick<
  Draft<FetchRequest>,
  'sessionId' | 'sessionEpoch' | 'topics' | 'forgottenTopicsData'
>

const LAST_EPOCH = 2 ** 31 - 1

export class FetchSession {
  #id = 0
  #epoch = 0
  /** Makes the next request a full one, whose reply tells every partition's end offset. */
  stale = false
  #known = new Map<string, FetchTarget>()

  /** The request fields that make the broker read exactly `targets`. Follow it with `accept` or `reset`. */
  request(targets: readonly FetchTarget[]): SessionFields {
    const wanted = new Map(targets.map((target) => [target.key, target]))
    const known = [...this.#known.values()]
    if (
      this.stale ||
      known.some(({ key, topicId }) => wanted.has(key) && wanted.get(key)?.topicId !== topicId)
    )
      this.reset()
    const changed = targets.filter((target) => !isSame(target, this.#known.get(target.key)))
    const forgotten = this.#epoch === 0 ? [] : known.filter(({ key }) => !wanted.has(key))
    this.#known = wanted
    this.stale = false
    return {
      sessionId: this.#id,
      sessionEpoch: this.#epoch,
      topics: topicsOf(changed),
      forgottenTopicsData: groupByTopic(forgotten).map(([topic, partitions]) => ({
        topic,
        topicId: partitions[0]?.topicId ?? ZERO_UUID,
        partitions: partitions.map(({ partition }) => partition),
      })),
    }
  }

  accept(sessionId: number): void {
    this.#id = sessionId
    if (sessionId === 0) this.reset()
    else this.#epoch = (this.#epoch % LAST_EPOCH) + 1
  }

  /** The id is kept, so that the next full request also closes the old session on the broker. */
  reset(): void {
    this.#epoch = 0
    this.#known = new Map()
  }
}

/** The fields of a request that opens no session and disturbs none. */
export function withoutSession(targets: readonly FetchTarget[]): SessionFields {
  return { sessionId: 0, sessionEpoch: -1, topics: topicsOf(targets) }
}

function topicsOf(targets: readonly FetchTarget[]): SessionFields['topics'] {
  return groupByTopic(targets).map(([topic, partitions]) => ({
    topic,
    topicId: partitions[0]?.topicId ?? ZERO_UUID,
    partitions,
  }))
}

function isSame(target: FetchTarget, known: FetchTarget | undefined): boolean {
  return (
    target.fetchOffset === known?.fetchOffset &&
    target.currentLeaderEpoch === known.currentLeaderEpoch &&
    target.partitionMaxBytes === known.partitionMaxBytes
  )
}
