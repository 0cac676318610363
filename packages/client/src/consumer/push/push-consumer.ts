import type { ConsumerRecord, KafkaError, TopicPartition } from '@tidemark/shared'
import type { Consumer, ConsumerEvents, ConsumerMetrics } from '../api/consumer.ts'

/** What a handler is told beside its record. */
export interface HandlerContext {
  /** Aborted when the outcome no longer counts: the partition is gone, a seek passed, or time is up. */
  readonly signal: AbortSignal
  /** Which delivery of the record this is, from 1. For a batch, that of its first record. */
  readonly attempt: number
}

/** What a batch handler is told beside its records. */
export interface BatchContext extends HandlerContext {
  /**
   * Reports that the first `count` records are finished. Once it has been called, only those are: the
   * others come again, and if the handler throws, the failure is that of the first of them.
   */
  readonly succeeded: (count: number) => void
}

/** How far one partition has come. */
export interface PartitionProgress extends TopicPartition {
  /** The stored offset, as last known. */
  committed: bigint | null
  /** Every record below this offset is finished. */
  watermark: bigint
  /** Handlers running now. */
  running: number
  /** The unfinished record that holds the watermark back. */
  blockedBy: bigint | null
}

/** A delivery that failed. The record has its raw bytes and its original topic, partition and offset. */
export interface RecordFailure {
  record: ConsumerRecord
  error: unknown
  attempt: number
}

/** What a push consumer reports through `on`, by event name. */
export interface PushConsumerEvents extends ConsumerEvents {
  /** A handler threw or timed out, or a record could not be decoded. `delayMs` goes with `'retry'`. */
  recordFailed: RecordFailure & { action: 'retry' | 'skip' | 'dead-letter' | 'stop'; delayMs: number | null }
  /** The broker acknowledged a dead letter. */
  deadLettered: RecordFailure & { deadLetterTopic: string }
  /** A copy for a retry or dead-letter topic was not stored. Its record stays unfinished; the write is repeated. */
  copyFailed: { record: ConsumerRecord; topic: string; error: KafkaError }
}

/** Counts of records since the consumer was created. */
export interface HandlerCounts {
  succeeded: number
  /** Failed deliveries, so one record can count many times. */
  failed: number
  /** Calls of the handler, not records, that ran out of time. */
  timedOut: number
  retried: number
  skipped: number
  deadLettered: number
  filtered: number
  duplicates: number
}

/** A consumer's metrics, with what became of the records. */
export interface PushConsumerMetrics extends ConsumerMetrics {
  handlers: HandlerCounts & { running: number; unfinished: number }
}

/** A consumer that calls a handler, and commits only what is finished. */
export interface PushConsumer extends Consumer<PushConsumerEvents> {
  /** One entry for each assigned partition. A retry topic's partition is listed while it has unfinished records. */
  progress(): PartitionProgress[]
  metrics(): PushConsumerMetrics
}
