import { apis, type CreateTopicsRequest, KafkaError, ZERO_UUID } from '@tidemark/shared'
import type { ClusterState, TopicSpec } from '../../cluster/cluster-state.ts'
import type { Topic } from '../../cluster/topic.ts'
import { defineHandler, type Handler, topicNameOf } from '../handler.ts'
import { invalidRequest, outcomeOf, repeated } from '../outcome.ts'
import { ConfigEntries } from './config-entries.ts'

export function createTopicsHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.CreateTopics,
    versions: [2, 7],
    handle({ topics, validateOnly }, { nodeId }) {
      const entries = new ConfigEntries(cluster, nodeId)
      const twice = repeated(topics.map(({ name }) => name))
      return {
        topics: [...new Map(topics.map((topic) => [topic.name, topic])).values()].map((wanted) => ({
          name: wanted.name,
          ...outcomeOf(() => {
            if (twice.has(wanted.name)) throw namedTwice(wanted.name)
            const topic = cluster.createTopic(specOf(wanted), validateOnly)
            return {
              topicId: topic.id,
              numPartitions: topic.partitions.length,
              replicationFactor: topic.partitions[0]?.replicas.length,
              configs: entries.newTopic(topic.overrides),
            }
          }),
        })),
      }
    },
    errorResponse: ({ topics }, errorCode) => ({
      topics: topics.map(({ name }) => ({ name, errorCode, errorMessage: null })),
    }),
    subjects: ({ topics }) => ({ topics: topics.map(({ name }) => name) }),
  })
}

export function deleteTopicsHandler(cluster: ClusterState): Handler {
  function find(name: string | null, topicId: string): Topic {
    if ((name === null) === (topicId === ZERO_UUID))
      throw invalidRequest('Give either a topic name or a topic id')
    const topic = name === null ? cluster.topicById(topicId) : cluster.requireTopic(name)
    if (topic === undefined) throw new KafkaError('UNKNOWN_TOPIC_ID', `No topic has the id ${topicId}`)
    return topic
  }

  return defineHandler({
    api: apis.DeleteTopics,
    versions: [1, 6],
    handle(request, { version }) {
      if (!cluster.config['delete.topic.enable']) {
        throw new KafkaError(
          version < 3 ? 'INVALID_REQUEST' : 'TOPIC_DELETION_DISABLED',
          'Topic deletion is disabled',
        )
      }
      const targets = targetsOf(request)
      const twice = repeated(targets.map(({ name, topicId }) => name ?? topicId))
      const unique = new Map(targets.map((target) => [target.name ?? target.topicId, target]))
      return {
        responses: [...unique].map(([key, { name, topicId }]) => ({
          name,
          topicId,
          ...outcomeOf(() => {
            if (twice.has(key)) throw namedTwice(key)
            const topic = find(name, topicId)
            cluster.deleteTopic(topic)
            return { name: topic.name, topicId: topic.id }
          }),
        })),
      }
    },
    errorResponse: (request, errorCode) => ({
      responses: targetsOf(request).map((target) => ({ ...target, errorCode })),
    }),
    subjects: (request) => ({
      topics: targetsOf(request).map(({ name, topicId }) => topicNameOf(cluster, name, topicId)),
    }),
  })
}

export function createPartitionsHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.CreatePartitions,
    versions: [0, 3],
    handle({ topics, validateOnly }) {
      const twice = repeated(topics.map(({ name }) => name))
      return {
        results: topics.map(({ name, count, assignments }) => ({
          name,
          ...outcomeOf(() => {
            if (twice.has(name)) throw namedTwice(name)
            const assignment = assignments?.map(({ brokerIds }) => brokerIds)
            cluster.growTopic(cluster.requireTopic(name), count, assignment, validateOnly)
            return {}
          }),
        })),
      }
    },
    errorResponse: ({ topics }, errorCode) => ({ results: topics.map(({ name }) => ({ name, errorCode })) }),
    subjects: ({ topics }) => ({ topics: topics.map(({ name }) => name) }),
  })
}

interface Target {
  name: string | null
  topicId: string
}

function targetsOf(request: { topics: Target[]; topicNames: string[] }): Target[] {
  return [...request.topics, ...request.topicNames.map((name) => ({ name, topicId: ZERO_UUID }))]
}

function specOf(wanted: CreateTopicsRequest['topics'][number]): TopicSpec {
  const { name, numPartitions, replicationFactor, assignments } = wanted
  const overrides = new Map<string, string>()
  for (const { name, value } of wanted.configs) {
    if (value === null) throw new KafkaError('INVALID_CONFIG', `Topic config "${name}" needs a value`)
    overrides.set(name, value)
  }
  if (assignments.length === 0) {
    const orDefault = (count: number): number | undefined => (count === -1 ? undefined : count)
    return {
      name,
      overrides,
      partitions: orDefault(numPartitions),
      replicationFactor: orDefault(replicationFactor),
    }
  }
  if (numPartitions !== -1 || replicationFactor !== -1) {
    throw invalidRequest('With a replica assignment, the partition count and replication factor must be -1')
  }
  const sorted = assignments.toSorted((a, b) => a.partitionIndex - b.partitionIndex)
  if (sorted.some(({ partitionIndex }, index) => partitionIndex !== index)) {
    throw new KafkaError('INVALID_REPLICA_ASSIGNMENT', 'Partitions must be numbered from 0, without gaps')
  }
  return { name, overrides, assignment: sorted.map(({ brokerIds }) => brokerIds) }
}

function namedTwice(name: string): KafkaError {
  return invalidRequest(`The request names topic "${name}" more than once`)
}
