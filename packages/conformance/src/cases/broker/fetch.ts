import { errorName } from '@tidemark/shared'
import { intrude, stabilize } from '../../probe/classic-member.ts'
import { listed, NO_OFFSET } from '../../probe/group.ts'
import { removeTopic } from '../../probe/topics.ts'
import { equal, has } from '../../run/verdict.ts'
import type { BrokerCase } from './case-context.ts'
import { OFFSETS_IN_TRANSACTIONS } from './common-needs.ts'

export const fetchCases: BrokerCase[] = [
  {
    id: 'FETCH-01',
    title: 'Nothing stored is not an error',
    rule: 'A partition without a commit gives offset -1, epoch -1, empty metadata and no error. So does a partition or topic that does not exist.',
    async run(t) {
      const [[used, unused], group] = [await t.partitions(2), await t.group()]
      await group.store(used, 1)
      equal('a partition without a commit', await group.fetch(unused), NO_OFFSET)
      equal('a missing partition', await group.fetch({ ...used, partition: 99 }), NO_OFFSET)
      equal('a missing topic', await group.fetch(t.missingTopic()), NO_OFFSET)
    },
  },
  {
    id: 'FETCH-02',
    title: 'An unknown group has no offsets',
    rule: 'Fetching from an unknown group succeeds with no offset for each partition, and does not create the group.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      equal('fetching from an unknown group', await group.fetchMany([topic]), {
        error: 'NONE',
        offsets: [NO_OFFSET],
      })
      await t.part("the group's state", {}, async () =>
        equal("the group's state", await group.state(), 'Dead'),
      )
    },
  },
  {
    id: 'FETCH-03',
    title: 'A null topic list means all, an empty one none',
    rule: 'With a null topic list OffsetFetch returns every stored offset of the group. With an empty list it returns nothing.',
    needs: { apis: { OffsetFetch: 2 } },
    async run(t) {
      const [[first, , third], other, group] = [await t.partitions(3), await t.topic(), await t.group()]
      equal('all offsets of an unknown group', await group.fetchAll(), [])
      await group.commitMany([
        [first, 1],
        [third, 3],
        [other, 9],
      ])
      const all = [listed(first, 1), listed(third, 3), listed(other, 9)].sort()
      equal('all offsets', await group.fetchAll(), all)
      equal('all offsets in v2', await group.fetchAll({ version: 2 }), all)
      const { topics } = await t.probe.send(
        group.coordinator,
        'OffsetFetch',
        { groupId: group.id, topics: [] },
        { version: 2 },
      )
      equal('the answer to an empty list', topics, [])
    },
  },
  {
    id: 'FETCH-04',
    title: "Anyone can read a classic group's offsets",
    rule: 'OffsetFetch checks no membership of a classic group, in any state. The member id and epoch of v9 are ignored.',
    async run(t) {
      const { group, topic } = await t.lastingGroup()
      const [member] = await stabilize(group, { topics: [topic] })
      const stranger = { memberId: 'stranger', memberEpoch: 99 }
      has('a stranger while Stable', await group.fetch(topic, stranger), { error: 'NONE', offset: 1 })
      const { joining } = await intrude(group, member)
      has('a stranger while PreparingRebalance', await group.fetch(topic, stranger), {
        error: 'NONE',
        offset: 1,
      })
      await Promise.all([member.join(), joining])
      has('a stranger while CompletingRebalance', await group.fetch(topic, stranger), {
        error: 'NONE',
        offset: 1,
      })
    },
  },
  {
    id: 'FETCH-05',
    title: 'Each group in a request has its own error',
    rule: 'From v8, one group may get NOT_COORDINATOR and no topics while another in the same request succeeds. In older versions, the error is at the top level of the response.',
    needs: { apis: { OffsetFetch: [7, 8] }, nodes: 2 },
    async run(t) {
      const { group: here, topic } = await t.lastingGroup()
      const elsewhere = await t.time.poll(
        () => t.group(),
        ({ coordinator }) => coordinator !== here.coordinator,
      )
      await elsewhere.store(topic, 2)
      const groups = [here, elsewhere].map(({ id }) => ({
        groupId: id,
        topics: [{ name: topic.topic, partitionIndexes: [0] }],
      }))
      const reply = await t.probe.send(here.coordinator, 'OffsetFetch', { groups }, { version: 8 })
      const answers = [here, elsewhere].map(({ id }) => {
        const answer = reply.groups.find(({ groupId }) => groupId === id)
        return (
          answer && [
            errorName(answer.errorCode),
            answer.topics.map(({ partitions }) => partitions[0]?.committedOffset),
          ]
        )
      })
      equal('a local and a foreign group', answers, [
        ['NONE', [1n]],
        ['NOT_COORDINATOR', []],
      ])
      has(
        'a foreign group in v7',
        await elsewhere.fetchMany([topic], { version: 7, nodeId: here.coordinator }),
        { error: 'NOT_COORDINATOR' },
      )
    },
  },
  {
    id: 'FETCH-06',
    title: 'A pending offset is unstable',
    rule: 'With require_stable, a partition with an offset in an open transaction gets UNSTABLE_OFFSET_COMMIT and -1, while other partitions answer as usual. Without it, the earlier offset is returned.',
    needs: { apis: OFFSETS_IN_TRANSACTIONS },
    async run(t) {
      const [[pending, settled], group, producer] = [
        await t.partitions(2),
        await t.group(),
        await t.producer(),
      ]
      await group.commitMany([
        [pending, 1],
        [settled, 2],
      ])
      await producer.stage(group, pending, 10)
      const { offsets } = await group.fetchMany([pending, settled], { requireStable: true })
      has('the pending partition', offsets[0], { error: 'UNSTABLE_OFFSET_COMMIT', offset: -1 })
      has('the other partition', offsets[1], { error: 'NONE', offset: 2 })
      equal('the pending partition without require_stable', await group.committed(pending), 1)
    },
  },
  {
    id: 'FETCH-07',
    title: 'An all-topics fetch omits what is only pending',
    rule: 'A partition whose only offset is in an open transaction is absent when all topics are fetched, with or without require_stable.',
    needs: { apis: OFFSETS_IN_TRANSACTIONS },
    async run(t) {
      const [[pending, settled], group, producer] = [
        await t.partitions(2),
        await t.group(),
        await t.producer(),
      ]
      await group.store(settled, 2)
      await producer.stage(group, pending, 10)
      for (const requireStable of [false, true]) {
        equal(`all offsets with require_stable ${requireStable}`, await group.fetchAll({ requireStable }), [
          listed(settled, 2),
        ])
      }
    },
  },
  {
    id: 'FETCH-08',
    title: 'A recreated topic does not inherit offsets by id',
    rule: 'OffsetFetch v10 finds an offset by topic id. Once the topic is deleted and made again, the new id has no offset, and the old id is unknown.',
    needs: { apis: { OffsetCommit: 10, OffsetFetch: 10, DeleteTopics: true } },
    async run(t) {
      const [old, group] = [await t.topic(), await t.group()]
      await group.store(old, 5, { version: 10 })
      has('the offset by id', await group.fetch(old, { version: 10 }), { error: 'NONE', offset: 5 })
      await removeTopic(t.probe, old.topic)
      const recreated = await t.topic({ name: old.topic })
      equal('the offset under the new id', await group.fetch(recreated, { version: 10 }), NO_OFFSET)
      has('the offset under the old id', await group.fetch(old, { version: 10 }), {
        error: 'UNKNOWN_TOPIC_ID',
        offset: -1,
      })
    },
  },
]
