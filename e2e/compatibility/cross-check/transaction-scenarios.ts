import { expect } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { uniqueName } from '../../support/kafka/index.ts'
import type { Driver } from './driver.ts'
import { brief, failureOf, letters, newTopic, offsetsOf, received, type Scenario } from './scenario.ts'

/** Kafka answers the end of a transaction before it has written the marker. */
function endsAt(client: Driver, topic: string, end: number): Promise<void> {
  return eventually(async () => expect(await client.bounds(topic)).toEqual([[0, end]]))
}

export const TRANSACTION_SCENARIOS: Scenario[] = [
  {
    name: 'aborted records are hidden from committed reads, and markers take offsets',
    async run(client, group) {
      const topic = await newTopic(client)
      await client.transact({ id: uniqueName(), topic, records: letters('ab'), outcome: 'abort' })
      await endsAt(client, topic, 3)
      await client.transact({ id: uniqueName(), topic, records: letters('cd'), outcome: 'commit' })
      await endsAt(client, topic, 6)
      await client.send(topic, letters('e'))
      const careless = await client.join({ group: uniqueName(), topic, readUncommitted: true })
      return {
        committed: brief(await received(await client.join({ group, topic }), 3)),
        uncommitted: brief(await received(careless, 5)),
      }
    },
    expected: { committed: 'c@3 d@4 e@6', uncommitted: 'a@0 b@1 c@3 d@4 e@6' },
  },
  {
    name: 'a group resumes across a marker',
    async run(client, group) {
      const topic = await newTopic(client)
      await client.transact({ id: uniqueName(), topic, records: letters('ab'), outcome: 'commit' })
      await endsAt(client, topic, 3)
      const member = await client.join({ group, topic })
      const records = brief(await received(member, 2))
      await member.leave()
      await client.send(topic, letters('c'))
      return [records, brief(await received(await client.join({ group, topic }), 1))]
    },
    expected: ['a@0 b@1', 'c@3'],
  },
  {
    name: 'offsets sent in a transaction count only if it commits',
    async run(client, group) {
      const [source, topic] = [await newTopic(client), await newTopic(client)]
      const plan = (nextOffset: number) => ({
        id: uniqueName(),
        topic,
        records: letters('a'),
        offset: { group, topic: source, nextOffset },
      })
      await client.transact({ ...plan(5), outcome: 'commit' })
      await eventually(async () => expect(await offsetsOf(client, group, source)).toEqual([5]))
      await client.transact({ ...plan(9), outcome: 'abort' })
      await endsAt(client, topic, 4)
      return offsetsOf(client, group, source)
    },
    expected: [5],
  },
  {
    name: 'a second producer with the same id fences the first',
    async run(client, group) {
      const [id, topic] = [uniqueName(), await newTopic(client)]
      const beforeEnd = () => client.transact({ id, topic, records: letters('b'), outcome: 'commit' })
      const zombie = client.transact({ id, topic, records: letters('a'), outcome: 'commit', beforeEnd })
      const error = await failureOf(client, zombie)
      return {
        // The broker picks between these two by the request's version.
        fenced: ['PRODUCER_FENCED', 'INVALID_PRODUCER_EPOCH'].includes(error) || error,
        records: brief(await received(await client.join({ group, topic }), 1)),
      }
    },
    expected: { fenced: true, records: 'b@2' },
  },
]
