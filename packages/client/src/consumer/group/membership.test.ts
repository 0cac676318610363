import {
  type Assignor,
  consistentHashAssignor,
  cooperativeStickyAssignor,
  rangeAssignor,
  roundRobinAssignor,
  sleep,
  stickyAssignor,
} from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { consume, heard, offsets, world } from '../testing/world.ts'

const t0 = { topic: 't', partition: 0 }
const PROTOCOLS = ['classic', 'consumer'] as const
const KINDS = {
  default: {},
  range: { assignors: [rangeAssignor()] },
  roundrobin: { assignors: [roundRobinAssignor()] },
  sticky: { assignors: [stickyAssignor()] },
  'consistent-hash': { assignors: [consistentHashAssignor()] },
  'KIP-848': { protocol: 'consumer' as const },
}

describe('rebalances', () => {
  it.each(Object.entries(KINDS))(
    'under %s lose and repeat nothing as members come and go',
    async (_, options) => {
      const w = await world({ nodes: 3, topics: { t: 6 } })
      const seen: string[] = []
      const members = []
      let rounds = 0
      const load = async () => {
        for (const _ of range(0, 40)) {
          for (const partition of range(0, 6)) await w.fill(1, partition)
          rounds++
          await w.clock.advance(250)
        }
      }
      for (const _ of range(0, 3)) {
        const member = await w.start(options)
        consume(member, seen)
        members.push(member)
        await load()
      }
      expect(members.flatMap((member) => member.assignment())).toHaveLength(6)
      await w.run(members[0]?.close() as Promise<void>)
      await load()
      await w.until(() => seen.length >= rounds * 6)
      await w.clock.advance(10_000)
      expect(new Set(seen).size).toBe(rounds * 6)
      expect(seen).toHaveLength(rounds * 6)
      expect(w.cluster.findings()).toEqual([])
      expect(w.logs).toEqual([])
    },
  )

  it.each(PROTOCOLS)('F6 commit finished work before the handover (%s)', async (protocol) => {
    const w = await world({ topics: { t: 2 } })
    await w.fill(30, 0)
    await w.fill(30, 1)
    const seen = consume(await w.start({ protocol, commitIntervalMs: 60_000 }))
    await w.until(() => seen.length === 60)
    const second = await w.start({ protocol })
    const [moved] = second.assignment()
    expect(w.committed(moved?.partition)).toBe(30n)
    expect(await w.run(second.poll())).toEqual([])
  })

  it.each(PROTOCOLS)('wait for the records in hand, up to drainTimeoutMs (%s)', async (protocol) => {
    const w = await world({ topics: { t: 2 } })
    await w.fill(5, 0)
    await w.fill(5, 1)
    const first = await w.start({ protocol, drainTimeoutMs: 20_000 })
    await w.clock.advance(100)
    await w.read(first, 10)
    const second = await w.start({ protocol })
    await w.clock.advance(10_000)
    expect(second.assignment()).toEqual([])
    expect(offsets(await w.read(second, 5))).toEqual(range(0, 5))
    expect(() => first.groupMetadata()).toThrow(/lost or revoked/)
    await expect(w.run(first.commitSync())).rejects.toMatchObject({ code: 'NOT_ASSIGNED' })
    expect(w.committed(first.assignment()[0]?.partition)).toBe(5n)
    await w.run(first.poll())
    expect(first.groupMetadata()).toMatchObject({ groupId: 'g', memberId: expect.any(String) })
  })

  it('never pause the partitions that stay, however long the group takes', async () => {
    const w = await world({ topics: { t: 2 } })
    const first = await w.start({ sessionTimeoutMs: 6000 })
    const revoked = heard(first, 'revoked')
    const seen = consume(first)
    w.cluster.fault({ api: 'SyncGroup' }, { delayMs: 4000 })
    const joining = w.create()
    for (const step of range(0, 100)) {
      await w.fill(1, 0)
      await w.fill(1, 1)
      await w.clock.advance(200)
      for (const { partition } of first.assignment()) expect(seen).toContain(`t-${partition}@${step}`)
      expect(first.health().healthy).toBe(true)
    }
    await w.run(joining)
    expect(revoked.map(({ partitions }) => partitions.length)).toEqual([1])
  })

  it('hand over safely when a newcomer forces an eager assignor on a cooperative group', async () => {
    const w = await world({ topics: { t: 4 } })
    for (const partition of range(0, 4)) await w.fill(10, partition)
    const seen = consume(await w.start())
    await w.until(() => seen.length === 40)
    const second = await w.start({ assignors: [rangeAssignor()] })
    consume(second, seen)
    await w.clock.advance(10_000)
    expect(w.cluster.group('g').describe()?.assignor).toBe('range')
    expect(second.assignment()).toHaveLength(2)
    expect(seen).toHaveLength(40)
  })

  it('F13 stay few while timer commits meet a slow SyncGroup', async () => {
    const w = await world({ topics: { t: 20 } })
    w.cluster.fault({ api: 'SyncGroup' }, { delayMs: 2000 })
    const creating = range(0, 10).map(async (index) => {
      await sleep(w.clock, index * 700)
      const member = await w.create({ commitIntervalMs: 100, clientId: `m${index}` })
      consume(member)
      return member
    })
    for (const _ of range(0, 300)) {
      await w.cluster.append(
        't',
        range(0, 20).map((partition) => ({ partition, value: 'x' })),
      )
      await w.clock.advance(100)
      const joining = w.cluster.requests({ api: 'JoinGroup' }).filter(({ outcome }) => outcome === 'pending')
      expect(new Set(joining.map(({ clientId }) => clientId)).size).toBe(joining.length)
    }
    const members = await w.run(Promise.all(creating))
    expect(members.map((member) => member.assignment().length)).toEqual(Array(10).fill(2))
    expect(w.cluster.group('g').describe()?.generation).toBeLessThanOrEqual(12)
    expect(members.map((member) => member.metrics().failedCommits)).toEqual(Array(10).fill(0))
  })

  it('run a custom assignor, and fail clearly if it is wrong', async () => {
    const w = await world({ topics: { t: 3 } })
    const only = (partition: number): Assignor => ({
      name: 'only',
      cooperative: false,
      userData: () => Buffer.from([partition]),
      assign: ({ members }) =>
        new Map(
          members.map(({ memberId, userData }) => [
            memberId,
            [{ topic: 't', partition: userData?.[0] ?? 0 }],
          ]),
        ),
    })
    expect((await w.start({ assignors: [only(2)] })).assignment()).toEqual([{ topic: 't', partition: 2 }])
    await expect(w.start({ groupId: 'h', assignors: [only(7)] })).rejects.toThrow(/t-7, which does not exist/)
    await expect(w.start({ assignors: [cooperativeStickyAssignor()] })).rejects.toMatchObject({
      code: 'INCONSISTENT_GROUP_PROTOCOL',
    })
  })
})

