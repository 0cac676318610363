import { describe, expect, test } from 'vitest'
import { virtualCluster } from '../cluster/testing/virtual-cluster.ts'

const topic = 'orders'

describe.each([1, 2])('transaction version %i', (version) => {
  async function setUp(options = {}) {
    const world = await virtualCluster(
      { config: { 'transaction.version': version } },
      { retryTimeoutMs: 2000 },
    )
    const producer = world.client.transactionalProducer({ transactionalId: 'tx', ...options })
    const write = (value: string) => producer.transaction((tx) => tx.send({ topic, value }))
    async function visible() {
      const consumer = await world.client.pullConsumer({
        groupId: 'reader',
        topics: [topic],
        autoCommit: false,
      })
      const records = await consumer.poll({ timeoutMs: 1000 })
      await consumer.close()
      return records.map(({ value }) => String(value))
    }
    return { ...world, producer, write, visible: () => world.run(visible()) }
  }

  test.each(['InitProducerId', 'Produce', 'TxnOffsetCommit', 'EndTxn'] as const)(
    'a lost %s response changes nothing',
    async (api) => {
      const { producer, mock, run, write, visible } = await setUp()
      mock.fault({ api, times: 1 }, { disconnect: 'after-apply' })
      await run(
        producer.transaction(async (tx) => {
          await tx.send({ topic, value: 'a' })
          await tx.sendOffsets('g', [{ topic, partition: 0, nextOffset: 1n }])
        }),
      )
      await run(write('b'))
      expect(await visible()).toEqual(['a', 'b'])
      expect(mock.group('g').committed(topic, 0)).toBe(1n)
    },
  )

  test('concurrent transactions run in call order', async () => {
    const { run, write, visible } = await setUp()
    await run(Promise.all(['a', 'b', 'c'].map(write)))
    expect(await visible()).toEqual(['a', 'b', 'c'])
  })

  test('a commit with no answer is reported as unknown, and settled before the next transaction', async () => {
    const { mock, run, failure, write, visible } = await setUp()
    const hold = mock.hold({ api: 'EndTxn' }, 'after-apply')
    expect((await failure(write('a'))).error.outcomeUnknown).toBe(true)
    hold.release()
    await run(write('b'))
    expect(await visible()).toEqual(['a', 'b'])
  })

  test('a send that times out aborts its transaction, and the next one works', async () => {
    const { mock, run, failure, write, visible } = await setUp({ deliveryTimeoutMs: 500 })
    await run(write('a'))
    mock.fault({ api: 'Produce', times: 1 }, { delayMs: 1500 })
    expect((await failure(write('late'))).error.code).toBe('TIMED_OUT')
    await run(write('b'))
    await run(write('c'))
    expect(await visible()).toEqual(['a', 'b', 'c'])
  })

  test('a transaction that outlives its time-out fences the producer', async () => {
    const { producer, run, clock, failure, visible } = await setUp({ transactionTimeoutMs: 1000 })
    const tx = await run(producer.begin())
    await run(tx.send({ topic, value: 'slow' }))
    await clock.advance(15_000)
    expect((await failure(tx.commit())).error).toMatchObject({
      code: 'PRODUCER_FENCED',
      message: expect.stringContaining('transactionTimeoutMs'),
    })
    expect(await visible()).toEqual([])
  })

  test('a producer whose transactional id expired is told so, and not of a takeover', async () => {
    const config = { 'transaction.version': version, 'transactional.id.expiration.ms': 60_000 }
    const { client, run, clock, failure } = await virtualCluster({ config })
    const producer = client.transactionalProducer({ transactionalId: 'tx' })
    const write = () => producer.transaction((tx) => tx.send({ topic, value: 'x' }))
    await run(write())
    await clock.advance(2 * 3_600_000)
    for (const { error } of [await failure(write()), await failure(write())]) {
      expect(error.code).toBe('PRODUCER_FENCED')
      expect(error.message).toContain('transactional.id.expiration.ms')
      expect(error.message).not.toContain('newer')
    }
  })

  test('closing aborts an open transaction, whose work then fails', async () => {
    const { producer, client, run, failure, visible } = await setUp()
    const interrupted = producer.transaction(async (tx) => {
      await tx.send({ topic, value: 'open' })
      await producer.close()
    })
    expect((await failure(interrupted)).error.message).toContain('aborted')
    await run(client.producer().send({ topic, value: 'plain' }))
    expect(await visible()).toEqual(['plain'])
  })

  test('a finished transaction takes nothing more, and a nested one fails', async () => {
    const { producer, run, failure, write } = await setUp({ transactionTimeoutMs: 1000 })
    const finished = await run(producer.transaction((tx) => tx))
    await expect(finished.send({ topic, value: 'x' })).rejects.toThrow('committed')
    await expect(finished.abort()).rejects.toThrow('committed')
    expect((await failure(producer.transaction(() => write('inner')))).error.message).toContain(
      'cannot be nested',
    )
  })

  test('offsets of a partition that the consumer does not own abort the transaction', async () => {
    const { producer, client, run, failure } = await setUp()
    const consumer = await run(client.pullConsumer({ groupId: 'g', topics: [topic], autoCommit: false }))
    const stray = producer.transaction(
      (tx) => void tx.sendOffsets(consumer, [{ topic, partition: 1, nextOffset: 1n }]),
    )
    expect((await failure(stray)).error).toMatchObject({ code: 'ILLEGAL_GENERATION', partition: 1 })
  })
})
