import { encodeAssignment, encodeSubscription, errorName } from '@tidemark/shared'
import { ClassicMember, stabilize } from '../../probe/classic-member.ts'
import { ConsumerMember, describeConsumerGroup } from '../../probe/consumer-member.ts'
import type { Group } from '../../probe/group.ts'
import type { Partition } from '../../probe/partition.ts'
import { equal, has, matches, oneOf, present, within } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'
import { CONSUMER_PROTOCOL } from './common-needs.ts'

const SESSION = 'group.consumer.session.timeout.ms'

interface Split {
  group: Group
  first: ConsumerMember
  /** The first member's epoch while it held both partitions. */
  oldEpoch: number
  kept: Partition
  lost: Partition
}

/** A group in which the first member held two partitions and has handed one to a second. */
async function splitGroup(t: CaseContext): Promise<Split> {
  const [partitions, group] = [await t.partitions(2), await t.group()]
  const first = await new ConsumerMember(group, partitions[0]).join(2)
  const oldEpoch = first.epoch
  const second = await new ConsumerMember(group, partitions[0]).join()
  await first.reconcile(1)
  await second.reconcile(1)
  const held = ({ assigned: [index = -1] }: ConsumerMember): Partition =>
    present('an assigned partition', partitions[index])
  return { group, first, oldEpoch, kept: held(first), lost: held(second) }
}

