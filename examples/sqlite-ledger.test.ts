import sqlite from 'node-sqlite3-wasm'
import { expect, onTestFinished, test } from 'vitest'
import { inWorld, orders } from '../packages/client/src/consumer/push/testing/world.ts'
import { range } from '../packages/shared/src/testing/numbers.ts'
import { sqliteLedger } from './sqlite-ledger.ts'

const named = (prefix, count) => range(0, count).map((n) => `${prefix}${n}`)

function ledger({ cluster, consume, until, sleep }) {
  const db = new sqlite.Database(':memory:')
  onTestFinished(() => db.close())
  const options = { delivery: 'exactly-once', ledger: sqliteLedger(db) }
  db.exec('CREATE TABLE results (value TEXT)')
  const apply = (record) => db.run('INSERT INTO results VALUES (?)', [`${record.value}`])
  const results = () => db.all('SELECT value FROM results').map(({ value }) => value)
  return {
    db,
    apply,
    start: (more) => consume({ ...options, onRecord: apply, ...more }),
    append: (values) =>
      cluster.append(
        'orders',
        values.map((value) => ({ key: value, value, timestampMs: 1000 })),
        { recordsPerBatch: 1 },
      ),
    async expectResults(expected) {
      await until(() => expect(results().length).toBeGreaterThanOrEqual(expected.length))
      await sleep(20_000)
      expect(results().sort()).toEqual(expected.toSorted())
    },
  }
}

test.each(['partition', 'key', 'none'])(
  'applies each record once with ordering %s, also when all come again',
  inWorld(async (world, ordering) => {
    const { start, apply, append, expectResults } = ledger(world)
    await append(named('a', 20))
    const onRecord = (record) => world.sleep(Number(record.offset % 3n)).then(() => apply(record))
    const consumer = await start({ ordering, onRecord })
    await expectResults(named('a', 20))
    await consumer.seek(orders, 0n)
    await world.until(() => expect(consumer.metrics().handlers.succeeded).toBe(40))
    await expectResults(named('a', 20))
  }),
)

const replacements = {
  truncation: (cluster) => cluster.moveLeader('orders', 0, 1, { truncateTo: 4n }),
  recreation: (cluster) => cluster.deleteTopic('orders').then(() => cluster.createTopic('orders', 1)),
}

test.each(Object.keys(replacements).flatMap((event) => [true, false].map((running) => ({ event, running }))))(
  'applies the records that follow a $event (running: $running)',
  inWorld(async (world, { event, running }) => {
    const { start, append, expectResults } = ledger(world)
    await append(named('old', 10))
    const first = await start()
    await expectResults(named('old', 10))
    if (!running) await first.close()
    await replacements[event](world.cluster)
    await append(named('new', 15))
    if (!running) await start()
    await expectResults([...named('old', 10), ...named('new', 15)])
  }),
)

test(
  'applies a replayed dead letter, and no more when the record itself comes again',
  inWorld(async (world) => {
    const { start, apply, append, expectResults } = ledger(world)
    await append(named('a', 3))
    let broken = true
    const onRecord = (record) => {
      apply(record)
      if (broken && record.offset === 1n) throw new Error('boom')
    }
    const consumer = await start({ onRecord, retry: { delaysMs: [], whenExhausted: 'dead-letter' } })
    await expectResults(['a0', 'a2'])
    broken = false
    expect(await world.client.admin.replayDeadLetters('billing')).toBe(1)
    await expectResults(named('a', 3))
    await consumer.seek(orders, 0n)
    await expectResults(named('a', 3))
  }),
)

test(
  'forgets only records that are both old and committed',
  inWorld(async (world) => {
    const { db, start, append, expectResults } = ledger(world)
    await append(named('a', 4))
    await start()
    await expectResults(named('a', 4))
    db.run('UPDATE claims SET at_ms = 0 WHERE record_offset <> 1')
    await sqliteLedger(db)
      .open({ groupId: 'billing' })
      .tidy([{ ...orders, nextOffset: 3n }])
    expect(db.all('SELECT record_offset AS kept FROM claims ORDER BY 1')).toEqual([{ kept: 1 }, { kept: 3 }])
  }),
)
