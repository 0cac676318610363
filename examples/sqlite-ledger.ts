// Exactly once into a database. Each result is written in one transaction with a row that names its record, so
// a record that comes again changes nothing, in whatever order it comes and whichever member handles it.
import type { Database } from 'node-sqlite3-wasm'
import { type ConsumerRecord, type OffsetStore, type Position, positionAfter } from 'tidemark/client'

/** A record can come again for as long as its topic or a dead-letter topic keeps it. This must be longer. */
const KEEP_MS = 30 * 24 * 3_600_000

export function createLedger(db: Database): void {
  db.exec(`
    CREATE TABLE IF NOT EXISTS positions (reader TEXT, topic TEXT, part INTEGER,
      next_offset INTEGER, leader_epoch INTEGER, topic_id TEXT, metadata TEXT, PRIMARY KEY (reader, topic, part));
    CREATE TABLE IF NOT EXISTS applied (reader TEXT, topic TEXT, part INTEGER, record_offset INTEGER,
      timestamp_ms INTEGER, log TEXT, at_ms INTEGER, PRIMARY KEY (reader, topic, part, record_offset, timestamp_ms));
    CREATE INDEX IF NOT EXISTS applied_by_age ON applied (reader, topic, part, at_ms)`)
}

/** Runs `write` in a transaction, unless one has already been committed for this group and record. */
export function applyOnce(db: Database, groupId: string, record: ConsumerRecord, write: () => void): void {
  // A truncated or recreated log uses its offsets again, under another leader epoch or topic id.
  // A replayed dead letter has neither, and is known by its place and its timestamp.
  const { topicId, leaderEpoch } = positionAfter(record)
  const log = topicId === undefined ? null : `${topicId}/${leaderEpoch}`
  const note = `INSERT INTO applied VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET log = excluded.log, at_ms = excluded.at_ms WHERE log <> excluded.log`
  const { topic, partition, offset, timestampMs } = record
  db.exec('BEGIN IMMEDIATE')
  try {
    if (db.run(note, [groupId, topic, partition, offset, timestampMs, log, Date.now()]).changes > 0) write()
    db.exec('COMMIT')
  } catch (error) {
    db.exec('ROLLBACK')
    throw error
  }
}

/** Positions lie beside the results, so a database that is restored from a backup resumes where it stood. */
export function ledgerStore(db: Database): OffsetStore {
  const select = `SELECT topic, part AS partition, next_offset AS nextOffset, leader_epoch AS leaderEpoch,
    topic_id AS topicId, metadata FROM positions WHERE reader = ? AND topic = ? AND part = ?`
  const replace = 'REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?, ?)'
  // The plus sign makes SQLite search by age, and not through every row below the offset.
  const prune =
    'DELETE FROM applied WHERE reader = ? AND topic = ? AND part = ? AND at_ms < ? AND +record_offset < ?'
  return {
    open: ({ groupId }) => ({
      load: (partitions) =>
        partitions
          .flatMap(({ topic, partition }) => db.all(select, [groupId, topic, partition]))
          .map((row) => ({ ...row, nextOffset: BigInt(row.nextOffset as number | bigint) }) as Position),
      save(positions) {
        for (const { topic, partition, nextOffset, ...rest } of positions) {
          const { leaderEpoch = null, topicId = null, metadata = null } = rest
          db.run(replace, [groupId, topic, partition, nextOffset, leaderEpoch, topicId, metadata])
          db.run(prune, [groupId, topic, partition, Date.now() - KEEP_MS, nextOffset])
        }
      },
    }),
  }
}
