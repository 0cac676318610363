// Stages a workload on the mock and photographs the inspector, for the README and docs/inspector.md.
//
//   npx tsx e2e/tools/inspector/screenshot.ts [FOLDER]
//
// With a folder it writes a light, a dark and a narrow picture there, and leaves the docs alone.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { createClient, type PushConsumer } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import { seededRandom, silentLogger } from '@tidemark/shared'
import { startInspector } from '../../../packages/cli/src/inspector/start-inspector.ts'
import { buildInspectorPage } from '../../../scripts/build/inspector-page.ts'
import { launchChromium } from './testing/chromium.ts'

const folder = process.argv[2]
const random = seededRandom(7)
const logger = silentLogger
const cluster = await startMockCluster({ nodes: 3, topics: { orders: 6, payments: 2 }, logger })
const { brokers } = cluster
const operator = createClient({ brokers, logger })
const clients = [operator]

/** The records whose handlers hang, by partition. Work above them finishes while the commit stays. */
const hung = new Map<number, (offset: number) => boolean>([
  [1, (offset) => offset === 120 || (offset > 200 && offset < 215)],
  [4, (offset) => offset === 190 || (offset > 240 && offset % 30 < 6)],
])

async function produce(topic: string, count: number): Promise<void> {
  const keyed = (): { key: string; value: string } => ({ key: `order-${random.next()}`, value: '{}' })
  await cluster.append(topic, Array.from({ length: count }, keyed))
}

function billing(clientId: string): Promise<PushConsumer> {
  const client = createClient({ brokers, clientId, logger })
  clients.push(client)
  return client.pushConsumer({
    groupId: 'billing',
    topics: ['orders'],
    ordering: 'key',
    concurrency: 200,
    commitIntervalMs: 1000,
    heartbeatIntervalMs: 200,
    drainTimeoutMs: 100,
    onRecord: ({ partition, offset }, { signal }) =>
      sleep(hung.get(partition)?.(Number(offset)) ? 600_000 : 20, undefined, { signal }),
  })
}

async function traffic(seconds: number, perSecond: number): Promise<void> {
  for (let tick = 0; tick < seconds * 4; tick++) {
    await produce('orders', Math.round((perSecond / 4) * (0.5 + random.next())))
    await sleep(250)
  }
}

await buildInspectorPage()
const inspector = await startInspector({ connection: { brokers }, mock: cluster, intervalMs: 400 })
const browser = await launchChromium()
try {
  await produce('orders', 600)
  await produce('payments', 300)
  const { admin } = operator
  await admin.resetOffsets('fraud-check', 'payments', 'latest')
  await admin.resetOffsets('warehouse', 'orders', 10n)
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, colorScheme: 'light' })
  await page.goto(`${inspector.url}#group=billing`)

  const first = await billing('billing-1')
  await traffic(3, 30)
  // An operator stops the group and replays a partition: that is the backwards commit.
  await first.close()
  await traffic(2, 120)
  await admin.resetOffsets('billing', [{ topic: 'orders', partition: 2 }], 40n)
  await traffic(1, 120)
  await billing('billing-1')
  await traffic(2, 40)
  const [, third] = await Promise.all([billing('billing-2'), billing('billing-3'), traffic(4, 60)])
  await traffic(1, 140)
  // One member stops taking records, and retention trims two logs.
  third.pause()
  await cluster.deleteRecords('orders', 0, 80n)
  await cluster.deleteRecords('orders', 3, 45n)
  await traffic(3, 140)
  await page.getByLabel('Events to list').selectOption('No routine commits')
  await page.waitForResponse(/api\/view/)
  await page.waitForResponse(/api\/view/)
  await page.getByRole('heading', { name: 'billing' }).click()

  if (folder === undefined) {
    const path = fileURLToPath(new URL('../../../docs/images/inspector.png', import.meta.url))
    await page.screenshot({ path, fullPage: true })
  } else {
    await page.screenshot({ path: join(folder, 'light.png'), fullPage: true })
    await page.emulateMedia({ colorScheme: 'dark' })
    await page.locator('summary').first().click()
    await page.screenshot({ path: join(folder, 'dark.png'), fullPage: true })
    await page.setViewportSize({ width: 390, height: 800 })
    await page.screenshot({ path: join(folder, 'narrow.png'), fullPage: true })
  }
} finally {
  await browser.close()
  await inspector.close()
  await Promise.allSettled(clients.map((client) => client.close()))
  await cluster.close()
}
