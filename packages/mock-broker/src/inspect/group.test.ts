import { expect, test, vi } from 'vitest'
import {
  ClassicMember,
  ConsumerMember,
  orders,
  pair,
  SESSION_MS,
  settle,
  soleMember,
} from '../coordinator/testing/members.ts'
import { Rig } from '../coordinator/testing/rig.ts'

/** Tells whether a wait has ended, once everything that can happen without time passing has. */
function track(rig: Rig, wait: Promise<void>): () => Promise<boolean> {
  const done = vi.fn()
  void wait.then(done)
  return async () => {
    await rig.advance(0)
    return done.mock.calls.length > 0
  }
}

test('waitForCommit ends at or beyond every position, and not on a pending one', async () => {
  const rig = new Rig()
  const done = track(
    rig,
    rig.group().waitForCommit(orders(0, 1).map((each) => ({ ...each, nextOffset: 5n }))),
  )
  const producer = rig.producer('t')
  await rig.commit({}, 6n)
  await rig.commit({}, 4n, { partition: 1 })
  await rig.commitIn(producer, {}, 5n, { partition: 1 })
  expect(await done()).toBe(false)

  await rig.end(producer, 'commit')
  expect(await done()).toBe(true)
  expect(
    rig
      .group()
      .log()
      .map(({ transaction }) => transaction),
  ).toEqual([null, null, 'committed'])
})

test('waitUntilStable sits out the first round of a cooperative rebalance', async () => {
  const rig = new Rig()
  const leader = await soleMember(rig)
  const follower = new ClassicMember(rig)
  const done = track(rig, rig.group().waitUntilStable({ members: 2 }))
  leader.owned = leader.assignment
  await Promise.all([follower.join(), leader.join()])
  await Promise.all([follower.sync(), leader.sync([[leader, orders(0, 1)]])])
  expect(await done()).toBe(false)

  leader.owned = leader.assignment
  await Promise.all([leader.join(), follower.join()])
  await leader.sync([
    [leader, orders(0, 1)],
    [follower, orders(2, 3)],
  ])
  expect(await done()).toBe(false)
  await follower.sync()
  expect(await done()).toBe(true)
  expect(rig.group().assignments()).toEqual({
    [leader.memberId]: orders(0, 1),
    [follower.memberId]: orders(2, 3),
  })
})

test('waitUntilStable follows a consumer group, and the end of a session', async () => {
  const rig = new Rig({ 'group.consumer.session.timeout.ms': SESSION_MS })
  const [a, b] = [new ConsumerMember(rig, 'a'), new ConsumerMember(rig, 'b')]
  const stable = track(rig, rig.group().waitUntilStable({ members: 2 }))
  await a.join()
  await b.join()
  expect(await stable()).toBe(false)
  await settle(a, b)
  expect(await stable()).toBe(true)

  const empty = track(rig, rig.group().waitUntilStable({ members: 0 }))
  expect(await empty()).toBe(false)
  await rig.advance(SESSION_MS)
  expect(await empty()).toBe(true)
})

test('a wait that times out explains the group', async () => {
  const rig = new Rig()
  const [leader, follower] = await pair(rig)
  await rig.commit(leader, 0n)
  void leader.join()

  await expect(
    rig.runtime.clock.run(rig.group().waitUntilStable({ members: 2, timeoutMs: 50 })),
  ).rejects.toMatchObject({
    code: 'TIMED_OUT',
    message: [
      'Gave up after 50 ms. Waited for a stable group of 2.',
      `Group "billing" is PreparingRebalance (classic protocol, generation 2) and is coordinated by node ${rig.home().leader}.`,
      'Members: 2',
      `  ${leader.memberId} (client "app") subscribes to orders and is assigned orders-0, orders-1`,
      `  ${follower.memberId} (client "app") subscribes to orders and is assigned orders-2, orders-3; the group is waiting for its join`,
      'Committed offsets: orders-0 at 0',
    ].join('\n'),
  })
  const wait = rig.group('biling').waitForCommit({ topic: 'orders', partition: 0, nextOffset: 1n })
  await expect(rig.runtime.clock.run(wait)).rejects.toThrow(
    'a commit of orders-0 at 1.\nGroup "biling" does not exist',
  )
})

test('expireMember takes a member id or an instance id', async () => {
  const rig = new Rig()
  const [leader, follower] = await pair(rig, ['pod-0'])
  rig.group().expireMember('pod-0')
  expect([await leader.heartbeat(), await follower.heartbeat()]).toEqual([
    'UNKNOWN_MEMBER_ID',
    'REBALANCE_IN_PROGRESS',
  ])

  rig.group().expireMember(follower.memberId)
  expect(rig.group().describe()?.state).toBe('Empty')
  expect(() => rig.group().expireMember('pod-0')).toThrow('There is no member "pod-0" to expire')
})

test('bad arguments are named', async () => {
  const group = new Rig().group()
  await expect(
    group.waitForCommit({ topic: 'orders', partition: 0, nextOffset: 1 } as never),
  ).rejects.toThrow('nextOffset')
  await expect(group.waitUntilStable({ member: 2 } as never)).rejects.toThrow('"member" is not known')
  await expect(group.waitUntilStable({ signal: AbortSignal.abort() })).rejects.toMatchObject({
    code: 'ABORTED',
  })
  await expect(group.moveCoordinator(9)).rejects.toThrow('Node 9 does not exist')
  await expect(group.moveCoordinator(1, { loadingMs: -1 })).rejects.toThrow('loadingMs')
})
