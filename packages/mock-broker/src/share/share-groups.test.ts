// What the mock adds to share groups: its clock, controls, faults and snapshots. The SHARE cases check the protocol.
import { seededRandom } from '@tidemark/shared'
import { expect, onTestFinished, test, vi } from 'vitest'
import { SHARE_STATE_TOPIC } from '../cluster/topic.ts'
import { startRig } from '../testing/wire-rig.ts'
import { ShareLeaders } from './share-leaders.ts'
import { type Ack, GROUP, Member, seed, startShareRig } from './testing/share-rig.ts'

async function holding(count: number, options = {}) {
  const rig = await startShareRig(options)
  await seed(rig, count)
  const [a, b] = [await Member.join(rig, 'a'), await Member.join(rig, 'b')]
  expect(await a.fetch()).toEqual([`0-${count - 1}#1`])
  return { rig, a, b, group: rig.cluster.group(GROUP) }
}

test('a jump of the clock ends a lock, and wakes the fetch that waits', async () => {
  const { rig, a, b } = await holding(3)
  const waiting = b.post({ maxWaitMs: 100_000 })
  await rig.cluster.advanceTime(20_000)
  expect(await a.ack(['renew', 1])).toBe('NONE')
  await rig.cluster.advanceTime(11_000)
  expect(await rig.run(waiting)).toEqual(['0-0#2', '2-2#2'])
  expect(await a.ack(['accept', 0])).toBe('INVALID_RECORD_STATE')
  expect(await a.ack(['accept', 1])).toBe('NONE')
})

test('the handle shows each record, and ends locks', async () => {
  const { rig, a, b, group } = await holding(4)
  await a.ack(['accept', 0], ['release', 1], ['reject', 2])
  const lock = { memberId: 'a', expiresAtMs: expect.closeTo(rig.cluster.now() + 30_000, -2) }
  expect(group.deliveries('t', 0)).toEqual([
    { offset: 1n, state: 'available', deliveryCount: 1, lock: null },
    { offset: 2n, state: 'archived', deliveryCount: 1, lock: null },
    { offset: 3n, state: 'acquired', deliveryCount: 1, lock },
  ])
  expect(group.describe()).toMatchObject({ protocol: 'share', offsets: [{ topic: 't', nextOffset: 1n }] })
  group.expireLocks('b')
  expect(await b.fetch()).toEqual(['1-1#2'])
  group.expireLocks('a')
  expect(await b.fetch()).toEqual(['3-3#2'])
  expect(() => group.expireLocks('c')).toThrow('There is no member "c"')
  expect(() => rig.cluster.group('other').expireLocks()).toThrow('Only a share group has locks')
})

test('waitForCommit waits for the start offset, and a time-out describes the group', async () => {
  const { rig, a, group } = await holding(2)
  const position = { topic: 't', partition: 0, nextOffset: 2n }
  await a.ack(['accept', 1])
  await expect(rig.run(group.waitForCommit(position))).rejects.toThrow(
    /share protocol.*Start offsets: t-0 at 0/s,
  )
  const done = group.waitForCommit(position)
  await a.ack(['accept', 0])
  await rig.run(done)
  expect(group.committed('t', 0)).toBe(2n)
})

test('a group is stable only after its first fetch, so that "latest" misses nothing appended then', async () => {
  const rig = await startRig()
  const group = rig.cluster.group(GROUP)
  await seed(rig, 2)
  const a = await Member.join(rig, 'a')
  await expect(rig.run(group.waitUntilStable({ members: 1 }))).rejects.toThrow('waiting for its fetch')
  const stable = group.waitUntilStable({ members: 1 })
  await a.fetch()
  await rig.run(stable)
  await seed(rig, 1)
  expect(await a.fetch()).toEqual(['2-2#1'])
})

test('an expired member keeps its locks, and a moved coordinator keeps the group', async () => {
  const { a, b, group } = await holding(1, { nodes: 2 })
  group.expireMember('a')
  await group.moveCoordinator(group.describe()?.coordinator === 1 ? 2 : 1)
  expect([await a.heartbeat(), await b.heartbeat()]).toEqual(['UNKNOWN_MEMBER_ID', 'NONE'])
  expect(await b.fetch()).toEqual([])
  expect(await a.ack(['accept', 0])).toBe('NONE')
})

