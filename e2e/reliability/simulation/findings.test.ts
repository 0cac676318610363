// Each bug that the simulation, or reading for it, has found, reduced to the steps that show it.
import { createClient, positionAfter } from '@tidemark/client'
import { decodeSkipMap, encodeSkipMap, silentLogger } from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { CompletionTracker } from '../../../packages/client/src/consumer/partition/completion-tracker.ts'
import { consume, heard, offsets, world } from '../../../packages/client/src/consumer/testing/world.ts'
import { SimulatedProcess } from './world/process.ts'

type World = Awaited<ReturnType<typeof world>>

/** One batch a record, so that a truncation can cut anywhere. */
async function append(w: World, ...values: string[]) {
  for (const value of values) await w.cluster.append('t', [{ partition: 0, key: value, value }])
}

const valuesOf = (records: { value: Buffer | null }[]) => records.map(({ value }) => String(value))

describe('lost records', () => {
  it('keeps the records in hand out of a commit in onRevoked', async () => {
    const w = await world({ topics: { t: 2 } })
    const first = await w.start({
      autoCommit: false,
      drainTimeoutMs: 100,
      onRevoked: (_, self) => self.commitSync(),
    })
    await Promise.all([w.fill(4, 0), w.fill(4, 1)])
    await w.clock.advance(100)
    await w.run(first.poll({ maxRecords: 1 }))
    await w.read(first, 7)
    const revoked = heard(first, 'revoked')
    const handedOver = first.metrics().partitions.map(({ nextOffset }) => nextOffset)
    expect(handedOver).toEqual([4n, 4n])
    await w.start({ autoCommit: false })
    await w.until(() => revoked.length > 0)
    expect([w.committed(0), w.committed(1)].sort()).toEqual([0n, 1n])
  })

  it('notices a second truncation before it has read past the first', async () => {
    const w = await world()
    await append(w, 'a', 'b', 'c', 'd')
    const consumer = await w.start()
    await w.read(consumer, 4)
    await w.run(consumer.poll({ timeoutMs: 0 }))
    const resets = heard(consumer, 'offsetReset')
    await w.cluster.moveLeader('t', 0, 1, { truncateTo: 3n })
    await w.until(() => resets.length === 1)
    await w.cluster.moveLeader('t', 0, 1, { truncateTo: 1n })
    await append(w, 'x', 'y', 'z')
    expect(valuesOf(await w.read(consumer, 3))).toEqual(['x', 'y', 'z'])
  })

  it('notices a truncation below a start that it looked up', async () => {
    const w = await world()
    await append(w, 'a', 'b', 'c')
    const consumer = await w.start({ startFrom: 'latest' })
    await w.cluster.moveLeader('t', 0, 1, { truncateTo: 1n })
    await append(w, 'x', 'y', 'z')
    expect(valuesOf(await w.read(consumer, 3))).toEqual(['x', 'y', 'z'])
  })

  it('does not let the commit of a truncated record pass its successors', async () => {
    const w = await world()
    await append(w, 'a', 'b', 'c')
    const first = await w.start({ autoCommit: false })
    await w.clock.advance(100)
    const inHand = await w.run(first.poll())
    const resets = heard(first, 'offsetReset')
    await w.cluster.moveLeader('t', 0, 1, { truncateTo: 1n })
    await append(w, 'x', 'y', 'z')
    await w.until(() => resets.length === 1)
    await w.run(first.commitSync(inHand.slice(-1).map(positionAfter)))
    await w.run(first.close())
    expect(valuesOf(await w.read(await w.start(), 3))).toEqual(['x', 'y', 'z'])
  })

  it('drops an inherited skip map when a later leader has written only a marker', () => {
    const topicId = 'A'.repeat(22)
    const finished = [{ start: 2n, end: 9n }]
    const metadata = encodeSkipMap({ baseOffset: 0n, topicId, leaderEpoch: 0, finished })
    const tracker = new CompletionTracker({ nextOffset: 0n, leaderEpoch: null, metadata, topicId })
    expect(decodeSkipMap(tracker.checkpoint().metadata)?.finished).toEqual(finished)
    tracker.add([], 1n, 1)
    expect(tracker.checkpoint()).toEqual({ nextOffset: 1n, leaderEpoch: 1, metadata: '' })
  })
})

describe('stalls', () => {
  it('assigns a partition that was added while the static leader was down', async () => {
    const w = await world()
    const first = await w.start({ instanceId: 'only' })
    await w.run(first.close())
    await w.cluster.addPartitions('t')
    await w.fill(1, 1)
    const second = await w.start({ instanceId: 'only' })
    expect(await w.read(second, 1)).toMatchObject([{ partition: 1 }])
  })

  it('rejoins when a stall overtakes an at-most-once commit to an outside store', async () => {
    const w = await world({ topics: { t: 2 } })
    const process = new SimulatedProcess('sleeper', w.runtime, w.runtime.random)
    const client = createClient({
      brokers: w.cluster.brokers,
      runtime: process.runtime,
      logger: silentLogger,
    })
    const consumer = await w.run(
      client.pushConsumer({
        groupId: 'g',
        topics: ['t'],
        sessionTimeoutMs: 3000,
        delivery: 'at-most-once',
        offsetStore: { open: () => ({ load: () => [], save: () => process.sleep(200) }) },
        onRecord: () => undefined,
      }),
    )
    // The second partition's commit waits behind the first's.
    for (const partition of [0, 1]) {
      await w.fill(1, partition)
      await w.clock.advance(50)
    }
    process.stall(5000)
    await w.clock.advance(10_000)
    const { state } = consumer.health()
    await w.run(client.close())
    expect(state).toBe('consuming')
  })

  it('commits again after a commit that timed out has landed late', async () => {
    const w = await world()
    const seen = consume(await w.start({ commitIntervalMs: 1000 }))
    await w.clock.advance(3000)
    const late = w.cluster.hold({ api: 'OffsetCommit', times: 1 })
    await w.fill(2)
    await w.until(() => late.hits === 1)
    await w.fill(2)
    await w.until(() => seen.length === 4 && w.committed() === 4n)
    late.release()
    await w.until(() => w.committed() === 2n)
    await w.clock.advance(2000)
    expect(w.committed()).toBe(4n)
  })
})

