import { apis, type Draft, errorName, type FetchRequest, readBatches } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { errorsOf, fetchRequest, offsetsIn, startRig, type WireRig } from '../../testing/wire-rig.ts'

const values = (count: number, partition = 0) =>
  Array.from({ length: count }, () => ({ value: 'x'.repeat(100), partition }))

test('only offsets from the log start to the log end are in range', async () => {
  const rig = await startRig()
  await rig.cluster.append('t', values(4))
  await rig.cluster.deleteRecords('t', 0, 2n)
  const errors = []
  for (const fetchOffset of [1n, 2n, 4n, 5n]) errors.push((await rig.fetch({ fetchOffset })).error)
  expect(errors).toEqual(['OFFSET_OUT_OF_RANGE', 'NONE', 'NONE', 'OFFSET_OUT_OF_RANGE'])
})

test('the first batch comes whole, and later data is cut at the limit', async () => {
  const rig = await startRig({ topics: { t: 2 } })
  await rig.cluster.append('t', [...values(3), ...values(1, 1)], { recordsPerBatch: 1 })
  const tiny = fetchRequest([0, 1].map((partition) => ({ partition, partitionMaxBytes: 10 })))
  const { responses } = await rig.send(apis.Fetch, tiny, { version: 12 })
  expect(responses[0]?.partitions.map(({ records }) => offsetsIn(records))).toEqual([[0], []])
  const { records } = await rig.fetch({ partitionMaxBytes: 400 })
  expect([records?.length, offsetsIn(records)]).toEqual([400, [0, 1]])
})

describe('a long poll', () => {
  async function park(rig: WireRig, rest: Draft<FetchRequest> = {}) {
    const startedAt = rig.cluster.now()
    const answer = rig.post(apis.Fetch, fetchRequest([{}], { maxWaitMs: 5000, ...rest }), { version: 12 })
    await rig.run(rig.cluster.waitForRequests({ api: 'Fetch' }))
    return async () => {
      const [data] = (await rig.run(answer)).responses[0]?.partitions ?? []
      const early = rig.cluster.now() - startedAt < 5000
      return { early, error: errorName(data?.errorCode ?? -1), offsets: offsetsIn(data?.records) }
    }
  }

  test('ends empty when its time is up', async () => {
    const finish = await park(await startRig())
    expect(await finish()).toEqual({ early: false, error: 'NONE', offsets: [] })
  })

  test('ends as soon as it has its minimum of bytes', async () => {
    const rig = await startRig()
    const finish = await park(rig, { minBytes: 300 })
    await rig.cluster.append('t', values(1))
    await rig.runtime.clock.advance(100)
    await rig.cluster.append('t', values(1))
    expect(await finish()).toEqual({ early: true, error: 'NONE', offsets: [0, 1] })
  })

  test('ends when its topic is deleted', async () => {
    const rig = await startRig()
    const finish = await park(rig)
    await rig.cluster.deleteTopic('t')
    expect(await finish()).toEqual({ early: true, error: 'UNKNOWN_TOPIC_OR_PARTITION', offsets: [] })
  })

  test('ends when its client goes away', async () => {
    const rig = await startRig()
    const connection = rig.connect()
    connection
      .request(apis.Fetch, fetchRequest([{}], { maxWaitMs: 5000 }), { version: 12 })
      .catch(() => undefined)
    await rig.run(rig.cluster.waitForRequests({ api: 'Fetch' }))
    connection.close()
    await rig.runtime.clock.advance(10)
    expect(rig.cluster.requests({ api: 'Fetch' })).toMatchObject([{ outcome: 'unanswered' }])
  })
})