test('configure refuses what Kafka refuses, and keeps the settings that it had', async () => {
  const { group, a, b } = await holding(1)
  await group.configure({ 'share.delivery.count.limit': 2 })
  await expect(group.configure({ 'share.auto.offset.reset': 'none' })).rejects.toThrow(
    'share.auto.offset.reset',
  )
  await a.ack(['release', 0])
  await b.fetch()
  await b.ack(['release', 0])
  expect(group.committed('t', 0)).toBe(1n)
})

test('faults match share requests by group and topic', async () => {
  const { rig, a, group } = await holding(1)
  rig.cluster.fault(
    { api: 'ShareAcknowledge', groupId: GROUP, topic: 't' },
    { error: 'REQUEST_TIMED_OUT', when: 'after-apply' },
  )
  expect(await a.ack(['accept', 0])).toBe('REQUEST_TIMED_OUT')
  expect(group.committed('t', 0)).toBe(1n)
  rig.cluster.fault({ api: 'ShareFetch', topic: 't' }, { error: 'SHARE_SESSION_NOT_FOUND' })
  expect(await a.fetch({ topics: [] })).toBe('SHARE_SESSION_NOT_FOUND')
})

test('a fetch that is held until its client has gone acquires nothing', async () => {
  const rig = await startShareRig()
  await seed(rig, 1)
  const [a, b] = [await Member.join(rig, 'a'), await Member.join(rig, 'b')]
  const hold = rig.cluster.hold({ api: 'ShareFetch' })
  const lost = a.post().catch(() => 'lost')
  await rig.run(hold.reached)
  await a.hangUp()
  hold.release()
  expect([await rig.run(lost), await b.fetch()]).toEqual(['lost', ['0-0#1']])
})

test('a snapshot keeps what was settled, and forgets locks as a restart does', async () => {
  const { rig, a } = await holding(4)
  await a.ack(['accept', 0], ['release', 1], ['accept', 3])
  const restored = await startRig({ restore: await rig.cluster.snapshot() })
  expect(restored.cluster.group(GROUP).describe()).toMatchObject({
    members: [{}, {}],
    offsets: [{ nextOffset: 1n }],
  })
  expect(await new Member(restored, 'b').fetch()).toEqual(['1-1#2', '2-2#1'])
})

test('while the share state has no leader, an acknowledgement fails whole and can be sent again', async () => {
  const config = {
    'share.coordinator.state.topic.replication.factor': 1,
    'share.coordinator.state.topic.num.partitions': 1,
  }
  const { rig, a } = await holding(1, { nodes: 2, config })
  const other = rig.cluster.topic('t').partitions[0]?.leader === 1 ? 2 : 1
  await rig.cluster.moveLeader(SHARE_STATE_TOPIC, 0, other)
  await rig.run(rig.cluster.node(other).stop())
  expect(await a.ack(['accept', 0])).toBe('COORDINATOR_NOT_AVAILABLE')
  await rig.run(rig.cluster.node(other).start())
  expect(await a.ack(['accept', 0])).toBe('NONE')
})

test('a strict cluster that is too small for the share state says why a group gets no partitions', async () => {
  const rig = await startShareRig({ config: { 'share.coordinator.state.topic.replication.factor': 3 } })
  await Member.join(rig, 'a')
  expect(rig.logged).toEqual([expect.stringMatching(/jobs gets no partitions yet.*__share_group_state/)])
})

test('a hole of a billion offsets costs nothing', async () => {
  const rig = await startShareRig()
  await seed(rig, 1)
  await rig.cluster.appendBatches('t', 0, rig.batch(['far'], { baseOffset: 10n ** 9n }))
  const a = await Member.join(rig, 'a')
  const [first] = await a.fetch({ maxRecords: 1 })
  expect([first, await a.fetch()]).toEqual(['0-0#1', ['1000000000-1000000000#1']])
})

