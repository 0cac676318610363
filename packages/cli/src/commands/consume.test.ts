import { createClient } from '@tidemark/client'
import { expect, onTestFinished, test } from 'vitest'
import { launch, numbered, withMock } from '../testing/commands.ts'

async function five() {
  const mock = await withMock({ topics: { orders: 2, copy: 2 } })
  await mock.cluster.append('orders', numbered(5))
  return mock
}

test.each([
  ['', '01234'],
  ['-n 2', '01'],
  ['--last 2', '34'],
  ['--last 99', '01234'],
  ['-p 0 --offset 3', '34'],
  ['-p 1', ''],
  ['--from 2025-01-02', '1234'],
])('%j prints %j and leaves no group', async (flags, expected) => {
  const { cli, cluster } = await five()
  const { status, stdout } = await cli(`consume -t orders ${flags}`)
  expect([status, stdout.replaceAll('\n', '')]).toEqual([0, expected])
  expect(cluster.groups()).toEqual([])
})

test('refuses an offset outside the log', async () => {
  const { cli } = await five()
  expect(await cli('consume -t orders -p 0 --offset 6')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('past the log end, 5'),
  })
})

test('a group commits just what it printed, also at Ctrl-C', async () => {
  const { cli, cluster, env } = await five()
  expect((await cli('consume -t orders -g audit -n 2')).stdout).toBe('0\n1\n')
  expect(cluster.group('audit').committed('orders', 0)).toBe(2n)
  const follow = launch('consume -t orders -g audit --follow', { env })
  await follow.waitFor(/4\n/)
  await cluster.append('orders', [{ partition: 0, value: 'late' }])
  await follow.waitFor(/late/)
  follow.interrupt()
  expect(await follow.done).toMatchObject({ status: 0, stdout: '2\n3\n4\nlate\n' })
  expect(cluster.group('audit').committed('orders', 0)).toBe(6n)
})

test('does not call a topic empty when other members hold its partitions', async () => {
  const { cli, cluster } = await withMock({ topics: { orders: 1 } })
  await cluster.append('orders', numbered(5))
  const client = createClient({ brokers: cluster.brokers })
  onTestFinished(() => client.close())
  await client.pullConsumer({ groupId: 'audit', topics: ['orders'], heartbeatIntervalMs: 20 })
  expect(await cli('consume -t orders -g audit')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Other members'),
  })
})

test('its JSON gives produce the same bytes', async () => {
  const { cli, cluster } = await five()
  const headers = [
    { key: 'h', value: Buffer.of(0xfe) },
    { key: 'h', value: null },
  ]
  await cluster.append('orders', [
    { partition: 1, key: Buffer.of(0xff, 0), value: null, headers },
    { partition: 1, key: '', value: '\ufeff\r\n\u009b😀' },
  ])
  await cli('produce -t copy --format json', { stdin: (await cli('consume -t orders --json')).stdout })
  expect(cluster.records('copy').map((record) => ({ ...record, topic: 'orders' }))).toEqual(
    cluster.records('orders').map((record) => ({ ...record })),
  )
})

test('records cannot control the terminal', async () => {
  const { cli, cluster } = await withMock({ topics: { orders: 1 } })
  const nasty = '\x1b[2J\u009b\r\u202e'
  await cluster.append('orders', [{ key: nasty, value: nasty, headers: { [nasty]: nasty } }])
  for (const format of ['text', 'full', 'json']) {
    const { stdout } = await cli(`consume -t orders --format ${format}`)
    expect(stdout).toContain('\\u001b[2J\\u009b')
    expect(stdout).toMatch(/^[\t -~]+\n$/)
  }
  expect((await cli('consume -t orders --format raw')).stdout).toBe(`${nasty}\n`)
  expect(await cli('consume -t orders --format raw', { tty: true })).toMatchObject({ status: 2, stdout: '' })
})

test.each([
  ['--key a', '02'],
  ['--key a --key b -n 2', '01'],
  ['--header trace', '12'],
  ['--header trace=x=1', '2'],
  ['--header trace --key a -n 1', '2'],
  ['--key c', ''],
])('%s picks %j', async (flags, expected) => {
  const { cli, cluster } = await withMock({ topics: { orders: 1 } })
  await cluster.append('orders', [
    { key: 'a', value: '0' },
    { key: 'b', value: '1', headers: { trace: 'y' } },
    { key: 'a', value: '2', headers: { trace: 'x=1' } },
    { value: '3' },
  ])
  const { stdout, stderr } = await cli(`consume -t orders ${flags}`)
  expect([stdout.replaceAll('\n', ''), stderr]).toEqual([
    expected,
    expected ? '' : 'No match among 4 records.\n',
  ])
  expect((await cli(`consume -t orders -g audit ${flags}`)).status).toBe(2)
})
