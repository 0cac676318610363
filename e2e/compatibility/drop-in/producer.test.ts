import { setTimeout as sleep } from 'node:timers/promises'
import * as dropIn from '@tidemark/kafkajs'
import { expect, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { describeBoth, payloads, setUp } from './fixture.ts'

const values = (mock, topic) => mock.records(topic).map(({ value }) => String(value))

describeBoth('producing', (library) => {
  test('sendBatch merges topics and reports the first offset of each partition', async () => {
    const { mock, kafka, open } = await setUp(library, { topics: { t: 2, u: 1 } })
    const producer = await open(kafka.producer())
    await producer.send({ topic: 't', messages: [{ partition: 1, value: 'a' }] })
    const receipts = await producer.sendBatch({
      topicMessages: [
        { topic: 't', messages: [{ partition: 1, value: 'b' }] },
        { topic: 'u', messages: [{ value: 'x', headers: { list: ['1', Buffer.from('2')] } }] },
        { topic: 't', messages: [{ partition: 1, value: 'c' }] },
      ],
    })
    expect(receipts).toMatchObject([
      { topicName: 't', partition: 1, errorCode: 0, baseOffset: '1', logAppendTime: '-1' },
      { topicName: 'u', partition: 0, errorCode: 0, baseOffset: '0', logAppendTime: '-1' },
    ])
    expect(values(mock, 't')).toEqual(['a', 'b', 'c'])
    expect(mock.records('u')[0].headers.map(({ key, value }) => `${key}=${value}`)).toEqual([
      'list=1',
      'list=2',
    ])
  })

  test('acks 0 and an empty send report nothing', async () => {
    const { mock, kafka, open } = await setUp(library)
    const producer = await open(kafka.producer())
    expect(await producer.send({ topic: 't', messages: [] })).toEqual([])
    expect(await producer.send({ topic: 't', acks: 0, messages: [{ value: 'a' }] })).toEqual([])
    await eventually(() => expect(values(mock, 't')).toEqual(['a']))
  })

  test('messages without a key take turns, and a custom partitioner sees the message', async () => {
    const { mock, kafka, open } = await setUp(library, { topics: { t: 2, u: 3 } })
    await (await open(kafka.producer())).send({ topic: 't', messages: Array(6).fill({ value: 'a' }) })
    expect(
      mock
        .records('t')
        .map(({ partition }) => partition)
        .sort(),
    ).toEqual([0, 0, 0, 1, 1, 1])

    const calls = []
    const createPartitioner = () => (call) => calls.push(call) && 2
    const message = { key: 'k', value: 'v', headers: { tenant: 'north' } }
    await (await open(kafka.producer({ createPartitioner }))).send({ topic: 'u', messages: [message] })
    const partitionMetadata = [0, 1, 2].map((partitionId) => ({
      partitionId,
      leader: 1,
      replicas: [1],
      isr: [1],
      partitionErrorCode: 0,
    }))
    expect(calls).toMatchObject([{ topic: 'u', message, partitionMetadata }])
    expect(mock.records('u')).toMatchObject([{ partition: 2 }])
  })

  test('a missing topic is created, unless that is switched off', async () => {
    const { mock, kafka, open } = await setUp(library)
    const messages = [{ value: 'a' }]
    await (await open(kafka.producer())).send({ topic: 'new', messages })
    expect(values(mock, 'new')).toEqual(['a'])
    const strict = await open(kafka.producer({ allowAutoTopicCreation: false }))
    await expect(strict.send({ topic: 'typo', messages })).rejects.toMatchObject({
      name: 'KafkaJSNumberOfRetriesExceeded',
      cause: { type: 'UNKNOWN_TOPIC_OR_PARTITION', code: 3 },
    })
  })

  test('it sends only while connected, and reports connections and requests', async () => {
    const { mock, kafka, open } = await setUp(library, {}, { clientId: 'shop' })
    const producer = kafka.producer()
    const { CONNECT, DISCONNECT, REQUEST } = producer.events
    const [connects, disconnects, requests] = [CONNECT, DISCONNECT, REQUEST].map((name) =>
      payloads(producer, name),
    )
    const send = () => producer.send({ topic: 't', messages: [{ value: 'a' }] })
    await expect(send()).rejects.toThrow('The producer is disconnected')
    await (await open(producer)).disconnect()
    await expect(send()).rejects.toThrow('The producer is disconnected')
    // In kafkajs, the end of the old socket would close the new connection.
    await sleep(200)
    await producer.connect()
    await send()
    expect([connects.length, disconnects.length]).toEqual([2, 1])
    const numbers = [
      'apiVersion',
      'correlationId',
      'createdAt',
      'sentAt',
      'pendingDuration',
      'duration',
      'size',
    ]
    expect(requests.filter(({ apiKey }) => apiKey === 0)).toEqual([
      {
        apiKey: 0,
        apiName: 'Produce',
        broker: mock.brokers[0],
        clientId: 'shop',
        ...Object.fromEntries(numbers.map((name) => [name, expect.any(Number)])),
      },
    ])
  })

  test('an unanswered request is a REQUEST_TIMEOUT event, and is tried again', async () => {
    const { mock, kafka, open } = await setUp(
      library,
      {},
      { requestTimeout: 1000, retry: { initialRetryTime: 50, retries: 8 } },
    )
    const producer = await open(kafka.producer())
    const timeouts = payloads(producer, producer.events.REQUEST_TIMEOUT)
    const hold = mock.hold({ api: 'Produce', times: 1 }, 'before-apply')
    const sent = producer.send({ topic: 't', messages: [{ value: 'a' }] })
    await eventually(() => expect(timeouts.map(({ apiName }) => apiName)).toContain('Produce'))
    hold.release()
    expect(await sent).toHaveLength(1)
  })

  test('bad sends throw KafkaJSNonRetriableError', async () => {
    const { kafka, open } = await setUp(library)
    const producer = await open(kafka.producer({ idempotent: true }))
    const refused = (call) => expect(call).rejects.toBeInstanceOf(library.KafkaJSNonRetriableError)
    await refused(producer.send({ messages: [] }))
    await refused(producer.send({ topic: 't' }))
    await refused(producer.send({ topic: 't', messages: [{ key: 'k' }] }))
    await refused(producer.send({ topic: 't', acks: 1, messages: [{ value: 'a' }] }))
    await refused(producer.transaction())
  })

  test('transactions go one at a time, and an ended one refuses use', async () => {
    const { kafka, open } = await setUp(library)
    const producer = await open(
      kafka.producer({ transactionalId: 'x', idempotent: true, maxInFlightRequests: 1 }),
    )
    for (const outcome of ['abort', 'commit']) {
      const transaction = await producer.transaction()
      const send = () => transaction.send({ topic: 't', messages: [{ value: outcome }] })
      await expect(producer.transaction()).rejects.toThrow('already an ongoing transaction')
      await send()
      expect(transaction.isActive()).toBe(true)
      await transaction[outcome]()
      expect(transaction.isActive()).toBe(false)
      await expect(send()).rejects.toThrow('Cannot continue to use transaction once ended')
    }
  })

  test("a transaction's offsets stop counting as uncommitted", async () => {
    const { kafka, open, append, consumer, committed } = await setUp(library, { topics: { t: 1, out: 1 } })
    await append('ab')
    const producer = await open(
      kafka.producer({ transactionalId: 'x', idempotent: true, maxInFlightRequests: 1 }),
    )
    const left = []
    await (await consumer()).run({
      autoCommit: false,
      async eachBatch({ batch, resolveOffset, uncommittedOffsets }) {
        const transaction = await producer.transaction()
        await transaction.send({ topic: 'out', messages: batch.messages.map(({ value }) => ({ value })) })
        resolveOffset(batch.lastOffset())
        await transaction.sendOffsets({ consumerGroupId: 'g', ...uncommittedOffsets() })
        await transaction.commit()
        left.push(uncommittedOffsets())
      },
    })
    await eventually(() => expect([left, committed()]).toEqual([[{ topics: [] }], 2n]))
  })
})

test('the drop-in stores a message as it was at the call, on the first send and on later ones', async () => {
  const { mock, kafka, open } = await setUp(dropIn, { topics: { t: 1 } })
  const producer = await open(kafka.producer())
  const bytes = Buffer.alloc(1)
  const message = { key: bytes, value: bytes, headers: { h: [bytes] } }
  const sendAll = () =>
    Promise.all(
      [...'abc'].map((letter) => bytes.fill(letter) && producer.send({ topic: 't', messages: [message] })),
    )
  await sendAll()
  await sendAll()
  const stored = mock.records('t').map(({ key, value, headers }) => `${key}${value}${headers[0].value}`)
  expect(stored).toEqual(['aaa', 'bbb', 'ccc', 'aaa', 'bbb', 'ccc'])
})

test('the drop-in sends on a message that has no time', async () => {
  const { mock, kafka, open } = await setUp(dropIn)
  await (await open(kafka.producer())).send({ topic: 't', messages: [{ value: 'a', timestamp: '-1' }] })
  expect(mock.records('t')).toMatchObject([{ timestampMs: -1 }])
})

test('the drop-in learns from one failure that a topic has come back with fewer partitions', async () => {
  const { mock, kafka, open } = await setUp(dropIn, { topics: { t: 6 } })
  const producer = await open(kafka.producer())
  const send = () => producer.send({ topic: 't', messages: Array(6).fill({ value: 'a' }) })
  await send()
  await mock.deleteTopic('t')
  await mock.createTopic('t', 2)
  await expect(send()).rejects.toMatchObject({ type: 'UNKNOWN_TOPIC_OR_PARTITION' })
  expect((await send()).map(({ partition }) => partition).sort()).toEqual([0, 1])
})
