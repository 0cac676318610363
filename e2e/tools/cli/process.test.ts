import { once } from 'node:events'
import { expect, test } from 'vitest'
import { numbered, spawnTidemark, withMock } from '../../../packages/cli/src/testing/commands.ts'

test('the demo loses a member and no order', async () => {
  const { status, stdout, stderr } = await spawnTidemark('demo').done
  expect(status).toBe(0)
  expect(stderr).not.toMatch(/warning|error/i)
  expect(stdout).toContain('Produced 600, handled 600, repeated 40, lost 0.')
  expect(stdout.match(/^billing +orders +\d +(\d+) +\1 +0 +0 +0s +ann/gm)).toHaveLength(4)
  const [before, after] = [...stdout.matchAll(/: (\d+) records$/gm)].map(([, count]) => Number(count))
  expect(after).toBe(5)
  expect(before).toBeGreaterThan(after)
})

test('an interrupted demo leaves nothing on its cluster', async () => {
  const { cluster } = await withMock()
  const demo = spawnTidemark(`demo --brokers ${cluster.brokers}`)
  const [, groupId] = await demo.waitFor(/join group (\S+):.*^3\./ms)
  const group = cluster.group(groupId)
  // Only ann can say goodbye. Bob's session is ended here so that the test need not wait for it.
  demo.interrupt()
  await cluster.waitForRequests({ api: 'DeleteGroups' }, { timeoutMs: 30_000 })
  for (const { memberId } of group.members()) group.expireMember(memberId)
  expect((await demo.done).status).toBe(130)
  expect(cluster.requests({ api: 'LeaveGroup', clientId: 'bob' })).toEqual([])
  expect([cluster.topics(), cluster.groups()]).toEqual([['__consumer_offsets'], []])
})

test.each(['SIGINT', 'SIGTERM'])(
  'the broker is ready at its first line and exits with 0 on %s',
  async (signal) => {
    const broker = spawnTidemark('broker --port 0 --topic orders:1 --json')
    const [, address] = await broker.waitFor(/^\{"brokers":\["(127\.0\.0\.1:\d+)"\].*\n/)
    const produce = spawnTidemark(`produce -b ${address} -t orders`)
    produce.child.stdin.end('one\ntwo\n')
    expect(await produce.done).toMatchObject({ status: 0, stderr: 'Sent 2 records.\n' })
    broker.child.kill(signal)
    expect(await broker.done).toMatchObject({ status: 0, stderr: '' })
  },
)

test('a closed pipe ends consume quietly, with nothing unprinted committed', async () => {
  const { cluster } = await withMock({ topics: { orders: 1 } })
  await cluster.append('orders', numbered(10))
  const consume = spawnTidemark(`consume -b ${cluster.brokers} -t orders -g audit`)
  consume.child.stdout.destroy()
  expect(await consume.done).toMatchObject({ status: 141, stderr: '' })
  expect(cluster.group('audit').committed('orders', 0) ?? 0n).toBe(0n)
})

test('a closed pipe is the normal end of a watch', async () => {
  const { cluster } = await withMock()
  const watch = spawnTidemark(`lag -b ${cluster.brokers} --interval 10ms`)
  await once(watch.child.stdout, 'data')
  watch.child.stdout.destroy()
  expect(await watch.done).toMatchObject({ status: 0, stderr: '' })
})

test('SIGTERM ends a command that waits for the broker', async () => {
  const { cluster } = await withMock()
  const hold = cluster.hold({ api: 'ListGroups' })
  const lag = spawnTidemark(`lag -b ${cluster.brokers}`)
  await hold.reached
  lag.child.kill('SIGTERM')
  expect(await lag.done).toEqual({ status: 143, stdout: '', stderr: '' })
})

test('a bad line ends produce although its input stays open', async () => {
  const { cluster } = await withMock({ topics: { orders: 1 } })
  const produce = spawnTidemark(`produce -b ${cluster.brokers} -t orders --format json`)
  produce.child.stdin.write('oops\n')
  expect((await produce.done).status).toBe(2)
})
