import { readFileSync } from 'node:fs'
import { createClient } from '@tidemark/client'
import { encodeSkipMap } from '@tidemark/shared'
import { describe, expect, onTestFinished, test } from 'vitest'
import { launch, numbered, scratch, withMock } from '../testing/commands.ts'

async function billing() {
  const mock = await withMock({ topics: { orders: 2 } })
  await mock.cluster.append('orders', [...numbered(10, 0), ...numbered(10, 1)])
  const load = (stdin, flags = '-g billing') => mock.cli(`offsets import - --execute ${flags}`, { stdin })
  await load('orders,0,4\norders,1,6')
  const committed = (id = 'billing') =>
    [0, 1].map((partition) => mock.cluster.group(id).committed('orders', partition))
  return { ...mock, load, committed }
}

async function join(cluster, options = {}) {
  const client = createClient({ brokers: cluster.brokers, clientId: 'worker' })
  onTestFinished(() => client.close())
  await client.pullConsumer({ groupId: 'billing', topics: ['orders'], ...options })
}

describe('reset', () => {
  test('shows its plan and changes nothing', async () => {
    const { cli, committed } = await billing()
    expect((await cli('offsets reset -g billing --all-topics --to-offset 5')).stdout).toBe(`\
GROUP    TOPIC   PARTITION  OLD  NEW  EFFECT
billing  orders          0    4    5  skips 1
billing  orders          1    6    5  repeats 1

Dry run: nothing changed. Add --execute to store 2 offsets.
`)
    expect((await cli('offsets reset -g billing -t orders --to-latest --export')).stdout).toBe(
      'orders,0,10\norders,1,10\n',
    )
    expect(committed()).toEqual([4n, 6n])
  })

  test.each([
    ['--all-topics --to-earliest', [0n, 0n]],
    ['-t orders --to-latest', [10n, 10n]],
    ['-t orders:1 --to-offset 0', [4n, 0n]],
    ['-t orders:0,1 --shift-by -5', [0n, 1n]],
    ['-t orders --to-datetime 2025-01-03T12:00', [3n, 3n]],
    ['-t orders --by-duration 36500d', [0n, 0n]],
  ])('%s', async (flags, expected) => {
    const { cli, committed } = await billing()
    expect((await cli(`offsets reset -g billing ${flags} --execute`)).status).toBe(0)
    expect(committed()).toEqual(expected)
  })

  test('says when it clamps', async () => {
    const { cli } = await billing()
    expect(
      JSON.parse((await cli('offsets reset -g billing -t orders:0 --to-offset 99 --json')).stdout),
    ).toEqual({
      executed: false,
      changes: [
        {
          groupId: 'billing',
          topic: 'orders',
          partition: 0,
          previous: '4',
          nextOffset: '10',
          skipped: '6',
          repeated: '0',
          note: '99 is outside the log',
        },
      ],
    })
  })

  test('leaves a group with members alone', async () => {
    const { cli, cluster, committed } = await billing()
    await join(cluster)
    const args = 'offsets reset -g billing --all-topics --to-latest'
    expect(await cli(args)).toMatchObject({ status: 0, stderr: expect.stringContaining('1 active member') })
    expect((await cli(`${args} --execute`)).status).toBe(1)
    expect(committed()).toEqual([4n, 6n])
  })
})

