import { apis, type DescribeTopicPartitionsResponse, type Draft, KafkaError } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { ALL_TOPIC_OPERATIONS, describeTopic, missingTopicError } from './topic-description.ts'

export function describeTopicPartitionsHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.DescribeTopicPartitions,
    versions: [0, 0],
    handle({ topics: asked, cursor, responsePartitionLimit }) {
      const names = new Set(asked.length === 0 ? cluster.topics.keys() : asked.map(({ name }) => name))
      if (
        cursor !== null &&
        (cursor.partitionIndex < 0 || (asked.length > 0 && !names.has(cursor.topicName)))
      ) {
        throw new KafkaError('INVALID_REQUEST', 'The cursor is not a partition of the requested topics')
      }
      if (cursor === null && names.has(''))
        throw new KafkaError('UNKNOWN_SERVER_ERROR', 'Kafka takes an empty topic name for that of a cursor')
      let room = Math.max(
        1,
        Math.min(responsePartitionLimit, cluster.config['max.request.partition.size.limit']),
      )
      const topics: Draft<DescribeTopicPartitionsResponse['topics'][number]>[] = []
      for (const name of [...names].filter((other) => other >= (cursor?.topicName ?? '')).sort()) {
        if (room === 0) return { topics, nextCursor: { topicName: name, partitionIndex: 0 } }
        const topic = cluster.topics.get(name)
        if (topic === undefined) {
          topics.push({
            name,
            errorCode: missingTopicError(name),
            topicAuthorizedOperations: ALL_TOPIC_OPERATIONS,
          })
          continue
        }
        const from = name === cursor?.topicName ? cursor.partitionIndex : 0
        const to = from + room
        const description = describeTopic(cluster, topic, from, to)
        const partitions = description.partitions.map((partition) => ({
          ...partition,
          errorCode: 0,
          eligibleLeaderReplicas: [],
          lastKnownElr: [],
        }))
        topics.push({ ...description, partitions, topicAuthorizedOperations: ALL_TOPIC_OPERATIONS })
        if (to < topic.partitions.length)
          return { topics, nextCursor: { topicName: name, partitionIndex: to } }
        room -= partitions.length
      }
      return { topics, nextCursor: null }
    },
    errorResponse: ({ topics }, errorCode) => ({ topics: topics.map(({ name }) => ({ name, errorCode })) }),
    subjects: ({ topics }) => ({ topics: topics.map(({ name }) => name) }),
  })
}
