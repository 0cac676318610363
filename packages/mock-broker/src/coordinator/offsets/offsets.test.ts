import { apis, ErrorCode, errorName, NO_BYTES } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import type { Topic } from '../../cluster/topic.ts'
import { ClassicMember, ConsumerMember, soleMember } from '../testing/members.ts'
import { GROUP, Rig } from '../testing/rig.ts'

const MINUTE_MS = 60_000

async function fetchStable(rig: Rig): Promise<bigint | string | undefined> {
  const request = { groupId: GROUP, topics: [{ name: 'orders', partitionIndexes: [0] }], requireStable: true }
  const answer = (await rig.send(apis.OffsetFetch, request, { version: 7 })).topics[0]?.partitions[0]
  return answer?.errorCode ? errorName(answer.errorCode) : answer?.committedOffset
}

async function deleteOffset(rig: Rig, name: string): Promise<string> {
  const topics = [{ name, partitions: [{ partitionIndex: 0 }] }]
  const response = await rig.send(apis.OffsetDelete, { groupId: GROUP, topics })
  return errorName(response.topics[0]?.partitions[0]?.errorCode ?? response.errorCode)
}

describe('commit and fetch', () => {
  test('good partitions are stored beside bad ones, and unknown ones are answered first', async () => {
    const rig = new Rig()
    const partitions = [
      { partitionIndex: 0, committedMetadata: 'é'.repeat(4096) },
      { partitionIndex: 1, committedMetadata: 'a'.repeat(4097) },
      { partitionIndex: 9 },
    ]
    const topics = [
      { topicId: rig.topicId('orders'), partitions },
      { topicId: 'B'.repeat(21).concat('A'), partitions: [{}] },
    ]
    const response = await rig.send(apis.OffsetCommit, { groupId: GROUP, topics })

    expect(
      response.topics.flatMap((topic) => topic.partitions.map(({ errorCode }) => errorName(errorCode))),
    ).toEqual(['UNKNOWN_TOPIC_OR_PARTITION', 'NONE', 'OFFSET_METADATA_TOO_LARGE', 'UNKNOWN_TOPIC_ID'])
    expect(rig.group().log()).toMatchObject([
      { key: { partition: 0 }, version: 4, value: { topicId: rig.topicId('orders') } },
    ])
  })

  test('a generation for a group that does not exist creates none', async () => {
    const rig = new Rig()
    expect(await rig.commit({ generationId: 1 }, 0n, { version: 8 })).toBe('ILLEGAL_GENERATION')
    expect(await rig.commit({ generationId: 1 }, 0n, { version: 9 })).toBe('GROUP_ID_NOT_FOUND')
    expect(rig.group().describe()).toBeNull()
  })

  test.each([1, 2, 3, 4, 5, 6, 7, 8, 9, 10])(
    'OffsetFetch v%i gives the offset, or the wrong node its error',
    async (version) => {
      const rig = new Rig()
      await rig.commit({}, 7n)
      const group = {
        groupId: GROUP,
        topics: [{ name: 'orders', topicId: rig.topicId('orders'), partitionIndexes: [0, 1] }],
      }
      const ask = async (nodeId?: number) => {
        const response = await rig.send(apis.OffsetFetch, version >= 8 ? { groups: [group] } : group, {
          version,
          nodeId,
        })
        return response.groups[0] ?? response
      }

      expect((await ask()).topics).toMatchObject([
        { partitions: [{ committedOffset: 7n }, { committedOffset: -1n }] },
      ])
      const refused = await ask(3 - (rig.home().leader as number))
      expect(version === 1 ? refused.topics[0]?.partitions[0] : refused).toMatchObject({
        errorCode: ErrorCode.NOT_COORDINATOR,
      })
    },
  )
})

describe('transactions', () => {
  test.each([
    ['commit', 9n],
    ['abort', 5n],
  ] as const)('an offset is pending, even across a move, until the %s', async (outcome, expected) => {
    const rig = new Rig()
    const producer = rig.producer('t')
    await rig.commit({}, 5n)
    await rig.commitIn(producer, {}, 9n)
    await rig.group().moveCoordinator(2)
    expect([await fetchStable(rig), rig.group().committed('orders', 0)]).toEqual([
      'UNSTABLE_OFFSET_COMMIT',
      5n,
    ])

    await rig.end(producer, outcome)
    expect(await fetchStable(rig)).toBe(expected)
  })

  test('the later record wins, not the later marker', async () => {
    const rig = new Rig()
    const producer = rig.producer('t')
    await rig.commitIn(producer, {}, 9n)
    await rig.commit({}, 5n)
    await rig.end(producer, 'commit')
    expect(await fetchStable(rig)).toBe(5n)
  })

  test('a live group takes a memberless commit, but fences a stale member or a producer that skipped a step', async () => {
    const rig = new Rig()
    const member = await soleMember(rig)
    const producer = rig.producer('t')

    expect(await rig.commitIn(producer, {}, 0n, { version: 3 })).toBe('INVALID_TXN_STATE')
    expect(await rig.commitIn(producer, {}, 0n, { version: 4 })).toBe('TRANSACTION_ABORTABLE')
    expect(await rig.commitIn(producer, {}, 0n)).toBe('NONE')
    expect(await rig.commitIn(producer, { ...member, generationId: 0 }, 0n)).toBe('ILLEGAL_GENERATION')
  })
})

