import { expect, test } from 'vitest'
import { numbered, withMock } from '../testing/commands.ts'

test('creates, lists and describes topics', async () => {
  const { cli, cluster } = await withMock({ nodes: 2 })
  const create = 'topics create orders refunds --partitions 2 --replication-factor 1 --set retention.ms=-1'
  expect((await cli(create)).stdout).toBe('Created topic "orders".\nCreated topic "refunds".\n')
  expect((await cli('topics create orders --if-not-exists')).stdout).toContain('exists already')
  expect(await cli('topics create new orders')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('orders'),
  })
  await cluster.append('orders', numbered(3, 1))
  expect((await cli('topics list')).stdout).toBe(`\
TOPIC    PARTITIONS  REPLICAS
orders            2         1
refunds           2         1
`)
  expect((await cli('topics describe orders')).stdout).toMatch(
    /has 2 partitions.*\n.*LOG-END\n +0 .* 0\n +1 .* 3\n\nSETTING +VALUE +SOURCE\nretention.ms +-1 +topic\n$/,
  )
  const [{ settings }] = JSON.parse((await cli('topics describe orders --all-settings --json')).stdout)
  expect(settings).toContainEqual(expect.objectContaining({ name: 'cleanup.policy', value: 'delete' }))
})

test('alters only with --execute, and not at all if a part would be refused', async () => {
  const { cli } = await withMock({ topics: { orders: { partitions: 2, config: { 'segment.ms': 5000 } } } })
  const state = async () => {
    const [{ partitions, settings }] = JSON.parse((await cli('topics describe orders --json')).stdout)
    return [partitions.length, ...settings.map(({ name, value }) => `${name}=${value}`)]
  }
  const alter = 'topics alter orders --set retention.ms=60000 --unset segment.ms --partitions'
  expect((await cli(`${alter} 3`)).stdout).toMatch(
    /partitions +2 +3 +keys will.*segment.ms +5000 +the default.*make 3 changes/s,
  )
  expect((await cli(`${alter} 1 --execute`)).status).toBe(1)
  expect((await cli('topics alter orders --unset segmnet.ms --execute')).status).not.toBe(0)
  expect((await cli('topics alter orders')).status).toBe(2)
  expect(await state()).toEqual([2, 'segment.ms=5000'])
  expect((await cli(`${alter} 3 --execute`)).stdout).toContain('Made 3 changes.')
  expect(await state()).toEqual([3, 'retention.ms=60000'])
})

test("deletes only with --execute, and never one of Kafka's own", async () => {
  const { cli, cluster } = await withMock({ topics: { orders: 2 } })
  await cluster.append('orders', numbered(3))
  await cli('offsets reset -g g -t orders --to-earliest --execute')
  expect((await cli('topics delete orders')).stdout).toMatch(/orders +2 +3\n\nDry run/)
  expect((await cli('topics delete orders __consumer_offsets --execute')).status).toBe(2)
  expect((await cli('topics delete orders gone --execute')).status).toBe(1)
  expect(cluster.topics()).toContain('orders')
  expect((await cli('topics delete orders gone --if-exists --execute')).stdout).toContain('Deleted 1 topic.')
  expect((await cli('topics list')).stdout).toBe('No topics.\n')
  expect((await cli('topics list --internal')).stdout).toContain('__consumer_offsets')
})
