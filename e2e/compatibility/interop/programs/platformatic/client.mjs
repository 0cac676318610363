// @platformatic/kafka, driven by the commands in ../../README.md.
import { Consumer, Producer, stringDeserializers, stringSerializers } from '@platformatic/kafka'
import { brokers, nextLine, numbered, say, serve } from '../commands.mjs'

const common = { clientId: 'platformatic', bootstrapBrokers: brokers, retries: 20, retryDelay: 100 }
const newProducer = (options) =>
  new Producer({ ...common, serializers: stringSerializers, idempotent: true, ...options })

function newConsumer(groupId, groupProtocol) {
  const timers = groupProtocol === 'classic' ? { heartbeatInterval: 200 } : {}
  return new Consumer({ ...common, ...timers, groupId, groupProtocol, deserializers: stringDeserializers })
}

function consume(consumer, topic) {
  return consumer.consume({
    topics: [topic],
    mode: 'committed',
    fallbackMode: 'earliest',
    autocommit: false,
    isolationLevel: 1,
    maxWaitTime: 100,
  })
}

await serve({
  async produce(topic, compression, first, count) {
    const producer = newProducer({ compression })
    await producer.send({ messages: numbered(first, count).map((record) => ({ topic, ...record })) })
    await producer.close()
  },

  async join(topic, group, protocol) {
    const consumer = newConsumer(group, protocol)
    const report = () => say('assigned', ...(consumer.assignments?.[0]?.partitions ?? []))
    consumer.on('consumer:group:join', report).on('consumer:heartbeat:end', report)
    const stream = await consume(consumer, topic)
    const left = nextLine().then(() => stream.close())
    for await (const each of stream) {
      say('record', each.partition, each.offset, each.key, each.value, each.headers.get('n'))
      await each.commit()
    }
    await left
    await consumer.close()
  },

  async copy(source, target, group, count, outcome) {
    // A new producer claims producer id 0, which Kafka refuses for a transactional id that it knows.
    const producer = newProducer({ transactionalId: `${group}-${outcome}` })
    const consumer = newConsumer(group, 'classic')
    const stream = await consume(consumer, source)
    const read = []
    await new Promise((resolve) =>
      stream.on('data', (each) => read.push(each) === Number(count) && resolve()),
    )
    const transaction = await producer.beginTransaction()
    await transaction.send({
      messages: read.map(({ key, value, headers }) => ({ topic: target, key, value, headers })),
    })
    await transaction.addConsumer(consumer)
    for (const last of new Map(read.map((each) => [each.partition, each])).values()) {
      await transaction.addOffset(last)
    }
    await transaction[outcome]()
    await consumer.close(true)
    await producer.close()
  },
})
