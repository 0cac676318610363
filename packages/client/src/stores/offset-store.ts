import type { Logger, Position, Runtime, TopicPartition } from '@tidemark/shared'

/** What a store is told when a consumer or a tool opens it. */
export interface OffsetStoreContext {
  /** The name to keep positions under: the group's id, or `<groupId>@<instanceId>` for a broadcast instance. */
  readonly groupId: string
  /** The id of the Kafka cluster, or `null` if it is unknown. */
  readonly clusterId: string | null
  /** The id that the cluster gives a topic at this moment, or `null` if it is unknown. */
  topicId(topic: string): string | null
  /** Set by tools that only look, such as the lag checker: take no lock and change nothing. */
  readonly readOnly: boolean
  readonly logger: Logger
  /** The client's clock and randomness. */
  readonly runtime: Runtime
}

/** A position as a store returns it. */
export interface StoredPosition extends Position {
  /**
   * The position was saved for an earlier topic of this name, or for another cluster, so the consumer starts at
   * the earliest record whatever `startFrom` says. A store that keeps `topicId` or `metadata` need not set it.
   */
  topicRecreated?: true
}

/** One group's positions in a store, from `open` until `close`. */
export interface OpenOffsetStore {
  /**
   * Returns the positions that are stored for `partitions`, leaving out those that have none. A store that
   * cannot tell must throw: a missing position applies `startFrom`, which may skip records.
   * A consumer loads a partition when it is assigned, and again when the id of its topic changes.
   */
  load(partitions: readonly TopicPartition[]): StoredPosition[] | Promise<StoredPosition[]>
  /**
   * Replaces the positions of these partitions, also with lower ones, and keeps all others. Keep
   * every field: `topicId` tells a recreated topic, and `metadata` records finished work. Returns once
   * they are durable and throws otherwise. A `KafkaError` that is `retriable` lets `commitSync` try again.
   * A consumer has one save in flight at a time.
   */
  save(positions: readonly Position[]): void | Promise<void>
  /** Returns every position of the group. Only the lag checker and migration need it. */
  list?(): StoredPosition[] | Promise<StoredPosition[]>
  /** Releases locks and connections, after the last save. */
  close?(): void | Promise<void>
}

/** A place to keep a group's positions. One store may be opened many times, for different groups. */
export interface OffsetStore {
  /**
   * Who sees what the store holds: one instance of the program, the consumers in this process, or every
   * instance. Default `'shared'`.
   */
  readonly scope?: 'instance' | 'process' | 'shared'
  open(context: OffsetStoreContext): OpenOffsetStore | Promise<OpenOffsetStore>
}
