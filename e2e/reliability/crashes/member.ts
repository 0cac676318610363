// One member of each exactly-once pipeline. Its handlers write first and fail afterwards, which must leave no trace.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient } from '@tidemark/client'
import { postgresLedger } from '@tidemark/client/postgres'
import pg from 'pg'
import { isCured } from '../chaos/cures.ts'
import { ailmentOf, idOf, TOPIC } from '../chaos/workload.ts'
import { OUTPUT_TOPIC, SESSION_TIMEOUT_MS } from './workload.ts'

const [brokers = '', connectionString, directory = '', slot = ''] = process.argv.slice(2)
const CONCURRENCY = 64
const quiet = (): void => undefined
const client = createClient({ brokers, logger: { debug: quiet, info: quiet, warn: quiet, error: quiet } })
const pool = new pg.Pool({ connectionString, max: CONCURRENCY })

async function finish(id: number, attempt: number): Promise<void> {
  await sleep(id % 97 === 0 ? 300 : Math.random() * 30)
  const ailment = ailmentOf(id)
  if (ailment === 'curable' ? !isCured(directory, id) : ailment !== 'none' && attempt === 1)
    throw new Error('A planned failure')
}

const common = {
  topics: [TOPIC],
  delivery: 'exactly-once',
  ordering: 'key',
  concurrency: CONCURRENCY,
  sessionTimeoutMs: SESSION_TIMEOUT_MS,
  heartbeatIntervalMs: 500,
  retry: { delaysMs: [20, 100], whenExhausted: 'dead-letter', outageMs: 2000 },
} as const

const consumers = await Promise.all([
  client.pushConsumer({
    ...common,
    groupId: 'to-kafka',
    transactionalId: 'to-kafka',
    transactionTimeoutMs: SESSION_TIMEOUT_MS,
    onRecord({ key, value }, { send, attempt }) {
      send({ topic: OUTPUT_TOPIC, key, value })
      return finish(idOf(value), attempt)
    },
  }),
  client.pushConsumer({
    ...common,
    groupId: 'to-postgres',
    ledger: postgresLedger(pool),
    async onRecord({ value }, { db, attempt }) {
      await db.query('INSERT INTO effects (id) VALUES ($1)', [idOf(value)])
      await finish(idOf(value), attempt)
    },
  }),
])

const reporting = setInterval(() => {
  if (
    consumers.every(
      (consumer) =>
        consumer.health().state === 'consuming' && consumer.assignment().some(({ topic }) => topic === TOPIC),
    )
  )
    writeFileSync(join(directory, `${slot}.ready`), '')
}, 100)
process.once('SIGTERM', () => void client.close())
await Promise.all(consumers.map(({ closed }) => closed))
clearInterval(reporting)
await pool.end()
