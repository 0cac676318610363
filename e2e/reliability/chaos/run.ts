// `pnpm chaos`: kills and freezes real brokers and consumer processes under load, then counts every record.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { type Admin, createClient } from '@tidemark/client'
import { seededRandom, silentLogger } from '@tidemark/shared'
import { startKafka } from '../../support/kafka/cluster.ts'
import { SHORT_TIMERS } from '../../support/kafka/settings.ts'
import { ConsumerSlot } from './consumer-slot.ts'
import { cureBelow } from './cures.ts'
import { type FaultPlan, harmBrokers, harmConsumers } from './faults.ts'
import { Load } from './load.ts'
import { printVerdicts } from './verdicts.ts'
import {
  COPIES_TOPIC,
  GROUP_IDS,
  ONCE_GROUP,
  ONCE_TOPIC,
  PARTITIONS,
  PIPELINE_GROUP,
  REQUEST_TIMEOUT_MS,
  RETRYING_GROUP_IDS,
  SESSION_TIMEOUT_MS,
  TOPIC,
} from './workload.ts'

const CONSUMER = new URL('./consumer-process.ts', import.meta.url)
const TIME_LIMIT_MS = 20 * 60_000
const STALL_LIMIT_MS = 90_000
const REPLAY_INTERVAL_MS = 15_000
const BROKER_CONFIG = {
  ...SHORT_TIMERS,
  'min.insync.replicas': 2,
  'transaction.state.log.min.isr': 2,
  'group.consumer.heartbeat.interval.ms': 1000,
  'group.consumer.session.timeout.ms': SESSION_TIMEOUT_MS,
  'broker.heartbeat.interval.ms': 500,
  'broker.session.timeout.ms': 4000,
  // Leaders and coordinators move back to a node that has recovered, so every fault has some to hit.
  'leader.imbalance.check.interval.seconds': 5,
}

const { values } = parseArgs({
  options: {
    records: { type: 'string', default: '1000000' },
    faults: { type: 'string', default: '30' },
    rate: { type: 'string', default: '4000' },
    seed: { type: 'string', default: '1' },
  },
})

