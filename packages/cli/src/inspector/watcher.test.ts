import { createClient, giveUp } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import { OFFSETS_TOPIC, silentLogger, sleep, virtualRuntime } from '@tidemark/shared'
import { expect, onTestFinished, test, vi } from 'vitest'
import { LAG_HISTORY_MS } from './lag-board.ts'
import { GROUPS_A_SLICE } from './lag-sweep.ts'
import { WINDOW_OFFSETS } from './log-tail.ts'
import { MAX_OPEN_GROUPS } from './open-groups.ts'
import { IDLE_MS, Watcher } from './watcher.ts'

const clientId = 'inspector'

async function world(options = {}, intervalMs = 1000) {
  const runtime = virtualRuntime(1)
  const { clock } = runtime
  const run = (work) => clock.run(work)
  const logger = silentLogger
  const mock = await run(startMockCluster({ topics: { orders: 2 }, ...options, runtime, logger }))
  const user = createClient({ brokers: mock.brokers, runtime, logger, clientId: 'user' })
  const client = createClient({ brokers: mock.brokers, runtime, logger, clientId, retryTimeoutMs: 5000 })
  const watcher = new Watcher(client, clock, intervalMs)
  onTestFinished(async () => {
    watcher.close()
    await run(Promise.all([client.close(), user.close()]))
    await run(mock.close())
  })
  await mock.append('orders', Array(10).fill({ partition: 0, value: 'v' }))
  return {
    mock,
    user,
    client,
    watcher,
    run,
    pass: (ms) => run(sleep(clock, ms)),
    commit: (groupId, nextOffset) =>
      run(user.admin.setOffsets(groupId, [{ topic: 'orders', partition: 0, nextOffset }])),
    async look(groupId) {
      watcher.view(groupId)
      await run(watcher.refresh())
      return watcher.view(groupId)
    },
  }
}

test('it sends only requests that read, and creates nothing on a new cluster', async () => {
  const { mock, look, commit } = await world()
  expect((await look('billing')).subject).toMatchObject({
    status: { state: 'Dead' },
    log: { partition: null },
  })
  expect((await look(null)).subject.partitions.map(({ logEnd }) => logEnd)).toEqual(['10', '0'])
  expect(mock.topics()).toEqual(['orders'])

  await commit('billing', 4n)
  expect((await look('billing')).subject).toMatchObject({ status: { lag: '6' }, log: { matching: 1 } })
  await look('absent')
  const reads =
    /^(ApiVersions|Metadata|List\w+|Describe\w+|\w+Describe|FindCoordinator|(Offset)?Fetch|OffsetForLeaderEpoch)$/
  const sent = mock.requests({ clientId }).map(({ api }) => api)
  expect(sent).toContain('Fetch')
  expect(sent.filter((api) => !reads.test(api))).toEqual([])
  expect(mock.groups().map(({ id }) => id)).toEqual(['billing'])
})

test.each([
  ['classic', (which) => ['generation 1, 1 member', `generation 2, 0 members\nuser left ${which}`]],
  ['consumer', (which) => [`user subscribed ${which}`, `user left ${which}`]],
])('a %s member shows with its assignment, and the timeline says just who left', async (protocol, texts) => {
  const { user, run, look } = await world()
  const consumer = await run(user.pullConsumer({ groupId: 'g', topics: ['orders'], protocol }))
  const { status } = (await look('g')).subject
  expect(status).toMatchObject({ protocol, members: [{ clientId: 'user', assignment: ['orders 0-1'] }] })
  expect(status.partitions.map(({ owner }) => owner)).toEqual(Array(2).fill(status.members[0].memberId))
  const [{ memberId, host }] = status.members
  await run(consumer.close())
  const { events } = (await look('g')).subject.log
  expect(
    events
      .filter(({ kind }) => kind === 'rebalance')
      .map(({ text }) => text)
      .reverse(),
  ).toEqual(
    texts(`(…${memberId.slice(-6)} on ${host.replace('/', '')})`).map((text) =>
      expect.stringContaining(text),
    ),
  )
})

test('an aborted transaction is no commit, and its markers do not stall the reading', async () => {
  const { user, run, look, commit } = await world()
  await commit('g', 8n)
  const producer = user.transactionalProducer({ transactionalId: 'tx' })
  for (const [nextOffset, end] of [
    [1n, 'abort'],
    [9n, 'commit'],
    [2n, 'abort'],
  ]) {
    const transaction = await run(producer.begin())
    await run(transaction.sendOffsets('g', [{ topic: 'orders', partition: 0, nextOffset }]))
    await run(transaction[end]())
  }
  expect((await look('g')).subject.log.events.map(({ text }) => text)).toEqual([
    'orders-0: 8 → 9',
    'orders-0: at 8',
  ])
})

