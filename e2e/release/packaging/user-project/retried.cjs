// Fails a message until kafkajs-async-retry gives it up, and prints the topic of each attempt.
const { Kafka, logLevel } = require('kafkajs')
const { default: AsyncRetryHelper } = require('kafkajs-async-retry')

async function main() {
  const kafka = new Kafka({ brokers: process.argv[2].split(','), logLevel: logLevel.ERROR })
  const producer = kafka.producer()
  const consumer = kafka.consumer({ groupId: 'billing' })
  const helper = new AsyncRetryHelper({ producer, groupId: 'billing', retryDelays: [1], maxRetries: 1 })
  await Promise.all([producer.connect(), consumer.connect()])
  await consumer.subscribe({ topics: ['orders', helper.retryTopicPattern], fromBeginning: true })
  await consumer.run({
    eachMessage: helper.eachMessage(async ({ topic }) => {
      console.log(topic)
      throw new Error('declined')
    }),
  })
  await new Promise((resolve) => helper.on('dead-letter', resolve))
  await consumer.disconnect()
  await producer.disconnect()
}

main()
