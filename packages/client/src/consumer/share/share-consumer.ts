import type { ConsumerRecord, KafkaError, TopicPartition } from '@tidemark/shared'
import type { CallOptions } from '../../async/signals.ts'
import type { ConsumerEvents, ConsumerHealth, ConsumerMetrics } from '../api/consumer.ts'
import type { HandlerContext, PushConsumerEvents, PushConsumerMetrics } from '../push/push-consumer.ts'

/** Records of one partition that the broker will deliver again. */
export interface ReturnedRecords extends TopicPartition {
  offsets: bigint[]
  error: KafkaError
}

/** What a share consumer reports through `on`, by event name. */
export interface ShareConsumerEvents
  extends Pick<ConsumerEvents, 'assigned' | 'revoked' | 'error'>,
    Pick<PushConsumerEvents, 'recordFailed' | 'deadLettered' | 'copyFailed'> {
  /** The member no longer holds these unfinished records. Their signals are aborted. */
  lockLost: ReturnedRecords
  /** The broker has not confirmed what became of these records. */
  acknowledgeFailed: ReturnedRecords
}

/** Totals since the consumer was created. Only the broker knows a share group's lag, which `admin.lag` reads. */
export interface ShareConsumerMetrics
  extends Omit<ConsumerMetrics, 'commits' | 'failedCommits' | 'lag' | 'partitions'>,
    Pick<PushConsumerMetrics, 'handlers'> {
  /** Records whose acceptance, release or rejection the broker has confirmed. */
  acknowledged: number
  failedAcknowledgements: number
  lostLocks: number
}

/** A member of a share group. */
export interface ShareConsumer extends AsyncDisposable {
  /** Resolves once the consumer is closed, and rejects if a fatal error closed it. */
  readonly closed: Promise<void>
  /** The partitions that this member takes records from. Other members may have the same ones. */
  assignment(): TopicPartition[]
  /** Takes no more records until `resume`. Those that it already has are still delivered. */
  pause(): void
  resume(): void
  /** Adds a listener, and returns the function that removes it. */
  on<Name extends keyof ShareConsumerEvents>(
    event: Name,
    listener: (event: ShareConsumerEvents[Name]) => unknown,
  ): () => void
  health(): ConsumerHealth
  /** Makes no request. */
  metrics(): ShareConsumerMetrics
  /** Waits for the work in hand, acknowledges it, releases the other records and leaves. The signal cuts that short. */
  close(options?: CallOptions): Promise<void>
}

/** A record that is locked to this member until one of the methods is called. Only the first call counts. */
export interface ShareDelivery<R = ConsumerRecord> extends HandlerContext {
  readonly record: R
  /** The record is done. */
  accept(): void
  /** Gives the record back to the group. After its last attempt, it becomes a dead letter instead. */
  release(cause?: unknown): void
  /** The record becomes a dead letter, and is not delivered again. */
  reject(cause?: unknown): void
}

/** The options of a share consumer's `poll`. */
export interface SharePollOptions extends CallOptions {
  /** Default 20. */
  maxRecords?: number
  /** How long to wait for a first record. Default 1000. */
  timeoutMs?: number
}

/** A member of a share group that the program polls or iterates, and whose records it acknowledges itself. */
export interface SharePullConsumer<K = Buffer | null, V = Buffer | null, R = ConsumerRecord<K, V>>
  extends ShareConsumer,
    AsyncIterable<ShareDelivery<R>> {
  /** Resolves as soon as there are records, and with none after `timeoutMs` or once the consumer closes. */
  poll(options?: SharePollOptions): Promise<ShareDelivery<R>[]>
  /** Waits until the broker has answered for every acknowledgement so far. Rejects if one has failed since the last call. */
  flush(options?: CallOptions): Promise<void>
}
