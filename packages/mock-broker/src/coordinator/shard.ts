import {
  type CoordinatorRecordDraft,
  encodeBatch,
  encodeCoordinatorRecord,
  messageOf,
  partitionKey,
  type Random,
  type RecordBatch,
} from '@tidemark/shared'
import type { BrokerConfig } from '../cluster/broker-config.ts'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { GroupConfig } from '../cluster/group-config.ts'
import type { Partition } from '../cluster/topic.ts'
import type { ShareStateLog } from '../share/state-log.ts'
import { GroupTimers } from './group-timers.ts'
import { Refusal } from './refusal.ts'
import { applyBatch, replay } from './replay.ts'
import type { ShardState } from './shard-state.ts'
import type { TopicCatalog } from './topic-catalog.ts'

export interface TransactionalWriter {
  readonly producerId: bigint
  readonly producerEpoch: number
}

/**
 * One node's term as coordinator of one partition of `__consumer_offsets`. It starts from the log alone
 * and is thrown away when the term ends.
 */
export class Shard {
  readonly partition: Partition
  readonly state: ShardState
  readonly timers: GroupTimers
  readonly topics: TopicCatalog
  readonly shareStates: ShareStateLog
  readonly config: BrokerConfig
  readonly random: Random
  /** False while it loads, and while the partition has no leader. */
  serving = false
  readonly #cluster: ClusterState
  #lastWarning = ''

  /** `onTimer` is told of each group on which a timer has acted. */
  constructor(
    cluster: ClusterState,
    { topics, shareStates }: Pick<Shard, 'topics' | 'shareStates'>,
    partition: Partition,
    onTimer: (groupId: string) => void,
  ) {
    this.#cluster = cluster
    this.partition = partition
    this.topics = topics
    this.shareStates = shareStates
    this.config = cluster.config
    this.random = cluster.random
    this.timers = new GroupTimers(cluster.clock, onTimer)
    this.state = replay(partition.log.batches(), (offset, err) => {
      const place = `offset ${offset} of ${partitionKey(partition)}`
      cluster.logger.warn(
        { err, offset },
        `The coordinator skipped the record at ${place}: ${messageOf(err)}`,
      )
    })
  }

  now(): number {
    return this.#cluster.clock.now()
  }

  groupConfig(groupId: string): GroupConfig {
    return this.#cluster.groupConfig(groupId)
  }

  /** For a trouble that every heartbeat meets again. */
  warnOnce(message: string): void {
    if (message !== this.#lastWarning)
      this.#cluster.logger.warn({ partition: this.partition.partition }, message)
    this.#lastWarning = message
  }

  /** Appends the records as one batch and replays it. After a refusal, neither has happened. */
  write(records: readonly CoordinatorRecordDraft[], writer?: TransactionalWriter): void {
    if (records.length === 0) return
    const batch = this.#encode(records, writer)
    if (batch.bytes.length > this.partition.parent.config['max.message.bytes']) {
      // Tombstones stand alone, so a large group can always be removed.
      if (records.length === 1 || records.some(({ value }) => value !== null))
        throw this.#unwritable(`${batch.bytes.length} bytes are more than its max.message.bytes`)
      this.write(records.slice(0, records.length >> 1))
      this.write(records.slice(records.length >> 1))
      return
    }
    this.partition.append(batch)
    applyBatch(this.state, batch)
  }

  #encode(records: readonly CoordinatorRecordDraft[], writer: TransactionalWriter | undefined): RecordBatch {
    const timestampMs = this.now()
    try {
      return encodeBatch(
        records.map((record) => ({ ...encodeCoordinatorRecord(record), timestampMs })),
        writer && {
          transactional: true,
          producerId: writer.producerId,
          producerEpoch: writer.producerEpoch,
        },
      )
    } catch (error) {
      throw this.#unwritable(messageOf(error))
    }
  }

  #unwritable(reason: string): Refusal {
    const message = `The coordinator cannot write to ${partitionKey(this.partition)}: ${reason}`
    this.#cluster.logger.warn({ partition: this.partition.partition }, message)
    return new Refusal('UNKNOWN_SERVER_ERROR', message)
  }
}