describe('expiry', () => {
  const shortLived = () =>
    new Rig({
      'offsets.retention.minutes': 10,
      'offsets.retention.check.interval.ms': MINUTE_MS,
      'group.consumer.session.timeout.ms': 30 * MINUTE_MS,
    })
  const topicsLeft = (rig: Rig) =>
    rig
      .group()
      .describe()
      ?.offsets.map(({ topic }) => topic)
  const patient = { sessionTimeoutMs: 30 * MINUTE_MS }

  test('without members each offset ages from its commit, and the group goes with the last', async () => {
    const rig = shortLived()
    await rig.commit({}, 0n)
    await rig.advance(5 * MINUTE_MS)
    await rig.commit({}, 0n, { topic: 'refunds' })
    await rig.advance(5 * MINUTE_MS - 1)
    expect(topicsLeft(rig)).toEqual(['orders', 'refunds'])
    await rig.advance(1)
    expect(topicsLeft(rig)).toEqual(['refunds'])
    await rig.advance(5 * MINUTE_MS)
    expect(rig.group().describe()).toBeNull()
  })

  test('a classic group keeps subscribed topics, which age from when it becomes empty', async () => {
    const rig = shortLived()
    const member = new ClassicMember(rig)
    await member.join(patient)
    await member.sync()
    for (const topic of ['orders', 'refunds']) await rig.commit(member, 0n, { topic })
    await rig.advance(20 * MINUTE_MS)
    await member.leave()
    await rig.advance(9 * MINUTE_MS)
    await rig.group().moveCoordinator(1)
    expect(topicsLeft(rig)).toEqual(['orders'])
    await rig.advance(MINUTE_MS)
    expect(rig.group().describe()).toBeNull()
  })

  test('a consumer group loses an old offset in the first sweep after it becomes empty', async () => {
    const rig = shortLived()
    const member = new ConsumerMember(rig, 'a')
    await member.join()
    await rig.commit(member, 0n)
    await rig.advance(20 * MINUTE_MS)
    expect(topicsLeft(rig)).toEqual(['orders'])
    await member.heartbeat({ memberEpoch: -1 })
    await rig.advance(MINUTE_MS)
    expect(rig.group().describe()).toBeNull()
  })

  test('an unreadable subscription counts as one to every topic', async () => {
    const rig = shortLived()
    const member = new ClassicMember(rig)
    await member.join({ ...patient, protocols: [{ name: 'odd', metadata: NO_BYTES }] })
    await member.sync()
    await rig.commit(member, 0n)
    await rig.advance(20 * MINUTE_MS)
    expect(topicsLeft(rig)).toEqual(['orders'])
    expect(await deleteOffset(rig, 'refunds')).toBe('GROUP_SUBSCRIBED_TO_TOPIC')
  })

  test('a retention time in the commit counts, but not while a transaction is open on the partition', async () => {
    const rig = shortLived()
    for (const topic of ['orders', 'refunds'])
      await rig.commit({}, 0n, { topic, version: 4, retentionTimeMs: 1000n })
    await rig.commitIn(rig.producer('t'), {}, 0n)
    await rig.advance(MINUTE_MS)
    expect(topicsLeft(rig)).toEqual(['orders'])
    expect(rig.group().log()[0]?.version).toBe(1)
  })
})

describe('deletion', () => {
  test('members protect their group and their topics', async () => {
    const rig = new Rig()
    const deleteGroup = async () =>
      errorName((await rig.send(apis.DeleteGroups, { groupsNames: [GROUP] })).results[0]?.errorCode ?? -1)
    const member = await soleMember(rig)
    for (const topic of ['orders', 'refunds']) await rig.commit(member, 0n, { topic })
    expect(await deleteOffset(rig, 'orders')).toBe('GROUP_SUBSCRIBED_TO_TOPIC')
    expect(await deleteOffset(rig, 'refunds')).toBe('NONE')
    expect(await deleteGroup()).toBe('NON_EMPTY_GROUP')

    await member.leave()
    expect([await deleteGroup(), await deleteGroup()]).toEqual(['NONE', 'GROUP_ID_NOT_FOUND'])
    expect(
      rig
        .group()
        .log()
        .filter(({ value }) => value === null),
    ).toMatchObject([{ key: { topic: 'refunds' } }, { key: { topic: 'orders' } }, { type: 'GroupMetadata' }])
  })

  test('a group whose tombstones exceed one batch is still deleted', async () => {
    const rig = new Rig({ 'message.max.bytes': 150 })
    for (const partition of [0, 1, 2, 3]) expect(await rig.commit({}, 0n, { partition })).toBe('NONE')
    await rig.send(apis.DeleteGroups, { groupsNames: [GROUP] })
    expect(rig.group().describe()).toBeNull()
  })

  test.each([0, 1000])(
    'a recreated topic has no offsets (coordinator loading for %i ms)',
    async (loadingMs) => {
      const rig = new Rig()
      await rig.commit({}, 0n)
      await rig.group().moveCoordinator(1, { loadingMs })
      rig.cluster.deleteTopic(rig.cluster.topics.get('orders') as Topic)
      rig.cluster.createTopic({ name: 'orders' })
      await rig.advance(loadingMs)
      expect(await fetchStable(rig)).toBe(-1n)
    },
  )
})
