import { type Clock, type KafkaError, seededRandom, sleep } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { createClient } from '../client.ts'
import { numbers, virtualCluster } from '../cluster/testing/virtual-cluster.ts'

const topic = 'orders'

describe('delivery', () => {
  test.each([1, 100_000])(
    'F2: unawaited sends and a lost response give every record once, in order (batches of %i bytes)',
    async (maxBatchBytes) => {
      const { client, mock, run, values } = await virtualCluster()
      const producer = client.producer({ maxBatchBytes })
      mock.fault({ api: 'Produce', times: 1 }, { disconnect: 'after-apply' })
      const receipts = await run(Promise.all(numbers(20).map((value) => producer.send({ topic, value }))))
      expect(receipts.map(({ offset }) => String(offset))).toEqual(numbers(20))
      expect(values()).toEqual(numbers(20))
      expect(producer.metrics().retries).toBeGreaterThan(0)
    },
  )

  test('a first batch that is turned away is not overtaken by the second', async () => {
    const { client, mock, run, values } = await virtualCluster()
    mock.fault({ api: 'Produce', times: 1 }, { error: 'NOT_LEADER_OR_FOLLOWER' })
    await run(client.producer({ maxBatchBytes: 1 }).sendMany(numbers(5).map((value) => ({ topic, value }))))
    expect(values()).toEqual(numbers(5))
  })

  test('a time-out says whether the record may have been stored, and the producer goes on', async () => {
    const { client, mock, run, failure, values } = await virtualCluster()
    const producer = client.producer({ deliveryTimeoutMs: 500 })
    const hold = mock.hold({ api: 'Produce' }, 'after-apply')
    const silent = await failure(producer.send({ topic, value: 'stored' }))
    expect(silent.error).toMatchObject({ code: 'TIMED_OUT', outcomeUnknown: true, topic, partition: 0 })
    expect(silent.tookMs).toBeLessThan(510)
    hold.release()
    await run(producer.send({ topic, value: 'next' }))
    mock.fault({ api: 'Produce', times: 1000 }, { error: 'NOT_ENOUGH_REPLICAS' })
    const { error } = await failure(producer.send({ topic, value: 'refused' }))
    expect(error).toMatchObject({
      outcomeUnknown: false,
      message: expect.stringContaining('min.insync.replicas'),
    })
    expect(values()).toEqual(['stored', 'next'])
  })

  test('a deleted topic fails its records within seconds, and a recreated one takes records again', async () => {
    const { client, run, failure, runtime, mock } = await virtualCluster()
    const producer = client.producer()
    await run(producer.send({ topic, value: 'old' }))
    const other = createClient({ brokers: mock.brokers, runtime })
    await run(other.admin.deleteTopics([topic]))
    const { error, tookMs } = await failure(producer.send({ topic, value: 'nowhere' }))
    expect(error.code).toBe('UNKNOWN_TOPIC_OR_PARTITION')
    expect(tookMs).toBeLessThan(5000)
    await run(other.admin.createTopics([{ topic }]).then(() => other.close()))
    expect((await run(producer.send({ topic, value: 'new' }))).offset).toBe(0n)
  })

  test.each(numbers(30).map(Number))(
    'under random faults, every receipt and error is true (seed %i)',
    async (seed) => {
      const { client, mock, run, clock } = await virtualCluster({ nodes: 3, topics: { orders: 2 } }, {}, seed)
      const random = seededRandom(seed)
      const pick = <T>(items: readonly T[]) => items[Math.floor(random.next() * items.length)] as T
      const errors = [
        'NOT_LEADER_OR_FOLLOWER',
        'REQUEST_TIMED_OUT',
        'POLICY_VIOLATION',
        'MESSAGE_TOO_LARGE',
        'INVALID_RECORD',
        'UNKNOWN_PRODUCER_ID',
      ] as const
      const faults = [
        { disconnect: 'after-apply' },
        { disconnect: 'before-apply' },
        { delayMs: 1500 },
        ...errors.map((error) => ({ error })),
      ] as const
      const producer = client.producer({ maxBatchBytes: 90, deliveryTimeoutMs: pick([300, 2000, 60_000]) })
      const sends: Promise<{ partition: number; offset: bigint } | KafkaError>[] = []
      async function load() {
        for (const value of numbers(150)) {
          sends.push(producer.send({ topic, key: value, value }).catch((error) => error))
          if (random.next() < 0.08) mock.fault({ api: 'Produce', times: pick([1, 1, 3]) }, pick(faults))
          if (random.next() < 0.01) {
            const node = mock.node(pick([1, 2, 3]))
            await node.stop()
            await sleep(clock, 50)
            await node.start()
          }
          if (random.next() < 0.3) await sleep(clock, pick([0.5, 5, 200]))
        }
      }
      await run(load())
      const fates = await run(Promise.all(sends))
      await clock.advance(10_000)

      const log = mock
        .records(topic)
        .map(({ partition, offset, value }) => ({ partition, offset, index: Number(String(value)) }))
      for (const [index, fate] of fates.entries()) {
        const copies = log.filter((record) => record.index === index)
        if ('code' in fate) expect(copies.length).toBeLessThanOrEqual(fate.outcomeUnknown ? 1 : 0)
        else expect(copies).toEqual([{ index, partition: fate.partition, offset: fate.offset }])
      }
      for (const partition of [0, 1]) {
        const order = log.filter((record) => record.partition === partition).map(({ index }) => index)
        expect(order).toEqual(order.toSorted((a, b) => a - b))
      }
      expect(log.length).toBeGreaterThan(0)
      expect(producer.metrics()).toMatchObject({ bufferedBytes: 0, waitingRecords: 0, requestsInFlight: 0 })
    },
  )
})