describe('a fetch session', () => {
  async function open(rig: WireRig) {
    const send = (rest: Draft<FetchRequest>, wanted: object[] = []) =>
      rig.send(apis.Fetch, fetchRequest(wanted, rest), { version: 12 })
    const { sessionId } = await send({ sessionEpoch: 0 }, [{ partition: 0 }, { partition: 1 }])
    let sessionEpoch = 1
    const next = async (rest: Draft<FetchRequest> = {}, wanted: object[] = []) => {
      const response = await send({ sessionId, sessionEpoch: sessionEpoch++, ...rest }, wanted)
      const partitions = response.responses.flatMap((topic) => topic.partitions)
      const served = partitions
        .filter(({ records }) => records?.length)
        .map(({ partitionIndex }) => partitionIndex)
      return { error: errorName(response.errorCode), partitions, served }
    }
    return { sessionId, next }
  }

  test('reports only what changed, and forgets on request', async () => {
    const rig = await startRig({ topics: { t: 2 } })
    const { next } = await open(rig)
    expect((await next()).partitions).toEqual([])
    await rig.cluster.append('t', values(1, 1))
    expect((await next()).served).toEqual([1])
    expect((await next({}, [{ partition: 1, fetchOffset: 1n }])).partitions).toEqual([])
    await rig.cluster.append('t', [...values(1, 0), ...values(1, 1)])
    expect((await next({ forgottenTopicsData: [{ topic: 't', partitions: [0] }] })).served).toEqual([1])
  })

  test('serves its partitions in turn under a byte limit', async () => {
    const rig = await startRig({ topics: { t: 2 } })
    const { next } = await open(rig)
    await rig.cluster.append('t', [...values(1, 0), ...values(1, 1)])
    expect([(await next({ maxBytes: 1 })).served, (await next({ maxBytes: 1 })).served]).toEqual([[0], [1]])
  })

  test('refuses a wrong epoch, and ends with its node', async () => {
    const rig = await startRig({ topics: { t: 2 } })
    const { next } = await open(rig)
    expect((await next({ sessionEpoch: 9 })).error).toBe('INVALID_FETCH_SESSION_EPOCH')
    await rig.cluster.node(1).stop()
    await rig.cluster.node(1).start()
    await rig.runtime.clock.advance(10)
    expect((await next({ sessionEpoch: 1 })).error).toBe('FETCH_SESSION_ID_NOT_FOUND')
  })

  test.each(['before-apply', 'after-apply'] as const)(
    'survives a fault %s, which reaches unnamed partitions',
    async (when) => {
      const rig = await startRig({ topics: { t: 2 } })
      const { next } = await open(rig)
      rig.cluster.fault({ api: 'Fetch', topic: 't', times: 1 }, { error: 'KAFKA_STORAGE_ERROR', when })
      expect(errorsOf((await next()).partitions)).toEqual(['KAFKA_STORAGE_ERROR', 'KAFKA_STORAGE_ERROR'])
      expect(errorsOf((await next()).partitions)).toEqual(['NONE', 'NONE'])
    },
  )

  test('is not granted while the cache is full of live ones', async () => {
    const rig = await startRig({
      topics: { t: 2 },
      config: { 'max.incremental.fetch.session.cache.slots': 1 },
    })
    expect((await open(rig)).sessionId).not.toBe(0)
    expect((await open(rig)).sessionId).toBe(0)
    await rig.cluster.advanceTime(121_000)
    expect((await open(rig)).sessionId).not.toBe(0)
  })
})

describe('after a leader change with truncation', () => {
  async function truncated() {
    const rig = await startRig({ nodes: 2, topics: { t: { replicationFactor: 2 } } })
    await rig.cluster.append('t', values(4), { recordsPerBatch: 2 })
    await rig.cluster.moveLeader('t', 0, 2, { truncateTo: 3n })
    await rig.cluster.append('t', values(3))
    return rig
  }

  test('the whole batch is gone and new records carry the new epoch', async () => {
    const rig = await truncated()
    const { records } = await rig.fetch({}, { node: 2 })
    expect(readBatches(records as Buffer)).toMatchObject([
      { baseOffset: 0n, leaderEpoch: 0 },
      { baseOffset: 2n, leaderEpoch: 1 },
    ])
  })

  test('a fetch with the wrong current epoch is refused', async () => {
    const rig = await truncated()
    expect(await rig.fetch({ currentLeaderEpoch: 0 }, { version: 16 })).toMatchObject({
      error: 'FENCED_LEADER_EPOCH',
      currentLeader: { leaderId: 2, leaderEpoch: 1 },
    })
    expect((await rig.fetch({ currentLeaderEpoch: 2 }, { node: 2 })).error).toBe('UNKNOWN_LEADER_EPOCH')
    expect((await rig.fetch({}, { version: 10 })).error).toBe('NOT_LEADER_OR_FOLLOWER')
  })

  test('a reader of the lost records learns where the log diverged', async () => {
    const rig = await truncated()
    const diverged = await rig.fetch({ fetchOffset: 4n, lastFetchedEpoch: 0 }, { node: 2 })
    expect(diverged).toMatchObject({ error: 'NONE', divergingEpoch: { epoch: 0, endOffset: 2n } })
    expect(offsetsIn(diverged.records)).toEqual([])
    expect((await rig.fetch({ lastFetchedEpoch: 5 }, { node: 2 })).error).toBe('OFFSET_OUT_OF_RANGE')
    const partitions = [0, 1, 2, -1].map((leaderEpoch) => ({ partition: 0, leaderEpoch }))
    const { topics } = await rig.send(
      apis.OffsetForLeaderEpoch,
      { topics: [{ topic: 't', partitions }] },
      { node: 2 },
    )
    expect(topics[0]?.partitions.map((end) => [end.leaderEpoch, end.endOffset])).toEqual([
      [0, 2n],
      [1, 5n],
      [-1, -1n],
      [-1, -1n],
    ])
  })
})

test('the id of a deleted topic is unknown, though its name is back', async () => {
  const rig = await startRig()
  const { id } = rig.cluster.topic('t')
  await rig.cluster.deleteTopic('t')
  await rig.cluster.createTopic('t')
  const { responses } = await rig.send(apis.Fetch, fetchRequest([{}], {}, id))
  expect(errorsOf(responses[0]?.partitions)).toEqual(['UNKNOWN_TOPIC_ID'])
})
