import { describe, expect, test, vi } from 'vitest'
import { type Behaviour, unreliableNetwork } from '../cluster/testing/unreliable-network.ts'
import type { Client, ClientOptions } from '../index.ts'
import { virtualMock } from '../testing/virtual-mock.ts'

const record = { topic: 'orders', value: 'x' }

async function setUp(addresses?: Behaviour[], options: Partial<ClientOptions> = {}) {
  const { runtime, mock, newClient } = await virtualMock({
    topics: { orders: 1 },
    advertisedHost: 'kafka.test',
  })
  const { clock, transport } = runtime
  const network = unreliableNetwork(runtime, addresses)
  async function timeOf(work: Promise<unknown>): Promise<number> {
    const startedAt = clock.monotonic()
    await clock.run(work)
    return clock.monotonic() - startedAt
  }
  const client = newClient({ runtime: network.runtime, ...options })
  return { ...network, clock, transport, mock, client, timeOf }
}

const calls: Record<string, (client: Client) => () => Promise<unknown>> = {
  'a send': (client) => {
    const producer = client.producer()
    return () => producer.send(record)
  },
  'a transaction': (client) => {
    const producer = client.transactionalProducer({ transactionalId: 'tx' })
    return () => producer.transaction((tx) => tx.send(record))
  },
  'a list of topics': (client) => () => client.admin.listTopics(),
  "a look at a group's offsets": (client) => () => client.admin.committed('g'),
}

describe.each(Object.entries(calls))('when the network has forgotten its connections, %s', (_, prepare) => {
  async function afterFirstCall() {
    const world = await setUp(['works'], { metadataMaxAgeMs: 3_600_000 })
    const call = prepare(world.client)
    await world.clock.run(call())
    await world.clock.advance(2000)
    world.forgetConnections()
    return { ...world, call }
  }

  test('is not delayed after a quiet minute', async () => {
    const { clock, call, timeOf } = await afterFirstCall()
    await clock.advance(60_000)
    expect(await timeOf(call())).toBeLessThan(100)
  })

  test('is not delayed after a sleep that only the wall clock saw', async () => {
    const { clock, call, timeOf } = await afterFirstCall()
    const now = clock.now.bind(clock)
    vi.spyOn(clock, 'now').mockImplementation(() => now() + 600_000)
    expect(await timeOf(call())).toBeLessThan(100)
  })

  test('otherwise costs one time-out, however many connections it needs', async () => {
    const { call, timeOf } = await afterFirstCall()
    const tookMs = await timeOf(call())
    expect(tookMs).toBeGreaterThanOrEqual(30_000)
    expect(tookMs).toBeLessThan(31_000)
  })
})

test('a consumer reads and commits on after the network has forgotten its connections', async () => {
  const { client, clock, forgetConnections } = await setUp()
  const producer = client.producer()
  await clock.run(producer.send(record))
  const consumer = await clock.run(client.pullConsumer({ groupId: 'g', topics: ['orders'] }))
  const records = consumer[Symbol.asyncIterator]()
  await clock.run(records.next())
  forgetConnections()
  await clock.run(producer.send(record))
  let offset = 0n
  while (offset < 1n) offset = (await clock.run(records.next(), 120_000)).value.offset
  await clock.run(consumer.commitSync([{ topic: 'orders', partition: 0, nextOffset: offset + 1n }]))
  expect(await clock.run(client.admin.committed('g'))).toMatchObject([{ nextOffset: 2n }])
})

test('a connection in use is kept', async () => {
  const { client, clock, transport } = await setUp()
  const connect = vi.spyOn(transport, 'connect')
  for (let turn = 0; turn < 5; turn++) {
    await clock.run(client.admin.listTopics())
    await clock.advance(50_000)
  }
  expect(connect).toHaveBeenCalledTimes(1)
})

describe('a name with several addresses', () => {
  test.each([
    ['refuses', 100],
    ['hangs up', 100],
    ['drops packets', 1100],
    ['says nothing', 1100],
  ] as const)('is reached although the first %s', async (behaviour, limitMs) => {
    const { client, clock, mock, transport, timeOf } = await setUp([behaviour, 'works'])
    expect(await timeOf(client.producer().send(record))).toBeLessThan(limitMs)
    expect(mock.records('orders')).toHaveLength(1)
    await clock.run(client.close())
    await clock.advance(10)
    expect(transport.openChannels).toBe(0)
  })

  test('has every address tried within the connect time-out', async () => {
    const { client, timeOf } = await setUp([...Array(30).fill('drops packets'), 'works'])
    expect(await timeOf(client.admin.listTopics())).toBeLessThan(10_000)
  })

  test('is reached although two addresses stall after the handshake', async () => {
    const { client, clock } = await setUp(['stalls', 'stalls', 'works'], { requestTimeoutMs: 1000 })
    expect(await clock.run(client.admin.listTopics())).toEqual(['orders'])
  })

  test('fails with the most telling problem, and leaves nothing open', async () => {
    const { client, clock, transport } = await setUp(['refuses', 'hangs up'])
    await expect(clock.run(client.admin.listTopics())).rejects.toThrow('during the handshake')
    await clock.advance(10)
    expect(transport.openChannels).toBe(0)
  })
})
