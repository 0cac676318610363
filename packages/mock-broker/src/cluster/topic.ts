import type { Clock, RecordBatch, TopicPartition } from '@tidemark/shared'
import { OFFSETS_TOPIC } from '@tidemark/shared'
import { type LogUsage, PartitionLog } from '../log/partition-log.ts'
import { ClusterEvent } from './event.ts'
import type { TopicConfig, TopicOverrides } from './topic-config.ts'

export const TRANSACTIONS_TOPIC = '__transaction_state'
export const SHARE_STATE_TOPIC = '__share_group_state'

export type InternalTopicName = typeof OFFSETS_TOPIC | typeof TRANSACTIONS_TOPIC | typeof SHARE_STATE_TOPIC

export function isInternalTopic(name: string): name is InternalTopicName {
  return name === OFFSETS_TOPIC || name === TRANSACTIONS_TOPIC || name === SHARE_STATE_TOPIC
}

/** Only `ClusterState` changes a topic. */
export interface Topic {
  readonly name: string
  readonly id: string
  readonly partitions: Partition[]
  overrides: TopicOverrides
  config: TopicConfig
  /** What holds instead on the nodes that have settings of their own. */
  configByNode: ReadonlyMap<number | null, TopicConfig> | null
}

/** A partition has one log, which all its replicas share: replication takes no time. */
export class Partition implements TopicPartition {
  readonly topic: string
  readonly partition: number
  readonly parent: Topic
  readonly log: PartitionLog
  /** The log grew or shrank, the leader changed, or the topic was deleted. */
  readonly changed = new ClusterEvent<[]>()
  /** Node ids; the first is the preferred leader. */
  replicas: readonly number[]
  /** Null while no replica is running. */
  leader: number | null
  readonly #clock: Clock

  constructor(
    parent: Topic,
    placement: { replicas: readonly number[]; leader: number | null },
    usage: LogUsage,
    clock: Clock,
  ) {
    this.topic = parent.name
    this.partition = parent.partitions.length
    this.parent = parent
    this.log = new PartitionLog(usage, clock.now())
    this.replicas = placement.replicas
    this.leader = placement.leader
    this.#clock = clock
  }

  /** The topic's settings as the leader sees them. */
  get config(): TopicConfig {
    return this.parent.configByNode?.get(this.leader) ?? this.parent.config
  }

  get leaderEpoch(): number {
    return this.log.epochs.current
  }

  /** Appends a batch as the broker itself does, with no check, and returns its base offset. */
  append(batch: RecordBatch, baseOffset?: bigint): bigint {
    this.log.append(batch, this.config, this.#clock.now(), baseOffset)
    this.changed.emit()
    return batch.baseOffset
  }

  /** Moves the log start up to `offset`. */
  deleteBefore(offset: bigint): void {
    if (offset <= this.log.startOffset) return
    this.log.deleteBefore(offset)
    this.changed.emit()
  }
}
