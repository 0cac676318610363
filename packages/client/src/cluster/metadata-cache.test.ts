import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger, sleep, virtualRuntime } from '@tidemark/shared'
import { expect, onTestFinished, test } from 'vitest'
import { virtualMock } from '../testing/virtual-mock.ts'
import { MetadataCache } from './metadata-cache.ts'

const topic = 'orders'

function setUp() {
  const { clock } = virtualRuntime(1)
  const cache = new MetadataCache(silentLogger, clock)
  /** Applies an answer with one partition for each epoch, and gives the epochs that are then believed. */
  async function hear(epochs: number[], afterMs: number) {
    await clock.advance(afterMs)
    const partitions = epochs.map((leaderEpoch, partitionIndex) => ({
      partitionIndex,
      leaderEpoch,
      leaderId: 1,
    }))
    const topics = [{ name: topic, topicId: 'id', errorCode: 0, partitions }]
    cache.apply({ clusterId: 'c', brokers: [{ nodeId: 1 }], topics } as never, false)
    return cache.topic(topic)?.partitions.map(({ leaderEpoch }) => leaderEpoch)
  }
  return { hear }
}

test('lower epochs and fewer partitions are believed only after many answers and some time', async () => {
  const slow = setUp()
  await slow.hear([7, 7], 0)
  for (let answers = 1; answers < 5; answers++) expect(await slow.hear([2], 30_000)).toEqual([7, 7])
  expect(await slow.hear([2], 0)).toEqual([2])

  const fast = setUp()
  await fast.hear([7], 0)
  for (let answers = 1; answers < 20; answers++) expect(await fast.hear([2], 100)).toEqual([7])
  expect(await fast.hear([2], 2000)).toEqual([2])
})

test('a broker that lags is never believed while another is up to date', async () => {
  const { hear } = setUp()
  for (let round = 0; round < 5; round++)
    for (const epoch of [7, 2, 2]) expect(await hear([epoch], 5000)).toEqual([7])
})

test('a producer and a consumer go on after their cluster is restored from a backup', async () => {
  const { runtime, mock, logs, newClient } = await virtualMock({ nodes: 3, topics: { orders: 1 } })
  const { clock } = runtime
  await clock.run(mock.moveLeader(topic, 0, 1))
  const restore = await clock.run(mock.snapshot())
  for (const leader of [3, 2]) await clock.run(mock.moveLeader(topic, 0, leader))
  const [writer, reader] = [newClient(), newClient()]
  await clock.run(writer.admin.describeTopics([topic]))
  const consumer = await clock.run(reader.pullConsumer({ groupId: 'g', topics: [topic] }))
  await clock.run(mock.close())
  const port = Number(mock.brokers[0].split(':')[1])
  const restored = await clock.run(startMockCluster({ runtime, logger: silentLogger, restore, port }))
  onTestFinished(() => clock.run(Promise.all([writer.close(), reader.close()]).then(() => restored.close())))

  await clock.run(writer.producer({ deliveryTimeoutMs: 15_000 }).send({ topic, value: 'after' }))
  await clock.run(sleep(clock, 15_000))
  const records = await clock.run(consumer.poll({ timeoutMs: 15_000 }))
  expect(records.map(({ value }) => String(value))).toEqual(['after'])
  expect(logs).toContainEqual(expect.stringContaining('gone back to an earlier state'))
  expect(new Set(restored.requests({ api: 'Metadata' }).map(({ node }) => node)).size).toBe(3)
})
