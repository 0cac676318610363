import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startMockCluster } from '@tidemark/mock-broker'
import { beforeAll, expect, test } from 'vitest'
import { run } from './commands.ts'
import { newProject, tarball } from './new-project.ts'

// The instrumentation's later releases need Node 22.
const PLUG_INS = [
  '@opentelemetry/instrumentation-kafkajs@0.32',
  '@opentelemetry/sdk-trace-node@2',
  'kafkajs-async-retry@1',
]

let project: string
beforeAll(async () => {
  project = await newProject([tarball('kafkajs-drop-in'), ...PLUG_INS])
})

test('the drop-in is the only kafkajs, and meets every peer range', async () => {
  const folder = join(project, 'node_modules/kafkajs')
  expect(await run(project, 'npm', 'ls', '--all', '--parseable', 'kafkajs')).toBe(`${folder}\n`)
  expect(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).description).toContain('Tidemark')
})

test("OpenTelemetry's instrumentation records spans, and joins each message's sending to its handling", async () => {
  await using cluster = await startMockCluster({ topics: { orders: 1, receipts: 1 } })
  const spans = JSON.parse(await run(project, process.execPath, 'traced.cjs', cluster.brokers.join()))
  expect(spans).toEqual([
    { name: 'send orders' },
    { name: 'send receipts', parent: 'transaction' },
    { name: 'transaction' },
    { name: 'process orders', parent: 'send orders' },
    { name: 'poll receipts' },
    { name: 'process receipts', parent: 'poll receipts', link: 'send receipts' },
  ])
})

test('kafkajs-async-retry tries a message again, and then sends it to its dead-letter topic', async () => {
  await using cluster = await startMockCluster({
    topics: { orders: 1, 'billing-retry-1': 1, 'billing-dlq': 1 },
  })
  await cluster.append('orders', [{ value: 'o-17' }])
  expect(await run(project, process.execPath, 'retried.cjs', cluster.brokers.join())).toBe(
    'orders\nbilling-retry-1\n',
  )
  expect(cluster.records('billing-dlq').map(({ value }) => String(value))).toEqual(['o-17'])
})
