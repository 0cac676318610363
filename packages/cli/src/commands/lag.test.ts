import { createClient } from '@tidemark/client'
import { expect, onTestFinished, test } from 'vitest'
import { launch, numbered, withMock } from '../testing/commands.ts'

async function behind(groupId = 'billing') {
  const mock = await withMock({ topics: { orders: 2 } })
  await mock.cluster.append('orders', [...numbered(10, 0), ...numbered(3, 1)])
  const client = createClient({ brokers: mock.cluster.brokers })
  onTestFinished(() => client.close())
  const commit = (partition, nextOffset, id = groupId) =>
    client.admin.setOffsets(id, [{ topic: 'orders', partition, nextOffset }])
  await commit(0, 4n)
  return { ...mock, commit }
}

test('shows a missing commit as unknown, and aligns wide names', async () => {
  const { cli, commit } = await behind()
  await commit(1, 7n, '注文')
  expect((await cli('lag --offsets-only')).stdout).toBe(`\
GROUP    TOPIC   PARTITION  COMMITTED  LOG-END  LAG  LEFT  AGE  OWNER  NOTE
billing  orders          0          4       10    6     6    -  -
billing  orders          1          -        3    -     -    -  -      nothing committed
注文     orders          0          -       10    -     -    -  -      nothing committed
注文     orders          1          7        3    -     -    -  -      past the log end, 3

Total lag: 6 over 1 partition; unknown for 3 more
Work left: at least 6; its age is unknown for 1 partition
`)
})

test('keeps large offsets exact in JSON', async () => {
  const { cli, commit } = await behind()
  await commit(1, 9007199254740993n)
  expect(JSON.parse((await cli('lag -g billing --json')).stdout)).toMatchObject([
    { partition: 0, committed: '4', logEnd: '10', lag: '6' },
    { partition: 1, committed: '9007199254740993', lag: null, outOfRange: true },
  ])
})

test('fails for a group that does not exist', async () => {
  const { cli } = await behind()
  expect(await cli('lag -g biling')).toMatchObject({ status: 1, stderr: expect.stringContaining('biling') })
})

test('--max-lag fails above the limit and where the lag is unknown', async () => {
  const { cli, commit } = await behind()
  expect(await cli('lag --max-lag 6')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('orders-1: unknown'),
  })
  await commit(1, 3n)
  expect((await cli('lag --max-lag 6')).status).toBe(0)
  expect((await cli('lag --max-lag 5')).status).toBe(1)
})

test('--max-age fails above the limit and where the age is unknown', async () => {
  const { cli, commit } = await behind()
  expect((await cli('lag --max-age 36500d')).stderr).toContain('orders-1: unknown')
  await commit(1, 3n)
  expect(await cli('lag --max-age 36500d')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/ 6 +\d+d/),
  })
  expect((await cli('lag --max-age 1h')).status).toBe(1)
})

test('--stuck shows a partition that has an owner and does not move, with commands that quote its group', async () => {
  const { cli, cluster, commit } = await behind('a b')
  await commit(1, 3n)
  expect((await cli('lag --stuck 1ms')).stdout).toMatch(/^No partition/)
  const client = createClient({ brokers: cluster.brokers })
  onTestFinished(() => client.close())
  await client.pullConsumer({ groupId: 'a b', topics: ['orders'] })
  const { stdout } = await cli('lag --stuck 1ms')
  expect(stdout).toMatch(/NOTE\na b +orders +0 .* at offset 4 for 1ms\n\n/)
  expect(stdout).toContain("tidemark unblock --group 'a b' --topic orders --partition 0 --offset 4\n")
})

test('--watch follows the group, outlasts an error and ends cleanly', async () => {
  const { cluster, env, commit } = await behind()
  const watch = launch('lag -g billing --json --interval 10ms', { env })
  await watch.waitFor(/"lag":"6"/)
  cluster.fault({ api: 'OffsetFetch', times: 1 }, { error: 'GROUP_AUTHORIZATION_FAILED' })
  await watch.waitFor(/Trying again/, 'stderr')
  await commit(0, 9n)
  await watch.waitFor(/"lag":"1"/)
  watch.interrupt()
  expect((await watch.done).status).toBe(0)
})

test("a group's name cannot control the terminal", async () => {
  const name = 'a\x1b]0;x\x07\u009b\u202e'
  const { cli } = await behind(name)
  for (const args of [
    'lag',
    'lag --json',
    'offsets log',
    'offsets log --json',
    'offsets export --all-groups',
  ]) {
    const { stdout } = await cli(args, { tty: true, env: { NO_COLOR: '1' } })
    expect(stdout).toContain('a\\u001b]0;x\\u0007\\u009b\\u202e')
  }
  expect(JSON.parse((await cli('lag --json')).stdout)[0].groupId).toBe(name)
})
