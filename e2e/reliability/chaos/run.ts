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
import { brokenPromises, judge, LOG_PROMISES, type Receipts } from './checks.ts'
import { ConsumerSlot } from './consumer-slot.ts'
import { type FaultPlan, harmBrokers, harmConsumers } from './faults.ts'
import { type Entry, readLedger } from './ledger.ts'
import { Load } from './load.ts'
import { readLog } from './read-log.ts'
import { GROUP_IDS, GROUPS, PARTITIONS, REQUEST_TIMEOUT_MS, SESSION_TIMEOUT_MS, TOPIC } from './workload.ts'

const TIME_LIMIT_MS = 20 * 60_000
const STALL_LIMIT_MS = 90_000
const BROKER_CONFIG = {
  ...SHORT_TIMERS,
  'min.insync.replicas': 2,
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

async function waitForNoLag(admin: Admin): Promise<void> {
  let least = Number.POSITIVE_INFINITY
  for (let deadline = Date.now() + STALL_LIMIT_MS; ; await sleep(1000)) {
    const rows = await admin.lag(GROUP_IDS, { topics: [TOPIC] })
    const behind = rows.filter(({ lag }) => lag !== 0n)
    if (rows.length > 0 && behind.length === 0) return
    const total = behind.reduce((sum, { lag, logEnd }) => sum + Number(lag ?? logEnd), 0)
    if (total < least) [least, deadline] = [total, Date.now() + STALL_LIMIT_MS]
    if (Date.now() < deadline) continue
    const where = behind.map(({ groupId, partition, lag }) => `${groupId} ${partition}: ${lag}`)
    return report(`The lag stopped falling after the last fault (${where.join(', ')})`)
  }
}

function printVerdicts(receipts: Receipts, log: Entry[]): void {
  const readers = [
    { name: 'the log', promises: LOG_PROMISES, seen: (): Iterable<Entry> => log },
    ...GROUP_IDS.map((name) => ({
      name,
      promises: GROUPS[name],
      seen: () => readLedger(join(directory, name)),
    })),
  ]
  const rows = readers.map(({ name, promises, seen }) => {
    const verdict = judge(receipts, seen(), promises)
    for (const broken of brokenPromises(verdict, promises)) problems.push(`${name}: ${broken}`)
    const { firstLost: _, ...counts } = verdict
    return [name, counts] as const
  })
  console.table(Object.fromEntries(rows))
  // At-most-once commits before it handles, so a kill has to cost it records.
  if (Object.fromEntries(rows)['push-at-most-once']?.lost === 0)
    problems.push('The at-most-once group lost nothing, so this run does not show that a loss would be seen')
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
  await client.admin.createTopics([{ topic: TOPIC, partitions: PARTITIONS, replicationFactor: 3 }])
  const slots = [1, 2, 3].map(() => new ConsumerSlot([brokers.join(), directory], report))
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
  await Promise.all([harmBrokers(kafka, client.admin, plan), harmConsumers(slots, plan)])
  faulting = false
  await loading
  say('Waiting for every group to catch up')
  await waitForNoLag(client.admin)
  await Promise.all(slots.map((slot) => slot.end('SIGTERM')))
  say('Reading the log back')
  printVerdicts(load.receipts, await readLog(brokers, client.admin))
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
