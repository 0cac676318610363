import { type ErrorCodeName, errorName } from '@tidemark/shared'
import { ClassicMember, stabilize } from '../../probe/classic-member.ts'
import { ConsumerMember, describeConsumerGroup } from '../../probe/consumer-member.ts'
import { findCoordinator, type Group, listed } from '../../probe/group.ts'
import { LATEST, type Partition } from '../../probe/partition.ts'
import { equal, has, present } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'
import { CONSUMER_PROTOCOL, OFFSETS_IN_TRANSACTIONS } from './common-needs.ts'
import type { Needs } from './needs.ts'

const ACLS: Needs = { acls: true, apis: { CreateAcls: true, DescribeAcls: true, DeleteAcls: true } }
const GROUP_DENIED = 'GROUP_AUTHORIZATION_FAILED'
const TOPIC_DENIED = 'TOPIC_AUTHORIZATION_FAILED'

function withAcls({ apis, ...rest }: Needs): Needs {
  return { ...rest, ...ACLS, apis: { ...ACLS.apis, ...apis } }
}

async function isListed({ probe, coordinator, id }: Group): Promise<boolean> {
  return (await probe.send(coordinator, 'ListGroups', {})).groups.some(({ groupId }) => groupId === id)
}

async function metadataError(t: CaseContext, { topic }: Partition): Promise<ErrorCodeName> {
  const request = { topics: [{ name: topic }], allowAutoTopicCreation: false }
  const { topics } = await t.probe.send(t.probe.anyNode, 'Metadata', request)
  return errorName(present('the topic in the Metadata response', topics[0]).errorCode)
}

