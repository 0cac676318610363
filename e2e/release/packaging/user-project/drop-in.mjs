import kafkajs, { CompressionTypes, Kafka, logLevel } from 'kafkajs'

async function main() {
  const kafka = new Kafka({ brokers: process.argv[2].split(','), logLevel: logLevel.ERROR })
  const producer = kafka.producer()
  await producer.connect()
  for (const value of ['GZIP', 'Snappy', 'LZ4', 'ZSTD'])
    await producer.send({ topic: 'orders', compression: CompressionTypes[value], messages: [{ value }] })
  await producer.disconnect()

  const consumer = new kafkajs.Kafka({
    brokers: process.argv[2].split(','),
    logLevel: logLevel.ERROR,
  }).consumer({ groupId: 'g' })
  await consumer.connect()
  await consumer.subscribe({ topics: ['orders'], fromBeginning: true })
  const seen = []
  await new Promise((resolve) => {
    consumer.run({ eachMessage: async ({ message }) => seen.push(String(message.value)) === 4 && resolve() })
  })
  await consumer.disconnect()
  console.log(seen.join())
}

main()
