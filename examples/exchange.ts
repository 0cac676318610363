// An exchange: the sender names a routing key, and bindings decide which topics get a copy.
import type { KafkaError } from 'tidemark/client'
import { client, countdown, fresh, shutDown } from './brokers.ts'

const queues = { europe: 'order.eu.*', refunds: '#.refunded' }
const bindings = Object.entries(queues).map(([name, key]) => ({ topic: fresh(name), key }))
await client.admin.createTopics(bindings.map(({ topic }) => ({ topic })))
const exchange = client.exchange({ type: 'topic', bindings })

for (const routingKey of ['order.eu.paid', 'order.eu.refunded', 'order.us.refunded', 'order.us.paid']) {
  await exchange
    .publish({ routingKey, value: routingKey })
    .catch((error: KafkaError) => console.log(`${routingKey} is ${error.code}`))
}

const copies = countdown(4)
for (const name of Object.keys(queues)) {
  await client.pushConsumer({
    groupId: fresh(name),
    topics: [fresh(name)],
    onRecord(record) {
      console.log(`${name} gets ${record.value}`)
      copies.tick()
    },
  })
}
await copies.done
await shutDown()
