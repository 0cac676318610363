// Exactly once into a database, across a failure. The recipe itself is in sqlite-ledger.ts.
import sqlite from 'node-sqlite3-wasm'
import type { PushConsumer } from 'tidemark/client'
import { client, countdown, fresh, shutDown } from './brokers.ts'
import { sqliteLedger } from './sqlite-ledger.ts'

const db = new sqlite.Database(':memory:')
db.exec('CREATE TABLE balances (account TEXT PRIMARY KEY, amount INTEGER)')
const ledger = sqliteLedger(db)

const topic = fresh('deposits')
const groupId = fresh('ledger')
await client.admin.createTopics([{ topic }])
await client
  .producer()
  .sendMany([1, 2, 4, 8, 16].map((amount) => ({ topic, key: 'ann', value: `${amount}` })))
const deposits = countdown(5)
const deposit =
  'INSERT INTO balances VALUES (?, ?) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount'

function start(failAt: bigint | null): Promise<PushConsumer> {
  return client.pushConsumer({
    groupId,
    topics: [topic],
    delivery: 'exactly-once',
    ledger,
    ordering: 'key',
    retry: { delaysMs: [] },
    onRecord({ key, value, offset }, { db }) {
      db.run(deposit, [`${key}`, Number(`${value}`)])
      if (offset === failAt) throw new Error('The power fails in the middle of the transaction')
      deposits.tick()
    },
  })
}

const balance = (): unknown => db.get('SELECT amount FROM balances')?.amount
await (await start(3n)).closed.catch(() => console.log(`stopped with a balance of ${balance()}`))
const resumed = await start(null)
await deposits.done
await resumed.close()
console.log(`resumed to a balance of ${balance()}`)
await shutDown()
db.close()
