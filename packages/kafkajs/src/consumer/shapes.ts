import type { GroupDescription } from '../admin/shapes.ts'
import type { Instrumented } from '../connection/instrumentation.ts'
import type { RetryOptions } from '../connection/retry.ts'
import type { IHeaders } from '../producer/shapes.ts'
import type { PartitionAssigner } from './assigners.ts'
import type { ConsumerPayloads } from './events.ts'

/** The options of `kafka.consumer`. Times are in ms. */
export interface ConsumerConfig {
  groupId: string
  partitionAssigners?: PartitionAssigner[]
  /** Default 30000. */
  sessionTimeout?: number
  /** Default 60000. */
  rebalanceTimeout?: number
  /** Default 3000. Heartbeats run on a timer, also while a handler is at work. */
  heartbeatInterval?: number
  metadataMaxAge?: number
  minBytes?: number
  /** The budget for fetched records, over all partitions. */
  maxBytes?: number
  maxBytesPerPartition?: number
  maxWaitTimeInMs?: number
  readUncommitted?: boolean
  /** Default true. */
  allowAutoTopicCreation?: boolean
  retry?: RetryOptions
  /** Has no effect. */
  maxInFlightRequests?: number
  rackId?: string
}

export interface TopicPartition {
  topic: string
  partition: number
}

export interface TopicPartitions {
  topic: string
  partitions: number[]
}

export interface PartitionOffset {
  partition: number
  offset: string
}

export interface TopicPartitionOffset extends TopicPartition, PartitionOffset {}

export interface TopicPartitionOffsetAndMetadata extends TopicPartitionOffset {
  metadata?: string | null
}

export interface TopicOffsets {
  topic: string
  partitions: PartitionOffset[]
}

/** Offsets to resume from: each is one more than that of the last message handled. */
export interface Offsets {
  topics: TopicOffsets[]
}
export type OffsetsByTopicPartition = Offsets

/** A consumed record. */
export interface KafkaMessage {
  key: Buffer | null
  value: Buffer | null
  headers?: IHeaders
  offset: string
  timestamp: string
  attributes: number
  /** Only the message format before Kafka 0.11 had it. */
  size?: number
}

/** Consecutive messages of one partition. */
export interface Batch extends TopicPartition {
  messages: KafkaMessage[]
  highWatermark: string
  isEmpty(): boolean
  firstOffset(): string | null
  lastOffset(): string
  /** How far the last message is behind the end of the log. */
  offsetLag(): string
  /** How far the first message is behind the end of the log. */
  offsetLagLow(): string
}

export interface HandlerControls {
  /** Sends nothing, as heartbeats have a timer. Rejects when the group is rebalancing. */
  heartbeat(): Promise<void>
  /** Pauses this partition, and returns the function that resumes it. */
  pause(): () => void
}

/** The argument of `eachMessage`. */
export interface EachMessagePayload extends TopicPartition, HandlerControls {
  message: KafkaMessage
}

/** The argument of `eachBatch`. */
export interface EachBatchPayload extends HandlerControls {
  batch: Batch
  /** Marks everything up to this message as handled. */
  resolveOffset(offset: string): void
  /** Commits these offsets; or the resolved ones, if `autoCommitInterval` or `autoCommitThreshold` is due. */
  commitOffsetsIfNecessary(offsets?: Offsets): Promise<void>
  uncommittedOffsets(): Offsets
  isRunning(): boolean
  /** True after a seek on this partition, and when the partition is about to be handed over. */
  isStale(): boolean
}

export type ConsumerEachMessagePayload = EachMessagePayload
export type ConsumerEachBatchPayload = EachBatchPayload
export type EachMessageHandler = (payload: EachMessagePayload) => Promise<void>
export type EachBatchHandler = (payload: EachBatchPayload) => Promise<void>

/** The options of `consumer.run`. */
export interface ConsumerRunConfig {
  eachMessage?: EachMessageHandler
  eachBatch?: EachBatchHandler
  /** Commits after each batch. Default true. */
  autoCommit?: boolean
  /** Also commits inside a batch, after this many ms. */
  autoCommitInterval?: number | null
  /** Also commits inside a batch, after this many messages. */
  autoCommitThreshold?: number | null
  /** Counts the whole batch as handled when `eachBatch` returns. Default true. */
  eachBatchAutoResolve?: boolean
  /** Default 1. */
  partitionsConsumedConcurrently?: number
}

export interface ConsumerSubscribeTopics {
  /** A pattern is matched once, against the topics that exist when `subscribe` is called. */
  topics: (string | RegExp)[]
  /** Where to go when the group has no usable offset: the start of the log, or by default its end. */
  fromBeginning?: boolean
}

export interface ConsumerSubscribeTopic {
  topic: string | RegExp
  fromBeginning?: boolean
}

/** A whole topic, or some of its partitions. */
export interface TopicSelection {
  topic: string
  partitions?: number[]
}

/** What `kafka.consumer` returns. */
export interface Consumer extends Instrumented<'consumer', ConsumerPayloads> {
  subscribe(subscription: ConsumerSubscribeTopics | ConsumerSubscribeTopic): Promise<void>
  /** Resolves once the consumer has joined and knows its positions, or has emitted `CRASH`. */
  run(config?: ConsumerRunConfig): Promise<void>
  stop(): Promise<void>
  commitOffsets(offsets: TopicPartitionOffsetAndMetadata[]): Promise<void>
  /** `'-2'` is the start of the log and `'-1'` its end. With `autoCommit` the new position is committed. */
  seek(to: TopicPartitionOffset): void
  pause(topics: TopicSelection[]): void
  resume(topics: TopicSelection[]): void
  paused(): TopicPartitions[]
  describeGroup(): Promise<GroupDescription>
}
