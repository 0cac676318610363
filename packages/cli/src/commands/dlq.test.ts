import { createClient, giveUp } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratch, withMock } from '../testing/commands.ts'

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
  expect((await cli('dlq list -g billing --all')).stdout).toMatch(/ID +STATE.*\n\S+ +replayed/)

  const repeat = `dlq replay -g billing --id ${letters[1].id} --execute`
  expect(await cli(repeat)).toMatchObject({ status: 1, stderr: expect.stringContaining('Add --again') })
  expect((await cli(`${repeat} --again`)).stdout).toContain('Replayed 1 dead letter ')
  await delivered(['2', '1', '2'])
  expect(await cli('dlq replay -g billing --again')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--again needs --id'),
  })
})

test('discards a letter, replays a corrected one, and a reset of all topics brings back neither', async () => {
  const { cli, cluster } = await withMock({ topics: { orders: 1 } })
  await cluster.append('orders', [
    { value: 'junk' },
    { key: 'k', value: 'bad', headers: { a: '1', b: '2', c: '3' } },
  ])
  const client = createClient({ brokers: cluster.brokers, logger: silentLogger })
  onTestFinished(() => client.close())
  const handled = []
  const consumer = await client.pushConsumer({
    groupId: 'billing',
    topics: ['orders'],
    retry: { delaysMs: [], whenExhausted: 'dead-letter', partitions: 1 },
    onRecord({ key, value, headers }) {
      if (value[0] !== 255) throw new Error('unreadable')
      handled.push([`${key}`, [...value], headers.map((header) => `${header.key}=${header.value}`)])
    },
  })
  await cluster.waitForRecords('billing.dlq', { count: 2, timeoutMs: 30_000 })
  expect((await cli('dlq discard -g billing --id 0:0')).stdout).toContain('to discard 1 dead letter.')
  expect((await cli('lag -g billing')).stdout).toContain('Waiting dead letters: 2\n')
  expect((await cli('dlq discard -g billing --id 0:0 --execute')).stdout).toContain('Discarded 1 ')
  expect((await cli('lag -g billing')).stdout).toContain('Waiting dead letters: 1\n')
  expect((await cli('dlq replay -g billing --id 0:0')).stderr).toContain('already discarded')

  const file = scratch('value', Buffer.of(255, 10))
  for (const ids of ['', '--id 0:0,0:1'])
    expect((await cli(`dlq replay -g billing ${ids} --set-value x --execute`)).status).toBe(2)
  const correct = `dlq replay -g billing --id 0:1 --set-value-file ${file} --set-header a=9 --remove-header b`
  expect((await cli(correct)).stdout).toContain('New value of 2 bytes: base64:/wo=')
  await cli(`${correct} --execute`)
  await vi.waitFor(() => expect(handled).toEqual([['k', [255, 10], ['c=3', 'a=9']]]), 10_000)
  expect((await cli('dlq list -g billing --all')).stdout).toMatch(/0:0 +discarded.*\n0:1 +replayed/)

  await consumer.close()
  const { stdout, stderr } = await cli('offsets reset -g billing --all-topics --to-earliest --execute')
  expect([stdout, stderr]).toEqual([
    expect.stringContaining('Stored 1 offset.'),
    expect.stringContaining('billing.retry.0'),
  ])
  expect(cluster.group('billing').committed('billing.retry.0', 0)).toBeGreaterThan(0n)
})

test('says so when a group has no dead-letter topic', async () => {
  const { cli } = await withMock()
  expect(await cli('dlq list -g billing')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has no dead-letter topic'),
  })
})
