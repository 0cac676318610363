import { ErrorCode, errorName, OFFSETS_TOPIC, Reader, Writer } from '@tidemark/shared'
import { ClassicMember, intrude, stabilize } from '../../probe/classic-member.ts'
import { CLIENT_ID } from '../../probe/connection.ts'
import { ConsumerMember } from '../../probe/consumer-member.ts'
import { findCoordinator, type Group, NO_OFFSET, type Place } from '../../probe/group.ts'
import { GroupLog } from '../../probe/group-log.ts'
import { inBackground } from '../../probe/timeline.ts'
import { describeTopic, topicConfig } from '../../probe/topics.ts'
import { equal, has, oneOf, present, Unsupported, within } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'
import { CONSUMER_PROTOCOL, OFFSETS_IN_TRANSACTIONS } from './common-needs.ts'
import { READS_OFFSETS_TOPIC } from './needs.ts'

/** How far the broker's clock may be from the one that the suite goes by. */
const CLOCK_SKEW_MS = 10_000

/** Written field by field, so that it does not rest on the codec that a broker under test may share. */
function offsetKey(group: Group, { topic, partition }: Place): Buffer {
  const writer = new Writer()
  writer.int16(1)
  writer.string(group.id)
  writer.string(topic)
  writer.int32(partition)
  return writer.toBuffer()
}

/** Appends seven characters that give the id Java's string hash `hash`. */
function idWithHash(prefix: string, hash: number): string {
  const base = [...`${prefix}AAAAAAA`].reduce(
    (sum, character) => (Math.imul(sum, 31) + character.charCodeAt(0)) | 0,
    0,
  )
  const digits = [...((hash - base) >>> 0).toString(31).padStart(7, '0')]
  return prefix + String.fromCharCode(...digits.map((digit) => 65 + Number.parseInt(digit, 31)))
}

async function offsetsPartitions(
  t: CaseContext,
): Promise<{ partitionIndex: number; leaderId: number; replicaNodes: number[] }[]> {
  const { errorCode, partitions } = await describeTopic(t.probe, OFFSETS_TOPIC)
  if (errorCode !== ErrorCode.NONE) throw new Unsupported(`needs ${READS_OFFSETS_TOPIC}`)
  return partitions
}

