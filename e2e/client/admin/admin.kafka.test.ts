import { memoryOffsetStore } from '@tidemark/client'
import { expect, test } from 'vitest'
import { clientFor, newTopic } from '../../support/clients.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'

const patiently = { timeout: 30_000 }

describeEachBroker('admin', (target) => {
  /** A topic of two partitions, the first with ten records a second apart. */
  async function setUp() {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client, 2)
    const firstMs = Date.now() - 60_000
    const records = Array.from({ length: 10 }, (_, index) => ({
      topic,
      partition: 0,
      value: 'x',
      timestampMs: firstMs + 1000 * index,
    }))
    await client.producer().sendMany(records)
    const at = (nextOffset: bigint, partition = 0) => ({ topic, partition, nextOffset })
    return { client, admin: client.admin, topic, firstMs, groupId: uniqueName('group'), at }
  }

  test('topics are created, grown, described and deleted', async () => {
    const { admin } = clientFor(target.brokers)
    const topic = uniqueName('topic')
    await admin.createTopics([{ topic }], { validateOnly: true })
    expect(await admin.listTopics()).not.toContain(topic)
    expect(await admin.createTopics([{ topic, partitions: 2 }])).toEqual([topic])
    await expect(admin.createTopics([{ topic }])).rejects.toMatchObject({
      code: 'TOPIC_ALREADY_EXISTS',
      topic,
    })
    expect(await admin.createTopics([{ topic }], { ifNotExists: true })).toEqual([])

    await admin.createPartitions([{ topic, partitions: 3 }])
    await expect(admin.createPartitions([{ topic, partitions: 2 }])).rejects.toMatchObject({
      code: 'INVALID_PARTITIONS',
    })
    const { brokers, clusterId } = await admin.describeCluster()
    const leader = brokers[0]?.nodeId
    expect(clusterId).toHaveLength(22)
    expect(await admin.describeTopics([topic])).toMatchObject([
      {
        topic,
        internal: false,
        partitions: [0, 1, 2].map((partition) => ({ partition, leader, inSyncReplicas: [leader] })),
      },
    ])

    expect(await admin.deleteTopics([topic])).toEqual([topic])
    expect(await admin.listTopics()).not.toContain(topic)
    await expect(admin.deleteTopics([topic])).rejects.toMatchObject({ code: 'UNKNOWN_TOPIC_OR_PARTITION' })
    expect(await admin.deleteTopics([topic], { ifExists: true })).toEqual([])
  })

  test('bad arguments are refused with their cause', async () => {
    const { admin, topic, groupId, at } = await setUp()
    const fresh = uniqueName('topic')
    await expect(admin.createTopics([{ topic: fresh, replicationFactor: 50 }])).rejects.toMatchObject({
      code: 'INVALID_REPLICATION_FACTOR',
    })
    await expect(admin.createTopics([{ topic: fresh, numPartitions: 2 } as never])).rejects.toThrow(
      'numPartitions" is not known',
    )
    await expect(admin.deleteTopics(topic as never)).rejects.toThrow('"topics"')
    await expect(admin.alterConfigs({ topic }, { 'no.such': 1 })).rejects.toMatchObject({
      code: 'INVALID_CONFIG',
    })
    await expect(admin.setOffsets(groupId, [{ ...at(0n), nextOffset: 5 as never }])).rejects.toThrow(
      'nextOffset',
    )
    await expect(admin.setOffsets(groupId, [at(1n), at(2n)])).rejects.toThrow('named twice')
    await expect(admin.setOffsets(groupId, [at(1n), at(1n, 7)])).rejects.toThrow('only partitions 0 to 1')
    await expect(admin.lag(groupId)).rejects.toMatchObject({ code: 'GROUP_ID_NOT_FOUND' })
  })

  test('altering one config leaves the others', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client, 1, { 'retention.ms': 1_000_000, 'cleanup.policy': 'compact' })
    await client.admin.alterConfigs({ topic }, { 'max.message.bytes': 5000, 'cleanup.policy': null })
    const names = ['retention.ms', 'max.message.bytes', 'cleanup.policy']
    await expect
      .poll(() => client.admin.describeConfigs({ topic }, { names }), patiently)
      .toMatchObject([
        { name: 'cleanup.policy', value: 'delete', source: 'default' },
        { name: 'max.message.bytes', value: '5000', source: 'topic' },
        { name: 'retention.ms', value: '1000000', source: 'topic' },
      ])
    const broker = (await client.admin.describeCluster()).brokers[0]?.nodeId ?? -1
    expect(await client.admin.describeConfigs({ broker }, { names: ['num.partitions'] })).toMatchObject([
      { value: '1' },
    ])
  })

  test('offsets are listed by place and time, and records are deleted', async () => {
    const { admin, topic, firstMs } = await setUp()
    const offsets = async (at: Parameters<typeof admin.listOffsets>[1]) =>
      (await admin.listOffsets(topic, at)).map(({ offset }) => offset)
    expect(await offsets('latest')).toEqual([10n, 0n])
    expect(await offsets({ timestampMs: firstMs + 2500 })).toEqual([3n, 0n])
    expect(await offsets({ timestampMs: firstMs + 50_000 })).toEqual([10n, 0n])
    expect(await admin.deleteRecords([{ topic, partition: 0, before: 4n }])).toEqual([
      { topic, partition: 0, logStart: 4n },
    ])
    expect(await offsets('earliest')).toEqual([4n, 0n])
    await expect(admin.deleteRecords([{ topic, partition: 0, before: 11n }])).rejects.toMatchObject({
      code: 'OFFSET_OUT_OF_RANGE',
    })
    expect(await admin.deleteRecords([{ topic, partition: 0, before: 'latest' }])).toMatchObject([
      { logStart: 10n },
    ])
  })

  test("a group's offsets are set, reset and deleted", async () => {
    const { admin, topic, groupId, at } = await setUp()
    expect(await admin.committed(groupId)).toEqual([])
    await admin.setOffsets(groupId, [{ ...at(6n), metadata: 'note' }])
    expect(await admin.resetOffsets(groupId, topic, 'latest', { dryRun: true })).toEqual([
      { ...at(10n), previous: 6n, skipped: 4n, repeated: 0n },
      { ...at(0n, 1), previous: null, skipped: 0n, repeated: 0n },
    ])
    expect(await admin.committed(groupId)).toMatchObject([{ ...at(6n), metadata: 'note' }])
    await expect(admin.resetOffsets(groupId, topic, { shiftBy: -2n })).rejects.toThrow(`${topic}-1`)
    expect(await admin.resetOffsets(groupId, [{ topic, partition: 0 }], { shiftBy: -2n })).toMatchObject([
      at(4n),
    ])
    await admin.resetOffsets(groupId, topic, 99n)
    await admin.deleteOffsets(groupId, [{ topic, partition: 1 }])
    expect(await admin.committed(groupId)).toMatchObject([at(10n)])
    await admin.deleteGroups([groupId])
    expect(await admin.describeGroups([groupId])).toMatchObject([{ state: 'Dead', members: [] }])
    await expect(admin.deleteGroups([groupId])).rejects.toMatchObject({ code: 'GROUP_ID_NOT_FOUND' })
  })

  test.each(['classic', 'consumer'] as const)(
    'a live %s group shows its owners and refuses changes',
    async (protocol) => {
      const { client, admin, topic, groupId, at } = await setUp()
      await admin.setOffsets(groupId, [at(3n)])
      const consumer = await client.pullConsumer({ groupId, topics: [topic], protocol, autoCommit: false })
      const owner = { memberId: consumer.groupMetadata().memberId, clientId: 'tidemark', host: '127.0.0.1' }
      const assignment = [0, 1].map((partition) => ({ topic, partition }))
      await expect
        .poll(() => admin.describeGroups([groupId]), patiently)
        .toMatchObject([{ protocol, state: 'Stable', members: [{ ...owner, assignment }] }])
      expect(await admin.listGroups()).toContainEqual({
        groupId,
        protocol,
        protocolType: 'consumer',
        state: 'Stable',
      })
      expect(await admin.lag(groupId)).toMatchObject([
        { committed: 3n, logEnd: 10n, lag: 7n, owner },
        { partition: 1, owner },
      ])
      const busy = { code: 'NON_EMPTY_GROUP' }
      await expect(admin.setOffsets(groupId, [at(0n)])).rejects.toMatchObject(busy)
      await expect(admin.deleteGroups([groupId])).rejects.toMatchObject(busy)
      await expect(
        admin.migrateOffsets(groupId, { from: 'broker', to: memoryOffsetStore() }),
      ).rejects.toMatchObject(busy)
      await expect(admin.deleteOffsets(groupId, topic)).rejects.toMatchObject({
        code: 'GROUP_SUBSCRIBED_TO_TOPIC',
      })
    },
  )

  test('lag tells no commit from zero, flags commits outside the log, and lists retries apart', async () => {
    const { admin, topic, groupId, at } = await setUp()
    const [retries, deadLetters] = [`${groupId}.retry.100`, `${groupId}.dlq`]
    await admin.createTopics([{ topic: retries }, { topic: deadLetters }])
    await admin.setOffsets(groupId, [at(2n), { topic: retries, partition: 0, nextOffset: 5n }])
    await admin.deleteRecords([{ topic, partition: 0, before: 4n }])
    expect(await admin.lag(groupId)).toMatchObject([
      {
        kind: 'source',
        partition: 0,
        committed: 2n,
        logStart: 4n,
        logEnd: 10n,
        lag: 8n,
        outOfRange: true,
        owner: null,
      },
      { kind: 'source', partition: 1, committed: null, logEnd: 0n, lag: null, outOfRange: false },
      { kind: 'retry', committed: 5n, logEnd: 0n, lag: null, outOfRange: true },
      { kind: 'dead-letter', committed: null, logEnd: 0n },
    ])
    expect(await admin.lag(groupId, { topics: [topic] })).toHaveLength(2)
    expect(await admin.describeGroups([groupId])).toMatchObject([{ state: 'Empty' }])
  })

  test('offsets migrate to a store and back, and lag reads the store', async () => {
    const { admin, groupId, at } = await setUp()
    const store = memoryOffsetStore()
    await admin.setOffsets(groupId, [at(3n)])
    await admin.migrateOffsets(groupId, { from: 'broker', to: store, dryRun: true })
    expect(await admin.committed(groupId, { store })).toEqual([])
    expect(await admin.migrateOffsets(groupId, { from: 'broker', to: store })).toMatchObject([
      { ...at(3n), previous: null },
    ])
    await admin.setOffsets(groupId, [at(8n)], { store })
    expect(await admin.lag(groupId, { store })).toMatchObject([{ lag: 2n }, { lag: null }])
    expect(await admin.migrateOffsets(groupId, { from: store, to: 'broker' })).toMatchObject([
      { ...at(8n), previous: 3n },
    ])
    expect(await admin.committed(groupId)).toMatchObject([at(8n)])
  })
})
