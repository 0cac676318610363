import { apis, ErrorCode, NO_BYTES } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { ClassicMember, orders, pair, REBALANCE_MS, SESSION_MS, soleMember } from '../testing/members.ts'
import { GROUP, Rig } from '../testing/rig.ts'

test('the generation rises at the end of every join phase, also one that leaves the group empty', async () => {
  const rig = new Rig()
  const first = await soleMember(rig)
  await first.leave()
  const second = await soleMember(rig)

  expect([first.generationId, second.generationId]).toEqual([1, 3])
  expect(rig.group().log()).toMatchObject(
    [0, 1, 2, 3].map((generation) => ({ version: 3, value: { generation } })),
  )
})

test('an id that was offered holds up a rebalance until it lapses', async () => {
  const rig = new Rig({ 'group.min.session.timeout.ms': 500 })
  const member = await soleMember(rig)
  const shy = new ClassicMember(rig)
  expect(await shy.join({ sessionTimeoutMs: 500 }, 4)).toBe('MEMBER_ID_REQUIRED')
  expect(shy.memberId).toMatch(/^app-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/)

  void member.join()
  await rig.advance(499)
  expect(member.joined).toBeNull()
  await rig.advance(1)
  expect(member.generationId).toBe(2)
  expect(await shy.join()).toBe('UNKNOWN_MEMBER_ID')
})

test('the initial delay is renewed by each arrival, up to the rebalance timeout', async () => {
  const rig = new Rig({ 'group.initial.rebalance.delay.ms': 3000 })
  const first = new ClassicMember(rig)
  for (const member of [first, new ClassicMember(rig), new ClassicMember(rig), new ClassicMember(rig)]) {
    void member.join({ rebalanceTimeoutMs: 7000 })
    await rig.advance(member === first ? 2000 : 1666)
  }
  expect(first.joined).toBeNull()
  await rig.advance(2)
  expect(first.joined?.members).toHaveLength(4)
})

test('members vote for the protocol, and one that shares none is refused', async () => {
  const rig = new Rig({ 'group.initial.rebalance.delay.ms': 10 })
  const offering = (...names: string[]) => ({
    protocols: names.map((name) => ({ name, metadata: NO_BYTES })),
  })
  const leader = new ClassicMember(rig)
  void leader.join(offering('a', 'b'))
  void new ClassicMember(rig).join(offering('c', 'b', 'a'))
  void new ClassicMember(rig).join(offering('b', 'a'))
  await rig.advance(20)

  expect(leader.joined?.protocolName).toBe('b')
  expect(await new ClassicMember(rig).join(offering('c'))).toBe('INCONSISTENT_GROUP_PROTOCOL')
  expect(await new ClassicMember(rig).join({ ...offering('a'), protocolType: 'connect' })).toBe(
    'INCONSISTENT_GROUP_PROTOCOL',
  )
})

test('a join outside the limits is refused', async () => {
  const rig = new Rig({ 'group.max.size': 1, 'group.min.session.timeout.ms': 100 })
  await soleMember(rig)

  expect(await new ClassicMember(rig).join()).toBe('GROUP_MAX_SIZE_REACHED')
  expect(await new ClassicMember(rig).join({ sessionTimeoutMs: 99 })).toBe('INVALID_SESSION_TIMEOUT')
  expect(await new ClassicMember(rig).join({ groupId: '' })).toBe('INVALID_GROUP_ID')
})

test('an unchanged follower rejoins without a rebalance, and a changed one starts one', async () => {
  const rig = new Rig()
  const [leader, follower] = await pair(rig)
  await follower.join()
  expect(follower.joined).toMatchObject({ generationId: 2, members: [] })
  expect(await leader.heartbeat()).toBe('NONE')

  follower.topics = ['refunds']
  void follower.join()
  expect(await leader.heartbeat()).toBe('REBALANCE_IN_PROGRESS')
})

test('a member that keeps its session but never rejoins is dropped, and another takes the lead', async () => {
  const rig = new Rig()
  const [leader, follower] = await pair(rig)
  follower.topics = ['refunds']
  void follower.join()
  for (let elapsedMs = 0; elapsedMs < REBALANCE_MS; elapsedMs += 5000) {
    expect(await leader.heartbeat()).toBe('REBALANCE_IN_PROGRESS')
    await rig.advance(5000)
  }

  expect(follower.joined).toMatchObject({ generationId: 3, leader: follower.memberId })
  expect(await leader.heartbeat()).toBe('UNKNOWN_MEMBER_ID')
})