describe.each(PROTOCOLS)('a %s member', (protocol) => {
  const api = protocol === 'classic' ? 'Heartbeat' : 'ConsumerGroupHeartbeat'

  it('F14 turns unhealthy and reports its partitions lost when heartbeats fail', async () => {
    const w = await world()
    const calls: string[] = []
    const consumer = await w.start({
      protocol,
      sessionTimeoutMs: 6000,
      onLost: () => calls.push('lost'),
      onRevoked: () => calls.push('revoked'),
    })
    const lost = heard(consumer, 'lost')
    const fault = w.cluster.fault({ api }, { error: 'COORDINATOR_NOT_AVAILABLE' })
    await w.clock.advance(12_000)
    expect(consumer.health()).toMatchObject({ healthy: false, state: 'lost' })
    expect(lost[0]).toMatchObject({ partitions: [t0], error: { code: 'MEMBERSHIP_LOST' } })
    expect(new Set(calls)).toEqual(new Set(['lost']))
    fault.remove()
    await w.until(() => consumer.health().state === 'consuming' && consumer.assignment().length === 1)
  })

  it('CLIENT-08 commits nothing for partitions that it lost, and starts over', async () => {
    const w = await world()
    await w.fill(5)
    const consumer = await w.start({ protocol, commitIntervalMs: 60_000 })
    const lost = heard(consumer, 'lost')
    await w.read(consumer, 5)
    await w.run(consumer.poll())
    w.cluster.group('g').expireMember(consumer.groupMetadata().memberId as string)
    await w.until(() => lost.length === 1)
    expect(w.cluster.requests({ api: 'OffsetCommit' })).toEqual([])
    expect(offsets(await w.read(consumer, 5))).toEqual(range(0, 5))
  })

  it('delivers nothing from its buffer after a stall longer than the session', async () => {
    const w = await world()
    await w.fill(10)
    const consumer = await w.start({ protocol, sessionTimeoutMs: 6000 })
    const lost = heard(consumer, 'lost')
    await w.read(consumer, 2)
    const monotonic = w.clock.monotonic.bind(w.clock)
    w.clock.monotonic = () => monotonic() + 7000
    expect(consumer.health().healthy).toBe(false)
    expect(await w.run(consumer.poll({ timeoutMs: 0 }))).toEqual([])
    expect(lost).toEqual([])
  })

  it('follows its coordinator without losing partitions', async () => {
    const w = await world({ nodes: 3 })
    const consumer = await w.start({ protocol })
    const lost = heard(consumer, 'lost')
    const seen = consume(consumer)
    await w.cluster.node(w.cluster.group('g').describe()?.coordinator as number).stop()
    await w.fill(3)
    await w.clock.advance(100_000)
    expect([seen.length, w.committed(), lost]).toEqual([3, 3n, []])
  })

  it('leaves although its coordinator is loading', async () => {
    const w = await world({ nodes: 2 })
    const consumer = await w.start({ protocol, autoCommit: false })
    const group = w.cluster.group('g')
    await group.moveCoordinator(group.describe()?.coordinator as number, { loadingMs: 3000 })
    await w.run(consumer.close())
    await w.clock.advance(3000)
    expect([group.members(), w.logs]).toEqual([[], []])
  })

  it('leaves although a heartbeat hangs on its connection', async () => {
    const w = await world()
    const consumer = await w.start({ protocol })
    const hold = w.cluster.hold({ api, times: 1 })
    await w.run(hold.reached)
    await w.run(consumer.close())
    expect([w.cluster.group('g').members(), w.logs]).toEqual([[], []])
    hold.release()
  })

  it.each(['before-apply', 'after-apply'] as const)(
    'that closes while its first join waits %s holds up nobody',
    async (when) => {
      const w = await world()
      const join = protocol === 'classic' ? 'JoinGroup' : api
      const slow = w.cluster.fault({ api: join, times: 1 }, { delayMs: 500, when })
      const stop = new AbortController()
      const creation = w.create({ protocol, signal: stop.signal })
      await w.run(slow.reached)
      stop.abort()
      await expect(w.run(creation)).rejects.toMatchObject({ code: 'ABORTED' })
      await w.clock.advance(2000)
      const next = await w.start({ protocol, startTimeoutMs: 10_000 })
      expect([next.assignment(), w.logs]).toEqual([[t0], []])
    },
  )

  it('warns when it could not leave in time', async () => {
    const w = await world()
    const consumer = await w.start({ protocol })
    w.cluster.fault({ api: protocol === 'classic' ? 'LeaveGroup' : api }, { error: 'NOT_COORDINATOR' })
    await w.clock.run(consumer.close(), 6000)
    expect(w.logs).toEqual([expect.stringMatching(/Could not leave group "g".*NOT_COORDINATOR/)])
  })

  it.each([1, 3])('closes at once when all %i brokers are gone', async (nodes) => {
    const w = await world({ nodes })
    const consumer = await w.start({ protocol, autoCommit: false })
    await w.run(w.cluster.close())
    await w.clock.run(consumer.close(), 20)
    expect(w.logs).toContainEqual(expect.stringMatching(/Could not leave group "g"/))
  })

  it('that is static restarts without a rebalance', async () => {
    const w = await world({ topics: { t: 2 } })
    const other = await w.start({ protocol, instanceId: 'a' })
    const before = await w.start({ protocol, instanceId: 'b' })
    const partitions = before.assignment()
    const moves = [heard(other, 'assigned'), heard(other, 'revoked')]
    await w.run(before.close())
    await w.clock.advance(10_000)
    expect((await w.start({ protocol, instanceId: 'b' })).assignment()).toEqual(partitions)
    expect(moves).toEqual([[], []])
  })

  it('that is static rejoins promptly after a loss that the coordinator has not seen', async () => {
    const w = await world()
    const consumer = await w.start({ protocol, instanceId: 'a' })
    const assigned = heard(consumer, 'assigned')
    w.cluster.fault(
      { api, times: 1 },
      { error: protocol === 'classic' ? 'ILLEGAL_GENERATION' : 'FENCED_MEMBER_EPOCH' },
    )
    await w.until(() => assigned.length === 1, 5000)
    expect(consumer.assignment()).toEqual([t0])
  })

  it('notices new partitions and matching topics, and reads them from their start', async () => {
    const w = await world({ topics: { t: 1, other: 1 } })
    await w.fill(2)
    const seen = consume(await w.start({ protocol, topics: /^(t|__)/g, startFrom: 'latest' }))
    await w.cluster.addPartitions('t')
    await w.cluster.createTopic('t2', 1)
    await w.fill(1, 1)
    await w.fill(1, 0, 't2')
    await w.fill(1, 0, 'other')
    await w.clock.advance(45_000)
    expect(seen.sort()).toEqual(['t-1@0', 't2-0@0'])
  })

  it('starts with a pattern that matches nothing yet', async () => {
    const w = await world()
    const consumer = await w.start({ protocol, topics: /^later/ })
    expect(consumer.assignment()).toEqual([])
    await w.cluster.createTopic('later', 1)
    await w.fill(1, 0, 'later')
    expect(offsets(await w.read(consumer, 1))).toEqual([0])
  })

  it('reads a recreated topic from its start', async () => {
    const w = await world()
    await w.fill(3)
    const seen = consume(await w.start({ protocol, startFrom: 'latest' }))
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 1)
    await w.fill(5)
    await w.clock.advance(60_000)
    expect(new Set(seen)).toEqual(new Set(range(0, 5).map((offset) => `t-0@${offset}`)))
    expect(w.committed()).toBe(5n)
  })
})