export const authorizationCases: BrokerCase[] = [
  {
    id: 'AUTH-01',
    title: 'A commit needs Read on the group',
    rule: 'Without it, every partition of a commit gets GROUP_AUTHORIZATION_FAILED and nothing is stored. Describe on the group is still enough to fetch its offsets.',
    needs: ACLS,
    async run(t) {
      const { group, topic } = await t.lastingGroup()
      await t.deny('group', group.id, 'read')
      equal('a commit to a denied group', await group.commit(topic, 2), GROUP_DENIED)
      equal('the offset after a denied commit', await group.committed(topic), 1)
      await t.liftDenials()
      equal('a commit once the denial is deleted', await group.commit(topic, 3), 'NONE')
    },
  },
  {
    id: 'AUTH-02',
    title: 'A commit needs Read on each topic',
    rule: 'A denied topic gets TOPIC_AUTHORIZATION_FAILED, whether or not it exists, and its offset is not stored. The other topics of the same commit are stored.',
    needs: ACLS,
    async run(t) {
      const [open, closed, missing, group] = [
        await t.topic(),
        await t.topic(),
        t.missingTopic(),
        await t.group(),
      ]
      await t.deny('topic', closed.topic, 'read')
      await t.deny('topic', missing.topic, 'read')
      const errors = await group.commitMany([
        [closed, 1],
        [open, 2],
        [missing, 3],
      ])
      equal('a commit to denied, allowed and missing topics', errors, [TOPIC_DENIED, 'NONE', TOPIC_DENIED])
      equal('the offsets after a partly denied commit', await group.fetchAll(), [listed(open, 2)])
    },
  },
  {
    id: 'AUTH-03',
    title: 'Finding a group and fetching its offsets need Describe on it',
    rule: 'Without it, FindCoordinator, OffsetFetch and DescribeGroups answer GROUP_AUTHORIZATION_FAILED. OffsetFetch must not answer that there is no offset, since the client would then reset its position.',
    needs: ACLS,
    async run(t) {
      const { group, topic } = await t.lastingGroup()
      await t.deny('group', group.id, 'describe')
      has('FindCoordinator', await findCoordinator(t.probe, group.id, 0), { error: GROUP_DENIED })
      has('OffsetFetch of a denied group', await group.fetchMany([topic]), { error: GROUP_DENIED })
      equal('DescribeGroups', errorName((await group.describe()).errorCode), GROUP_DENIED)
    },
  },
  {
    id: 'AUTH-04',
    title: 'Fetching an offset needs Describe on its topic',
    rule: 'A denied topic that OffsetFetch names gets TOPIC_AUTHORIZATION_FAILED and the offset -1. A fetch of all offsets leaves that topic out.',
    needs: ACLS,
    async run(t) {
      const [{ group, topic: open }, closed] = [await t.lastingGroup(), await t.topic()]
      await group.store(closed, 7)
      await t.deny('topic', closed.topic, 'describe')
      const { offsets } = await group.fetchMany([closed, open])
      has('the offset of a denied topic', offsets[0], { error: TOPIC_DENIED, offset: -1 })
      has('the offset of an allowed topic', offsets[1], { error: 'NONE', offset: 1 })
      equal('a fetch of all offsets', await group.fetchAll(), [listed(open, 1)])
    },
  },
  {
    id: 'AUTH-05',
    title: 'Fetching records needs Read on the topic',
    rule: 'Without it, Fetch gets TOPIC_AUTHORIZATION_FAILED and no record. Describe is enough for ListOffsets and Metadata. Without Describe they too are denied, whether or not the topic exists.',
    needs: ACLS,
    async run(t) {
      const [topic, missing] = [await t.topic(), t.missingTopic()]
      await topic.append(['a'])
      await t.deny('topic', topic.topic, 'read')
      has('a fetch from a denied topic', await topic.fetch(0), { error: TOPIC_DENIED, offsets: [] })
      equal('the end of a topic that may be described', await topic.end(), 1)
      await t.liftDenials()
      await t.deny('topic', topic.topic, 'describe')
      await t.deny('topic', missing.topic, 'describe')
      has('ListOffsets of a denied topic', await topic.listOffset(LATEST), { error: TOPIC_DENIED })
      equal('Metadata of a denied topic', await metadataError(t, topic), TOPIC_DENIED)
      equal('Metadata of a denied topic that does not exist', await metadataError(t, missing), TOPIC_DENIED)
    },
  },
  {
    id: 'AUTH-06',
    title: 'A fetch session does not outlast the right to read',
    rule: 'Read is checked on every fetch, also for a partition that only the session names.',
    needs: withAcls({ apis: { Fetch: 12 } }),
    async run(t) {
      const topic = await t.topic()
      const limits = { maxWaitMs: 0, minBytes: 1, maxBytes: 1 << 20 }
      const partitions = [{ partition: 0, fetchOffset: 0n, partitionMaxBytes: 1 << 20 }]
      const first = { ...limits, sessionEpoch: 0, topics: [{ topic: topic.topic, partitions }] }
      const { sessionId } = await t.probe.send(topic.leader, 'Fetch', first)
      await t.deny('topic', topic.topic, 'read')
      await topic.append(['a'])
      // A broker need not grant a session, and then the client names its partitions again.
      const next = sessionId === 0 ? first : { ...limits, sessionId, sessionEpoch: 1 }
      const { responses } = await t.probe.send(topic.leader, 'Fetch', next)
      const { errorCode, records } = present('the partition in the next fetch', responses[0]?.partitions[0])
      equal('the next fetch of the session', [errorName(errorCode), records?.length ?? 0], [TOPIC_DENIED, 0])
    },
  },
  {
    id: 'AUTH-07',
    title: 'A member of a classic group needs Read on it',
    rule: 'Without it, JoinGroup, SyncGroup, Heartbeat and LeaveGroup answer GROUP_AUTHORIZATION_FAILED, also to a member that joined before. They do not change the group.',
    needs: ACLS,
    async run(t) {
      const { group } = await t.lastingGroup()
      const [member] = await stabilize(group, {})
      await t.deny('group', group.id, 'read')
      has('JoinGroup', await new ClassicMember(group).requestJoin(), { error: GROUP_DENIED })
      has('SyncGroup', await member.sync(), { error: GROUP_DENIED })
      equal('a heartbeat to a denied group', await member.heartbeat(), GROUP_DENIED)
      has('LeaveGroup', await member.requestLeave(), { error: GROUP_DENIED })
      await t.liftDenials()
      equal('a heartbeat once the denial is deleted', await member.heartbeat(), 'NONE')
    },
  },
  {
    id: 'AUTH-08',
    title: 'A member of a consumer group needs Read on it and Describe on its topics',
    rule: 'ConsumerGroupHeartbeat answers GROUP_AUTHORIZATION_FAILED without the first, and TOPIC_AUTHORIZATION_FAILED to a subscription without the second. ConsumerGroupDescribe hides a group that is assigned a topic which the caller may not describe.',
    needs: withAcls(CONSUMER_PROTOCOL),
    async run(t) {
      const [{ group, topic }, closed] = [await t.lastingGroup(), await t.topic()]
      const member = await new ConsumerMember(group, topic).join(1)
      await t.deny('topic', closed.topic, 'describe')
      const subscribedTopicNames = [topic.topic, closed.topic]
      has('subscribing to a denied topic', await member.heartbeat({ subscribedTopicNames }), {
        error: TOPIC_DENIED,
      })
      await t.deny('topic', topic.topic, 'describe')
      const { errorCode, members } = await describeConsumerGroup(group)
      equal(
        'describing a group with a denied topic',
        [errorName(errorCode), members.length],
        [TOPIC_DENIED, 0],
      )
      await t.deny('group', group.id, 'read')
      has('a heartbeat to a denied group', await member.heartbeat(), { error: GROUP_DENIED })
    },
  },
  {
    id: 'AUTH-09',
    title: 'Deleting a group or its offsets needs Delete on the group',
    rule: 'Without it, DeleteGroups and OffsetDelete answer GROUP_AUTHORIZATION_FAILED. OffsetDelete also needs Read on each topic. What is denied stays stored.',
    needs: withAcls({ apis: { OffsetDelete: true } }),
    async run(t) {
      const [{ group, topic: closed }, open] = [await t.lastingGroup(), await t.topic()]
      await group.store(open, 2)
      await t.deny('group', group.id, 'delete')
      equal('deleting a denied group', await group.delete(), GROUP_DENIED)
      has('deleting offsets of a denied group', await group.deleteOffsets([open]), { error: GROUP_DENIED })
      equal('whether the group is still listed', await isListed(group), true)
      await t.liftDenials()
      await t.deny('topic', closed.topic, 'read')
      has('deleting the offset of a denied topic', await group.deleteOffsets([closed, open]), {
        partitions: [TOPIC_DENIED, 'NONE'],
      })
      equal('the offsets that remain', await group.fetchAll(), [listed(closed, 1)])
    },
  },
  {
    id: 'AUTH-10',
    title: 'A commit in a transaction needs the rights of a commit, and Write on the transactional id',
    rule: 'AddOffsetsToTxn and TxnOffsetCommit check the transactional id first, and then Read on the group. TxnOffsetCommit also checks Read on each topic. A denied offset is not stored when the transaction commits.',
    needs: withAcls({ apis: OFFSETS_IN_TRANSACTIONS }),
    async run(t) {
      const [{ group, topic: closed }, open, producer] = [
        await t.lastingGroup(),
        await t.topic(),
        await t.producer(),
      ]
      await producer.stage(group, open, 5)
      await t.deny('topic', closed.topic, 'read')
      equal('a denied topic in a transaction', await producer.commitOffsets(group, [[closed, 6]]), [
        TOPIC_DENIED,
      ])
      await t.deny('group', group.id, 'read')
      equal('adding a denied group', await producer.addGroup(group), GROUP_DENIED)
      equal('a denied group in a transaction', await producer.commitOffsets(group, [[open, 7]]), [
        GROUP_DENIED,
      ])
      await t.deny('transactional-id', producer.transactionalId as string, 'write')
      const denied = 'TRANSACTIONAL_ID_AUTHORIZATION_FAILED'
      equal('a commit under a denied transactional id', await producer.commitOffsets(group, [[open, 8]]), [
        denied,
      ])
      equal('ending a transaction under a denied id', await producer.requestEnd('commit'), denied)
      await t.liftDenials()
      await producer.end('commit')
      await t.time.eventually(
        'the offsets after the transaction',
        () => group.fetchAll(),
        [listed(closed, 1), listed(open, 5)].sort(),
      )
    },
  },
]
