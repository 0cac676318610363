import { createClient } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { expect, onTestFinished, test } from 'vitest'
import { numbered, withMock } from '../testing/commands.ts'

test('lag, groups and offsets reset know a share group', async () => {
  const { cluster, cli } = await withMock({ topics: { orders: 1 } })
  await cluster.append('orders', numbered(10))
  const client = createClient({ brokers: cluster.brokers, logger: silentLogger })
  onTestFinished(() => client.close())
  expect((await cli('offsets reset -g jobs -t orders --to-offset 2 --share --execute')).status).toBe(0)
  const options = { groupId: 'jobs', topics: ['orders'], drainTimeoutMs: 0, fetchMaxWaitMs: 20 }
  const members = [await client.sharePullConsumer(options), await client.sharePullConsumer(options)]
  const [, ...others] = await members[0].poll({ maxRecords: 1 })
  others.push(...(await members[0].poll({ maxRecords: 3 })))
  for (const delivery of others) delivery.accept()
  await members[0].flush()

  expect((await cli('lag --offsets-only')).stdout).toContain(`\
GROUP  TOPIC   PARTITION  COMMITTED  LOG-END  LAG  LEFT  AGE  OWNER
jobs   orders          0          2       10    8     5    -  shared by 2
`)
  expect((await cli('lag -g jobs --stuck 100ms')).stdout).toContain('at offset 2 for')
  expect((await cli('groups describe jobs')).stdout).toContain('Protocol share')
  const reset = 'offsets reset -g jobs --all-topics --to-earliest --execute'
  expect((await cli(reset)).stderr).toContain('has 2 active members')
  await Promise.all(members.map((member) => member.close()))
  expect((await cli(reset)).stdout).toMatch(/jobs +orders +0 +2 +0 +repeats 2/)
  expect(await client.admin.committed('jobs')).toEqual([{ topic: 'orders', partition: 0, nextOffset: 0n }])
})
