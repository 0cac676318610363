import { apis } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { errorsOf, startRig } from '../../testing/wire-rig.ts'

const defaults = { numPartitions: -1, replicationFactor: -1 }

test('each topic of a CreateTopics request gets its own verdict', async () => {
  const rig = await startRig({
    nodes: 2,
    topics: { t: 1, 'a.b': 1 },
    config: { 'tidemark.max.partitions': 100 },
  })
  const on = (...brokerIds: number[]) => [{ partitionIndex: 0, brokerIds }]
  const cases: [object, string][] = [
    [{ name: 'good', numPartitions: 3 }, 'NONE'],
    [{ name: 'placed', assignments: on(2) }, 'NONE'],
    [{ name: 't' }, 'TOPIC_ALREADY_EXISTS'],
    [{ name: 'a_b' }, 'INVALID_TOPIC_EXCEPTION'],
    [{ name: 'a b' }, 'INVALID_TOPIC_EXCEPTION'],
    [{ name: 'none', numPartitions: 0 }, 'INVALID_PARTITIONS'],
    [{ name: 'huge', numPartitions: 100 }, 'POLICY_VIOLATION'],
    [{ name: 'wide', replicationFactor: 3 }, 'INVALID_REPLICATION_FACTOR'],
    [{ name: 'nowhere', assignments: on(9) }, 'INVALID_REPLICA_ASSIGNMENT'],
    [{ name: 'both', numPartitions: 1, assignments: on(1) }, 'INVALID_REQUEST'],
    [{ name: 'unknown', configs: [{ name: 'retention', value: '1' }] }, 'INVALID_CONFIG'],
    [{ name: 'bad', configs: [{ name: 'retention.ms', value: 'long' }] }, 'INVALID_CONFIG'],
  ]
  const { topics } = await rig.send(apis.CreateTopics, {
    topics: cases.map(([topic]) => ({ ...defaults, ...topic })),
  })
  expect(errorsOf(topics)).toEqual(cases.map(([, error]) => error))
  expect(topics[0]).toMatchObject({
    numPartitions: 3,
    replicationFactor: 1,
    topicId: rig.cluster.topic('good').id,
  })
  expect(rig.cluster.topics()).toEqual(['t', 'a.b', 'good', 'placed'])
  expect(rig.cluster.topic('placed').partitions).toMatchObject([{ leader: 2, replicas: [2] }])
})

test('validateOnly changes nothing', async () => {
  const rig = await startRig()
  const validateOnly = true
  const created = await rig.send(apis.CreateTopics, { topics: [{ name: 'new', ...defaults }], validateOnly })
  const grown = await rig.send(apis.CreatePartitions, {
    topics: [{ name: 't', count: 4, assignments: null }],
    validateOnly,
  })
  const resources = [{ resourceType: 2, resourceName: 't', configs: [{ name: 'retention.ms', value: '1' }] }]
  const altered = await rig.send(apis.AlterConfigs, { resources, validateOnly })
  expect(errorsOf([...created.topics, ...grown.results, ...altered.responses])).toEqual([
    'NONE',
    'NONE',
    'NONE',
  ])
  expect(rig.cluster.topics()).toEqual(['t'])
  expect(rig.cluster.topic('t').config).toEqual({})
  expect(rig.cluster.topic('t').partitions).toHaveLength(1)
})

test('partitions can only be added', async () => {
  const rig = await startRig({ topics: { t: 2, u: 2 } })
  const topics = [
    { name: 't', count: 5, assignments: null },
    { name: 'u', count: 2 },
    { name: 'v', count: 2 },
  ]
  const { results } = await rig.send(apis.CreatePartitions, { topics })
  expect(errorsOf(results)).toEqual(['NONE', 'INVALID_PARTITIONS', 'UNKNOWN_TOPIC_OR_PARTITION'])
  expect(rig.cluster.topic('t').partitions).toHaveLength(5)
})

test('a topic is deleted by name or by id', async () => {
  const rig = await startRig({ topics: { t: 1, u: 1, kept: 1 } })
  const topicId = rig.cluster.topic('u').id
  const { responses } = await rig.send(apis.DeleteTopics, {
    topics: [{ name: 't' }, { name: null, topicId }, { name: 'v' }],
  })
  expect(errorsOf(responses)).toEqual(['UNKNOWN_TOPIC_OR_PARTITION', 'NONE', 'NONE'])
  expect(
    errorsOf((await rig.send(apis.DeleteTopics, { topics: [{ name: null, topicId }] })).responses),
  ).toEqual(['UNKNOWN_TOPIC_ID'])
  expect(rig.cluster.topics()).toEqual(['kept'])
})

test('settings are described with their sources', async () => {
  const rig = await startRig({
    config: { 'message.max.bytes': '5000' },
    topics: { t: { config: { 'segment.ms': 9 } } },
  })
  const { results } = await rig.send(apis.DescribeConfigs, {
    resources: [
      {
        resourceType: 2,
        resourceName: 't',
        configurationKeys: ['segment.ms', 'max.message.bytes', 'flush.ms'],
      },
      { resourceType: 4, resourceName: '1', configurationKeys: ['group.initial.rebalance.delay.ms'] },
      { resourceType: 4, resourceName: '2' },
    ],
  })
  expect(
    results.flatMap(({ configs }) => configs.map((entry) => [entry.name, entry.value, entry.configSource])),
  ).toEqual([
    ['max.message.bytes', '5000', 4],
    ['segment.ms', '9', 1],
    ['flush.ms', '9223372036854775807', 5],
    ['group.initial.rebalance.delay.ms', '0', 4],
  ])
  expect(errorsOf(results)).toEqual(['NONE', 'NONE', 'INVALID_REQUEST'])
})

test('an incremental change keeps the other settings, and a full one replaces them', async () => {
  const rig = await startRig({ topics: { t: { config: { 'segment.ms': 9, 'retention.ms': 9 } } } })
  const change = async (...configs: object[]) =>
    errorsOf(
      (
        await rig.send(apis.IncrementalAlterConfigs, {
          resources: [{ resourceType: 2, resourceName: 't', configs }],
        })
      ).responses,
    )
  await change(
    { name: 'cleanup.policy', configOperation: 2, value: 'compact' },
    { name: 'retention.ms', configOperation: 1 },
  )
  expect(await change({ name: 'segment.ms', value: '1' }, { name: 'segment.bytes', value: '1' })).toEqual([
    'INVALID_CONFIG',
  ])
  expect(rig.cluster.topic('t').config).toEqual({ 'segment.ms': '9', 'cleanup.policy': 'delete,compact' })
  const configs = [{ name: 'retention.ms', value: '5' }]
  await rig.send(apis.AlterConfigs, { resources: [{ resourceType: 2, resourceName: 't', configs }] })
  expect(rig.cluster.topic('t').config).toEqual({ 'retention.ms': '5' })
})
