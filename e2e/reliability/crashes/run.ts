// `pnpm crashes [mock|kafka]`: kills and freezes the members of both exactly-once pipelines, then counts every effect.
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Admin, createClient } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import pg from 'pg'
import { startKafka } from '../../support/kafka/cluster.ts'
import { waitUntil } from '../../support/kafka/readiness.ts'
import { SHORT_TIMERS } from '../../support/kafka/settings.ts'
import { startPostgres } from '../../support/postgres.ts'
import { ConsumerSlot } from '../chaos/consumer-slot.ts'
import { cureBelow } from '../chaos/cures.ts'
import { readLogs } from '../chaos/read-log.ts'
import { ailmentOf, KEYS, recordFor, TOPIC } from '../chaos/workload.ts'
import { GROUP_IDS, OUTPUT_TOPIC, SESSION_TIMEOUT_MS } from './workload.ts'

/** Every fifth is a freeze, and the others are kills. */
const FAULTS = 25
const RECORDS_A_FAULT = 4000
const RECORDS = FAULTS * RECORDS_A_FAULT
const MEMBER = new URL('./member.ts', import.meta.url)

const [broker = 'kafka'] = process.argv.slice(2)
if (broker !== 'kafka' && broker !== 'mock') throw new Error('Usage: pnpm crashes [mock|kafka]')
const directory = mkdtempSync(join(tmpdir(), 'tidemark-crashes-'))
const problems: string[] = []

/** A dead letter is applied when it is replayed, so it is out of order by design. */
function judge(name: string, ids: readonly number[]): void {
  const last = new Map<number, number>()
  let outOfOrder = 0
  for (const id of ids.filter((each) => ailmentOf(each) !== 'curable')) {
    if (id < (last.get(id % KEYS) ?? 0)) outOfOrder++
    last.set(id % KEYS, id)
  }
  const distinct = new Set(ids).size
  const verdict = `${name}: ${RECORDS - distinct} lost, ${ids.length - distinct} repeated, ${outOfOrder} out of order`
  console.log(verdict)
  if (distinct !== RECORDS || ids.length !== RECORDS || outOfOrder > 0) problems.push(verdict)
}

function caughtUp(admin: Admin): Promise<void> {
  return waitUntil('both groups to catch up', async () => {
    const rows = await admin.lag([...GROUP_IDS])
    return rows.every(({ kind, lag, logEnd }) => kind === 'dead-letter' || lag === 0n || logEnd === 0n)
  })
}

async function replay(admin: Admin, below: number): Promise<void> {
  cureBelow(directory, below)
  for (const groupId of GROUP_IDS)
    console.log(`Replayed ${await admin.replayDeadLetters(groupId)} letters of ${groupId}`)
}

async function run(postgresUrl: string): Promise<void> {
  await using cluster = await (broker === 'mock'
    ? startMockCluster({ logger: silentLogger, config: { 'group.min.session.timeout.ms': 100 } })
    : startKafka({ config: SHORT_TIMERS }))
  const brokers = [...cluster.brokers]
  await using client = createClient({ brokers, logger: silentLogger })
  const producer = client.producer()
  const db = new pg.Client(postgresUrl)
  await db.connect()
  await db.query('CREATE TABLE effects (sequence serial, id integer)')
  await client.admin.createTopics([TOPIC, OUTPUT_TOPIC].map((topic) => ({ topic, partitions: 6 })))
  cureBelow(directory, 0)
  const report = (problem: string): void => void problems.push(problem)
  const slots = [0, 1].map(
    (slot) => new ConsumerSlot(MEMBER, [brokers.join(), postgresUrl, directory, `${slot}`], report),
  )
  for (const slot of slots) slot.start()
  for (let fault = 0; fault < FAULTS; fault++) {
    const slot = slots[fault % 2] as ConsumerSlot
    const marker = join(directory, `${fault % 2}.ready`)
    rmSync(marker, { force: true })
    await waitUntil('a member to own partitions', async () => existsSync(marker))
    const first = fault * RECORDS_A_FAULT
    await producer.sendMany(Array.from({ length: RECORDS_A_FAULT }, (_, index) => recordFor(first + index)))
    if (fault === FAULTS >> 1) await replay(client.admin, first)
    await sleep(100 + Math.random() * 500)
    const freezes = fault % 5 === 4
    console.log(`Fault ${fault + 1}: ${freezes ? 'SIGSTOP' : 'SIGKILL'} of member ${1 + (fault % 2)}`)
    if (freezes) {
      slot.signal('SIGSTOP')
      await sleep(2.5 * SESSION_TIMEOUT_MS)
      slot.signal('SIGCONT')
    } else {
      await slot.end('SIGKILL')
      slot.start()
      await sleep(SESSION_TIMEOUT_MS)
    }
  }
  await caughtUp(client.admin)
  await replay(client.admin, RECORDS)
  await caughtUp(client.admin)
  await Promise.all(slots.map((slot) => slot.end('SIGTERM')))
  const [outputs = []] = await readLogs(brokers, [`${OUTPUT_TOPIC}:read_committed`])
  const [written = []] = await readLogs(brokers, [`${OUTPUT_TOPIC}:read_uncommitted`])
  const { rows } = await db.query<{ id: number; sequence: number }>('SELECT * FROM effects ORDER BY sequence')
  const ledger = await db.query(
    'SELECT (SELECT count(*) FROM tidemark_claims_v1) + count(*) AS size FROM tidemark_ranges_v1',
  )
  await db.end()
  judge(
    'Kafka',
    outputs.map(({ id }) => id),
  )
  judge(
    'PostgreSQL',
    rows.map(({ id }) => id),
  )
  console.log(
    `${written.length - outputs.length} outputs were aborted, and ${(rows.at(-1)?.sequence ?? 0) - rows.length} rows rolled back`,
  )
  console.log(`The ledger has ${ledger.rows[0].size} rows`)
}

const postgres = await startPostgres()
await run(postgres.url).finally(postgres.close)
rmSync(directory, { recursive: true })
console.log(problems.length === 0 ? 'PASSED' : `FAILED\n- ${problems.join('\n- ')}`)
process.exitCode = problems.length === 0 ? 0 : 1
