// Exactly once into a database: a result and its offset are written in one transaction.

import sqlite from 'node-sqlite3-wasm'
import type { OffsetStore, PushConsumer } from 'tidemark/client'
import { client, countdown, fresh, shutDown } from './brokers.ts'

const db = new sqlite.Database(':memory:')
db.exec(`
  CREATE TABLE balances (account TEXT PRIMARY KEY, amount INTEGER);
  CREATE TABLE offsets (topic TEXT, part INTEGER, next_offset INTEGER, PRIMARY KEY (topic, part))`)

/** False if the stored offset is already there or beyond, as when another owner was quicker. */
function advance(topic: string, partition: number, nextOffset: bigint): boolean {
  const sql = `INSERT INTO offsets VALUES (?, ?, ?) ON CONFLICT DO UPDATE
    SET next_offset = excluded.next_offset WHERE next_offset < excluded.next_offset`
  return db.run(sql, [topic, partition, nextOffset]).changes > 0
}

const offsetStore: OffsetStore = {
  open: () => ({
    load: (partitions) =>
      partitions.flatMap(({ topic, partition }) => {
        const row = db.get('SELECT next_offset FROM offsets WHERE topic = ? AND part = ?', [topic, partition])
        return row === null
          ? []
          : [{ topic, partition, nextOffset: BigInt(row.next_offset as number | bigint) }]
      }),
    // The handler has stored nearly everything already. This table never goes back, so a seek repeats nothing.
    save(positions) {
      for (const { topic, partition, nextOffset } of positions) advance(topic, partition, nextOffset)
    },
  }),
}

const topic = fresh('deposits')
await client.admin.createTopics([{ topic }])
await client
  .producer()
  .sendMany([1, 2, 4, 8, 16].map((amount) => ({ topic, key: 'ann', value: `${amount}` })))
const deposits = countdown(5)

function start(failAt: bigint | null): Promise<PushConsumer> {
  return client.pushConsumer({
    groupId: fresh('ledger'),
    topics: [topic],
    offsetStore,
    autoCommit: false,
    retry: { delaysMs: [] },
    onRecord({ partition, offset, key, value }) {
      db.exec('BEGIN')
      try {
        if (advance(topic, partition, offset + 1n)) {
          const sql =
            'INSERT INTO balances VALUES (?, ?) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount'
          db.run(sql, [`${key}`, Number(`${value}`)])
        }
        if (offset === failAt) throw new Error('The power fails in the middle of a transaction')
        db.exec('COMMIT')
      } catch (error) {
        db.exec('ROLLBACK')
        throw error
      }
      deposits.tick()
    },
  })
}

const balance = (): unknown => db.get('SELECT amount FROM balances')?.amount
await (await start(3n)).closed.catch(() => console.log(`stopped with a balance of ${balance()}`))
await start(null)
await deposits.done
console.log(`resumed to a balance of ${balance()}`)
await shutDown()
db.close()
