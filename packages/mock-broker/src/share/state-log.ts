// Kafka's share coordinator: what share groups know of each partition, as a replayed log.
import {
  coordinatorPartitionFor,
  decodeRecords,
  encodeBatch,
  higherOffset,
  KafkaError,
  messageOf,
  partitionKey,
  type ShareUpdateValue,
} from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'
import { type Partition, SHARE_STATE_TOPIC, type Topic } from '../cluster/topic.ts'
import {
  applyRecord,
  NO_START,
  type SharePartitionId,
  type StateRecord,
  type StoredState,
  shareKey,
  snapshotRecord,
  updateRecord,
} from './state-records.ts'

interface Entry {
  readonly id: SharePartitionId
  readonly state: StoredState
  /** The partition of `__share_group_state` that holds its records. */
  readonly home: Partition
}

export class ShareStateLog {
  readonly #cluster: ClusterState
  /** By topic id, then by `shareKey`. */
  readonly #entries = new Map<string, Map<string, Entry>>()
  /** The partitions that have been written since they were last pruned. */
  readonly #grown = new Set<Partition>()

  constructor(cluster: ClusterState) {
    this.#cluster = cluster
    for (const home of cluster.topics.get(SHARE_STATE_TOPIC)?.partitions ?? []) this.#replay(home)
    cluster.events.leaderChanged.on((partition) => {
      if (partition.topic !== SHARE_STATE_TOPIC) return
      for (const { id, home } of this.#all()) if (home === partition) this.#set(id, undefined, home)
      this.#replay(partition)
    })
    cluster.events.topicDeleted.on((topic) => {
      for (const { id, home } of this.#entries.get(topic.id)?.values() ?? [])
        this.#write(home, snapshotRecord(id, null))
    })
    cluster.clock.every(cluster.config['share.coordinator.state.topic.prune.interval.ms'], () =>
      this.#prune(),
    )
  }

  /** For reading, whether or not a node serves it. */
  peek(id: SharePartitionId): StoredState | undefined {
    return this.#entries.get(id.topicId)?.get(shareKey(id))?.state
  }

  /** The state for a leader that begins to serve the partition. The leader's epoch is stored. */
  claim(id: SharePartitionId, leaderEpoch: number): StoredState {
    const state = this.#require(id)
    if (state.leaderEpoch !== leaderEpoch)
      this.update(id, state.stateEpoch, { ...state, leaderEpoch, stateBatches: [] })
    return this.#require(id)
  }

  /** Starts the partition afresh. A leader that holds an older `stateEpoch` can then write no more. */
  initialize(id: SharePartitionId, stateEpoch: number, startOffset: bigint): void {
    const nowMs = BigInt(this.#cluster.clock.now())
    const state = {
      snapshotEpoch: (this.peek(id)?.snapshotEpoch ?? -1) + 1,
      stateEpoch,
      leaderEpoch: 0,
      startOffset,
      deliveryCompleteCount: startOffset === NO_START ? -1 : 0,
      createTimestamp: nowMs,
      writeTimestamp: nowMs,
      stateBatches: [],
    }
    this.#write(this.#homeOf(id), snapshotRecord(id, state))
  }

  update(id: SharePartitionId, stateEpoch: number, change: Omit<ShareUpdateValue, 'snapshotEpoch'>): void {
    const former = this.#require(id)
    if (stateEpoch < former.stateEpoch)
      throw new KafkaError('NOT_LEADER_OR_FOLLOWER', `The offsets of group ${id.groupId} have been reset.`)
    const startOffset = higherOffset(change.startOffset, former.startOffset)
    // As in Kafka, the count of finished records falls only when the start offset rises.
    const least = change.startOffset > former.startOffset ? 0 : former.deliveryCompleteCount
    const deliveryCompleteCount = Math.max(change.deliveryCompleteCount, least)
    const update = { ...change, snapshotEpoch: former.snapshotEpoch, startOffset, deliveryCompleteCount }
    this.#write(this.#homeOf(id), updateRecord(id, update))
  }

  delete(id: SharePartitionId): void {
    if (this.peek(id) !== undefined) this.#write(this.#homeOf(id), snapshotRecord(id, null))
  }

  #require(id: SharePartitionId): StoredState {
    const state = this.peek(id)
    if (state === undefined)
      throw new KafkaError(
        'UNKNOWN_SERVER_ERROR',
        `Share group ${id.groupId} has no state for the partition. A member must subscribe to its topic first.`,
      )
    this.#homeOf(id)
    return state
  }

  /** Throws unless a node serves the partition's records. */
  #homeOf(id: SharePartitionId): Partition {
    const { partitions } = this.#topic()
    const home = partitions[coordinatorPartitionFor(shareKey(id), partitions.length)] as Partition
    if (home.leader === null)
      throw new KafkaError('COORDINATOR_NOT_AVAILABLE', `${partitionKey(home)} has no leader.`)
    return home
  }

  #topic(): Topic {
    try {
      return this.#cluster.internalTopic(SHARE_STATE_TOPIC)
    } catch (cause) {
      const message = `"${SHARE_STATE_TOPIC}" cannot be created: ${messageOf(cause)}`
      throw new KafkaError('COORDINATOR_NOT_AVAILABLE', message, { cause })
    }
  }

  #write(home: Partition, record: StateRecord): void {
    home.append(encodeBatch([{ ...record, timestampMs: this.#cluster.clock.now() }]))
    this.#apply(home, record)
  }

  #replay(home: Partition): void {
    for (const batch of home.log.batches()) {
      for (const { key, value, offset } of decodeRecords(batch, home)) {
        try {
          if (key !== null) this.#apply(home, { key, value })
        } catch (err) {
          const message = `The record at offset ${offset} of ${partitionKey(home)} was skipped: ${messageOf(err)}`
          this.#cluster.logger.warn({ err, offset }, message)
        }
      }
    }
  }

  #apply(home: Partition, record: StateRecord): void {
    const [id, state] = applyRecord(record, (named) => this.peek(named))
    this.#set(id, state, home)
    this.#grown.add(home)
  }

  #set(id: SharePartitionId, state: StoredState | undefined, home: Partition): void {
    const entries = this.#entries.get(id.topicId) ?? new Map<string, Entry>()
    if (state === undefined) entries.delete(shareKey(id))
    else entries.set(shareKey(id), { id, state, home })
    if (entries.size === 0) this.#entries.delete(id.topicId)
    else this.#entries.set(id.topicId, entries)
  }

  #all(): Entry[] {
    return [...this.#entries.values()].flatMap((entries) => [...entries.values()])
  }

  /** Writes a snapshot of every state, and deletes the records that these replace. */
  #prune(): void {
    const ends = new Map(Array.from(this.#grown, (home) => [home, home.log.endOffset]))
    const writeTimestamp = BigInt(this.#cluster.clock.now())
    for (const { id, state, home } of this.#all()) {
      const snapshot = { ...state, snapshotEpoch: state.snapshotEpoch + 1, writeTimestamp }
      if (ends.has(home)) this.#write(home, snapshotRecord(id, snapshot))
    }
    for (const [home, endOffset] of ends) home.deleteBefore(endOffset)
    this.#grown.clear()
  }
}