describe('a batch that is refused after a lost answer', () => {
  const tooLarge = { 'max.message.bytes': 2000 }
  const compacted = { 'cleanup.policy': 'compact' }

  test.each([
    ['a large record amid small ones', tooLarge, [20], 100_000],
    ['a large record first', tooLarge, [0], 100_000],
    ['a large record that travels alone, with batches behind it', tooLarge, [0], 1500],
    ['records without a key', compacted, [0, 7, 39], 100_000],
    ['records without a key, with batches behind them', compacted, [3], 1500],
  ])('loses only its bad records: %s', async (_, config, bad, maxBatchBytes) => {
    const { client, mock, run } = await virtualCluster({ topics: { orders: { partitions: 1, config } } })
    const producer = client.producer({ maxBatchBytes })
    await run(producer.send({ topic, key: 'warm', value: 'warm' }))
    mock.fault({ api: 'Produce', times: 1 }, { disconnect: 'before-apply' })
    const sends = numbers(40).map((n, index) => {
      const good = !bad.includes(index)
      return producer.send({
        topic,
        key: good ? n : null,
        value: n.padEnd(good ? 100 : 3000).slice(0, config === tooLarge ? 3000 : 100),
      })
    })
    const outcomes = await run(Promise.allSettled(sends))
    expect(outcomes.flatMap(({ status }, index) => (status === 'rejected' ? [index] : []))).toEqual(bad)
    const good = numbers(40).filter((_, index) => !bad.includes(index))
    expect(mock.records(topic).map(({ key }) => String(key))).toEqual(['warm', ...good])
    expect(producer.metrics().bufferedBytes).toBe(0)
  })

  test.each([1, 2])('is split without failing its transaction (transaction version %i)', async (version) => {
    const { client, mock, run, values } = await virtualCluster({
      topics: { orders: { partitions: 1, config: tooLarge } },
      config: { 'transaction.version': version },
    })
    const producer = client.transactionalProducer({ transactionalId: 't', maxBatchBytes: 3000 })
    const sent = numbers(100).map((n) => n.padEnd(100))
    await run(
      producer.transaction(async (tx) => {
        await tx.send({ topic, value: 'warm' })
        mock.fault({ api: 'Produce', times: 1 }, { disconnect: 'before-apply' })
        await tx.sendMany(sent.map((value) => ({ topic, value })))
      }),
    )
    expect(values()).toEqual(['warm', ...sent])
  })

  test.each([1, 2, 10])('is not stored twice if the lost answer was a yes (%i records)', async (count) => {
    const { client, mock, run, clock, values } = await virtualCluster()
    const producer = client.producer()
    await run(producer.send({ topic, value: 'warm' }))
    mock.fault({ api: 'Produce', times: 1 }, { disconnect: 'after-apply' })
    const sending = Promise.allSettled(numbers(count).map((value) => producer.send({ topic, value })))
    await clock.advance(10)
    // As when the topic's limit is lowered between the two attempts.
    mock.fault({ api: 'Produce', times: 1 }, { error: 'MESSAGE_TOO_LARGE' })
    expect(await run(sending)).toMatchObject(Array(count).fill({ reason: { outcomeUnknown: true } }))
    await run(producer.send({ topic, value: 'next' }))
    expect(values()).toEqual(['warm', ...numbers(count), 'next'])
  })
})

