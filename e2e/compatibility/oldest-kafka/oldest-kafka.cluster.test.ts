import { fileURLToPath } from 'node:url'
import { type Client, type ConsumerRecord, createClient } from '@tidemark/client'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { readValues } from '../../client/producer/testing/read-back.ts'
import { timeOutCase, transactionCases } from '../../client/producer/testing/transaction-cases.ts'
import { clientFor, newTopic } from '../../support/clients.ts'
import { eventually } from '../../support/eventually.ts'
import {
  describeJava,
  describeOwnKafka,
  type KafkaCluster,
  runJava,
  SHORT_TIMERS,
  startKafka,
  uniqueName,
  OLDEST_KAFKA_VERSION as version,
} from '../../support/kafka/index.ts'
import { testScenarios } from '../cross-check/scenarios.ts'
import { tidemarkDriver } from '../cross-check/tidemark-driver.ts'

async function read(client: Client, topic: string, count: number, options = {}): Promise<ConsumerRecord[]> {
  await using consumer = await client.pullConsumer({
    groupId: uniqueName('group'),
    topics: [topic],
    ...options,
  })
  const records: ConsumerRecord[] = []
  while (records.length < count) records.push(...(await consumer.poll({ timeoutMs: 1000 })))
  return records
}

describeOwnKafka(`Kafka ${version}`, () => {
  let kafka: KafkaCluster
  beforeAll(async () => {
    kafka = await startKafka({ version, config: SHORT_TIMERS })
  })
  afterAll(() => kafka?.close())

  describe('logs, groups and offsets', () => testScenarios(() => tidemarkDriver(kafka.brokers)))

  test.each(['snappy', 'lz4', 'zstd'] as const)('records in %s come back', async (compression) => {
    const client = clientFor(kafka.brokers)
    const topic = await newTopic(client)
    await client.producer({ compression }).send({ topic, value: 'x'.repeat(500) })
    expect(await read(client, topic, 1)).toMatchObject([{ value: Buffer.from('x'.repeat(500)) }])
  })

  test('a static member joins, and a config can be changed', async () => {
    const client = clientFor(kafka.brokers)
    const topic = await newTopic(client)
    const groupId = uniqueName('group')
    await client.producer().send({ topic, value: 'x' })
    await read(client, topic, 1, { groupId, instanceId: 'one' })
    await client.admin.alterConfigs({ topic }, { 'retention.ms': 123_456 })
    await eventually(async () =>
      expect(await client.admin.describeConfigs({ topic }, { names: ['retention.ms'] })).toMatchObject([
        { value: '123456' },
      ]),
    )
    expect(await client.admin.describeGroups([groupId])).toMatchObject([{ members: [{ instanceId: 'one' }] }])
  })

  test('the consumer group protocol is refused by name', async () => {
    const client = clientFor(kafka.brokers)
    await expect(read(client, await newTopic(client), 1, { protocol: 'consumer' })).rejects.toThrow(
      'ConsumerGroupHeartbeat',
    )
  })

  describe('transactions', () => {
    timeOutCase(() => kafka.brokers)
    transactionCases({
      topicIds: false,
      get brokers() {
        return kafka.brokers
      },
    })

    test('a producer that was replaced after a failed transaction does not take its id back', async () => {
      const client = clientFor(kafka.brokers)
      const topic = await newTopic(client, 1, { 'max.message.bytes': 1000 })
      const transactionalId = uniqueName('tx')
      const [old, successor] = [0, 1].map(() => client.transactionalProducer({ transactionalId }))
      const write = (producer, value: string) => producer.transaction((tx) => tx.send({ topic, value }))
      await expect(write(old, 'x'.repeat(2000))).rejects.toMatchObject({ code: 'MESSAGE_TOO_LARGE' })
      await write(successor, 'one')
      await expect(write(old, 'zombie')).rejects.toMatchObject({ code: 'PRODUCER_FENCED' })
      await write(successor, 'two')
      expect(await readValues(kafka.brokers, topic)).toEqual(['one', 'two'])
    })

    test("a consumer's offsets commit with a transaction, unless it has left its group by then", async () => {
      const client = clientFor(kafka.brokers)
      const topic = await newTopic(client)
      const groupId = uniqueName('group')
      await client.producer().sendMany(['a', 'b'].map((value) => ({ topic, value })))
      const consumer = await client.pullConsumer({ groupId, topics: [topic], autoCommit: false })
      await eventually(async () => expect(await consumer.poll({ timeoutMs: 200 })).toHaveLength(2))
      const producer = client.transactionalProducer({ transactionalId: uniqueName('tx') })
      const at = (nextOffset: bigint) => [{ topic, partition: 0, nextOffset }]
      await producer.transaction((tx) => tx.sendOffsets(consumer, at(1n)))
      const late = producer.transaction(async (tx) => {
        await tx.send({ topic, value: 'late' })
        await tx.sendOffsets(consumer, at(2n))
        await consumer.close()
      })
      await expect(late).rejects.toMatchObject({ code: 'UNKNOWN_MEMBER_ID', outcomeUnknown: false })
      await producer.transaction((tx) => tx.send({ topic, value: 'next' }))
      expect(await readValues(kafka.brokers, topic)).toEqual(['a', 'b', 'next'])
      expect(await client.admin.committed(groupId)).toMatchObject(at(1n))
    })
  })

  describeJava('old message formats', () => {
    const topics: Record<string, string> = {}
    const valueAt = (n: number) =>
      n % 3 === 2 ? null : `${['none', 'gzip', 'snappy', 'lz4'][Math.floor(n / 3)]} ${n}`
    beforeAll(async () => {
      await using client = createClient({ brokers: kafka.brokers })
      for (const [format, release] of [
        ['v0', '0.9.0'],
        ['v1', '0.10.2'],
      ]) {
        topics[format] = await newTopic(client, 1, { 'message.format.version': release, 'retention.ms': -1 })
      }
      const program = fileURLToPath(new URL('WriteOldFormats.java', import.meta.url))
      await runJava(program, [kafka.brokers[0], ...Object.values(topics)], { version })
    })

    test.each(['v0', 'v1'])('a log in %s is read from any offset, and on into v2', async (format) => {
      const client = clientFor(kafka.brokers)
      const topic = topics[format]
      await expect(client.producer().send({ topic, value: 'x' })).rejects.toThrow('"idempotent" set to false')
      await client.producer({ idempotent: false }).send({ topic, value: 'converted' })
      await client.admin.alterConfigs({ topic }, { 'message.format.version': '2.4' })
      await eventually(() => client.producer().send({ topic, value: 'v2' }))
      const all = [...Array.from({ length: 12 }, (_, n) => valueAt(n)), 'converted', 'v2'].map((value, n) => [
        n,
        value,
      ])
      // A small fetch cuts a message in two, and offsets 4 and 11 lie inside compressed messages.
      for (const [start, options] of [
        [0, {}],
        [1, { maxPartitionFetchBytes: 100 }],
        [4, {}],
        [11, {}],
      ] as const) {
        const groupId = uniqueName('group')
        await client.admin.setOffsets(groupId, [{ topic, partition: 0, nextOffset: BigInt(start) }])
        const records = await read(client, topic, all.length - start, { groupId, ...options })
        expect(records.map(({ offset, value }) => [Number(offset), value?.toString() ?? null])).toEqual(
          all.slice(start),
        )
        expect(records[0].timestampMs).toBe(format === 'v0' ? -1 : 1000 + start)
      }
    })
  })
})
