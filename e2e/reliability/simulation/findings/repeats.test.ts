// Bugs that the simulation, or reading for it, has found, each reduced to the steps that show it.
import { createClient, positionAfter } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { heard, offsets, world } from '../../../../packages/client/src/consumer/testing/world.ts'
import { SimulatedProcess } from '../world/process.ts'
import { append, valuesOf } from './steps.ts'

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

  it('resumes in a recreated topic where another member stopped, even at its own last offset in the old one', async () => {
    const w = await world()
    await w.fill(2)
    const first = await w.start({ maxPollIntervalMs: 1000 })
    await w.read(first, 2)
    await w.run(first.commitSync())
    await w.until(() => w.cluster.group('g').members().length === 0)
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 1)
    await w.fill(3)
    const second = await w.start()
    await w.read(second, 2)
    await w.run(second.commitSync())
    await w.run(second.close())
    await w.clock.advance(300_000)
    expect(offsets(await w.read(first, 1))).toEqual([2])
  })

  it("keeps another member's progress in a recreated topic that it is late to hear of", async () => {
    const w = await world()
    let go = (): void => undefined
    const onAssigned = () => new Promise<void>((resolve) => (go = resolve))
    const partitions = [{ topic: 't', partition: 0 }]
    const starting = w.create({ partitions, onAssigned })
    await w.clock.advance(100)
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 1)
    await w.fill(3)
    const other = await w.start({ partitions })
    await w.read(other, 2)
    await w.run(other.commitSync())
    go()
    expect(offsets(await w.read(await w.run(starting), 1))).toEqual([2])
  })

  it('does not take a truncation for a seek that leaves the rest of a poll undone', async () => {
    const w = await world({ topics: { t: 2 } })
    await Promise.all([w.fill(1, 0), w.fill(1, 1)])
    const consumer = await w.start({ autoCommit: false })
    await w.clock.advance(1000)
    expect(await w.run(consumer.poll())).toHaveLength(2)
    const resets = heard(consumer, 'offsetReset')
    await w.cluster.moveLeader('t', 0, 1, { truncateTo: 0n })
    await w.until(() => resets.length === 1)
    expect(await w.run(consumer.poll())).toHaveLength(0)
  })

  it("commits a later leader's marker under that leader's epoch, at most once", async () => {
    const w = await world()
    const open = await w.run(w.client().transactionalProducer({ transactionalId: 'writer' }).begin())
    await w.run(open.send({ topic: 't', value: 'a' }))
    await w.cluster.moveLeader('t', 0, 1)
    await w.run(open.commit())
    const options = {
      groupId: 'g',
      topics: ['t'],
      delivery: 'at-most-once',
      onRecord: () => undefined,
    } as const
    const consumer = await w.run(w.client().pushConsumer(options))
    await w.until(() => w.committed() === 2n)
    expect(await w.run(consumer.committed())).toMatchObject([{ nextOffset: 2n, leaderEpoch: 1 }])
  })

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

  it.each(['onRecord', 'onBatch'])(
    'starts no %s after a decoding that outlasted the session',
    async (handler) => {
      const w = await world()
      await w.fill(1)
      const process = new SimulatedProcess('sleeper', w.runtime, w.runtime.random)
      const client = createClient({
        brokers: w.cluster.brokers,
        runtime: process.runtime,
        logger: silentLogger,
      })
      const membersAtDelivery: number[] = []
      let decodings = 0
      const deserialize = () => {
        if (decodings++ === 0) w.clock.setTimer(1, () => process.stall(10_000))
        return process.sleep(10)
      }
      const handle = () => void membersAtDelivery.push(w.cluster.group('g').members().length)
      const options = { groupId: 'g', topics: ['t'], sessionTimeoutMs: 3000, value: { deserialize } }
      await w.run(client.pushConsumer({ ...options, [handler]: handle }))
      await w.until(() => membersAtDelivery.length > 0)
      await w.run(client.close())
      expect(membersAtDelivery).toEqual([1])
    },
  )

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
