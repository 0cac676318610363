import {
  type Bytes,
  type ConsumerRecord,
  integer,
  invalidOption,
  optionalInteger,
  topicNameSchema,
  withMethods,
} from '@tidemark/shared'
import * as v from 'valibot'
import { type RetryOptions, type RetryPolicy, retryPolicy } from '../../retry/retry-policy.ts'
import { copyTopicNames, retryTopicPattern } from '../../retry/topic-names.ts'
import { handlerStoreConflict } from '../../stores/store-reader.ts'
import {
  type ConsumerOptions,
  type ConsumerSettings,
  consumerSettings,
  joinsGroup,
} from '../api/consumer-options.ts'
import type { Ordering } from './dispatch/key-scheduler.ts'
import type { Ledger } from './exactly-once/ledger.ts'
import {
  exactlyOnceConflict,
  type OutputHandlers,
  type TransactionOptions,
  transactionEntries,
} from './exactly-once/options.ts'
import type { KeyOf } from './progress/key-gate.ts'
import type { BatchContext, HandlerContext, PushConsumerEvents } from './push-consumer.ts'
import { type WorkerOptions, workerCount, workersSchema } from './workers/worker-pool.ts'

/** Which records reach the handler: those with one of these tags, or those that a predicate accepts. */
type RecordFilter<R> =
  | readonly string[]
  | { tags: readonly string[]; header?: string }
  | ((record: R) => boolean | Promise<boolean>)

/** A window of ids that were handled successfully. It lives in this consumer's memory, so it is best effort. */
interface DeduplicateOptions<R> {
  /** The record's identity, or null to deliver it regardless. */
  by: (record: R) => string | null | undefined
  /** Default 600000. */
  windowMs?: number
  /** The oldest ids are forgotten beyond this many. Default 100000. */
  maxIds?: number
}

/** The options of a push consumer that look at its decoded records. */
export interface RecordOptions<R> {
  /** What is handled one at a time and in order, or a function that gives each record's key. Default `'partition'`. */
  ordering?: Ordering | ((record: R) => string | number | bigint | Uint8Array | null | undefined)
  /** Records that it leaves out count as finished. */
  filter?: RecordFilter<R>
  /** Drops records whose id was handled lately. */
  deduplicate?: DeduplicateOptions<R>
}

/** The options of `client.pushConsumer`. */
export interface PushConsumerOptions<K = Buffer, V = Buffer>
  extends ConsumerOptions<K, V>,
    RecordOptions<ConsumerRecord<K | null, V | null>> {
  /** Handles one record. Returning or resolving is success; throwing or rejecting is failure. */
  onRecord?(record: ConsumerRecord<K | null, V | null>, context: HandlerContext): unknown
  /** Handles records of one partition, in offset order, in place of `onRecord`. */
  onBatch?(records: ConsumerRecord<K | null, V | null>[], context: BatchContext): unknown
  /** Runs a module's handler in worker threads, in place of `onRecord`. It needs the package `tinypool`. */
  workers?: WorkerOptions
  /** Handlers running at once, over all partitions. Default 20. */
  concurrency?: number
  /** The most calls of the handler that this consumer starts in a second. They are evenly spaced. Default: no limit. */
  maxCallsPerSecond?: number
  /** The most records in one call of `onBatch`. Default 500. */
  maxBatchSize?: number
  /** A call that takes longer fails, and its signal is aborted. Default 900000, which is 15 minutes. */
  handlerTimeoutMs?: number
  /** Per partition, reading stops at this many unfinished records. Default 10000. */
  maxUnfinishedRecords?: number
  /** Per partition, reading stops this many offsets past the watermark. Default 100000. */
  maxSpan?: number
  /** What follows a failure. Default: three retries in place, then the consumer stops. */
  retry?: RetryOptions
  /** Listeners by event name. Unlike those added with `consumer.on`, they also hear the first join. */
  on?: { [Name in keyof PushConsumerEvents]?: (event: PushConsumerEvents[Name]) => unknown }
  /** `'at-most-once'` commits a record before delivering it, and never retries. Default `'at-least-once'`. */
  delivery?: 'at-least-once' | 'at-most-once'
}

type Managed = 'delivery' | 'onRecord' | 'onBatch' | 'autoCommit' | 'offsetStore' | 'deduplicate'

