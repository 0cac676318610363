// The type check fails if one of these lines compiles when it should not, or the other way round.
import { type Client, jsonSerde, stringSerde, typedTopics } from './index.ts'

export async function typesFollowTopics(client: Client): Promise<void> {
  const shop = typedTopics(client, {
    sales: { key: stringSerde(), value: jsonSerde<{ cents: number }>() },
    refunds: { value: jsonSerde<{ reason: string }>() },
  })
  const producer = shop.producer()
  await producer.send({ topic: 'sales', key: 'a', value: { cents: 1 } })
  // @ts-expect-error The value is another topic's.
  await producer.send({ topic: 'sales', value: { reason: 'broken' } })
  // @ts-expect-error There is no such topic.
  await producer.send({ topic: 'sale', value: { cents: 1 } })
  await shop.pushConsumer({
    groupId: 'books',
    topics: ['sales', 'refunds'],
    ordering: (record) => (record.topic === 'sales' ? record.value?.cents : null),
    onRecord(record) {
      if (record.topic === 'refunds') return record.value?.reason satisfies string | undefined
      // @ts-expect-error A sale has no reason.
      return record.value?.reason
    },
  })
  await shop.pushConsumer({
    groupId: 'books',
    topics: ['sales'],
    delivery: 'exactly-once',
    transactionalId: 'books',
    onRecord({ value }, { send }) {
      send({ topic: 'refunds', value: { reason: `${value?.cents}` } })
      // @ts-expect-error The value is another topic's.
      send({ topic: 'refunds', value })
    },
  })
}
