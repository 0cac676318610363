import { startMockCluster } from '@tidemark/mock-broker'
import { KafkaError, silentLogger, virtualRuntime } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { createClient } from '../client.ts'
import { Cluster } from './cluster.ts'
import { virtualCluster } from './testing/virtual-cluster.ts'

describe('finding the cluster', () => {
  test('unreachable brokers are all named within seconds, to sends and admin calls alike', async () => {
    const { client, failure } = await virtualCluster({}, { brokers: '127.0.0.1:1,127.0.0.1:2' })
    for (const call of [
      () => client.producer().send({ topic: 'orders', value: 'x' }),
      () => client.admin.listTopics(),
      () => client.admin.committed('g'),
    ]) {
      const { error, tookMs } = await failure(call())
      expect(error).toMatchObject({ code: 'CONNECTION_FAILED', retriable: true, outcomeUnknown: false })
      for (const port of [1, 2])
        expect(error.message).toContain(`127.0.0.1:${port}: the connection was refused`)
      expect(tookMs).toBeLessThan(5000)
    }
  })

  test('a silent broker delays the next by a second', async () => {
    const { client, mock, run, clock } = await virtualCluster({ nodes: 2 })
    await run(client.admin.listTopics())
    mock.fault({ api: 'Metadata', times: 1 }, { delayMs: 20_000 })
    expect(await run(client.admin.listTopics())).toEqual(['orders'])
    expect(clock.monotonic()).toBeGreaterThan(1000)
    expect(clock.monotonic()).toBeLessThan(1100)
  })

  test('when every known broker is gone, the client bootstraps again', async () => {
    let brokers: readonly string[] = []
    const { client, mock, run, runtime } = await virtualCluster({}, { brokers: async () => brokers })
    brokers = mock.brokers
    const producer = client.producer()
    await run(producer.send({ topic: 'orders', value: 'before' }))
    await run(mock.close())
    const moved = await run(startMockCluster({ runtime, topics: { orders: 1 } }))
    brokers = moved.brokers
    await run(producer.send({ topic: 'orders', value: 'after' }))
    expect(moved.records('orders').map(({ value }) => String(value))).toEqual(['after'])
    await run(moved.close())
  })

  test('a "brokers" function that hangs holds up one call, and the addresses from last time serve on', async () => {
    const lists: string[][] = []
    const brokers = () => lists.pop() ?? new Promise<string[]>(() => undefined)
    const { client, mock, run, clock } = await virtualCluster({}, { brokers })
    lists.push([...mock.brokers])
    await run(client.admin.listTopics())
    mock.fault({ api: 'Metadata', times: 1 }, { disconnect: 'before-apply' })
    expect(await run(client.admin.listTopics())).toEqual(['orders'])
    await run(client.admin.listTopics())
    expect(clock.monotonic()).toBeGreaterThan(30_000)
    expect(clock.monotonic()).toBeLessThan(31_000)
  })

  test('a broker that sends the client elsewhere is passed over', async () => {
    const { client, mock, run } = await virtualCluster({ nodes: 2 })
    const fault = mock.fault({ api: 'Metadata', times: 1 }, { error: 'REBOOTSTRAP_REQUIRED' })
    expect(await run(client.admin.listTopics())).toEqual(['orders'])
    expect(fault.hits).toBe(1)
  })

  test("a broker's address that passes to another cluster does not take the client along", async () => {
    let brokers: readonly string[] = []
    const { client, mock, run, runtime } = await virtualCluster(
      { nodes: 2, port: 9001 },
      { brokers: () => [...brokers] },
    )
    brokers = [mock.brokers[0] as string]
    await run(client.admin.listTopics())
    // This makes the second broker the one that answered last.
    mock.fault({ api: 'Metadata', times: 1 }, { disconnect: 'before-apply' })
    await run(client.admin.listTopics())
    await run(mock.node(2).stop())
    const stranger = await run(startMockCluster({ runtime, port: 9002, topics: { theirs: 1 } }))
    expect(await run(client.admin.listTopics())).toEqual(['orders'])
    await run(stranger.close())
  })

  test('refreshes are merged, and watchers hear only of changes', async () => {
    const { client, mock, run, runtime, clock } = await virtualCluster({ topics: { a: 1, b: 1 } })
    const cluster = new Cluster({ brokers: mock.brokers, runtime, metadataMaxAgeMs: 1000 })
    const changes: (readonly string[])[] = []
    cluster.watch(
      () => 'all',
      (topics) => changes.push(topics),
    )
    await run(Promise.all([cluster.refresh(['a']), cluster.refresh(['b'])]))
    await run(client.admin.createPartitions([{ topic: 'b', partitions: 2 }]))
    await clock.advance(3000)
    await run(client.admin.deleteTopics(['a']))
    await clock.advance(3000)
    expect(changes).toEqual([['a', 'b'], ['b'], ['a']])
    await run(cluster.close())
  })
})

describe('without a broker', () => {
  function setUp() {
    const runtime = virtualRuntime()
    return {
      clock: runtime.clock,
      cluster: new Cluster({ brokers: '127.0.0.1:1', runtime, logger: silentLogger }),
    }
  }

  test('a retry that runs out keeps the last code, and that an attempt may have taken effect', async () => {
    const { clock, cluster } = setUp()
    let attempts = 0
    const attempt = async () => {
      throw new KafkaError('NOT_COORDINATOR', 'It moved', { outcomeUnknown: attempts++ === 0 })
    }
    await expect(clock.run(cluster.retry('commit', attempt, { timeoutMs: 5000 }))).rejects.toMatchObject({
      code: 'NOT_COORDINATOR',
      message: 'Could not commit within 5000 ms. It moved',
      outcomeUnknown: true,
    })
    expect(attempts).toBeLessThan(13)
    expect(clock.pendingTimers).toBe(0)
  })

  test('close ends consumers, then producers, then calls, even if one of them fails', async () => {
    const { clock, cluster } = setUp()
    const order: string[] = []
    cluster.register('producer', async () => void order.push('producer'))
    cluster.register('consumer', async () => {
      order.push('consumer')
      throw new Error('commit failed')
    })
    const waiting = cluster.requireTopics(['a']).catch((error) => order.push(error.code))
    await expect(clock.run(cluster.close())).rejects.toThrow('commit failed')
    await waiting
    expect(order).toEqual(['consumer', 'producer', 'CLOSED'])
    expect(clock.pendingTimers).toBe(0)
  })

  test.each([
    [{}, '"brokers"'],
    [{ brokers: 'kafka' }, 'host:port'],
    [{ brokers: 'a:1', ssl: true }, '"ssl" is not known'],
    [{ brokers: 'a:1', requestTimeoutMs: Number.NaN }, '"requestTimeoutMs"'],
    [{ brokers: 'a:1', logger: console.log }, '"logger"'],
    [{ brokers: 'a:1', sasl: { mechanism: 'plain', username: 'a', password: 'b' } }, '"sasl.mechanism"'],
    [{ brokers: 'a:1', sasl: { mechanism: 'PLAIN', username: 'a' } }, '"sasl.password"'],
    [{ brokers: 'a:1', sasl: { mechanism: 'OAUTHBEARER' } }, '"sasl.token"'],
  ])('the options %j are refused by name', (options, problem) => {
    expect(() => createClient(options as never)).toThrow(problem)
  })
})