/** The options of `client.pushConsumer` for a handler whose outputs are written to Kafka exactly once. */
export interface ExactlyOnceOptions<K = Buffer, V = Buffer, OutputK = Bytes, OutputV = Bytes>
  extends Omit<PushConsumerOptions<K, V>, Managed>,
    TransactionOptions<OutputK, OutputV>,
    OutputHandlers<K, V, OutputK, OutputV> {
  delivery: 'exactly-once'
}

/** The options of `client.pushConsumer` for a handler whose writes to a database take effect exactly once. */
export interface LedgerOptions<K = Buffer, V = Buffer, Db = unknown>
  extends Omit<PushConsumerOptions<K, V>, 'delivery' | 'onRecord' | 'onBatch' | 'maxBatchSize' | 'workers'> {
  delivery: 'exactly-once'
  /** Such as `postgresLedger(pool)`. */
  ledger: Ledger<Db>
  /** Is not called for a record that has had its effects. `db` is in a transaction, which commits when it returns. */
  onRecord(record: ConsumerRecord<K | null, V | null>, context: HandlerContext & { readonly db: Db }): unknown
}

export type AnyPushOptions = Omit<PushConsumerOptions<unknown, unknown>, 'delivery'> &
  Partial<TransactionOptions<never, never>> & {
    delivery?: 'at-least-once' | 'at-most-once' | 'exactly-once'
    ledger?: Ledger<unknown>
  }

/** The checked options that steer dispatch, with their defaults filled in. */
export interface PushSettings {
  readonly consumer: ConsumerSettings
  readonly ordering: Ordering
  /** With `ordering` 'key', gives the key in place of the record's own. */
  readonly keyOf: KeyOf | null
  readonly concurrency: number
  readonly maxCallsPerSecond: number | null
  /** Null for `onRecord`. */
  readonly maxBatchSize: number | null
  readonly handlerTimeoutMs: number | null
  readonly maxUnfinishedRecords: number
  readonly maxSpan: number
  readonly atMostOnce: boolean
  readonly retry: RetryPolicy
  /** Whether the policy writes to retry or dead-letter topics. */
  readonly copies: boolean
}

const OWNER = 'pushConsumer'
const tags = v.pipe(v.array(v.string()), v.minLength(1, 'must list at least one tag'))

export const RETRY_ENTRIES: Record<keyof RetryOptions, v.GenericSchema> = {
  via: v.optional(v.picklist(['in-place', 'topic'])),
  delaysMs: v.optional(v.array(integer(0, Number.MAX_SAFE_INTEGER))),
  forever: v.optional(v.boolean()),
  outageMs: optionalInteger(0, Number.MAX_SAFE_INTEGER),
  whenExhausted: v.optional(v.picklist(['stop', 'skip', 'dead-letter'])),
  deadLetterTopic: v.optional(topicNameSchema),
  partitions: optionalInteger(1),
  replicationFactor: optionalInteger(1, 32_767),
  retentionMs: optionalInteger(1, Number.MAX_SAFE_INTEGER),
}

const entries: v.ObjectEntries = {
  onRecord: v.optional(v.function()),
  onBatch: v.optional(v.function()),
  workers: v.optional(workersSchema),
  ordering: v.optional(
    v.lazy((input) =>
      typeof input === 'function' ? v.function() : v.picklist(['partition', 'key', 'none']),
    ),
  ),
  concurrency: optionalInteger(1),
  maxCallsPerSecond: v.optional(v.pipe(v.number(), v.minValue(0.001, 'must be 0.001 or more'))),
  maxBatchSize: optionalInteger(1),
  handlerTimeoutMs: optionalInteger(1, Number.MAX_SAFE_INTEGER),
  maxUnfinishedRecords: optionalInteger(1),
  maxSpan: optionalInteger(1, Number.MAX_SAFE_INTEGER),
  retry: v.optional(v.strictObject(RETRY_ENTRIES)),
  filter: v.optional(
    v.lazy((input) => {
      if (Array.isArray(input)) return tags
      if (typeof input === 'object') return v.strictObject({ tags, header: v.optional(v.string()) })
      return v.function('must be an array of tags, { tags, header } or a function')
    }),
  ),
  deduplicate: v.optional(
    v.strictObject({
      by: v.function(),
      windowMs: optionalInteger(1, Number.MAX_SAFE_INTEGER),
      maxIds: optionalInteger(1, 10_000_000),
    }),
  ),
  delivery: v.optional(v.picklist(['at-least-once', 'at-most-once', 'exactly-once'])),
  ...transactionEntries,
  ledger: v.optional(withMethods('open')),
}

