import { PassThrough } from 'node:stream'
import { expect, test } from 'vitest'
import { launch, scratch, withMock } from '../testing/commands.ts'

const texts = (cluster) => cluster.records('orders').map(({ key, value }) => `${key} ${value}`)

test('sends lines with keys and headers, and prints where they went', async () => {
  const { cli, cluster } = await withMock({ topics: { orders: 2 } })
  const sent = await cli('produce -t orders -p 1 --key-separator : -H a=b=c --compression gzip --json', {
    stdin: 'a:1:2\r\n\r\n \t\r\nb: é',
  })
  expect(sent).toEqual({
    status: 0,
    stdout: '{"topic":"orders","partition":1,"offset":"0"}\n{"topic":"orders","partition":1,"offset":"1"}\n',
    stderr: 'Sent 2 records.\n',
  })
  expect(texts(cluster)).toEqual(['a 1:2', 'b  é'])
  expect(cluster.records('orders')[0].headers).toEqual([{ key: 'a', value: Buffer.from('b=c') }])
})

test('sends the bytes of each line as they are', async () => {
  const { cli, cluster } = await withMock({ topics: { orders: 1 } })
  const lines = ['k\0value1', 'j\0value2', 'caf\xe9\xff']
  await cli('produce -t orders', { stdin: Buffer.from(`${lines.join('\n')}\n`, 'latin1') })
  await cli('produce -t orders --key-separator §', { stdin: 'é§1' })
  const records = cluster.records('orders')
  expect(records.map(({ value }) => value.toString('latin1'))).toEqual([...lines, '1'])
  expect(String(records[3].key)).toBe('é')
})

test.each([
  ['{"value":', 'line 20001: this is not JSON'],
  ['{"value":1,"partition":1}', 'line 20001: topic "orders" has no partition 1'],
])('a long file that ends in %s sends nothing', async (last, message) => {
  const { cli, cluster } = await withMock({ topics: { orders: 1 } })
  const file = scratch('orders.jsonl', `${'{"value":"ok"}\n'.repeat(20_000)}${last}`)
  expect(await cli(['produce', file, '-t', 'orders'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  })
  expect(texts(cluster)).toEqual([])
})

test("sends a pipe's lines as they come, and counts them at Ctrl-C", async () => {
  const { cluster, env } = await withMock({ topics: { orders: 1 } })
  const stdin = new PassThrough()
  const produce = launch('produce -t orders', { env, stdin })
  stdin.write('one\nhalf')
  await cluster.waitForRecords('orders', { count: 1, timeoutMs: 30_000 })
  produce.interrupt()
  expect(await produce.done).toMatchObject({ status: 130, stderr: 'Sent 1 record.\n' })
})

test('creates a topic only when told to', async () => {
  const { cli, cluster } = await withMock()
  expect(await cli('produce -t orders', { stdin: 'a' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('orders'),
  })
  await cli('produce -t orders --create -k k', { stdin: 'a' })
  expect(texts(cluster)).toEqual(['k a'])
})

test('names the line that the broker refused', async () => {
  const { cli } = await withMock({ topics: { orders: { config: { 'max.message.bytes': 200 } } } })
  const { status, stderr } = await cli('produce -t orders', { stdin: `ok\n${'x'.repeat(500)}\n` })
  expect(status).toBe(1)
  expect(stderr).toMatch(/^Sent 1 record.\nerror: 1 record failed, first standard input, line 2/)
})

test('does not take the output of consume --json for values unless it is told to', async () => {
  const { cli, cluster } = await withMock({ topics: { source: 1, orders: 1 } })
  await cluster.append('source', [{ key: 'k', value: 'v' }])
  const { stdout: stdin } = await cli('consume -t source --json')
  expect(await cli('produce -t orders', { stdin })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/line 1: .*Add --format json/),
  })
  await cli('produce -t orders --format json', { stdin })
  await cli('produce -t orders --format text', { stdin })
  expect(texts(cluster)).toEqual(['k v', `null ${stdin.trim()}`])
})
