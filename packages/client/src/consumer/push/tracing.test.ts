import { trace } from '@opentelemetry/api'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { expect, test } from 'vitest'
import { virtualCluster } from '../../cluster/testing/virtual-cluster.ts'

const exporter = new InMemorySpanExporter()
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register()

test.each(['onRecord', 'onBatch'])('%s runs in a span of the trace that sent the record', async (handler) => {
  exporter.reset()
  const { client, run } = await virtualCluster({}, { tracing: true })
  await run(client.producer().send({ topic: 'orders', value: 'x' }))
  const traces = []
  const consumer = await run(
    client.pushConsumer({
      groupId: 'billing',
      topics: ['orders'],
      async [handler]() {
        await null
        traces.push(trace.getActiveSpan().spanContext().traceId)
        await consumer.close()
      },
    }),
  )
  await run(consumer.closed)
  const spans = exporter.getFinishedSpans()
  expect(spans.map(({ name }) => name)).toEqual(['send orders', 'process orders'])
  expect(traces).toEqual([spans[0].spanContext().traceId])
})