export function pushSettings(options: AnyPushOptions): PushSettings {
  const consumer = consumerSettings(OWNER, options, entries)
  const { ordering: given = 'partition', workers } = options
  const [ordering, keyOf] = typeof given === 'function' ? (['key', given] as const) : [given, null]
  const atMostOnce = options.delivery === 'at-most-once'
  const retry = retryPolicy(options.retry, atMostOnce)
  const problem =
    handlerConflict(options) ??
    exactlyOnceConflict(options) ??
    retryConflict(options, retry, ordering) ??
    handlerStoreConflict({ ...options, ordering })
  if (problem !== null) throw invalidOption(OWNER, problem)
  const copies = retry.via === 'topic' || retry.whenExhausted === 'dead-letter'
  return {
    consumer: options.transactionalId !== undefined ? { ...consumer, autoCommit: false } : consumer,
    copies,
    ordering,
    keyOf,
    concurrency: workers ? workerCount(workers) : (options.concurrency ?? 20),
    maxCallsPerSecond: options.maxCallsPerSecond ?? null,
    maxBatchSize: options.onBatch === undefined ? null : (options.maxBatchSize ?? 500),
    handlerTimeoutMs: options.handlerTimeoutMs ?? null,
    maxUnfinishedRecords: options.maxUnfinishedRecords ?? 10_000,
    maxSpan: options.maxSpan ?? 100_000,
    atMostOnce,
    retry,
  }
}

function handlerConflict({
  onRecord,
  onBatch,
  maxBatchSize,
  workers,
  concurrency,
}: AnyPushOptions): string | null {
  if ([onRecord, onBatch, workers].filter((handler) => handler !== undefined).length !== 1)
    return 'exactly one of the options "onRecord", "onBatch" and "workers" must be given'
  if (workers !== undefined && concurrency !== undefined)
    return 'option "concurrency" cannot go with "workers", where it is "workers.count"'
  return onBatch === undefined && maxBatchSize !== undefined ? 'option "maxBatchSize" needs "onBatch"' : null
}

function retryConflict(options: AnyPushOptions, policy: RetryPolicy, ordering: Ordering): string | null {
  const { retry } = options
  if (retry === undefined) return null
  if (options.delivery === 'at-most-once') {
    return `option "retry" contradicts delivery 'at-most-once', which never delivers a record twice`
  }
  if (policy.forever && policy.delaysMs.length === 0)
    return 'option "retry.forever" repeats the last of "retry.delaysMs", which must not be empty'
  if (policy.via === 'topic' && !joinsGroup(options)) {
    const cause = options.mode === 'broadcast' ? `mode 'broadcast'` : 'option "partitions"'
    return `option "retry.via" cannot be 'topic' with ${cause}: only a group's members share its retry topics`
  }
  if (policy.via === 'topic' && options.autoCommit === false) {
    return `option "retry.via" cannot be 'topic' with autoCommit: false, since a handler can commit neither a copied record nor the retry topic. With transactions, retry in place or use delivery 'exactly-once'`
  }
  if (policy.via === 'topic' && ordering !== 'none') {
    return `option "retry.via" can be 'topic' only with ordering: 'none', since later records overtake a retry`
  }
  return copyConflict({ ...options, retry }, policy)
}

/** What is wrong with the options for retry and dead-letter topics, if anything. */
export function copyConflict(
  options: Pick<AnyPushOptions, 'groupId' | 'topics' | 'partitions'> & { retry: RetryOptions },
  policy: RetryPolicy,
): string | null {
  const { retry, topics, groupId } = options
  if (policy.via === 'in-place' && policy.whenExhausted !== 'dead-letter') {
    const idle = (['deadLetterTopic', 'partitions', 'replicationFactor', 'retentionMs'] as const).find(
      (name) => retry[name] !== undefined,
    )
    return idle === undefined
      ? null
      : `option "retry.${idle}" needs via: 'topic' or whenExhausted: 'dead-letter'`
  }
  const { deadLetterTopic = copyTopicNames(groupId, null)[0] } = retry
  const read =
    retryTopicPattern(groupId).test(deadLetterTopic) ||
    (Array.isArray(topics) && topics.includes(deadLetterTopic)) ||
    options.partitions?.some(({ topic }) => topic === deadLetterTopic)
  return read ? 'option "retry.deadLetterTopic" must not be a topic that this consumer reads' : null
}
