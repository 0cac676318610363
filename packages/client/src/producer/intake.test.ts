import { sleep } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { numbers, virtualCluster } from '../cluster/testing/virtual-cluster.ts'

const topic = 'orders'
const DIGITS = numbers(8)

const stored = (mock) =>
  mock.records(topic).map(({ key, value, headers }) => `${key} ${value} ${headers[0]?.value}`)

/** Gives one record object again and again, with the same buffers and header. */
function* reused() {
  const [key, value] = [Buffer.alloc(1), new Uint8Array(1)]
  const header = { key: 'h', value: Buffer.alloc(1) }
  const record = { topic, key, value, headers: [header] }
  for (const digit of DIGITS) {
    for (const bytes of [key, value, header.value]) bytes[0] = digit.charCodeAt(0)
    yield record
  }
  for (const bytes of [key, value]) bytes.fill(0)
  header.value = Buffer.from('changed')
}

const each = <T>(records: Iterable<T>, send: (record: T) => unknown) => Promise.all(Array.from(records, send))

describe.each([
  ['send', (sink) => each(reused(), (record) => sink.send(record))],
  ['sendMany', (sink) => each(reused(), (record) => sink.sendMany([record]))],
  ['sendMany of a generator', (sink) => sink.sendMany(reused())],
])('a record that is reused after %s is stored as it was', (_, sendAll) => {
  const expected = DIGITS.map((digit) => `${digit} ${digit} ${digit}`)

  test.each([
    ['on the first send and on later ones', {}],
    ['while the buffer is full', { maxBufferedBytes: 70 }],
    ['beside a key that is serialized later', { key: { serialize: async (key) => String(key) } }],
    ['through a serializer that passes it on', { value: { serialize: (value) => value } }],
    ['through one that passes it on later', { value: { serialize: async (value) => value } }],
  ])('%s', async (_, options) => {
    const { client, mock, run } = await virtualCluster()
    const producer = client.producer(options)
    await run(sendAll(producer))
    await run(sendAll(producer))
    expect(stored(mock)).toEqual([...expected, ...expected])
  })

  test('in a transaction, with tracing', async () => {
    const { client, mock, run } = await virtualCluster({}, { tracing: true })
    await run(client.transactionalProducer({ transactionalId: 't' }).transaction(sendAll))
    expect(stored(mock)).toEqual(expected)
  })
})

test('a message that is reused after it was published is stored as it was', async () => {
  const { client, mock, run } = await virtualCluster()
  const exchange = client.exchange({ type: 'fanout', bindings: [{ topic }] })
  await run(each(reused(), (message) => exchange.publish(message)))
  expect(stored(mock)).toEqual(DIGITS.map((digit) => `${digit} ${digit} ${digit}`))
})

describe.each([
  ['send', (producer, records) => each(records, (record) => producer.send(record))],
  ['sendMany', (producer, records) => producer.sendMany(records)],
])('with %s, one scratch buffer for keys and values', (_, sendAll) => {
  test.each([
    ['at once', (write) => write],
    ['in an async function', (write) => async (text) => write(text)],
    ['after a wait', (write, wait) => (text) => wait.then(() => write(text))],
    [
      'later for keys only',
      (write) => (text) => (text[0] === 'k' ? Promise.resolve(write(text)) : write(text)),
    ],
  ])('may be written %s', async (_, timing) => {
    const { client, mock, run, clock } = await virtualCluster()
    const scratch = Buffer.alloc(8)
    // From the back, so that results overlap without starting at one place.
    const write = (text) => scratch.fill(text, 8 - text.length).subarray(8 - text.length)
    const serializer = { serialize: timing(write, sleep(clock, 5)) }
    const producer = client.producer({ key: serializer, value: serializer })
    const records = DIGITS.map((digit) => ({ topic, key: `k${digit}`, value: `value${digit}` }))
    await run(sendAll(producer, records))
    await run(sendAll(producer, records))
    expect(stored(mock)).toEqual(
      [...records, ...records].map(({ key, value }) => `${key} ${value} undefined`),
    )
  })
})

describe('an asynchronous serializer', () => {
  class Order {
    lines = [{ count: 0 }]
    describe() {
      if (this.lines[0].count < 0) throw new Error('negative')
      return String(this.lines[0].count)
    }
  }

  test('writes an object as it was at the call, even if it is no longer valid', async () => {
    const { client, run, clock, values } = await virtualCluster()
    const serialize = (order: Order) => sleep(clock, 5).then(() => order.describe())
    const producer = client.producer({ value: { serialize } })
    const value = new Order()
    const sending = each(DIGITS, (digit) => {
      value.lines[0].count = Number(digit)
      return producer.send({ topic, value })
    })
    value.lines[0].count = -1
    await run(sending)
    expect(values()).toEqual(DIGITS)
  })

  test('is called once for an object that is left alone, with that object, and calls overlap', async () => {
    const { client, run, clock } = await virtualCluster()
    const seen = []
    const serialize = (order: Order) => {
      seen.push(order)
      return sleep(clock, 1000).then(() => Buffer.from(order.describe()))
    }
    const orders = DIGITS.map(() => new Order())
    await run(client.producer({ value: { serialize } }).sendMany(orders.map((value) => ({ topic, value }))))
    expect(seen.map((order) => orders.indexOf(order))).toEqual(DIGITS.map(Number))
    expect(clock.monotonic()).toBeLessThan(2000)
  })

  test('that hangs while it takes turns costs only the sends that time out', async () => {
    const { client, run, values } = await virtualCluster()
    const scratch = Buffer.alloc(1)
    let calls = 0
    const serialize = (digit) =>
      ++calls === 3 ? new Promise(() => undefined) : Promise.resolve(scratch.fill(digit))
    const producer = client.producer({ value: { serialize }, deliveryTimeoutMs: 1000 })
    await run(Promise.allSettled(['1', '2'].map((value) => producer.send({ topic, value }))))
    await run(producer.send({ topic, value: '3' }))
    expect(values()).toEqual(['3'])
  })
})

test('every time that a consumer can hand out is sent on unchanged', async () => {
  const config = { 'message.timestamp.after.max.ms': '9223372036854775807' }
  const { client, mock, run } = await virtualCluster({ topics: { orders: { partitions: 1, config } } })
  const times = [-1, 1_700_000_000_001, -1, 0, -86_400_000, 1.7e18, 1_700_000_000_003]
  await run(client.producer().sendMany(times.map((timestampMs) => ({ topic, value: 'x', timestampMs }))))
  expect(mock.records(topic).map(({ timestampMs }) => timestampMs)).toEqual(times)
})
