import { PassThrough } from 'node:stream'
import { createClient } from '@tidemark/client'
import { expect, onTestFinished, test } from 'vitest'
import { Terminal } from '../terminal/terminal.ts'
import { withMock } from '../testing/commands.ts'
import { PARTITIONS, tellStory } from './story.ts'

test('counts the orders that the broker loses, and fails', async () => {
  const { cluster } = await withMock({
    config: { 'group.min.session.timeout.ms': 1500 },
    topics: { orders: PARTITIONS },
  })
  const connection = { brokers: cluster.brokers }
  const client = createClient(connection)
  onTestFinished(() => client.close())
  const stdout = new PassThrough()
  let printed = ''
  // Once bob is gone, retention takes the orders that he had not reached.
  stdout.on('data', (text) => {
    printed += text
    if (!String(text).startsWith('3.')) return
    for (const partition of /bob has partitions (\d), (\d)/.exec(printed).slice(1).map(Number))
      cluster.deleteRecords(
        'orders',
        partition,
        BigInt(cluster.records('orders').filter((each) => each.partition === partition).length),
      )
  })
  const terminal = new Terminal({
    stdout,
    stderr: new PassThrough(),
    env: {},
    signal: new AbortController().signal,
  })
  const story = tellStory(
    { client, connection, topic: 'orders', groupId: 'billing', sessionTimeoutMs: 1500 },
    terminal,
  )
  await expect(story).rejects.toThrow(/The group lost \d\d orders/)
  const [, handled, lost] = /handled (\d+), repeated 0, lost (\d+)/.exec(printed).map(Number)
  expect(handled + lost).toBe(600)
})
