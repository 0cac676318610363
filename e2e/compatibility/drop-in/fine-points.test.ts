import net from 'node:net'
import { expect, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { describeBoth, payloads, setUp } from './fixture.ts'

describeBoth('fine points', (library) => {
  test('socketFactory opens every connection, also to a name that only it knows', async () => {
    const calls = []
    const socketFactory = ({ host, port, ssl, onConnect }) => {
      calls.push({ host, ssl })
      return net.connect({ host: '127.0.0.1', port }, onConnect)
    }
    let brokers = []
    const { mock, kafka, open, consumer } = await setUp(
      library,
      {},
      { socketFactory, brokers: () => brokers },
    )
    brokers = mock.brokers.map((address) => address.replace('127.0.0.1', 'behind-a-proxy.invalid'))
    const large = 'x'.repeat(500_000)
    await (await open(kafka.producer())).send({ topic: 't', messages: [{ value: large }] })
    const values = []
    await (await consumer()).run({
      eachMessage: async ({ message }) => void values.push(String(message.value)),
    })
    await eventually(() => expect(values).toEqual([large]))
    expect(calls[0]).toEqual({ host: 'behind-a-proxy.invalid', ssl: null })
    expect(calls.length).toBeGreaterThanOrEqual(mock.node(1).connections)
  })

  test("a socketFactory's failure is a connection error", async () => {
    const socketFactory = () => new net.Socket().destroy(new Error('The proxy says no'))
    const { kafka } = await setUp(library, {}, { socketFactory })
    await expect(kafka.admin().connect()).rejects.toThrow('The proxy says no')
  })

  test("a send's result has the broker's time and the log's start", async () => {
    const topics = { t: { config: { 'message.timestamp.type': 'LogAppendTime' } } }
    const { mock, kafka, open, append } = await setUp(library, { topics })
    await append('abc')
    await mock.deleteRecords('t', 0, 2n)
    const producer = await open(kafka.producer())
    const send = () => producer.send({ topic: 't', messages: [{ value: 'd' }, { value: 'e' }] })
    for (const [result] of await Promise.all([send(), send()])) {
      const record = mock.records('t').find(({ offset }) => String(offset) === result.baseOffset)
      expect(result).toMatchObject({ logStartOffset: '2', logAppendTime: String(record.timestampMs) })
    }
  })

  test('batches span their markers, and aborted records alone have batch events too', async () => {
    const { mock, kafka, open, consumer, committed } = await setUp(library, { topics: { t: 1 } })
    const producer = await open(
      kafka.producer({ transactionalId: 'w', idempotent: true, maxInFlightRequests: 1 }),
    )
    const write = async (end) => {
      const transaction = await producer.transaction()
      await transaction.send({ topic: 't', messages: [{ value: 'a' }, { value: 'b' }] })
      await transaction[end]()
    }
    await write('commit')
    await eventually(() => expect(mock.topic('t').partitions[0].lastStableOffset).toBe(3n))
    const member = await consumer()
    const [starts, ends] = [member.events.START_BATCH_PROCESS, member.events.END_BATCH_PROCESS].map((name) =>
      payloads(member, name),
    )
    const seen = []
    await member.run({
      eachBatchAutoResolve: false,
      async eachBatch({ batch, resolveOffset, uncommittedOffsets }) {
        resolveOffset(batch.lastOffset())
        seen.push(batch.offsetLag(), uncommittedOffsets())
      },
    })
    await eventually(() => expect(committed()).toBe(3n))
    await write('abort')
    await eventually(() => expect(ends).toHaveLength(2))
    expect(seen).toEqual(['0', { topics: [{ topic: 't', partitions: [{ partition: '0', offset: '3' }] }] }])
    const place = { topic: 't', partition: 0, offsetLag: '0', offsetLagLow: '2' }
    expect(starts).toEqual([
      { ...place, batchSize: 2, firstOffset: '0', lastOffset: '2', highWatermark: '3' },
      { ...place, batchSize: 0, firstOffset: '3', lastOffset: '5', highWatermark: '6' },
    ])
  })
})
