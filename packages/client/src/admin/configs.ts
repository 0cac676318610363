import {
  apis,
  compareText,
  dictionary,
  ErrorCode,
  integer,
  invalidArgument,
  type KafkaError,
  nonEmptyText,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { Broker } from '../cluster/metadata-cache.ts'
import { checkCall, flag } from './arguments.ts'
import { controller } from './controller.ts'
import { type ChangeOptions, configValue } from './topics.ts'

/** What has configs: a topic, a group, a broker by node id, or `'default'` for all brokers. */
export type ConfigResource = { topic: string } | { group: string } | { broker: number | 'default' }

const SOURCES = { 1: 'topic', 2: 'broker', 3: 'cluster', 4: 'static', 5: 'default', 8: 'group' } as const

/** One setting of a topic, a group or a broker. */
export interface ConfigEntry {
  name: string
  /** Null if it is unset or sensitive. */
  value: string | null
  /** Where the value comes from: set on the topic, the group, the broker or the whole cluster, in the broker's file, or built in. */
  source: (typeof SOURCES)[keyof typeof SOURCES] | 'unknown'
  readOnly: boolean
  sensitive: boolean
}

const resourceSchema = v.union(
  [
    v.strictObject({ topic: v.string() }),
    v.strictObject({ group: nonEmptyText }),
    v.strictObject({ broker: v.union([integer(0), v.literal('default')]) }),
  ],
  "must be { topic }, { group } or { broker }, with a node id or 'default'",
)

export async function describeConfigs(
  cluster: Cluster,
  resource: ConfigResource,
  options: CallOptions & { names?: readonly string[] } = {},
): Promise<ConfigEntry[]> {
  checkCall('describeConfigs', { resource: [resourceSchema, resource] }, options, {
    names: v.optional(v.array(v.string())),
  })
  const action = `describe the configs of ${nameOf(resource)}`
  if ('topic' in resource)
    await cluster.requireTopics([resource.topic], { signal: options.signal, fresh: true, autoCreate: false })
  const attempt = async (signal: AbortSignal): Promise<ConfigEntry[]> =>
    describeConfigsAt(cluster, await ownerOf(cluster, resource, signal), resource, { ...options, signal })
  return cluster.retry(action, attempt, options)
}

/** What one broker says, with no retry. */
export async function describeConfigsAt(
  cluster: Cluster,
  broker: Broker,
  resource: ConfigResource,
  { names, signal }: CallOptions & { names?: readonly string[] },
): Promise<ConfigEntry[]> {
  const request = { resources: [{ ...onWire(resource), configurationKeys: names ?? null }] }
  const [result] = (
    await cluster.general.request(broker, apis.DescribeConfigs, request, { maxVersion: 4, signal })
  ).results
  if (result?.errorCode !== ErrorCode.NONE)
    throw failure(result, `describe the configs of ${nameOf(resource)}`)
  return result.configs
    .map(({ name, value, configSource, readOnly, isSensitive }) => ({
      name,
      value,
      source: SOURCES[configSource as keyof typeof SOURCES] ?? 'unknown',
      readOnly,
      sensitive: isSensitive,
    }))
    .sort((a, b) => compareText(a.name, b.name))
}

export async function alterConfigs(
  cluster: Cluster,
  resource: ConfigResource,
  changes: Readonly<Record<string, string | number | boolean | null>>,
  options: ChangeOptions = {},
): Promise<void> {
  const changesSchema = dictionary(v.nullable(configValue), "{ 'retention.ms': 60000 }")
  checkCall(
    'alterConfigs',
    { resource: [resourceSchema, resource], changes: [changesSchema, changes] },
    options,
    { validateOnly: flag },
  )
  const action = `alter the configs of ${nameOf(resource)}`
  if ('topic' in resource)
    await cluster.requireTopics([resource.topic], { signal: options.signal, fresh: true, autoCreate: false })
  const configs = Object.entries(changes).map(([name, value]) =>
    value === null ? { name, configOperation: 1, value } : { name, configOperation: 0, value: String(value) },
  )
  const request = {
    resources: [{ ...onWire(resource), configs }],
    validateOnly: options.validateOnly ?? false,
  }
  const attempt = async (signal: AbortSignal): Promise<void> => {
    const broker = await ownerOf(cluster, resource, signal)
    const [result] = (
      await cluster.general.request(broker, apis.IncrementalAlterConfigs, request, { maxVersion: 1, signal })
    ).responses
    if (result?.errorCode !== ErrorCode.NONE) throw failure(result, action)
  }
  return cluster.retry(action, attempt, options)
}

function failure(
  result: { errorCode: number; errorMessage: string | null } | undefined,
  action: string,
): KafkaError {
  return brokerError(result?.errorCode ?? ErrorCode.UNKNOWN_SERVER_ERROR, action, {
    errorMessage: result?.errorMessage,
  })
}

function onWire(resource: ConfigResource): { resourceType: number; resourceName: string } {
  if ('topic' in resource) return { resourceType: 2, resourceName: resource.topic }
  if ('group' in resource) return { resourceType: 32, resourceName: resource.group }
  return { resourceType: 4, resourceName: resource.broker === 'default' ? '' : String(resource.broker) }
}

function nameOf(resource: ConfigResource): string {
  if ('group' in resource) return `group "${resource.group}"`
  return 'topic' in resource ? `topic "${resource.topic}"` : `broker ${resource.broker}`
}

/** Only a broker itself answers for its own configs. */
async function ownerOf(cluster: Cluster, resource: ConfigResource, signal: AbortSignal): Promise<Broker> {
  const fallback = await controller(cluster, signal)
  if (!('broker' in resource) || resource.broker === 'default') return fallback
  const broker = cluster.metadata.broker(resource.broker)
  if (broker !== undefined) return broker
  const live = cluster.metadata.brokers().map(({ nodeId }) => nodeId)
  throw invalidArgument(`The cluster has no live broker ${resource.broker}; it has ${live.join(', ')}`)
}
