import {
  apis,
  type Draft,
  ErrorCode,
  type MetadataRequest,
  type MetadataResponse,
  ZERO_UUID,
} from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { endpointOf, MAIN_LISTENER } from '../../cluster/node.ts'
import { isInternalTopic } from '../../cluster/topic.ts'
import { defineHandler, type Handler, topicNameOf } from '../handler.ts'
import { outcomeOf } from '../outcome.ts'
import {
  ALL_CLUSTER_OPERATIONS,
  ALL_TOPIC_OPERATIONS,
  describeTopic,
  missingTopicError,
} from './topic-description.ts'

type TopicResult = Draft<MetadataResponse['topics'][number]>

export function metadataHandler(cluster: ClusterState): Handler {
  function byName(name: string, mayCreate: boolean): TopicResult {
    const topic = cluster.topics.get(name)
    if (topic !== undefined) return describeTopic(cluster, topic)
    const missing = { name, errorCode: missingTopicError(name), isInternal: isInternalTopic(name) }
    if (!mayCreate || !cluster.config['auto.create.topics.enable']) return missing
    const { errorCode, errorMessage } = outcomeOf(() =>
      isInternalTopic(name) ? cluster.internalTopic(name) : cluster.createTopic({ name }),
    )
    if (errorMessage !== null && errorCode !== ErrorCode.INVALID_TOPIC_EXCEPTION) {
      cluster.logger.warn({ topic: name }, `Cannot create topic "${name}" on demand: ${errorMessage}`)
    }
    // Kafka creates the topic in the background, so the request that asks for it does not see it.
    return errorCode !== ErrorCode.NONE || cluster.strict ? missing : byName(name, false)
  }

  function byId(topicId: string): TopicResult {
    const topic = cluster.topicById(topicId)
    return topic
      ? describeTopic(cluster, topic)
      : { name: null, topicId, errorCode: ErrorCode.UNKNOWN_TOPIC_ID }
  }

  function topicsFor({ topics, allowAutoTopicCreation }: MetadataRequest, version: number): TopicResult[] {
    if (topics === null || (version === 0 && topics.length === 0)) {
      return [...cluster.topics.values()].map((topic) => describeTopic(cluster, topic))
    }
    const ids = new Set(topics.map(({ topicId }) => topicId).filter((id) => id !== ZERO_UUID))
    if (ids.size > 0) return [...ids].map(byId)
    return [...new Set(topics.map(({ name }) => name ?? ''))].map((name) =>
      byName(name, allowAutoTopicCreation),
    )
  }

  function overview(listener: string): Draft<MetadataResponse> {
    const brokers = cluster.runningNodes().map((node) => ({ nodeId: node.id, ...endpointOf(node, listener) }))
    return { brokers, clusterId: cluster.clusterId, controllerId: brokers[0]?.nodeId ?? -1 }
  }

  return defineHandler({
    api: apis.Metadata,
    versions: [0, 13],
    handle(request, { version, listener }) {
      const asked = request.topics ?? []
      const unnamed = asked.some(({ name }) => name === null)
      const byIds = asked.some(({ topicId }) => topicId !== ZERO_UUID)
      if (version < 12 ? unnamed || byIds : unnamed && !byIds) {
        const errorCode = version < 12 ? ErrorCode.INVALID_REQUEST : ErrorCode.UNKNOWN_SERVER_ERROR
        return {
          errorCode,
          topics: asked.map(({ name, topicId }) => ({ name: name ?? '', topicId, errorCode })),
        }
      }
      const topics = topicsFor(request, version)
      if (request.includeTopicAuthorizedOperations) {
        for (const topic of topics)
          if (topic.name !== null) topic.topicAuthorizedOperations = ALL_TOPIC_OPERATIONS
      }
      const operations = request.includeClusterAuthorizedOperations ? ALL_CLUSTER_OPERATIONS : undefined
      return { ...overview(listener), topics, clusterAuthorizedOperations: operations }
    },
    errorResponse(request, errorCode, _version, listener = MAIN_LISTENER) {
      if (errorCode === ErrorCode.REBOOTSTRAP_REQUIRED) return { errorCode }
      const asked =
        request.topics ?? [...cluster.topics.values()].map(({ name, id }) => ({ name, topicId: id }))
      return {
        ...overview(listener),
        topics: asked.map(({ name, topicId }) => ({ name: name ?? '', topicId, errorCode })),
      }
    },
    subjects: ({ topics }) => ({
      topics: topics?.map(({ name, topicId }) => topicNameOf(cluster, name, topicId)) ?? [],
    }),
  })
}
