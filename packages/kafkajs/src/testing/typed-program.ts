// Never run. The type check compiles it, which shows that code typed against kafkajs still compiles.
import {
  type Admin,
  AssignerProtocol,
  CompressionCodecs,
  CompressionTypes,
  ConfigResourceTypes,
  type ConsumerCrashEvent,
  type EachBatchPayload,
  type EachMessagePayload,
  Kafka,
  type KafkaConfig,
  KafkaJSProtocolError,
  type LogEntry,
  logLevel,
  type PartitionAssigner,
  PartitionAssigners,
  Partitioners,
  type RecordMetadata,
} from '../index.ts'

const level: logLevel = logLevel.WARN
const config: KafkaConfig = {
  brokers: async () => ['127.0.0.1:9092'],
  ssl: { rejectUnauthorized: true },
  sasl: { mechanism: 'scram-sha-256', username: 'ann', password: 'secret' },
  logLevel: level,
  logCreator:
    () =>
    ({ log: { message, ...fields } }: LogEntry) =>
      console.log(message.trim(), fields),
}
const kafka: Kafka = new Kafka(config)
CompressionCodecs[CompressionTypes.Snappy] = () => ({})

export async function produce(): Promise<RecordMetadata[]> {
  const producer = new Kafka(config).producer({ createPartitioner: Partitioners.LegacyPartitioner })
  producer.on('producer.network.request', ({ payload }) => payload.duration.toFixed())
  const messages = [{ key: null, value: Buffer.from('v'), headers: { list: ['a', 'b'] } }]
  return producer.send({ topic: 't', compression: CompressionTypes.GZIP, acks: 1, messages })
}

const renamed: PartitionAssigner = (context) => ({
  ...PartitionAssigners.roundRobin(context),
  protocol: ({ topics }) => ({
    name: 'renamed',
    metadata: AssignerProtocol.MemberMetadata.encode({ version: 1, topics, userData: Buffer.alloc(0) }),
  }),
})

export async function consume(): Promise<void> {
  const consumer = kafka.consumer({ groupId: 'g', partitionAssigners: [renamed] })
  consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => payload.memberAssignment.t?.length)
  consumer.on(consumer.events.CRASH, ({ payload: { error } }: ConsumerCrashEvent) => {
    if (error instanceof KafkaJSProtocolError) console.log(error.type, error.code)
  })
  // @ts-expect-error A heartbeat has no assignment.
  consumer.on(consumer.events.HEARTBEAT, ({ payload }) => payload.memberAssignment)
  await consumer.subscribe({ topics: ['t', /^u/], fromBeginning: true })
  await consumer.run({
    eachMessage: async ({ message }: EachMessagePayload) => console.log(message.headers?.id?.toString()),
    async eachBatch({
      batch,
      resolveOffset,
      commitOffsetsIfNecessary,
      uncommittedOffsets,
    }: EachBatchPayload) {
      resolveOffset(batch.lastOffset())
      await commitOffsetsIfNecessary(uncommittedOffsets())
    },
  })
}

export async function administer(admin: Admin = kafka.admin()): Promise<string[]> {
  await admin.createTopics({ waitForLeaders: true, topics: [{ topic: 't', numPartitions: 3 }] })
  const resources = [{ type: ConfigResourceTypes.TOPIC, name: 't' }]
  const described = await admin.describeConfigs({ resources, includeSynonyms: false })
  return described.resources.flatMap(({ configEntries }) =>
    configEntries.map(({ configValue }) => configValue),
  )
}
