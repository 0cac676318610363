import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { postgresLedger } from '@tidemark/client/postgres'
import { silentLogger } from '@tidemark/shared'
import pg from 'pg'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { range } from '../../../packages/shared/src/testing/numbers.ts'
import { clientFor, newTopic } from '../../support/clients.ts'
import { describeUnless } from '../../support/describe-unless.ts'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'
import { NO_POSTGRES, startPostgres } from '../../support/postgres.ts'

const FIXTURE = new URL('../../../packages/client/src/postgres/fixtures/ledger-v1.sql', import.meta.url)
const NEVER = new AbortController().signal
let postgres = null
let schemas = 0

/** A pool whose tables lie in a schema of their own. */
async function database() {
  const schema = `test_${schemas++}`
  const pool = new pg.Pool({ connectionString: postgres.url, max: 20, options: `-c search_path=${schema}` })
  onTestFinished(() => pool.end())
  await pool.query(`CREATE SCHEMA ${schema}; CREATE TABLE effects (n integer)`)
  const column = async (sql) =>
    (await pool.query({ text: sql, rowMode: 'array' })).rows.map((row) => row.join('-'))
  return {
    pool,
    effects: async () => (await column('SELECT n FROM effects ORDER BY n')).map(Number),
    ranges: () => column('SELECT first_offset, last_offset FROM tidemark_ranges_v1 ORDER BY 1'),
    claims: () => column('SELECT record_offset FROM tidemark_claims_v1'),
  }
}

const write = (db, n) => db.query('INSERT INTO effects VALUES ($1)', [Number(n)])

async function ledgerOf(pool, options, groupId = "o'clock") {
  const ledger = await postgresLedger(pool, options).open({
    groupId,
    handlerTimeoutMs: 1500,
    logger: silentLogger,
  })
  const claim = { groupId, topic: 'orders', partition: 0, log: 'AAAAAAAAAAAAAAAAAAAAAg/3' }
  const once = (n, work = (db) => write(db, n), signal = NEVER) =>
    ledger.once({ ...claim, offset: BigInt(n) }, work, signal)
  return { ledger, once }
}

