// A cluster with one of everything that version 2 added. The checked-in fixture of that version is a snapshot of it.
import { pbkdf2Sync } from 'node:crypto'
import { apis } from '@tidemark/shared'
import { startRig } from '../../testing/wire-rig.ts'

export async function operatedSnapshot(): Promise<Buffer> {
  const rig = await startRig({
    nodes: 3,
    firstNodeId: 0,
    racks: ['a', 'b', 'c'],
    topics: { t: { partitions: 2, replicationFactor: 1 }, closed: 1 },
    config: { 'log.dirs': '/a,/b', 'super.users': 'User:ANONYMOUS' },
    acls: [{ principal: 'User:ann', operation: 'read', resourceType: 'topic', resourceName: 't' }],
  })
  const salt = Buffer.from('salt')
  const saltedPassword = pbkdf2Sync('secret', salt, 4096, 32, 'sha256')
  await rig.send(apis.AlterUserScramCredentials, {
    upsertions: [{ name: 'ann', mechanism: 1, iterations: 4096, salt, saltedPassword }],
  })
  const entity = [{ entityType: 'user', entityName: null }]
  await rig.send(apis.AlterClientQuotas, {
    entries: [{ entity, ops: [{ key: 'producer_byte_rate', value: 2 ** 40 }] }],
  })
  const configs = [{ name: 'share.auto.offset.reset', value: 'earliest' }]
  await rig.send(apis.IncrementalAlterConfigs, {
    resources: [{ resourceType: 32, resourceName: 'g', configs }],
  })
  await rig.send(apis.UpdateFeatures, {
    featureUpdates: [{ feature: 'transaction.version', maxVersionLevel: 1, upgradeType: 2 }],
  })
  await rig.cluster.node(2).stop()
  const partitions = [{ partitionIndex: 0, replicas: [2, 1] }]
  await rig.send(apis.AlterPartitionReassignments, { topics: [{ name: 't', partitions }] })
  await rig.send(apis.AlterReplicaLogDirs, {
    dirs: [{ path: '/b', topics: [{ name: 't', partitions: [0] }] }],
  })
  return rig.cluster.snapshot()
}
