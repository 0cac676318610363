import { join } from 'node:path'
import { createClient } from '@tidemark/client'
import { encodeBatch, serveHttp, silentLogger } from '@tidemark/shared'
import { expect, onTestFinished, test } from 'vitest'
import { temporaryFolder } from '../../../shared/src/testing/temporary-folder.ts'
import { connectMockCluster, KafkaError, startMockCluster } from '../index.ts'

const wait = { timeoutMs: 30_000 }

async function start() {
  const cluster = await startMockCluster({
    nodes: 2,
    topics: { orders: 1 },
    control: { token: 'sesame' },
    logger: silentLogger,
  })
  const remote = await connectMockCluster(cluster.controlUrl, { token: 'sesame' })
  const client = createClient({ brokers: remote.brokers, logger: silentLogger })
  onTestFinished(async () => {
    await client.close()
    await Promise.all([remote.close(), cluster.close()])
  })
  return { cluster, remote, client }
}

test('changes topics, and reads what the cluster itself reads', async () => {
  const { cluster, remote } = await start()
  await remote.createTopic('prices', 1)
  await remote.addPartitions('prices')
  await remote.configureTopic('prices', { 'cleanup.policy': 'compact' })
  const records = ['a', Buffer.from([255]), '\uFEFF€\0'].map((value) => ({
    key: 'k',
    value,
    partition: 0,
    headers: { h: value },
  }))
  expect(await remote.append('prices', new Set(records), { compression: 'gzip' })).toMatchObject([
    { offset: 0n },
    {},
    {},
  ])
  expect(await remote.records('prices')).toStrictEqual(cluster.records('prices'))
  expect(cluster.records('prices').map(({ value }) => value)).toEqual(
    records.map(({ value }) => Buffer.from(value)),
  )
  expect(await remote.compact('prices')).toBe(2)
  expect(
    await remote.appendBatches('prices', 0, encodeBatch([{ key: 'k', value: 'z', timestampMs: 1 }]).bytes),
  ).toEqual([3n])
  await remote.deleteRecords('prices', 0, 1n)
  await remote.moveLeader('prices', 0, 2, { truncateTo: 3n })
  expect(await remote.topic('prices')).toEqual(cluster.topic('prices'))
  expect(cluster.topic('prices').partitions).toMatchObject([
    { leader: 2, startOffset: 1n, endOffset: 3n },
    {},
  ])
  await remote.deleteTopic('orders')
  expect(await remote.topics()).toEqual(['prices'])
})

test.each(['billing', '..', 'a/b?c=%20 é'])('reads and steers the group %j', async (groupId) => {
  const { cluster, remote, client } = await start()
  const [group, local] = [remote.group(groupId), cluster.group(groupId)]
  expect([await group.describe(), await group.committed('orders', 0)]).toEqual([null, null])
  const position = { topic: 'orders', partition: 0, nextOffset: 5n }
  const waits = [group.waitUntilStable({ members: 1, ...wait }), group.waitForCommit(position, wait)]
  const consumer = await client.pullConsumer({ groupId, topics: ['orders'], autoCommit: false })
  await consumer.commitSync([position])
  await Promise.all(waits)
  await group.moveCoordinator(2)
  expect(local.describe().coordinator).toBe(2)
  for (const read of ['describe', 'members', 'assignments', 'log', 'findings'])
    expect(await group[read]()).toEqual(local[read]())
  expect(await group.committed('orders', 0)).toBe(5n)
  expect((await remote.groups()).map(({ id }) => id)).toEqual([groupId])

  await expect(remote.assertNoFindings()).rejects.toMatchObject({ code: 'SUSPICIOUS_COMMIT' })
  await remote.clearFindings()
  await remote.assertNoFindings()
  const [{ memberId }] = local.members()
  await group.expireMember(memberId)
  await expect(group.expireMember(memberId)).rejects.toMatchObject({ code: 'UNKNOWN_MEMBER_ID', groupId })
})

test('sets faults and holds, and reads the journal', async () => {
  const { cluster, remote, client } = await start()
  const fault = await remote.fault({ api: 'Produce', times: 1 }, { error: 'NOT_ENOUGH_REPLICAS' })
  const hold = await remote.hold({ api: 'Produce' }, 'after-apply')
  const sending = client.producer().send({ topic: 'orders', value: 'a' })
  expect(await hold.reached).toMatchObject({ api: 'Produce', topics: ['orders'] })
  expect(await remote.waitForRequests({ api: 'Produce' }, { count: 2 })).toMatchObject([
    { errors: ['NOT_ENOUGH_REPLICAS'] },
    { outcome: 'pending' },
  ])
  await hold.release()
  await sending
  await fault.remove()
  expect([await fault.hits(), await hold.hits(), (await fault.reached).api]).toEqual([1, 1, 'Produce'])
  const match = { api: ['Produce', 'InitProducerId'] }
  expect(await remote.requests(match)).toEqual(cluster.requests(match))
  expect(await remote.requests({ api: [] })).toEqual([])
})

