import { startMockCluster } from '@tidemark/mock-broker'
import { compress, compressInPool } from '@tidemark/shared'
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { createClient } from '../client.ts'
import { virtualCluster } from '../cluster/testing/virtual-cluster.ts'

vi.mock('@tidemark/shared', async (original) => {
  const shared = await original()
  return { ...shared, compressInPool: vi.fn(shared.compressInPool) }
})

const topic = 'orders'
const pool = vi.mocked(compressInPool)
const large = (count, from = 0) =>
  Array.from({ length: count }, (_, at) => ({ topic, value: `${from + at} `.padEnd(10_000, 'text ') }))

beforeEach(() => void pool.mockReset())

async function setUp(options, partitions = 1) {
  const mock = await startMockCluster()
  const client = createClient({ brokers: mock.brokers })
  onTestFinished(() => client.close().finally(() => mock.close()))
  await client.admin.createTopics([{ topic, partitions }])
  const expectStored = async (records) => {
    const consumer = await client.pullConsumer({ groupId: 'check', topics: [topic] })
    const stored = []
    while (stored.length < records.length) stored.push(...(await consumer.poll()))
    stored.sort((a, b) => a.partition - b.partition)
    expect(stored.map(({ value }) => String(value))).toEqual(records.map(({ value }) => value))
  }
  return { mock, producer: client.producer(options), expectStored }
}

test.each(['gzip', 'snappy', 'lz4', 'zstd'])(
  'large and small %s batches keep their order',
  async (compression) => {
    const { producer, expectStored } = await setUp({ compression })
    const [first, second] = [large(103), large(103, 103)]
    const sending = producer.sendMany(first)
    await vi.waitFor(() => expect(pool).toHaveBeenCalled(), { interval: 1 })
    await Promise.all([sending, producer.sendMany(second)])
    await expectStored([...first, ...second])
  },
)

test('a small batch, or one under a virtual clock, stays on the event loop', async () => {
  await (await setUp({ compression: 'lz4' })).producer.sendMany(large(3))
  const { client, run } = await virtualCluster()
  await run(client.producer({ compression: 'lz4' }).sendMany(large(50)))
  expect(pool).not.toHaveBeenCalled()
})

test('a record sent while a batch is in the pool goes into the next batch', async () => {
  const { producer, expectStored } = await setUp({ compression: 'lz4' })
  const records = large(21)
  const late = []
  pool.mockImplementationOnce(async (compression, data) => {
    await Promise.resolve()
    late.push(producer.send(records[20]))
    return compress(compression, data)
  })
  await producer.sendMany(records.slice(0, 20))
  expect(await Promise.all(late)).toMatchObject([{ offset: 20n }])
  await expectStored(records)
})

test('a failure in the pool costs no record', async () => {
  const { producer, expectStored } = await setUp({ compression: 'lz4' })
  pool.mockRejectedValue(new Error('no thread'))
  await producer.sendMany(large(50))
  expect(pool).toHaveBeenCalledTimes(2)
  await expectStored(large(50))
})

test('batches go on without a pool that is stuck, which gets eight and whose input stays as it was', async () => {
  const { producer, expectStored } = await setUp({ compression: 'lz4' }, 10)
  const jobs = []
  pool.mockImplementation(
    (_, data) => new Promise((resolve) => jobs.push({ data, before: Buffer.from(data), resolve })),
  )
  const records = large(500).map((record, at) => ({ ...record, partition: Math.floor(at / 50) }))
  await producer.sendMany(records.slice(0, 450))
  await producer.sendMany(records.slice(450))
  expect(jobs.map(({ data, before }) => data.equals(before))).toEqual(Array(8).fill(true))
  for (const { resolve } of jobs) resolve([Buffer.from('too late')])
  await expectStored(records)
})
