import { ErrorCode, type ErrorCodeName, errorName, type ResponseOf } from '@tidemark/shared'
import { equal, present, Unsupported, within } from '../run/verdict.ts'
import { LATEST, Partition } from './partition.ts'
import type { Probe } from './probe.ts'

const TOPIC_RESOURCE = 2

export type TopicConfig = Record<string, string | number>

export interface TopicOptions {
  partitions?: number
  /** The cluster's default if left out. */
  replicas?: number
  config?: TopicConfig
}

type TopicMetadata = ResponseOf<'Metadata'>['topics'][number]

export async function describeTopic(
  probe: Probe,
  name: string,
  { nodeId = probe.anyNode, create = false } = {},
): Promise<TopicMetadata> {
  const { topics } = await probe.send(nodeId, 'Metadata', {
    topics: [{ name }],
    allowAutoTopicCreation: create,
  })
  return present('the topic in the Metadata response', topics[0])
}

/** ZooKeeper-era clusters take topic changes only at the controller. */
async function controller(probe: Probe): Promise<number> {
  const { controllerId } = await probe.send(probe.anyNode, 'Metadata', { topics: [] })
  return probe.nodeIds.includes(controllerId) ? controllerId : probe.anyNode
}

/** Waits until every node knows the topic and each leader serves its partition. */
async function whenServed(probe: Probe, name: string, count: number, create: boolean): Promise<Partition[]> {
  const isLed = ({ errorCode, partitions }: TopicMetadata): boolean =>
    errorCode === ErrorCode.NONE && partitions.length > 0 && partitions.every(({ leaderId }) => leaderId >= 0)
  let topicId = ''
  for (const nodeId of probe.nodeIds) {
    const topic = await probe.time.poll(() => describeTopic(probe, name, { nodeId, create }), isLed)
    if (create && topic.partitions.length < count)
      throw new Unsupported(`needs CreateTopics, for a topic of ${count} partitions`)
    within(`the partitions of a new topic on node ${nodeId}`, topic.partitions.length, { min: count })
    topicId = topic.topicId
  }
  const partitions = Array.from(
    { length: count },
    (_, index) => new Partition(probe, { name, topicId }, index),
  )
  for (const partition of partitions) {
    await partition.locate()
    await probe.time.eventually(
      'the leader of a new partition',
      async () => (await partition.listOffset(LATEST)).error,
      'NONE',
    )
  }
  return partitions
}

export async function createTopic(
  probe: Probe,
  name: string,
  options: TopicOptions = {},
): Promise<Partition[]> {
  const { partitions = 1, replicas, config = {} } = options
  if (!probe.supports('CreateTopics') && replicas === undefined && Object.keys(config).length === 0) {
    return whenServed(probe, name, partitions, true)
  }
  const configs = Object.entries(config).map(([key, value]) => ({ name: key, value: String(value) }))
  const replicationFactor = replicas ?? (probe.version('CreateTopics') >= 4 ? -1 : 1)
  const request = {
    topics: [{ name, numPartitions: partitions, replicationFactor, configs }],
    timeoutMs: 30_000,
  }
  const { topics } = await probe.send(await controller(probe), 'CreateTopics', request)
  const { errorCode, errorMessage } = present('the topic in the CreateTopics response', topics[0])
  if (errorCode === ErrorCode.POLICY_VIOLATION || errorCode === ErrorCode.TOPIC_AUTHORIZATION_FAILED) {
    throw new Unsupported(
      `needs a topic that the cluster refuses: ${errorName(errorCode)} ${errorMessage ?? ''}`.trim(),
    )
  }
  equal('creating a topic', errorName(errorCode), 'NONE')
  return whenServed(probe, name, partitions, false)
}

export async function deleteTopic(probe: Probe, name: string): Promise<ErrorCodeName> {
  const named = probe.version('DeleteTopics') >= 6 ? { topics: [{ name }] } : { topicNames: [name] }
  const request = { ...named, timeoutMs: 30_000 }
  const { responses } = await probe.send(await controller(probe), 'DeleteTopics', request)
  return errorName(present('the topic in the DeleteTopics response', responses[0]).errorCode)
}

/** Deletes a topic, and waits until no node knows it. */
export async function removeTopic(probe: Probe, name: string): Promise<void> {
  equal('deleting a topic', await deleteTopic(probe, name), 'NONE')
  for (const nodeId of probe.nodeIds) {
    const read = async (): Promise<string> =>
      errorName((await describeTopic(probe, name, { nodeId })).errorCode)
    await probe.time.eventually('the metadata of a deleted topic', read, 'UNKNOWN_TOPIC_OR_PARTITION')
  }
}

export async function topicConfig(
  probe: Probe,
  name: string,
  nodeId = probe.anyNode,
): Promise<Record<string, string | null>> {
  const resources = [{ resourceType: TOPIC_RESOURCE, resourceName: name, configurationKeys: null }]
  const { results } = await probe.send(nodeId, 'DescribeConfigs', { resources })
  return Object.fromEntries((results[0]?.configs ?? []).map((config) => [config.name, config.value]))
}

/** Changes a topic's settings, and waits until the partition's leader reports them. */
export async function configureTopic(
  probe: Probe,
  { topic, leader }: Partition,
  config: TopicConfig,
): Promise<void> {
  const configs = Object.entries(config).map(([name, value]) => ({
    name,
    configOperation: 0,
    value: String(value),
  }))
  const resources = [{ resourceType: TOPIC_RESOURCE, resourceName: topic, configs }]
  const { responses } = await probe.send(leader, 'IncrementalAlterConfigs', { resources })
  equal('changing the settings of a topic', errorName(responses[0]?.errorCode ?? -1), 'NONE')
  for (const { name, value } of configs) {
    await probe.time.eventually(
      `the topic's ${name}`,
      async () => (await topicConfig(probe, topic, leader))[name],
      value,
    )
  }
}
