import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { startMockCluster } from '@tidemark/mock-broker'
import { expect, test } from 'vitest'

const cwd = fileURLToPath(new URL('../..', import.meta.url))

test.each([
  ['nobody hears of it', '', 1],
  ['a listener hears of it', `consumer.on('error', () => client.close())`, 0],
  ['the program awaits closed', 'await consumer.closed.catch(() => client.close())', 0],
])('a consumer that stops on a failed record exits as it should when %s', async (_, ending, exitCode) => {
  await using cluster = await startMockCluster({ topics: { orders: 1 } })
  await cluster.append('orders', [{ value: 'a' }])
  const program = `
    import { createClient } from 'tidemark/client'
    const client = createClient({ brokers: ${JSON.stringify(cluster.brokers)} })
    const onRecord = () => Promise.reject(new Error('The database is down'))
    const consumer = await client.pushConsumer({ groupId: 'g', topics: ['orders'], retry: { delaysMs: [] }, onRecord })
    ${ending}`
  const { code, stderr } = await new Promise((resolve) => {
    const args = ['--input-type=module', '--eval', program]
    execFile(process.execPath, args, { cwd }, (error, _, stderr) =>
      resolve({ code: error?.code ?? 0, stderr }),
    )
  })
  expect(stderr).toContain('The database is down')
  expect(code).toBe(exitCode)
})
