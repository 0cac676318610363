import { apis } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import type { Topic } from '../../cluster/topic.ts'
import {
  ClassicMember,
  ConsumerMember,
  orders,
  pair,
  REBALANCE_MS,
  settle,
  soleMember,
} from '../testing/members.ts'
import { GROUP, Rig } from '../testing/rig.ts'

/** `a` holds everything, and `b` has just joined. */
async function handover(rig: Rig): Promise<[ConsumerMember, ConsumerMember]> {
  const [a, b] = [new ConsumerMember(rig, 'a'), new ConsumerMember(rig, 'b')]
  await a.join({ serverAssignor: 'range' })
  await b.join()
  return [a, b]
}

test('a partition reaches its new owner only after the old one has let go', async () => {
  const rig = new Rig()
  const [a, b] = await handover(rig)
  const { generationId: epoch, held: everything } = a
  await a.heartbeat()
  await a.heartbeat({ topicPartitions: everything })
  await b.heartbeat()
  expect([a.generationId, a.partitions, b.partitions]).toEqual([epoch, [0, 1], []])
  expect(rig.group().describe()?.state).toBe('Reconciling')

  await a.heartbeat()
  await b.heartbeat()
  expect([a.generationId, b.partitions]).toEqual([epoch + 1, [2, 3]])
  expect(rig.group().describe()?.state).toBe('Stable')
})

test('a member that does not let go within its rebalance timeout is removed', async () => {
  const rig = new Rig()
  const [a, b] = await handover(rig)
  await a.heartbeat()
  await rig.advance(REBALANCE_MS)
  await b.heartbeat()

  expect(b.partitions).toEqual([0, 1, 2, 3])
  expect(await a.heartbeat()).toBe('UNKNOWN_MEMBER_ID')
})

test('the previous epoch passes only from a member that owns nothing extra', async () => {
  const rig = new Rig()
  const [a, b] = await handover(rig)
  const { generationId: memberEpoch, held: everything } = a
  await settle(a, b)

  expect(await a.heartbeat({ memberEpoch, topicPartitions: everything })).toBe('FENCED_MEMBER_EPOCH')
  expect(await a.heartbeat({ memberEpoch })).toBe('NONE')
  expect(await a.heartbeat({ memberEpoch: 99 })).toBe('FENCED_MEMBER_EPOCH')
})

test('an older epoch commits only for partitions held ever since', async () => {
  const rig = new Rig()
  const [a, b] = await handover(rig)
  const old = { ...a }
  await settle(a, b)

  expect(await rig.commit(old, 0n, { partition: 0 })).toBe('NONE')
  expect(await rig.commit(old, 0n, { partition: 3 })).toBe('STALE_MEMBER_EPOCH')
  expect(await rig.commit({ ...b, generationId: old.generationId }, 0n, { partition: 3 })).toBe(
    'STALE_MEMBER_EPOCH',
  )
  expect(await rig.commit({ ...a, generationId: 99 }, 0n)).toBe('STALE_MEMBER_EPOCH')
  expect(await rig.commit(a, 0n, { version: 8 })).toBe('UNSUPPORTED_VERSION')
})

test('the uniform assignor moves no more partitions than it must', async () => {
  const rig = new Rig()
  const [a, b, c] = [new ConsumerMember(rig, 'x'), new ConsumerMember(rig, 'y'), new ConsumerMember(rig, 'a')]
  await a.join()
  await b.join()
  await settle(a, b)
  const before = [a.partitions, b.partitions]
  await c.join()
  await settle(a, b, c)

  expect(c.partitions).toHaveLength(1)
  expect(before[0]).toEqual(expect.arrayContaining(a.partitions))
  expect(before[1]).toEqual(expect.arrayContaining(b.partitions))
})

test('a new target waits for the assignment interval', async () => {
  const rig = new Rig({ 'group.consumer.assignment.interval.ms': 1000 })
  const [a, b] = await handover(rig)
  await settle(a, b)
  expect(rig.group().describe()?.state).toBe('Assigning')

  await rig.advance(1000)
  await settle(a, b)
  expect(b.partitions).toEqual([2, 3])
})

test('a regular expression matches whole names, and follows topics as they come, grow and go', async () => {
  const rig = new Rig()
  const member = new ConsumerMember(rig, 'a')
  const topics = () =>
    rig
      .group()
      .members()[0]
      ?.assignment.map(({ topic }) => topic)
  await member.join({ subscribedTopicNames: null, subscribedTopicRegex: '(?i)REFUND[[:alpha:]]' })
  expect(topics()).toEqual(['refunds', 'refunds'])

  rig.cluster.createTopic({ name: 'old-refunds' })
  rig.cluster.growTopic(rig.cluster.createTopic({ name: 'refundz' }), 3)
  rig.cluster.deleteTopic(rig.cluster.topics.get('refunds') as Topic)
  await settle(member)
  expect(topics()).toEqual(['refundz', 'refundz', 'refundz'])
})

