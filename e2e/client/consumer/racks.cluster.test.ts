import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { createClient } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { expect, onTestFinished, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { describeOwnKafka, SHORT_TIMERS, startKafka } from '../../support/kafka/index.ts'

const VALUE_BYTES = 10_000

describeOwnKafka('three brokers in three racks', () => {
  test("a consumer reads from its own rack, and goes on when that rack's broker is killed", async () => {
    await using kafka = await startKafka({
      nodes: 3,
      config: {
        ...SHORT_TIMERS,
        'replica.selector.class': 'org.apache.kafka.common.replica.RackAwareReplicaSelector',
        'offsets.topic.num.partitions': 1,
        'broker.heartbeat.interval.ms': 500,
        'broker.session.timeout.ms': 4000,
      },
      nodeConfig: ({ id }) => ({ 'broker.rack': `rack-${id}` }),
    })
    await using client = createClient({ brokers: kafka.brokers, logger: silentLogger })
    await client.admin.createTopics([{ topic: 't', partitions: 3, replicationFactor: 3 }])
    const servers = new Set()
    const note = ({ api, broker, responseBytes }) =>
      api === 'Fetch' && responseBytes > VALUE_BYTES && servers.add(broker)
    subscribe('tidemark:request', note)
    onTestFinished(() => void unsubscribe('tidemark:request', note))
    const seen = [[], [], []]
    await client.pushConsumer({
      groupId: 'g',
      topics: ['t'],
      rack: 'rack-3',
      onRecord: ({ partition, offset }) => void seen[partition].push(Number(offset)),
    })
    const producer = client.producer()
    let rounds = 0
    /** Writes to every partition, and gives the brokers that served those records. */
    async function round() {
      servers.clear()
      rounds++
      await producer.sendMany(
        [0, 1, 2].map((partition) => ({ topic: 't', partition, value: Buffer.alloc(VALUE_BYTES) })),
      )
      await eventually(() => expect(seen.map(({ length }) => length)).toEqual([rounds, rounds, rounds]))
      return [...servers]
    }

    // Each broker leads one partition. A leader names a follower only once it knows that follower's log.
    await round()
    await round()
    expect(await round()).toEqual([kafka.node(3).address])
    await kafka.node(3).kill()
    expect(await round()).not.toContain(kafka.node(3).address)
    expect(seen).toEqual([0, 1, 2].map(() => [0, 1, 2, 3]))
  })
})