describe('what the producer knows of a topic', () => {
  test('with acks 0, a leader that has moved costs only the record that reveals it', async () => {
    const { client, mock, run, clock, values } = await virtualCluster({ nodes: 2 })
    const producer = client.producer({ acks: 0 })
    const send = (value) => run(producer.send({ topic, value }).then(() => sleep(clock, 20)))
    await send('first')
    const [{ partitions }] = await run(client.admin.describeTopics([topic]))
    await run(mock.moveLeader(topic, 0, 3 - partitions[0].leader))
    for (const value of numbers(5)) await send(value)
    expect(values()).toEqual(['first', '1', '2', '3', '4'])
  })

  test('a topic that comes back with fewer partitions takes every key again', async () => {
    const { client, mock, run } = await virtualCluster({ topics: { orders: 6 } })
    const producer = client.producer()
    const sendAll = () => producer.sendMany(numbers(12).map((key) => ({ topic, key, value: key })))
    await run(sendAll())
    await run(mock.deleteTopic(topic).then(() => mock.createTopic(topic, 2)))
    await expect(run(sendAll())).rejects.toMatchObject({ code: 'UNKNOWN_TOPIC_OR_PARTITION' })
    expect(new Set((await run(sendAll())).map(({ partition }) => partition))).toEqual(new Set([0, 1]))
  })

  test('a look-up that times out leaves later records their own time', async () => {
    const { client, mock, run, clock, values } = await virtualCluster()
    const producer = client.producer({ deliveryTimeoutMs: 1000 })
    const hold = mock.hold({ api: 'Metadata' }, 'before-apply')
    const early = producer.send({ topic, value: 'early' }).catch((error) => error)
    await clock.advance(900)
    const late = producer.send({ topic, value: 'late' })
    await clock.advance(200)
    hold.release()
    await run(late)
    expect(await early).toMatchObject({ code: 'TIMED_OUT', outcomeUnknown: false })
    expect(values()).toEqual(['late'])
  })
})

