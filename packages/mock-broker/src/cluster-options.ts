import type { TlsOptions } from 'node:tls'
import { isUint8Array } from 'node:util/types'
import {
  checkOptions,
  dictionary,
  ENVIRONMENT_OPTIONS,
  integer,
  invalidOption,
  type Logger,
  nonEmptyText,
  optionalInteger,
  type Runtime,
  tlsSchema,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { BrokerConfigInput } from './cluster/broker-config.ts'
import type { TopicSpec } from './cluster/cluster-state.ts'
import { formatSetting } from './cluster/setting.ts'
import type { TopicOverrides } from './cluster/topic-config.ts'
import { controlSchema, type MockControlOptions } from './control/control-options.ts'
import { type MockSaslOptions, saslSchema } from './server/sasl/sasl-options.ts'

const MAX_NODES = 100
const MAX_PORT = 65_535

/** Topic settings under Kafka's names, such as `{ 'cleanup.policy': 'compact' }`. */
export type MockTopicConfig = Readonly<Record<string, string | number | boolean>>

/** A topic to create. What is left out comes from the broker's settings. */
export interface MockTopicOptions {
  partitions?: number
  replicationFactor?: number
  config?: MockTopicConfig
}

/** The options of `startMockCluster`. */
export interface MockClusterOptions {
  /** How many brokers, with ids from 1. One by default. */
  nodes?: number
  /** Topics to start with: a partition count or options, by name. */
  topics?: Readonly<Record<string, number | MockTopicOptions>>
  /** Broker settings under Kafka's property names. */
  config?: BrokerConfigInput
  /** Kafka's own defaults and first-request failures, in place of those that suit tests. */
  strict?: boolean
  /** The address to listen on; `127.0.0.1` by default. */
  host?: string
  /** The first node's port; the others follow it. By default, and with 0, each takes a free one. */
  port?: number
  /** The host that clients are told to use. By default `host`, or loopback if that is a wildcard. */
  advertisedHost?: string
  /** The port that clients are told to use for the first node, where ports are forwarded; the others follow it. */
  advertisedPort?: number
  /** Random by default. */
  clusterId?: string
  /** Options of Node's TLS server, at least `key` and `cert`. Add `ca` and `requestCert: true` for mutual TLS. */
  tls?: TlsOptions
  sasl?: MockSaslOptions
  /** Also serves the controls over HTTP, for other processes. Off by default. */
  control?: boolean | MockControlOptions
  /** A snapshot to start from: its path or its bytes. Then `topics` creates only those that it lacks. */
  restore?: string | URL | Uint8Array
  /** By default, warnings and errors go to standard error. */
  logger?: Logger
  /** The clock, randomness and transport; the system's by default. */
  runtime?: Runtime
}

const text = v.pipe(nonEmptyText, v.maxLength(255))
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
  topics: v.optional(
    dictionary(
      v.lazy((input) => (typeof input === 'object' ? topicSchema : integer(1))),
      '{ orders: 3 }',
    ),
  ),
  config: v.optional(dictionary(v.unknown(), "{ 'num.partitions': 3 }")),
  strict: v.optional(v.boolean()),
  host: v.optional(text),
  port: optionalInteger(0, MAX_PORT),
  advertisedHost: v.optional(text),
  advertisedPort: optionalInteger(1, MAX_PORT),
  clusterId: v.optional(text),
  tls: v.optional(tlsSchema),
  sasl: v.optional(saslSchema),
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
  const { nodes = 1, tls } = options
  for (const name of ['port', 'advertisedPort'] as const) {
    if ((options[name] ?? 0) + nodes - 1 > MAX_PORT) {
      throw invalidOption(
        'startMockCluster',
        `option "${name}" leaves no room for the ports of ${nodes} nodes`,
      )
    }
  }
  if (tls !== undefined && !((tls.key && tls.cert) || tls.pfx || tls.SNICallback)) {
    throw invalidOption('startMockCluster', 'option "tls" needs "key" and "cert", or "pfx"')
  }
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
