// Publish/subscribe: each subscriber is a group of its own, and gets every record that its filter accepts.
import { client, countdown, fresh, shutDown } from './brokers.ts'

const topic = fresh('orders')
await client.admin.createTopics([{ topic }])

const deliveries = countdown(4)
const subscribers = { audit: undefined, shipping: ['paid'] }
for (const [name, filter] of Object.entries(subscribers)) {
  await client.pushConsumer({
    groupId: fresh(name),
    topics: [topic],
    filter,
    onRecord(record) {
      console.log(`${name} sees ${record.value}`)
      deliveries.tick()
    },
  })
}

await client.producer().sendMany(
  ['placed', 'paid', 'refunded'].map((tag) => ({
    topic,
    key: 'o-17',
    value: `order ${tag}`,
    headers: { tag },
  })),
)
await deliveries.done
await shutDown()
