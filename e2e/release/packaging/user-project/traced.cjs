// Prints the spans that OpenTelemetry's instrumentation for kafkajs records.
const { KafkaJsInstrumentation } = require('@opentelemetry/instrumentation-kafkajs')
const {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} = require('@opentelemetry/sdk-trace-node')

const exporter = new InMemorySpanExporter()
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register()
new KafkaJsInstrumentation().enable()
const { Kafka, logLevel } = require('kafkajs')

async function main() {
  const kafka = new Kafka({ brokers: process.argv[2].split(','), logLevel: logLevel.ERROR })
  const producer = kafka.producer({ transactionalId: 'billing' })
  const plain = kafka.producer()
  await Promise.all([producer.connect(), plain.connect()])
  await plain.send({ topic: 'orders', messages: [{ value: 'paid' }] })
  const transaction = await producer.transaction()
  await transaction.send({ topic: 'receipts', messages: [{ value: 'sent' }] })
  await transaction.commit()
  await Promise.all([producer.disconnect(), plain.disconnect()])

  for (const [topic, handler] of Object.entries({ orders: 'eachMessage', receipts: 'eachBatch' })) {
    const consumer = kafka.consumer({ groupId: topic })
    await consumer.connect()
    await consumer.subscribe({ topics: [topic], fromBeginning: true })
    await new Promise((resolve) => consumer.run({ [handler]: async () => resolve() }))
    await consumer.disconnect()
  }

  const spans = exporter.getFinishedSpans()
  const nameOf = (context) => spans.find((span) => span.spanContext().spanId === context?.spanId)?.name
  const described = spans.map(({ name, parentSpanContext, links }) => ({
    name,
    parent: nameOf(parentSpanContext),
    link: nameOf(links[0]?.context),
  }))
  console.log(JSON.stringify(described))
}

main()
