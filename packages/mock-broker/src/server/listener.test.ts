import { apis, Connection, parseBrokers, plainMechanism } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { produceRequest, startRig } from '../testing/wire-rig.ts'

const INNER = { host: 'kafka', port: 29_092, sasl: { users: { ann: 'secret' } } }

test('a client is told the addresses of the listener that it came through', async () => {
  const rig = await startRig({ nodes: 2, port: 9092, racks: ['a', 'b'], listeners: { INNER } })
  expect(rig.cluster.listeners).toEqual({ INNER: ['kafka:29092', 'kafka:29093'] })
  const sasl = plainMechanism('ann', 'secret')
  const inner = new Connection({ host: 'kafka', port: 29_093 }, { runtime: rig.runtime, sasl })
  const ask = (api, body, version?) => rig.run(inner.request(api, body, { version }))
  const endpoints = [
    { host: 'kafka', port: 29_092, rack: 'a' },
    { host: 'kafka', port: 29_093, rack: 'b' },
  ]
  expect((await ask(apis.Metadata, { topics: [] })).brokers).toMatchObject(endpoints)
  expect((await ask(apis.DescribeCluster, {})).brokers).toMatchObject(endpoints)
  expect((await ask(apis.FindCoordinator, { key: 'g' }, 3)).host).toBe('kafka')
  const misdirected = await ask(apis.Produce, produceRequest(rig.batch(['a'])), 11)
  expect(misdirected.nodeEndpoints).toMatchObject([endpoints[0]])
  rig.cluster.fault({ api: 'Metadata', times: 1 }, { error: 'LEADER_NOT_AVAILABLE' })
  expect((await ask(apis.Metadata, { topics: [] })).brokers).toMatchObject(endpoints)
  expect((await rig.send(apis.Metadata, { topics: [] })).brokers[1]).toMatchObject({
    host: '127.0.0.1',
    port: 9093,
  })
})

test('each listener has its own security, and stops with its node', async () => {
  const rig = await startRig({ listeners: { INNER } })
  const [address] = parseBrokers(rig.cluster.listeners.INNER)
  const ask = (api) =>
    rig.run(new Connection(address, { runtime: rig.runtime }).request(api, {}, { version: 0 }))
  await expect(ask(apis.Metadata)).rejects.toThrow()
  expect(rig.logged).toEqual([expect.stringContaining('has not authenticated')])
  await rig.cluster.node(1).stop()
  await expect(ask(apis.ApiVersions)).rejects.toThrow()
  await rig.cluster.node(1).start()
  expect((await ask(apis.ApiVersions)).errorCode).toBe(0)
})

test('node ids may start at 0', async () => {
  const rig = await startRig({ nodes: 2, firstNodeId: 0, topics: { t: { replicationFactor: 2 } } })
  expect(rig.cluster.nodeIds).toEqual([0, 1])
  expect(await rig.produce(rig.batch(['a']), { node: 0 })).toMatchObject({ error: 'NONE' })
  await rig.cluster.node(0).stop()
  expect(rig.cluster.topic('t').partitions[0].leader).toBe(1)
  expect(() => rig.cluster.node(2)).toThrow('nodes 0 to 1')
})

test.each([
  [{ nodes: 2, racks: ['a'] }, 'option "racks" must name one rack for each of the 2 nodes'],
  [{ listeners: { A: { tls: {} } } }, 'option "listeners.A.tls" needs "key" and "cert"'],
  [{ listeners: { A: { prot: 1 } } }, 'option "listeners.A.prot" is not known'],
  [{ port: 9092, listeners: { A: { port: 9092 } } }, 'the port is in use'],
])('refuses %j', async (options, message) => {
  await expect(startRig(options)).rejects.toThrow(message)
})