test('a long offsets log is read only near its end, also after falling behind', async () => {
  const { user, run, look } = await world({ topics: { orders: 1000 } })
  const positions = Array.from({ length: 1000 }, (_, partition) => ({
    topic: 'orders',
    partition,
    nextOffset: 0n,
  }))
  for (const end of [22_000n, 44_000n]) {
    for (let round = 0; round < 22; round++) await run(user.admin.setOffsets('noisy', positions))
    const { log } = (await look('noisy')).subject
    expect(log).toMatchObject({ partial: true })
    expect(log.records[0].offset).toBe(String(end - 1n))
    const unread = ({ offset }) => BigInt(offset) >= end - 22_000n && BigInt(offset) < end - WINDOW_OFFSETS
    expect(log.events.filter(unread)).toEqual([])
    expect(log.events.map(({ offset }) => offset)).toContain(String(end - WINDOW_OFFSETS))
  }
})

test('every group has its lag at once, for one request each', async () => {
  const { mock, commit, look, pass, watcher } = await world({}, 60_000)
  const count = GROUPS_A_SLICE + 100
  for (let index = 0; index < count; index++) await commit(`g${index}`, 1n)
  watcher.view(null)
  await pass(5000)
  expect(mock.requests({ clientId, api: 'OffsetFetch' })).toHaveLength(count)
  const { groups, unreadGroups } = await look(null)
  expect([groups.map(({ lag }) => lag), unreadGroups]).toEqual([Array(count).fill('9'), 0])
})

test('a total says how many partitions it leaves out, in the list as on the page', async () => {
  const { mock, commit, look } = await world({ topics: { orders: 3 } })
  await mock.append('orders', [{ partition: 1, value: 'v' }])
  await commit('g', 4n)
  const total = { lag: '6', unknownPartitions: 1 }
  expect((await look(null)).groups).toMatchObject([total])
  expect((await look('g')).subject.status).toMatchObject(total)
})

