import { expect, test } from 'vitest'
import { describeOwnKafka, SHORT_TIMERS, startKafka } from '../kafka/index.ts'
import { clientFor } from '../testing/clients.ts'
import { readValues } from './testing/read-back.ts'

const RECORDS = 30_000
const IN_FLIGHT = 500

describeOwnKafka('a producer on three brokers', () => {
  test('stores every record once and in order when the leader is killed with batches in flight', async () => {
    const failFast = { 'broker.heartbeat.interval.ms': 500, 'broker.session.timeout.ms': 4000 }
    await using kafka = await startKafka({ nodes: 3, config: { ...SHORT_TIMERS, ...failFast } })
    const client = clientFor(kafka.brokers)
    const topic = 'orders'
    await client.admin.createTopics([
      { topic, assignments: [[2, 3, 1]], config: { 'min.insync.replicas': 2 } },
    ])
    const producer = client.producer({ maxBatchBytes: 1000, deliveryTimeoutMs: 120_000 })
    let next = 0
    async function work() {
      for (let index = next++; index < RECORDS; index = next++) {
        const sending = producer.send({ topic, value: String(index) })
        if (index === RECORDS / 3) await kafka.node(2).kill()
        const { offset } = await sending
        if (offset !== BigInt(index)) throw new Error(`Record ${index} was stored at ${offset}`)
      }
    }
    await Promise.all(Array.from({ length: IN_FLIGHT }, work))
    expect(producer.metrics().retries).toBeGreaterThan(0)
    const survivors = kafka.brokers.toSpliced(1, 1)
    expect(await readValues(survivors, topic)).toEqual(
      Array.from({ length: RECORDS }, (_, index) => String(index)),
    )
  })
})
