import { readFileSync } from 'node:fs'
import { sleep } from '@tidemark/shared'
import { Registry, register } from 'prom-client'
import { expect, test } from 'vitest'
import { createClient, giveUp } from './index.ts'
import { HANDLER_DURATION, OBSERVED_METRICS, SEND_DURATION, SENT_RECORDS } from './metrics/catalogue.ts'
import { prometheusMetrics } from './prometheus.ts'
import { virtualMock } from './testing/virtual-mock.ts'

const group = 'client_id="shop",group="billing"'
const first = `${group},topic="orders",partition="0"`
const billing = { groupId: 'billing', topics: ['orders'] }

function measured(name, body) {
  test(name, async () => {
    const { runtime, mock, newClient } = await virtualMock({ topics: { orders: 1 } })
    const registry = new Registry()
    const connect = () => newClient({ clientId: 'shop', metrics: prometheusMetrics({ registry }) })
    const client = connect()
    const producer = client.producer()
    async function scrape() {
      const lines = (await registry.metrics()).matchAll(/^tidemark_(.*) (\S+)$/gm)
      return Object.fromEntries(Array.from(lines, ([, series, value]) => [series, Number(value)]))
    }
    const produce = (count) => producer.sendMany(Array(count).fill({ topic: 'orders', value: 'v' }))
    const wait = (ms) => sleep(runtime.clock, ms)
    await runtime.clock.run(body({ mock, client, connect, producer, scrape, produce, wait }), 3_600_000)
  })
}

measured('a hung handler shows as lag, age and a stall', async ({ client, produce, scrape, wait }) => {
  await produce(10)
  const consumer = await client.pushConsumer({
    ...billing,
    drainTimeoutMs: 0,
    onRecord: ({ offset }) => (offset === 4n ? new Promise(() => undefined) : wait(200)),
  })
  await wait(60_000)
  const series = await scrape()
  expect(series).toMatchObject({
    [`consumer_lag_records{${first}}`]: 6,
    [`consumer_stalled{${first},cause="handler"}`]: 1,
    [`consumer_unhealthy{${group}}`]: 1,
    [`consumer_running_handlers{${group}}`]: 1,
    [`consumer_rebalances_total{${group}}`]: 1,
    [`consumer_commits_total{${group}}`]: consumer.metrics().commits,
    [`consumer_handled_records_total{${group},outcome="succeeded"}`]: 4,
    [`consumer_handler_duration_seconds_bucket{${group},topic="orders",le="0.1"}`]: 0,
    [`consumer_handler_duration_seconds_bucket{${group},topic="orders",le="0.25"}`]: 4,
    [`consumer_handler_duration_seconds_count{${group},topic="orders"}`]: 4,
    'producer_sent_records_total{client_id="shop",topic="orders"}': 10,
    'producer_send_duration_seconds_count{client_id="shop",topic="orders"}': 1,
  })
  expect(series[`consumer_handler_duration_seconds_sum{${group},topic="orders"}`]).toBeCloseTo(0.8, 1)
  expect(series[`consumer_record_age_seconds{${first}}`]).toBeCloseTo(60, -1)

  const json = JSON.parse(JSON.stringify({ metrics: consumer.metrics(), progress: consumer.progress() }))
  expect(json).toMatchObject({
    metrics: { lag: '6', partitions: [{ committed: '4', endOffset: '10' }], handlers: { succeeded: 4 } },
    progress: [{ blockedBy: '4' }],
  })
})

measured("a pull consumer's records age until it polls", async ({ client, produce, scrape, wait }) => {
  const consumer = await client.pullConsumer(billing)
  await produce(3)
  await wait(20_000)
  expect((await scrape())[`consumer_record_age_seconds{${first}}`]).toBeCloseTo(20, 0)
  expect(JSON.parse(JSON.stringify(consumer.metrics())).lag).toBe('3')
  expect([...(await consumer.poll()), ...(await consumer.poll())]).toHaveLength(3)
  expect(await scrape()).toMatchObject({
    [`consumer_record_age_seconds{${first}}`]: 0,
    [`consumer_lag_records{${first}}`]: 0,
  })
})

measured('counters outlive what closes, over all clients, and gauges do not', async (scene) => {
  const { client, connect, producer, produce, scrape, wait } = scene
  for (const each of [client, connect()]) {
    await produce(5)
    const consumer = await each.pushConsumer({ ...billing, onBatch: () => undefined })
    await wait(1000)
    await consumer.close()
  }
  await producer.send({ topic: 'missing', value: 'v' }).catch(() => undefined)
  await producer.close()
  const series = await scrape()
  expect(series).toMatchObject({
    [`consumer_records_total{${group}}`]: 10,
    [`consumer_fatal_errors_total{${group}}`]: 0,
    'producer_failed_records_total{client_id="shop"}': 1,
  })
  expect(Object.keys(series).filter((name) => /lag|age|buffered/.test(name))).toEqual([])
})

measured("failures are counted, and the client's own readers are not", async (scene) => {
  const { client, produce, scrape, wait } = scene
  await produce(2)
  const onRecord = () => {
    throw giveUp('bad')
  }
  const consumer = await client.pushConsumer({
    ...billing,
    retry: { whenExhausted: 'dead-letter' },
    onRecord,
  })
  await wait(5000)
  await consumer.close()
  expect(await client.admin.listDeadLetters('billing')).toHaveLength(2)
  await produce(1)
  const stopping = await client.pushConsumer({ ...billing, retry: { whenExhausted: 'stop' }, onRecord })
  await stopping.closed.catch(() => undefined)
  const series = await scrape()
  expect(series).toMatchObject({
    [`consumer_handler_failures_total{${group}}`]: 3,
    [`consumer_handled_records_total{${group},outcome="dead_lettered"}`]: 2,
    [`consumer_fatal_errors_total{${group}}`]: 1,
  })
  expect(Object.entries(series).filter(([name]) => name.startsWith('consumer_records_total'))).toEqual([
    [`consumer_records_total{${group}}`, 3],
  ])
})

test('the global registry is the default, also after it was cleared', () => {
  const recorder = prometheusMetrics()
  expect(prometheusMetrics()).toBe(recorder)
  register.clear()
  expect(prometheusMetrics()).not.toBe(recorder)
  expect(register.getSingleMetric('tidemark_consumer_lag_records')).toBeDefined()
})

test('wrong options are named', () => {
  expect(() => prometheusMetrics({ registry: {} })).toThrow(/"registry" must be/)
  for (const metrics of [true, prometheusMetrics, register])
    expect(() => createClient({ brokers: 'a:1', metrics })).toThrow(
      /"metrics" must be what prometheusMetrics\(\)/,
    )
})

test('the manual lists every metric under both names', () => {
  const manual = readFileSync(new URL('../../../docs/metrics.md', import.meta.url), 'utf8')
  for (const metric of [...OBSERVED_METRICS, HANDLER_DURATION, SEND_DURATION, SENT_RECORDS])
    expect(manual).toContain(`| \`${metric.prometheus}\` | \`${metric.openTelemetry}\` |`)
})
