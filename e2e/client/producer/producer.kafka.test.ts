import { KafkaError, type SendManyError } from '@tidemark/client'
import { expect, test, vi } from 'vitest'
import { clientFor, newTopic } from '../../support/clients.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'
import { lossyLink } from './testing/lossy-link.ts'
import { readBack, readValues } from './testing/read-back.ts'

const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index))

describeEachBroker('producer', (target) => {
  test('receipts name the places where another client finds the records, in call order', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client, 3)
    const producer = client.producer({ maxBatchBytes: 600, maxBufferedBytes: 8000, compression: 'gzip' })
    const receipts = await Promise.all(
      numbers(2000).map((value, index) => producer.send({ topic, key: `k${index % 20}`, value })),
    )
    const records = await readBack(target.brokers, topic)
    expect(records).toHaveLength(2000)
    for (const { partition, offset, value } of records)
      expect(receipts[Number(value)]).toEqual({ topic, partition, offset })
    for (const partition of [0, 1, 2]) {
      const values = records
        .filter((record) => record.partition === partition)
        .map((record) => Number(record.value))
      expect(values).toEqual(values.toSorted((a, b) => a - b))
    }
    expect(producer.metrics()).toMatchObject({ recordsSent: 2000, recordsFailed: 0, bufferedBytes: 0 })
  })

  test('tombstones, empty values, headers and times arrive as sent', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client)
    const timestampMs = Date.now() - 5000
    await client.producer().sendMany([
      { topic, key: 'clé', value: null, timestampMs, headers: { a: '1' } },
      {
        topic,
        value: new Uint8Array(0),
        headers: [
          { key: 'b', value: 'x' },
          { key: 'b', value: Buffer.from('y') },
        ],
      },
    ])
    expect(await readBack(target.brokers, topic)).toMatchObject([
      { key: 'clé', value: null, timestampMs, headers: { a: Buffer.from('1') } },
      { key: null, value: '', headers: { b: [Buffer.from('x'), Buffer.from('y')] } },
    ])
  })

  test.each(['snappy', 'lz4', 'zstd'] as const)('the broker accepts %s batches', async (compression) => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client)
    const producer = client.producer({ compression })
    const receipts = await producer.sendMany(numbers(500).map((n) => ({ topic, value: n.padEnd(200, '.') })))
    expect(receipts.at(-1)?.offset).toBe(499n)
    expect(producer.metrics().bytesSent).toBeLessThan(30_000)
  })

  test('a batch over the limit of its topic is split, and only a record that is too large fails', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client, 1, { 'max.message.bytes': 2000 })
    const values = numbers(100).map((n) => n.padEnd(n === '40' ? 3000 : 100, '.'))
    const error: SendManyError = await client
      .producer()
      .sendMany(values.map((value) => ({ topic, value })))
      .catch((error) => error)
    expect(error).toMatchObject({ code: 'MESSAGE_TOO_LARGE', outcomeUnknown: true })
    expect(error.results[40]).toMatchObject({ code: 'MESSAGE_TOO_LARGE', outcomeUnknown: false })
    expect(error.results.filter((result) => result instanceof KafkaError)).toHaveLength(1)
    expect(await readValues(target.brokers, topic)).toEqual(values.toSpliced(40, 1))
  })

  test('a record without a key fails alone on a compacted topic', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client, 1, { 'cleanup.policy': 'compact' })
    const producer = client.producer()
    const outcomes = await Promise.allSettled(
      ['a', null, 'c'].map((key) => producer.send({ topic, key, value: `v${key}` })),
    )
    expect(outcomes).toMatchObject([
      { value: { offset: 0n } },
      { reason: { code: 'INVALID_RECORD' } },
      { value: { offset: 1n } },
    ])
  })

  test.each([
    ['none', 'producer'],
    ['gzip', 'producer'],
    ['none', 'gzip'],
  ] as const)(
    'a record without a time keeps none (sent as %s, stored as %s)',
    async (compression, stored) => {
      const client = clientFor(target.brokers)
      const topic = await newTopic(client, 1, { 'compression.type': stored, 'retention.ms': -1 })
      const producer = client.producer({ compression })
      const times = [-1, Date.now(), -1, ...(stored === 'producer' ? [-86_400_000] : [])]
      await producer.send({ topic, value: 'x', timestampMs: -1 })
      await producer.sendMany(times.map((timestampMs) => ({ topic, value: 'x', timestampMs })))
      const records = await readBack(target.brokers, topic)
      expect(records.map(({ timestampMs }) => timestampMs)).toEqual([-1, ...times])
    },
  )

  test('a time before 1970, which Kafka cannot recompress, does not fail the records around it', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client, 1, { 'compression.type': 'gzip', 'retention.ms': -1 })
    const producer = client.producer()
    const times = [5, -5, 6]
    await Promise.allSettled(
      times.map((timestampMs) => producer.send({ topic, value: `${timestampMs}`, timestampMs })),
    )
    expect((await readValues(target.brokers, topic)).filter((value) => value !== '-5')).toEqual(['5', '6'])
  })

  test.each([
    ['a large record', { 'max.message.bytes': 2000 }],
    ['a record without a key', { 'cleanup.policy': 'compact' }],
  ] as const)('after a lost request, %s still fails alone', async (_, config) => {
    const link = lossyLink()
    const client = clientFor(target.brokers, { runtime: link.runtime })
    const topic = await newTopic(client, 1, config)
    const producer = client.producer()
    await producer.send({ topic, key: 'k', value: 'warm' })
    link.loseNextProduce('request')
    const good = numbers(50).map((n) => ({ topic, key: n, value: n.padEnd(100) }))
    const records = [{ topic, key: null, value: 'x'.repeat(3000) }, ...good]
    const outcomes = await Promise.allSettled(records.map((record) => producer.send(record)))
    expect(outcomes.map(({ status }) => status)).toEqual(['rejected', ...good.map(() => 'fulfilled')])
    expect(producer.metrics().retries).toBeGreaterThan(0)
    expect(await readValues(target.brokers, topic)).toEqual(['warm', ...good.map(({ value }) => value)])
  })

  test('a batch that was stored unnoticed is not stored again in parts when the limit has been lowered', async () => {
    const link = lossyLink()
    const client = clientFor(target.brokers, { runtime: link.runtime })
    const other = clientFor(target.brokers)
    const topic = await newTopic(client)
    const producer = client.producer()
    await producer.send({ topic, value: 'warm' })
    const values = numbers(30).map((n) => n.padEnd(100))
    link.loseNextProduce('response', async () => {
      await other.admin.alterConfigs({ topic }, { 'max.message.bytes': 2000 })
      // The limit is in force once it refuses a record.
      const probe = other.producer()
      const refuses = () =>
        probe.send({ topic, value: 'p'.repeat(2500) }).then(
          () => false,
          () => true,
        )
      await expect.poll(refuses, { timeout: 30_000 }).toBe(true)
    })
    await expect(producer.sendMany(values.map((value) => ({ topic, value })))).rejects.toMatchObject({
      results: values.map(() => ({ code: 'MESSAGE_TOO_LARGE', outcomeUnknown: true })),
    })
    await producer.send({ topic, value: 'next' })
    const stored = await readValues(target.brokers, topic)
    expect(stored.filter((value) => !value?.startsWith('p'))).toEqual(['warm', ...values, 'next'])
  })

  test('with acks 0, a closed connection reveals that a topic has fewer partitions', async () => {
    const client = clientFor(target.brokers)
    const other = clientFor(target.brokers)
    const topic = await newTopic(client, 6)
    const producer = client.producer({ acks: 0, partitioner: (_, count) => count - 1 })
    expect((await producer.send({ topic, value: 'x' })).partition).toBe(5)
    await other.admin.deleteTopics([topic])
    await vi.waitFor(() => other.admin.createTopics([{ topic, partitions: 2 }]), 20_000)
    const place = () => producer.send({ topic, value: 'x' }).then(({ partition }) => partition)
    await expect.poll(place, { timeout: 20_000 }).toBe(1)
  })

  test('acks 1 and 0 store records, and 0 has no offsets', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client)
    expect((await client.producer({ acks: 1 }).send({ topic, value: 'one' })).offset).toBe(0n)
    expect((await client.producer({ acks: 0 }).send({ topic, value: 'zero' })).offset).toBeNull()
    await expect.poll(() => readValues(target.brokers, topic), { timeout: 60_000 }).toContain('zero')
  })

  test('a mistyped topic is created only on request, even where the broker would create it', async () => {
    const client = clientFor(target.brokers, { missingTopicTimeoutMs: 200 })
    const topic = uniqueName('typo')
    await expect(client.producer().send({ topic, value: 'x' })).rejects.toMatchObject({
      code: 'UNKNOWN_TOPIC_OR_PARTITION',
      message: expect.stringContaining(topic),
      outcomeUnknown: false,
    })
    expect(await client.admin.listTopics()).not.toContain(topic)
    const creating = clientFor(target.brokers).producer({ autoCreateTopics: true })
    expect((await creating.send({ topic, value: 'x' })).offset).toBe(0n)
  })
})
