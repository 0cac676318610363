import { sleep } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { createClient } from '../client.ts'
import { numbers, virtualCluster } from '../cluster/testing/virtual-cluster.ts'
import { jsonSerde } from '../serde/formats.ts'

const topic = 'orders'
const records = (count: number) => numbers(count).map((value) => ({ topic, value }))

describe('batching', () => {
  test('sends of one turn share a batch, and a lone send waits for nothing', async () => {
    const { client, run, clock } = await virtualCluster()
    const producer = client.producer()
    await run(Promise.all(records(100).map((record) => producer.send(record))))
    expect(producer.metrics()).toMatchObject({ batchesSent: 1, recordsSent: 100 })
    const before = clock.monotonic()
    await run(producer.send({ topic, value: 'x' }))
    expect(clock.monotonic() - before).toBeLessThan(2.5)
  })

  test('a batch lingers until its time or a flush', async () => {
    const { client, run, clock, values } = await virtualCluster()
    const producer = client.producer({ lingerMs: 5000 })
    void producer.send({ topic, value: 'a' })
    await clock.advance(4900)
    expect(values()).toEqual([])
    await clock.advance(200)
    void producer.send({ topic, value: 'b' })
    await run(producer.flush())
    expect(values()).toEqual(['a', 'b'])
    expect(clock.monotonic()).toBeLessThan(5200)
  })

  test('flush does not wait for later sends', async () => {
    const { client, run } = await virtualCluster()
    const producer = client.producer()
    let flushed = false
    const keepBusy = async () => {
      while (!flushed) await producer.send({ topic, value: 'x' })
    }
    const busy = [keepBusy(), producer.send({ topic, value: 'y' }).then(keepBusy)]
    await run(producer.flush())
    flushed = true
    await run(Promise.all(busy))
    expect(producer.metrics().recordsSent).toBeLessThan(10)
  })

  test('records without a key spread evenly', async () => {
    const { client, run } = await virtualCluster({ topics: { orders: 4 } })
    const producer = client.producer()
    const partitions = []
    for (const record of records(8)) partitions.push((await run(producer.send(record))).partition)
    expect(partitions.sort()).toEqual([0, 0, 1, 1, 2, 2, 3, 3])
    const bulk = await run(producer.sendMany(numbers(128).map(() => ({ topic, value: 'x'.repeat(1024) }))))
    expect(bulk.filter(({ partition }) => partition === 0)).toHaveLength(32)
  })
})

describe('back-pressure', () => {
  test('a stalled broker leaves the buffer at its limit, and order survives', async () => {
    const { client, mock, run, clock, values } = await virtualCluster()
    const producer = client.producer({ maxBufferedBytes: 1000, maxBatchBytes: 300 })
    const hold = mock.hold({ api: 'Produce' }, 'before-apply')
    const sending = Promise.all([producer.sendMany(records(500)), producer.send({ topic, value: '500' })])
    await clock.advance(1000)
    expect(producer.metrics().bufferedBytes).toBeLessThan(1100)
    expect(producer.metrics().waitingRecords).toBeGreaterThan(400)
    hold.release()
    await run(sending)
    expect(values()).toEqual(numbers(501))
  })

  test("whenFull: 'reject' refuses what does not fit", async () => {
    const { client, run, values } = await virtualCluster()
    const producer = client.producer({ maxBufferedBytes: 200, whenFull: 'reject' })
    const outcomes = await run(Promise.allSettled(records(50).map((record) => producer.send(record))))
    expect(outcomes.at(-1)).toMatchObject({ reason: { code: 'LIMIT_EXCEEDED', outcomeUnknown: false } })
    expect(values()).toEqual(numbers(outcomes.filter(({ status }) => status === 'fulfilled').length))
    expect(values()).not.toEqual([])
  })

  test('a caller that never awaits is refused at maxWaitingBytes, and served again once it has waited', async () => {
    const { client, run, values } = await virtualCluster()
    const producer = client.producer({ maxBufferedBytes: 200, maxWaitingBytes: 10_000 })
    const outcomes = await run(Promise.allSettled(records(100).map((record) => producer.send(record))))
    const taken = outcomes.filter(({ status }) => status === 'fulfilled').length
    expect(taken).toBe(34)
    expect(outcomes.at(-1)).toMatchObject({ reason: { code: 'LIMIT_EXCEEDED', outcomeUnknown: false } })
    // One call is taken whole or not at all.
    await run(producer.sendMany(records(100).slice(taken)))
    expect(values()).toEqual(numbers(100))
  })

  test('a missing topic fails within seconds and holds up no other', async () => {
    const { client, clock, failure, values } = await virtualCluster()
    const producer = client.producer()
    const typo = failure(producer.send({ topic: 'odrers', value: 'x' }))
    const sentAt = producer.send({ topic, value: 'y' }).then(() => clock.monotonic())
    const { error, tookMs } = await typo
    expect(error).toMatchObject({ code: 'UNKNOWN_TOPIC_OR_PARTITION', topic: 'odrers' })
    expect(tookMs).toBeLessThan(5000)
    expect(await sentAt).toBeLessThan(100)
    expect(values()).toEqual(['y'])
  })

  test('an aborted send that still waits is never sent', async () => {
    const { client, run, failure, values } = await virtualCluster()
    const producer = client.producer()
    const controller = new AbortController()
    const sending = producer.send({ topic, value: 'a' }, { signal: controller.signal })
    controller.abort()
    expect((await failure(sending)).error.code).toBe('ABORTED')
    await run(producer.send({ topic, value: 'b' }))
    expect(values()).toEqual(['b'])
  })
})

