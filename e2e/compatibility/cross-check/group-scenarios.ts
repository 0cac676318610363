import { expect } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { uniqueName } from '../../support/kafka/index.ts'
import { brief, failureOf, letters, newTopic, offsetsOf, received, type Scenario } from './scenario.ts'

export const GROUP_SCENARIOS: Scenario[] = [
  {
    name: 'a group stores the next offset and resumes there',
    async run(client, group) {
      const topic = await newTopic(client)
      await client.send(topic, letters('abc'))
      const before = await offsetsOf(client, group, topic)
      const first = await client.join({ group, topic })
      await received(first, 3)
      await first.leave()
      const after = await offsetsOf(client, group, topic)
      await client.send(topic, letters('de'))
      return { before, after, resumed: brief(await received(await client.join({ group, topic }), 2)) }
    },
    expected: { before: [-1], after: [3], resumed: 'd@3 e@4' },
  },
  {
    name: 'a new group can start at the end',
    async run(client, group) {
      const topic = await newTopic(client)
      await client.send(topic, letters('abc'))
      const member = await client.join({ group, topic, from: 'latest' })
      await client.send(topic, letters('de'))
      return brief(await received(member, 2))
    },
    expected: 'd@3 e@4',
  },
  {
    name: 'manual commits keep metadata and may go backwards',
    async run(client, group) {
      const topic = await newTopic(client)
      await client.send(topic, letters('abcde'))
      const member = await client.join({ group, topic, autoCommit: false })
      await received(member, 5)
      await member.commit(0, 4, 'checkpoint ✓')
      const forwards = await client.committed(group, topic)
      await member.commit(0, 2)
      const tooLong = await failureOf(client, member.commit(0, 5, 'x'.repeat(4097)))
      await member.leave()
      const backwards = await client.committed(group, topic)
      return {
        forwards,
        tooLong,
        backwards,
        resumed: brief(await received(await client.join({ group, topic }), 3)),
      }
    },
    expected: {
      forwards: [{ offset: 4, metadata: 'checkpoint ✓' }],
      tooLong: 'OFFSET_METADATA_TOO_LARGE',
      backwards: [{ offset: 2, metadata: '' }],
      resumed: 'c@2 d@3 e@4',
    },
  },
  {
    name: 'two members share the partitions, and one takes over when the other leaves',
    async run(client, group) {
      const topic = await newTopic(client, 4)
      const all = [0, 1, 2, 3]
      const sendToAll = (text: string) =>
        client.send(
          topic,
          all.flatMap((partition) => letters(text, partition)),
        )
      await sendToAll('ab')
      const first = await client.join({ group, topic })
      await received(first, 8)
      await eventually(async () => expect(await offsetsOf(client, group, topic)).toEqual([2, 2, 2, 2]))

      const second = await client.join({ group, topic })
      await eventually(() => expect([first.assigned().length, second.assigned().length]).toEqual([2, 2]))
      await eventually(async () =>
        expect(await client.describeGroup(group)).toEqual({ state: 'Stable', members: 2 }),
      )
      await sendToAll('c')
      const shares = [(await received(first, 10)).length, (await received(second, 2)).length]

      await first.leave()
      await eventually(() => expect(second.assigned()).toHaveLength(4))
      await sendToAll('d')
      await received(second, 6)
      await second.leave()
      const records = [...first.records, ...second.records]
      return {
        shares,
        partitions: all.map((index) => brief(records.filter(({ partition }) => partition === index))),
        offsets: await offsetsOf(client, group, topic),
        group: await client.describeGroup(group),
      }
    },
    expected: {
      shares: [10, 2],
      partitions: Array(4).fill('a@0 b@1 c@2 d@3'),
      offsets: [4, 4, 4, 4],
      group: { state: 'Empty', members: 0 },
    },
  },
  {
    name: 'a seek replays from its offset',
    async run(client, group) {
      const topic = await newTopic(client)
      await client.send(topic, letters('abc'))
      const member = await client.join({ group, topic, autoCommit: false })
      await received(member, 3)
      await member.seek(0, 1)
      return { records: brief(await received(member, 5)), offsets: await offsetsOf(client, group, topic) }
    },
    expected: { records: 'a@0 b@1 c@2 b@1 c@2', offsets: [-1] },
  },
  {
    name: 'a paused partition waits while another flows',
    async run(client, group) {
      const topic = await newTopic(client, 2)
      const member = await client.join({ group, topic })
      member.pause(0)
      // A fetch from before the pause has ended once this record is in.
      await client.send(topic, letters('x', 1))
      await received(member, 1)
      await client.send(topic, letters('ab', 0))
      await client.send(topic, letters('y', 1))
      const paused = brief(await received(member, 2))
      member.resume(0)
      return { paused, resumed: brief(await received(member, 4)) }
    },
    expected: { paused: 'x@0 y@1', resumed: 'a@0 b@1 x@0 y@1' },
  },
  {
    name: 'a stored offset outside the log is kept, and reset when it is used',
    async run(client) {
      const topic = await newTopic(client)
      await client.send(topic, letters('abcde'))
      await client.deleteRecords(topic, 3)
      const outcomes = []
      for (const offset of [1, 99]) {
        const group = uniqueName('group')
        await client.setOffset(group, topic, offset)
        const stored = await offsetsOf(client, group, topic)
        outcomes.push({ stored, records: brief(await received(await client.join({ group, topic }), 2)) })
      }
      return outcomes
    },
    expected: [
      { stored: [1], records: 'd@3 e@4' },
      { stored: [99], records: 'd@3 e@4' },
    ],
  },
  {
    name: 'only an empty group can be deleted, and its offsets go with it',
    async run(client, group) {
      const topic = await newTopic(client)
      const member = await client.join({ group, topic, autoCommit: false })
      await member.commit(0, 0)
      const live = await failureOf(client, client.deleteGroup(group))
      await member.leave()
      const listed = [(await client.groups()).includes(group)]
      await client.deleteGroup(group)
      listed.push((await client.groups()).includes(group))
      const again = await failureOf(client, client.deleteGroup(group))
      return { live, listed, again, offsets: await offsetsOf(client, group, topic) }
    },
    expected: { live: 'NON_EMPTY_GROUP', listed: [true, false], again: 'GROUP_ID_NOT_FOUND', offsets: [-1] },
  },
]
