import { readFileSync } from 'node:fs'
import { apis, Connection, parseBrokers, scramMechanism } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { startRig } from '../testing/wire-rig.ts'
import { operatedSnapshot } from './testing/operated-cluster.ts'

const fixture = () => readFileSync(new URL('./fixtures/version-2.snapshot', import.meta.url))

test.each([
  ['a new snapshot', operatedSnapshot],
  ['the checked-in version 2 file', fixture],
])("an operator's changes come back from %s", async (_name, snapshot) => {
  const rig = await startRig({ restore: await snapshot(), listeners: { SECURE: { sasl: { users: {} } } } })
  const [address] = parseBrokers(rig.cluster.listeners.SECURE)
  const ann = new Connection(address, {
    runtime: rig.runtime,
    sasl: scramMechanism('SCRAM-SHA-256', 'ann', 'secret'),
  })
  expect(await rig.run(ann.request(apis.Metadata, { topics: null }))).toMatchObject({
    brokers: ['a', 'b', 'c'].map((rack, nodeId) => ({ nodeId, rack })),
    topics: [{ name: 't', partitions: [{ replicaNodes: [2, 1], leaderId: 2 }, { replicaNodes: [1] }] }],
  })
  expect((await rig.send(apis.DescribeClientQuotas, {})).entries).toEqual([
    {
      entity: [{ entityType: 'user', entityName: null }],
      values: [{ key: 'producer_byte_rate', value: 2 ** 40 }],
    },
  ])
  const resources = [{ resourceType: 32, resourceName: 'g', configurationKeys: ['share.auto.offset.reset'] }]
  expect((await rig.send(apis.DescribeConfigs, { resources })).results[0].configs[0].value).toBe('earliest')
  const { results } = await rig.send(apis.DescribeLogDirs, { topics: [{ topic: 't', partitions: [0] }] })
  expect(results.map(({ topics }) => topics.length)).toEqual([0, 1])
  const { finalizedFeatures } = await rig.send(
    apis.ApiVersions,
    { clientSoftwareName: 'a', clientSoftwareVersion: '1' },
    { version: 4 },
  )
  expect(finalizedFeatures).toContainEqual({
    name: 'transaction.version',
    minVersionLevel: 1,
    maxVersionLevel: 1,
  })
})

test('node ids cannot change in a restore', async () => {
  await expect(startRig({ restore: fixture(), firstNodeId: 1 })).rejects.toThrow('its node ids start at 0')
})
