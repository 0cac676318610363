import { type ConsumerRecord, checkOptions, invalidOption, optionalInteger } from '@tidemark/shared'
import * as v from 'valibot'
import { type RetryOptions, type RetryPolicy, retryPolicy } from '../../retry/retry-policy.ts'
import { CLOSE_DRAIN_MS, CONSUMER_ENTRIES, type ConsumerOptions } from '../api/consumer-options.ts'
import { DEFAULT_TIMEOUT_MS } from '../push/progress/running-calls.ts'
import type { HandlerContext } from '../push/push-consumer.ts'
import { copyConflict, RETRY_ENTRIES } from '../push/push-options.ts'
import type { ShareConsumerEvents } from './share-consumer.ts'

/** What a share consumer does with a record that fails. */
export interface ShareRetryOptions extends Omit<RetryOptions, 'via' | 'forever' | 'whenExhausted'> {
  /** How long a failed record is kept before each release, so also the number of retries. Default 100, 500 and 2000, or in the pull form three times 0. */
  delaysMs?: readonly number[]
  /** What follows the last failure, before the record is rejected. Default `'dead-letter'`. */
  whenExhausted?: 'dead-letter' | 'skip'
}

/** The options of both forms of share consumer. */
export interface ShareOptions<K = Buffer, V = Buffer>
  extends Pick<
    ConsumerOptions<K, V>,
    'key' | 'value' | 'rack' | 'signal' | 'maxBufferedBytes' | 'fetchMaxWaitMs' | 'stallTimeoutMs'
  > {
  /** The share group to join. No consumer group may have this name. */
  groupId: string
  /** Topic names, patterns, or a mix. */
  topics: readonly (string | RegExp)[] | RegExp
  /** Where the whole group starts a partition that it has never read. Default: the group's own setting, or else `'earliest'`. */
  startFrom?: 'earliest' | 'latest'
  /** It holds for the whole group. Default: the group's own setting, or else `'read_committed'`. */
  isolation?: 'read_committed' | 'read_uncommitted'
  /** With `false`, the consumer changes none of the group's settings. Default true. */
  configureGroup?: boolean
  /** Default: three retries, then a dead letter. */
  retry?: ShareRetryOptions
  /** A record that the program has had for longer fails, and its signal is aborted. Default 900000, which is 15 minutes. */
  handlerTimeoutMs?: number
  /** How long `close` waits for work in hand. Default 15000. */
  drainTimeoutMs?: number
  /** How long creation may take. Default 60000. */
  startTimeoutMs?: number
  /** Listeners by event name. Unlike those added with `consumer.on`, they also hear the first assignment. */
  on?: { [Name in keyof ShareConsumerEvents]?: (event: ShareConsumerEvents[Name]) => unknown }
}

/** The options of `client.shareConsumer`. */
export interface ShareConsumerOptions<K = Buffer, V = Buffer> extends ShareOptions<K, V> {
  /** Handles one record. Returning accepts it, throwing releases it, and throwing `giveUp()` rejects it. */
  onRecord(record: ConsumerRecord<K | null, V | null>, context: HandlerContext): unknown
  /** Handlers running at once. Default 20. */
  concurrency?: number
  /** The most calls of the handler that this consumer starts in a second. Default: no limit. */
  maxCallsPerSecond?: number
}

type AnyOptions = ShareOptions<unknown, unknown>
type Defaulted =
  | 'configureGroup'
  | 'handlerTimeoutMs'
  | 'drainTimeoutMs'
  | 'startTimeoutMs'
  | 'stallTimeoutMs'
  | 'maxBufferedBytes'
  | 'fetchMaxWaitMs'

/** Checked options with their defaults filled in. */
export type ShareSettings = Readonly<
  AnyOptions & Required<Pick<AnyOptions, Defaulted>> & { owner: Form; policy: RetryPolicy }
>

type Form = 'shareConsumer' | 'sharePullConsumer'

const COMMON = [
  'groupId',
  'key',
  'value',
  'rack',
  'signal',
  'on',
  'isolation',
  'maxBufferedBytes',
  'fetchMaxWaitMs',
  'stallTimeoutMs',
  'drainTimeoutMs',
  'startTimeoutMs',
]

function schemaOf(form: Form): v.GenericSchema {
  const { via, forever, outageMs, ...ofBoth } = RETRY_ENTRIES
  const pushes = form === 'shareConsumer'
  const retry: v.ObjectEntries = {
    ...ofBoth,
    ...(pushes && { outageMs }),
    whenExhausted: v.optional(v.picklist(['dead-letter', 'skip'])),
  }
  const entries: v.ObjectEntries = {
    ...Object.fromEntries(Object.entries(CONSUMER_ENTRIES).filter(([name]) => COMMON.includes(name))),
    topics: v.nonOptional(CONSUMER_ENTRIES.topics as v.GenericSchema),
    startFrom: v.optional(v.picklist(['earliest', 'latest'])),
    configureGroup: v.optional(v.boolean()),
    handlerTimeoutMs: optionalInteger(1, Number.MAX_SAFE_INTEGER),
    retry: v.optional(v.strictObject(retry)),
    ...(pushes && {
      onRecord: v.function(),
      concurrency: optionalInteger(1),
      maxCallsPerSecond: v.optional(v.pipe(v.number(), v.minValue(0.001, 'must be 0.001 or more'))),
    }),
  }
  return v.strictObject(entries)
}

export function shareSettings(owner: Form, options: AnyOptions): ShareSettings {
  checkOptions(owner, schemaOf(owner), options)
  const { delaysMs = owner === 'shareConsumer' ? undefined : [0, 0, 0], whenExhausted = 'dead-letter' } =
    options.retry ?? {}
  const policy = retryPolicy({ ...options.retry, delaysMs, whenExhausted }, false)
  const idle = (['startFrom', 'isolation'] as const).find((name) => options[name] !== undefined)
  const problem =
    options.configureGroup === false && idle !== undefined
      ? `option "${idle}" is a setting of the group, so it contradicts configureGroup: false`
      : copyConflict({ ...options, retry: options.retry ?? {} }, policy)
  if (problem !== null) throw invalidOption(owner, problem)
  return {
    configureGroup: true,
    handlerTimeoutMs: DEFAULT_TIMEOUT_MS,
    drainTimeoutMs: CLOSE_DRAIN_MS,
    startTimeoutMs: 60_000,
    stallTimeoutMs: 30_000,
    maxBufferedBytes: 16 * 1024 * 1024,
    fetchMaxWaitMs: 500,
    ...(Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as AnyOptions),
    owner,
    policy,
  }
}