test('moves time, stops nodes and saves a snapshot on its own side', async () => {
  const { cluster, remote } = await start()
  const before = await remote.now()
  await remote.advanceTime(86_400_000)
  expect(cluster.now()).toBeGreaterThanOrEqual(before + 86_400_000)
  const node = remote.node(2)
  await node.stop()
  expect([node.address, await node.running(), await node.connections()]).toEqual([
    cluster.brokers[1],
    false,
    0,
  ])
  await node.start()
  await node.disconnect()
  expect(cluster.node(2).running).toBe(true)
  expect(() => remote.node(3)).toThrow('nodes 1 to 2')

  const folder = temporaryFolder()
  await remote.saveSnapshot(join(folder, 'state'))
  await using copy = await startMockCluster({ restore: join(folder, 'state') })
  expect(copy.topic('orders')).toEqual(cluster.topic('orders'))
})

test('filters a wait for records on its own side', async () => {
  const { cluster, remote } = await start()
  await cluster.append('orders', [{ value: 'no' }])
  let appended = false
  const where = ({ value }) => {
    if (!appended) void cluster.append('orders', [{ value: 'yes' }])
    appended = true
    return String(value) === 'yes'
  }
  expect(await remote.waitForRecords('orders', { where, ...wait })).toMatchObject([{ offset: 1n }])
  await expect(remote.waitForRecords('orders', { where, count: 2, timeoutMs: 20 })).rejects.toThrow(
    '2 matching record(s) in topic "orders", and found 1',
  )
})

test('ends a wait on a signal, on its own close and on the close of the cluster', async () => {
  const { cluster, remote } = await start()
  const other = await connectMockCluster(cluster.controlUrl, { token: 'sesame' })
  const stop = new AbortController()
  const codeOf = (promise) => promise.catch(({ code }) => code)
  const forever = { timeoutMs: Number.POSITIVE_INFINITY }
  const aborted = codeOf(remote.waitForRecords('orders', { ...forever, signal: stop.signal }))
  const own = codeOf(other.waitForRecords('orders', forever))
  const parked = codeOf(remote.waitForRecords('orders', forever))
  await remote.topics()
  stop.abort()
  await other.close()
  expect([await aborted, await own, await codeOf(other.topics())]).toEqual(['ABORTED', 'CLOSED', 'CLOSED'])
  await cluster.close()
  expect(['CLOSED', 'CONNECTION_FAILED']).toContain(await parked)
  expect(await codeOf(remote.topics())).toBe('CONNECTION_FAILED')
})

test("passes on the cluster's errors, and sends nothing that JSON would change", async () => {
  const { cluster, remote } = await start()
  await expect(remote.topic('none')).rejects.toStrictEqual(
    new KafkaError('UNKNOWN_TOPIC_OR_PARTITION', 'Topic "none" does not exist'),
  )
  await expect(remote.records('orders', { partion: 1 })).rejects.toThrow('"partion" is not known')
  await expect(remote.records()).rejects.toThrow('missing from the call')
  for (const value of [Number.NaN, 5n, new Date(), () => 'a', { id: 1 }])
    await expect(remote.append('orders', [{ key: value, value: 'a' }])).rejects.toThrow(/records\.0\.key/)
  await expect(remote.append('orders', [{ value: 'a', headers: new Map([['a', 'b']]) }])).rejects.toThrow(
    'records.0.headers',
  )
  expect(cluster.records('orders')).toEqual([])
})

test('explains a wrong token, a wrong URL, a broker port and another server', async () => {
  const { cluster } = await start()
  await expect(connectMockCluster(cluster.controlUrl, { token: 'wrong' })).rejects.toMatchObject({
    code: 'ACCESS_DENIED',
  })
  const { host, port } = new URL(cluster.controlUrl)
  for (const url of [null, `localhost:${port}`, `http://ann:secret@${host}`, `${cluster.controlUrl}/v1`])
    await expect(connectMockCluster(url)).rejects.toThrow(
      /^connectMockCluster: the URL must be like http:\/\/127.0.0.1:9099, with no user, path or query$/,
    )
  await expect(connectMockCluster(`http://${cluster.brokers[0]}`)).rejects.toThrow(
    'its control port and not a broker',
  )

  let reply = { body: '<html>' }
  const server = await serveHttp({ name: 'a page', logger: silentLogger }, () => reply)
  onTestFinished(() => server.close())
  await expect(connectMockCluster(server.url)).rejects.toThrow('is not the control port')
  reply = new Promise(() => undefined)
  await expect(connectMockCluster(server.url, { requestTimeoutMs: 10 })).rejects.toThrow(
    'did not answer within 10 ms',
  )
})
