import { createClient, giveUp } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { expect, onTestFinished, test, vi } from 'vitest'
import { withMock } from '../testing/commands.ts'

test('lists dead letters, and replays them only with --execute', async () => {
  const { cli, cluster } = await withMock({ topics: { orders: 1 } })
  await cluster.append('orders', [
    { key: 'a\x1b', value: '1' },
    { key: 'b', value: '2' },
  ])
  const client = createClient({ brokers: cluster.brokers, logger: silentLogger })
  onTestFinished(() => client.close())
  let broken = true
  const handled = []
  await client.pushConsumer({
    groupId: 'billing',
    topics: ['orders'],
    retry: { delaysMs: [], whenExhausted: 'dead-letter' },
    onRecord({ value }) {
      if (broken) throw giveUp(new Error('card declined'))
      handled.push(String(value))
    },
  })
  await cluster.waitForRecords('billing.dlq', { count: 2, timeoutMs: 30_000 })
  broken = false
  const list = async (flags = '') => JSON.parse((await cli(`dlq list -g billing --json ${flags}`)).stdout)
  const delivered = (values) => vi.waitFor(() => expect(handled).toEqual(values), 10_000)

  expect((await cli('dlq list -g billing')).stdout).toMatch(/orders-0@0 +1 +a\\u001b +.*card declined/)
  expect((await cli('lag -g billing')).stdout).toMatch(/Dead letters\n.*\nbilling +billing.dlq/)
  expect((await cli('dlq replay -g billing')).stdout).toContain('Add --execute to replay 2 dead letters')
  const letters = await list()
  expect(letters).toMatchObject([{ record: { value: '1', offset: '0' } }, { record: { value: '2' } }])

  expect((await cli('dlq replay -g billing --id 0:99 --execute')).status).toBe(1)
  await cli(`dlq replay -g billing --id ${letters[1].id} --execute`)
  await delivered(['2'])
  expect((await cli('dlq replay -g billing -n 1 --execute')).stdout).toContain('Replayed 1 dead letter ')
  await delivered(['2', '1'])
  expect(await list()).toEqual([])
  expect(await list('--all')).toMatchObject([{ replayed: true }, { replayed: true }])
  expect((await cli('dlq list -g billing --all')).stdout).toMatch(/ID +REPLAYED.*\n\S+ +yes/)

  const repeat = `dlq replay -g billing --id ${letters[1].id} --execute`
  expect(await cli(repeat)).toMatchObject({ status: 1, stderr: expect.stringContaining('Add --again') })
  expect((await cli(`${repeat} --again`)).stdout).toContain('Replayed 1 dead letter ')
  await delivered(['2', '1', '2'])
  expect(await cli('dlq replay -g billing --again')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--again needs --id'),
  })
})

test('says so when a group has no dead-letter topic', async () => {
  const { cli } = await withMock()
  expect(await cli('dlq list -g billing')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has no dead-letter topic'),
  })
})
