import { apis, COMPRESSIONS, encodeBatch, readBatches, sealBatch, verifyChecksum } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { DAY_MS, errorsOf, produceRequest, startRig } from '../../testing/wire-rig.ts'

const producer = (baseSequence: number, producerEpoch = 0) => ({
  producerId: 7n,
  producerEpoch,
  baseSequence,
})

test.each(COMPRESSIONS)('a %s batch is served as it was sent', async (compression) => {
  const rig = await startRig()
  await rig.produce(rig.batch(['first']))
  const sent = rig.batch(['a=1', 'b=2'], { compression })
  expect(await rig.produce(sent)).toMatchObject({ error: 'NONE', baseOffset: 1n, logAppendTimeMs: -1n })
  const { records } = await rig.fetch({ fetchOffset: 2n })
  expect(records?.subarray(16)).toEqual(sent.subarray(16))
  expect(rig.contents()).toEqual(['0:=first', '1:a=1', '2:b=2'])
})

test('a batch that Kafka refuses is refused with the same code, and nothing is stored', async () => {
  const rig = await startRig({ topics: { t: { config: { 'max.message.bytes': 200 } } } })
  const good = rig.batch(['a'])
  const flipped = Buffer.from(good).fill(9, good.length - 1)
  const garbled = sealBatch(
    Buffer.from(good).fill(0x7f, 61),
    encodeBatch([{ value: 'a', timestampMs: 1 }]),
  ).bytes
  const cases: [Buffer | null, string][] = [
    [null, 'INVALID_RECORD'],
    [Buffer.concat([good, good]), 'INVALID_RECORD'],
    [good.subarray(0, -1), 'INVALID_RECORD'],
    [Buffer.from(good).fill(1, 16, 17), 'INVALID_RECORD'],
    [garbled, 'INVALID_RECORD'],
    [rig.batch([], { lastOffsetDelta: 0 }), 'INVALID_RECORD'],
    [rig.batch(['a'], { lastOffsetDelta: 3 }), 'INVALID_RECORD'],
    [rig.batch(['a'], { control: true }), 'INVALID_RECORD'],
    [rig.batch(['a'], { baseOffset: 4n }), 'INVALID_RECORD'],
    [rig.batch(['a'], producer(-1)), 'INVALID_RECORD'],
    [flipped, 'CORRUPT_MESSAGE'],
    [rig.batch(['x'.repeat(200)]), 'MESSAGE_TOO_LARGE'],
  ]
  const errors = []
  for (const [records] of cases) errors.push((await rig.produce(records)).error)
  expect(errors).toEqual(cases.map(([, error]) => error))
  expect((await rig.produce(good, { acks: 2 })).error).toBe('INVALID_REQUIRED_ACKS')
  expect((await rig.produce(rig.batch(['a'], { compression: 'zstd' }), { version: 6 })).error).toBe(
    'UNSUPPORTED_COMPRESSION_TYPE',
  )
  expect(rig.contents()).toEqual([])
})

test('a batch that expands past the limit is refused, with the reason', async () => {
  const rig = await startRig({ config: { 'tidemark.max.decompressed.batch.bytes': 1000 } })
  const result = await rig.produce(rig.batch(['x'.repeat(5000)], { compression: 'gzip' }))
  expect(result).toMatchObject({
    error: 'UNKNOWN_SERVER_ERROR',
    errorMessage: expect.stringContaining('1000 bytes'),
  })
})

test('LZ4 with linked blocks is refused, as Kafka cannot read it', async () => {
  const rig = await startRig()
  const batch = encodeBatch([{ value: 'a', timestampMs: 1 }], { compression: 'lz4' })
  // The frame's flags without block independence, and the header checksum that goes with them.
  batch.bytes.set([0x40, 0x40, 0xc0], 65)
  expect(await rig.produce(sealBatch(batch.bytes, batch).bytes)).toMatchObject({
    error: 'UNKNOWN_SERVER_ERROR',
    errorMessage: expect.stringContaining('blocks are linked'),
  })
})

test('a compacted topic names the records that have no key', async () => {
  const rig = await startRig({ topics: { t: { config: { 'cleanup.policy': 'compact' } } } })
  const result = await rig.produce(rig.batch(['a=1', 'keyless']))
  expect(result).toMatchObject({ error: 'INVALID_RECORD', recordErrors: [{ batchIndex: 1 }] })
})

test('a timestamp in microseconds is refused', async () => {
  const rig = await startRig()
  const refused = await rig.produce(rig.batch(['a'], { timestampMs: rig.cluster.now() * 1000 }))
  expect(refused).toMatchObject({ error: 'INVALID_TIMESTAMP', recordErrors: [{ batchIndex: 0 }] })
  expect(rig.contents()).toEqual([])
})

test("a topic's own timestamp type and codec replace the producer's", async () => {
  const config = { 'message.timestamp.type': 'LogAppendTime', 'compression.type': 'lz4' }
  const rig = await startRig({ topics: { t: { config } } })
  const before = rig.cluster.now()
  const { logAppendTimeMs } = await rig.produce(rig.batch(['a=1'], { timestampMs: 5, compression: 'gzip' }))
  expect(logAppendTimeMs).toBeGreaterThanOrEqual(before)
  expect((await rig.produce(rig.batch(['a=1'], { logAppendTime: true }))).error).toBe('INVALID_TIMESTAMP')
  const stored = readBatches((await rig.fetch()).records as Buffer)
  stored.forEach(verifyChecksum)
  expect(stored).toMatchObject([{ compression: 'lz4', logAppendTime: true }])
  expect(rig.cluster.records('t')).toMatchObject([{ timestampMs: Number(logAppendTimeMs) }])
})

