import { SpanKind, SpanStatusCode, trace } from '@opentelemetry/api'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { beforeEach, expect, test } from 'vitest'
import { virtualCluster } from '../cluster/testing/virtual-cluster.ts'
import { Tracing } from './tracing.ts'

const exporter = new InMemorySpanExporter()
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register()
beforeEach(() => exporter.reset())

const topic = 'orders'
const tracing = new Tracing('c', { leader: () => ({ host: 'kafka-1', port: 9092 }) })

test("a handler's span continues the trace of the send, through the record's headers", async () => {
  const { client, mock, run } = await virtualCluster({}, { tracing: true })
  await run(client.producer().send({ topic, value: 'x', headers: { traceparent: 'stale', own: 'kept' } }))
  const records = mock.records(topic)
  expect(records[0]?.headers.map(({ key }) => key)).toEqual(['own', 'traceparent'])
  const active = tracing.process(records, { groupId: 'g' }, () => trace.getActiveSpan()?.spanContext().spanId)
  const [send, process] = exporter.getFinishedSpans()
  expect(send).toMatchObject({ name: 'send orders', kind: SpanKind.PRODUCER })
  expect(process).toMatchObject({
    name: 'process orders',
    parentSpanContext: { spanId: send?.spanContext().spanId },
    attributes: {
      'messaging.consumer.group.name': 'g',
      'messaging.kafka.offset': 0,
      'server.address': 'kafka-1',
    },
  })
  expect(active).toBe(process?.spanContext().spanId)
})

test('a batch links to its sends, and a failure marks the span', async () => {
  const { client, mock, run } = await virtualCluster({}, { tracing: true })
  const producer = client.producer()
  await run(Promise.all(['a', 'b'].map((value) => producer.send({ topic, value }))))
  const handling = tracing.process(mock.records(topic), { groupId: 'g' }, () =>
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

test.each([String, (text) => new TextEncoder().encode(text)])(
  'a record keeps the trace context that it brings, and the send links to it (%#)',
  async (encode) => {
    const { client, mock, run } = await virtualCluster({}, { tracing: true })
    const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`
    const relayed = { topic, value: 'x', headers: { traceparent: encode(traceparent), tracestate: 'v=1' } }
    await run(client.producer().send(relayed))
    await run(client.producer().sendMany([relayed, { topic, value: 'y' }]))
    const [alone, mixed] = exporter.getFinishedSpans()
    expect(mock.records(topic).map(({ headers }) => headers.map(({ value }) => String(value)))).toEqual([
      [traceparent, 'v=1'],
      [traceparent, 'v=1'],
      [expect.stringContaining(mixed.spanContext().spanId)],
    ])
    const links = [{ context: { spanId: 'b'.repeat(16) } }]
    expect(alone).toMatchObject({ kind: SpanKind.CLIENT, links })
    expect(mixed).toMatchObject({ kind: SpanKind.PRODUCER, links })
  },
)

test("a span names the partition's leader, and marks a tombstone", async () => {
  const { client, mock, run } = await virtualCluster({}, { tracing: true })
  for (const value of [null, '']) await run(client.producer().send({ topic, key: 'k', value }))
  for (const record of mock.records(topic)) tracing.process([record], { groupId: 'g' }, () => undefined)
  const spans = exporter.getFinishedSpans().map((span) => span.attributes)
  expect(spans.map((span) => span['messaging.kafka.message.tombstone'])).toEqual([
    true,
    undefined,
    true,
    undefined,
  ])
  expect(`${spans[0]['server.address']}:${spans[0]['server.port']}`).toBe(String(mock.brokers))
  expect(spans[0]['messaging.destination.partition.id']).toBe('0')
})

test('without the option there is no span and no header', async () => {
  const { client, mock, run } = await virtualCluster()
  await run(client.producer().send({ topic, value: 'x' }))
  expect(mock.records(topic)[0]?.headers).toEqual([])
  expect(exporter.getFinishedSpans()).toEqual([])
})
