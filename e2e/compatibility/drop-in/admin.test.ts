import * as dropIn from '@tidemark/kafkajs'
import { expect, test } from 'vitest'
import { describeBoth, setUp } from './fixture.ts'

describeBoth('admin', (library) => {
  async function withAdmin(cluster) {
    const parts = await setUp(library, cluster)
    return { ...parts, admin: await parts.open(parts.kafka.admin()) }
  }

  test('creates topics, and says which were refused', async () => {
    const { admin } = await withAdmin({ nodes: 2 })
    const replicaAssignment = [{ partition: 0, replicas: [2, 1] }]
    expect(
      await admin.createTopics({ topics: [{ topic: 'dry' }], validateOnly: true, waitForLeaders: false }),
    ).toBe(true)
    expect(await admin.createTopics({ topics: [{ topic: 'placed', replicaAssignment }] })).toBe(true)
    expect(await admin.createTopics({ topics: [{ topic: 't' }, { topic: 'fresh' }] })).toBe(false)
    await expect(
      admin.createTopics({ topics: [{ topic: 't' }, { topic: 'wide', replicationFactor: 9 }] }),
    ).rejects.toMatchObject({
      name: 'KafkaJSAggregateError',
      errors: [
        { name: 'KafkaJSCreateTopicError', topic: 't', type: 'TOPIC_ALREADY_EXISTS' },
        { name: 'KafkaJSCreateTopicError', topic: 'wide', type: 'INVALID_REPLICATION_FACTOR' },
      ],
    })
    expect((await admin.listTopics()).sort()).toEqual(['fresh', 'placed', 't'])
    expect(await admin.fetchTopicMetadata({ topics: ['placed'] })).toMatchObject({
      topics: [
        {
          name: 'placed',
          partitions: [{ partitionId: 0, partitionErrorCode: 0, leader: 2, replicas: [2, 1] }],
        },
      ],
    })
    expect((await admin.fetchTopicMetadata()).topics).toHaveLength(3)
  })

  test('describes the cluster', async () => {
    const { admin, mock } = await withAdmin({ clusterId: 'harbour' })
    const port = Number(mock.brokers[0].split(':')[1])
    expect(await admin.describeCluster()).toEqual({
      clusterId: 'harbour',
      controller: 1,
      brokers: [{ nodeId: 1, host: '127.0.0.1', port }],
    })
  })

  test("alterConfigs replaces all of a topic's settings", async () => {
    const { admin } = await withAdmin({ topics: { t: { config: { 'cleanup.policy': 'compact' } } } })
    const resource = { type: library.ConfigResourceTypes.TOPIC, name: 't' }
    const outcome = { errorCode: 0, resourceName: 't', resourceType: 2 }
    const configEntries = [{ name: 'retention.ms', value: '1000' }]
    expect(await admin.alterConfigs({ resources: [{ ...resource, configEntries }] })).toMatchObject({
      resources: [outcome],
    })
    const { resources } = await admin.describeConfigs({
      resources: [{ ...resource, configNames: ['cleanup.policy', 'retention.ms'] }],
    })
    const plain = { readOnly: false, isSensitive: false, configSynonyms: [] }
    expect(resources).toMatchObject([outcome])
    expect(resources[0].configEntries.toSorted((a, b) => a.configName.localeCompare(b.configName))).toEqual([
      { ...plain, configName: 'cleanup.policy', configValue: 'delete', isDefault: true, configSource: 5 },
      { ...plain, configName: 'retention.ms', configValue: '1000', isDefault: false, configSource: 1 },
    ])
  })

  test("deleteTopicRecords takes '-1' for the end", async () => {
    const { admin, append } = await withAdmin({ topics: { t: 1 } })
    await append('abc')
    expect(await admin.fetchTopicOffsets('t')).toEqual([{ partition: 0, offset: '3', low: '0', high: '3' }])
    await admin.deleteTopicRecords({ topic: 't', partitions: [{ partition: 0, offset: '-1' }] })
    expect(await admin.fetchTopicOffsets('t')).toEqual([{ partition: 0, offset: '3', low: '3', high: '3' }])
  })
})

// Not run on kafkajs, which takes five seconds for each move.
test("reads and moves a group's offsets, unless it is running", async () => {
  const { kafka, open, append, consumer } = await setUp(dropIn, { topics: { t: 1 } })
  const admin = await open(kafka.admin())
  await append('abc')
  const group = { groupId: 'g', topic: 't' }
  const stored = (offset) => [{ topic: 't', partitions: [{ partition: 0, offset, metadata: null }] }]
  expect(await admin.fetchOffsets({ groupId: 'g' })).toEqual([])
  expect(await admin.fetchOffsets({ groupId: 'g', topics: ['t'] })).toEqual(stored('-1'))
  await admin.setOffsets({ ...group, partitions: [{ partition: 0, offset: '2' }] })
  expect(await admin.fetchOffsets({ groupId: 'g' })).toEqual(stored('2'))
  await admin.resetOffsets({ ...group, earliest: true })
  expect(await admin.fetchOffsets({ groupId: 'g', topics: ['t'], resolveOffsets: true })).toEqual(stored('0'))

  await (await consumer()).run({ eachMessage: async () => {} })
  await expect(admin.resetOffsets(group)).rejects.toThrow(
    'must have no running instances, current state: Stable',
  )
  expect(await admin.listGroups()).toEqual({ groups: [{ groupId: 'g', protocolType: 'consumer' }] })
  await expect(admin.deleteGroups(['g'])).rejects.toMatchObject({
    name: 'KafkaJSDeleteGroupsError',
    groups: [{ groupId: 'g', errorCode: 68, error: { type: 'NON_EMPTY_GROUP' } }],
  })
})
