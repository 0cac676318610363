import { prometheusMetrics } from '@tidemark/client/prometheus'
import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { Registry } from 'prom-client'
import { expect, onTestFinished, test } from 'vitest'
import { clientFor } from '../../support/clients.ts'
import { describeWithPromtool, promtool } from './testing/promtool.ts'

describeWithPromtool("the client's metrics", () => {
  test('pass promtool, each with a value, whatever the group is called', async () => {
    const mock = await startMockCluster({ topics: { orders: 2 }, logger: silentLogger })
    onTestFinished(() => mock.close())
    const registry = new Registry()
    const client = clientFor(mock.brokers, { metrics: prometheusMetrics({ registry }) })
    await client.producer().sendMany(Array(3).fill({ topic: 'orders', partition: 0, value: 'v' }))
    const consumer = await client.pushConsumer({
      groupId: 'a"b\\c\nd} 1',
      topics: ['orders'],
      stallTimeoutMs: 100,
      drainTimeoutMs: 0,
      onRecord: ({ offset }) => (offset === 1n ? new Promise(() => undefined) : undefined),
    })
    await expect.poll(() => consumer.health().state, { timeout: 30_000 }).toBe('stalled')

    const text = await registry.metrics()
    expect(promtool(['check', 'metrics'], text)).toEqual({ status: 0, output: '' })
    expect(text).toContain('group="a\\"b\\\\c\\nd} 1",topic="orders",partition="0"} 2\n')
    const empty = (await registry.getMetricsAsJSON()).filter(({ values }) => values.length === 0)
    expect(empty).toEqual([])
  })
})