describe('repeats', () => {
  it.each([undefined, 'static'])(
    'fences a transaction from before a lost membership (%s)',
    async (instanceId) => {
      const w = await world()
      await w.fill(2)
      const consumer = await w.start({
        protocol: 'consumer',
        autoCommit: false,
        sessionTimeoutMs: 3000,
        instanceId,
      })
      const records = await w.read(consumer, 2)
      const [lost, assigned] = [heard(consumer, 'lost'), heard(consumer, 'assigned')]
      const late = w.cluster.hold({ api: 'TxnOffsetCommit' })
      const producer = w.client().transactionalProducer({ transactionalId: 'copier' })
      const outcome = producer.transaction((tx) => tx.sendOffsets(consumer, records.map(positionAfter)))
      outcome.catch(() => undefined)
      await w.until(() => late.hits === 1)
      const outage = w.cluster.fault(
        { api: 'ConsumerGroupHeartbeat' },
        { error: 'COORDINATOR_LOAD_IN_PROGRESS' },
      )
      await w.until(() => lost.length === 1)
      outage.remove()
      await w.until(() => assigned.length === 1, 10_000)
      await w.clock.advance(100)
      late.release()
      await expect(w.run(outcome)).rejects.toThrow(/Cannot add offsets/)
      expect(offsets(await w.read(consumer, 2))).toEqual([0, 1])
    },
  )

  it('does not let an unanswered commit end the next transaction (version 1)', async () => {
    const w = await world({ config: { 'transaction.version': 1 } })
    const { brokers } = w.cluster
    const client = createClient({ brokers, runtime: w.runtime, logger: silentLogger, requestTimeoutMs: 1000 })
    const producer = client.transactionalProducer({ transactionalId: 'writer' })
    const late = w.cluster.hold({ api: 'EndTxn', times: 1 })
    await w.run(producer.transaction((tx) => tx.send({ topic: 't', value: 'committed' })))
    const next = await w.run(producer.begin())
    await w.run(next.send({ topic: 't', value: 'aborted' }))
    late.release()
    await w.clock.advance(100)
    await w.run(next.abort())
    await w.run(client.close())
    expect(valuesOf(w.cluster.records('t'))).toEqual(['committed'])
  })

  it('delivers nothing on an assignment that arrived during a stall longer than the session', async () => {
    const w = await world()
    await w.fill(1)
    const process = new SimulatedProcess('sleeper', w.runtime, w.runtime.random)
    const client = createClient({
      brokers: w.cluster.brokers,
      runtime: process.runtime,
      logger: silentLogger,
    })
    const sync = w.cluster.hold({ api: 'SyncGroup', times: 1 }, 'after-apply')
    const membersAtDelivery: number[] = []
    const starting = client.pushConsumer({
      groupId: 'g',
      topics: ['t'],
      sessionTimeoutMs: 3000,
      onRecord: () => void membersAtDelivery.push(w.cluster.group('g').members().length),
    })
    await w.run(sync.reached)
    // A heartbeat that waits beside the assignment would give the stall away.
    w.cluster.fault({ api: 'Heartbeat', times: 1 }, { delayMs: 500 })
    process.stall(10_000)
    sync.release()
    await w.run(starting)
    await w.until(() => membersAtDelivery.length > 0)
    await w.run(client.close())
    expect(membersAtDelivery).toEqual([1])
  })

  it.each(['pull', 'push'])('takes no gap at a change of leader for a truncation (%s)', async (kind) => {
    const w = await world({ topics: { t: { config: { 'cleanup.policy': 'compact' } } } })
    await append(w, 'a')
    await w.cluster.moveLeader('t', 0, 1)
    await append(w, 'b', 'b')
    w.cluster.compact('t')
    if (kind === 'pull') {
      const first = await w.start()
      await w.read(first, 1)
      await w.read(first, 1)
      await w.run(first.close())
    } else {
      const onRecord = ({ offset }: { offset: bigint }) => (offset === 0n ? undefined : new Promise(() => {}))
      const first = await w.run(
        w.client().pushConsumer({ groupId: 'g', topics: ['t'], drainTimeoutMs: 0, onRecord }),
      )
      await w.until(() => first.progress()[0]?.blockedBy === 2n)
      await w.run(first.close())
    }
    expect(w.committed()).toBe(2n)
    expect(offsets(await w.read(await w.start({ whenOutOfRange: 'fail' }), 1))).toEqual([2])
  })
})
