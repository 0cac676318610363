import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics'
import { sleep } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { openTelemetryMetrics } from './opentelemetry.ts'
import { virtualMock } from './testing/virtual-mock.ts'

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

test('metrics follow the messaging conventions, and a closed consumer reports no lag', async () => {
  const { runtime, newClient } = await virtualMock({ topics: { orders: 1 } })
  const { clock } = runtime
  const reader = new Reader()
  const meterProvider = new MeterProvider({ readers: [reader] })
  const connect = () => newClient({ clientId: 'shop', metrics: openTelemetryMetrics({ meterProvider }) })
  async function collect() {
    const { resourceMetrics, errors } = await reader.collect()
    expect(errors).toEqual([])
    const { metrics } = resourceMetrics.scopeMetrics[0]
    return Object.fromEntries(metrics.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints]))
  }
  await clock.run(
    connect()
      .producer()
      .sendMany(Array(5).fill({ topic: 'orders', value: 'v' })),
  )
  const consumer = await clock.run(
    connect().pushConsumer({
      groupId: 'billing',
      topics: ['orders'],
      drainTimeoutMs: 0,
      retry: { delaysMs: [], whenExhausted: 'skip' },
      async onRecord({ offset }) {
        if (offset === 1n) throw new RangeError('bad')
        await (offset === 0n ? sleep(clock, 300) : new Promise(() => undefined))
      },
    }),
  )
  await clock.advance(10_000)

  const common = { 'messaging.system': 'kafka', 'messaging.client.id': 'shop' }
  const group = { ...common, 'messaging.consumer.group.name': 'billing' }
  const topic = { 'messaging.destination.name': 'orders' }
  const operation = (name) => ({ 'messaging.operation.name': name, 'messaging.operation.type': name })
  const points = await collect()
  expect(points).toMatchObject({
    'messaging.client.sent.messages': [
      { value: 5, attributes: { ...common, ...topic, ...operation('send') } },
    ],
    'messaging.client.operation.duration': [{ value: { count: 1 } }],
    'messaging.client.consumed.messages': [{ value: 5, attributes: { ...group, ...operation('receive') } }],
    'messaging.process.duration': [
      {
        value: { count: 1, sum: expect.closeTo(0.3) },
        attributes: { ...group, ...topic, ...operation('process') },
      },
      { value: { count: 1 }, attributes: { 'error.type': 'RangeError' } },
    ],
    'tidemark.consumer.lag': [
      { value: 3, attributes: { ...group, 'messaging.destination.partition.id': '0' } },
    ],
  })
  expect(points['messaging.process.duration'][0].value.buckets.boundaries.slice(0, 2)).toEqual([0.005, 0.01])

  await clock.run(consumer.close())
  const after = await collect()
  expect(after['messaging.client.consumed.messages']).toMatchObject([{ value: 5 }])
  for (const name of ['lag', 'record.age', 'handler.running'])
    expect(after[`tidemark.consumer.${name}`]?.filter(({ value }) => value > 0) ?? []).toEqual([])
})
