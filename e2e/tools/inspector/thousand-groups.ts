// Measures how soon the inspector shows the worst of 1,000 groups on real Kafka, and photographs that screen.
//
//   npx tsx e2e/tools/inspector/thousand-groups.ts FOLDER
//
// It needs `pnpm build`. Every group has a commit in each of a topic's 500 partitions. Each round starts a new
// `tidemark ui`, and the time runs from the opening of its page.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createClient } from '@tidemark/client'
import { mapBounded, silentLogger } from '@tidemark/shared'
import type { Browser } from 'playwright-core'
import { startKafka } from '../../support/kafka/index.ts'
import { ROOT } from '../../support/toolchains.ts'
import { launchChromium } from './testing/chromium.ts'

const [GROUPS, PARTITIONS, RECORDS, ROUNDS] = [1000, 500, 40, 3]
const topic = 'eu-west-1.payments.settlement.events'
const groupName = (index: number): string =>
  `payments-settlement-reconciler-${String(index).padStart(4, '0')}`
/** Both come late in the order of names. */
const worst = { group: 987, partition: 431 }

async function stage(brokers: string[]): Promise<void> {
  const client = createClient({ brokers, logger: silentLogger })
  const partitions = Array.from({ length: PARTITIONS }, (_, partition) => ({ topic, partition }))
  await client.admin.createTopics([{ topic, partitions: PARTITIONS }])
  await client
    .producer()
    .sendMany(partitions.flatMap((place) => Array(RECORDS).fill({ ...place, value: '{}' })))
  await mapBounded([...Array(GROUPS).keys()], {}, (group) => {
    const lagOf = (partition: number): number =>
      group === worst.group
        ? partition === worst.partition
          ? RECORDS
          : 5 + (partition % 9)
        : (group * partition) % 7
    const positions = partitions.map((it) => ({ ...it, nextOffset: BigInt(RECORDS - lagOf(it.partition)) }))
    return client.admin.setOffsets(groupName(group), positions)
  })
  await client.close()
}

async function measure(browser: Browser, brokers: string[], picture: string): Promise<number> {
  const words = [join(ROOT, 'dist/tidemark.cjs'), 'ui', '--json', '--brokers', brokers.join(',')]
  const ui = spawn(process.execPath, words, { stdio: ['ignore', 'pipe', 'inherit'] })
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } })
  try {
    const { uiUrl } = JSON.parse(String(await once(ui.stdout, 'data')))
    const startedAtMs = performance.now()
    await page.goto(uiUrl)
    await page.locator('nav li:first-child [aria-current]', { hasText: groupName(worst.group) }).waitFor()
    await page.locator('tbody tr:first-child', { hasText: `${topic}-${worst.partition}` }).waitFor()
    const tookMs = performance.now() - startedAtMs
    await page.screenshot({ path: picture })
    return tookMs
  } finally {
    await page.close()
    ui.kill()
  }
}

const folder = process.argv[2]
if (folder === undefined) throw new Error('Name a folder for the pictures')
const kafka = await startKafka({ jit: 'full', heapMb: 2048 })
const browser = await launchChromium()
try {
  await stage(kafka.brokers)
  for (let round = 1; round <= ROUNDS; round++) {
    const tookMs = await measure(browser, kafka.brokers, join(folder, `thousand-groups-${round}.png`))
    console.log(
      `Round ${round}: the worst group and partition were on top after ${(tookMs / 1000).toFixed(1)} s`,
    )
  }
} finally {
  await browser.close()
  await kafka.close()
}
