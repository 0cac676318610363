// Exactly once into a database: a record's effects are written in one transaction with a claim on that record.
import { type ConsumerRecord, type Logger, messageOf, type Position, type Timer } from '@tidemark/shared'
import type { Cluster } from '../../../cluster/cluster.ts'
import { logOf } from '../../api/record-access.ts'
import type { HandlerContext, PushConsumer } from '../push-consumer.ts'

/** Names one record for one group, however often and by whatever route it comes. */
export interface RecordClaim {
  readonly groupId: string
  readonly topic: string
  readonly partition: number
  /** Tells apart the records that a truncated or recreated log has had at one offset. */
  readonly log: string
  readonly offset: bigint
}

/** What a ledger is told when a consumer opens it. */
export interface LedgerContext {
  readonly groupId: string
  /** No call of the handler counts for longer than this. */
  readonly handlerTimeoutMs: number
  readonly logger: Logger
}

/** One consumer's use of a ledger. */
export interface OpenLedger<Db> {
  /**
   * Runs `work` in a transaction that also stores `claim`, unless a committed one has stored it. While another
   * transaction holds the same claim, it waits. It throws unless the claim is known to be committed.
   */
  once(claim: RecordClaim, work: (db: Db) => unknown, signal: AbortSignal): unknown
  /** Called every few seconds with the offsets that the broker has for this member's partitions. */
  tidy?(committed: readonly Position[]): unknown
  close?(): void
}

/** A database's record of which Kafka records have had their effects. `Db` is what the handler writes with. */
export interface Ledger<Db> {
  open(context: LedgerContext): OpenLedger<Db> | Promise<OpenLedger<Db>>
}

type Handler<Context> = (record: ConsumerRecord<unknown, unknown>, context: Context) => unknown

const TIDY_EVERY_MS = 2000

export function onceInLedger(
  ledger: OpenLedger<unknown>,
  groupId: string,
  handler: Handler<HandlerContext>,
): Handler<HandlerContext> {
  return (record, { attempt, signal }) => {
    const { topic, partition, offset, timestampMs } = record
    // A broker before Kafka 2.8 gives its topics no id.
    const log = logOf(record) ?? `at ${timestampMs}`
    const work = (db: unknown): unknown => handler(record, { attempt, signal, db } as HandlerContext)
    return ledger.once({ groupId, topic, partition, log, offset }, work, signal)
  }
}

/** Tidies the ledger until the consumer has closed, and then closes it. */
export function keepTidy(
  { clock, logger }: Cluster,
  ledger: OpenLedger<unknown>,
  consumer: PushConsumer,
  finished: Promise<void>,
): void {
  let timer: Timer | null
  let failing = false
  const tidy = async (): Promise<void> => {
    const committed = consumer
      .progress()
      .flatMap(({ topic, partition, committed }) =>
        committed === null ? [] : { topic, partition, nextOffset: committed },
      )
    try {
      await ledger.tidy?.(committed)
      failing = false
    } catch (error) {
      if (!failing)
        logger.warn({ err: error }, `The ledger grows, since it cannot be tidied: ${messageOf(error)}`)
      failing = true
    }
    timer &&= clock.setTimer(TIDY_EVERY_MS, tidy)
  }
  timer = clock.setTimer(TIDY_EVERY_MS, tidy)
  void finished.then(() => {
    timer?.cancel()
    timer = null
    ledger.close?.()
  })
}
