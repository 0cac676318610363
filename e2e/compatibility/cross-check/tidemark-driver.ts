import { type ConsumerRecord, createClient, KafkaError } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import type { Driver, Incoming, JoinOptions, Member } from './driver.ts'

function toIncoming({ partition, offset, key, value, headers, timestampMs }: ConsumerRecord): Incoming {
  return {
    partition,
    offset: Number(offset),
    key: key?.toString() ?? null,
    value: value?.toString() ?? null,
    headers: Object.fromEntries(headers.map((header) => [header.key, String(header.value)])),
    timestampMs,
  }
}

export function tidemarkDriver(brokers: string[]): Driver {
  const client = createClient({ brokers, logger: silentLogger })
  const { admin } = client
  const producers = { none: client.producer(), gzip: client.producer({ compression: 'gzip' }) }

  async function join(options: JoinOptions): Promise<Member> {
    const { group: groupId, topic, from = 'earliest', autoCommit = true, readUncommitted } = options
    const records: Incoming[] = []
    const consumer = await client.pushConsumer({
      groupId,
      topics: [topic],
      startFrom: from,
      whenOutOfRange: from,
      isolation: readUncommitted ? 'read_uncommitted' : 'read_committed',
      ...(autoCommit ? { commitIntervalMs: 50 } : { autoCommit }),
      heartbeatIntervalMs: 100,
      fetchMaxWaitMs: 50,
      onRecord: (record) => void records.push(toIncoming(record)),
    })
    return {
      records,
      assigned: () => consumer.assignment().map(({ partition }) => partition),
      commit: (partition, next, metadata) =>
        consumer.commitSync([{ topic, partition, nextOffset: BigInt(next), metadata }]),
      seek: (partition, offset) => consumer.seek({ topic, partition }, BigInt(offset)),
      pause: (partition) => consumer.pause([{ topic, partition }]),
      resume: (partition) => consumer.resume([{ topic, partition }]),
      leave: () => consumer.close(),
    }
  }

  return {
    createTopic: async (topic, partitions, config) =>
      void (await admin.createTopics([{ topic, partitions, config }])),
    growTopic: (topic, partitions) => admin.createPartitions([{ topic, partitions }]),
    deleteTopic: async (topic) => void (await admin.deleteTopics([topic])),
    topics: () => admin.listTopics(),
    topicConfig: async (topic, name) => (await admin.describeConfigs({ topic }, { names: [name] }))[0]?.value,
    async bounds(topic) {
      const lows = await admin.listOffsets(topic, 'earliest')
      const highs = await admin.listOffsets(topic, 'latest', { isolation: 'read_committed' })
      return lows.map(({ offset }, index) => [Number(offset), Number(highs[index]?.offset)])
    },
    offsetAt: async (topic, timestampMs) =>
      Number((await admin.listOffsets(topic, { timestampMs }))[0]?.offset),
    deleteRecords: async (topic, before) =>
      void (await admin.deleteRecords([{ topic, partition: 0, before: BigInt(before) }])),
    async send(topic, records, compression) {
      const receipts = await producers[compression ?? 'none'].sendMany(
        records.map((record) => ({ topic, ...record })),
      )
      return Object.fromEntries(
        receipts.toReversed().map(({ partition, offset }) => [partition, Number(offset)]),
      )
    },
    async transact({ id, topic, records, offset, outcome, beforeEnd }) {
      const transaction = await client.transactionalProducer({ transactionalId: id }).begin()
      await transaction.sendMany(records.map((record) => ({ topic, ...record })))
      if (offset) {
        await transaction.sendOffsets(offset.group, [
          { topic: offset.topic, partition: 0, nextOffset: BigInt(offset.nextOffset) },
        ])
      }
      await beforeEnd?.()
      await transaction[outcome]()
    },
    join,
    async committed(group, topic) {
      const [described] = await admin.describeTopics([topic])
      const stored = await admin.committed(group, { topics: [topic] })
      return (described?.partitions ?? []).map(({ partition }) => {
        const { nextOffset = -1n, metadata = '' } = stored.find((each) => each.partition === partition) ?? {}
        return { offset: Number(nextOffset), metadata }
      })
    },
    setOffset: (group, topic, next) =>
      admin.setOffsets(group, [{ topic, partition: 0, nextOffset: BigInt(next) }]),
    async describeGroup(group) {
      const [described] = await admin.describeGroups([group])
      return { state: String(described?.state), members: Number(described?.members.length) }
    },
    groups: async () => (await admin.listGroups()).map(({ groupId }) => groupId),
    deleteGroup: (group) => admin.deleteGroups([group]),
    errorName(error) {
      if (error instanceof KafkaError) return error.code
      throw error
    },
    close: () => client.close(),
  }
}
