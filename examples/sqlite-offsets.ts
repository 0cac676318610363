// Exactly once into a database, across a failure. The recipe itself is in sqlite-ledger.ts.
import sqlite from 'node-sqlite3-wasm'
import type { PushConsumer } from 'tidemark/client'
import { client, countdown, fresh, shutDown } from './brokers.ts'
import { applyOnce, createLedger, ledgerStore } from './sqlite-ledger.ts'

const db = new sqlite.Database(':memory:')
db.exec('CREATE TABLE balances (account TEXT PRIMARY KEY, amount INTEGER)')
createLedger(db)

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
    offsetStore: ledgerStore(db),
    ordering: 'key',
    retry: { delaysMs: [] },
    onRecord(record) {
      applyOnce(db, groupId, record, () => {
        db.run(deposit, [`${record.key}`, Number(`${record.value}`)])
        deposits.tick()
      })
      if (record.offset === failAt) throw new Error('The power fails before the position is saved')
    },
  })
}

const balance = (): unknown => db.get('SELECT amount FROM balances')?.amount
await (await start(2n)).closed.catch(() => console.log(`stopped with a balance of ${balance()}`))
await start(null)
await deposits.done
console.log(`resumed to a balance of ${balance()}`)
await shutDown()
db.close()