test('a group shows its blocking record, the work left and its age, and its retries and dead letters', async () => {
  const { mock, user, run, pass, look } = await world()
  await run(
    user.pushConsumer({
      groupId: 'g',
      topics: ['orders'],
      ordering: 'none',
      concurrency: 10,
      drainTimeoutMs: 0,
      retry: { via: 'topic', delaysMs: [3_600_000], whenExhausted: 'dead-letter' },
      onRecord({ offset }) {
        if (offset === 0n) throw giveUp('bad')
        if (offset < 3n) throw new Error('later')
        return offset === 4n ? new Promise(() => undefined) : undefined
      },
    }),
  )
  await pass(90_000)
  expect((await look(null)).groups).toMatchObject([{ lag: '6', unknownPartitions: 0 }])
  await look('g')
  await pass(10_000)
  const { status } = (await look('g')).subject
  expect(status).toMatchObject({ lag: '6', work: { left: '1', retries: '2', deadLetters: '1' } })
  expect(status.work.ageMs / 1000).toBeCloseTo(102, -1)
  expect(status.partitions.find(({ topic }) => topic === 'orders')).toMatchObject({
    left: '1',
    blockedBy: '4',
  })

  mock.fault({ api: 'Fetch', clientId, topic: 'orders' }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
  await pass(10_000)
  expect((await look('g')).subject.status.work).toMatchObject({ left: '1', untimedPartitions: 1 })
})

test('a backwards commit stays in the timeline after compaction, although its group was closed', async () => {
  const { mock, commit, look, pass } = await world({}, 10_000)
  for (const offset of [5n, 2n, 7n]) await commit('g', offset)
  const { events } = (await look('g')).subject.log
  expect(events.map(({ kind }) => kind)).toEqual(['commit', 'backwards', 'commit'])
  await pass(2 * IDLE_MS)
  expect((await look('g')).subject.log).toMatchObject({ events, records: [{}, { backwards: true }, {}] })
  for (let index = 0; index < MAX_OPEN_GROUPS; index++) await look(`other-${index}`)
  expect(mock.compact(OFFSETS_TOPIC)).toBe(2)
  expect((await look('g')).subject.log).toMatchObject({ events, matching: 1 })
})

test('the history has a gap where the cluster was down, or nobody looked', async () => {
  const { mock, commit, look, pass, run } = await world()
  const gaps = async () => (await look('g')).subject.lagHistory.filter(({ afterGap }) => afterGap).length
  await commit('g', 1n)
  await look('g')
  await pass(10_000)
  expect(await gaps()).toBe(0)
  await run(mock.node(1).stop())
  await pass(7000)
  await run(mock.node(1).start())
  await pass(10_000)
  expect(await gaps()).toBe(1)
  await pass(2 * IDLE_MS)
  expect(await gaps()).toBe(2)
})

test('it asks nothing until a page does, and stops when the page has gone', async () => {
  const { mock, commit, look, pass, watcher } = await world({}, 10_000)
  const sent = () => mock.requests({ clientId }).length
  await commit('g', 1n)
  await pass(60_000)
  expect(sent()).toBe(0)
  await look('g')
  await pass(IDLE_MS + 30_000)
  const count = sent()
  await pass(60_000)
  expect(sent()).toBe(count)
  expect(watcher.view(null)).toMatchObject({ groups: [{ lag: null }], unreadGroups: 1 })
  expect((await look('g')).subject.log.matching).toBe(1)
})

test('open groups and the history of lag are bounded', async () => {
  const { commit, look, pass, watcher } = await world({}, 60_000)
  await commit('g', 1n)
  const [oldest] = (await look('g')).subject.lagHistory
  expect(watcher.log('g').fields(0n)).toContain('OffsetCommit')
  for (let index = 0; index < MAX_OPEN_GROUPS; index++) await look(`other-${index}`)
  expect(watcher.log('g')).toBeUndefined()
  await pass(LAG_HISTORY_MS)
  expect((await look('g')).subject.lagHistory).not.toContainEqual(oldest)
})

test('without the right to the offsets topic, the rest is still shown', async () => {
  const { mock, commit, look } = await world()
  await commit('g', 4n)
  const fault = mock.fault({ api: 'Fetch', topic: OFFSETS_TOPIC }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
  expect((await look('g')).subject).toMatchObject({
    status: { lag: '6' },
    log: { problem: expect.stringContaining('may not read __consumer_offsets') },
  })
  fault.remove()
  expect((await look('g')).subject.log).toMatchObject({ problem: null, matching: 1 })
})

test('a forbidden group fails alone', async () => {
  const { mock, commit, look } = await world()
  await commit('open', 4n)
  await commit('secret', 4n)
  expect((await look(null)).groups).toMatchObject([{ lag: '6' }, { lag: '6' }])
  mock.fault({ api: 'OffsetFetch', groupId: 'secret' }, { error: 'GROUP_AUTHORIZATION_FAILED' })
  expect(await look('secret')).toMatchObject({
    problem: null,
    groups: [{ lag: '6' }, { lag: null }],
    subject: { status: null, problem: expect.stringContaining('no right to the group') },
  })
})

test('a streams group is not said to be missing', async () => {
  const { client, look } = await world()
  vi.spyOn(client.admin, 'listGroups').mockResolvedValue([
    { groupId: 's', protocol: 'streams', protocolType: 'streams', state: 'Stable' },
  ])
  expect((await look('s')).subject.status).toMatchObject({ protocol: 'streams', state: 'Stable' })
})

test('a partition without a leader does not hide the others', async () => {
  const { mock, commit, look } = await world({
    nodes: 2,
    topics: { orders: { partitions: 2, replicationFactor: 1 } },
  })
  await commit('g', 4n)
  await mock.node(mock.topic('orders').partitions[1].leader).stop()
  expect((await look('g')).subject.status.partitions).toMatchObject([{ lag: '6' }, { logEnd: null }])
})

test('it shows who shares a partition, and the work that a share group has left', async () => {
  const { user, run, look } = await world()
  // The first call loads the code, which takes real time that a virtual clock would not wait for.
  await user.shareConsumer({}).catch(() => {})
  const options = { groupId: 'jobs', topics: ['orders'], drainTimeoutMs: 0 }
  const member = await run(user.sharePullConsumer(options))
  await run(member.poll({ maxRecords: 1 }))
  for (const delivery of await run(member.poll({ maxRecords: 3 }))) delivery.accept()
  await run(member.flush())
  const { subject, groups } = await look('jobs')
  expect(groups).toMatchObject([{ groupId: 'jobs', state: 'Stable', lag: '10' }])
  expect(subject.status).toMatchObject({ protocol: 'share', members: [{ assignment: ['orders 0-1'] }] })
  expect(subject.status.partitions[0]).toMatchObject({
    committed: '0',
    lag: '10',
    left: '7',
    owner: null,
    sharedBy: 1,
  })
})
