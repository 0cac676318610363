// A ledger in SQLite, for delivery 'exactly-once'. Each result is written in one transaction with a row that names its
// record, so a record that comes again changes nothing.
import type { Database } from 'node-sqlite3-wasm'
import type { Ledger, RecordClaim } from 'tidemark/client'

/** A record can come again for as long as its topic or a dead-letter topic keeps it. This must be longer. */
const KEEP_MS = 30 * 24 * 3_600_000

export function sqliteLedger(db: Database): Ledger<Database> {
  db.exec(`
    CREATE TABLE IF NOT EXISTS claims (group_id TEXT, topic TEXT, part INTEGER, log TEXT, record_offset INTEGER,
      at_ms INTEGER, PRIMARY KEY (group_id, topic, part, log, record_offset));
    CREATE INDEX IF NOT EXISTS claims_by_age ON claims (group_id, topic, part, at_ms)`)

  // A connection has one transaction at a time.
  let last: Promise<unknown> = Promise.resolve()
  function inTurn(work: () => unknown): Promise<unknown> {
    last = last.then(work, work)
    return last
  }

  async function apply(claim: RecordClaim, work: (db: Database) => unknown): Promise<void> {
    const row = [claim.groupId, claim.topic, claim.partition, claim.log, claim.offset, Date.now()]
    db.exec('BEGIN IMMEDIATE')
    try {
      if (db.run('INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?, ?)', row).changes > 0) await work(db)
      db.exec('COMMIT')
    } catch (error) {
      if (db.inTransaction) db.exec('ROLLBACK')
      throw error
    }
  }

  const forget =
    'DELETE FROM claims WHERE group_id = ? AND topic = ? AND part = ? AND at_ms < ? AND record_offset < ?'
  return {
    open: ({ groupId }) => ({
      once: (claim, work) => inTurn(() => apply(claim, work)),
      tidy: (committed) =>
        inTurn(() => {
          for (const { topic, partition, nextOffset } of committed)
            db.run(forget, [groupId, topic, partition, Date.now() - KEEP_MS, nextOffset])
        }),
    }),
  }
}
