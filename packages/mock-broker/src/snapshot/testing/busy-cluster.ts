// A cluster with one of everything that a snapshot holds. The checked-in fixture is a snapshot of it.
import { createClient } from '@tidemark/client'
import { silentLogger, type VirtualRuntime } from '@tidemark/shared'
import { type MockCluster, startMockCluster } from '../../index.ts'

/** Its client is left as if it had crashed: a member of `billing`, and in the middle of a transaction. */
export async function busyCluster(runtime: VirtualRuntime): Promise<{ snapshot: Buffer; seen: unknown }> {
  const cluster = await startMockCluster({
    runtime,
    logger: silentLogger,
    nodes: 3,
    clusterId: 'fixture',
    config: {
      'default.replication.factor': 3,
      'offsets.topic.num.partitions': 2,
      'transaction.state.log.num.partitions': 2,
    },
    topics: { orders: 2, prices: { config: { 'cleanup.policy': 'compact' } }, ledger: 1 },
  })
  await cluster.advanceTime(3600_000)
  await cluster.append(
    'orders',
    ['a', 'b', 'c'].map((value) => ({ partition: 0, value, headers: { h: value } })),
    { compression: 'gzip' },
  )
  await cluster.deleteRecords('orders', 0, 1n)
  await cluster.moveLeader('orders', 0, 3)
  await cluster.append(
    'prices',
    ['1', '2'].map((value) => ({ key: 'tea', value })),
  )
  cluster.compact('prices')

  const client = createClient({ brokers: cluster.brokers, runtime, logger: silentLogger })
  const consumer = await client.pullConsumer({ groupId: 'billing', topics: ['orders'], autoCommit: false })
  await consumer.commitSync([{ topic: 'orders', partition: 0, nextOffset: 2n, metadata: 'note' }])
  const producer = client.transactionalProducer({ transactionalId: 'books' })
  await producer.transaction((tx) => tx.send({ topic: 'ledger', value: 'committed' }))
  const aborted = await producer.begin()
  await aborted.send({ topic: 'ledger', value: 'aborted' })
  await aborted.abort()
  const open = await producer.begin()
  await open.send({ topic: 'ledger', value: 'open' })
  await open.sendOffsets('audit', [{ topic: 'orders', partition: 0, nextOffset: 3n }])

  const seen = visibleState(cluster)
  const snapshot = await cluster.snapshot()
  await client.close()
  await cluster.close()
  return { snapshot, seen }
}

export function visibleState(cluster: MockCluster): unknown {
  return {
    clusterId: cluster.clusterId,
    topics: cluster.topics().map((name) => ({
      ...cluster.topic(name),
      committed: cluster.records(name),
      all: cluster.records(name, { isolation: 'read_uncommitted' }),
    })),
    groups: cluster.groups().map((group) => [group.describe(), group.log()]),
  }
}
