import { apis, errorName } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { errorsOf, startRig } from '../../testing/wire-rig.ts'

test.each([
  [false, ['NONE', 'NONE']],
  [true, ['UNKNOWN_TOPIC_OR_PARTITION', 'NONE']],
])('Metadata creates a topic on demand (strict: %s)', async (strict, expected) => {
  const rig = await startRig({ strict })
  const ask = async (name: string, allowAutoTopicCreation = true) =>
    errorsOf((await rig.send(apis.Metadata, { topics: [{ name }], allowAutoTopicCreation })).topics)?.[0]
  expect([await ask('new'), await ask('new')]).toEqual(expected)
  expect([await ask('other', false), await ask('a b')]).toEqual([
    'UNKNOWN_TOPIC_OR_PARTITION',
    'INVALID_TOPIC_EXCEPTION',
  ])
  expect(rig.cluster.topics()).toEqual(['t', 'new'])
})

test('an empty topic list means all topics only in version 0', async () => {
  const rig = await startRig()
  expect((await rig.send(apis.Metadata, { topics: [] }, { version: 0 })).topics).toHaveLength(1)
  expect((await rig.send(apis.Metadata, { topics: [] }, { version: 1 })).topics).toHaveLength(0)
})

test.each([
  [false, ['NONE', 'NONE']],
  [true, ['COORDINATOR_NOT_AVAILABLE', 'NONE']],
])('FindCoordinator creates the offsets topic (strict: %s)', async (strict, expected) => {
  const rig = await startRig({ strict, nodes: 3 })
  const find = () => rig.send(apis.FindCoordinator, { key: 'my-group' }, { version: 3 })
  const answers = [await find(), await find()]
  expect(errorsOf(answers)).toEqual(expected)
  const { config, partitions } = rig.cluster.topic('__consumer_offsets')
  expect([partitions.length, config['cleanup.policy']]).toEqual([50, 'compact'])
  expect(answers[1]?.nodeId).toBe(partitions[12]?.leader)
})

test('an offsets topic that needs more nodes than there are is reported once', async () => {
  const rig = await startRig({ config: { 'offsets.topic.replication.factor': 3 } })
  for (let attempt = 0; attempt < 2; attempt++) {
    const { coordinators } = await rig.send(apis.FindCoordinator, { coordinatorKeys: ['g'] })
    expect(errorsOf(coordinators)).toEqual(['COORDINATOR_NOT_AVAILABLE'])
  }
  expect(rig.logged).toEqual([expect.stringContaining('replication factor of 3')])
})

test('a stopped node hands over what it can, and takes back what was left', async () => {
  const rig = await startRig({
    nodes: 2,
    topics: { t: { replicationFactor: 2 }, u: { replicationFactor: 2 }, single: 1 },
  })
  const view = async () => {
    const { brokers, topics } = await rig.send(apis.Metadata, { topics: null }, { node: 2 })
    const leaders = topics
      .flatMap((topic) => topic.partitions)
      .map((p) => `${p.leaderId}@${p.leaderEpoch} ${errorName(p.errorCode)}`)
    return [brokers.length, ...leaders]
  }
  await rig.cluster.node(1).stop()
  expect(await view()).toEqual([1, '2@1 NONE', '2@0 NONE', '-1@1 LEADER_NOT_AVAILABLE'])
  const { brokers } = await rig.send(apis.DescribeCluster, { includeFencedBrokers: true }, { node: 2 })
  expect(brokers.map(({ isFenced }) => isFenced)).toEqual([true, false])
  await rig.cluster.node(1).start()
  expect(await view()).toEqual([2, '2@1 NONE', '2@0 NONE', '1@2 NONE'])
})

test('DescribeTopicPartitions pages through every partition once', async () => {
  const rig = await startRig({ topics: { b: 1, a: 3, c: 2 } })
  const pages = []
  let cursor = null
  do {
    const page: {
      topics: { name: string | null; partitions: { partitionIndex: number }[] }[]
      nextCursor: object | null
    } = await rig.send(apis.DescribeTopicPartitions, { topics: [], responsePartitionLimit: 2, cursor })
    pages.push(
      page.topics.flatMap(({ name, partitions }) => partitions.map((p) => `${name}${p.partitionIndex}`)),
    )
    cursor = page.nextCursor
  } while (cursor !== null)
  expect(pages).toEqual([
    ['a0', 'a1'],
    ['a2', 'b0'],
    ['c0', 'c1'],
  ])
})

test('ApiVersions gives the features, and checks who the client says it is and wants', async () => {
  const rig = await startRig({ config: { 'transaction.version': 1 } })
  const ask = (fields: object) =>
    rig.send(
      apis.ApiVersions,
      { clientSoftwareName: 'a', clientSoftwareVersion: '1.0', ...fields },
      { version: 5 },
    )
  expect((await ask({})).finalizedFeatures).toContainEqual({
    name: 'transaction.version',
    minVersionLevel: 1,
    maxVersionLevel: 1,
  })
  const { clusterId } = rig.cluster
  const asked = [
    { clientSoftwareName: '@a/b' },
    { clusterId },
    { clusterId, nodeId: 1 },
    { clusterId, nodeId: 2 },
  ]
  const answers = []
  for (const fields of asked) answers.push(await ask(fields))
  expect(errorsOf(answers)).toEqual(['INVALID_REQUEST', 'INVALID_REQUEST', 'NONE', 'REBOOTSTRAP_REQUIRED'])
})