it('a static member that restarts with other topics is assigned those', async () => {
  const w = await world({ topics: { t: 1, u: 1 } })
  await w.run((await w.start({ instanceId: 'a' })).close())
  expect((await w.start({ instanceId: 'a', topics: ['u'] })).assignment()).toEqual([
    { topic: 'u', partition: 0 },
  ])
})

it('a static member that restarts after its topic has come back smaller takes what is there', async () => {
  const w = await world({ topics: { t: 3 } })
  await w.run((await w.start({ instanceId: 'a' })).close())
  await w.cluster.deleteTopic('t')
  await w.cluster.createTopic('t', 1)
  expect((await w.start({ instanceId: 'a' })).assignment()).toEqual([t0])
})

describe('two members with one instanceId', () => {
  it('fence the older in a classic group, which reports a loss', async () => {
    const w = await world()
    const older = await w.start({ instanceId: 'a' })
    const lost = heard(older, 'lost')
    await w.start({ instanceId: 'a' })
    await expect(w.run(older.closed)).rejects.toMatchObject({ code: 'FENCED_INSTANCE_ID' })
    expect(lost).toHaveLength(1)
    expect(older.health()).toMatchObject({ healthy: false, state: 'failed' })
  })

  it('refuse the newer under the consumer protocol', async () => {
    const w = await world()
    const options = { protocol: 'consumer', instanceId: 'a' } as const
    const older = await w.start(options)
    await expect(w.start(options)).rejects.toMatchObject({ code: 'UNRELEASED_INSTANCE_ID' })
    expect(older.assignment()).toEqual([t0])
  })
})