function whole(name: keyof typeof values): number {
  if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} must be a positive whole number`)
  return Number(values[name])
}

const options = {
  records: whole('records'),
  faults: whole('faults'),
  rate: whole('rate'),
  seed: whole('seed'),
}
const directory = mkdtempSync(join(tmpdir(), 'tidemark-chaos-'))
const problems: string[] = []

function say(text: string): void {
  console.log(`${new Date().toISOString().slice(11, 19)}  ${text}`)
}

function report(problem: string): void {
  say(problem)
  problems.push(problem)
}

/** A retry moves a record from one topic to the next, so the logs' ends must also have stopped moving. */
async function waitForNoLag(admin: Admin): Promise<void> {
  let least = Number.POSITIVE_INFINITY
  let endsBefore = ''
  for (let deadline = Date.now() + STALL_LIMIT_MS; ; await sleep(1000)) {
    const all = await admin.lag([...GROUP_IDS, ...RETRYING_GROUP_IDS, PIPELINE_GROUP, ONCE_GROUP])
    const rows = all.filter(({ kind }) => kind !== 'dead-letter')
    const behind = rows.filter(({ lag, logEnd }) => lag !== 0n && logEnd !== 0n)
    const ends = rows.map(({ logEnd }) => logEnd).join()
    if (behind.length === 0 && ends === endsBefore) return
    endsBefore = behind.length === 0 ? ends : ''
    const total = behind.reduce((sum, { lag, logEnd }) => sum + Number(lag ?? logEnd), 0)
    if (total < least) [least, deadline] = [total, Date.now() + STALL_LIMIT_MS]
    if (Date.now() < deadline) continue
    const where = behind.map(
      ({ groupId, topic, partition, lag }) => `${groupId} ${topic}-${partition}: ${lag}`,
    )
    return report(`The lag stopped falling after the last fault (${where.join(', ')})`)
  }
}

/** Cures the records that have been sent so far, and replays every letter. */
async function replay(admin: Admin, sent: number): Promise<void> {
  cureBelow(directory, sent)
  for (const groupId of RETRYING_GROUP_IDS) await admin.replayDeadLetters(groupId)
}

/** A fault may interrupt a replay. The next one then has to go on from where it stopped. */
async function replayWhile(wanted: () => boolean, admin: Admin, load: Load): Promise<void> {
  for (await sleep(REPLAY_INTERVAL_MS); wanted(); await sleep(REPLAY_INTERVAL_MS))
    await replay(admin, load.sent).catch((error: Error) => say(`A replay was interrupted: ${error.message}`))
}

async function run(): Promise<void> {
  say(`Starting three Kafka nodes; the ledgers are in ${directory}`)
  await using kafka = await startKafka({ nodes: 3, config: BROKER_CONFIG })
  const { brokers } = kafka
  await using client = createClient({
    brokers,
    logger: silentLogger,
    requestTimeoutMs: REQUEST_TIMEOUT_MS,
    retryTimeoutMs: 90_000,
  })
  await client.admin.createTopics(
    [TOPIC, COPIES_TOPIC, ONCE_TOPIC].map((topic) => ({
      topic,
      partitions: PARTITIONS,
      replicationFactor: 3,
    })),
  )
  cureBelow(directory, 0)
  const slots = [1, 2, 3].map(
    (slot) => new ConsumerSlot(CONSUMER, [brokers.join(), directory, String(slot)], report),
  )
  const load = new Load()
  const faults: Record<string, number> = {}
  let faultCount = 0
  let brokerFaults = 0
  let faulting = true
  const plan: FaultPlan = {
    random: seededRandom(options.seed),
    // A broker takes longer to recover than a consumer, and still gets a fifth of the faults.
    wanted: () =>
      faultCount < options.faults ||
      brokerFaults < options.faults / 5 ||
      load.receipts.size < options.records,
    began(kind, target) {
      if (kind.startsWith('broker')) brokerFaults++
      faults[kind] = (faults[kind] ?? 0) + 1
      say(`Fault ${++faultCount}: ${kind} of ${target}, ${load.receipts.size} records acknowledged`)
    },
  }
  for (const slot of slots) slot.start()
  // On a slow machine the faults outlast the records asked for, and the load then goes on at a lower rate.
  const rate = (): number => (load.sent < options.records ? options.rate : options.rate / 10)
  const loading = load.run(client, rate, () => faulting)
  await sleep(15_000)
  const replaying = replayWhile(() => faulting, client.admin, load)
  await Promise.all([harmBrokers(kafka, client.admin, plan), harmConsumers(slots, plan)])
  faulting = false
  await Promise.all([loading, replaying])
  say('Waiting for every group to catch up')
  await waitForNoLag(client.admin)
  say('Replaying the last dead letters')
  await replay(client.admin, load.sent)
  await waitForNoLag(client.admin)
  await Promise.all(slots.map((slot) => slot.end('SIGTERM')))
  say('Reading the logs back')
  problems.push(
    ...(await printVerdicts({ brokers, admin: client.admin, directory, receipts: load.receipts })),
  )
  const kinds = Object.entries(faults).map(([kind, count]) => `${count} ${kind}`)
  say(`${load.receipts.size} of ${load.sent} records acknowledged, with ${load.retries} producer retries`)
  say(`${faultCount} faults: ${kinds.join(', ')}`)
  // Two replicas were up throughout, so no send had a reason to fail.
  if (load.failures.length > 0) problems.push(`${load.failures.length} sends failed: ${load.failures[0]}`)
}

// Watchdogs end the brokers and the consumers once this process is gone.
setTimeout(() => {
  console.error(`FAILED: the run passed its limit of ${TIME_LIMIT_MS / 60_000} minutes; see ${directory}`)
  process.exit(1)
}, TIME_LIMIT_MS).unref()

await run()
if (problems.length === 0) {
  rmSync(directory, { recursive: true })
  say('PASSED')
} else {
  console.error(`FAILED; the ledgers and the consumers' log are in ${directory}\n- ${problems.join('\n- ')}`)
  process.exitCode = 1
}
