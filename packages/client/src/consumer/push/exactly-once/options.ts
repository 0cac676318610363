import { type Bytes, type ConsumerRecord, nonEmptyText, optionalInteger } from '@tidemark/shared'
import * as v from 'valibot'
import { commonProducerSchema, type ProducerOptions } from '../../../producer/producer-options.ts'
import type { ProducerRecord } from '../../../producer/producer-record.ts'
import { type ConsumerOptions, joinsGroup } from '../../api/consumer-options.ts'
import type { HandlerContext } from '../push-consumer.ts'

const PRODUCER_OPTIONS = ['key', 'value', 'compression', 'partitioner', 'autoCreateTopics'] as const

/** What a handler has beside its usual context when delivery is exactly once. */
export interface OutputContext<K = Bytes, V = Bytes> {
  /** Adds a record to this call's outputs. They are written if the call succeeds, in one transaction with its offset. */
  readonly send: (record: ProducerRecord<K, V>) => void
}

/** The options that a push consumer has when its delivery is exactly once. */
export interface TransactionOptions<OutputK = Bytes, OutputV = Bytes> {
  /** The start of the transactional ids that the group's members use. They may all be given the same. */
  transactionalId: string
  /** How long a member that has died can keep others waiting for its open transaction. Default 10000. */
  transactionTimeoutMs?: number
  /** How outputs are written. */
  producer?: Pick<ProducerOptions<OutputK, OutputV>, (typeof PRODUCER_OPTIONS)[number]>
}

/** The handlers of a push consumer whose delivery is exactly once. */
export interface OutputHandlers<K, V, OutputK, OutputV> {
  onRecord?(
    record: ConsumerRecord<K | null, V | null>,
    context: HandlerContext & OutputContext<OutputK, OutputV>,
  ): unknown
  onBatch?(
    records: ConsumerRecord<K | null, V | null>[],
    context: HandlerContext & OutputContext<OutputK, OutputV>,
  ): unknown
}

export const transactionEntries: v.ObjectEntries = {
  transactionalId: v.optional(v.pipe(nonEmptyText, v.maxBytes(1000))),
  transactionTimeoutMs: optionalInteger(1),
  producer: v.optional(
    v.strictObject(
      Object.fromEntries(
        PRODUCER_OPTIONS.map((name) => [name, commonProducerSchema[name] as v.GenericSchema]),
      ),
    ),
  ),
}

type Given = ConsumerOptions<unknown, unknown> &
  Partial<TransactionOptions<never, never>> & {
    delivery?: string
    deduplicate?: unknown
    ledger?: unknown
    onRecord?: unknown
  }

export function exactlyOnceConflict(options: Given): string | null {
  const idle = Object.keys(transactionEntries).find((name) => options[name as keyof Given] !== undefined)
  if (options.delivery !== 'exactly-once') {
    const name = options.ledger === undefined ? idle : 'ledger'
    return name === undefined ? null : `option "${name}" needs delivery: 'exactly-once'`
  }
  if (options.ledger !== undefined) {
    if (idle !== undefined)
      return `option "${idle}" cannot go with "ledger": no transaction spans Kafka and a database`
    return options.onRecord !== undefined
      ? null
      : 'option "ledger" gives one record at a time a transaction on this thread, so it needs "onRecord"'
  }
  const refusals: [boolean, string][] = [
    [
      options.transactionalId === undefined,
      'needs option "transactionalId" for results in Kafka, or "ledger" for results in a database',
    ],
    [
      !joinsGroup(options),
      `needs a group to fence a former owner, so it cannot go with mode 'broadcast' or option "partitions"`,
    ],
    [options.autoCommit !== undefined, 'commits in its own transactions, so leave out option "autoCommit"'],
    [options.offsetStore !== undefined, 'commits to the broker, so leave out option "offsetStore"'],
    [
      options.isolation === 'read_uncommitted',
      `would handle aborted records with isolation 'read_uncommitted'`,
    ],
    [
      options.deduplicate !== undefined,
      'cannot go with option "deduplicate", which would drop a record whose transaction aborted',
    ],
  ]
  const [, problem] = refusals.find(([applies]) => applies) ?? []
  return problem === undefined ? null : `delivery 'exactly-once' ${problem}`
}
