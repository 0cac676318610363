import { apis, Connection, parseBrokers, silentLogger } from '@tidemark/shared'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { type MockClusterOptions, startMockCluster } from './index.ts'
import { fetchRequest, offsetsIn, startRig } from './testing/wire-rig.ts'

describe('starting', () => {
  test.each([
    [{ node: 3 }, 'option "node" is not known'],
    [{ nodes: 0 }, 'option "nodes" must be a whole number from 1 to 100'],
    [{ sasl: { users: new Map([['ann', 'secret']]) } }, 'option "sasl.users" must be an object'],
    [{ topics: ['orders'] }, 'option "topics" must be an object'],
    [{ topics: { orders: 0 } }, 'option "topics.orders"'],
    [{ topics: { orders: { partition: 2 } } }, 'option "topics.orders.partition" is not known'],
    [{ topics: { 'a b': 1 } }, 'Topic name "a b" is illegal'],
    [{ topics: { t: { config: { retention: 1 } } } }, 'Unknown topic config name: retention'],
    [{ config: { 'offset.retention.minutes': 1 } }, 'config "offset.retention.minutes" is not a setting'],
    [{ config: { 'num.partitions': 1.5 } }, 'config "num.partitions" must be a whole number'],
    [{ config: { 'auto.create.topics.enable': null } }, 'must be true or false'],
    [{ config: { 'group.min.session.timeout.ms': 2e6 } }, 'must not be above "group.max.session.timeout.ms"'],
    [{ config: { 'default.replication.factor': 2 }, topics: { t: 1 } }, 'replication factor of 2'],
    [{ port: 65_535, nodes: 2 }, 'no room for the ports'],
    [{ tls: {} }, 'option "tls" needs'],
    [{ tls: { key: 'not a key', cert: 'not a certificate' } }, 'option "tls" is not usable'],
    [{ sasl: {} }, 'needs "users" or "tokens"'],
    [{ sasl: { tokens: [], mechanisms: ['PLAIN'] } }, 'option "sasl.users" must be given for PLAIN'],
  ])('refuses %j', async (options, message) => {
    await expect(startMockCluster(options as MockClusterOptions)).rejects.toThrow(message)
  })

  test('advertises what it is told to', async () => {
    const { cluster } = await startRig({
      nodes: 2,
      port: 9000,
      advertisedHost: 'kafka',
      advertisedPort: 19_000,
    })
    expect(cluster.brokers).toEqual(['kafka:19000', 'kafka:19001'])
    expect((await startRig({ host: '0.0.0.0', port: 9000 })).cluster.brokers).toEqual(['127.0.0.1:9000'])
  })

  test('frees its other ports when one is taken', async () => {
    const { runtime } = await startRig({ port: 9001 })
    await expect(startMockCluster({ runtime, nodes: 2, port: 9000 })).rejects.toMatchObject({
      code: 'LISTEN_FAILED',
      message: expect.stringContaining('127.0.0.1:9001: the port is in use'),
    })
    await (await startMockCluster({ runtime, port: 9000 })).close()
  })

  test('gives the same ids from the same seed', async () => {
    const [one, other] = [(await startRig()).cluster, (await startRig()).cluster]
    expect([one.clusterId, one.topic('t').id]).toEqual([other.clusterId, other.topic('t').id])
  })
})

describe('on real sockets', () => {
  const connect = (brokers: string | string[]) => {
    const connection = new Connection(parseBrokers(brokers)[0] as never)
    onTestFinished(() => connection.close())
    return connection
  }

  test("a long poll ends under a test runner's fake timers", async () => {
    vi.useFakeTimers()
    onTestFinished(() => void vi.useRealTimers())
    const cluster = await startMockCluster({ topics: { t: 1 } })
    onTestFinished(() => cluster.close())
    const request = fetchRequest([{}], { maxWaitMs: 5 })
    expect(
      (await connect(cluster.brokers).request(apis.Fetch, request, { version: 12 })).responses,
    ).toHaveLength(1)
    await expect(cluster.waitForRecords('t', { timeoutMs: 5 })).rejects.toMatchObject({ code: 'TIMED_OUT' })
  })

  test('a node comes back on its port with its records', async () => {
    const cluster = await startMockCluster({ logger: silentLogger })
    onTestFinished(() => cluster.close())
    await cluster.append('t', [{ value: 'a' }])
    await cluster.node(1).stop()
    await expect(connect(cluster.brokers).ready()).rejects.toThrow()
    await Promise.all([cluster.node(1).start(), cluster.node(1).start()])
    const { responses } = await connect(cluster.brokers).request(apis.Fetch, fetchRequest([{}]), {
      version: 12,
    })
    expect(offsetsIn(responses[0]?.partitions[0]?.records)).toEqual([0])
  })
})

test('closing ends waits and parked requests, leaves nothing behind, and can be repeated', async () => {
  const rig = await startRig({ nodes: 3 })
  const { cluster, runtime } = rig
  await cluster.append('t', [{ value: 'a' }])
  const parked = rig.post(apis.Fetch, fetchRequest([{ fetchOffset: 1n }], { maxWaitMs: 20_000 }), {
    version: 12,
  })
  const ends = Promise.allSettled([parked, cluster.waitForRecords('t', { count: 2 })])
  await rig.run(cluster.waitForRequests({ api: 'Fetch' }))
  await Promise.all([cluster.close(), cluster[Symbol.asyncDispose]()])
  expect(await rig.run(ends)).toMatchObject([{ status: 'rejected' }, { reason: { code: 'CLOSED' } }])
  await runtime.clock.advance(10)
  expect([runtime.clock.pendingTimers, runtime.transport.openChannels]).toEqual([0, 0])
  await expect(cluster.append('t', [])).rejects.toMatchObject({ code: 'CLOSED' })
  await expect(cluster.node(1).start()).rejects.toMatchObject({ code: 'CLOSED' })
  expect(rig.contents()).toEqual(['0:=a'])
})