describe('input', () => {
  test.each([
    [null, 'a record is an object'],
    [{ value: 'x' }, '"topic" is undefined'],
    [{ topic, messages: [] }, '"value" must be'],
    [{ topic, value: { secret: 1 } }, 'not an Object; convert it'],
    [{ topic, value: new Uint16Array(1) }, 'not a Uint16Array'],
    [{ topic, value: 'x', key: 17 }, '"key" must be'],
    [{ topic, value: 'x', partition: -1 }, '"partition"'],
    [{ topic, value: 'x', partition: 1 }, 'only partitions 0 to 0'],
    [{ topic, value: 'x', timestampMs: 1.5 }, '"timestampMs"'],
    [{ topic, value: 'x', timestamp: 5 }, 'the field is "timestampMs"'],
    [{ topic, value: 'x', headers: { a: 1 } }, "a header's value"],
    [{ topic, value: 'x', headers: new Map() }, 'not a Map'],
    [{ topic, value: 'x', headers: [['a', 'b']] }, 'each header'],
    [{ topic: 'no spaces', value: 'x' }, 'is not legal'],
    [{ topic, value: '€'.repeat(400) }, '1200 bytes'],
  ])('%j is refused, and the next record is sent', async (record, problem) => {
    const { client, run, failure, values } = await virtualCluster()
    const producer = client.producer({ maxBufferedBytes: 1000 })
    const { error } = await failure(producer.send(record as never))
    expect(error).toMatchObject({ message: expect.stringContaining(problem), outcomeUnknown: false })
    await run(producer.send({ topic, value: 'next' }))
    expect(values()).toEqual(['next'])
  })

  test('one malformed record keeps a whole sendMany from being sent', async () => {
    const { client, run, failure, values } = await virtualCluster()
    const producer = client.producer()
    const { error } = await failure(producer.sendMany([...records(2), { topic, value: 3 as never }]))
    expect(error.message).toContain('index 2')
    expect(await run(producer.sendMany([]))).toEqual([])
    await run(producer.close())
    expect(values()).toEqual([])
  })

  test('unknown and contradictory options throw at once', async () => {
    const { client } = await virtualCluster()
    expect(() => client.producer({ linger: 5 } as never)).toThrow('"linger" is not known')
    expect(() => client.producer({ acks: 1, idempotent: true })).toThrow('"idempotent" needs')
    expect(() => client.producer({ lingerMs: 10, deliveryTimeoutMs: 10 })).toThrow('"lingerMs"')
  })

  test('a record object may be reused, and a partition that was just added is found', async () => {
    const { client, run, values, runtime, mock } = await virtualCluster()
    const producer = client.producer()
    const record = { topic, value: '' }
    await run(Promise.all(numbers(3).map((value) => producer.send(Object.assign(record, { value })))))
    expect(values()).toEqual(numbers(3))
    const other = createClient({ brokers: mock.brokers, runtime })
    await run(other.admin.createPartitions([{ topic, partitions: 2 }]).then(() => other.close()))
    expect(await run(producer.send({ topic, partition: 1, value: 'x' }))).toEqual({
      topic,
      partition: 1,
      offset: 0n,
    })
  })

  test('a partitioner that misbehaves fails only that record', async () => {
    const { client, run } = await virtualCluster({ topics: { orders: 3 } })
    const producer = client.producer({ partitioner: ({ value }) => JSON.parse(String(value)) })
    const outcomes = await run(
      Promise.allSettled(['3', '{', '2'].map((value) => producer.send({ topic, value }))),
    )
    expect(outcomes).toMatchObject([
      { reason: { message: expect.stringContaining('returned 3') } },
      { reason: { message: expect.stringContaining('partitioner threw') } },
      { value: { partition: 2 } },
    ])
  })

  test('serializers skip nulls, and a slow or failing one does not disturb the order', async () => {
    const { client, run, clock, mock } = await virtualCluster()
    const serialize = (delayMs: number) => {
      if (delayMs < 0) return Promise.reject(new Error('negative'))
      return delayMs === 0 ? '0' : sleep(clock, delayMs).then(() => String(delayMs))
    }
    const producer = client.producer({ key: jsonSerde<{ id: number }>(), value: { serialize } })
    const sends = [500, -1, 0, 100, null].map((value) => producer.send({ topic, key: { id: 1 }, value }))
    const outcomes = await run(Promise.allSettled(sends))
    expect(outcomes[1]).toMatchObject({ reason: { message: expect.stringContaining('negative') } })
    expect(mock.records(topic).map(({ key, value }) => `${key} ${value}`)).toEqual(
      ['500', '0', '100', 'null'].map((value) => `{"id":1} ${value}`),
    )
  })
})
