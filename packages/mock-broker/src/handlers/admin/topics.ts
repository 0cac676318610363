import {
  apis,
  type CreateTopicsRequest,
  type DeleteTopicsResponse,
  type Draft,
  errorName,
  KafkaError,
  ZERO_UUID,
} from '@tidemark/shared'
import type { ClusterState, TopicSpec } from '../../cluster/cluster-state.ts'
import type { Topic } from '../../cluster/topic.ts'
import { checkTopicOverrides } from '../../cluster/topic-config.ts'
import { defineHandler, type Handler, topicNameOf } from '../handler.ts'
import { failureOf, invalidRequest, outcomeOf, repeated } from '../outcome.ts'
import { ConfigEntries } from './config-entries.ts'

const MAX_NEW_PARTITIONS = 10_000

export function createTopicsHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.CreateTopics,
    versions: [2, 7],
    handle({ topics, validateOnly }, { nodeId }) {
      const counts = topics.map(
        ({ assignments, numPartitions }) =>
          assignments.length || (numPartitions === -1 ? cluster.config['num.partitions'] : numPartitions),
      )
      const entries = new ConfigEntries(cluster, nodeId)
      const twice = repeated(topics.map(({ name }) => name))
      checkTotal(counts.filter((_, index) => !twice.has(topics[index]?.name ?? '')))
      const names = new Map(
        topics.map(({ name }) => [name, outcomeOf(() => void cluster.checkNewName(name))]),
      )
      return {
        topics: [...new Map(topics.map((topic) => [topic.name, topic])).values()].map((wanted) => ({
          name: wanted.name,
          ...outcomeOf(() => {
            if (twice.has(wanted.name)) throw namedTwice(wanted.name)
            const named = names.get(wanted.name)
            if (named?.errorCode) throw new KafkaError(errorName(named.errorCode), named.errorMessage ?? '')
            const topic = cluster.createTopic({ ...specOf(cluster, wanted), mayCollide: true }, validateOnly)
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
  function find({ name, topicId }: Target): Topic {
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
      const keyOf = ({ name, topicId }: Target): string => JSON.stringify([name, topicId])
      const isClear = ({ name, topicId }: Target): boolean => (name === null) !== (topicId === ZERO_UUID)
      const twice = repeated(targets.map(keyOf))
      const unique = new Map(targets.filter(isClear).map((target) => [keyOf(target), target]))
      const responses: Draft<DeleteTopicsResponse['responses'][number]>[] = []
      const answer = (target: Target, work: () => undefined): unknown =>
        responses.push({ ...target, ...outcomeOf(work) })
      const refuse = (target: Target, error: unknown): unknown =>
        responses.push({ ...target, ...failureOf(error) })
      for (const target of targets)
        if (!isClear(target)) refuse(target, invalidRequest('Give either a topic name or a topic id'))
      // Those named by id come first, so that a topic that is also named by name is refused once, and kept.
      const doomed = new Set<Topic>()
      for (const [key, target] of [...unique].sort(
        ([, a], [, b]) => Number(a.name !== null) - Number(b.name !== null),
      )) {
        try {
          if (twice.has(key)) throw namedTwice(target.name ?? target.topicId)
          const topic = find(target)
          const byId = keyOf({ name: null, topicId: topic.id })
          if (doomed.delete(topic) || twice.has(byId))
            refuse({ name: topic.name, topicId: topic.id }, namedTwice(topic.name))
          else doomed.add(topic)
        } catch (error) {
          refuse(target, error)
        }
      }
      for (const topic of doomed)
        answer({ name: topic.name, topicId: topic.id }, () => void cluster.deleteTopic(topic))
      return { responses }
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
      const unique = [...new Map(topics.map((topic) => [topic.name, topic])).values()]
      checkTotal(
        unique.map(({ name, count }) =>
          twice.has(name) ? 0 : count - (cluster.topics.get(name)?.partitions.length ?? count),
        ),
      )
      return {
        results: unique.map(({ name, count, assignments }) => ({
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

/** Kafka checks the settings before the rest. */
function specOf(cluster: ClusterState, wanted: CreateTopicsRequest['topics'][number]): TopicSpec {
  const { name, numPartitions, replicationFactor, assignments } = wanted
  if (name === '__cluster_metadata')
    throw invalidRequest(`The name "${name}" is kept for Kafka's controllers`)
  const overrides = new Map<string, string>()
  for (const { name, value } of wanted.configs) {
    if (value === null) throw new KafkaError('INVALID_CONFIG', `Topic config "${name}" needs a value`)
    overrides.set(name, value)
  }
  checkTopicOverrides(cluster.config, overrides)
  if (assignments.length === 0) {
    if (replicationFactor === 0 || replicationFactor < -1)
      throw new KafkaError(
        'INVALID_REPLICATION_FACTOR',
        'The replication factor must be at least 1, or -1 for the default',
      )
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

function checkTotal(counts: number[]): void {
  if (counts.reduce((sum, count) => sum + Math.max(0, count), 0) > MAX_NEW_PARTITIONS)
    throw new KafkaError(
      'POLICY_VIOLATION',
      `One request may create at most ${MAX_NEW_PARTITIONS} partitions`,
    )
}

function namedTwice(name: string): KafkaError {
  return invalidRequest(`The request names topic "${name}" more than once`)
}
