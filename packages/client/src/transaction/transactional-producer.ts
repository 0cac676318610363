import {
  abortedError,
  type Bytes,
  checkOptions,
  invalidArgument,
  KafkaError,
  nonEmptyText,
  optionalInteger,
  setDeadline,
} from '@tidemark/shared'
import * as v from 'valibot'
import { type Caller, currentCaller } from '../async/caller-scope.ts'
import { type CallOptions, follow } from '../async/signals.ts'
import { asKafkaError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { OffsetCarrier, TransactionalReader } from '../consumer/commit/offset-carrier.ts'
import { closedError } from '../network/connection-pool.ts'
import { Intake } from '../producer/intake.ts'
import type { ProducerMetrics } from '../producer/ledger.ts'
import { commonProducerSchema, type ProducerOptions, producerSettings } from '../producer/producer-options.ts'
import type { ProducerRecord } from '../producer/producer-record.ts'
import { Sender } from '../producer/sender.ts'
import { OpenTransaction, type Transaction, type TransactionHost } from './transaction.ts'
import { TransactionCoordinator } from './transaction-coordinator.ts'
import { TransactionSession } from './transaction-session.ts'
import { Turns } from './turns.ts'

/** The options of `client.transactionalProducer`. */
export interface TransactionalProducerOptions<K = Bytes, V = Bytes>
  extends Omit<ProducerOptions<K, V>, 'acks' | 'idempotent'> {
  /** Names this producer across restarts. A new producer with the same id fences the old one. */
  transactionalId: string
  /** The broker aborts a transaction that is open for longer. Default 60000. */
  transactionTimeoutMs?: number
}

/** Writes to several partitions, and commits offsets, atomically. Its transactions run one at a time, in call order. */
export interface TransactionalProducer<K = Bytes, V = Bytes, R = ProducerRecord<K, V>>
  extends AsyncDisposable {
  /** Commits when `work` returns, and gives its result. If `work` throws, aborts and throws the same. */
  transaction<T>(
    work: (transaction: Transaction<K, V, R>) => T | Promise<T>,
    options?: CallOptions,
  ): Promise<T>
  /** Opens a transaction that you commit or abort yourself. */
  begin(options?: CallOptions): Promise<Transaction<K, V, R>>
  /** Takes the id now, not at the first transaction. That fences its last user and aborts what that one left open. */
  init(options?: CallOptions): Promise<void>
  metrics(): ProducerMetrics
  /** Lets a commit finish, aborts a transaction that is still open, and closes. It rejects if that commit fails. */
  close(): Promise<void>
}

const schema = v.strictObject({
  ...commonProducerSchema,
  transactionalId: v.pipe(nonEmptyText, v.maxBytes(0x7fff)),
  transactionTimeoutMs: optionalInteger(1),
})

/** After any of these the producer's epoch is not the coordinator's, and taking a new one could fence its successor. */
const FENCED = new Set(['PRODUCER_FENCED', 'INVALID_PRODUCER_EPOCH', 'INVALID_PRODUCER_ID_MAPPING'])

/** An abort that `close` gives up on loses nothing: the broker ends the transaction at its time-out. */
const ABORT_ON_CLOSE_MS = 3000

function whyFenced(error: KafkaError): string {
  if (error.code === 'INVALID_PRODUCER_ID_MAPPING')
    return 'the broker has forgotten it, as it does when a transactional id goes unused for its transactional.id.expiration.ms'
  if (error.cause instanceof KafkaError) return whyFenced(error.cause)
  return 'a newer one has taken its transactional id, or its transaction outlived "transactionTimeoutMs"'
}

class Transactor<K, V> implements TransactionalProducer<K, V> {
  readonly #cluster: Cluster
  readonly #coordinator: TransactionCoordinator
  readonly #host: TransactionHost
  readonly #turns: Turns
  readonly #closeTimeoutMs: number | undefined
  readonly #unregister: () => void
  /** The consumers whose offsets it has carried. They repeat their records when a transaction comes to nothing. */
  readonly #readers = new Set<TransactionalReader>()
  readonly #carrier = {
    hasAborted: false as boolean,
    settle: () => this.init().catch(() => undefined),
  } satisfies OffsetCarrier
  #current: OpenTransaction<K, V> | undefined
  /** The push handler that began the current transaction. */
  #caller: Caller | null = null
  #closing: Promise<void> | undefined

  constructor(cluster: Cluster, options: TransactionalProducerOptions<K, V>) {
    const { transactionalId, transactionTimeoutMs = 60_000 } = options
    const settings = producerSettings('transactionalProducer', cluster.settings, options)
    this.#cluster = cluster
    this.#coordinator = new TransactionCoordinator(cluster, transactionalId)
    this.#turns = new Turns(cluster.clock, transactionTimeoutMs)
    this.#closeTimeoutMs = settings.closeTimeoutMs
    const session = new TransactionSession(this.#coordinator, transactionalId, transactionTimeoutMs)
    const sender = new Sender(cluster, settings, session)
    const intake = new Intake(cluster, sender, settings.maxBufferedBytes, options)
    this.#host = {
      session,
      sender,
      intake,
      judge: (error) => this.#judge(error),
      enlist: (reader) => {
        for (const known of this.#readers) if (known.closing.aborted) this.#readers.delete(known)
        this.#readers.add(reader)
        return reader.enlist(this.#carrier, sender.signal)
      },
      release: (error) => {
        if (error !== null) this.#cameToNothing(this.#caller, error)
        this.#caller = null
        this.#turns.release()
      },
    }
    this.#unregister = cluster.register('producer', () => this.close())
  }

  async transaction<T>(
    work: (transaction: Transaction<K, V>) => T | Promise<T>,
    options?: CallOptions,
  ): Promise<T> {
    if (typeof work !== 'function')
      throw invalidArgument('transaction() takes a function; begin() opens a transaction without one')
    const transaction = await this.begin(options)
    let result: T
    try {
      result = await work(transaction)
      if (options?.signal?.aborted) throw abortedError(options.signal)
    } catch (error) {
      await transaction
        .abort()
        .catch((problem: KafkaError) => this.#cluster.logger.warn({ code: problem.code }, problem.message))
      throw error
    }
    // The work may have ended the transaction itself, but `close` ending it is a failure.
    if (transaction.isOpen || this.#closing !== undefined) await transaction.commit(options)
    else await transaction.ended
    return result
  }

  async begin(options?: CallOptions): Promise<OpenTransaction<K, V>> {
    const caller = currentCaller()
    await this.#takeTurn(options?.signal).catch((error: unknown) => {
      this.#cameToNothing(caller, asKafkaError(error))
      throw error
    })
    this.#caller = caller
    this.#current = new OpenTransaction(this.#host)
    return this.#current
  }

  async init(options?: CallOptions): Promise<void> {
    await this.#takeTurn(options?.signal)
    this.#turns.release()
  }

  metrics(): ProducerMetrics {
    return this.#host.sender.ledger.metrics()
  }

  close(): Promise<void> {
    this.#closing ??= this.#close().finally(() => {
      this.#closing = Promise.resolve()
    })
    return this.#closing
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  async #takeTurn(signal: AbortSignal | undefined): Promise<void> {
    const { session, sender } = this.#host
    this.#checkUsable()
    await this.#turns.take(signal)
    const stop = new AbortController()
    const unlink = follow(stop, signal, sender.signal)
    try {
      await session.prepare(stop.signal)
      this.#checkUsable()
    } catch (error) {
      this.#turns.release()
      throw sender.signal.reason ?? this.#judge(error)
    } finally {
      unlink()
    }
  }

  #cameToNothing(caller: Caller | null, error: KafkaError): void {
    if (caller !== null) caller.abortedBy = error
    this.#carrier.hasAborted = true
    for (const reader of this.#readers) reader.aborted()
  }

  #checkUsable(): void {
    const { signal } = this.#host.sender
    if (signal.aborted) throw signal.reason
    if (this.#closing !== undefined) throw closedError('producer')
  }

  #judge(thrown: unknown): KafkaError {
    const error = asKafkaError(thrown)
    if (!FENCED.has(error.code)) return error
    const message = `The producer "${this.#host.session.transactionalId}" is fenced: ${whyFenced(error)}. It cannot be used again, so create a new one`
    this.#stop(new KafkaError('PRODUCER_FENCED', message, { cause: error }))
    return new KafkaError('PRODUCER_FENCED', message, { cause: error, outcomeUnknown: error.outcomeUnknown })
  }

  #stop(reason: KafkaError): void {
    this.#host.sender.stop(reason)
    this.#coordinator.close()
    this.#turns.refuseAll(reason)
  }

  async #close(): Promise<void> {
    const reason = closedError('producer')
    this.#turns.refuseAll(reason)
    const commit = this.#current?.isCommitting ? this.#current.ended : undefined
    const timeoutMs = this.#closeTimeoutMs ?? (commit ? undefined : ABORT_ON_CLOSE_MS)
    const deadline =
      timeoutMs === undefined
        ? undefined
        : setDeadline(this.#cluster.clock, timeoutMs, () => this.#stop(reason))
    // The transaction's own caller hears how it ended.
    await this.#current?.abort().catch(() => undefined)
    deadline?.cancel()
    this.#stop(reason)
    this.#unregister()
    await commit
  }
}

export function createTransactionalProducer<K = Bytes, V = Bytes>(
  cluster: Cluster,
  options: TransactionalProducerOptions<K, V>,
): TransactionalProducer<K, V> {
  checkOptions('transactionalProducer', schema, options)
  return new Transactor(cluster, options)
}
