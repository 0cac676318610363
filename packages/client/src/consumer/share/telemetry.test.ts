import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { sleep } from '@tidemark/shared'
import { Registry } from 'prom-client'
import { expect, test } from 'vitest'
import { prometheusMetrics } from '../../prometheus.ts'
import { virtualMock } from '../../testing/virtual-mock.ts'

const exporter = new InMemorySpanExporter()
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register()

const options = { groupId: 'jobs', topics: ['orders'] }

test.each([
  ['a handler', (client) => client.shareConsumer({ ...options, onRecord() {} })],
  ['the pull form', async (client) => (await (await client.sharePullConsumer(options)).poll())[0].accept()],
])('with %s, a record has a span in the trace that sent it, and is counted', async (_, consume) => {
  exporter.reset()
  const registry = new Registry()
  const { runtime, newClient } = await virtualMock({ topics: { orders: 1 } })
  const { clock } = runtime
  const client = newClient({ tracing: true, metrics: prometheusMetrics({ registry }) })
  // The first call loads the code, which takes real time that a virtual clock would not wait for.
  await client.shareConsumer({}).catch(() => {})
  await clock.run(client.producer().send({ topic: 'orders', value: 'x' }))
  await clock.run(consume(client).then(() => sleep(clock, 2000)))
  const spans = exporter.getFinishedSpans()
  expect(spans.map(({ name }) => name)).toEqual(['send orders', 'process orders'])
  expect(spans[1].spanContext().traceId).toBe(spans[0].spanContext().traceId)
  const text = await registry.metrics()
  expect(text).toMatch(/^tidemark_consumer_commits_total\{.*group="jobs"\} 1$/m)
  expect(text).toMatch(/group="jobs",outcome="succeeded"\} 1$/m)
})
