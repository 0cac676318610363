import { randomBytes } from 'node:crypto'
import { encodeAssignment, errorName } from '@tidemark/shared'
import { ClassicMember, intrude, stabilize, syncAll } from '../../probe/classic-member.ts'
import { Group, listed, NO_OFFSET, type OffsetEntry } from '../../probe/group.ts'
import { GroupLog } from '../../probe/group-log.ts'
import { describeTopic } from '../../probe/topics.ts'
import { equal, has, Unsupported } from '../../run/verdict.ts'
import type { BrokerCase } from './case-context.ts'
import { SESSION_MS, SHORT_SESSIONS } from './common-needs.ts'

export const commitCases: BrokerCase[] = [
  {
    id: 'COMMIT-01',
    title: 'A memberless commit creates a simple group',
    rule: 'A commit with a negative generation to an unknown group is stored, and leaves an Empty classic group whose protocol type is the empty string.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      equal('a memberless commit to an unknown group', await group.commit(topic, 42), 'NONE')
      equal('the stored offset', await group.committed(topic), 42)
      await t.part('the new group', {}, async () =>
        has('the new group', await group.describe(), { groupState: 'Empty', protocolType: '', members: [] }),
      )
    },
  },
  {
    id: 'COMMIT-02',
    title: 'A commit with a generation needs its group',
    rule: 'A commit with a generation of 0 or more to an unknown group gets ILLEGAL_GENERATION, or GROUP_ID_NOT_FOUND from v9, and creates nothing.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const version = Math.min(8, t.probe.version('OffsetCommit'))
      equal(
        `v${version}`,
        await group.commit(topic, 1, { generation: 0, memberId: 'm', version }),
        'ILLEGAL_GENERATION',
      )
      await t.part('the newer error', { apis: { OffsetCommit: 9 } }, async () => {
        equal(
          'v9',
          await group.commit(topic, 1, { generation: 3, memberId: 'm', version: 9 }),
          'GROUP_ID_NOT_FOUND',
        )
      })
      equal('the stored offset', await group.committed(topic), -1)
      equal("the group's state", await group.state(), 'Dead')
    },
  },
  {
    id: 'COMMIT-03',
    title: 'An Empty group looks only at the generation',
    rule: 'An Empty group takes any commit with a negative generation, whatever member and instance it names. Any other generation gets UNKNOWN_MEMBER_ID.',
    async run(t) {
      const { group, topic } = await t.lastingGroup()
      equal(
        'a stranger without a generation',
        await group.commit(topic, 2, { memberId: 'stranger', instanceId: 'elsewhere' }),
        'NONE',
      )
      equal(
        'a stranger with generation 0',
        await group.commit(topic, 3, { memberId: 'stranger', generation: 0 }),
        'UNKNOWN_MEMBER_ID',
      )
      equal('the stored offset', await group.committed(topic), 2)
    },
  },
  {
    id: 'COMMIT-04',
    title: 'A group with members refuses memberless commits',
    rule: 'While a classic group has members, in any state, a memberless commit gets UNKNOWN_MEMBER_ID, even for a topic that nobody reads.',
    async run(t) {
      const [topic, unread, group] = [await t.topic(), await t.topic(), await t.group()]
      const [member] = await stabilize(group, { topics: [topic] })
      equal('a memberless commit while Stable', await group.commit(topic, 1), 'UNKNOWN_MEMBER_ID')
      equal('the same for an unread topic', await group.commit(unread, 1), 'UNKNOWN_MEMBER_ID')
      const { joining } = await intrude(group, member)
      equal('a memberless commit while PreparingRebalance', await group.commit(topic, 2), 'UNKNOWN_MEMBER_ID')
      await Promise.all([member.join(), joining])
      equal(
        'a memberless commit while CompletingRebalance',
        await group.commit(topic, 3),
        'UNKNOWN_MEMBER_ID',
      )
      equal('the stored offset', await group.committed(topic), -1)
    },
  },
  {
    id: 'COMMIT-05',
    title: 'A stranger cannot commit',
    rule: 'A member id that the group does not have gets UNKNOWN_MEMBER_ID. That check comes before the generation.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const [{ generation }] = await stabilize(group, { topics: [topic] })
      equal(
        'a stranger with the right generation',
        await group.commit(topic, 1, { memberId: 'stranger', generation }),
        'UNKNOWN_MEMBER_ID',
      )
      equal(
        'a stranger with a wrong generation',
        await group.commit(topic, 1, { memberId: 'stranger', generation: 99 }),
        'UNKNOWN_MEMBER_ID',
      )
      equal('the stored offset', await group.committed(topic), -1)
    },
  },
  {
    id: 'COMMIT-06',
    title: 'A wrong generation is fenced',
    rule: "A member whose generation is not the group's, be it lower, higher or -1, gets ILLEGAL_GENERATION and stores nothing.",
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const [member] = await stabilize(group, { topics: [topic] })
      await group.store(topic, 1, member.identity)
      for (const generation of [member.generation - 1, member.generation + 1, -1]) {
        equal(
          `generation ${generation} in place of ${member.generation}`,
          await group.commit(topic, 2, { memberId: member.id, generation }),
          'ILLEGAL_GENERATION',
        )
      }
      equal('the stored offset', await group.committed(topic), 1)
    },
  },
  {
    id: 'COMMIT-07',
    title: 'An instance id must belong to the member',
    rule: 'An unregistered instance id gets UNKNOWN_MEMBER_ID, and one that belongs to another member id gets FENCED_INSTANCE_ID. A static member may leave its instance id out.',
    needs: { apis: { OffsetCommit: 7, JoinGroup: 5 } },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const [{ identity }] = await stabilize(group, { topics: [topic], instanceId: 'one' })
      equal(
        'an unregistered instance id',
        await group.commit(topic, 1, { ...identity, instanceId: 'two' }),
        'UNKNOWN_MEMBER_ID',
      )
      equal(
        "another member's instance id",
        await group.commit(topic, 2, { ...identity, memberId: 'other' }),
        'FENCED_INSTANCE_ID',
      )
      equal('the stored offset', await group.committed(topic), -1)
      equal('its own instance id', await group.commit(topic, 3, identity), 'NONE')
      equal('no instance id', await group.commit(topic, 4, { ...identity, instanceId: null }), 'NONE')
    },
  },
  {
    id: 'COMMIT-08',
    title: 'A member can commit while a rebalance is being prepared',
    rule: 'In PreparingRebalance a commit with the current generation is stored. A consumer relies on this when it commits as its partitions are revoked.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const [member] = await stabilize(group, { topics: [topic] })
      await intrude(group, member)
      equal('a commit in PreparingRebalance', await group.commit(topic, 7, member.identity), 'NONE')
      equal('the stored offset', await group.committed(topic), 7)
    },
  },
  {
    id: 'COMMIT-09',
    title: 'Nobody can commit between the joins and the sync',
    rule: "Until the leader's SyncGroup arrives, a commit with the new generation gets REBALANCE_IN_PROGRESS and one with the old gets ILLEGAL_GENERATION.",
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const [member] = await stabilize(group, { topics: [topic] })
      const before = member.identity
      const { newcomer, joining } = await intrude(group, member)
      await Promise.all([member.join(), joining])
      equal('the new generation', await group.commit(topic, 1, member.identity), 'REBALANCE_IN_PROGRESS')
      equal('the old generation', await group.commit(topic, 2, before), 'ILLEGAL_GENERATION')
      equal('the stored offset', await group.committed(topic), -1)
      await syncAll([member, newcomer])
      equal('the new generation after the sync', await group.commit(topic, 3, member.identity), 'NONE')
    },
  },
  {
    id: 'COMMIT-10',
    title: 'Ownership is not checked',
    rule: "A current member may commit any partition: another member's, or one of a topic that it does not subscribe to.",
    async run(t) {
      const [owned, unread, group] = [await t.topic(), await t.topic(), await t.group()]
      const owner = new ClassicMember(group, { topics: [owned] })
      await owner.join()
      const { newcomer, joining } = await intrude(group, owner)
      await Promise.all([owner.join(), joining])
      await owner.sync({ [owner.id]: encodeAssignment({ partitions: [owned], userData: null }, 0) })
      await newcomer.sync()
      equal(
        'commits of partitions it does not own',
        await group.commitMany(
          [
            [owned, 5],
            [unread, 6],
          ],
          newcomer.identity,
        ),
        ['NONE', 'NONE'],
      )
      equal('the stored offsets', [await group.committed(owned), await group.committed(unread)], [5, 6])
    },
  },
  {
    id: 'COMMIT-11',
    title: 'A commit counts as a heartbeat',
    rule: "A classic member's valid commit restarts its session, so a member that only commits stays in the group.",
    needs: SHORT_SESSIONS,
    slow: true,
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const [member] = await stabilize(group, { topics: [topic], sessionTimeoutMs: SESSION_MS })
      for (let step = 1; step <= 12; step++) {
        await t.time.sleep(SESSION_MS / 8)
        equal(
          `a commit ${step}/8 of a session after the last heartbeat`,
          await group.commit(topic, step, member.identity),
          'NONE',
        )
      }
      await t.time.eventually("the group's state once the commits stop", () => group.state(), 'Empty')
    },
  },
  {
    id: 'COMMIT-12',
    title: 'A partition must exist',
    rule: 'A missing topic or partition gets UNKNOWN_TOPIC_OR_PARTITION (UNKNOWN_TOPIC_ID for an unknown id in v10) and is not created. If no partition exists, the group is neither checked nor created.',
    async run(t) {
      const [topic, missing, group] = [
        await t.topic(),
        t.missingTopic(randomBytes(16).toString('base64url')),
        await t.group(),
      ]
      const unknown = 'UNKNOWN_TOPIC_OR_PARTITION'
      equal(
        'a missing partition and topic',
        await group.commitMany([
          [{ ...topic, partition: 99 }, 1],
          [missing, 1],
        ]),
        [unknown, unknown],
      )
      equal(
        'the same from a stranger',
        await group.commit(missing, 1, { memberId: 'stranger', generation: 5 }),
        unknown,
      )
      equal("the group's state", await group.state(), 'Dead')
      equal(
        "the topic's metadata",
        errorName((await describeTopic(t.probe, missing.topic)).errorCode),
        unknown,
      )
      await t.part('topic ids', { apis: { OffsetCommit: 10 } }, async () => {
        equal(
          'an unknown and a known topic id',
          await group.commitMany(
            [
              [missing, 1],
              [topic, 2],
            ],
            { version: 10 },
          ),
          ['UNKNOWN_TOPIC_ID', 'NONE'],
        )
      })
    },
  },
  {
    id: 'COMMIT-13',
    title: 'Metadata is limited in UTF-16 units',
    rule: 'Metadata longer than offset.metadata.max.bytes gets OFFSET_METADATA_TOO_LARGE. Despite the name, the limit counts UTF-16 code units.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const limit = t.setting('offset.metadata.max.bytes', 4096)
      if (limit > 16_000) throw new Unsupported('needs offset.metadata.max.bytes ≤ 16000')
      const metadata = 'é'.repeat(limit)
      equal('two-byte characters up to the limit', await group.commit(topic, 1, { metadata }), 'NONE')
      equal(
        'one unit too many',
        await group.commit(topic, 2, { metadata: 'a'.repeat(limit + 1) }),
        'OFFSET_METADATA_TOO_LARGE',
      )
      equal(
        'a surrogate pair across the limit',
        await group.commit(topic, 3, { metadata: `${'a'.repeat(limit - 1)}🌊` }),
        'OFFSET_METADATA_TOO_LARGE',
      )
      has('the stored offset', await group.fetch(topic), { offset: 1, metadata })
    },
  },
  {
    id: 'COMMIT-14',
    title: 'A commit replaces the whole entry',
    rule: 'Each commit replaces offset, leader epoch and metadata as one. Null metadata comes back as the empty string.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      await group.store(topic, 1, { metadata: 'first', leaderEpoch: 0 })
      has('the first entry', await group.fetch(topic), { offset: 1, metadata: 'first' })
      await group.store(topic, 2, { metadata: null })
      equal('the entry after null metadata and no epoch', await group.fetch(topic), {
        ...NO_OFFSET,
        offset: 2,
      })
    },
  },
  {
    id: 'COMMIT-15',
    title: 'The last commit wins, wherever it points',
    rule: 'An offset is stored as sent, even if it goes backwards or lies outside the log. Repeating an offset appends a new record.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      await topic.append(['a', 'b', 'c', 'd'])
      await t.part('an offset below the log start', {}, async () =>
        equal('DeleteRecords', (await topic.deleteRecords(2)).error, 'NONE'),
      )
      for (const offset of [4, 3, 2 ** 40, 0]) {
        await group.store(topic, offset)
        equal(`the stored offset after committing ${offset}`, await group.committed(topic), offset)
      }
      await t.part('the repeated record', {}, async () => {
        const log = await GroupLog.open(group)
        await group.store(topic, 0)
        await log.expect('the records of a repeated commit', ['offset 0=0'])
      })
    },
  },
  {
    id: 'COMMIT-16',
    title: 'A negative offset is stored, not a deletion',
    rule: 'A negative offset is accepted and returned, and its partition still appears when all topics are fetched.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      for (const offset of [-5, -1]) {
        await group.store(topic, offset)
        equal('the stored offset', await group.committed(topic), offset)
        equal('all offsets of the group', await group.fetchAll(), [listed(topic, offset)])
      }
    },
  },
  {
    id: 'COMMIT-17',
    title: 'The leader epoch is stored unchecked',
    rule: 'A commit may carry any leader epoch, and OffsetFetch v5 and later return it. A commit too old to carry one gives -1.',
    needs: { apis: { OffsetCommit: [5, 6], OffsetFetch: 5 } },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      await group.store(topic, 1, { leaderEpoch: 777, version: 6 })
      has('an epoch that the partition never had', await group.fetch(topic, { version: 5 }), {
        offset: 1,
        leaderEpoch: 777,
      })
      await group.store(topic, 2, { version: 5 })
      has('the epoch after a v5 commit', await group.fetch(topic), { offset: 2, leaderEpoch: -1 })
    },
  },
  {
    id: 'COMMIT-18',
    title: 'Partitions fail alone, groups fail whole',
    rule: 'A missing partition or oversized metadata fails only that partition, and the others are stored. An error of the group is repeated on each existing partition, and then nothing is stored.',
    async run(t) {
      const [[good, oversized], missing, group] = [await t.partitions(2), t.missingTopic(), await t.group()]
      const metadata = 'a'.repeat(t.setting('offset.metadata.max.bytes', 4096) + 1)
      const mixed = await group.commitMany([
        [good, 1],
        [missing, 1],
        [oversized, 1, { metadata }],
      ])
      equal('a mixed commit', mixed, ['NONE', 'UNKNOWN_TOPIC_OR_PARTITION', 'OFFSET_METADATA_TOO_LARGE'])
      const refused = await group.commitMany(
        [
          [good, 2],
          [missing, 2],
          [oversized, 2],
        ],
        { memberId: 'stranger', generation: 1 },
      )
      equal("a stranger's commit", refused, [
        'UNKNOWN_MEMBER_ID',
        'UNKNOWN_TOPIC_OR_PARTITION',
        'UNKNOWN_MEMBER_ID',
      ])
      equal('all offsets of the group', await group.fetchAll(), [listed(good, 1)])
    },
  },
  {
    id: 'COMMIT-19',
    title: 'The empty group id works for offsets only',
    rule: 'OffsetCommit, OffsetFetch and DeleteGroups accept the group id "". JoinGroup, SyncGroup, Heartbeat, LeaveGroup, OffsetDelete and TxnOffsetCommit answer INVALID_GROUP_ID.',
    needs: {
      apis: { DeleteGroups: true, OffsetDelete: true, TxnOffsetCommit: true },
      state: 'no offsets under the group id ""',
    },
    async run(t) {
      // This name cannot carry the run's prefix, so the case keeps away if anyone else uses it.
      const others = await (await new Group(t.probe, '').locate()).fetchAll()
      if (others.length > 0) throw new Unsupported('needs no offsets under the group id ""')
      const [topic, group, producer] = [await t.topic(), await t.group(''), await t.producer()]
      await group.store(topic, 3)
      equal('OffsetFetch', await group.committed(topic), 3)
      const member = new ClassicMember(group)
      await producer.addGroup(group)
      const answers = {
        JoinGroup: (await member.requestJoin()).error,
        SyncGroup: (await member.sync()).error,
        Heartbeat: await member.heartbeat(),
        LeaveGroup: (await member.requestLeave()).error,
        OffsetDelete: (await group.deleteOffsets([topic])).error,
        TxnOffsetCommit: (await producer.commitOffsets(group, [[topic, 4]]))[0],
      }
      for (const [api, error] of Object.entries(answers)) equal(api, error, 'INVALID_GROUP_ID')
      equal('DeleteGroups', await group.delete(), 'NONE')
    },
  },
  {
    id: 'COMMIT-20',
    title: 'Only the coordinator takes a commit, and only one that fits',
    rule: 'Any other broker answers NOT_COORDINATOR. A commit too large for one batch of the offsets topic gets UNKNOWN_SERVER_ERROR. Neither stores anything.',
    needs: { nodes: 2 },
    async run(t) {
      const { group, topic } = await t.lastingGroup()
      equal(
        'a commit to another broker',
        await group.commit(topic, 2, { nodeId: t.otherNode(group.coordinator) }),
        'NOT_COORDINATOR',
      )
      const settings = { 'message.max.bytes': { max: 2 ** 21 }, 'offset.metadata.max.bytes': { min: 4000 } }
      await t.part('an oversized commit', { settings }, async () => {
        const length = Math.ceil(t.setting('message.max.bytes') / 2000)
        const entries = Array.from(
          { length },
          (): OffsetEntry => [topic, 3, { metadata: randomBytes(3000).toString('base64') }],
        )
        equal('an oversized commit', (await group.commitMany(entries))[0], 'UNKNOWN_SERVER_ERROR')
      })
      equal('the stored offset', await group.committed(topic), 1)
    },
  },
]
