import { ClassicMember, intrude, stabilize, syncAll } from '../../probe/classic-member.ts'
import { CLIENT_ID } from '../../probe/connection.ts'
import { equal, has, matches, within } from '../../run/verdict.ts'
import type { BrokerCase } from './case-context.ts'
import { SESSION_MS, SHORT_SESSIONS } from './common-needs.ts'

const DELAY = 'group.initial.rebalance.delay.ms'
/** A timer may seem this much early, since two clocks measure it. */
const EARLY_MS = 50

const idFrom = (prefix: string): RegExp => new RegExp(`^${prefix}-[\\w-]{22,36}$`)

export const joiningCases: BrokerCase[] = [
  {
    id: 'GROUP-01',
    title: 'Every join phase is a generation',
    rule: 'A group goes from Empty through PreparingRebalance and CompletingRebalance to Stable. Each join phase adds one to the generation, even one that ends with no members.',
    async run(t) {
      const { group } = await t.lastingGroup()
      const first = new ClassicMember(group)
      has('the first join', await first.join(), { generation: 1 })
      equal('the state before the sync', await group.state(), 'CompletingRebalance')
      await syncAll([first])
      equal('the state after the sync', await group.state(), 'Stable')
      await first.leave()
      equal('the state after the last leave', await group.state(), 'Empty')
      const [second] = await stabilize(group, {})
      equal("the next member's generation", second.generation, 3)
      await intrude(group, second)
      equal('the state once another joins', await group.state(), 'PreparingRebalance')
      has('the rejoin', await second.join(), { generation: 4 })
    },
  },
  {
    id: 'GROUP-02',
    title: 'The broker issues member ids',
    rule: 'From v4 a dynamic member first gets MEMBER_ID_REQUIRED and an id made from its client id. That id lapses if it is not used within one session. Members on older versions, and static members, join at once. A made-up id gets UNKNOWN_MEMBER_ID.',
    needs: { apis: { JoinGroup: [3, 4, 5] }, ...SHORT_SESSIONS },
    slow: true,
    async run(t) {
      const { group } = await t.lastingGroup()
      const tardy = new ClassicMember(group, { sessionTimeoutMs: SESSION_MS })
      has('a v4 join without an id', await tardy.requestJoin({ version: 4 }), { error: 'MEMBER_ID_REQUIRED' })
      matches('the issued id', tardy.id, idFrom(CLIENT_ID))
      has('a join with a made-up id', await new ClassicMember(group).requestJoin({ memberId: 'made-up' }), {
        error: 'UNKNOWN_MEMBER_ID',
      })
      await t.time.sleep(SESSION_MS * 2)
      has('a join with a lapsed id', await t.time.outwait(tardy.requestJoin()), {
        error: 'UNKNOWN_MEMBER_ID',
      })
      has(
        'a v3 join without an id',
        await t.time.outwait(new ClassicMember(await t.group()).requestJoin({ version: 3 })),
        { error: 'NONE' },
      )
      const fixed = new ClassicMember(await t.group(), { instanceId: 'fixed' })
      has('a static join without an id', await t.time.outwait(fixed.requestJoin({ version: 5 })), {
        error: 'NONE',
      })
      matches("the static member's id", fixed.id, idFrom('fixed'))
    },
  },
  {
    id: 'GROUP-03',
    title: 'Sessions and group size are bounded',
    rule: "A session time-out outside the broker's limits gets INVALID_SESSION_TIMEOUT. A member beyond group.max.size gets GROUP_MAX_SIZE_REACHED.",
    async run(t) {
      const group = await t.group()
      const limits = [
        t.setting('group.min.session.timeout.ms', 6000) - 1,
        t.setting('group.max.session.timeout.ms', 1_800_000) + 1,
      ]
      for (const sessionTimeoutMs of limits.filter((ms) => ms < 2 ** 31)) {
        const joined = await t.time.outwait(new ClassicMember(group, { sessionTimeoutMs }).startJoin())
        has(`a session of ${sessionTimeoutMs} ms`, joined, { error: 'INVALID_SESSION_TIMEOUT' })
      }
      await t.part('the size limit', { settings: { 'group.max.size': { max: 10 } } }, async () => {
        await stabilize(group, {}, ...Array.from({ length: t.setting('group.max.size') - 1 }, () => ({})))
        has('one member too many', await t.time.outwait(new ClassicMember(group).startJoin()), {
          error: 'GROUP_MAX_SIZE_REACHED',
        })
      })
    },
  },
  {
    id: 'GROUP-04',
    title: 'An Empty group waits for company',
    rule: 'Each time a group leaves Empty, the join waits for group.initial.rebalance.delay.ms. If another member arrives in that time, it waits once more, and both share a generation.',
    needs: { apis: { JoinGroup: 5 }, settings: { [DELAY]: { min: 1000, max: 10_000 } } },
    slow: true,
    async run(t) {
      const { group } = await t.lastingGroup()
      const alone = new ClassicMember(group)
      let startedAt = t.time.now()
      await alone.join()
      within('the wait in ms of a lone member', t.time.now() - startedAt, {
        min: t.setting(DELAY) - EARLY_MS,
      })
      await alone.leave()
      startedAt = t.time.now()
      const joins = ['one', 'two'].map((instanceId) => new ClassicMember(group, { instanceId }).startJoin())
      await t.time.eventually(
        'the number of waiting members',
        async () => (await group.describe()).members.length,
        2,
      )
      const joined = await t.time.outwait(Promise.all(joins))
      within('the wait in ms of two members', t.time.now() - startedAt, {
        min: 2 * t.setting(DELAY) - EARLY_MS,
      })
      equal(
        'their generations',
        joined.map(({ generation }) => generation),
        [3, 3],
      )
    },
  },
  {
    id: 'GROUP-05',
    title: 'The longest rebalance time-out ends a join phase',
    rule: 'A join phase waits for every member, up to the longest rebalance time-out among them. Dynamic members that are absent then are removed; static ones stay.',
    needs: { apis: { JoinGroup: 5 } },
    slow: true,
    async run(t) {
      const group = await t.group()
      const brief = { rebalanceTimeoutMs: 5000 }
      const [leader, dynamic, fixed] = await stabilize(group, { rebalanceTimeoutMs: 8000 }, brief, {
        ...brief,
        instanceId: 'fixed',
      })
      const startedAt = t.time.now()
      dynamic.options.topics = [t.missingTopic()]
      const joined = await dynamic.join()
      within('the wait in ms for absent members', t.time.now() - startedAt, { min: 8000 - EARLY_MS })
      equal('the members of the new generation', joined.members, [dynamic.id, fixed.id].sort())
      equal("the absent dynamic member's heartbeat", await leader.heartbeat(), 'UNKNOWN_MEMBER_ID')
    },
  },
  {
    id: 'GROUP-06',
    title: 'The first member leads',
    rule: 'The first member to join is the leader, and stays the leader for as long as it keeps rejoining. When it does not, another takes over. Only the leader is sent the list of members.',
    async run(t) {
      const group = await t.group()
      const [first] = await stabilize(group, {})
      const { newcomer, joining } = await intrude(group, first)
      const rejoined = await first.join()
      has("the follower's reply", await joining, { leader: first.id, members: [] })
      has("the leader's reply", rejoined, { leader: first.id, members: [first.id, newcomer.id].sort() })
      await first.leave()
      has("the follower's reply once the leader has left", await newcomer.join(), {
        leader: newcomer.id,
        members: [newcomer.id],
      })
    },
  },
  {
    id: 'GROUP-07',
    title: 'Members vote for the protocol',
    rule: 'Each member votes for its first choice among the protocols that all support. A join that shares no protocol or protocol type with the group, or names none, gets INCONSISTENT_GROUP_PROTOCOL.',
    async run(t) {
      const group = await t.group()
      const [leader, ...others] = await stabilize(
        group,
        { protocols: ['a', 'b'] },
        { protocols: ['x', 'b', 'a'] },
        { protocols: ['x', 'b', 'a'] },
      )
      const rejoining = leader.startJoin()
      await t.time.eventually("a follower's heartbeat", () => others[0].heartbeat(), 'REBALANCE_IN_PROGRESS')
      await Promise.all(others.map((member) => member.startJoin()))
      has('the chosen protocol', await rejoining, { protocol: 'b' })
      const refused = { error: 'INCONSISTENT_GROUP_PROTOCOL' } as const
      const misfits = {
        'no shared protocol': { protocols: ['x'] },
        'another type': { protocols: ['b'], protocolType: 'connect' },
      }
      for (const [what, options] of Object.entries(misfits)) {
        has(
          `a join with ${what}`,
          await t.time.outwait(new ClassicMember(group, options).startJoin()),
          refused,
        )
      }
      for (const [what, options] of Object.entries({
        'no protocol': { protocols: [] },
        'no type': { protocolType: '' },
      })) {
        has(
          `a first join with ${what}`,
          await t.time.outwait(new ClassicMember(await t.group(), options).startJoin()),
          refused,
        )
      }
    },
  },
  {
    id: 'GROUP-08',
    title: 'Only some rejoins start a rebalance',
    rule: "In a Stable group, the leader's rejoin or changed metadata starts a rebalance. A follower that rejoins unchanged is just told the current generation. Before the sync, so is any member that rejoins unchanged.",
    async run(t) {
      const group = await t.group()
      const [leader, follower] = await stabilize(group, {}, {})
      const { generation } = leader
      has("an unchanged follower's rejoin", await follower.join(), { generation })
      equal("the leader's heartbeat after it", await leader.heartbeat(), 'NONE')

      const rejoining = leader.startJoin()
      await t.time.eventually(
        "the follower's heartbeat after the leader rejoins",
        () => follower.heartbeat(),
        'REBALANCE_IN_PROGRESS',
      )
      await Promise.all([follower.join(), rejoining])
      has("the leader's repeated join before the sync", await leader.join(), { generation: generation + 1 })
      await syncAll([leader, follower])

      follower.options.topics = [t.missingTopic()]
      follower.startJoin()
      await t.time.eventually(
        "the leader's heartbeat after a follower changes",
        () => leader.heartbeat(),
        'REBALANCE_IN_PROGRESS',
      )
    },
  },
]