test.each([
  [{ subscribedTopicRegex: '(?=orders)' }, 'INVALID_REGULAR_EXPRESSION'],
  [{ serverAssignor: 'sticky' }, 'UNSUPPORTED_ASSIGNOR'],
  [{ subscribedTopicNames: null }, 'INVALID_REQUEST'],
  [{ topicPartitions: null }, 'INVALID_REQUEST'],
  [{ memberId: '' }, 'INVALID_REQUEST'],
  [{ memberEpoch: 5 }, 'GROUP_ID_NOT_FOUND'],
])('a first heartbeat with %j gets %s and creates nothing', async (overrides, code) => {
  const rig = new Rig()
  expect(await new ConsumerMember(rig, 'a').join(overrides)).toBe(code)
  expect(rig.group().log()).toEqual([])
})

test('a static member keeps its partitions while it is away, and its seat while it is not', async () => {
  const rig = new Rig()
  const [first, other, second] = [
    new ConsumerMember(rig, 'a'),
    new ConsumerMember(rig, 'b'),
    new ConsumerMember(rig, 'c'),
  ]
  await first.join({ instanceId: 'pod-0' })
  await other.join()
  await settle(first, other)
  const { partitions, generationId } = first
  expect(await second.join({ instanceId: 'pod-0' })).toBe('UNRELEASED_INSTANCE_ID')

  await first.heartbeat({ instanceId: 'pod-0', memberEpoch: -2 })
  await settle(other)
  await second.join({ instanceId: 'pod-0' })
  expect([second.partitions, second.generationId]).toEqual([partitions, generationId])
  expect(await first.heartbeat({ instanceId: 'pod-0', memberEpoch: generationId })).toBe('FENCED_INSTANCE_ID')
})

describe('migration', () => {
  test('a live classic group is upgraded and downgraded, and its member never loses its id', async () => {
    const rig = new Rig()
    const classic = await soleMember(rig)
    const { memberId } = classic
    const modern = new ConsumerMember(rig, 'z')
    await modern.join({ serverAssignor: 'range' })
    expect(await classic.heartbeat()).toBe('REBALANCE_IN_PROGRESS')
    expect(await rig.commit(classic, 0n, { version: 7 })).toBe('NONE')

    await classic.join()
    await classic.sync()
    await modern.heartbeat()
    expect([classic.assignment, modern.partitions]).toEqual([orders(0, 1), [2, 3]])
    const { groups } = await rig.send(apis.ConsumerGroupDescribe, { groupIds: [GROUP] })
    expect(groups).toMatchObject([{ groupState: 'Stable', members: [{ memberType: 0 }, { memberType: 1 }] }])

    await modern.heartbeat({ memberEpoch: -1 })
    expect(await classic.heartbeat()).toBe('REBALANCE_IN_PROGRESS')
    await classic.join()
    expect(classic.joined).toMatchObject({ memberId, leader: memberId })
    expect(rig.group().describe()).toMatchObject({ protocol: 'classic', offsets: [{ nextOffset: 0n }] })
  })

  test('a cooperative classic member revokes in one round and advances in the next', async () => {
    const rig = new Rig()
    const classic = await soleMember(rig)
    const modern = new ConsumerMember(rig, 'z')
    await modern.join({ serverAssignor: 'range' })
    for (const expected of [[], [2, 3]]) {
      expect(await classic.heartbeat()).toBe('REBALANCE_IN_PROGRESS')
      classic.owned = classic.assignment
      await classic.join()
      await classic.sync()
      await modern.heartbeat()
      expect([classic.assignment, modern.partitions]).toEqual([orders(0, 1), expected])
    }
    expect(await classic.heartbeat()).toBe('NONE')
  })

  test('an upgrade releases parked joins', async () => {
    const rig = new Rig()
    const [leader] = await pair(rig)
    const parked = leader.join()
    await new ConsumerMember(rig, 'z').join()
    expect(await parked).toBe('REBALANCE_IN_PROGRESS')
  })

  test('without migration a live group keeps its protocol, and an empty one still changes', async () => {
    const rig = new Rig({ 'group.consumer.migration.policy': 'disabled' })
    const classic = await soleMember(rig)
    const modern = new ConsumerMember(rig, 'z')
    await rig.commit(classic, 0n)
    expect(await modern.join()).toBe('GROUP_ID_NOT_FOUND')

    await classic.leave()
    expect(await modern.join()).toBe('NONE')
    await modern.heartbeat({ memberEpoch: -1 })
    expect(await new ClassicMember(rig).join()).toBe('NONE')
    expect(rig.group().describe()).toMatchObject({
      protocol: 'classic',
      generation: 1,
      offsets: [{ nextOffset: 0n }],
    })
  })
})
