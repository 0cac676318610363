import { errorName } from '@tidemark/shared'
import { ClassicMember } from '../../probe/classic-member.ts'
import { configureGroup, describeShareGroup } from '../../probe/share-group.ts'
import { CLOSING, ShareMember } from '../../probe/share-member.ts'
import { equal, has, within } from '../../run/verdict.ts'
import type { BrokerCase } from './case-context.ts'
import { held, queue, shareCases } from './share-setup.ts'

const MIN_SESSION = 'group.share.min.session.timeout.ms'
const HEARTBEAT = 'group.share.heartbeat.interval.ms'

export const shareMembershipCases: BrokerCase[] = shareCases([
  {
    id: 'SHARE-01',
    title: 'A heartbeat with epoch 0 joins a share group',
    rule: 'A join needs a subscription and a member id of 1 to 36 characters, or it gets INVALID_REQUEST. The group is then Stable, and it is Empty once its last member has left with epoch -1.',
    async run(t) {
      const [log, group] = [await t.topic(), await t.group()]
      const member = new ShareMember(group, log)
      const flawed = {
        'no subscription': { subscribedTopicNames: null },
        'an empty subscription': { subscribedTopicNames: [] },
        'no member id': { memberId: '' },
        'a long member id': { memberId: 'm'.repeat(37) },
      }
      for (const [what, fields] of Object.entries(flawed))
        has(`a join with ${what}`, await member.heartbeat(fields), { error: 'INVALID_REQUEST' })
      equal(
        'the group after those',
        errorName((await describeShareGroup(group)).errorCode),
        'GROUP_ID_NOT_FOUND',
      )
      await member.join()
      const { groupState, members } = await describeShareGroup(group)
      equal(
        'the group with a member',
        [groupState, members.map(({ memberId }) => memberId)],
        ['Stable', [member.id]],
      )
      await member.leave()
      has('the group after the leave', await describeShareGroup(group), { groupState: 'Empty', members: [] })
    },
  },
  {
    id: 'SHARE-02',
    title: 'The broker times a share member',
    rule: "Replies carry group.share.heartbeat.interval.ms. A member that is silent for the group's share.session.timeout.ms is removed, and then gets UNKNOWN_MEMBER_ID.",
    needs: { settings: { [MIN_SESSION]: { max: 45_000 }, [HEARTBEAT]: { max: 5000 } } },
    slow: true,
    async run(t) {
      const [log, group] = [await t.topic(), await t.group()]
      const sessionMs = Math.max(8000, t.setting(MIN_SESSION))
      await configureGroup(group, { 'share.session.timeout.ms': sessionMs })
      const member = await new ShareMember(group, log).join()
      const silentFrom = t.time.now()
      has('a heartbeat', await member.heartbeat(), { error: 'NONE', intervalMs: t.setting(HEARTBEAT) })
      const state = async (): Promise<string> => (await describeShareGroup(group)).groupState
      await t.time.eventually('the group of a silent member', state, 'Empty', sessionMs + 15_000)
      within('the silence before its removal', t.time.now() - silentFrom, { min: sessionMs - 100 })
      has('its next heartbeat', await member.heartbeat(), { error: 'UNKNOWN_MEMBER_ID' })
    },
  },
  {
    id: 'SHARE-03',
    title: 'Members share partitions',
    rule: 'Two members get one of two partitions each. With four members, each still has a partition, and each partition has two members.',
    async run(t) {
      const [log, group] = [await t.topic({ partitions: 2 }), await t.group()]
      const members = [await new ShareMember(group, log).join(2)]
      const shares = async (): Promise<string[]> => {
        for (const member of members) await member.heartbeat()
        return members.map(({ assigned }) => assigned.join()).sort()
      }
      members.push(new ShareMember(group, log))
      await t.time.eventually('the partitions of two members', shares, ['0', '1'])
      members.push(new ShareMember(group, log), new ShareMember(group, log))
      await t.time.eventually('the partitions of four members', shares, ['0', '0', '1', '1'])
    },
  },
  {
    id: 'SHARE-04',
    title: "A share member's epoch is fenced",
    rule: "A heartbeat may carry the member's epoch or its previous one. Any other gets FENCED_MEMBER_EPOCH, except 0, with which the member joins again.",
    async run(t) {
      const { a } = await queue(t, [])
      const previous = a.epoch
      await t.time.poll(
        () => a.heartbeat(),
        () => a.epoch > previous,
      )
      within('the epoch after another member joined', a.epoch, { min: previous + 1 })
      has('a later epoch', await a.heartbeat({ memberEpoch: a.epoch + 1 }), { error: 'FENCED_MEMBER_EPOCH' })
      has('an old epoch', await a.heartbeat({ memberEpoch: previous - 1 }), { error: 'FENCED_MEMBER_EPOCH' })
      has('the previous epoch', await a.heartbeat({ memberEpoch: previous }), { error: 'NONE' })
      has('epoch 0', await a.heartbeat({ memberEpoch: 0 }), { error: 'NONE' })
    },
  },
  {
    id: 'SHARE-05',
    title: 'A group id belongs to one type of group',
    rule: 'Even an empty share group refuses an offset commit with GROUP_ID_NOT_FOUND, and a JoinGroup with INCONSISTENT_GROUP_PROTOCOL. A group that has stored offsets refuses a share member with GROUP_ID_NOT_FOUND. ListGroups gives a share group the type share.',
    needs: { apis: { ListGroups: 5 } },
    async run(t) {
      const { group: other, topic: log } = await t.lastingGroup()
      has('a share join to a group with offsets', await new ShareMember(other, log).heartbeat(), {
        error: 'GROUP_ID_NOT_FOUND',
      })
      const group = await t.group()
      await (await new ShareMember(group, log).join()).leave()
      equal('a commit to a share group', await group.commit(log, 1), 'GROUP_ID_NOT_FOUND')
      has('a JoinGroup to it', await new ClassicMember(group).requestJoin(), {
        error: 'INCONSISTENT_GROUP_PROTOCOL',
      })
      const { groups } = await t.probe.send(
        group.coordinator,
        'ListGroups',
        { typesFilter: ['share'] },
        { untraced: true },
      )
      const listed = groups.filter(({ groupId }) => groupId === group.id || groupId === other.id)
      equal('the listed share groups', listed, [
        { groupId: group.id, protocolType: 'share', groupState: 'Empty', groupType: 'share' },
      ])
    },
  },
  {
    id: 'SHARE-06',
    title: 'Locks do not depend on membership',
    rule: 'A member that has left the group keeps its locks, and can still acknowledge and fetch in its session.',
    async run(t) {
      const { log, a, b } = await held(t, 2)
      await a.leave()
      await b.getsNothing('a fetch after the holder left')
      equal('an acknowledgement after leaving', await a.acknowledge([['accept', 0, 1]]), 'NONE')
      await log.append(['v'])
      await a.takes('a fetch after leaving', ['2#1'])
    },
  },
  {
    id: 'SHARE-07',
    title: 'A share session counts its requests',
    rule: 'A fetch with epoch 0 opens a session, and may not acknowledge. Fetches and acknowledgements then count up together. A wrong epoch gets INVALID_SHARE_SESSION_EPOCH, and a member without a session gets SHARE_SESSION_NOT_FOUND. Opening a session again keeps the locks.',
    async run(t) {
      const { a, b } = await held(t, 2)
      has('a fetch without a session', await b.fetch({ shareSessionEpoch: 1 }), {
        error: 'SHARE_SESSION_NOT_FOUND',
      })
      equal(
        'closing no session',
        await b.acknowledge([], { shareSessionEpoch: CLOSING }),
        'SHARE_SESSION_NOT_FOUND',
      )
      has('a fetch with a wrong epoch', await a.fetch({ shareSessionEpoch: 999 }), {
        error: 'INVALID_SHARE_SESSION_EPOCH',
      })
      const opening = { shareSessionEpoch: 0 }
      equal(
        'an acknowledgement with epoch 0',
        await a.acknowledge([['accept', 0]], opening),
        'INVALID_SHARE_SESSION_EPOCH',
      )
      has('an opening fetch that acknowledges', await a.fetch({ ...opening, acks: [['accept', 0]] }), {
        error: 'INVALID_REQUEST',
      })
      has('opening the session again', await a.fetch(opening), { error: 'NONE', acquired: [] })
      equal('an acknowledgement in the new session', await a.acknowledge([['accept', 0]]), 'NONE')
      has('a fetch that repeats its epoch', await a.fetch({ shareSessionEpoch: 1 }), {
        error: 'INVALID_SHARE_SESSION_EPOCH',
      })
      has('a fetch with the next epoch', await a.fetch(), { error: 'NONE' })
    },
  },
  {
    id: 'SHARE-08',
    title: 'Closing a session releases its records',
    rule: 'A request with epoch -1 applies its acknowledgements, releases what the member still holds, and ends the session. That delivery counts.',
    async run(t) {
      const { a, b } = await held(t, 3)
      equal(
        'closing the session',
        await a.acknowledge([['accept', 1]], { shareSessionEpoch: CLOSING }),
        'NONE',
      )
      await b.takes('a fetch after the close', ['0#2', '2#2'])
      has('a fetch in the closed session', await a.fetch(), { error: 'SHARE_SESSION_NOT_FOUND' })
    },
  },
  {
    id: 'SHARE-09',
    title: 'A session ends with its connection',
    rule: 'When the connection that opened a session closes, the broker releases its records without waiting for their locks to end.',
    async run(t) {
      const { a, b } = await held(t, 2)
      await b.getsNothing('a fetch while the holder is connected')
      a.hangUp()
      await b.takes('a fetch after it hung up', ['0-1#2'])
    },
  },
])
