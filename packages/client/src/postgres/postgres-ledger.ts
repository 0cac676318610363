import type { Position } from '@tidemark/shared'
import type { Pool, PoolClient, QueryResult } from 'pg'
import type { Ledger, LedgerContext, OpenLedger, RecordClaim } from '../consumer/push/exactly-once/ledger.ts'
import { beginWith, COMMIT, CREATE, EXIST, FORGET, MERGE, TAKE_TURN } from './tables.ts'

const KEEP_MS = 30 * 24 * 3_600_000
/** Looking for old ranges reads all of a group's, so it is not done at every tidying. */
const FORGET_EVERY = 100
const TIDY_IDLE_MS = 10_000

/** The options of `postgresLedger`. */
export interface PostgresLedgerOptions {
  /** How long a committed record is remembered, against a seek or a replayed dead letter. Default 30 days. */
  keepMs?: number
}

/** A ledger in PostgreSQL. The handler gets a connection of `pool` as `db`, with a transaction open. */
export function postgresLedger(
  pool: Pool,
  { keepMs = KEEP_MS }: PostgresLedgerOptions = {},
): Ledger<PoolClient> {
  if (typeof pool?.totalCount !== 'number')
    throw new TypeError(
      'postgresLedger takes a pg.Pool, since each call of the handler needs a connection of its own',
    )
  if (!Number.isSafeInteger(keepMs) || keepMs < 0)
    throw new TypeError('postgresLedger: option "keepMs" must be a whole number from 0')
  return {
    async open(context) {
      const { rows } = await pool.query<{ exist: boolean }>(EXIST)
      if (!rows[0]?.exist) await pool.query(CREATE)
      return new PostgresLedger(pool, context, keepMs)
    },
  }
}

class PostgresLedger implements OpenLedger<PoolClient> {
  readonly #pool: Pool
  readonly #context: LedgerContext
  readonly #keepMs: number
  #tidyings = 0

  constructor(pool: Pool, context: LedgerContext, keepMs: number) {
    this.#pool = pool
    this.#context = context
    this.#keepMs = keepMs
    pool.on('error', this.#disconnected)
  }

  once(claim: RecordClaim, work: (db: PoolClient) => unknown, signal: AbortSignal): Promise<void> {
    return this.#transaction(signal, async (db) => {
      const begin = beginWith(claim, this.#context.handlerTimeoutMs, (text) => db.escapeLiteral(text))
      const [, , claimed, ranges] = (await db.query(begin)) as unknown as QueryResult<{ covered: boolean }>[]
      if (claimed?.rowCount !== 1 || ranges?.rows[0]?.covered) return false
      await work(db)
      return true
    })
  }

  tidy(committed: readonly Position[]): Promise<void> {
    const { groupId } = this.#context
    return this.#transaction(undefined, async (db) => {
      await db.query(
        `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ${TIDY_IDLE_MS}`,
      )
      const { rows } = await db.query<{ mine: boolean }>(TAKE_TURN, [groupId])
      if (!rows[0]?.mine) return false
      await db.query(MERGE, [groupId])
      if (committed.length === 0 || this.#tidyings++ % FORGET_EVERY > 0) return true
      const columns = (['topic', 'partition', 'nextOffset'] as const).map((name) =>
        committed.map((each) => `${each[name]}`),
      )
      await db.query(FORGET, [groupId, ...columns, this.#keepMs])
      return true
    })
  }

  close(): void {
    this.#pool.off('error', this.#disconnected)
  }

  /** Unheard, a connection that the server closes would end the process. */
  readonly #disconnected = (error: Error): void =>
    this.#context.logger.info({ err: error }, `A connection to PostgreSQL has ended: ${error.message}`)

  /** `body` begins the transaction, and says whether to commit it. An abort cuts the connection, which frees its locks. */
  async #transaction(
    signal: AbortSignal | undefined,
    body: (db: PoolClient) => Promise<boolean>,
  ): Promise<void> {
    const db = await this.#pool.connect()
    let released = false
    const release = (broken: boolean): void => {
      if (released) return
      released = true
      db.release(broken)
      if (!broken) db.off('error', this.#disconnected)
    }
    const cut = (): void => release(true)
    db.on('error', this.#disconnected)
    signal?.addEventListener('abort', cut)
    try {
      signal?.throwIfAborted()
      await db.query((await body(db)) ? COMMIT : 'ROLLBACK')
    } catch (error) {
      if (!released) await db.query('ROLLBACK').catch(cut)
      throw error
    } finally {
      signal?.removeEventListener('abort', cut)
      release(false)
    }
  }
}
