import {
  apis,
  type CreateTopicsRequestCreatableTopic,
  compareText,
  type DeleteTopicsRequest,
  type Draft,
  dictionary,
  ErrorCode,
  integer,
  invalidOption,
  KafkaError,
  optionalInteger,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { CallOptions } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { listOffsets } from '../cluster/list-offsets.ts'
import type { TopicMetadata } from '../cluster/metadata-cache.ts'
import { checkCall, checkTopics, flag, topicNames } from './arguments.ts'
import { changeTopics } from './controller.ts'

/** A topic to create. What is left out takes the broker's default. */
export interface NewTopic {
  topic: string
  partitions?: number
  replicationFactor?: number
  /** The brokers of each partition, in place of `partitions` and `replicationFactor`. */
  assignments?: readonly (readonly number[])[]
  config?: Readonly<Record<string, string | number | boolean>>
}

/** A topic's new number of partitions. */
export interface NewPartitions {
  topic: string
  /** The total afterwards. */
  partitions: number
  /** The brokers of each added partition. */
  assignments?: readonly (readonly number[])[]
}

/** A topic and where its partitions are. Brokers are named by node id. */
export interface TopicDescription {
  topic: string
  /** Null before Kafka 2.8. */
  topicId: string | null
  internal: boolean
  partitions: {
    partition: number
    leader: number | null
    leaderEpoch: number | null
    replicas: number[]
    inSyncReplicas: number[]
  }[]
}

export interface ChangeOptions extends CallOptions {
  /** Has the broker check the change without making it. */
  validateOnly?: boolean
}

export const configValue: v.GenericSchema = v.union([v.string(), v.number(), v.boolean()])
const assignments = v.optional(v.array(v.array(integer(0))))
const newTopic = v.strictObject({
  topic: v.string(),
  partitions: optionalInteger(1),
  replicationFactor: optionalInteger(1, 0x7fff),
  assignments,
  config: v.optional(dictionary(configValue, "{ 'cleanup.policy': 'compact' }")),
})
const newPartitions = v.strictObject({
  topic: v.string(),
  partitions: integer(1),
  assignments,
})

export async function createTopics(
  cluster: Cluster,
  topics: readonly NewTopic[],
  options: ChangeOptions & { ifNotExists?: boolean } = {},
): Promise<string[]> {
  checkCall('createTopics', { topics: [v.array(newTopic), topics] }, options, {
    validateOnly: flag,
    ifNotExists: flag,
  })
  const names = topics.map(({ topic }) => topic)
  checkTopics('createTopics', names)
  if (topics.some((each) => each.assignments && (each.partitions ?? each.replicationFactor) !== undefined))
    throw invalidOption('createTopics', '"assignments" cannot go with "partitions" or "replicationFactor"')
  const { validateOnly = false, ifNotExists = false } = options
  const created = await changeTopics(
    cluster,
    {
      verb: 'create',
      items: topics,
      repeatCode: ErrorCode.TOPIC_ALREADY_EXISTS,
      tolerateRepeat: ifNotExists,
      async send(broker, items, { timeoutMs, signal }) {
        const request = { timeoutMs, validateOnly, topics: items.map(creatable) }
        return (await cluster.general.request(broker, apis.CreateTopics, request, { maxVersion: 7, signal }))
          .topics
      },
    },
    options,
  )
  if (!validateOnly) {
    await untilVisible(cluster, names, (topic) => topic !== undefined, options)
    await untilServed(cluster, created, options)
  }
  return created
}

function creatable({
  topic,
  partitions = -1,
  replicationFactor = -1,
  assignments = [],
  config = {},
}: NewTopic): Draft<CreateTopicsRequestCreatableTopic> {
  return {
    name: topic,
    numPartitions: partitions,
    replicationFactor,
    assignments: assignments.map((brokerIds, partitionIndex) => ({ partitionIndex, brokerIds })),
    configs: Object.entries(config).map(([name, value]) => ({ name, value: String(value) })),
  }
}

export async function deleteTopics(
  cluster: Cluster,
  topics: readonly string[],
  options: CallOptions & { ifExists?: boolean } = {},
): Promise<string[]> {
  checkCall('deleteTopics', { topics: [topicNames, topics] }, options, { ifExists: flag })
  checkTopics('deleteTopics', topics)
  await cluster.reload(topics, options)
  const ids = new Map(topics.map((topic) => [topic, cluster.metadata.topic(topic)?.id]))
  const deleted = await changeTopics(
    cluster,
    {
      verb: 'delete',
      items: topics.map((topic) => ({ topic })),
      repeatCode: ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
      tolerateRepeat: options.ifExists ?? false,
      async send(broker, items, { timeoutMs, signal }) {
        const topicNames = items.map(({ topic }) => topic)
        const request = (version: number): Draft<DeleteTopicsRequest> =>
          version >= 6
            ? { timeoutMs, topics: topicNames.map((name) => ({ name })) }
            : { timeoutMs, topicNames }
        return (await cluster.general.request(broker, apis.DeleteTopics, request, { maxVersion: 6, signal }))
          .responses
      },
    },
    options,
  )
  // Another client may bring a topic back at once, under a new id.
  await untilVisible(
    cluster,
    deleted,
    (topic) => topic === undefined || topic.id !== ids.get(topic.name),
    options,
  )
  return deleted
}

export async function createPartitions(
  cluster: Cluster,
  topics: readonly NewPartitions[],
  options: ChangeOptions = {},
): Promise<void> {
  checkCall('createPartitions', { topics: [v.array(newPartitions), topics] }, options, { validateOnly: flag })
  const names = topics.map(({ topic }) => topic)
  checkTopics('createPartitions', names)
  const { validateOnly = false } = options
  await changeTopics(
    cluster,
    {
      verb: 'add partitions to',
      items: topics,
      repeatCode: ErrorCode.INVALID_PARTITIONS,
      tolerateRepeat: false,
      async send(broker, items, { timeoutMs, signal }) {
        const grown = items.map(({ topic, partitions, assignments }) => ({
          name: topic,
          count: partitions,
          assignments: assignments?.map((brokerIds) => ({ brokerIds })) ?? null,
        }))
        const request = { timeoutMs, validateOnly, topics: grown }
        return (
          await cluster.general.request(broker, apis.CreatePartitions, request, { maxVersion: 3, signal })
        ).results
      },
    },
    options,
  )
  if (validateOnly) return
  const counts = new Map(topics.map(({ topic, partitions }) => [topic, partitions]))
  await untilVisible(
    cluster,
    names,
    (topic) => topic !== undefined && topic.partitions.length >= (counts.get(topic.name) ?? 0),
    options,
  )
  await untilServed(cluster, names, options)
}

export async function listTopics(
  cluster: Cluster,
  options: CallOptions & { includeInternal?: boolean } = {},
): Promise<string[]> {
  checkCall('listTopics', {}, options, { includeInternal: flag })
  await cluster.reload('all', options)
  const topics = cluster.metadata.topics().filter((topic) => options.includeInternal || !topic.internal)
  return topics.map((topic) => topic.name).sort(compareText)
}

export async function describeTopics(
  cluster: Cluster,
  topics?: readonly string[],
  options: CallOptions & { autoCreate?: boolean } = {},
): Promise<TopicDescription[]> {
  checkCall('describeTopics', { topics: [v.optional(topicNames), topics] }, options, { autoCreate: flag })
  const { signal, autoCreate = false } = options
  const found =
    topics === undefined
      ? (await listTopics(cluster, { signal })).flatMap((name) => cluster.metadata.topic(name) ?? [])
      : await cluster.requireTopics(topics, { signal, autoCreate, fresh: true })
  return found.map(({ name, id, internal, partitions }) => ({
    topic: name,
    topicId: id,
    internal,
    partitions: partitions.map(({ partition, leader, leaderEpoch, replicas, inSyncReplicas }) => ({
      partition,
      leader: leader?.nodeId ?? null,
      leaderEpoch: leaderEpoch < 0 ? null : leaderEpoch,
      replicas: [...replicas],
      inSyncReplicas: [...inSyncReplicas],
    })),
  }))
}

/** The controller answers before the brokers have heard of the change. */
async function untilVisible(
  cluster: Cluster,
  names: string[],
  visible: (topic: TopicMetadata | undefined) => boolean,
  { signal }: CallOptions,
): Promise<void> {
  const attempt = async (signal: AbortSignal): Promise<void> => {
    await cluster.refresh(names, { signal })
    const { metadata } = cluster
    // The right to create a topic does not bring the right to see it.
    const hidden = (name: string): boolean =>
      metadata.topicError(name) === ErrorCode.TOPIC_AUTHORIZATION_FAILED
    const topic = names.find((name) => !hidden(name) && !visible(metadata.topic(name)))
    if (topic === undefined) return
    const message = `The controller accepted the change to topic "${topic}", but the brokers do not show it yet`
    throw new KafkaError('TIMED_OUT', message, { topic, retriable: true })
  }
  if (names.length > 0) await cluster.retry('confirm the change', attempt, { signal })
}

/** A broker lists itself as a new partition's leader a moment before it serves it. */
async function untilServed(cluster: Cluster, names: string[], { signal }: CallOptions): Promise<void> {
  const queries = names.flatMap((topic) =>
    (cluster.metadata.topic(topic)?.partitions ?? []).map(({ partition }) => ({
      topic,
      partition,
      at: 'earliest' as const,
    })),
  )
  await listOffsets(cluster, queries, { signal })
}
