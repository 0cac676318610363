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

describe('closing and idling', () => {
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
      await run(Promise.all([client.close(), client.close()]))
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
