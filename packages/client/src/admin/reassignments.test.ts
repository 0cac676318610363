import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger, virtualRuntime } from '@tidemark/shared'
import { expect, onTestFinished, test } from 'vitest'
import { createClient } from '../index.ts'

async function setUp() {
  const runtime = virtualRuntime()
  const mock = await startMockCluster({ runtime, nodes: 2, topics: { t: { replicationFactor: 1 } } })
  const client = createClient({ brokers: mock.brokers, runtime, logger: silentLogger })
  const run = (work) => runtime.clock.run(work)
  onTestFinished(() => run(client.close()).then(() => mock.close()))
  return { mock, admin: client.admin, run }
}

const place = { topic: 't', partition: 0 }

test('starts a move after a passing error, lists it and cancels it', async () => {
  const { mock, admin, run } = await setUp()
  await mock.node(2).stop()
  mock.fault({ api: 'AlterPartitionReassignments', times: 1 }, { error: 'NOT_CONTROLLER' })
  await run(admin.reassignPartitions([{ ...place, replicas: [2] }]))
  expect(await run(admin.listReassignments())).toEqual([
    { ...place, replicas: [2, 1], adding: [2], removing: [1] },
  ])
  await run(admin.reassignPartitions([{ ...place, replicas: null }]))
  expect(await run(admin.listReassignments([place]))).toEqual([])
})

test('a missing partition fails at once, by name', async () => {
  const { mock, admin, run } = await setUp()
  await expect(
    run(admin.reassignPartitions([{ topic: 't', partition: 5, replicas: [2] }])),
  ).rejects.toMatchObject({
    code: 'UNKNOWN_TOPIC_OR_PARTITION',
    topic: 't',
    partition: 5,
  })
  expect(mock.requests({ api: 'AlterPartitionReassignments' })).toHaveLength(1)
})
