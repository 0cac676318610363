// kafkajs, driven by the commands in ../README.md.
import kafkajs from 'kafkajs'
import { brokers, nextLine, numbered, say, serve } from './commands.mjs'

const { CompressionTypes, Kafka, logLevel, Partitioners } = kafkajs
const kafka = new Kafka({
  brokers,
  logLevel: logLevel.WARN,
  logCreator: () => (entry) => console.error(JSON.stringify(entry.log)),
})

async function newProducer(config) {
  const createPartitioner = Partitioners.DefaultPartitioner
  const producer = kafka.producer({ createPartitioner, idempotent: true, retry: { retries: 10 }, ...config })
  await producer.connect()
  return producer
}

async function newConsumer(topic, groupId) {
  const consumer = kafka.consumer({ groupId, heartbeatInterval: 200, maxWaitTimeInMs: 100 })
  await consumer.connect()
  await consumer.subscribe({ topic, fromBeginning: true })
  return consumer
}

await serve({
  async produce(topic, codec, first, count) {
    const producer = await newProducer()
    const compression = { none: CompressionTypes.None, gzip: CompressionTypes.GZIP }[codec]
    await producer.send({ topic, compression, messages: numbered(first, count) })
    await producer.disconnect()
  },

  async join(topic, group) {
    const consumer = await newConsumer(topic, group)
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      say('assigned', ...(payload.memberAssignment[topic] ?? []))
    })
    await consumer.run({
      async eachMessage({ partition, message }) {
        say('record', partition, message.offset, message.key, message.value, message.headers.n)
      },
    })
    await nextLine()
    await consumer.disconnect()
  },

  async copy(source, target, group, count, outcome) {
    const producer = await newProducer({ transactionalId: group, maxInFlightRequests: 1 })
    const consumer = await newConsumer(source, group)
    const messages = []
    const offsets = new Map()
    await new Promise((resolve) => {
      consumer.run({
        autoCommit: false,
        async eachMessage({ partition, message: { key, value, headers, offset } }) {
          offsets.set(partition, { partition, offset: String(Number(offset) + 1) })
          if (messages.push({ key, value, headers }) === Number(count)) resolve()
        },
      })
    })
    const transaction = await producer.transaction()
    await transaction.send({ topic: target, messages })
    const topics = [{ topic: source, partitions: [...offsets.values()] }]
    await transaction.sendOffsets({ consumerGroupId: group, topics })
    await transaction[outcome]()
    await consumer.disconnect()
    await producer.disconnect()
  },
})
