import {
  type Assignor,
  checkOptions,
  dictionary,
  havingMethod,
  integer,
  invalidOption,
  nonEmptyText,
  optionalInteger,
  optionalSignal,
  partitionKey,
  type TopicPartition,
  topicNameSchema,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { Deserializer } from '../../serde/serde.ts'
import type { OffsetStore } from '../../stores/offset-store.ts'
import { storeConflict } from '../../stores/store-reader.ts'
import type { Consumer, ConsumerEvents } from './consumer.ts'

/** Called with the partitions concerned. The consumer is passed because the first call precedes its creation. */
export type RebalanceCallback = (partitions: TopicPartition[], consumer: Consumer) => unknown

/** The options of both kinds of consumer. */
export interface ConsumerOptions<K = Buffer, V = Buffer> {
  /** The group to join, and the name under which positions are stored. */
  groupId: string
  /** Topic names, patterns, or a mix. */
  topics?: readonly (string | RegExp)[] | RegExp
  /** Assigns these partitions by hand, in place of `topics`. The consumer joins no group. */
  partitions?: readonly TopicPartition[]
  /** `'broadcast'` gives every instance every partition and needs an `offsetStore`. Default `'cluster'`. */
  mode?: 'cluster' | 'broadcast'
  /** Where positions are kept. Default: the broker. */
  offsetStore?: OffsetStore
  /** Where to start a partition that has no stored position. Default `'earliest'`. */
  startFrom?: 'earliest' | 'latest' | 'fail' | { timestampMs: number }
  /** Where to go when a position lies outside the log. Default `'earliest'`. */
  whenOutOfRange?: 'earliest' | 'latest' | 'fail'
  /** Default `'read_committed'`. */
  isolation?: 'read_committed' | 'read_uncommitted'
  /** Commits finished work on a timer, on revocation and on close. Default true. */
  autoCommit?: boolean
  /** Default 5000. */
  commitIntervalMs?: number
  /** How long `commitSync` keeps trying. Default 30000. */
  commitTimeoutMs?: number
  /** `'consumer'` is the protocol of KIP-848. Default `'classic'`. */
  protocol?: 'classic' | 'consumer'
  /** Classic protocol: in order of preference. Default: cooperative-sticky, then range. */
  assignors?: readonly Assignor[]
  /** Consumer protocol: the broker's assignor to ask for. */
  serverAssignor?: string
  /**
   * This instance's name, the same after each restart. It makes a group's member static, so that a restart within
   * the session time-out keeps its partitions. In broadcast it keeps instances apart in a shared `offsetStore`.
   */
  instanceId?: string
  /** Where this consumer runs. It reads from a replica in that rack if the brokers offer one, and the assignor is told. */
  rack?: string
  /** Default 45000. Under the consumer protocol the broker decides, and this should match its setting. */
  sessionTimeoutMs?: number
  /** Default 3000, or a third of the session time-out if less. Under the consumer protocol the broker may shorten it. */
  heartbeatIntervalMs?: number
  /** A member leaves its group once its event loop has been blocked, or a pull consumer not polled, for this long. Default 300000. */
  maxPollIntervalMs?: number
  /** How long the group waits for this member in a rebalance. Default 60000. */
  rebalanceTimeoutMs?: number
  /** How long a revocation or `close` waits for work in hand. Default: half of `rebalanceTimeoutMs`, and in a close at most 15000. */
  drainTimeoutMs?: number
  /** A partition that has work waiting and does not advance for this long is stalled. Default 30000. */
  stallTimeoutMs?: number
  /** How long creation may take. Default: `sessionTimeoutMs` plus `rebalanceTimeoutMs`. */
  startTimeoutMs?: number
  /** The budget for fetched and unfinished records, over all partitions. Default 16 MiB, and up to 24 MiB more for a distant broker. */
  maxBufferedBytes?: number
  /** The most to ask of one partition in one fetch. Default 2 MiB. */
  maxPartitionFetchBytes?: number
  /** The broker holds a fetch until it has this much, or for `fetchMaxWaitMs`. Default 1. */
  fetchMinBytes?: number
  /** Default 500. */
  fetchMaxWaitMs?: number
  /** Decodes keys. Without one they are Buffers. */
  key?: Deserializer<K>
  /** Decodes values. Without one they are Buffers. */
  value?: Deserializer<V>
  /** Runs before any record of the new partitions is delivered. It may seek or pause them. */
  onAssigned?: RebalanceCallback
  /** Runs before partitions are handed over. A commit is valid here. */
  onRevoked?: RebalanceCallback
  /** Runs after partitions were lost. A commit is not valid here. */
  onLost?: RebalanceCallback
  /** Listeners by event name. Unlike those added with `consumer.on`, they also hear the first join. */
  on?: { [Name in keyof ConsumerEvents]?: (event: ConsumerEvents[Name]) => unknown }
  /** Abandons creation. It has no effect afterwards. */
  signal?: AbortSignal
}

type AnyOptions = ConsumerOptions<unknown, unknown>
type NoDefault =
  | 'topics'
  | 'partitions'
  | 'offsetStore'
  | 'assignors'
  | 'serverAssignor'
  | 'instanceId'
  | 'rack'
  | 'on'
  | 'key'
  | 'value'
  | 'onAssigned'
  | 'onRevoked'
  | 'onLost'
  | 'signal'

/** Checked options with their defaults filled in. */
export type ConsumerSettings = Readonly<
  Required<Omit<AnyOptions, NoDefault>> &
    Pick<AnyOptions, NoDefault> & { closeDrainMs: number; mostStretchBytes: number }
>

/** With the last commit and leaving, a close then ends within the 30 seconds that Kubernetes gives a pod. */
export const CLOSE_DRAIN_MS = 15_000

const name = v.pipe(nonEmptyText, v.maxBytes(32_767))
const pattern = havingMethod('exec', 'a topic name or a RegExp')
const deserializer = v.optional(havingMethod('deserialize', 'a serde, with a deserialize method'))

export const CONSUMER_ENTRIES: v.ObjectEntries = {
  groupId: name,
  topics: v.optional(
    v.lazy((input) =>
      Array.isArray(input)
        ? v.pipe(
            v.array(v.lazy((item) => (typeof item === 'string' ? topicNameSchema : pattern))),
            v.minLength(1),
          )
        : havingMethod('exec', 'an array of topic names, or a RegExp'),
    ),
  ),
  partitions: v.optional(
    v.pipe(v.array(v.object({ topic: topicNameSchema, partition: integer(0) })), v.minLength(1)),
  ),
  mode: v.optional(v.picklist(['cluster', 'broadcast'])),
  offsetStore: v.optional(havingMethod('open', 'an offset store, with an open method')),
  startFrom: v.optional(
    v.lazy((input) =>
      typeof input === 'object'
        ? v.strictObject({ timestampMs: integer(0, Number.MAX_SAFE_INTEGER) })
        : v.picklist(['earliest', 'latest', 'fail']),
    ),
  ),
  whenOutOfRange: v.optional(v.picklist(['earliest', 'latest', 'fail'])),
  isolation: v.optional(v.picklist(['read_committed', 'read_uncommitted'])),
  autoCommit: v.optional(v.boolean()),
  commitIntervalMs: optionalInteger(1),
  commitTimeoutMs: optionalInteger(1),
  protocol: v.optional(v.picklist(['classic', 'consumer'])),
  assignors: v.optional(
    v.pipe(v.array(v.object({ name, cooperative: v.boolean(), assign: v.function() })), v.minLength(1)),
  ),
  serverAssignor: v.optional(name),
  instanceId: v.optional(name),
  rack: v.optional(name),
  sessionTimeoutMs: optionalInteger(3),
  heartbeatIntervalMs: optionalInteger(1),
  maxPollIntervalMs: optionalInteger(1),
  rebalanceTimeoutMs: optionalInteger(2),
  drainTimeoutMs: optionalInteger(0),
  stallTimeoutMs: optionalInteger(1),
  startTimeoutMs: optionalInteger(1),
  maxBufferedBytes: optionalInteger(1, Number.MAX_SAFE_INTEGER),
  maxPartitionFetchBytes: optionalInteger(1),
  fetchMinBytes: optionalInteger(1),
  fetchMaxWaitMs: optionalInteger(1),
  key: deserializer,
  value: deserializer,
  onAssigned: v.optional(v.function()),
  onRevoked: v.optional(v.function()),
  onLost: v.optional(v.function()),
  on: v.optional(dictionary(v.optional(v.function()), '{ joined() {} }')),
  signal: optionalSignal,
}

const MEMBERSHIP_OPTIONS = ['protocol', 'assignors', 'serverAssignor'] as const

/** Checks a consumer's options, with those that its kind adds as `ownEntries`, and fills in the defaults. */
export function consumerSettings(
  owner: string,
  options: AnyOptions,
  ownEntries: v.ObjectEntries = {},
): ConsumerSettings {
  checkOptions(owner, v.strictObject({ ...CONSUMER_ENTRIES, ...ownEntries }), options)
  const { sessionTimeoutMs = 45_000, rebalanceTimeoutMs = 60_000 } = options
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined))
  const settings: ConsumerSettings = {
    groupId: options.groupId,
    mode: 'cluster',
    startFrom: 'earliest',
    whenOutOfRange: 'earliest',
    isolation: 'read_committed',
    autoCommit: true,
    commitIntervalMs: 5000,
    commitTimeoutMs: 30_000,
    protocol: 'classic',
    sessionTimeoutMs,
    heartbeatIntervalMs: Math.min(3000, Math.floor(sessionTimeoutMs / 3)),
    maxPollIntervalMs: 300_000,
    rebalanceTimeoutMs,
    drainTimeoutMs: Math.floor(rebalanceTimeoutMs / 2),
    closeDrainMs: options.drainTimeoutMs ?? Math.min(CLOSE_DRAIN_MS, Math.floor(rebalanceTimeoutMs / 2)),
    stallTimeoutMs: 30_000,
    startTimeoutMs: sessionTimeoutMs + rebalanceTimeoutMs,
    maxBufferedBytes: 16 * 1024 * 1024,
    mostStretchBytes: options.maxBufferedBytes === undefined ? 24 * 1024 * 1024 : 0,
    maxPartitionFetchBytes: 2 * 1024 * 1024,
    fetchMinBytes: 1,
    fetchMaxWaitMs: 500,
    ...given,
  }
  const problem = sourceConflict(options) ?? membershipConflict(options, settings)
  if (problem !== null) throw invalidOption(owner, problem)
  return settings
}

