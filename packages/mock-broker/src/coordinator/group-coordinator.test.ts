import { apis, ErrorCode, encodeBatch } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { ClassicMember, ConsumerMember, pair, SESSION_MS, soleMember } from './testing/members.ts'
import { GROUP, Rig } from './testing/rig.ts'

test('a move forgets the rebalance under way, loads, and carries on from the last stored generation', async () => {
  const rig = new Rig()
  const [leader, follower] = await pair(rig)
  await rig.commit(leader, 0n)
  const from = rig.home().leader as number
  const parked = leader.join()
  await rig.group().moveCoordinator(3 - from, { loadingMs: 5 * SESSION_MS })

  expect(await parked).toBe('NOT_COORDINATOR')
  expect(await rig.commit(leader, 0n, { nodeId: from })).toBe('NOT_COORDINATOR')
  expect(await rig.commit(leader, 0n)).toBe('COORDINATOR_LOAD_IN_PROGRESS')
  expect(await leader.join()).toBe('COORDINATOR_LOAD_IN_PROGRESS')
  expect(await leader.sync()).toBe('REBALANCE_IN_PROGRESS')
  expect(await leader.heartbeat()).toBe('NONE')
  expect((await rig.send(apis.ListGroups, {})).errorCode).toBe(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS)

  await rig.advance(6 * SESSION_MS - 1)
  expect(rig.group().describe()).toMatchObject({
    state: 'Stable',
    generation: 2,
    offsets: [{ nextOffset: 0n }],
  })
  expect(await follower.heartbeat()).toBe('NONE')
  await rig.advance(1)
  expect(await leader.heartbeat()).toBe('UNKNOWN_MEMBER_ID')
})

test('offsets outlive a stop of every node', async () => {
  const rig = new Rig({ 'tidemark.coordinator.load.ms': 100 })
  await rig.commit({}, 0n)
  for (const node of rig.cluster.nodes) rig.cluster.setRunning(node, false)
  expect(rig.group().describe()).toMatchObject({ coordinator: null, loading: false })

  for (const node of rig.cluster.nodes) rig.cluster.setRunning(node, true)
  expect(rig.group().describe()).toMatchObject({ coordinator: 1, loading: true })
  await rig.advance(100)
  expect(rig.group().describe()).toMatchObject({ loading: false, offsets: [{ nextOffset: 0n }] })
})

test('a commit that the new leader never got is lost', async () => {
  const rig = new Rig()
  for (const offset of [1n, 2n]) await rig.commit({}, offset)
  rig.cluster.moveLeader(rig.home(), 2, 1n)
  expect(rig.group().committed('orders', 0)).toBe(1n)
})

test('a malformed record is skipped with a warning', async () => {
  const rig = new Rig()
  rig.home().append(encodeBatch([{ key: Buffer.from([0, 1, 9]), value: 'x', timestampMs: 0 }]))
  await rig.commit({}, 0n)
  await rig.group().moveCoordinator(1)

  expect(rig.group().committed('orders', 0)).toBe(0n)
  expect(rig.warnings).toEqual([expect.stringContaining('skipped the record at offset 0')])
})

test('closing the cluster answers parked requests', async () => {
  const rig = new Rig()
  await soleMember(rig)
  const parked = new ClassicMember(rig).join()
  rig.cluster.close()
  expect(await parked).toBe('NOT_COORDINATOR')
})

test('groups are listed by state and type, and each describe API knows only its own type', async () => {
  const rig = new Rig({ 'offsets.topic.num.partitions': 1 })
  await soleMember(rig)
  await new ConsumerMember(rig, 'a', 'modern').join()
  await rig.commit({ groupId: 'simple' }, 0n)
  const list = async (filters: object) =>
    (await rig.send(apis.ListGroups, filters)).groups.map(({ groupId }) => groupId)

  expect(await list({})).toEqual([GROUP, 'modern', 'simple'])
  expect(await list({ statesFilter: ['STABLE'], typesFilter: ['Classic'] })).toEqual([GROUP])
  const ids = [GROUP, 'modern']
  const notFound = { errorCode: ErrorCode.GROUP_ID_NOT_FOUND }
  expect((await rig.send(apis.DescribeGroups, { groups: ids }, { version: 5 })).groups).toMatchObject([
    { groupState: 'Stable', protocolData: 'range', members: [{ clientHost: '/10.0.0.7' }] },
    { groupState: 'Dead', errorCode: ErrorCode.NONE },
  ])
  expect((await rig.send(apis.DescribeGroups, { groups: ids })).groups[1]).toMatchObject(notFound)
  expect((await rig.send(apis.ConsumerGroupDescribe, { groupIds: ids })).groups).toMatchObject([
    notFound,
    { assignorName: 'uniform' },
  ])
})