test('a leader that never syncs is dropped, and the parked follower is told to rejoin', async () => {
  const rig = new Rig()
  const [leader, follower] = await pair(rig)
  await Promise.all([leader.join(), follower.join()])
  const parked = follower.sync()
  for (let elapsedMs = 0; elapsedMs < REBALANCE_MS; elapsedMs += 5000) {
    expect(await leader.heartbeat()).toBe('NONE')
    await rig.advance(5000)
  }

  expect(await parked).toBe('REBALANCE_IN_PROGRESS')
  expect(rig.group().members()).toMatchObject([{ memberId: follower.memberId }])
})

test('a commit renews the session as a heartbeat does', async () => {
  const rig = new Rig()
  const [leader] = await pair(rig)
  await rig.advance(SESSION_MS - 1)
  await rig.commit(leader, 0n)
  await rig.advance(1)

  expect(rig.group().members()).toMatchObject([{ memberId: leader.memberId }])
})

test('a commit is valid until the join phase ends, and again after the sync', async () => {
  const rig = new Rig()
  const [leader, follower] = await pair(rig)
  const joining = leader.join()
  expect(await rig.commit(follower, 0n)).toBe('NONE')
  await Promise.all([joining, follower.join()])

  expect(await rig.commit(follower, 0n)).toBe('REBALANCE_IN_PROGRESS')
  expect(await rig.commit({ ...follower, generationId: 2 }, 0n)).toBe('ILLEGAL_GENERATION')
  await leader.sync()
  expect(await rig.commit(follower, 0n)).toBe('NONE')
  expect(await rig.commit({}, 0n)).toBe('UNKNOWN_MEMBER_ID')
})

test.each([
  { version: 9, leads: true },
  { version: 8, leads: false },
])(
  'a static leader returns on v$version with its partitions, and fences its old self',
  async ({ version, leads }) => {
    const rig = new Rig()
    const [old, follower] = await pair(rig, ['a', 'b'])
    const returned = new ClassicMember(rig, 'a')
    await returned.join({}, version)
    await returned.sync()

    const leader = leads ? returned.memberId : old.memberId
    expect(returned.joined).toMatchObject({ generationId: 2, skipAssignment: leads, leader })
    expect(returned.assignment).toEqual(orders(0, 1))
    expect(await old.heartbeat()).toBe('FENCED_INSTANCE_ID')
    expect(await follower.heartbeat()).toBe('NONE')

    await rig.group().moveCoordinator(2)
    expect(await returned.heartbeat()).toBe('NONE')
  },
)

test('an operator removes a static member by its instance id', async () => {
  const rig = new Rig()
  await pair(rig, ['a', 'b'])
  const members = ['b', 'c'].map((groupInstanceId) => ({ memberId: '', groupInstanceId }))
  const response = await rig.send(apis.LeaveGroup, { groupId: GROUP, members })

  expect(response.members.map(({ errorCode }) => errorCode)).toEqual([
    ErrorCode.NONE,
    ErrorCode.UNKNOWN_MEMBER_ID,
  ])
  expect(rig.group().describe()).toMatchObject({
    state: 'PreparingRebalance',
    members: [{ instanceId: 'a' }],
  })
})

test('a second join from one member answers the first', async () => {
  const rig = new Rig()
  const [leader] = await pair(rig)
  const abandoned = leader.join()
  void leader.join()

  expect(await abandoned).toBe('REBALANCE_IN_PROGRESS')
})

test('an assignment too large for the log fails the sync and starts a rebalance', async () => {
  const rig = new Rig({ 'message.max.bytes': 1000 })
  const member = new ClassicMember(rig)
  await member.join()

  expect(await member.sync([[member, orders(...Array(300).keys())]])).toBe('UNKNOWN_SERVER_ERROR')
  expect(rig.group().describe()?.state).toBe('PreparingRebalance')
  expect(rig.warnings).toEqual([expect.stringContaining('max.message.bytes')])
})