describeUnless(NO_POSTGRES, 'a ledger in PostgreSQL', () => {
  beforeAll(async () => {
    postgres = await startPostgres()
  })
  afterAll(() => postgres.close())

  test('lets one of many rivals write, also while it is being tidied', async () => {
    const { pool, effects, ranges, claims } = await database()
    const rivals = await Promise.all(range(0, 4).map(() => ledgerOf(pool)))
    await Promise.all(
      rivals.map(async ({ ledger, once }) => {
        for (const n of range(0, 150))
          await Promise.all([n === 70 || once(n), n % 3 === 0 && ledger.tidy([])])
      }),
    )
    await rivals[0].ledger.tidy([])
    expect(await effects()).toEqual(range(0, 150).filter((n) => n !== 70))
    expect([await ranges(), await claims()]).toEqual([['0-69', '71-149'], []])
    await rivals[0].once(70)
    await rivals[0].ledger.tidy([])
    expect(await ranges()).toEqual(['0-149'])
  })

  test.each([
    ['throws', () => Promise.reject(new Error('Failed'))],
    ['catches the error of a statement', (db) => db.query('SELECT 1 / 0').catch(() => undefined)],
    ['rolls back by itself', (db) => db.query('ROLLBACK')],
  ])('fails a handler that %s, and keeps nothing of it', async (_, last) => {
    const { pool, effects } = await database()
    const { once } = await ledgerOf(pool)
    await expect(once(1, (db) => write(db, 1).then(() => last(db)))).rejects.toThrow()
    await once(1)
    expect(await effects()).toEqual([1])
  })

  test.each(['is aborted', 'has frozen'])('takes a record from a former owner that %s', async (how) => {
    const { pool, effects } = await database()
    const { once } = await ledgerOf(pool)
    const [wrote, thawed, lost] = [new AbortController(), new AbortController(), new AbortController()]
    const until = ({ signal }) => eventually(() => expect(signal.aborted).toBe(true))
    const zombie = once(1, (db) => write(db, -1).then(() => wrote.abort() ?? until(thawed)), lost.signal)
    await until(wrote)
    if (how === 'is aborted') lost.abort()
    await once(1)
    thawed.abort()
    await expect(zombie).rejects.toThrow()
    expect(await effects()).toEqual([1])
  })

  test('opens version 1, and forgets only ranges that are old and committed', async () => {
    const { pool, effects, ranges } = await database()
    await pool.query(readFileSync(FIXTURE, 'utf8'))
    const tidyAt = async (nextOffset) => {
      const { ledger } = await ledgerOf(pool, { keepMs: 3_600_000 }, 'billing')
      await ledger.tidy([{ topic: 'orders', partition: 0, nextOffset }])
    }
    await tidyAt(3n)
    const { once } = await ledgerOf(pool, {}, 'billing')
    for (const n of [1, 3, 5, 6, 7]) await once(n)
    expect(await effects()).toEqual([5, 7])
    await tidyAt(8n)
    expect(await ranges()).toEqual(['5-7'])
  })

  describeEachBroker('under a consumer', (target) => {
    async function pipeline(count) {
      const db = await database()
      const client = clientFor(target.brokers)
      const topic = await newTopic(client)
      const groupId = uniqueName('group')
      const producer = client.producer()
      const produce = (from, to) =>
        producer.sendMany(
          range(from, to).map((n) => ({ topic, key: `k${n % 20}`, value: `${n}`, timestampMs: start })),
        )
      const start = Date.now()
      await produce(0, count)
      const consume = (options) =>
        client.pushConsumer({
          ...{ groupId, topics: [topic], ordering: 'key', concurrency: 16, commitIntervalMs: 100 },
          ...{ delivery: 'exactly-once', ledger: postgresLedger(db.pool) },
          onRecord: ({ value }, { db }) => write(db, value),
          ...options,
        })
      const hasEffects = (expected) => eventually(async () => expect(await db.effects()).toEqual(expected))
      return { ...db, client, topic, groupId, produce, consume, hasEffects }
    }

    test('applies each record once through a seek and a recreated topic, and commits to the broker', async () => {
      const { client, topic, groupId, produce, consume, hasEffects, ranges } = await pipeline(500)
      const consumer = await consume()
      await hasEffects(range(0, 500))
      await consumer.seek({ topic, partition: 0 }, 0n)
      await eventually(() => expect(consumer.metrics().handlers.succeeded).toBe(1000))
      await eventually(async () => expect(await client.admin.lag([groupId])).toMatchObject([{ lag: 0n }]))
      await eventually(async () => expect(await ranges()).toEqual(['0-499']))
      await client.admin.deleteTopics([topic])
      await eventually(() => client.admin.createTopics([{ topic, partitions: 1 }]))
      await produce(500, 520)
      await hasEffects(range(0, 520))
    })

    test('applies a dead letter once, although it was written and replayed twice', async () => {
      const { client, topic, groupId, consume, hasEffects } = await pipeline(3)
      let broken = true
      const consumer = await consume({
        retry: { delaysMs: [], whenExhausted: 'dead-letter' },
        async onRecord({ value }, { db }) {
          await write(db, value)
          if (broken && `${value}` === '1') throw new Error('Bad')
        },
      })
      const letters = (count) =>
        eventually(async () => expect(await client.admin.listDeadLetters(groupId)).toHaveLength(count))
      const successes = (count) => eventually(() => expect(consumer.metrics().handlers.succeeded).toBe(count))
      await Promise.all([letters(1), successes(2)])
      await consumer.seek({ topic, partition: 0 }, 0n)
      await Promise.all([letters(2), successes(4)])
      broken = false
      expect(await client.admin.replayDeadLetters(groupId)).toBe(2)
      await successes(6)
      await consumer.seek({ topic, partition: 0 }, 0n)
      await successes(9)
      await hasEffects([0, 1, 2])
    })

    test('goes through a crash of the database with no dead letter', async () => {
      const { client, groupId, consume, hasEffects } = await pipeline(300)
      let crash = null
      await consume({
        retry: { delaysMs: [20, 100], whenExhausted: 'dead-letter' },
        async onRecord({ value }, { db }) {
          await write(db, value)
          if (`${value}` === '100') crash ??= postgres.stop()
          await crash
        },
      })
      await eventually(() => expect(crash).not.toBeNull())
      await crash.then(() => sleep(1000)).then(postgres.start)
      await hasEffects(range(0, 300))
      expect(await client.admin.listDeadLetters(groupId)).toEqual([])
    })
  })
})
