import { createClient } from '@tidemark/client'
import { expect, onTestFinished, test } from 'vitest'
import { withMock } from '../testing/commands.ts'

async function twoGroups() {
  const mock = await withMock({ topics: { orders: 2, refunds: 1 } })
  for (const group of ['audit', 'billing'])
    await mock.cli(`offsets reset -g ${group} -t orders -t refunds --to-earliest --execute`)
  const client = createClient({ brokers: mock.cluster.brokers, clientId: 'worker' })
  onTestFinished(() => client.close())
  await client.pullConsumer({ groupId: 'billing', topics: ['orders'] })
  return mock
}

test('lists and describes groups', async () => {
  const { cli } = await twoGroups()
  expect((await cli('groups list')).stdout).toMatch(/^GROUP.*\naudit +Empty .*\nbilling +Stable .*\n$/)
  expect(JSON.parse((await cli('groups list --state stable --json')).stdout)).toMatchObject([
    { groupId: 'billing' },
  ])
  expect((await cli('groups describe billing')).stdout).toMatch(
    /is Stable, with 1 member.* worker .* orders:0,1\n/s,
  )
  expect(await cli('groups describe biling')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('"biling"'),
  })
})

test('deletes only with --execute, and nothing that members use', async () => {
  const { cli, cluster } = await twoGroups()
  expect((await cli('groups delete audit')).stdout).toContain(
    'Add --execute to delete 1 group and 3 offsets.',
  )
  for (const args of ['audit billing', 'audit billing -t orders', 'audit nobody', 'audit -t other'])
    expect((await cli(`groups delete ${args} --execute`)).status, args).toBe(1)
  expect(cluster.group('audit').committed('orders', 0)).toBe(0n)
  expect((await cli('groups delete billing -t refunds --execute')).stdout).toContain('Deleted 1 offset.')
  await cli('groups delete audit --execute')
  expect((await cli('offsets export --all-groups')).stdout).toBe('billing,orders,0,0\nbilling,orders,1,0\n')
})
