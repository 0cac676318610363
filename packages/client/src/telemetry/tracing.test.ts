import { SpanKind, SpanStatusCode, trace } from '@opentelemetry/api'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { beforeEach, expect, test } from 'vitest'
import { virtualCluster } from '../cluster/testing/virtual-cluster.ts'
import { Tracing } from './tracing.ts'

const exporter = new InMemorySpanExporter()
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register()
beforeEach(() => exporter.reset())

const topic = 'orders'

test("a handler's span continues the trace of the send, through the record's headers", async () => {
  const { client, mock, run } = await virtualCluster({}, { tracing: true })
  await run(client.producer().send({ topic, value: 'x', headers: { traceparent: 'stale', own: 'kept' } }))
  const records = mock.records(topic)
  expect(records[0]?.headers.map(({ key }) => key)).toEqual(['own', 'traceparent'])
  const active = new Tracing('c').process(
    records,
    { groupId: 'g' },
    () => trace.getActiveSpan()?.spanContext().spanId,
  )
  const [send, process] = exporter.getFinishedSpans()
  expect(send).toMatchObject({ name: 'send orders', kind: SpanKind.PRODUCER })
  expect(process).toMatchObject({
    name: 'process orders',
    parentSpanContext: { spanId: send?.spanContext().spanId },
    attributes: { 'messaging.consumer.group.name': 'g', 'messaging.kafka.offset': 0 },
  })
  expect(active).toBe(process?.spanContext().spanId)
})

test('a batch links to its sends, and a failure marks the span', async () => {
  const { client, mock, run } = await virtualCluster({}, { tracing: true })
  const producer = client.producer()
  await run(Promise.all(['a', 'b'].map((value) => producer.send({ topic, value }))))
  const handling = new Tracing('c').process(mock.records(topic), { groupId: 'g' }, () =>
    Promise.reject(new RangeError('no')),
  )
  await expect(handling).rejects.toThrow('no')
  const [first, second, process] = exporter.getFinishedSpans()
  expect(process?.links.map((link) => link.context.spanId)).toEqual(
    [first, second].map((span) => span?.spanContext().spanId),
  )
  expect(process).toMatchObject({
    status: { code: SpanStatusCode.ERROR },
    attributes: { 'error.type': 'RangeError' },
  })
})

test('without the option there is no span and no header', async () => {
  const { client, mock, run } = await virtualCluster()
  await run(client.producer().send({ topic, value: 'x' }))
  expect(mock.records(topic)[0]?.headers).toEqual([])
  expect(exporter.getFinishedSpans()).toEqual([])
})
