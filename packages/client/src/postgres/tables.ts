// The ledger's two tables. A claim is a row of `claims`, whose key makes a second claim on the record wait. Tidying
// moves committed claims into `ranges`, where a run of neighbours takes one row.
import type { RecordClaim } from '../consumer/push/exactly-once/ledger.ts'

const CLAIMS = 'tidemark_claims_v1'
const RANGES = 'tidemark_ranges_v1'
const PLACE = 'group_id, topic, partition, log'
const PLACE_COLUMNS = 'group_id text, topic text, partition integer, log text'

export const EXIST = `SELECT to_regclass('${CLAIMS}') IS NOT NULL AND to_regclass('${RANGES}') IS NOT NULL AS exist`

/** Two that create a table at once can both fail, even with IF NOT EXISTS. */
export const CREATE: string = `
  SELECT pg_advisory_xact_lock(hashtext('${CLAIMS}'));
  CREATE TABLE IF NOT EXISTS ${CLAIMS} (${PLACE_COLUMNS}, record_offset bigint, PRIMARY KEY (${PLACE}, record_offset));
  CREATE TABLE IF NOT EXISTS ${RANGES} (${PLACE_COLUMNS}, first_offset bigint NOT NULL, last_offset bigint,
    changed_at timestamptz NOT NULL, PRIMARY KEY (${PLACE}, last_offset))`

/**
 * Begins a transaction and claims the record, in one round trip, which rules out parameters. The range is looked
 * for second, under a snapshot of its own, so that a claim which tidying moves meanwhile is seen in one of the two.
 */
export function beginWith(claim: RecordClaim, idleMs: number, quote: (text: string) => string): string {
  const place = `${quote(claim.groupId)}, ${quote(claim.topic)}, ${Number(claim.partition)}, ${quote(claim.log)}`
  const offset = BigInt(claim.offset)
  return `BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = ${Math.min(idleMs, 2 ** 31 - 1)};
    INSERT INTO ${CLAIMS} VALUES (${place}, ${offset}) ON CONFLICT DO NOTHING;
    SELECT first_offset <= ${offset} AS covered FROM ${RANGES}
      WHERE (${PLACE}) = (${place}) AND last_offset >= ${offset} ORDER BY last_offset LIMIT 1`
}

/** A bare COMMIT passes for a success when the transaction has failed or been ended. A savepoint does not. */
export const COMMIT = 'SAVEPOINT tidemark; COMMIT'

export const TAKE_TURN = `SELECT pg_try_advisory_xact_lock(hashtext('${RANGES}'), hashtext($1)) AS mine`

/** Joins the group's claims with each other, and with the ranges that they may touch. */
export const MERGE: string = `
  WITH claimed AS (DELETE FROM ${CLAIMS} WHERE group_id = $1 RETURNING *),
  near AS (
    DELETE FROM ${RANGES} r
    USING (SELECT ${PLACE}, min(record_offset) AS lowest FROM claimed GROUP BY ${PLACE}) c
    WHERE (r.group_id, r.topic, r.partition, r.log) = (c.group_id, c.topic, c.partition, c.log)
      AND r.last_offset >= c.lowest - 1
    RETURNING r.*),
  pieces AS (
    SELECT ${PLACE}, record_offset AS first_offset, record_offset AS last_offset, now() AS changed_at FROM claimed
    UNION ALL SELECT * FROM near),
  runs AS (
    SELECT *, last_offset - sum(last_offset - first_offset + 1) OVER (PARTITION BY ${PLACE} ORDER BY last_offset) AS run
    FROM pieces)
  INSERT INTO ${RANGES}
  SELECT ${PLACE}, min(first_offset), max(last_offset), max(changed_at) FROM runs GROUP BY ${PLACE}, run`

/** A record at or above the committed offset comes again by itself, however old its claim. */
export const FORGET: string = `
  DELETE FROM ${RANGES} r USING unnest($2::text[], $3::integer[], $4::bigint[]) AS c (topic, partition, next_offset)
  WHERE (r.group_id, r.topic, r.partition) = ($1, c.topic, c.partition)
    AND r.last_offset < c.next_offset AND r.changed_at < now() - $5 * interval '1 millisecond'`
