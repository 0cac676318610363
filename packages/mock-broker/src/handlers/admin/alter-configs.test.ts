import { apis, errorName } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { startRig, type WireRig } from '../../testing/wire-rig.ts'

const [TOPIC, BROKER, GROUP] = [2, 4, 32]

async function set(rig: WireRig, resourceType: number, resourceName: string, values: object, node = 1) {
  const configs = Object.entries(values).map(([name, value]) => ({
    name,
    value,
    configOperation: value === null ? 1 : 0,
  }))
  const resources = [{ resourceType, resourceName, configs }]
  const { responses } = await rig.send(apis.IncrementalAlterConfigs, { resources }, { node })
  return errorName(responses[0].errorCode)
}

async function synonyms(rig: WireRig, resourceType: number, resourceName: string, name: string) {
  const resources = [{ resourceType, resourceName, configurationKeys: [name] }]
  const { results } = await rig.send(apis.DescribeConfigs, { resources, includeSynonyms: true })
  return results[0].configs[0].synonyms.map(({ name, value, source }) => `${source} ${name}=${value}`)
}

test("a broker's own setting holds for the partitions that it leads, over the default of all brokers", async () => {
  const rig = await startRig({ nodes: 2, config: { 'message.max.bytes': 5000 } })
  const large = () => rig.batch(['x'.repeat(500)])
  expect(await set(rig, BROKER, '', { 'message.max.bytes': '200' })).toBe('NONE')
  expect((await rig.produce(large())).error).toBe('MESSAGE_TOO_LARGE')
  expect(await set(rig, BROKER, '1', { 'message.max.bytes': '900' })).toBe('NONE')
  expect((await rig.produce(large())).error).toBe('NONE')
  expect(await synonyms(rig, TOPIC, 't', 'max.message.bytes')).toEqual([
    '2 message.max.bytes=900',
    '3 message.max.bytes=200',
    '4 message.max.bytes=5000',
    '5 message.max.bytes=1048588',
  ])
  rig.cluster.moveLeader('t', 0, 2)
  expect((await rig.produce(large(), { node: 2 })).error).toBe('MESSAGE_TOO_LARGE')
  await set(rig, BROKER, '', { 'message.max.bytes': null })
  expect((await rig.produce(large(), { node: 2 })).error).toBe('NONE')
})

test('a new interval reaches the cleaner', async () => {
  const rig = await startRig({
    config: { 'log.cleaner.backoff.ms': 3_600_000 },
    topics: { t: { config: { 'cleanup.policy': 'compact', 'segment.ms': 1 } } },
  })
  for (const record of ['a=1', 'a=2', 'b=1']) {
    await rig.produce(rig.batch([record]))
    rig.cluster.advanceTime(10)
  }
  await set(rig, BROKER, '', { 'log.cleaner.backoff.ms': '50' })
  rig.cluster.advanceTime(100)
  expect(rig.contents()).toEqual(['1:a=2', '2:b=1'])
})

test.each([
  [BROKER, '1', { 'num.partitions': '2' }, 'INVALID_REQUEST'],
  [BROKER, '2', { 'log.retention.ms': '2' }, 'INVALID_REQUEST'],
  [BROKER, '1', { 'num.io.threads': '17' }, 'INVALID_REQUEST'],
  [BROKER, '1', { 'min.insync.replicas': '2' }, 'INVALID_CONFIG'],
  [GROUP, 'g', { 'share.auto.offset.reset': 'none' }, 'INVALID_CONFIG'],
  [GROUP, 'g', { 'share.delivery.count.limit': '11' }, 'INVALID_CONFIG'],
  [GROUP, '', { 'share.delivery.count.limit': '3' }, 'INVALID_REQUEST'],
])('resource %i "%s" refuses %j', async (type, name, values, error) => {
  expect(await set(await startRig(), type, name, values)).toBe(error)
})

test('a group with settings of its own is described and listed', async () => {
  const rig = await startRig()
  expect(await set(rig, GROUP, 'g', { 'share.delivery.count.limit': '3' })).toBe('NONE')
  expect(await synonyms(rig, GROUP, 'g', 'share.delivery.count.limit')).toEqual([
    '8 share.delivery.count.limit=3',
    '5 group.share.delivery.count.limit=5',
  ])
  const { configResources } = await rig.send(apis.ListConfigResources, { resourceTypes: [GROUP, TOPIC] })
  expect(configResources.map(({ resourceName }) => resourceName)).toEqual(['g', 't'])
})

test('a password is never described', async () => {
  const rig = await startRig({ config: { 'ssl.key.password': 'hunter2' } })
  const resources = [{ resourceType: BROKER, resourceName: '1', configurationKeys: null }]
  const { results } = await rig.send(apis.DescribeConfigs, { resources, includeSynonyms: true })
  expect(results[0].configs.find(({ name }) => name === 'ssl.key.password')?.isSensitive).toBe(true)
  expect(JSON.stringify(results)).not.toContain('hunter2')
})
