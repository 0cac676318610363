import type { NewTopic } from '@tidemark/client'
import type { Link } from '../connection/link.ts'
import { toSeekTarget } from '../consumer/offsets.ts'
import { checkList, checkName, checkOffset, checkPartition, demand } from '../errors/arguments.ts'
import {
  KafkaJSAggregateError,
  KafkaJSCreateTopicError,
  KafkaJSDeleteTopicRecordsError,
} from '../errors/classes.ts'
import { protocolErrorOf } from '../errors/translate.ts'
import type { ITopicConfig, TopicAdmin } from './shapes.ts'
import { toTopicMetadata } from './topic-metadata.ts'

function toNewTopic(config: ITopicConfig): NewTopic {
  const { topic, numPartitions, replicationFactor, replicaAssignment = [], configEntries } = config
  const entries = checkList(`configEntries for topic "${topic}"`, configEntries ?? [])
  const placed = replicaAssignment.toSorted((a, b) => a.partition - b.partition)
  demand(
    placed.every(({ partition }, index) => partition === index),
    `The replicaAssignment of topic "${topic}" must number its partitions from 0`,
  )
  const given = (count: number | undefined): number | undefined =>
    count === -1 || placed.length > 0 ? undefined : count
  return {
    topic: checkName('topic', topic),
    partitions: given(numPartitions),
    replicationFactor: given(replicationFactor),
    assignments: placed.length > 0 ? placed.map(({ replicas }) => replicas) : undefined,
    config: Object.fromEntries(entries.map(({ name, value }) => [name, value])),
  }
}

export function topicAdmin(link: Link): TopicAdmin {
  return {
    listTopics: () => link.use(({ admin }) => admin.listTopics({ includeInternal: true })),

    async createTopics({ topics, validateOnly }): Promise<boolean> {
      const wanted = checkList('topics', topics).map(toNewTopic)
      const names = new Set(wanted.map(({ topic }) => topic))
      demand(
        names.size === wanted.length,
        'Invalid topics array, it cannot have multiple entries for the same topic',
      )
      // The engine reports the first refusal of a call, and kafkajs each topic's.
      const refusals = await Promise.all(
        wanted.map((each) =>
          protocolErrorOf(link.use(({ admin }) => admin.createTopics([each], { validateOnly }))),
        ),
      )
      const errors = wanted.flatMap(({ topic }, index) => {
        const refusal = refusals[index]
        return refusal ? [new KafkaJSCreateTopicError(refusal, topic)] : []
      })
      if (errors.every(({ type }) => type === 'TOPIC_ALREADY_EXISTS')) return errors.length === 0
      throw new KafkaJSAggregateError('Topic creation errors', errors)
    },

    async deleteTopics({ topics }): Promise<void> {
      await link.use(({ admin }) => admin.deleteTopics(checkList('topics', topics)))
    },

    async createPartitions({ topicPartitions, validateOnly }): Promise<boolean> {
      const wanted = checkList('topicPartitions', topicPartitions).map(({ topic, count, assignments }) => ({
        topic,
        partitions: count,
        assignments: assignments?.length ? assignments : undefined,
      }))
      demand(wanted.length > 0, 'Empty topic partitions array')
      await link.use(({ admin }) => admin.createPartitions(wanted, { validateOnly }))
      return true
    },

    fetchTopicMetadata: ({ topics = [] } = {}) =>
      link.use(async ({ admin }) => {
        const names = topics.length > 0 ? topics : await admin.listTopics({ includeInternal: true })
        return { topics: (await admin.describeTopics(names)).map(toTopicMetadata) }
      }),

    fetchTopicOffsets: (topic) =>
      link.use(async ({ admin }) => {
        const lows = await admin.listOffsets(checkName('topic', topic), 'earliest')
        const highs = await admin.listOffsets(
          lows.map(({ partition }) => ({ topic, partition })),
          'latest',
          { isolation: 'read_committed' },
        )
        return highs.map(({ partition, offset }, index) => ({
          partition,
          offset: String(offset),
          high: String(offset),
          low: String(lows[index]?.offset),
        }))
      }),

    fetchTopicOffsetsByTimestamp: (topic, timestamp) =>
      link.use(async ({ admin }) => {
        const time = checkOffset(timestamp ?? -1, -2n)
        const point = toSeekTarget(time)
        const at = typeof point === 'bigint' ? { timestampMs: Number(time) } : point
        const found = await admin.listOffsets(checkName('topic', topic), at, { isolation: 'read_committed' })
        return found.map(({ partition, offset }) => ({ partition, offset: String(offset) }))
      }),

    async deleteTopicRecords({ topic, partitions }): Promise<void> {
      checkName('topic', topic)
      demand(checkList('partitions', partitions).length > 0, 'Invalid partitions: the list is empty')
      const cuts = partitions.map(({ partition, offset }) => {
        const before = checkOffset(offset, -1n)
        return {
          topic,
          partition: checkPartition(partition),
          before: before < 0n ? ('latest' as const) : before,
        }
      })
      const refusals = await Promise.all(
        cuts.map((cut) => protocolErrorOf(link.use(({ admin }) => admin.deleteRecords([cut])))),
      )
      const failed = partitions.flatMap((entry, index) => {
        const error = refusals[index]
        return error ? [{ ...entry, error }] : []
      })
      if (failed.length > 0) throw new KafkaJSDeleteTopicRecordsError({ topic, partitions: failed })
    },

    describeCluster: () =>
      link.use(async ({ admin }) => {
        const { clusterId, controller, brokers } = await admin.describeCluster()
        return {
          clusterId: clusterId ?? '',
          controller,
          brokers: brokers.map(({ nodeId, host, port }) => ({ nodeId, host, port })),
        }
      }),
  }
}
