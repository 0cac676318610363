// The rights that describing, creating and deleting topics need. A client that may not describe a topic
// learns neither that it exists nor its name from its id.
import { ErrorCode, ZERO_UUID } from '@tidemark/shared'
import { amend, type Layer, sift } from '../layer.ts'
import { clusterOperations } from './cluster-rules.ts'
import { type Rights, topicError } from './rights.ts'

const DENIED = ErrorCode.TOPIC_AUTHORIZATION_FAILED

function creationError(rights: Rights, name: string): number {
  return rights.may('create', 'cluster') ? ErrorCode.NONE : rights.error('create', 'topic', name)
}

function withOperations<
  Topic extends { name?: string | null; errorCode?: number; topicAuthorizedOperations?: number },
>(rights: Rights, topic: Topic): Topic {
  return {
    ...topic,
    topicAuthorizedOperations: rights.narrow(topic.topicAuthorizedOperations, 'topic', topic.name ?? ''),
  }
}

export const TOPIC_RULES = {
  Metadata(passage, rights) {
    const { cluster, request, context } = passage
    const everything = request.topics === null || (context.version === 0 && request.topics.length === 0)
    const creates = request.allowAutoTopicCreation && cluster.config['auto.create.topics.enable']
    const describeError = topicError(passage, rights, 'describe')
    const byId = request.topics?.some(({ topicId }) => topicId !== ZERO_UUID)
    const allowed = ({ name, topicId }: { name: string | null; topicId: string }): boolean => {
      if (byId) return describeError({ topicId }) === ErrorCode.NONE
      const missing = creates && !cluster.topics.has(name ?? '')
      return !describeError({ name }) && !(missing && creationError(rights, name ?? ''))
    }
    const asked = request.topics ?? []
    const denied = new Map(
      asked
        .filter((topic) => !allowed(topic))
        .map(({ name, topicId }) => [
          byId ? topicId : name,
          { name: byId ? null : name, topicId, errorCode: DENIED },
        ]),
    )
    const passed = asked.filter(allowed)
    return amend(passage.next(everything ? {} : { topics: passed }), (response) => {
      // In version 0 an empty list asks for everything.
      const found = everything || passed.length > 0 ? (response.topics ?? []) : []
      const visible = everything
        ? found.filter(({ name }) => rights.may('describe', 'topic', name ?? ''))
        : found
      return {
        ...response,
        topics: [...visible.map((topic) => withOperations(rights, topic)), ...denied.values()],
        clusterAuthorizedOperations: clusterOperations(rights, response.clusterAuthorizedOperations),
      }
    })
  },
  DescribeTopicPartitions({ cluster, request, next }, rights) {
    const { cursor } = request
    const everything = request.topics.length === 0
    const names = [...new Set(everything ? cluster.topics.keys() : request.topics.map(({ name }) => name))]
    if (!everything && cursor !== null && !names.includes(cursor.topicName)) return next()
    const remaining = names.filter((name) => name >= (cursor?.topicName ?? ''))
    const visible = remaining.filter((name) => rights.may('describe', 'topic', name))
    const hidden = everything ? [] : remaining.filter((name) => !rights.may('describe', 'topic', name))
    const denied = hidden.map((name) => ({ name, errorCode: DENIED }))
    if (visible.length === 0) return { topics: denied, nextCursor: null }
    const from = cursor !== null && visible.includes(cursor.topicName) ? cursor : null
    return amend(next({ topics: visible.map((name) => ({ name })), cursor: from }), (response) => ({
      ...response,
      topics: [...(response.topics ?? []).map((topic) => withOperations(rights, topic)), ...denied],
    }))
  },
  CreateTopics: (passage, rights) =>
    amend(
      sift(passage, ['topics', 'topics'], ({ name }) => creationError(rights, name)),
      (response) => ({
        ...response,
        topics: response.topics?.map((topic) => {
          const { name = '', topicId, errorCode, errorMessage } = topic
          if (errorCode || rights.may('describe-configs', 'topic', name)) return topic
          return { name, topicId, errorMessage, topicConfigErrorCode: DENIED }
        }),
      }),
    ),
  CreatePartitions: (passage, rights) =>
    sift(passage, ['topics', 'results'], topicError(passage, rights, 'alter')),
  DeleteTopics(passage, rights) {
    const { cluster, context } = passage
    if (rights.may('delete', 'cluster')) return passage.next()
    const errorOf = (name: string): number =>
      rights.error('describe', 'topic', name) ||
      (cluster.topics.has(name) ? rights.error('delete', 'topic', name) : ErrorCode.NONE)
    if (context.version < 6) return sift(passage, ['topicNames', 'responses'], errorOf)
    return sift(
      passage,
      ['topics', 'responses'],
      ({ name, topicId }) =>
        name === null ? topicError(passage, rights, 'delete')({ topicId }) : errorOf(name),
      ({ name, topicId }, errorCode) => {
        const known = cluster.topicById(topicId)?.name
        const told = known !== undefined && rights.may('describe', 'topic', known) ? known : null
        return { name: name ?? told, topicId, errorCode }
      },
    )
  },
} satisfies Layer<Rights>
