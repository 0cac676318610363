import {
  type Api,
  apiByKey,
  apis,
  type Channel,
  type ChannelEvents,
  decodeCorrelationId,
  decodeResponse,
  encodeRequest,
  parseBrokers,
  seededRandom,
  virtualRuntime,
} from '@tidemark/shared'
import { expect, test } from 'vitest'
import { startMockCluster } from '../index.ts'
import { fetchRequest, produceRequest, startRig, type WireRig } from '../testing/wire-rig.ts'
import { MAX_WAITING_REQUESTS } from './connection.ts'

const frameOf = (api: Api<unknown, unknown>, version: number, body: object = {}, correlationId = 1) =>
  Buffer.concat(encodeRequest(api, { version, correlationId, clientId: null }, body))
const patched = (frame: Buffer, at: number, value: number) => {
  frame.writeInt16BE(value, at)
  return frame
}

async function openRaw(rig: WireRig) {
  const peer = { frames: [] as Buffer[], closed: false }
  const [address = { host: '', port: 0 }] = parseBrokers(rig.cluster.brokers)
  const events = {
    onFrame: (frame: Buffer) => void peer.frames.push(frame),
    onClose: () => void Object.assign(peer, { closed: true }),
  }
  const channel = await rig.run(rig.runtime.transport.connect(address, { maxFrameBytes: 1 << 24 }, events))
  const send = async (bytes: Buffer) => {
    const count = peer.frames.length
    channel.write([bytes])
    await rig.runtime.clock.runUntil(() => peer.closed || peer.frames.length > count, 1000)
  }
  return { peer, channel, send }
}

test.each([
  ['an unknown API', patched(frameOf(apis.Metadata, 1), 4, 999), 'API key 999'],
  ['version 2 of Produce', patched(frameOf(apis.Produce, 3), 6, 2), 'version 2 of Produce'],
  ['a request cut short', patched(frameOf(apis.Metadata, 1), 14, 0x7fff), 'closed the connection'],
  ['an empty frame', Buffer.alloc(4), 'closed the connection'],
  ['a frame over the limit', Buffer.from([0x7f, 0, 0, 0]), 'the limit is 104857600'],
  ['HTTP', Buffer.from('GET / HTTP/1.1\r\n'), 'speaks HTTP'],
])('%s costs that connection only, and is explained', async (_name, bytes, reason) => {
  const rig = await startRig()
  await rig.produce(rig.batch(['a']))
  const { peer, send } = await openRaw(rig)
  await send(bytes)
  expect(peer).toEqual({ frames: [], closed: true })
  expect(rig.logged).toEqual([expect.stringContaining(reason)])
  expect(rig.cluster.node(1).connections).toBe(1)
})

test('too new an ApiVersions gets a version 0 answer, and the connection stays open', async () => {
  const { peer, send } = await openRaw(await startRig())
  await send(patched(frameOf(apis.ApiVersions, 3), 6, 99))
  await send(frameOf(apis.ApiVersions, 0))
  expect(peer.frames.map((frame) => decodeResponse(apis.ApiVersions, 0, frame))).toMatchObject([
    { errorCode: 35, apiKeys: [{ apiKey: 18, minVersion: 0 }] },
    { errorCode: 0 },
  ])
})

test('every advertised version is answered, with and without a fault', async () => {
  const rig = await startRig()
  const { apiKeys } = await rig.send(apis.ApiVersions, {}, { version: 0 })
  const { peer, send } = await openRaw(rig)
  expect(apiKeys.length).toBeGreaterThanOrEqual(35)
  for (const faulty of [false, true]) {
    if (faulty) rig.cluster.fault({}, { error: 'REQUEST_TIMED_OUT' })
    for (const { apiKey, minVersion, maxVersion } of apiKeys) {
      const api = apiByKey(apiKey) as Api<unknown, unknown>
      for (let version = Math.max(minVersion, api.minVersion); version <= maxVersion; version++) {
        await send(
          frameOf(api, version, {
            acks: 1,
            resourceTypeFilter: 1,
            patternTypeFilter: 1,
            operation: 1,
            permissionType: 1,
          }),
        )
        expect([api.name, version, peer.closed, rig.logged]).toEqual([api.name, version, false, []])
        decodeResponse(api, version, peer.frames.at(-1) as Buffer)
      }
    }
  }
})

