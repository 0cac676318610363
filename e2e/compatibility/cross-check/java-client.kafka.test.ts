import { cooperativeStickyAssignor, header, roundRobinAssignor, stickyAssignor } from '@tidemark/client'
import { describe, expect, test } from 'vitest'
import { clientFor } from '../../support/clients.ts'
import { eventually } from '../../support/eventually.ts'
import { describeJava, kafkaBrokers, uniqueName } from '../../support/kafka/index.ts'
import { DrivenClient, numbered } from '../interop/driven-client.ts'
import { javaCommand } from '../interop/java-command.ts'
import { Witness } from '../interop/witness.ts'

async function setUp() {
  const brokers = kafkaBrokers()
  const client = clientFor(brokers)
  return {
    client,
    witness: new Witness(brokers),
    java: new DrivenClient(await javaCommand('JavaClient'), brokers),
  }
}

function produce(producer, topic, first, count) {
  const records = numbered(first, count)
  return producer.sendMany(
    records.map(({ key, value, header: n }) => ({ topic, key, value, headers: { n } })),
  )
}

/** A Tidemark member that reports records as the Java program does. */
async function tidemarkMember(client, options) {
  const [records, joins] = [[], []]
  const consumer = await client.pushConsumer({
    commitIntervalMs: 50,
    fetchMaxWaitMs: 100,
    ...options,
    on: { joined: (event) => joins.push(event) },
    onRecord(record) {
      const { partition, offset, key, value } = record
      records.push({
        partition,
        offset: Number(offset),
        key: `${key}`,
        value: `${value}`,
        header: `${header(record, 'n')}`,
      })
    },
  })
  return { consumer, records, joins, assigned: () => consumer.assignment().map(({ partition }) => partition) }
}

const byNumber = (records) => records.toSorted((a, b) => a.header - b.header)

describeJava('Tidemark and the Java client on real Kafka', () => {
  test('all four codecs round-trip in both directions', async () => {
    const { client, witness, java } = await setUp()
    const topic = await witness.topic(1)
    // Each batch spans several compression blocks.
    const count = 1000
    for (const [index, compression] of ['gzip', 'snappy', 'lz4', 'zstd'].entries()) {
      await java.run('produce', topic, compression, 2 * index * count, count)
      await produce(client.producer({ compression }), topic, (2 * index + 1) * count, count)
    }
    const expected = numbered(0, 8 * count).map((record, offset) => ({ ...record, partition: 0, offset }))

    java.join(topic, uniqueName('java'))
    const { records } = await tidemarkMember(client, { groupId: uniqueName('tidemark'), topics: [topic] })
    await eventually(() => expect([java.records.length, records.length]).toEqual([8 * count, 8 * count]))
    expect(java.records).toEqual(expected)
    expect(records).toEqual(expected)
  })

  test('F18: 1,000 keys over 12 partitions land where Java puts them', async () => {
    const { client, witness, java } = await setUp()
    const [theirs, ours] = [await witness.topic(12), await witness.topic(12)]
    await java.run('produce', theirs, 'none', 0, 1000)
    java.join(theirs, uniqueName('java'))
    const receipts = await produce(client.producer(), ours, 0, 1000)
    await eventually(() => expect(java.records).toHaveLength(1000))

    const placed = byNumber(java.records).map(({ partition }) => partition)
    expect(new Set(placed).size).toBe(12)
    expect(receipts.map(({ partition }) => partition)).toEqual(placed)
  })

  describe.each([
    { name: 'default assignors' },
    { name: 'cooperative-sticky', theirs: 'CooperativeStickyAssignor', ours: [cooperativeStickyAssignor()] },
    { name: 'sticky', theirs: 'StickyAssignor', ours: [stickyAssignor()] },
    { name: 'roundrobin', theirs: 'RoundRobinAssignor', ours: [roundRobinAssignor()] },
    { name: 'KIP-848', protocol: 'consumer' },
  ])('one group with $name', ({ name, theirs, ours, protocol = 'classic' }) => {
    test('Java joins Tidemark, then Tidemark joins Java; each record is handled once', async () => {
      const { client, witness, java } = await setUp()
      const [topic, groupId] = [await witness.topic(6), uniqueName('group')]
      const classic = protocol === 'classic'
      const options = {
        groupId,
        topics: [topic],
        protocol,
        ...(classic && { assignors: ours, heartbeatIntervalMs: 200 }),
      }
      const producer = client.producer()
      let sent = 0
      async function round() {
        await produce(producer, topic, sent, 60)
        sent += 60
        const ends = await witness.ends(topic)
        await eventually(async () => expect(await witness.committed(groupId, topic)).toEqual(ends))
      }
      const shared = (member) =>
        eventually(() => {
          expect([java.assigned.length, member.assigned().length]).toEqual([3, 3])
          expect([...java.assigned, ...member.assigned()].sort()).toEqual([0, 1, 2, 3, 4, 5])
        })

      function expectLeader({ joins }, clientId) {
        if (!classic) return
        // By default each side votes for its own first choice, and the broker breaks the tie.
        const assignor = ours ? name : expect.toBeOneOf(['range', 'cooperative-sticky'])
        expect(joins.at(-1)).toMatchObject({ assignor, leaderId: expect.stringMatching(clientId) })
      }

      // The oldest member leads a classic group.
      const leader = await tidemarkMember(client, options)
      await round()
      java.join(topic, groupId, protocol, theirs)
      await shared(leader)
      await round()
      expectLeader(leader, /^tidemark-/)

      await leader.consumer.close()
      await eventually(() => expect(java.assigned).toHaveLength(6))
      await round()

      const follower = await tidemarkMember(client, options)
      await shared(follower)
      await round()
      expectLeader(follower, /^java-/)
      await java.leave()
      await eventually(() => expect(follower.assigned()).toHaveLength(6))
      await round()

      const all = [...leader.records, ...java.records, ...follower.records]
      expect(byNumber(all)).toMatchObject(numbered(0, sent))
    })
  })
})