export const storeCases: BrokerCase[] = [
  {
    id: 'STORE-01',
    title: 'The first look-up creates the offsets topic',
    rule: 'A new cluster has no __consumer_offsets. The first FindCoordinator starts to create it and gets COORDINATOR_NOT_AVAILABLE; a later one succeeds.',
    needs: { state: 'a cluster that no group has used' },
    alone: 'first',
    async run(t) {
      // Asking for the topic by name could create it.
      const exists = async (): Promise<boolean> =>
        (await t.probe.send(t.probe.anyNode, 'Metadata', { topics: null }, { untraced: true })).topics.some(
          ({ name }) => name === OFFSETS_TOPIC,
        )
      if (await exists()) throw new Unsupported('needs a cluster that no group has used')
      const id = t.name()
      const lookUp = async (): Promise<string> => (await findCoordinator(t.probe, id, 0)).error
      equal('the first look-up', await lookUp(), 'COORDINATOR_NOT_AVAILABLE')
      await t.time.eventually('a later look-up', lookUp, 'NONE')
      equal('whether the offsets topic exists', await exists(), true)
    },
  },
  {
    id: 'STORE-02',
    title: 'The offsets topic is compacted and sized by the broker settings',
    rule: 'The topic is internal, takes its partitions, replicas and segment size from the offsets.topic.* settings, is compacted, and keeps the compression of its writer.',
    needs: { apis: { DescribeConfigs: true }, state: READS_OFFSETS_TOPIC },
    async run(t) {
      await t.group()
      const partitions = await offsetsPartitions(t)
      has("the topic's metadata", await describeTopic(t.probe, OFFSETS_TOPIC), { isInternal: true })
      equal('the number of partitions', partitions.length, t.setting('offsets.topic.num.partitions', 50))
      equal(
        'the number of replicas',
        partitions[0]?.replicaNodes.length ?? 0,
        t.setting('offsets.topic.replication.factor', 3),
      )
      has("the topic's settings", await topicConfig(t.probe, OFFSETS_TOPIC), {
        'cleanup.policy': 'compact',
        'compression.type': 'producer',
        'segment.bytes': String(t.setting('offsets.topic.segment.bytes', 104_857_600)),
      })
    },
  },
  {
    id: 'STORE-03',
    title: "Java's string hash places a group",
    rule: "A group's partition is the absolute value of its id's Java hash, modulo the partition count, with -2³¹ counting as 0. The leader of that partition coordinates the group.",
    needs: { state: READS_OFFSETS_TOPIC },
    async run(t) {
      const topic = await t.topic()
      for (const [hash, magnitude] of [
        [123_456_789, 123_456_789],
        [-987_654_321, 987_654_321],
        [-3, 3],
        [-(2 ** 31), 0],
      ] as const) {
        const group = await t.group(idWithHash(`${t.name()}-é`, hash))
        const partitions = await offsetsPartitions(t)
        const index = magnitude % partitions.length
        const log = await GroupLog.open(group)
        equal('the partition that the suite reads', log.partition.partition, index)
        equal(
          `the coordinator for hash ${hash}`,
          group.coordinator,
          partitions.find(({ partitionIndex }) => partitionIndex === index)?.leaderId ?? -1,
        )
        await group.store(topic, 1)
        await log.expect(`the group's records in partition ${index}`, ['offset 0=1'])
      }
    },
  },
  {
    id: 'STORE-04',
    title: 'Each accepted partition is one record',
    rule: 'A commit appends one record for each partition that it stores. The key is the int16 1, the group, the topic and the int32 partition.',
    needs: { state: READS_OFFSETS_TOPIC },
    async run(t) {
      const [[first, second], group] = [await t.partitions(2), await t.group()]
      const log = await GroupLog.open(group)
      await group.commitMany([
        [first, 1],
        [t.missingTopic(), 1],
        [second, 2],
      ])
      const keys = (await log.take(2)).map(({ key }) => key.toString('hex'))
      equal(
        'the keys',
        keys.sort(),
        [first, second].map((place) => offsetKey(group, place).toString('hex')),
      )
    },
  },
  {
    id: 'STORE-05',
    title: "An offset's value holds epoch, metadata and commit time",
    rule: "After its int16 version, a value of v3 or v4 holds the offset, the leader epoch, the metadata and the broker's time of the commit. In v4 the string is compact and tagged fields follow.",
    needs: { apis: { OffsetCommit: 6 }, state: READS_OFFSETS_TOPIC },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const log = await GroupLog.open(group)
      const before = t.time.now()
      await group.store(topic, 2 ** 33, { leaderEpoch: 6, metadata: 'tidé' })
      const reader = new Reader(present('the value of the record', (await log.take())[0]?.value))
      const version = reader.int16()
      oneOf('the version of the value', version, [3, 4])
      reader.flexible = version >= 4
      equal(
        'offset, epoch and metadata',
        [reader.int64(), reader.int32(), reader.string()],
        [2n ** 33n, 6, 'tidé'],
      )
      within('the commit time', Number(reader.int64()), {
        min: before - CLOCK_SKEW_MS,
        max: t.time.now() + CLOCK_SKEW_MS,
      })
      reader.tags()
      equal('the bytes left over', reader.remaining, 0)
    },
  },
  {
    id: 'STORE-06',
    title: 'A retention time selects value v1',
    rule: 'A commit of v2 to v4 with its own retention time is stored as value v1, with an expiry time. Any other commit is stored as value v3. From Kafka 4.1 it is stored as v4, with the topic id in a tag.',
    needs: { apis: { OffsetCommit: 4 }, state: READS_OFFSETS_TOPIC },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const log = await GroupLog.open(group)
      await group.store(topic, 1, { version: 4, retentionMs: 90_000 })
      await group.store(topic, 2)
      const [retained, plain] = (await log.take(2)).flatMap(({ decoded }) =>
        decoded.type === 'OffsetCommit' ? decoded : [],
      )
      equal('the version with a retention time', retained?.version, 1)
      const { commitTimestamp, expireTimestamp } = present('the first value', retained?.value)
      equal('the time from commit to expiry', expireTimestamp - commitTimestamp, 90_000n)
      oneOf('the version without one', plain?.version, [3, 4])
      await t.part('the topic id', { apis: { OffsetCommit: 10 } }, async () => {
        equal('the version and topic id', [plain?.version, plain?.value?.topicId], [4, topic.topicId])
      })
    },
  },
  {
    id: 'STORE-07',
    title: "A classic group's record holds its members",
    rule: 'The key is the int16 2 and the group id. The value, v3, holds the protocol, generation and leader, and for each member its ids, time-outs, subscription and assignment.',
    needs: { apis: { JoinGroup: 5 }, state: READS_OFFSETS_TOPIC },
    async run(t) {
      const { group, topic } = await t.lastingGroup()
      const log = await GroupLog.open(group)
      const [member] = await stabilize(group, {
        topics: [topic],
        instanceId: 'one',
        sessionTimeoutMs: 120_000,
        rebalanceTimeoutMs: 90_000,
      })
      const { key, decoded } = present("the group's record", (await log.take()).at(-1))
      equal(
        'the key',
        [key.readInt16BE(0), key.readInt16BE(2), key.subarray(4).toString()],
        [2, group.id.length, group.id],
      )
      equal('the version of the value', decoded.version, 3)
      const value = present('the value', decoded.type === 'GroupMetadata' ? decoded.value : null)
      has('the group', value, {
        protocolType: 'consumer',
        protocol: 'range',
        generation: member.generation,
        leader: member.id,
      })
      has('the member', value.members[0], {
        memberId: member.id,
        groupInstanceId: 'one',
        clientId: CLIENT_ID,
        sessionTimeout: 120_000,
        rebalanceTimeout: 90_000,
      })
      equal(
        'its subscription',
        value.members[0]?.subscription.toString('hex'),
        member.metadata.toString('hex'),
      )
      equal('its assignment', value.members[0]?.assignment.toString(), 'share-0')
    },
  },
  {
    id: 'STORE-08',
    title: 'A group is recorded when it settles',
    rule: "A group record is written when a join creates the group, at the leader's SyncGroup, when a static member is replaced, and when the group turns Empty. Heartbeats write none, and a simple group has none.",
    needs: { apis: { JoinGroup: 5, LeaveGroup: 3 }, state: READS_OFFSETS_TOPIC },
    async run(t) {
      const [topic, group, simple] = [await t.topic(), await t.group(), await t.group()]
      const [log, simpleLog] = [await GroupLog.open(group), await GroupLog.open(simple)]
      const member = new ClassicMember(group, { instanceId: 'one' })
      await member.join()
      await log.expect('the records of the first join', ['group 0 with 0'])
      await member.sync()
      await log.expect('the records of the sync', ['group 1 with 1'])
      await member.heartbeat()
      await group.store(topic, 1, member.identity)
      await log.expect('the records of a heartbeat and a commit', ['offset 0=1'])
      const successor = new ClassicMember(group, { instanceId: 'one' })
      await successor.join()
      await log.expect("the records of a static member's replacement", ['group 1 with 1'])
      await successor.leave()
      await log.expect('the records of the last leave', ['group 2 with 0'])
      await simple.store(topic, 1)
      await simpleLog.expect('the records of a simple group', ['offset 0=1'])
    },
  },
  {
    id: 'STORE-09',
    title: 'KIP-848 groups have record types of their own',
    rule: "A key's first int16 is its type. A KIP-848 member's arrival writes types 3 (group epoch), 5 (member), 6 (target epoch), 7 (target) and 8 (current assignment), and no classic group record.",
    needs: { ...CONSUMER_PROTOCOL, state: READS_OFFSETS_TOPIC },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const log = await GroupLog.open(group)
      await new ConsumerMember(group, topic).join(1)
      // Type 4 held the subscribed topics' metadata until Kafka 4.1.
      const types = new Set(
        (await log.take()).map(({ key }) => key.readInt16BE(0)).filter((type) => type !== 4),
      )
      equal('the record types', [...types].sort(), [3, 5, 6, 7, 8])
    },
  },
  {
    id: 'STORE-10',
    title: 'A removal is a tombstone',
    rule: 'Removing an offset appends its key with a null value. The tombstone also drops an offset that an open transaction holds for that key.',
    needs: { apis: { OffsetDelete: true, ...OFFSETS_IN_TRANSACTIONS }, state: READS_OFFSETS_TOPIC },
    async run(t) {
      const [[removed, kept], group, producer] = [await t.partitions(2), await t.group(), await t.producer()]
      await group.store(removed, 1)
      await producer.stage(group, removed, 2)
      await producer.stage(group, kept, 3)
      const log = await GroupLog.open(group)
      equal('OffsetDelete', await group.deleteOffsets([removed]), { error: 'NONE', partitions: ['NONE'] })
      const records = (await log.take()).map(({ key, value }) => [key.toString('hex'), value])
      equal('the records of the removal', records, [[offsetKey(group, removed).toString('hex'), null]])
      await producer.end('commit')
      await t.time.eventually("the transaction's other offset", () => group.committed(kept), 3)
      equal('the removed offset after the transaction commits', await group.fetch(removed), NO_OFFSET)
    },
  },
  {
    id: 'STORE-11',
    title: 'Clients can read the offsets topic but not write it',
    rule: 'The topic can be fetched like any other. Produce and DeleteRecords get INVALID_TOPIC_EXCEPTION, except that the client id __admin_client may produce.',
    needs: { apis: { DeleteRecords: true }, state: READS_OFFSETS_TOPIC },
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      const log = await GroupLog.open(group)
      // Both writes are harmless if a broker takes them: a tombstone of the case's own key, and a deletion of nothing.
      const tombstone = [{ key: offsetKey(group, topic), value: null }]
      equal('Produce', (await log.partition.produce(tombstone)).error, 'INVALID_TOPIC_EXCEPTION')
      equal('DeleteRecords', (await log.partition.deleteRecords(0)).error, 'INVALID_TOPIC_EXCEPTION')
      await group.store(topic, 1)
      await log.expect('the records that a fetch shows', ['offset 0=1'])
      // A write behind the coordinator's back can disturb other groups. A control shows that the cluster is the suite's own.
      await t.part('the exception for __admin_client', { controls: ['restartNode'] }, async () => {
        equal(
          'Produce as __admin_client',
          (await log.partition.produce(tombstone, { clientId: '__admin_client' })).error,
          'NONE',
        )
        await log.expect('the record that it wrote', ['offset 0 deleted'])
        await t.time.eventually('a commit after that write', () => group.commit(topic, 2), 'NONE')
      })
    },
    alone: 'last',
  },
  {
    id: 'STORE-12',
    title: 'Offsets and members outlive their coordinator',
    rule: 'A coordinator that takes over, or restarts, replays the log. Offsets are as before, deleted ones stay deleted, and members go on in the same generation without rejoining. For a moment after a move, only a fetch with require_stable is sure to show the latest commit.',
    needs: {
      apis: { OffsetDelete: true, OffsetFetch: 7 },
      nodes: 2,
      controls: ['moveCoordinator', 'restartNode'],
    },
    alone: 'last',
    async run(t) {
      const [topic, unread, group] = [await t.topic(), await t.topic(), await t.group()]
      const [member] = await stabilize(group, { topics: [topic] })
      for (const place of [topic, unread]) await group.store(place, 1, member.identity)
      await group.deleteOffsets([unread])
      const moves = {
        'a move': () => t.moveCoordinator(group),
        'a restart': async () => {
          await t.controls.compact?.(OFFSETS_TOPIC)
          await t.restartNode(group.coordinator)
          await group.locate()
        },
      }
      for (const [index, [event, move]] of Object.entries(moves).entries()) {
        const stored = { offset: 10 + index, leaderEpoch: 4, metadata: event }
        await group.store(topic, stored.offset, { ...member.identity, ...stored })
        await move()
        has(`the stable offset after ${event}`, await group.fetch(topic, { requireStable: true }), stored)
        await t.time.eventually(`the offset after ${event}`, () => group.committed(topic), stored.offset)
        equal(`a deleted offset after ${event}`, await group.committed(unread), -1)
        equal(`the group's state after ${event}`, await group.state(), 'Stable')
        equal(`the member's heartbeat after ${event}`, await member.heartbeat(), 'NONE')
        equal(`the member's assignment after ${event}`, await member.sync(), {
          error: 'NONE',
          assignment: 'share-0',
        })
      }
    },
  },
  {
    id: 'STORE-13',
    title: 'A departing coordinator releases what it holds',
    rule: 'A broker that stops coordinating answers held JoinGroup and SyncGroup requests with NOT_COORDINATOR. Its successor does not fail a classic heartbeat just because it is still loading.',
    needs: { nodes: 2, controls: ['moveCoordinator'] },
    alone: 'last',
    async run(t) {
      const group = await t.group()
      const [leader] = await stabilize(group, {})
      const { joining } = await intrude(group, leader)
      const successor = t.otherNode(group.coordinator)
      let isMoving = true
      const move = inBackground(
        t.moveCoordinator(group, successor).finally(() => {
          isMoving = false
        }),
      )
      const heartbeat = { groupId: group.id, memberId: leader.id, generationId: leader.generation }
      while (isMoving) {
        const { errorCode } = await t.probe.send(successor, 'Heartbeat', heartbeat)
        oneOf('a heartbeat to the next coordinator', errorName(errorCode), ['NOT_COORDINATOR', 'NONE'])
      }
      await move
      equal('a held JoinGroup', (await t.time.outwait(joining)).error, 'NOT_COORDINATOR')

      const second = await intrude(group, leader)
      await Promise.all([leader.join(), second.joining])
      const syncing = second.newcomer.sync()
      await t.time.isHeld("a follower's SyncGroup", syncing)
      await t.moveCoordinator(group)
      equal('a held SyncGroup', (await t.time.outwait(syncing)).error, 'NOT_COORDINATOR')
    },
  },
]
