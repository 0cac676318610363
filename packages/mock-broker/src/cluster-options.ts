import { isUint8Array } from 'node:util/types'
import {
  checkOptions,
  dictionary,
  ENVIRONMENT_OPTIONS,
  integer,
  invalidOption,
  type Logger,
  MAX_INT32,
  type NewAcl,
  newAclSchema,
  optionalInteger,
  type Runtime,
} from '@tidemark/shared'
import * as v from 'valibot'
import { type BrokerConfigInput, readBrokerSettings } from './cluster/broker-config.ts'
import type { ClusterStateOptions, TopicSpec } from './cluster/cluster-state.ts'
import { MAIN_LISTENER } from './cluster/node.ts'
import { formatSetting } from './cluster/setting.ts'
import type { TopicOverrides } from './cluster/topic-config.ts'
import { controlSchema, type MockControlOptions } from './control/control-options.ts'
import {
  checkListener,
  LISTENER_ENTRIES,
  type MockListenerOptions,
  shortText,
} from './server/listener-options.ts'

const MAX_NODES = 100
const STANDARD_AUTHORIZER = 'org.apache.kafka.metadata.authorizer.StandardAuthorizer'

/** Topic settings under Kafka's names, such as `{ 'cleanup.policy': 'compact' }`. */
export type MockTopicConfig = Readonly<Record<string, string | number | boolean>>

/** A topic to create. What is left out comes from the broker's settings. */
export interface MockTopicOptions {
  partitions?: number
  replicationFactor?: number
  config?: MockTopicConfig
}

/** The options of `startMockCluster`. */
export interface MockClusterOptions extends MockListenerOptions {
  /** How many brokers. One by default. */
  nodes?: number
  /** The id of the first node, which may be 0; the others follow it. 1 by default. */
  firstNodeId?: number
  /** Each node's rack, in the order of their ids. */
  racks?: readonly string[]
  /** Topics to start with: a partition count or options, by name. */
  topics?: Readonly<Record<string, number | MockTopicOptions>>
  /** Broker settings under Kafka's property names. */
  config?: BrokerConfigInput
  /** Kafka's own defaults and first-request failures, in place of those that suit tests. */
  strict?: boolean
  /** Further listeners by name, each with its own addresses and security. */
  listeners?: Readonly<Record<string, MockListenerOptions>>
  /** ACLs to start with. Giving any list, even an empty one, turns the authorizer on. */
  acls?: readonly NewAcl[]
  /** Random by default. */
  clusterId?: string
  /** Also serves the controls over HTTP, for other processes. Off by default. */
  control?: boolean | MockControlOptions
  /** A snapshot to start from: its path or its bytes. Then `topics` creates only those that it lacks. */
  restore?: string | URL | Uint8Array
  /** By default, warnings and errors go to standard error. */
  logger?: Logger
  /** The clock, randomness and transport; the system's by default. */
  runtime?: Runtime
}

const configSchema = dictionary(
  v.union([v.string(), v.number(), v.boolean()]),
  "{ 'cleanup.policy': 'compact' }",
)
const topicSchema = v.strictObject({
  partitions: optionalInteger(1),
  replicationFactor: optionalInteger(1),
  config: v.optional(configSchema),
})

const clusterSchema = v.strictObject({
  nodes: optionalInteger(1, MAX_NODES),
  firstNodeId: optionalInteger(0, MAX_INT32 - MAX_NODES),
  racks: v.optional(v.array(shortText)),
  topics: v.optional(
    dictionary(
      v.lazy((input) => (typeof input === 'object' ? topicSchema : integer(1))),
      '{ orders: 3 }',
    ),
  ),
  config: v.optional(dictionary(v.unknown(), "{ 'num.partitions': 3 }")),
  strict: v.optional(v.boolean()),
  ...LISTENER_ENTRIES,
  listeners: v.optional(
    dictionary(
      v.strictObject(LISTENER_ENTRIES),
      '{ INNER: { port: 29092 } }',
      v.pipe(v.string(), v.regex(/^[\w-]{1,255}$/, 'must be named with letters, digits, "_" and "-"')),
    ),
  ),
  acls: v.optional(v.array(newAclSchema())),
  clusterId: v.optional(shortText),
  control: v.optional(controlSchema),
  restore: v.optional(
    v.custom(
      (input) => typeof input === 'string' || input instanceof URL || isUint8Array(input),
      "must be a snapshot's path or its bytes",
    ),
  ),
  ...ENVIRONMENT_OPTIONS,
})

export function checkClusterOptions(options: MockClusterOptions): void {
  checkOptions('startMockCluster', clusterSchema, options)
  for (const [name, listener] of listenersOf(options)) checkListener(name, listener, options.nodes ?? 1)
}

/** Joins the options that Kafka has as settings with those settings. An option wins. */
export function withSettings(
  options: MockClusterOptions,
): Pick<ClusterStateOptions, 'config' | 'firstNodeId'> {
  const given = readBrokerSettings(options.config ?? {})
  const nodeId = Number(given.get('node.id') ?? given.get('broker.id') ?? -1)
  const enables = options.acls !== undefined && !given.get('authorizer.class.name')
  return {
    firstNodeId: options.firstNodeId ?? (nodeId < 0 ? undefined : nodeId),
    config: enables ? { ...options.config, 'authorizer.class.name': STANDARD_AUTHORIZER } : options.config,
  }
}

export function racksOf({ racks, config }: MockClusterOptions, nodes: number): readonly string[] | undefined {
  if (racks !== undefined && racks.length !== nodes)
    throw invalidOption(
      'startMockCluster',
      `option "racks" must name one rack for each of the ${nodes} nodes`,
    )
  const shared = String(config?.['broker.rack'] ?? '').trim()
  return racks ?? (shared === '' ? undefined : Array.from({ length: nodes }, () => shared))
}

export function listenersOf(options: MockClusterOptions): [name: string, options: MockListenerOptions][] {
  return [[MAIN_LISTENER, options], ...Object.entries(options.listeners ?? {})]
}

export function topicSpecOf(name: string, given: number | MockTopicOptions): TopicSpec {
  const options = typeof given === 'number' ? { partitions: given } : given
  if (typeof name !== 'string') throw invalidOption('createTopic', 'the name must be a string')
  checkOptions('createTopic', topicSchema, options)
  const { partitions, replicationFactor, config = {} } = options
  return { name, partitions, replicationFactor, overrides: topicOverridesOf('createTopic', config) }
}

export function topicOverridesOf(owner: string, config: MockTopicConfig): TopicOverrides {
  checkOptions(owner, configSchema, config)
  return new Map(Object.entries(config).map(([name, value]) => [name, formatSetting(value)]))
}
