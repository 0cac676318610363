import { errorName } from '@tidemark/shared'
import { ClassicMember, intrude, stabilize, syncAll } from '../../probe/classic-member.ts'
import { equal, has, within } from '../../run/verdict.ts'
import type { BrokerCase } from './case-context.ts'
import { SESSION_MS, SHORT_SESSIONS } from './common-needs.ts'

export const membershipCases: BrokerCase[] = [
  {
    id: 'GROUP-09',
    title: "Followers wait for the leader's assignment",
    rule: "A follower's SyncGroup is held until the leader's arrives. Its assignment is empty if the leader left it out. A Stable group repeats the stored assignment. Once a new rebalance begins, the answer is REBALANCE_IN_PROGRESS, even to a held request. From v5 a sync must name the group's protocol.",
    async run(t) {
      const group = await t.group()
      const [leader] = await stabilize(group, {})
      const second = await intrude(group, leader)
      const follower = second.newcomer
      await Promise.all([leader.join(), second.joining])
      const syncing = follower.sync()
      await t.time.isHeld("a follower's SyncGroup before the leader's", syncing)
      equal("the leader's sync", await leader.sync({ [leader.id]: 'all' }), {
        error: 'NONE',
        assignment: 'all',
      })
      equal('the sync of a member that was left out', await syncing, { error: 'NONE', assignment: '' })
      equal('a repeated sync', await leader.sync({ [leader.id]: 'other' }), {
        error: 'NONE',
        assignment: 'all',
      })
      await t.part('the protocol name', { apis: { SyncGroup: 5 } }, async () => {
        for (const protocol of [null, 'other']) {
          leader.protocol = protocol
          has(`a v5 sync that names protocol ${protocol}`, await leader.sync({}, { version: 5 }), {
            error: 'INCONSISTENT_GROUP_PROTOCOL',
          })
        }
      })

      const third = await intrude(group, leader)
      has('a sync in PreparingRebalance', await follower.sync(), { error: 'REBALANCE_IN_PROGRESS' })
      await Promise.all([leader.startJoin(), follower.startJoin(), third.joining])
      const interrupted = follower.sync()
      await t.time.isHeld("a follower's SyncGroup before the leader's", interrupted)
      await third.newcomer.leave()
      has('a held sync when a rebalance starts', await t.time.outwait(interrupted), {
        error: 'REBALANCE_IN_PROGRESS',
      })
    },
  },
  {
    id: 'GROUP-10',
    title: 'Heartbeats and syncs are fenced like commits',
    rule: 'Heartbeat and SyncGroup check the instance id, member id and generation; an unknown group gives UNKNOWN_MEMBER_ID. A valid heartbeat gets REBALANCE_IN_PROGRESS only in PreparingRebalance.',
    needs: { apis: { Heartbeat: 3, SyncGroup: 3, JoinGroup: 5 } },
    async run(t) {
      const [group, unknown] = [await t.group(), await t.group()]
      const [member] = await stabilize(group, { instanceId: 'one' })
      const stray = new ClassicMember(unknown)
      const refusals = [
        ['an unknown group', stray, { memberId: 'm', generation: 1 }, 'UNKNOWN_MEMBER_ID'],
        ['an unknown member', member, { memberId: 'm', instanceId: null }, 'UNKNOWN_MEMBER_ID'],
        ['an unknown instance', member, { instanceId: 'two' }, 'UNKNOWN_MEMBER_ID'],
        ["another member's instance", member, { memberId: 'm' }, 'FENCED_INSTANCE_ID'],
        ['a wrong generation', member, { generation: member.generation + 1 }, 'ILLEGAL_GENERATION'],
      ] as const
      for (const [what, sender, identity, error] of refusals) {
        equal(`a heartbeat with ${what}`, await sender.heartbeat(identity), error)
        equal(`a sync with ${what}`, (await sender.sync({}, identity)).error, error)
      }
      equal('a heartbeat while Stable', await member.heartbeat(), 'NONE')
      const { joining } = await intrude(group, member)
      await Promise.all([member.join(), joining])
      equal('a heartbeat in CompletingRebalance', await member.heartbeat(), 'NONE')
    },
  },
  {
    id: 'GROUP-11',
    title: 'Silence removes a member, a closed socket does not',
    rule: 'A member that is silent for a whole session is removed, unless the broker is holding its join. It makes no difference whether its connection is open. A member that does not sync within the rebalance time-out is removed too.',
    needs: SHORT_SESSIONS,
    slow: true,
    async run(t) {
      const group = await t.group()
      const [watcher, silent] = await stabilize(group, {}, { sessionTimeoutMs: SESSION_MS })
      const lastWord = t.time.now()
      await silent.heartbeat()
      t.probe.hangUp()
      await t.time.eventually(
        "another member's heartbeat",
        () => watcher.heartbeat(),
        'REBALANCE_IN_PROGRESS',
      )
      within('the silence in ms before the removal', t.time.now() - lastWord, { min: SESSION_MS - 50 })
      equal("the silent member's heartbeat", await silent.heartbeat(), 'UNKNOWN_MEMBER_ID')

      watcher.options.rebalanceTimeoutMs = 3000
      await watcher.join()
      await syncAll([watcher])
      const { joining } = await intrude(group, watcher, { sessionTimeoutMs: SESSION_MS })
      await t.time.sleep(SESSION_MS * 1.5)
      await watcher.join()
      has('a join that was held for longer than its session', await joining, {
        error: 'NONE',
        generation: watcher.generation,
      })

      const idle = new ClassicMember(await t.group(), { rebalanceTimeoutMs: 3000 })
      await idle.join()
      await t.time.eventually(
        'the heartbeat of a member that never syncs',
        () => idle.heartbeat(),
        'UNKNOWN_MEMBER_ID',
      )
    },
  },
  {
    id: 'GROUP-12',
    title: 'A leave takes effect at once',
    rule: 'LeaveGroup removes the member, starts a rebalance and keeps the offsets. An unknown member gets UNKNOWN_MEMBER_ID. Up to v2 that error is at the top level, and from v3 it is on the member. From v3 an instance id alone is enough.',
    needs: { apis: { LeaveGroup: [1, 3], JoinGroup: 5 } },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const [fixed, leaver] = await stabilize(group, { instanceId: 'fixed' }, {})
      await group.store(topic, 4, leaver.identity)
      await leaver.leave()
      equal("the other member's heartbeat", await fixed.heartbeat(), 'REBALANCE_IN_PROGRESS')
      equal('a second leave in v1', await leaver.requestLeave({ version: 1 }), {
        error: 'UNKNOWN_MEMBER_ID',
        member: null,
      })
      equal('a second leave in v3', await leaver.requestLeave({ version: 3 }), {
        error: 'NONE',
        member: 'UNKNOWN_MEMBER_ID',
      })
      equal('a leave by instance id', await fixed.requestLeave({ version: 3, memberId: '' }), {
        error: 'NONE',
        member: 'NONE',
      })
      equal("the group's state", await group.state(), 'Empty')
      equal('the stored offset', await group.committed(topic), 4)
    },
  },
  {
    id: 'GROUP-13',
    title: 'A static member is replaced without a rebalance',
    rule: 'In a Stable group, a known instance that joins anew gets a new member id, the same generation and its old assignment. The old id is fenced. If the instance does this before the sync, it causes a rebalance.',
    needs: { apis: { JoinGroup: 5, OffsetCommit: 7 } },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const [leader, old] = await stabilize(group, {}, { instanceId: 'fixed' })
      const successor = new ClassicMember(group, { instanceId: 'fixed' })
      has("the successor's join", await successor.join(), { generation: old.generation })
      equal('whether it has the old member id', successor.id === old.id, false)
      equal('its assignment', await successor.sync(), { error: 'NONE', assignment: 'share-1' })
      equal("the leader's heartbeat", await leader.heartbeat(), 'NONE')
      equal("the old member's heartbeat", await old.heartbeat(), 'FENCED_INSTANCE_ID')
      equal("the old member's commit", await group.commit(topic, 1, old.identity), 'FENCED_INSTANCE_ID')

      const rejoining = leader.startJoin()
      await t.time.eventually(
        "the successor's heartbeat after the leader rejoins",
        () => successor.heartbeat(),
        'REBALANCE_IN_PROGRESS',
      )
      await Promise.all([successor.join(), rejoining])
      await intrude(group, leader, { instanceId: 'fixed' })
    },
  },
  {
    id: 'GROUP-14',
    title: 'A replaced static leader must not assign',
    rule: 'When a static leader is replaced, JoinGroup v9 names the new member as leader and sets skip_assignment. Older versions name the old member id, so that the new member acts as a follower.',
    needs: { apis: { JoinGroup: [5, 9] } },
    async run(t) {
      const group = await t.group()
      const [{ generation }] = await stabilize(group, { instanceId: 'fixed' })
      const second = await new ClassicMember(group, { instanceId: 'fixed' }).join(9)
      has('a v9 replacement', second, {
        generation,
        leader: second.memberId,
        skipAssignment: true,
        members: [second.memberId],
      })
      const third = await new ClassicMember(group, { instanceId: 'fixed' }).join(5)
      has('a v5 replacement', third, { generation, leader: second.memberId, members: [] })
    },
  },
  {
    id: 'GROUP-15',
    title: 'DescribeGroups gives details only when Stable',
    rule: 'Up to v5, an unknown group is reported as Dead, with no error. From v6 it gets GROUP_ID_NOT_FOUND. The protocol name, subscriptions and assignments are given only in the Stable state.',
    needs: { apis: { DescribeGroups: true } },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      has('an unknown group', await group.describe(), { errorCode: 0, groupState: 'Dead' })
      await t.part('the newer error', { apis: { DescribeGroups: 6 } }, async () => {
        equal('an unknown group in v6', errorName((await group.describe(6)).errorCode), 'GROUP_ID_NOT_FOUND')
      })
      const details = async (): Promise<string[]> => {
        const { groupState, protocolData, members } = await group.describe()
        return [
          groupState,
          protocolData,
          ...members.flatMap((entry) => [
            entry.memberId,
            entry.memberMetadata.toString('hex'),
            entry.memberAssignment.toString(),
          ]),
        ]
      }
      const member = new ClassicMember(group, { topics: [topic] })
      await member.join()
      equal('the group before the sync', await details(), ['CompletingRebalance', '', member.id, '', ''])
      await syncAll([member])
      equal('the group after the sync', await details(), [
        'Stable',
        'range',
        member.id,
        member.metadata.toString('hex'),
        'share-0',
      ])
    },
  },
]
