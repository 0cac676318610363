// What needs several nodes, or a restart. The rest is compared with real Kafka in e2e/compatibility/access.
import { pbkdf2Sync } from 'node:crypto'
import { apis, errorName, plainMechanism, scramMechanism } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { errorsOf, startRig } from '../../testing/wire-rig.ts'

const threeNodes = () => startRig({ nodes: 3, topics: { t: { replicationFactor: 2 } } })
const placement = (rig) => rig.cluster.topic('t').partitions[0]

async function reassign(rig, replicas, more = {}) {
  const request = { topics: [{ name: 't', partitions: [{ replicas }] }], ...more }
  return errorName(
    (await rig.send(apis.AlterPartitionReassignments, request, { node: 2 })).responses[0].partitions[0]
      .errorCode,
  )
}

async function moving(rig) {
  return (await rig.send(apis.ListPartitionReassignments, { topics: null }, { node: 2 })).topics[0]
    ?.partitions[0]
}

async function elect(rig, electionType = 0) {
  const { replicaElectionResults } = await rig.send(
    apis.ElectLeaders,
    { electionType, topicPartitions: [{ topic: 't', partitions: [0] }] },
    { node: 3 },
  )
  return errorsOf(replicaElectionResults[0].partitionResult)[0]
}

test('a reassignment keeps the records, and moves the leader only if its replica goes', async () => {
  const rig = await threeNodes()
  await rig.produce(rig.batch(['a']))
  await reassign(rig, [3, 1])
  expect(placement(rig)).toMatchObject({ replicas: [3, 1], leader: 1 })
  await reassign(rig, [2, 3])
  expect(placement(rig)).toMatchObject({ replicas: [2, 3], leader: 2 })
  expect([await moving(rig), (await rig.fetch()).error, rig.contents()]).toEqual([
    undefined,
    'NOT_LEADER_OR_FOLLOWER',
    ['0:=a'],
  ])
  expect(await reassign(rig, [2], { allowReplicationFactorChange: false })).toBe('INVALID_REPLICATION_FACTOR')
})

test('a move to a stopped node waits for it, and can be cancelled', async () => {
  const rig = await threeNodes()
  await rig.cluster.node(3).stop()
  await reassign(rig, [3, 2])
  expect(await moving(rig)).toMatchObject({ replicas: [3, 2, 1], addingReplicas: [3], removingReplicas: [1] })
  await reassign(rig, null)
  expect([await moving(rig), placement(rig).replicas]).toEqual([undefined, [2, 1]])
  await reassign(rig, [3, 2])
  await rig.cluster.node(3).start()
  expect([await moving(rig), placement(rig)]).toMatchObject([undefined, { replicas: [3, 2], leader: 3 }])
})

test('an election returns a partition to its preferred leader once that runs', async () => {
  const rig = await threeNodes()
  await rig.cluster.node(1).stop()
  expect(await elect(rig)).toBe('PREFERRED_LEADER_NOT_AVAILABLE')
  await rig.cluster.node(2).stop()
  expect(await elect(rig, 1)).toBe('ELIGIBLE_LEADERS_NOT_AVAILABLE')
  await rig.cluster.node(2).start()
  await rig.cluster.node(1).start()
  expect([await elect(rig), placement(rig).leader]).toEqual(['NONE', 1])
})

test('a replica moves between the log directories of its node', async () => {
  const rig = await startRig({ config: { 'log.dirs': '/a,/b' } })
  const records = rig.batch(['a'])
  await rig.produce(records)
  const move = async (path) =>
    errorsOf(
      (
        await rig.send(apis.AlterReplicaLogDirs, {
          dirs: [{ path, topics: [{ name: 't', partitions: [0, 1] }] }],
        })
      ).results[0].partitions,
    )
  expect([await move('/c'), await move('/b')]).toEqual([
    ['LOG_DIR_NOT_FOUND', 'LOG_DIR_NOT_FOUND'],
    ['NONE', 'UNKNOWN_TOPIC_OR_PARTITION'],
  ])
  expect((await rig.send(apis.DescribeLogDirs, { topics: null })).results).toMatchObject([
    { logDir: '/a', topics: [] },
    { logDir: '/b', topics: [{ partitions: [{ partitionSize: BigInt(records.length) }] }] },
  ])
})

test('a feature that is lowered is off, and clients are told so in a new epoch', async () => {
  const rig = await startRig()
  const features = () =>
    rig.send(apis.ApiVersions, { clientSoftwareName: 'a', clientSoftwareVersion: '1' }, { version: 4 })
  const before = await features()
  await rig.send(apis.UpdateFeatures, {
    featureUpdates: [{ feature: 'group.version', maxVersionLevel: 0, upgradeType: 2 }],
  })
  const after = await features()
  expect(after.finalizedFeaturesEpoch).toBeGreaterThan(before.finalizedFeaturesEpoch)
  expect(after.finalizedFeatures.map(({ name }) => name)).not.toContain('group.version')
  expect(errorName((await rig.send(apis.ConsumerGroupHeartbeat, { groupId: 'g' })).errorCode)).toBe(
    'UNSUPPORTED_VERSION',
  )
})

test('a SCRAM credential that is set or deleted overrides the options, and PLAIN keeps its password', async () => {
  const rig = await startRig({ sasl: { users: { ann: 'old' } } })
  const send = (sasl, api = apis.Metadata, body = {}) => rig.run(rig.connect(1, { sasl }).request(api, body))
  const alter = (body) => send(plainMechanism('ann', 'old'), apis.AlterUserScramCredentials, body)
  const salt = Buffer.from('salt')
  await alter({
    upsertions: [
      {
        name: 'ann',
        mechanism: 1,
        iterations: 5000,
        salt,
        saltedPassword: pbkdf2Sync('new', salt, 5000, 32, 'sha256'),
      },
    ],
  })
  await alter({ deletions: [{ name: 'ann', mechanism: 2 }] })
  const logins = [
    ['SCRAM-SHA-256', 'new'],
    ['SCRAM-SHA-256', 'old'],
    ['SCRAM-SHA-512', 'old'],
  ]
  const outcomes = []
  for (const [name, password] of logins)
    outcomes.push(
      await send(scramMechanism(name, 'ann', password)).then(
        () => 'in',
        ({ code }) => code,
      ),
    )
  expect(outcomes).toEqual(['in', 'SASL_AUTHENTICATION_FAILED', 'SASL_AUTHENTICATION_FAILED'])
})
