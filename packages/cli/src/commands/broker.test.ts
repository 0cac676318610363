import { existsSync } from 'node:fs'
import { connectMockCluster } from '@tidemark/mock-broker'
import { expect, test } from 'vitest'
import { launch, scratch, tidemark, withMock } from '../testing/commands.ts'
import { SAVED_FORMS } from '../testing/saved-forms.ts'

async function startBroker(args, options) {
  const running = launch(['broker', '--port', '0', '--json', ...args], options)
  const ready = JSON.parse((await running.waitFor(/.*\n/))[0])
  const cli = (line, more) => tidemark(line, { ...more, env: { TIDEMARK_BROKERS: ready.brokers.join(',') } })
  return { ...running, ready, cli }
}

test('serves its topics and seeds, and warns of a backwards commit', async () => {
  const seeds = scratch('seed.jsonl', '{"value":"a"}\n{"value":{"id":9007199254740993}}\n')
  const broker = await startBroker([
    '--nodes',
    '2',
    '-t',
    'orders:1',
    '-t',
    'audit',
    '--set',
    'num.partitions=4',
    '--seed',
    `orders=${seeds}`,
  ])
  expect(broker.ready).toMatchObject({
    brokers: { length: 2 },
    topics: { orders: 1, audit: 4 },
    controlUrl: null,
  })
  expect((await broker.cli('consume -t orders -g billing')).stdout).toBe('a\n{"id":9007199254740993}\n')
  await broker.cli('offsets reset -g billing --all-topics --to-earliest --execute')
  await broker.waitFor(/warning: .*billing/, 'stderr')
  broker.interrupt()
  expect((await broker.done).status).toBe(0)
})

test.each(SAVED_FORMS)('reads both kinds of config saved with %s', async (_name, save) => {
  const json =
    '{\n// for CI\n"nodes": 2,\n"topics": {"a": 2, "b": {}},\n"config": {"num.partitions": 3},\n}\n'
  const fromJson = await startBroker(['-c', scratch('broker.json', save(json)), '-t', 'a:5'])
  expect(fromJson.ready).toMatchObject({ brokers: { length: 2 }, topics: { a: 5, b: 3 } })
  const properties = '# for CI\nnode.id=1\nnum.partitions = 4\n'
  const fromProperties = await startBroker(['-c', scratch('server.properties', save(properties)), '-t', 'a'])
  expect(fromProperties.ready.topics).toEqual({ a: 4 })
})

test.each([
  ['b.json', '{\n"node": 2}', 'line 2: the file has no field "node"'],
  ['b.json', '{\n"nodes": 2\n"strict": true}', 'line 3: this is not JSON: comma expected'],
  ['b.json', '{"topics": {\n"a": 1,\n"b": 0}}', 'line 3: option "topics.b"'],
  ['b.json', '{"config": {\n"num.partition": 1}}', 'line 2: config "num.partition" is not a setting'],
  ['b.json', '{\n"seed": 5}', 'line 2: "seed" must be'],
  ['b.properties', '\nnum.partitions=3;', 'line 2: config "num.partitions" must be a whole number'],
  ['b.properties', 'num.partitions=', 'line 1: config "num.partitions" must be'],
  ['b.properties', 'num.partitions="3"', 'A value takes no quotes'],
  ['b.properties', 'My settings\nnum.partitions=3', 'line 1: expected NAME=VALUE'],
])('refuses %s with %j', async (name, content, message) => {
  expect(await tidemark(['broker', '--port', '0', '-c', scratch(name, content)])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  })
})

test('a bad seed file stops it before it is ready, and writes no snapshot', async () => {
  const seeds = scratch('seed.jsonl', '{"topic":"a","value":1}\n{"topic":"a","value":1,"partition":3}')
  const snapshot = scratch('state')
  const outcome = await tidemark(['broker', '--port', '0', '--seed', seeds, '--snapshot', snapshot])
  expect(outcome).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('line 2: topic "a" has no partition 3'),
  })
  expect(existsSync(snapshot)).toBe(false)
})

test('says when its port is taken', async () => {
  const { cluster } = await withMock()
  expect(await tidemark(`broker --port ${cluster.brokers[0].split(':')[1]}`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('in use'),
  })
})

test('takes records through its control port, and keeps them in a snapshot', async () => {
  const snapshot = scratch('state')
  const first = await startBroker(['--nodes', '2', '--control-port', '0', '--snapshot', snapshot], {
    env: { TIDEMARK_CONTROL_TOKEN: 'a-long-enough-token' },
  })
  await expect(connectMockCluster(first.ready.controlUrl)).rejects.toThrow(/token/i)
  await using remote = await connectMockCluster(first.ready.controlUrl, { token: 'a-long-enough-token' })
  await remote.append('orders', [{ value: 'kept' }])
  first.interrupt()
  expect(JSON.stringify(await first.done)).not.toContain('a-long-enough-token')
  const second = await startBroker(['--restore', snapshot])
  expect(second.ready.brokers).toHaveLength(2)
  expect((await second.cli('consume -t orders')).stdout).toBe('kept\n')
})
