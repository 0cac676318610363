import { createClient } from '@tidemark/client'
import { apis, silentLogger } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { errorsOf, fetchRequest, produceRequest, startRig } from '../../testing/wire-rig.ts'

async function limit(rig, entity, key, value) {
  const parts = Object.entries(entity).map(([entityType, entityName]) => ({ entityType, entityName }))
  const { entries } = await rig.send(apis.AlterClientQuotas, {
    entries: [{ entity: parts, ops: [{ key, value }] }],
  })
  expect(errorsOf(entries)).toEqual(['NONE'])
}

function produce(rig, clientId, sizeBytes) {
  const request = produceRequest(rig.batch(['x'.repeat(sizeBytes)]))
  return rig.run(rig.connect(1, { clientId }).request(apis.Produce, request, { version: 11 }))
}

const seconds = ({ throttleTimeMs }) => Math.round(throttleTimeMs / 1000)

test('a producer may burst for ten windows, and then waits for what is over', async () => {
  const rig = await startRig()
  await limit(rig, { 'client-id': 'a' }, 'producer_byte_rate', 1000)
  expect(seconds(await produce(rig, 'a', 9000))).toBe(0)
  expect(seconds(await produce(rig, 'a', 6000))).toBe(5)
  expect(seconds(await produce(rig, 'b', 90_000))).toBe(0)
  expect(rig.contents()).toHaveLength(3)
  await rig.cluster.advanceTime(11_000)
  expect(seconds(await produce(rig, 'a', 9000))).toBe(0)
})

test("a user's quota is shared by its clients and beats a client's, and a default is not shared", async () => {
  const rig = await startRig()
  await limit(rig, { 'client-id': null }, 'producer_byte_rate', 1000)
  expect([seconds(await produce(rig, 'a', 9000)), seconds(await produce(rig, 'b', 9000))]).toEqual([0, 0])
  await limit(rig, { user: 'ANONYMOUS' }, 'producer_byte_rate', 2000)
  expect([seconds(await produce(rig, 'a', 15_000)), seconds(await produce(rig, 'b', 15_000))]).toEqual([0, 5])
})

test('a client that ignores its throttle is not served until it is over', async () => {
  const rig = await startRig()
  await limit(rig, { user: null }, 'producer_byte_rate', 1000)
  const connection = rig.connect()
  await rig.run(connection.request(apis.Metadata, {}))
  const request = produceRequest(rig.batch(['x'.repeat(15_000)]))
  await rig.run(
    Promise.all([
      connection.request(apis.Produce, request, { version: 11 }),
      connection.request(apis.ListGroups, {}),
    ]),
  )
  const [first, second] = rig.cluster.requests({ api: ['Produce', 'ListGroups'] })
  expect(Math.round((second.timestampMs - first.timestampMs) / 1000)).toBe(5)
})

test('a throttled fetch has no records', async () => {
  const rig = await startRig()
  await rig.produce(rig.batch(['x'.repeat(8000)]))
  await limit(rig, { user: null }, 'consumer_byte_rate', 1000)
  const fetch = () => rig.send(apis.Fetch, fetchRequest([{}]), { version: 12 })
  expect(await fetch()).toMatchObject({ throttleTimeMs: 0, responses: { length: 1 } })
  const throttled = await fetch()
  expect([seconds(throttled), throttled.responses]).toEqual([6, []])
})

test('a throttled consumer gets every record, at about its rate', async () => {
  const rig = await startRig()
  await rig.cluster.append(
    't',
    Array.from({ length: 100 }, () => ({ value: 'x'.repeat(1000) })),
    { recordsPerBatch: 1 },
  )
  await limit(rig, { user: null }, 'consumer_byte_rate', 1000)
  const client = createClient({ brokers: rig.cluster.brokers, runtime: rig.runtime, logger: silentLogger })
  const startedAtMs = rig.cluster.now()
  const offsets = []
  const read = async () => {
    for await (const { offset } of await client.pullConsumer({
      groupId: 'g',
      topics: ['t'],
      startFrom: 'earliest',
    }))
      if (offsets.push(Number(offset)) === 100) break
    await client.close()
  }
  await rig.run(read())
  expect(offsets).toEqual([...Array(100).keys()])
  expect(rig.cluster.now() - startedAtMs).toBeGreaterThan(90_000)
  expect(rig.cluster.now() - startedAtMs).toBeLessThan(250_000)
})

test('topics are refused while the partitions created before them are not paid for', async () => {
  const rig = await startRig()
  await limit(rig, { user: null }, 'controller_mutation_rate', 1)
  const topics = ['a', 'b'].map((name) => ({ name, numPartitions: 15, replicationFactor: 1 }))
  const response = await rig.send(apis.CreateTopics, { topics })
  expect([errorsOf(response.topics), seconds(response)]).toEqual([['NONE', 'THROTTLING_QUOTA_EXCEEDED'], 4])
  expect(errorsOf((await rig.send(apis.CreateTopics, { topics: topics.slice(1) })).topics)).toEqual(['NONE'])
})