describe('seeding', () => {
  test('places records by partition, by key or in turn', async () => {
    const { cluster } = await startRig({ topics: { t: 3 } })
    const receipts = await cluster.append('t', [
      { value: 'a' },
      { value: 'b' },
      { value: 'c', partition: 1, headers: { h: 'v' }, timestampMs: 7 },
      { value: null, key: 'b' },
    ])
    expect(receipts.map(({ partition, offset }) => `${partition}/${offset}`)).toEqual([
      '0/0',
      '1/0',
      '1/1',
      '2/0',
    ])
    expect(cluster.records('t', { partition: 1 })[1]).toMatchObject({
      timestampMs: 7,
      headers: [{ key: 'h', value: Buffer.from('v') }],
    })
  })

  test.each([
    [{ value: 'b', partition: 2 }, 'has partitions 0 to 1, not 2'],
    [{ value: { total: 1 } }, 'option "records.1.value" must be a string, a Uint8Array or null'],
    [{ value: 'x'.repeat(2e6), partition: 1 }, 'max.message.bytes'],
  ])('appends nothing if one record is bad (%#)', async (bad, message) => {
    const { cluster } = await startRig({ topics: { t: 2 } })
    await expect(cluster.append('t', [{ value: 'a', partition: 0 }, bad as never])).rejects.toThrow(message)
    expect(cluster.records('t')).toEqual([])
  })

  test('takes raw batches with gaps, but not broken ones', async () => {
    const rig = await startRig()
    const batches = [
      rig.batch(['a']),
      rig.batch([], { lastOffsetDelta: 2 }),
      rig.batch(['b'], { baseOffset: 2n ** 53n }),
    ]
    await expect(rig.cluster.appendBatches('t', 0, Buffer.concat(batches).subarray(0, -1))).rejects.toThrow(
      'ends inside',
    )
    const untyped = rig.batch(['no type'], { control: true, producerId: 1n })
    await expect(rig.cluster.appendBatches('t', 0, Buffer.concat([...batches, untyped]))).rejects.toThrow(
      'has no type',
    )
    expect(await rig.cluster.appendBatches('t', 0, Buffer.concat(batches))).toEqual([0n, 1n, 2n ** 53n])
    expect(rig.contents()).toEqual(['0:=a', '9007199254740992:=b'])
  })

  test('changing a record that was read leaves the log alone', async () => {
    const rig = await startRig()
    await rig.cluster.append('t', [{ value: 'a' }])
    rig.cluster.records('t')[0]?.value?.fill('z')
    expect(rig.contents()).toEqual(['0:=a'])
  })
})

describe('waiting for records', () => {
  test('follows a topic that is yet to be created and grown, through a jump of the clock', async () => {
    const { cluster } = await startRig()
    const found = cluster.waitForRecords('new', { count: 2, where: ({ value }) => `${value}` !== 'skip' })
    await cluster.advanceTime(60_000)
    await cluster.append('new', [{ value: 'a' }, { value: 'skip' }])
    await cluster.addPartitions('new')
    await cluster.append('new', [{ value: 'b', partition: 1 }])
    expect((await found).map(({ value }) => `${value}`)).toEqual(['a', 'b'])
  })

  test('explains a time-out, and can be aborted', async () => {
    const rig = await startRig()
    await rig.cluster.appendBatches('t', 0, rig.batch(['a'], { producerId: 1n, transactional: true }))
    await expect(rig.run(rig.cluster.waitForRecords('t'))).rejects.toThrow(
      'found 0 in 1 partition(s). A transaction is open in partition 0.',
    )
    await expect(rig.run(rig.cluster.waitForRecords('u'))).rejects.toThrow('"u", which does not exist')
    const controller = new AbortController()
    const waiting = rig.cluster.waitForRecords('t', { signal: controller.signal })
    controller.abort()
    await expect(waiting).rejects.toMatchObject({ code: 'ABORTED' })
  })
})

test('controls name what is wrong with their arguments', async () => {
  const { cluster } = await startRig({ nodes: 2 })
  await cluster.node(2).stop()
  expect(() => cluster.node(0)).toThrow('nodes 1 to 2, not 0')
  expect(() => cluster.records('u')).toThrow('Topic "u" does not exist')
  await expect(cluster.moveLeader('t', 0, 2)).rejects.toThrow('Node 2 is stopped')
  await expect(cluster.moveLeader('t', 0, 1, { truncateTo: 1n })).rejects.toThrow('from 0n to 0n')
  await expect(cluster.advanceTime(-1)).rejects.toThrow('number of milliseconds')
  await expect(cluster.advanceTime(Number.NaN)).rejects.toThrow('number of milliseconds')
  await expect(cluster.createTopic('t')).rejects.toMatchObject({ code: 'TOPIC_ALREADY_EXISTS' })
})
