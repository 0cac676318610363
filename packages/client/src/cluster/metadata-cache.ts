import {
  type Address,
  type Clock,
  ErrorCode,
  type Logger,
  type MetadataResponse,
  type MetadataResponseTopic,
  type TopicPartition,
  ZERO_UUID,
} from '@tidemark/shared'

export interface Broker extends Address {
  nodeId: number
  rack: string | null
}

export interface PartitionMetadata {
  partition: number
  /** Null while the partition has no live leader. */
  leader: Broker | null
  /** -1 if the broker does not tell. */
  leaderEpoch: number
  replicas: readonly number[]
  inSyncReplicas: readonly number[]
}

/** Never changed in place, and replaced only when something differs, so `===` detects a change. */
export interface TopicMetadata {
  name: string
  /** Null before Kafka 2.8. */
  id: string | null
  internal: boolean
  /** Indexed by partition. */
  partitions: readonly PartitionMetadata[]
}

/**
 * An answer that is older than the cache usually comes from a broker that lags. Once this many in a row, over this
 * long, have said the same, the cluster itself has gone back, as after a restore from a backup.
 */
const REWIND_ANSWERS = 5
const REWIND_MS = 3000

/** What the client last heard of the cluster. It does no I/O. */
export class MetadataCache {
  clusterId: string | null = null
  controllerId: number | null = null
  /** The last response was behind the cache, so the next should come from another broker. */
  doubtsSource = false
  readonly #logger: Logger
  readonly #clock: Clock
  #brokers = new Map<number, Broker>()
  readonly #topics = new Map<string, TopicMetadata>()
  readonly #topicErrors = new Map<string, number>()
  readonly #rewinds = new Map<string, { answers: number; since: number }>()

  constructor(logger: Logger, clock: Clock) {
    this.#clock = clock
    this.#logger = logger
  }

  brokers(): Broker[] {
    return [...this.#brokers.values()]
  }

  broker(nodeId: number): Broker | undefined {
    return this.#brokers.get(nodeId)
  }

  topic(name: string): TopicMetadata | undefined {
    return this.#topics.get(name)
  }

  topics(): TopicMetadata[] {
    return [...this.#topics.values()]
  }

  /** The code with which the broker last explained why `topic(name)` is missing. */
  topicError(name: string): number {
    return this.#topicErrors.get(name) ?? ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
  }

  partition({ topic, partition }: TopicPartition): PartitionMetadata | undefined {
    return this.#topics.get(topic)?.partitions[partition]
  }

  leader(partition: TopicPartition): Broker | null {
    return this.partition(partition)?.leader ?? null
  }

  /** Takes in a response; `complete` says that it lists every topic. Returns the topics that changed. */
  apply(response: MetadataResponse, complete: boolean): string[] {
    const before = new Map(this.#topics)
    this.doubtsSource = false
    if (this.clusterId !== null && response.clusterId !== null && response.clusterId !== this.clusterId) {
      const fields = { before: this.clusterId, after: response.clusterId }
      this.#logger.warn(fields, `The brokers now belong to cluster ${fields.after}, not ${fields.before}`)
      this.#topics.clear()
    }
    this.clusterId = response.clusterId ?? this.clusterId
    this.controllerId = response.controllerId < 0 ? null : response.controllerId
    this.#brokers = new Map(
      response.brokers.map((broker) => [broker.nodeId, kept(this.broker(broker.nodeId), broker)]),
    )
    if (complete) {
      const listed = new Set(response.topics.map((topic) => topic.name))
      for (const name of before.keys()) if (!listed.has(name)) this.#topics.delete(name)
    }
    for (const topic of response.topics) if (topic.name !== null) this.#applyTopic(topic.name, topic)
    const names = new Set([...before.keys(), ...this.#topics.keys()])
    return [...names].filter((name) => before.get(name) !== this.#topics.get(name))
  }

  #applyTopic(name: string, topic: MetadataResponseTopic): void {
    this.#topicErrors.delete(name)
    const old = this.#topics.get(name)
    if (topic.errorCode !== ErrorCode.NONE || topic.partitions.length === 0) {
      const code = topic.errorCode || ErrorCode.LEADER_NOT_AVAILABLE
      if (code === ErrorCode.LEADER_NOT_AVAILABLE && old !== undefined) return
      if (code !== ErrorCode.UNKNOWN_TOPIC_OR_PARTITION) this.#topicErrors.set(name, code)
      this.#topics.delete(name)
      this.#rewinds.delete(name)
      return
    }
    const id = topic.topicId === ZERO_UUID ? null : topic.topicId
    // A broker that lags must not take the client back in time. Without an id, a lower epoch may
    // also mean a recreated topic, so it is believed.
    const cached = id !== null && old?.id === id ? old.partitions : []
    const listed = new Map(topic.partitions.map((partition) => [partition.partitionIndex, partition]))
    const isAhead = ({ partition, leaderEpoch }: PartitionMetadata): boolean => {
      const fresh = listed.get(partition)
      return fresh === undefined || (fresh.leaderEpoch >= 0 && fresh.leaderEpoch < leaderEpoch)
    }
    const earlier = this.#doubts(name, cached.some(isAhead)) ? cached : []
    const partitions = Array.from({ length: Math.max(listed.size, earlier.length) }, (_, partition) => {
      const fresh = listed.get(partition)
      const known = earlier[partition]
      if (known && isAhead(known)) return known
      return {
        partition,
        leader: this.broker(fresh?.leaderId ?? -1) ?? null,
        leaderEpoch: fresh?.leaderEpoch ?? -1,
        replicas: fresh?.replicaNodes ?? [],
        inSyncReplicas: fresh?.isrNodes ?? [],
      }
    })
    this.#topics.set(name, kept(old, { name, id, internal: topic.isInternal, partitions }))
  }

  /** Counts the answers in a row that are behind the cache. Returns whether this one is still to be doubted. */
  #doubts(topic: string, behind: boolean): boolean {
    const now = this.#clock.monotonic()
    const { answers, since } = this.#rewinds.get(topic) ?? { answers: 0, since: now }
    this.#rewinds.delete(topic)
    if (!behind) return false
    if (answers + 1 >= REWIND_ANSWERS && now - since >= REWIND_MS) {
      const message = `Topic "${topic}" has gone back to an earlier state, as after a restore from a backup. It may have lost records`
      this.#logger.warn({ topic }, message)
      return false
    }
    this.#rewinds.set(topic, { answers: answers + 1, since })
    this.doubtsSource = true
    return true
  }
}

function kept<T>(old: T | undefined, fresh: T): T {
  return old !== undefined && JSON.stringify(old) === JSON.stringify(fresh) ? old : fresh
}