test('mutated requests never break the broker', async () => {
  const rig = await startRig()
  const random = seededRandom(8)
  const pick = (count: number) => Math.floor(random.next() * count)
  const topics = [
    { name: 'u', numPartitions: 1, replicationFactor: 1, configs: [{ name: 'segment.ms', value: '5' }] },
  ]
  const originals = [
    frameOf(apis.Produce, 9, produceRequest(rig.batch(['a=1', 'b=2']))),
    frameOf(apis.Fetch, 12, fetchRequest([{}], { sessionEpoch: 0 })),
    frameOf(apis.ListOffsets, 7, { topics: [{ name: 't', partitions: [{ timestamp: 5n }] }] }),
    frameOf(apis.DeleteRecords, 2, { topics: [{ name: 't', partitions: [{ offset: 0n }] }] }),
    frameOf(apis.Metadata, 12, { topics: [{ name: 't' }] }),
    frameOf(apis.CreateTopics, 7, { topics, validateOnly: true }),
    frameOf(apis.InitProducerId, 4, { transactionalId: 'tx', transactionTimeoutMs: 1000 }),
  ]
  let answered = 0
  for (let round = 0; round < 1000; round++) {
    const frame = Buffer.from(originals[pick(originals.length)] as Buffer)
    for (let count = 1 + pick(3); count > 0; count--)
      frame[4 + pick(frame.length - 4)] = [0, 0xff, pick(256)][pick(3)] as number
    const { peer, channel } = await openRaw(rig)
    channel.write([frame])
    await rig.runtime.clock.advance(3)
    channel.close()
    answered += peer.frames.length
  }
  expect(answered).toBeGreaterThan(300)
  expect(
    rig.logged.filter((line) => /mock broker failed|Cannot (read|write)\b.*(undefined|Kafka)/.test(line)),
  ).toEqual([])
  expect((await rig.produce(rig.batch(['still here']))).error).toBe('NONE')
})

test('a node refuses connections past its limit until one closes', async () => {
  const rig = await startRig({ config: { 'max.connections': 1 } })
  const first = rig.connect()
  await rig.run(first.ready())
  await expect(rig.run(rig.connect().ready())).rejects.toThrow()
  expect(rig.logged).toEqual([expect.stringContaining('"max.connections" is 1')])
  first.close()
  await rig.runtime.clock.advance(10)
  await rig.run(rig.connect().ready())
})

test('a client that does not read gets no more responses, and is no longer read', async () => {
  const written: number[] = []
  const socket = { paused: false, takesMore: false }
  const channel: Channel = {
    remote: { host: 'client', port: 1 },
    write(chunks) {
      written.push(decodeCorrelationId(Buffer.concat(chunks).subarray(4)))
      return socket.takesMore
    },
    pause: () => void Object.assign(socket, { paused: true }),
    resume: () => void Object.assign(socket, { paused: false }),
    keepAlive: () => undefined,
    close: () => undefined,
  }
  const accepted: ChannelEvents[] = []
  const runtime = virtualRuntime()
  runtime.transport.listen = async (address, _options, accept) => {
    accepted.push(accept(channel))
    return { address, close: async () => undefined }
  }
  const cluster = await startMockCluster({ runtime })
  const ids = Array.from({ length: MAX_WAITING_REQUESTS + 1 }, (_, id) => id)
  for (const id of ids) accepted[0]?.onFrame(frameOf(apis.Metadata, 1, {}, id).subarray(4))
  expect([written, socket.paused]).toEqual([[0], true])
  socket.takesMore = true
  accepted[0]?.onDrain?.()
  expect([written, socket.paused]).toEqual([ids, false])
  await cluster.close()
})