test('a retry of one of the last five batches gets its offset and appends nothing', async () => {
  const rig = await startRig()
  for (let sequence = 0; sequence < 6; sequence++) await rig.produce(rig.batch(['a'], producer(sequence)))
  expect(await rig.produce(rig.batch(['a'], producer(1)))).toMatchObject({ error: 'NONE', baseOffset: 1n })
  expect((await rig.produce(rig.batch(['a'], producer(0)))).error).toBe('OUT_OF_ORDER_SEQUENCE_NUMBER')
  expect((await rig.produce(rig.batch(['a'], producer(7)))).error).toBe('OUT_OF_ORDER_SEQUENCE_NUMBER')
  expect(rig.contents()).toHaveLength(6)
})

test('a new epoch starts at sequence 0 and fences the old one', async () => {
  const rig = await startRig()
  await rig.produce(rig.batch(['a'], producer(0)))
  expect((await rig.produce(rig.batch(['a'], producer(1, 1)))).error).toBe('OUT_OF_ORDER_SEQUENCE_NUMBER')
  expect((await rig.produce(rig.batch(['a'], producer(0, 1)))).error).toBe('NONE')
  expect((await rig.produce(rig.batch(['a'], producer(1)))).error).toBe('INVALID_PRODUCER_EPOCH')
})

test('sequences wrap around, and an idle producer is forgotten', async () => {
  const rig = await startRig()
  await rig.cluster.append('t', [{ value: 'seed' }])
  await rig.produce(rig.batch(['a', 'b'], producer(2 ** 31 - 1)))
  expect((await rig.produce(rig.batch(['c'], producer(1)))).error).toBe('NONE')
  expect((await rig.produce(rig.batch(['d'], producer(50)))).error).toBe('OUT_OF_ORDER_SEQUENCE_NUMBER')
  await rig.cluster.advanceTime(2 * DAY_MS)
  expect((await rig.produce(rig.batch(['d'], producer(50)))).error).toBe('NONE')
})

test('acks=0 gets no response, and a failure closes the connection', async () => {
  const rig = await startRig()
  const connection = rig.connect()
  const send = (records: Buffer | null) =>
    rig.run(
      connection.requestWithoutResponse(apis.Produce, produceRequest(records, { acks: 0 }), { version: 9 }),
    )
  await send(rig.batch(['a']))
  await rig.run(connection.request(apis.Metadata, {}))
  expect(rig.contents()).toEqual(['0:=a'])
  await send(null)
  await rig.runtime.clock.runUntil(() => connection.isClosed, 100)
  expect(rig.cluster.requests({ api: 'Produce' }).map(({ outcome }) => outcome)).toEqual([
    'unanswered',
    'unanswered',
  ])
})

test('each partition of a request succeeds or fails by itself', async () => {
  const rig = await startRig()
  await rig.send(apis.FindCoordinator, { coordinatorKeys: ['g'] })
  const at = (index: number) => ({ index, records: rig.batch(['k=v']) })
  const topicData = [
    { name: 't', partitionData: [at(0), at(1)] },
    { name: 'missing', partitionData: [at(0)] },
    { name: '__consumer_offsets', partitionData: [at(0)] },
  ]
  const { responses } = await rig.send(apis.Produce, { acks: 1, topicData }, { version: 12 })
  expect(errorsOf(responses.flatMap((topic) => topic.partitionResponses))).toEqual([
    'NONE',
    'UNKNOWN_TOPIC_OR_PARTITION',
    'UNKNOWN_TOPIC_OR_PARTITION',
    'INVALID_TOPIC_EXCEPTION',
  ])
  expect(rig.cluster.topics()).not.toContain('missing')
})

test('a follower points to the leader, and acks=all needs enough replicas', async () => {
  const rig = await startRig({
    nodes: 2,
    topics: { t: { replicationFactor: 2, config: { 'min.insync.replicas': 2 } } },
  })
  expect(await rig.produce(rig.batch(['a']), { node: 2 })).toMatchObject({
    error: 'NOT_LEADER_OR_FOLLOWER',
    currentLeader: { leaderId: 1, leaderEpoch: 0 },
  })
  await rig.cluster.node(2).stop()
  expect((await rig.produce(rig.batch(['a']))).error).toBe('NOT_ENOUGH_REPLICAS')
  expect((await rig.produce(rig.batch(['a']), { acks: 1 })).error).toBe('NONE')
})

test('a full broker says so, keeps what it has, and takes records again once there is room', async () => {
  const rig = await startRig({ config: { 'tidemark.max.log.bytes': 2000 } })
  const big = () => rig.batch(['x'.repeat(1000)])
  await rig.produce(big())
  expect(await rig.produce(big())).toMatchObject({
    error: 'POLICY_VIOLATION',
    errorMessage: expect.stringContaining('tidemark.max.log.bytes'),
  })
  expect(rig.logged).toEqual([expect.stringContaining('The mock broker is full')])
  await expect(rig.cluster.append('t', [{ value: 'x'.repeat(1000) }])).rejects.toThrow('is full')
  expect(rig.contents()).toHaveLength(1)
  await rig.cluster.deleteRecords('t', 0, 1n)
  expect((await rig.produce(big())).error).toBe('NONE')
  await rig.cluster.deleteTopic('t')
  await rig.cluster.createTopic('t')
  expect((await rig.produce(big())).error).toBe('NONE')
})