/** Whether the consumer is a member of its group, rather than assigning partitions to itself. */
export function joinsGroup({ mode, partitions }: Pick<AnyOptions, 'mode' | 'partitions'>): boolean {
  return mode !== 'broadcast' && partitions === undefined
}

function sourceConflict(options: AnyOptions): string | null {
  const { topics, partitions, mode } = options
  if ((topics === undefined) === (partitions === undefined)) {
    return 'exactly one of the options "topics" and "partitions" must be given'
  }
  const repeated = firstRepeat(partitions?.map(partitionKey) ?? [])
  if (repeated !== null) return `option "partitions" lists ${repeated} twice`
  if (mode === 'broadcast' && partitions !== undefined) {
    return `option "partitions" contradicts mode 'broadcast', which reads every partition of "topics"`
  }
  return storeConflict(options)
}

function membershipConflict(options: AnyOptions, settings: ConsumerSettings): string | null {
  const firstGiven = (names: readonly (keyof AnyOptions)[]): string | undefined =>
    names.find((option) => options[option] !== undefined)
  if (!joinsGroup(options)) {
    const option = firstGiven(MEMBERSHIP_OPTIONS)
    const cause = options.mode === 'broadcast' ? `mode 'broadcast'` : 'option "partitions"'
    return option === undefined
      ? null
      : `option "${option}" has no effect with ${cause}, which joins no group`
  }
  const classic = settings.protocol === 'classic'
  const foreign = firstGiven(classic ? ['serverAssignor'] : ['assignors'])
  if (foreign !== undefined) return `option "${foreign}" has no effect with protocol '${settings.protocol}'`
  const repeated = firstRepeat(options.assignors?.map((assignor) => assignor.name) ?? [])
  if (repeated !== null) return `option "assignors" has two assignors named '${repeated}'`
  if (settings.heartbeatIntervalMs >= settings.sessionTimeoutMs) {
    return `option "heartbeatIntervalMs" must be less than "sessionTimeoutMs" (${settings.sessionTimeoutMs})`
  }
  if (settings.drainTimeoutMs >= settings.rebalanceTimeoutMs) {
    return `option "drainTimeoutMs" must be less than "rebalanceTimeoutMs" (${settings.rebalanceTimeoutMs})`
  }
  return null
}

function firstRepeat(names: readonly string[]): string | null {
  const seen = new Set<string>()
  return names.find((entry) => seen.size === seen.add(entry).size) ?? null
}
