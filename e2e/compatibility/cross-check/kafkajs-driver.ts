import { errorName } from '@tidemark/shared'
import type * as KafkaJS from 'kafkajs'
import type { Driver, Incoming, JoinOptions, Member, Outgoing } from './driver.ts'

function toMessage({ timestampMs, ...record }: Outgoing): KafkaJS.Message {
  return { ...record, timestamp: timestampMs?.toString() }
}

function toIncoming({ partition, message }: KafkaJS.EachMessagePayload): Incoming {
  const headers = Object.entries(message.headers ?? {}).map(([key, value]) => [key, String(value)])
  return {
    partition,
    offset: Number(message.offset),
    key: message.key?.toString() ?? null,
    value: message.value?.toString() ?? null,
    headers: Object.fromEntries(headers),
    timestampMs: Number(message.timestamp),
  }
}

interface Wrapped {
  code?: unknown
  cause?: Wrapped
  errors?: Wrapped[]
  groups?: { error: Wrapped }[]
  partitions?: { error: Wrapped }[]
}

function protocolError(error: Wrapped): string {
  if (typeof error.code === 'number') return errorName(error.code)
  const inner = error.errors?.[0] ?? error.groups?.[0]?.error ?? error.partitions?.[0]?.error ?? error.cause
  if (inner === undefined) throw error
  return protocolError(inner)
}

const inOrder = <T extends { partition: number }>(entries: T[]): T[] =>
  entries.toSorted((a, b) => a.partition - b.partition)

/** A driver over kafkajs, or over anything that claims to be kafkajs. */
export async function kafkajsDriver(library: typeof KafkaJS, brokers: string[]): Promise<Driver> {
  const { CompressionTypes, ConfigResourceTypes, Kafka, logLevel, Partitioners } = library
  const kafka = new Kafka({
    brokers,
    logLevel: logLevel.NOTHING,
    connectionTimeout: 30_000,
    retry: { initialRetryTime: 50, retries: 8 },
  })
  const opened: { disconnect(): Promise<void> }[] = []
  async function open<T extends KafkaJS.Admin | KafkaJS.Producer | KafkaJS.Consumer>(part: T): Promise<T> {
    opened.push(part)
    await part.connect()
    return part
  }
  const producing = { createPartitioner: Partitioners.DefaultPartitioner, allowAutoTopicCreation: false }
  const admin = await open(kafka.admin())
  const producer = await open(kafka.producer(producing))

  async function join(options: JoinOptions): Promise<Member> {
    const { group: groupId, topic, from, autoCommit, readUncommitted } = options
    const consumer = await open(
      kafka.consumer({ groupId, readUncommitted, heartbeatInterval: 100, maxWaitTimeInMs: 50 }),
    )
    const records: Incoming[] = []
    let assigned: number[] = []
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      assigned = payload.memberAssignment[topic] ?? []
    })
    const fetched = new Promise((resolve, reject) => {
      consumer.on(consumer.events.FETCH, resolve)
      consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || reject(payload.error))
    })
    await consumer.subscribe({ topics: [topic], fromBeginning: from !== 'latest' })
    const eachMessage: KafkaJS.EachMessageHandler = async (payload) => void records.push(toIncoming(payload))
    await Promise.all([consumer.run({ autoCommit, eachMessage }), fetched])
    return {
      records,
      assigned: () => assigned,
      commit: (partition, offset, metadata) =>
        consumer.commitOffsets([{ topic, partition, offset: String(offset), metadata }]),
      seek: async (partition, offset) => consumer.seek({ topic, partition, offset: String(offset) }),
      pause: (partition) => consumer.pause([{ topic, partitions: [partition] }]),
      resume: (partition) => consumer.resume([{ topic, partitions: [partition] }]),
      leave: () => consumer.disconnect(),
    }
  }

  return {
    async createTopic(topic, numPartitions, config = {}) {
      const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
      const topics = [{ topic, numPartitions, configEntries }]
      // kafkajs turns this one error code into `false`.
      if (!(await admin.createTopics({ topics, waitForLeaders: false }))) throw { code: 36 }
    },
    growTopic: async (topic, count) =>
      void (await admin.createPartitions({ topicPartitions: [{ topic, count }] })),
    deleteTopic: (topic) => admin.deleteTopics({ topics: [topic] }),
    topics: () => admin.listTopics(),
    async topicConfig(name, key) {
      const resources = [{ type: ConfigResourceTypes.TOPIC, name, configNames: [key] }]
      const answer = await admin.describeConfigs({ resources, includeSynonyms: false })
      return answer.resources[0]?.configEntries[0]?.configValue
    },
    async bounds(topic) {
      // A new admin has no stale partition count.
      const fresh = kafka.admin()
      await fresh.connect()
      const offsets = await fresh.fetchTopicOffsets(topic).finally(() => fresh.disconnect())
      return inOrder(offsets).map(({ low, high }) => [Number(low), Number(high)])
    },
    offsetAt: async (topic, time) =>
      Number(inOrder(await admin.fetchTopicOffsetsByTimestamp(topic, time))[0]?.offset),
    async deleteRecords(topic, before) {
      // kafkajs finds the leader only of a topic that this admin has looked up.
      await admin.fetchTopicOffsets(topic)
      await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: String(before) }] })
    },
    async send(topic, records, codec) {
      const compression = codec ? CompressionTypes.GZIP : CompressionTypes.None
      const receipts = await producer.send({ topic, compression, messages: records.map(toMessage) })
      return Object.fromEntries(receipts.map(({ partition, baseOffset }) => [partition, Number(baseOffset)]))
    },
    async transact({ id, topic, records, offset, outcome, beforeEnd }) {
      const settings = { ...producing, transactionalId: id, idempotent: true, maxInFlightRequests: 1 }
      const transaction = await (await open(kafka.producer(settings))).transaction()
      await transaction.send({ topic, messages: records.map(toMessage) })
      if (offset) {
        const partitions = [{ partition: 0, offset: String(offset.nextOffset) }]
        await transaction.sendOffsets({
          consumerGroupId: offset.group,
          topics: [{ topic: offset.topic, partitions }],
        })
      }
      await beforeEnd?.()
      await transaction[outcome]()
    },
    join,
    async committed(groupId, topic) {
      const [answer] = await admin.fetchOffsets({ groupId, topics: [topic] })
      return inOrder(answer?.partitions ?? []).map((each) => ({
        offset: Number(each.offset),
        metadata: each.metadata ?? '',
      }))
    },
    // kafkajs's own `setOffsets` waits out a five-second fetch.
    async setOffset(group, topic, nextOffset) {
      const member = await join({ group, topic, from: 'latest', autoCommit: false })
      await member.commit(0, nextOffset)
      await member.leave()
    },
    async describeGroup(group) {
      const [described] = (await admin.describeGroups([group])).groups
      return { state: String(described?.state), members: Number(described?.members.length) }
    },
    groups: async () => (await admin.listGroups()).groups.map(({ groupId }) => groupId),
    deleteGroup: async (group) => void (await admin.deleteGroups([group])),
    errorName: (error) => protocolError(error as Wrapped),
    close: async () => void (await Promise.all(opened.map((part) => part.disconnect()))),
  }
}