const cases: BrokerCase[] = [
  {
    id: 'NEXT-01',
    title: 'A heartbeat with epoch 0 joins',
    rule: 'A join needs a rebalance time-out, a subscription and an empty list of owned partitions, or it gets INVALID_REQUEST. In v1 the client chooses its member id. In v0 the broker can choose it. An unknown assignor gets UNSUPPORTED_ASSIGNOR.',
    needs: { apis: { ConsumerGroupHeartbeat: [0, 1] } },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const member = new ConsumerMember(group, topic)
      const flawed = {
        'no rebalance time-out': { rebalanceTimeoutMs: -1 },
        'no subscription': { subscribedTopicNames: null },
        'a null owned list': { topicPartitions: null },
        'an owned partition': member.owning([0]),
        'no member id': { memberId: '' },
      }
      for (const [what, fields] of Object.entries(flawed))
        has(`a join with ${what}`, await member.requestJoin(fields, 1), { error: 'INVALID_REQUEST' })
      has('an unknown assignor', await member.requestJoin({ serverAssignor: 'no-such' }), {
        error: 'UNSUPPORTED_ASSIGNOR',
      })
      has('a complete join', await member.requestJoin({ serverAssignor: 'range' }, 1), {
        error: 'NONE',
        memberId: member.id,
      })
      within('its epoch', member.epoch, { min: 1 })
      const named = await new ConsumerMember(group, topic).requestJoin({ memberId: '' }, 0)
      matches('the id that a v0 join is given', `${named.error} ${named.memberId}`, /^NONE \S{16,}$/)
    },
  },
  {
    id: 'NEXT-02',
    title: 'The broker sets the timing',
    rule: 'Replies carry group.consumer.heartbeat.interval.ms, and a member that is silent for group.consumer.session.timeout.ms is removed.',
    needs: { apis: { ConsumerGroupDescribe: true }, settings: { [SESSION]: { max: 60_000 } } },
    slow: true,
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const member = await new ConsumerMember(group, topic).join(1)
      const lastWord = t.time.now()
      has('a heartbeat', await member.heartbeat(), {
        intervalMs: t.setting('group.consumer.heartbeat.interval.ms'),
      })
      const members = async (): Promise<number> => (await describeConsumerGroup(group)).members.length
      await t.time.eventually('the number of members after silence', members, 0, t.setting(SESSION) + 15_000)
      within('the silence in ms before the removal', t.time.now() - lastWord, {
        min: t.setting(SESSION) - 50,
      })
    },
  },
  {
    id: 'NEXT-03',
    title: 'The group epoch follows members, subscriptions and topics',
    rule: 'The group epoch rises when a member comes or goes, a subscription changes, or a subscribed topic grows. The group is Reconciling while a member is behind its target, and then Stable.',
    needs: { apis: { ConsumerGroupDescribe: true, CreatePartitions: true } },
    async run(t) {
      const [{ group }, [topic]] = [await t.lastingGroup(), await t.partitions(2)]
      const [first, second] = [new ConsumerMember(group, topic), new ConsumerMember(group, topic)]
      let epoch = 0
      const rises = async (event: string, states: string[]): Promise<void> => {
        const { groupEpoch, groupState } = await describeConsumerGroup(group)
        within(`the group epoch after ${event}`, groupEpoch, { min: epoch + 1 })
        oneOf(`the state after ${event}`, groupState, states)
        epoch = groupEpoch
      }
      await first.join(2)
      await rises('a join', ['Stable'])
      await second.join()
      await first.awaitAssignment(1)
      await rises('a second join', ['Reconciling'])
      await first.acknowledge()
      await second.leave()
      await first.reconcile(2)
      await rises('a leave', ['Stable'])
      await t.probe.send(group.coordinator, 'CreatePartitions', {
        topics: [{ name: topic.topic, count: 3, assignments: null }],
        timeoutMs: 30_000,
      })
      await first.reconcile(3)
      await rises('a new partition', ['Stable'])
      await first.heartbeat({ subscribedTopicNames: [topic.topic, t.missingTopic().topic] })
      await rises('a new subscription', ['Assigning', 'Stable'])
      await first.leave()
      await rises('the last leave', ['Empty'])
    },
  },
  {
    id: 'NEXT-04',
    title: 'A partition moves only once it is given up',
    rule: 'A member that must give up partitions keeps its epoch until a heartbeat no longer lists them. Only then does the new owner get them. A member that outlasts its rebalance time-out is removed.',
    slow: true,
    async run(t) {
      const [[topic], group, stuckGroup] = [await t.partitions(2), await t.group(), await t.group()]
      const first = await new ConsumerMember(group, topic).join(2)
      const { epoch } = first
      const second = await new ConsumerMember(group, topic).join()
      await first.awaitAssignment(1)
      has('a heartbeat that still lists both partitions', await first.heartbeat(first.owning([0, 1])), {
        error: 'NONE',
        epoch,
      })
      await second.heartbeat()
      equal("the new member's partitions meanwhile", second.assigned, [])
      await first.acknowledge()
      within('the epoch after giving one up', first.epoch, { min: epoch + 1 })
      await second.reconcile(1)
      equal('the partitions of both members', [...first.assigned, ...second.assigned].sort(), [0, 1])

      const stuck = await new ConsumerMember(stuckGroup, topic, { rebalanceTimeoutMs: 3000 }).join(2)
      const waiting = await new ConsumerMember(stuckGroup, topic).join()
      const beat = async (): Promise<string> => {
        await waiting.heartbeat()
        return (await stuck.heartbeat(stuck.owning([0, 1]))).error
      }
      await t.time.eventually('the heartbeat of a member that never lets go', beat, 'UNKNOWN_MEMBER_ID')
      await waiting.reconcile(2)
    },
  },
  {
    id: 'NEXT-05',
    title: 'Null means unchanged',
    rule: 'A reply carries the assignment only after a join, a full request or a change. Null fields in a request leave the subscription as it was.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const member = new ConsumerMember(group, topic)
      present('the assignment in the reply to a join', (await member.requestJoin()).assignment)
      await member.reconcile(1)
      has('a heartbeat of null fields', await member.heartbeat(), { error: 'NONE', assignment: null })
      has('a full request', await member.requestJoin({ memberEpoch: member.epoch, ...member.owning([0]) }), {
        error: 'NONE',
        assignment: [0],
      })
    },
  },
  {
    id: 'NEXT-06',
    title: 'A wrong member epoch is fenced',
    rule: 'A heartbeat with a wrong epoch gets FENCED_MEMBER_EPOCH, unless it has the previous epoch and claims only partitions that it still holds. An unknown member gets UNKNOWN_MEMBER_ID, and an unknown group gets GROUP_ID_NOT_FOUND.',
    async run(t) {
      const [[topic], group] = [await t.partitions(2), await t.group()]
      const first = await new ConsumerMember(group, topic).join(2)
      const previous = first.epoch
      await new ConsumerMember(group, topic).join()
      await first.reconcile(1)
      const { epoch } = first
      has(
        'the previous epoch with its own partition',
        await first.heartbeat({ memberEpoch: previous, ...first.owning(first.assigned) }),
        { error: 'NONE' },
      )
      within('the epoch in that reply', first.epoch, { min: epoch })
      has(
        'the previous epoch with both partitions',
        await first.heartbeat({ memberEpoch: previous, ...first.owning([0, 1]) }),
        { error: 'FENCED_MEMBER_EPOCH' },
      )
      has('a future epoch', await first.heartbeat({ memberEpoch: epoch + 5 }), {
        error: 'FENCED_MEMBER_EPOCH',
      })
      has('an unknown member', await new ConsumerMember(group, topic).heartbeat({ memberEpoch: epoch }), {
        error: 'UNKNOWN_MEMBER_ID',
      })
      has(
        'an unknown group',
        await new ConsumerMember(await t.group(), topic).heartbeat({ memberEpoch: 1 }),
        { error: 'GROUP_ID_NOT_FOUND' },
      )
    },
  },
  {
    id: 'NEXT-07',
    title: 'A static member must step aside for its successor',
    rule: 'A heartbeat with epoch -1 leaves the group. With epoch -2, a static member leaves and its partitions are kept for its successor. Until it has left, a newcomer with the same instance id gets UNRELEASED_INSTANCE_ID.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const holder = await new ConsumerMember(group, topic, { instanceId: 'fixed' }).join(1)
      const successor = new ConsumerMember(group, topic, { instanceId: 'fixed' })
      has('a join while the holder is there', await successor.requestJoin(), {
        error: 'UNRELEASED_INSTANCE_ID',
      })
      const bystander = await new ConsumerMember(group, topic).join()
      await holder.acknowledge()
      has('stepping aside', await holder.heartbeat({ memberEpoch: -2 }), { error: 'NONE', epoch: -2 })
      await bystander.acknowledge()
      equal("another member's partitions meanwhile", bystander.assigned, [])
      has("the successor's join", await successor.requestJoin(), { error: 'NONE', assignment: [0] })
      has('leaving', await successor.heartbeat({ memberEpoch: -1 }), { error: 'NONE', epoch: -1 })
      await bystander.reconcile(1)
    },
  },
  {
    id: 'NEXT-08',
    title: 'Commits carry the member epoch',
    rule: 'While the group has members, a memberless commit or a stranger gets UNKNOWN_MEMBER_ID. A version below 9 gets UNSUPPORTED_VERSION, and a future epoch gets STALE_MEMBER_EPOCH. At the current epoch, ownership is not checked.',
    needs: { apis: { OffsetCommit: [8, 9] } },
    async run(t) {
      const [topic, unread, group] = [await t.topic(), await t.topic(), await t.group()]
      const member = await new ConsumerMember(group, topic).join(1)
      const { identity, epoch } = member
      equal(
        'the current epoch',
        await group.commitMany(
          [
            [topic, 1],
            [unread, 1],
          ],
          identity,
        ),
        ['NONE', 'NONE'],
      )
      equal('a memberless commit', await group.commit(topic, 2), 'UNKNOWN_MEMBER_ID')
      equal(
        'a stranger',
        await group.commit(topic, 2, { ...identity, memberId: 'stranger' }),
        'UNKNOWN_MEMBER_ID',
      )
      equal('v8', await group.commit(topic, 2, { ...identity, version: 8 }), 'UNSUPPORTED_VERSION')
      equal(
        'a future epoch',
        await group.commit(topic, 2, { ...identity, generation: epoch + 1 }),
        'STALE_MEMBER_EPOCH',
      )
      equal('the stored offset', await group.committed(topic), 1)
      await member.leave()
      equal('a memberless commit once the group is empty', await group.commit(topic, 3), 'NONE')
    },
  },
  {
    id: 'NEXT-09',
    title: 'An older epoch can commit what it still holds',
    rule: 'From Kafka 4.3, a commit with an older epoch is stored if the member has held each partition since that epoch. One partition that it has lost fails the whole commit with STALE_MEMBER_EPOCH.',
    // The protocol does not announce this behaviour; the setting came with the same release.
    needs: { apis: { OffsetCommit: 9 }, settings: { 'group.consumer.assignment.interval.ms': {} } },
    async run(t) {
      const { group, first, oldEpoch, kept, lost } = await splitGroup(t)
      const old = { memberId: first.id, generation: oldEpoch }
      equal('an older epoch for a kept partition', await group.commit(kept, 1, old), 'NONE')
      equal(
        'the same with a lost partition',
        await group.commitMany(
          [
            [kept, 2],
            [lost, 2],
          ],
          old,
        ),
        ['STALE_MEMBER_EPOCH', 'STALE_MEMBER_EPOCH'],
      )
      equal(
        'an epoch from before it held any',
        await group.commit(kept, 3, { ...old, generation: 0 }),
        'STALE_MEMBER_EPOCH',
      )
      equal('the stored offsets', [await group.committed(kept), await group.committed(lost)], [1, -1])
    },
  },
  {
    id: 'NEXT-10',
    title: 'OffsetFetch checks a member that names itself',
    rule: 'Without a member id and epoch, OffsetFetch always passes. With them, a stranger gets UNKNOWN_MEMBER_ID, and any epoch but the current one gets STALE_MEMBER_EPOCH. Both are reported as the error of the group.',
    needs: { apis: { OffsetFetch: 9 } },
    async run(t) {
      const { group, first, oldEpoch, kept } = await splitGroup(t)
      await group.store(kept, 1, first.identity)
      equal('an anonymous fetch', await group.committed(kept), 1)
      has("a member's fetch", await group.fetch(kept, { memberId: first.id, memberEpoch: first.epoch }), {
        offset: 1,
      })
      has(
        "a stranger's fetch",
        await group.fetchMany([kept], { memberId: 'stranger', memberEpoch: first.epoch }),
        { error: 'UNKNOWN_MEMBER_ID' },
      )
      for (const memberEpoch of [oldEpoch, first.epoch + 1]) {
        has(
          `epoch ${memberEpoch} in place of ${first.epoch}`,
          await group.fetchMany([kept], { memberId: first.id, memberEpoch }),
          { error: 'STALE_MEMBER_EPOCH' },
        )
      }
    },
  },
  {
    id: 'NEXT-11',
    title: 'A group can change protocol and keep its offsets',
    rule: 'An Empty group takes the protocol of its next member. A live classic group is upgraded by its first KIP-848 member and downgraded when the last leaves. In between, a classic member with a wrong generation gets ILLEGAL_GENERATION.',
    needs: {
      apis: { ConsumerGroupDescribe: true },
      settings: { 'group.consumer.migration.policy': 'bidirectional' },
    },
    async run(t) {
      const { group, topic } = await t.lastingGroup()
      const isUpgraded = async (): Promise<boolean> =>
        errorName((await describeConsumerGroup(group)).errorCode) === 'NONE'
      await (await stabilize(group, { topics: [topic] }))[0].leave()
      await (await new ConsumerMember(group, topic).join(1)).leave()
      equal('whether an Empty classic group was upgraded', await isUpgraded(), true)

      const metadata = encodeSubscription({
        topics: [topic.topic],
        userData: null,
        owned: [],
        generation: -1,
        rack: null,
      })
      const classic = new ClassicMember(group, { metadata })
      await classic.join()
      await classic.sync({ [classic.id]: encodeAssignment({ partitions: [topic], userData: null }) })
      equal('the state after a classic member joins the empty group', await group.state(), 'Stable')
      equal('the offset after both changes', await group.committed(topic), 1)

      const modern = await new ConsumerMember(group, topic).join()
      equal('whether the live group was upgraded', await isUpgraded(), true)
      equal("the classic member's commit", await group.commit(topic, 2, classic.identity), 'NONE')
      equal(
        'its commit with a wrong generation',
        await group.commit(topic, 3, { ...classic.identity, generation: 99 }),
        'ILLEGAL_GENERATION',
      )
      await modern.leave()
      await t.time.eventually('whether the group stays upgraded after the leave', isUpgraded, false)
      equal(
        'the members after the downgrade',
        (await group.describe()).members.map(({ memberId }) => memberId),
        [classic.id],
      )
      equal('the offset after the downgrade', await group.committed(topic), 2)
    },
  },
]

export const nextCases: BrokerCase[] = cases.map((testCase) => ({
  ...testCase,
  needs: {
    ...CONSUMER_PROTOCOL,
    ...testCase.needs,
    apis: { ...CONSUMER_PROTOCOL.apis, ...testCase.needs?.apis },
  },
}))
