import { stabilize } from '../../probe/classic-member.ts'
import { listed, NO_OFFSET } from '../../probe/group.ts'
import { GroupLog } from '../../probe/group-log.ts'
import { removeTopic } from '../../probe/topics.ts'
import { equal, has } from '../../run/verdict.ts'
import type { BrokerCase } from './case-context.ts'
import { OFFSETS_IN_TRANSACTIONS } from './common-needs.ts'

export const deleteCases: BrokerCase[] = [
  {
    id: 'DELETE-01',
    title: 'OffsetDelete needs a group that it understands',
    rule: 'OffsetDelete fails as a whole with GROUP_ID_NOT_FOUND for an unknown group, and with NON_EMPTY_GROUP for a live group whose protocol type is not "consumer".',
    needs: { apis: { OffsetDelete: true } },
    async run(t) {
      const { group, topic } = await t.lastingGroup()
      has('an unknown group', await (await t.group()).deleteOffsets([topic]), { error: 'GROUP_ID_NOT_FOUND' })
      await stabilize(group, { protocolType: 'connect' })
      has('a live group of another protocol type', await group.deleteOffsets([topic]), {
        error: 'NON_EMPTY_GROUP',
      })
      equal('the stored offset', await group.committed(topic), 1)
    },
  },
  {
    id: 'DELETE-02',
    title: 'OffsetDelete spares subscribed topics',
    rule: 'A topic that a member subscribes to gets GROUP_SUBSCRIBED_TO_TOPIC, and a missing one gets UNKNOWN_TOPIC_OR_PARTITION. Any other partition succeeds. It gets a tombstone only if it had an offset.',
    needs: { apis: { OffsetDelete: true } },
    async run(t) {
      const [read, [stored, blank], group] = [await t.topic(), await t.partitions(2), await t.group()]
      const [member] = await stabilize(group, { topics: [read] })
      await group.commitMany(
        [
          [read, 1],
          [stored, 2],
        ],
        member.identity,
      )
      equal('OffsetDelete', await group.deleteOffsets([read, t.missingTopic(), stored, blank]), {
        error: 'NONE',
        partitions: ['GROUP_SUBSCRIBED_TO_TOPIC', 'UNKNOWN_TOPIC_OR_PARTITION', 'NONE', 'NONE'],
      })
      equal('the offsets that remain', await group.fetchAll(), [listed(read, 1)])
      await t.part('the tombstones', {}, async () => {
        await group.store(stored, 3, member.identity)
        const log = await GroupLog.open(group)
        await group.deleteOffsets([stored, blank])
        await log.expect('the records of the deletion', ['offset 0 deleted'])
      })
    },
  },
  {
    id: 'DELETE-03',
    title: 'DeleteGroups removes an Empty group with its offsets',
    rule: 'An unknown group gets GROUP_ID_NOT_FOUND and a group with members gets NON_EMPTY_GROUP. In an Empty group, every offset gets a tombstone, including the pending ones. Then the group itself gets one.',
    needs: { apis: { DeleteGroups: true } },
    async run(t) {
      const [[stored, pending], group] = [await t.partitions(2), await t.group()]
      equal('deleting an unknown group', await group.delete(), 'GROUP_ID_NOT_FOUND')
      const [member] = await stabilize(group, { topics: [stored] })
      await group.store(stored, 1, member.identity)
      equal('deleting a group with a member', await group.delete(), 'NON_EMPTY_GROUP')
      await member.leave()
      equal('deleting an Empty group', await group.delete(), 'NONE')
      equal('its offset', await group.fetch(stored), NO_OFFSET)
      equal('its state', await group.state(), 'Dead')
      await t.part('the tombstones', { apis: OFFSETS_IN_TRANSACTIONS }, async () => {
        await group.store(stored, 1)
        await (await t.producer()).stage(group, pending, 2)
        const log = await GroupLog.open(group)
        equal('deleting a group with a pending offset', await group.delete(), 'NONE')
        await log.expect('the records of the deletion', [
          'offset 0 deleted',
          'offset 1 deleted',
          'group deleted',
        ])
      })
    },
  },
  {
    id: 'DELETE-04',
    title: "A topic's offsets go with it",
    rule: 'Soon after a topic is deleted, its offsets are gone from every group, live or not. A new topic of the same name starts without any.',
    needs: { apis: { DeleteTopics: true } },
    async run(t) {
      const [doomed, kept, idle, live] = [await t.topic(), await t.topic(), await t.group(), await t.group()]
      await idle.commitMany([
        [doomed, 1],
        [kept, 2],
      ])
      await live.commitMany(
        [
          [doomed, 1],
          [kept, 2],
        ],
        (await stabilize(live, { topics: [doomed] }))[0].identity,
      )
      await removeTopic(t.probe, doomed.topic)
      await t.time.eventually(
        'the offsets of a group without members',
        () => idle.fetchAll(),
        [listed(kept, 2)],
        20_000,
      )
      await t.time.eventually('the offsets of a live group', () => live.fetchAll(), [listed(kept, 2)], 20_000)
      equal(
        'the offset of the recreated topic',
        await live.fetch(await t.topic({ name: doomed.topic })),
        NO_OFFSET,
      )
    },
  },
  {
    id: 'DELETE-05',
    title: 'DeleteRecords moves the log start forward only',
    rule: 'DeleteRecords sets the log start and returns it. The offset -1 means the high watermark, and an offset below the log start changes nothing. An offset past the end or below -1 gets OFFSET_OUT_OF_RANGE. A compact-only topic gets POLICY_VIOLATION.',
    needs: { apis: { DeleteRecords: true } },
    async run(t) {
      const [topic, compacted] = [await t.topic(), await t.topic({ config: { 'cleanup.policy': 'compact' } })]
      await topic.append(['a', 'b', 'c', 'd', 'e'])
      equal('deleting up to 2', await topic.deleteRecords(2), { error: 'NONE', start: 2 })
      equal('deleting up to 1 after that', await topic.deleteRecords(1), { error: 'NONE', start: 2 })
      for (const offset of [6, -2])
        has(`deleting up to ${offset}`, await topic.deleteRecords(offset), { error: 'OFFSET_OUT_OF_RANGE' })
      equal('the log start', await topic.start(), 2)
      equal('deleting up to -1', await topic.deleteRecords(-1), { error: 'NONE', start: 5 })
      await compacted.append([{ key: 'k', value: 'v' }])
      has('deleting from a compacted topic', await compacted.deleteRecords(1), { error: 'POLICY_VIOLATION' })
    },
  },
  {
    id: 'DELETE-06',
    title: 'Deleting records leaves commits alone',
    rule: 'A committed offset stays as it is when the log start passes it. The consumer learns of the loss from OFFSET_OUT_OF_RANGE.',
    needs: { apis: { DeleteRecords: true } },
    async run(t) {
      const { group, topic } = await t.lastingGroup()
      await topic.append(['a', 'b', 'c', 'd'])
      await topic.deleteRecords(3)
      equal('the stored offset', await group.committed(topic), 1)
      has('a fetch from it', await topic.fetch(1), { error: 'OFFSET_OUT_OF_RANGE', offsets: [] })
    },
  },
]
