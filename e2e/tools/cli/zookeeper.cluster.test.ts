import { expect, onTestFinished, test } from 'vitest'
import { numbered, withMock } from '../../../packages/cli/src/testing/commands.ts'
import { describeJava } from '../../support/kafka/index.ts'
import { startZooKeeper } from '../../support/zookeeper-server.ts'

describeJava('offsets in ZooKeeper', () => {
  test('are imported, checked for lag and migrated to the broker', async () => {
    const zookeeper = await startZooKeeper()
    onTestFinished(() => zookeeper.close())
    const store = `zookeeper:127.0.0.1:${zookeeper.port}`
    const { cli, cluster } = await withMock({ topics: { orders: 1 } })
    await cluster.append('orders', numbered(10))
    expect(
      (await cli(`offsets import - -g billing --store ${store} --execute`, { stdin: 'orders,0,4' })).status,
    ).toBe(0)
    expect((await cli(`lag -g billing --store ${store}`)).stdout).toContain('Total lag: 6 ')
    expect(cluster.group('billing').committed('orders', 0)).toBeNull()
    await cli(`offsets migrate -g billing --from ${store} --to broker --execute`)
    expect(cluster.group('billing').committed('orders', 0)).toBe(4n)
  })
})