test.for([1, 2, 3, 4, 5, 6])(
  'through moves, prunes and hang-ups, a record is settled once and none is lost: seed %i',
  async (number) => {
    const random = seededRandom(number)
    const below = (limit: number) => Math.floor(random.next() * limit)
    const rig = await startShareRig({
      nodes: 3,
      config: { 'share.coordinator.state.topic.num.partitions': 1, 'default.replication.factor': 3 },
    })
    const group = rig.cluster.group(GROUP)
    await seed(rig, 120, 7)
    const members = [await Member.join(rig, 'a'), await Member.join(rig, 'b')]
    const [settled, deliveries] = [new Set<number>(), new Map<number, number>()]
    for (let step = 0; group.committed('t', 0) !== 120n; step++) {
      expect(step).toBeLessThan(2000)
      const member = members[below(2)] as Member
      const acks: Ack[] = []
      for (const run of await member.fetch({ maxRecords: 1 + below(20), shareAcquireMode: below(2) })) {
        const [first = 0, last = 0, count = 0] = run.split(/[-#]/).map(Number)
        for (let offset = first; offset <= last; offset++) {
          expect(settled.has(offset), `offset ${offset}`).toBe(false)
          deliveries.set(offset, count)
          if (below(8) > 0)
            acks.push([(['accept', 'reject', 'release'] as const)[below(3)] as Ack[0], offset])
        }
      }
      expect(await member.ack(...acks)).toBe('NONE')
      for (const [type, offset] of acks) if (type !== 'release') settled.add(offset)
      const upsets = [
        () => rig.cluster.moveLeader('t', 0, 1 + below(3)),
        () => rig.cluster.moveLeader(SHARE_STATE_TOPIC, 0, 1 + below(3)),
        () => rig.cluster.advanceTime(301_000),
        () => member.hangUp(),
      ]
      await upsets[below(8)]?.()
    }
    for (let offset = 0; offset < 120; offset++)
      expect(settled.has(offset) || deliveries.get(offset) === 5).toBe(true)
    await rig.cluster.advanceTime(301_000)
    expect(rig.cluster.records(SHARE_STATE_TOPIC)).toHaveLength(1)
    expect(rig.logged).toEqual([])
  },
)

test('a wait looks at the group a few times for one fetch, however many partitions that loads', async () => {
  const rig = await startShareRig({ topics: { t: 200 } })
  const a = await Member.join(rig, 'a')
  const stable = rig.cluster.group(GROUP).waitUntilStable({ members: 1 })
  const looks = vi.spyOn(ShareLeaders.prototype, 'find')
  onTestFinished(() => looks.mockRestore())
  const partitions = Array.from({ length: 200 }, (_, partitionIndex) => ({ partitionIndex }))
  await a.fetch({ topics: [{ topicId: rig.cluster.topic('t').id, partitions }] })
  await rig.run(stable)
  expect(looks.mock.calls.length).toBeLessThan(5 * 200)
})

test('a stored snapshot with a share group keeps opening', async () => {
  const rig = await startRig({
    restore: new URL('../snapshot/fixtures/version-2-share-group.snapshot', import.meta.url),
  })
  const group = rig.cluster.group(GROUP)
  expect(group.describe()).toMatchObject({
    protocol: 'share',
    members: [{ memberId: 'a' }, { memberId: 'b' }],
  })
  expect(group.deliveries('t', 0).map(({ offset, state }) => `${offset} ${state}`)).toEqual([
    '1 available',
    '3 acknowledged',
  ])
  expect(await new Member(rig, 'b').fetch()).toEqual(['1-1#2', '2-2#1'])
})

test("a share group's members and partitions are the same after compaction and a reload", async () => {
  const { rig, a, group } = await holding(1)
  await Member.join(rig, 'c')
  await a.heartbeat(-1)
  await rig.cluster.addPartitions('t', 2)
  await Member.join(rig, 'd')
  const state = () => ({ ...group.describe(), members: new Set(group.members()) })
  const live = state()
  expect(rig.cluster.compact('__consumer_offsets')).toBeGreaterThan(0)
  await group.moveCoordinator(1)
  expect(state()).toEqual(live)
})
