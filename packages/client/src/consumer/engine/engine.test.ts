import { sleep } from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { memoryOffsetStore, rangeAssignor } from '../../index.ts'
import { consume, world } from '../testing/world.ts'

const partitions = [{ topic: 't', partition: 0 }]

describe('creation', () => {
  it.each([
    [{ groupId: '' }, /"groupId"/],
    [{ topic: 't' }, /"topic" is not known/],
    [{ topics: 't' }, /"topics" must be an array/],
    [{ topics: [] }, /"topics"/],
    [{ topics: ['a b'] }, /"topics.0" is not a legal topic name/],
    [{ topics: undefined }, /exactly one of/],
    [{ topics: ['t'], partitions }, /exactly one of/],
    [{ partitions, instanceId: 'a' }, /"instanceId" has no effect/],
    [{ partitions: [...partitions, ...partitions] }, /t-0 twice/],
    [{ mode: 'broadcast' }, /needs option "offsetStore"/],
    [
      { mode: 'broadcast', offsetStore: memoryOffsetStore(), protocol: 'consumer' },
      /"protocol" has no effect/,
    ],
    [{ protocol: 'consumer', assignors: [rangeAssignor()] }, /"assignors" has no effect/],
    [{ assignors: [rangeAssignor(), rangeAssignor()] }, /two assignors/],
    [{ sessionTimeoutMs: 1000, heartbeatIntervalMs: 1000 }, /"heartbeatIntervalMs" must be less/],
    [{ startFrom: 'beginning' }, /"startFrom"/],
    [{ value: JSON.parse }, /"value" must be a serde/],
    [{ on: { nope: () => undefined } }, /"on.nope" is not known/],
  ])('refuses bad options by name, before any request (%#)', async (options, message) => {
    const w = await world()
    const failure = w.create(options as never)
    await expect(failure).rejects.toThrow(message)
    await expect(failure).rejects.toMatchObject({ code: 'INVALID_OPTION' })
    expect(w.cluster.requests()).toEqual([])
  })

  it('names a missing topic or partition, and an unreachable broker, within seconds', async () => {
    const w = await world()
    await expect(w.start({ topics: ['typo'] })).rejects.toThrow(/"typo" does not exist/)
    await expect(w.start({ partitions: [{ topic: 't', partition: 4 }] })).rejects.toThrow(/Partition 4/)
    await w.cluster.node(1).stop()
    await expect(w.start()).rejects.toThrow(w.cluster.brokers[0])
    expect(w.clock.monotonic()).toBeLessThan(10_000)
    expect(w.cluster.topics()).not.toContain('typo')
  })

  it('gives up at startTimeoutMs with the last cause', async () => {
    const w = await world()
    w.cluster.fault({ api: 'JoinGroup' }, { error: 'COORDINATOR_LOAD_IN_PROGRESS' })
    await expect(w.start({ startTimeoutMs: 5000 })).rejects.toThrow(
      /join its group within 5000 ms.*still loading/,
    )
  })

  it('fails if onAssigned does, and leaves the group', async () => {
    const w = await world()
    const onAssigned = () => Promise.reject(new Error('no database'))
    await expect(w.start({ onAssigned })).rejects.toThrow(/onAssigned failed.*no database/)
    expect(w.cluster.group('g').members()).toEqual([])
  })
})

describe('F20 close', () => {
  const STEPS = [
    'ApiVersions',
    'Metadata',
    'FindCoordinator',
    'JoinGroup',
    'SyncGroup',
    'OffsetFetch',
    'ListOffsets',
  ] as const

  it.each(STEPS)('of the client, or the signal, ends a creation that waits for %s', async (api) => {
    const w = await world()
    for (const how of ['client', 'signal']) {
      const hold = w.cluster.hold({ api, clientId: how })
      const client = w.client(how)
      const controller = new AbortController()
      const options = { groupId: how, topics: ['t'], signal: controller.signal }
      const outcome = client.pullConsumer(options).catch(({ code }) => code)
      await w.run(hold.reached)
      if (how === 'client') void client.close()
      else controller.abort()
      expect(await w.clock.run(outcome, api === 'JoinGroup' ? 1100 : 100)).toBe(
        how === 'client' ? 'CLOSED' : 'ABORTED',
      )
    }
    expect(w.logs).toEqual([])
  })

  it.each(['classic', 'consumer'] as const)(
    'ends a long poll, leaves at once and can be repeated (%s)',
    async (protocol) => {
      const w = await world()
      const consumer = await w.start({ protocol, fetchMaxWaitMs: 60_000 })
      const polling = consumer.poll({ timeoutMs: 120_000 })
      await w.clock.advance(20_000)
      await w.clock.run(Promise.all([consumer.close(), consumer.close(), consumer.closed]), 50)
      expect(await polling).toEqual([])
      expect(w.cluster.group('g').members()).toEqual([])
      expect(consumer.health().state).toBe('closed')
      await expect(consumer.commitSync()).rejects.toMatchObject({ code: 'CLOSED' })
    },
  )

  it('commits and leaves in the middle of a rebalance', async () => {
    const w = await world({ topics: { t: 2 } })
    const first = await w.start({ commitIntervalMs: 60_000 })
    const seen = consume(first)
    await w.fill(4)
    await w.until(() => seen.length === 4)
    const fault = w.cluster.fault({ api: 'SyncGroup', times: 2 }, { delayMs: 500 })
    const second = w.create()
    await w.run(fault.reached)
    await w.clock.run(first.close(), 1000)
    expect(w.committed()).toBe(4n)
    await w.run(second)
  })

  it('is bounded when the broker is gone, and at once with an aborted signal', async () => {
    const w = await world()
    await w.fill(1)
    const [one, two] = [await w.start(), await w.start({ groupId: 'h' })]
    const seen = consume(two, consume(one))
    await w.until(() => seen.length === 2)
    await w.cluster.node(1).stop()
    await w.clock.run(one.close({ signal: AbortSignal.abort() }), 10)
    await w.clock.run(two.close(), 7100)
    expect(w.logs.filter((line) => line.startsWith('A commit'))).toHaveLength(2)
  })

  it('from inside a callback does not wait for itself', async () => {
    const w = await world()
    const consumer = await w.start({
      async onRevoked() {
        await sleep(w.clock, 1)
        await consumer.close()
      },
      assignors: [rangeAssignor()],
    })
    const second = w.create({ assignors: [rangeAssignor()] })
    await w.clock.run(consumer.closed, 1000)
    await w.run(second)
    await expect(
      w.clock.run(w.create({ groupId: 'h', onAssigned: (_, self) => self.close() }), 1000),
    ).rejects.toMatchObject({ code: 'CLOSED' })
    expect(w.logs).toEqual([])
  })
})

it('F21 an idle consumer sends only heartbeats and long polls, and arms few timers', async () => {
  const w = await world()
  consume(await w.start())
  await w.clock.advance(10_000)
  const before = w.cluster.requests().length
  const setTimer = w.clock.setTimer.bind(w.clock)
  let timers = 0
  w.clock.setTimer = (delayMs, callback) => {
    timers++
    return setTimer(delayMs, callback)
  }
  await w.clock.advance(10_000)
  const requests = w.cluster.requests().slice(before)
  expect(new Set(requests.map(({ api }) => api))).toEqual(new Set(['Fetch', 'Heartbeat']))
  expect(requests.length).toBeLessThanOrEqual(24)
  // The count includes the mock's timers and the simulated network's.
  expect(timers).toBeLessThan(150)
})
