// Long-lived consumers and a producer, in groups that short-lived members keep joining and leaving.
import { readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Client, createClient, type PushConsumer } from '@tidemark/client'
import { liveMib, MIB, report } from '../report.ts'

export interface ChurnSettings {
  brokers: string[]
  durationMs: number
}

export interface ChurnSample {
  liveMib: number
  rssMib: number
  /** Sockets, timers and the like that keep the event loop running. */
  handles: number
  files: number
  handled: number
  rebalances: number
}

const { brokers, durationMs } = JSON.parse(process.argv[2] ?? '') as ChurnSettings
const quiet = (): void => undefined
const connect = (): Client =>
  createClient({ brokers, logger: { debug: quiet, info: quiet, warn: quiet, error: console.error } })
const client = connect()
const endMs = performance.now() + durationMs
const running = (): boolean => performance.now() < endMs
// A coordinator's move restarts every session, so a session has to be shorter than the time between moves.
const timing = {
  topics: ['churn'],
  sessionTimeoutMs: 10_000,
  heartbeatIntervalMs: 200,
  commitIntervalMs: 500,
}
let handled = 0

function join(via: Client, protocol: 'classic' | 'consumer'): Promise<PushConsumer> {
  return via.pushConsumer({
    ...timing,
    groupId: protocol,
    protocol,
    ordering: 'key',
    retry: { delaysMs: [20] },
    async onRecord({ offset }, { attempt, signal }) {
      if (offset % 10n === 0n) await sleep(5, undefined, { signal })
      if (offset % 100n === 0n && attempt === 1) throw new Error('A first attempt fails now and then')
      handled++
    },
  })
}

async function produce(): Promise<void> {
  const producer = client.producer()
  const records = Array.from({ length: 50 }, (_, key) => ({
    topic: 'churn',
    key: `${key}`,
    value: 'x'.repeat(200),
  }))
  while (running()) await Promise.all([producer.sendMany(records), sleep(100)])
}

async function pull(): Promise<void> {
  await using consumer = await client.pullConsumer({ ...timing, groupId: 'classic' })
  while (running()) await consumer.poll()
}

const residents = await Promise.all([join(client, 'classic'), join(client, 'consumer')])
const background = Promise.all([produce(), pull()])
const samples: ChurnSample[] = []
for (let round = 0; running(); round++) {
  // One visitor shares the long-lived client, and one brings a client of its own.
  const own = connect()
  const [shared] = await Promise.all([
    join(client, round % 2 === 0 ? 'classic' : 'consumer'),
    join(own, round % 2 === 0 ? 'consumer' : 'classic'),
  ])
  await sleep(1000)
  await Promise.all([shared.close(), own.close()])
  await sleep(1000)
  samples.push({
    liveMib: await liveMib(),
    rssMib: Math.round(process.memoryUsage.rss() / MIB),
    handles: process.getActiveResourcesInfo().length,
    files: readdirSync('/dev/fd').length,
    handled,
    rebalances: residents.reduce((sum, consumer) => sum + consumer.metrics().rebalances, 0),
  })
}
await background
await client.close()
await Promise.all(residents.map((consumer) => consumer.closed))
report(samples)
