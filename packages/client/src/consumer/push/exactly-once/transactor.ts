import {
  type Compression,
  type ErrorCode,
  type KafkaError,
  type Position,
  randomKafkaUuid,
} from '@tidemark/shared'
import { asKafkaError } from '../../../cluster/broker-error.ts'
import type { Cluster } from '../../../cluster/cluster.ts'
import type { WireRecord } from '../../../producer/producer-record.ts'
import {
  createTransactionalProducer,
  type TransactionalProducer,
} from '../../../transaction/transactional-producer.ts'
import type { GroupMetadata } from '../../api/consumer.ts'
import type { TransactionOptions } from './options.ts'

const TRANSACTION_TIMEOUT_MS = 10_000

/** The broker will say the same to these records however often it is asked. */
const REFUSALS: ReadonlySet<string> = new Set<keyof typeof ErrorCode | 'INVALID_ARGUMENT'>([
  'MESSAGE_TOO_LARGE',
  'RECORD_LIST_TOO_LARGE',
  'INVALID_RECORD',
  'INVALID_TIMESTAMP',
  'INVALID_TOPIC_EXCEPTION',
  'INVALID_ARGUMENT',
  'TOPIC_AUTHORIZATION_FAILED',
  'UNKNOWN_TOPIC_OR_PARTITION',
])

export interface TransactionFailure {
  readonly error: KafkaError
  /** Whether one of the records is to blame. */
  readonly refused: boolean
}

/**
 * Runs one member's transactions, and replaces its producer when that is fenced. The group fences a former owner's
 * offsets, and with them its transaction (KIP-447), so the id only has to differ from every other member's.
 */
export class Transactor {
  readonly #cluster: Cluster
  readonly #options: TransactionOptions<never, never>
  readonly #id: string
  #current: { producer: TransactionalProducer; compression: Compression | undefined } | null = null

  constructor(cluster: Cluster, options: TransactionOptions<never, never>, instanceId: string | undefined) {
    this.#cluster = cluster
    this.#options = options
    this.#id = `${options.transactionalId}-${instanceId ?? randomKafkaUuid(cluster.runtime.random)}`
  }

  /** Finds out now whether the cluster allows this consumer's transactions. */
  init(signal: AbortSignal | undefined): Promise<void> {
    return this.#producer(undefined).init({ signal })
  }

  /** Resolves to null if the transaction committed. `compression` overrides the producer's. */
  async run(
    records: readonly WireRecord[],
    positions: readonly Position[],
    group: () => GroupMetadata,
    compression: Compression | undefined,
  ): Promise<TransactionFailure | null> {
    let refusal: KafkaError | undefined
    const noteRefusal = (error: KafkaError): void => {
      if (REFUSALS.has(error.code)) refusal ??= error
    }
    try {
      if (this.#current?.compression !== (compression ?? this.#options.producer?.compression))
        await this.close()
      await this.#producer(compression).transaction((transaction) => {
        const owner = group()
        for (const record of records) transaction.send(record).catch(noteRefusal)
        void transaction.sendOffsets(owner, positions)
      })
      return null
    } catch (thrown) {
      const error = asKafkaError(thrown)
      if (error.code === 'PRODUCER_FENCED') await this.close()
      return { error: refusal ?? error, refused: refusal !== undefined }
    }
  }

  async close(): Promise<void> {
    const current = this.#current
    this.#current = null
    await current?.producer.close().catch(() => undefined)
  }

  #producer(chosen: Compression | undefined): TransactionalProducer {
    const { transactionTimeoutMs = TRANSACTION_TIMEOUT_MS, producer: options = {} } = this.#options
    const { partitioner, autoCreateTopics } = options
    const compression = chosen ?? options.compression
    this.#current ??= {
      compression,
      producer: createTransactionalProducer(this.#cluster, {
        ...{ transactionalId: this.#id, transactionTimeoutMs, compression, partitioner, autoCreateTopics },
        // The consumer's limits bound the outputs in hand.
        maxBufferedBytes: Number.MAX_SAFE_INTEGER,
        closeTimeoutMs: 1000,
      }),
    }
    return this.#current.producer
  }
}