describe('closing and idling', () => {
  const election = [{ api: 'Produce' }, { error: 'NOT_LEADER_OR_FOLLOWER' }] as const

  test('close outlasts a fault for as long as the sends may take, in a commit too', async () => {
    const { client, mock, run, clock, values } = await virtualCluster()
    const tx = await run(client.transactionalProducer({ transactionalId: 't' }).begin())
    const fault = mock.fault(...election)
    clock.setTimer(50_000, () => fault.remove())
    void client.producer().send({ topic, value: 'plain' })
    void client.exchange({ type: 'fanout', bindings: [{ topic }] }).publish({ value: 'routed' })
    void tx.send({ topic, value: 'committed' })
    const commit = tx.commit()
    await run(client[Symbol.asyncDispose]())
    await commit
    expect(values().sort()).toEqual(['committed', 'plain', 'routed'])
  })

  test('close rejects when it could not flush, and counts the records', async () => {
    const { client, mock, failure } = await virtualCluster()
    mock.fault(...election)
    const producer = client.producer()
    for (const value of numbers(3)) producer.send({ topic, value }).catch(() => undefined)
    const { error, tookMs } = await failure(client.close())
    expect(error).toMatchObject({
      code: 'TIMED_OUT',
      message: expect.stringContaining('3 of its last records'),
    })
    expect(Math.round(tookMs / 1000)).toBe(60)
    await expect(client.close()).resolves.toBeUndefined()
  })

  test("a client's close reports the sends that failed while its consumers were closing", async () => {
    const { client, mock, run, clock, failure } = await virtualCluster()
    await run(client.pullConsumer({ groupId: 'g', topics: [topic], onRevoked: () => sleep(clock, 1000) }))
    mock.fault(...election)
    client
      .producer({ deliveryTimeoutMs: 100 })
      .send({ topic, value: 'x' })
      .catch(() => undefined)
    const { error, tookMs } = await failure(client.close())
    expect(error.code).toBe('TIMED_OUT')
    expect(tookMs).toBeGreaterThan(1000)
  })

  test('close rejects when the commit that it waited for fails', async () => {
    const { client, mock, run, failure } = await virtualCluster()
    const producer = client.transactionalProducer({ transactionalId: 't', deliveryTimeoutMs: 5000 })
    const tx = await run(producer.begin())
    mock.fault(...election)
    void tx.send({ topic, value: 'x' })
    tx.commit().catch(() => undefined)
    expect((await failure(producer.close())).error.message).toContain('The transaction was aborted')
  })

  test('close is not failed by an earlier failure, or by a record that was withdrawn', async () => {
    const { client, run, failure } = await virtualCluster()
    const producer = client.producer()
    await failure(producer.send({ topic: 'odrers', value: 'x' }))
    const controller = new AbortController()
    producer.send({ topic, value: 'x' }, { signal: controller.signal }).catch(() => undefined)
    controller.abort()
    await expect(run(producer.close())).resolves.toBeUndefined()
  })

  test('close flushes what lingers or waits, and refuses what comes later', async () => {
    const { client, run, values } = await virtualCluster()
    const producer = client.producer({ lingerMs: 30_000, maxBufferedBytes: 200 })
    const sending = producer.sendMany(numbers(100).map((value) => ({ topic, value })))
    await run(client.close())
    expect(await sending).toHaveLength(100)
    expect(values()).toEqual(numbers(100))
    await expect(producer.send({ topic, value: 'late' })).rejects.toMatchObject({ code: 'CLOSED' })
    expect(() => client.producer()).toThrow('closed')
  })

  test.each([
    ['ApiVersions', false],
    ['Metadata', false],
    ['InitProducerId', false],
    ['Produce', true],
    ['back-off', false],
  ] as const)(
    'F20: closing during %s is prompt, repeatable and leaves nothing',
    async (stage, outcomeUnknown) => {
      const { client, mock, run, clock, runtime } = await virtualCluster()
      if (stage === 'back-off') mock.fault({ api: 'Produce', times: 1000 }, { error: 'NOT_ENOUGH_REPLICAS' })
      else mock.hold({ api: stage }, 'before-apply')
      const sending = client
        .producer({ closeTimeoutMs: 100 })
        .send({ topic, value: 'x' })
        .catch((error) => error)
      await clock.advance(1000)
      const reason = { code: 'CLOSED', outcomeUnknown, message: expect.stringContaining('closeTimeoutMs') }
      expect(await run(Promise.allSettled([client.close(), client.close()]))).toMatchObject([
        { reason },
        { reason },
      ])
      expect(clock.monotonic()).toBeLessThan(1150)
      expect(await sending).toMatchObject({ code: 'CLOSED', outcomeUnknown })
      await clock.advance(5)
      expect(runtime.transport.openChannels).toBe(0)
      await run(mock.close())
      await clock.advance(5)
      expect(clock.pendingTimers).toBe(0)
    },
  )

  test('F21: an idle producer sets no timer until its metadata is old', async () => {
    const { mock, runtime, clock, run } = await virtualCluster()
    let timers = 0
    const counting: Clock = {
      now: () => clock.now(),
      monotonic: () => clock.monotonic(),
      defer: (callback) => counting.setTimer(0, callback),
      setTimer(delayMs, callback) {
        timers++
        return clock.setTimer(delayMs, callback)
      },
    }
    const client = createClient({ brokers: mock.brokers, runtime: { ...runtime, clock: counting } })
    await run(client.producer().send({ topic, value: 'x' }))
    await clock.advance(10)
    timers = 0
    await clock.advance(10_000)
    expect(timers).toBe(0)
    await clock.advance(25_000)
    expect(timers).toBe(2)
    await run(client.close())
  })
})
