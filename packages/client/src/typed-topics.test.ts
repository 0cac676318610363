import { expect, it } from 'vitest'
import { inWorld } from './consumer/push/testing/world.ts'
import { jsonSerde, stringSerde, typedTopics } from './index.ts'

const TOPICS = { orders: { key: stringSerde(), value: jsonSerde() }, notes: { value: stringSerde() } }

it(
  "writes and reads each topic with its own serdes, also a handler's outputs",
  inWorld(async ({ client, cluster, until }) => {
    await cluster.createTopic('notes', 1)
    const typed = typedTopics(client, TOPICS)
    await typed.producer().send({ topic: 'orders', key: 'ann', value: { cents: 5 } })
    const seen = []
    await typed.pushConsumer({
      ...{
        groupId: 'billing',
        topics: ['orders', 'notes'],
        delivery: 'exactly-once',
        transactionalId: 'billing',
      },
      onRecord({ topic, key, value }, { send }) {
        seen.push([topic, key, value])
        if (topic === 'orders') send({ topic: 'notes', key, value: `${value.cents} cents` })
      },
    })
    await until(() =>
      expect(seen).toEqual([
        ['orders', 'ann', { cents: 5 }],
        ['notes', Buffer.from('ann'), '5 cents'],
      ]),
    )
  }),
)

it(
  'refuses a topic that it was not given, and a bare serde for a topic',
  inWorld(async ({ client }) => {
    const typed = typedTopics(client, { notes: TOPICS.notes })
    await expect(typed.producer().send({ topic: 'orders', value: 'a' })).rejects.toThrow(
      'not given the topic "orders"',
    )
    await expect(typed.pullConsumer({ groupId: 'g', topics: ['orders'] })).rejects.toThrow(
      'not given the topic "orders"',
    )
    expect(() => typedTopics(client, { notes: stringSerde() })).toThrow('as { key, value }')
  }),
)