describe('export and import', () => {
  test('restore several groups, exactly', async () => {
    const { cli, load, committed } = await billing()
    await load('orders,0,9007199254740993', '-g =cmd')
    const file = scratch('backup.csv')
    expect((await cli(['offsets', 'export', '--all-groups', '-o', file])).stderr).toContain(
      'behind an apostrophe',
    )
    expect(readFileSync(file, 'utf8')).toBe(
      `"'=cmd",orders,0,9007199254740993\nbilling,orders,0,4\nbilling,orders,1,6\n`,
    )
    await load('billing,orders,0,0\n=cmd,orders,0,0', '')
    expect((await cli(['offsets', 'import', file])).stdout).toContain('past the log end, 10')
    expect(committed()).toEqual([0n, 6n])
    await cli(['offsets', 'import', file, '--execute'])
    expect([committed(), committed('=cmd')]).toEqual([
      [4n, 6n],
      [9007199254740993n, null],
    ])
  })

  test('--group picks from a file of several, and --clamp stays inside the log', async () => {
    const { load, committed } = await billing()
    await load('billing,orders,0,99\naudit,orders,0,1', '-g billing --clamp')
    expect([committed(), committed('audit')]).toEqual([
      [10n, 6n],
      [null, null],
    ])
  })

  test.each([
    ['orders,1,1E+3', 'line 2: the offset "1E+3"'],
    ['Total,1,1', 'line 2: the cluster has no topic "Total"'],
    ['orders,2,1', 'line 2: topic "orders" has no partition 2'],
    ['orders,1,9007199254740990', 'looks rounded by a spreadsheet'],
  ])('a file with %s changes nothing', async (row, message) => {
    const { load, committed } = await billing()
    expect(await load(`orders,0,1\n${row}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    })
    expect(committed()).toEqual([4n, 6n])
  })

  test('one active group stops the import of all', async () => {
    const { cluster, load, committed } = await billing()
    await join(cluster)
    expect((await load('audit,orders,0,1\nbilling,orders,0,1', '')).status).toBe(1)
    expect(committed('audit')).toEqual([null, null])
  })

  test('a failed export leaves the earlier file', async () => {
    const { cli } = await billing()
    const file = scratch('backup.csv', 'earlier')
    expect((await cli(['offsets', 'export', '-g', 'biling', '-o', file])).status).toBe(1)
    expect(readFileSync(file, 'utf8')).toBe('earlier')
  })
})

test('migrate copies to a file and back, and lag reads the file', async () => {
  const { cli, committed } = await billing()
  const file = `file:${scratch('offsets')}`
  const run = (words, ...more) => cli([...words.split(' '), ...more, '-g', 'billing', '--instance', 'web-1'])
  expect((await run('offsets migrate --from broker --to', file)).stdout).toContain('Dry run')
  expect(await run('lag --store', file)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('holds no offsets'),
  })
  await run('offsets migrate --execute --from broker --to', file)
  await run('offsets reset --all-topics --shift-by 1 --execute --store', file)
  expect((await run('lag --store', file)).stdout).toContain('Total lag: 8 ')
  expect(committed()).toEqual([4n, 6n])
  await run('offsets migrate --execute --to broker --from', file)
  expect(committed()).toEqual([5n, 7n])
})

describe('log', () => {
  test('marks a commit that went backwards', async () => {
    const { cli, load } = await billing()
    await load('orders,0,1')
    await load('orders,0,0', '-g audit')
    const lines = (await cli('offsets log -g billing')).stdout.trim().split('\n')
    expect(
      lines.map((line) => line.split('billing  ')[1]).filter((text) => text.startsWith('commit')),
    ).toEqual(['commit  orders-0 at 4', 'commit  orders-1 at 6', 'commit  orders-0 at 1, BACKWARDS from 4'])
    expect(JSON.parse((await cli('offsets log --backwards --json')).stdout)).toMatchObject({
      groupId: 'billing',
      type: 'OffsetCommit',
      value: { offset: '1' },
      previous: '4',
      backwards: true,
    })
  })

  test('follows a new cluster into a KIP-848 join', async () => {
    const { cli, cluster, env } = await withMock({ topics: { orders: 1 } })
    expect(await cli('offsets log')).toMatchObject({ status: 0, stdout: '' })
    const log = launch('offsets log -g billing --follow', { env })
    await join(cluster, { protocol: 'consumer' })
    await log.waitFor(/member metadata of .*"clientId":"worker"/)
    log.interrupt()
    expect((await log.done).status).toBe(0)
  })
})

test('hundreds of groups on a dozen nodes go in and out with no warning of a leak', async () => {
  const { cli } = await withMock({ nodes: 12, topics: { orders: 12 } })
  const warnings = []
  const listen = (warning) => warnings.push(warning.message)
  process.on('warning', listen)
  onTestFinished(() => void process.off('warning', listen))
  const stdin = Array.from({ length: 200 }, (_, n) => `g${1000 + n},orders,${n % 12},0\n`).join('')
  expect((await cli('offsets import - --execute', { stdin })).stdout).toContain('Stored 200 offsets.')
  expect((await cli('offsets export --all-groups')).stdout).toBe(stdin)
  expect((await cli('lag')).stdout).toContain('over 2,400 partitions')
  expect(warnings).toEqual([])
})

test('an import that fails for one group names every group that it stored', async () => {
  const { cli, cluster } = await withMock({ topics: { orders: 1 } })
  cluster.fault({ api: 'OffsetCommit', times: 1 }, { error: 'GROUP_AUTHORIZATION_FAILED' })
  const stdin = Array.from({ length: 40 }, (_, n) => `g${10 + n},orders,0,0\n`).join('')
  const { status, stderr } = await cli('offsets import - --execute', { stdin })
  const stored = (await cli('offsets export --all-groups')).stdout.match(/g\d+/g)
  expect(status).toBe(1)
  expect(stderr.split('Already imported')[1].match(/g\d+/g).sort()).toEqual(stored)
})

test.each([
  ['reset -g billing -t orders:0 --to-offset 7', 'skips 1', '1'],
  ['import - -g billing', 'skips 1', '1'],
  ['reset -g billing -t orders:0 --to-offset 4', 'repeats 4', '6'],
])('%s counts finished work: it %s, and leaves %s', async (args, effect, remaining) => {
  const { cli, cluster } = await billing()
  await using client = createClient({ brokers: cluster.brokers })
  const [{ topicId }] = await client.admin.describeTopics(['orders'])
  const metadata = encodeSkipMap({
    baseOffset: 4n,
    topicId,
    leaderEpoch: 0,
    finished: [{ start: 5n, end: 9n }],
  })
  await client.admin.setOffsets('billing', [{ topic: 'orders', partition: 0, nextOffset: 4n, metadata }])
  expect((await cli(`offsets ${args} --execute`, { stdin: 'orders,0,7' })).stdout).toContain(`${effect}\n`)
  expect(JSON.parse((await cli('lag -g billing --json')).stdout)[0]).toMatchObject({ remaining })
})
