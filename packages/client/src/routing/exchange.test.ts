import { expect, test } from 'vitest'
import { virtualCluster } from '../cluster/testing/virtual-cluster.ts'
import { matchesPattern, wordsOf } from './topic-pattern.ts'

test.each([
  ['a.*.c', ['a.b.c', 'a..c'], ['a.c', 'a.b.b.c', 'a.b.c.d']],
  ['a.#', ['a', 'a.b', 'a.b.c'], ['b.a', 'ab', '']],
  ['#.c.#.e', ['c.e', 'c.c.d.e', 'a.c.e.e'], ['c.e.f', 'e.c']],
  ['#', ['', 'a.b'], []],
  ['*', ['a', '#', '*'], ['', 'a.b']],
  ['#.a.#.a.#.a.#.a.#.a.#.a.#.b', ['a.a.a.a.a.a.b'], ['a.'.repeat(2000)]],
])('the pattern %s', (pattern, matching, others) => {
  expect([...matching, ...others].filter((key) => matchesPattern(wordsOf(pattern), wordsOf(key)))).toEqual(
    matching,
  )
})

test('a topic gets one copy however many bindings match, with the routing key in a header', async () => {
  const { client, mock, run } = await virtualCluster({ topics: { all: 1, eu: 1, us: 1 } })
  const bindings = Object.entries({ '#': 'all', 'order.#': 'all', '*.eu': 'eu', '*.us': 'us' }).map(
    ([key, topic]) => ({ key, topic }),
  )
  const receipts = await run(
    client
      .exchange({ type: 'topic', bindings })
      .publish({ routingKey: 'order.eu', value: 'x', headers: { a: 'b' } }),
  )
  expect(receipts.map(({ topic }) => topic)).toEqual(['all', 'eu'])
  expect(mock.records('eu')[0]?.headers.map(({ key, value }) => `${key}=${value}`)).toEqual([
    'a=b',
    'tidemark.routing-key=order.eu',
  ])
})

test('a direct exchange matches exactly, and rejects or drops the rest', async () => {
  const { client } = await virtualCluster()
  const options = { type: 'direct', bindings: [{ key: 'a.*', topic: 'orders' }] } as const
  const message = { routingKey: 'a.b', value: 'x' }
  expect(client.exchange(options).route('a.*')).toEqual(['orders'])
  await expect(client.exchange(options).publish(message)).rejects.toMatchObject({
    code: 'UNROUTABLE',
    message: expect.stringContaining('"a.b"'),
  })
  await expect(client.exchange(options).publish({ value: 'x' })).rejects.toThrow('"routingKey"')
  expect(await client.exchange({ ...options, whenUnroutable: 'drop' }).publish(message)).toEqual([])
})

test('a fan-out that partly fails reports each topic', async () => {
  const { client, failure } = await virtualCluster()
  const exchange = client.exchange({ type: 'fanout', bindings: [{ topic: 'orders' }, { topic: 'missing' }] })
  const { error } = await failure(exchange.publish({ value: 'x' }))
  expect(error).toHaveProperty('results', [
    { topic: 'orders', partition: 0, offset: 0n },
    expect.objectContaining({ topic: 'missing' }),
  ])
})

test('bindings that cannot work are refused', async () => {
  const { client } = await virtualCluster()
  expect(() => client.exchange({ type: 'direct', bindings: [{ topic: 'a' }] })).toThrow(
    '"bindings.0.key" must be given',
  )
  expect(() => client.exchange({ type: 'fanout', bindings: [{ topic: 'a', key: 'k' }] })).toThrow(
    'no meaning',
  )
  expect(() => client.exchange({ type: 'topic', bindings: [{ topic: 'a', key: 'order*' }] })).toThrow(
    'whole words',
  )
})
