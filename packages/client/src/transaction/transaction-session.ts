import { KafkaError, type Position } from '@tidemark/shared'
import { asKafkaError } from '../cluster/broker-error.ts'
import type { GroupMetadata } from '../consumer/api/consumer.ts'
import type { PartitionQueue, ProducerIdentity } from '../producer/partition-queue.ts'
import { MAX_PRODUCE_VERSION, type ProducerSession, type SessionHost } from '../producer/producer-session.ts'
import type { TransactionCoordinator } from './transaction-coordinator.ts'

/** From version 12 a Produce request enrols its partitions by itself. */
const MAX_EXPLICIT_PRODUCE_VERSION = 11

const NOT_OPEN = new Set(['INVALID_TXN_STATE', 'TRANSACTION_ABORTABLE'])

/** What the coordinator knows of a transactional producer: its epoch, and what its open transaction has touched. */
export class TransactionSession implements ProducerSession {
  readonly sequencing = 'transactional'
  readonly transactionalId: string
  identity: ProducerIdentity | undefined
  readonly #coordinator: TransactionCoordinator
  readonly #timeoutMs: number
  readonly #enrolled = new Set<PartitionQueue>()
  readonly #wanted = new Set<PartitionQueue>()
  #enrolling: Promise<void> | undefined
  /** The coordinator may have heard of the open transaction. */
  #begun = false
  /** The outcome that was asked for and not yet confirmed. */
  #ending: 'commit' | 'abort' | undefined
  #needsNewEpoch = true

  constructor(coordinator: TransactionCoordinator, transactionalId: string, timeoutMs: number) {
    this.#coordinator = coordinator
    this.transactionalId = transactionalId
    this.#timeoutMs = timeoutMs
  }

  get maxProduceVersion(): number {
    return this.#coordinator.enrolsImplicitly ? MAX_PRODUCE_VERSION : MAX_EXPLICIT_PRODUCE_VERSION
  }

  /** Readies the id for a transaction, first settling one whose end went unconfirmed. */
  async prepare(signal: AbortSignal): Promise<void> {
    if (this.#ending !== undefined) await this.end(this.#ending, false, signal)
    if (!this.#needsNewEpoch) return
    this.identity = await this.#coordinator.newEpoch(this.#timeoutMs, this.identity, signal)
    this.#needsNewEpoch = false
  }

  admits(queue: PartitionQueue, host: SessionHost): boolean {
    this.#begun = true
    if (this.#coordinator.enrolsImplicitly || this.#enrolled.has(queue)) return true
    this.#wanted.add(queue)
    // Waiting a microtask lets the rest of the sender's pass join this request.
    this.#enrolling ??= Promise.resolve().then(() => this.#enrol(host))
    return false
  }

  commitOffsets(group: GroupMetadata, positions: readonly Position[], signal: AbortSignal): Promise<void> {
    this.#begun = true
    return this.#coordinator.commitOffsets(this.identity as ProducerIdentity, group, positions, signal)
  }

  /** `afterFailure` says that a request may still be on its way, or a sequence has a gap. A new epoch ends both. */
  async end(outcome: 'commit' | 'abort', afterFailure: boolean, signal: AbortSignal): Promise<void> {
    if (outcome === 'commit') await this.#coordinator.checkMembers(signal)
    this.#coordinator.uncheckedMembers.clear()
    this.#needsNewEpoch ||= afterFailure && this.#begun && !this.#coordinator.enrolsImplicitly
    this.#ending = outcome
    await this.#enrolling
    try {
      if (this.#begun)
        this.identity = await this.#coordinator.end(
          this.identity as ProducerIdentity,
          outcome === 'commit',
          signal,
        )
    } catch (error) {
      if (!(error instanceof KafkaError && NOT_OPEN.has(error.code))) throw error
      // A commit that is refused is never asked for again. An abort that is refused had nothing to abort.
      this.#ending = 'abort'
      if (outcome === 'commit') throw error.code === 'INVALID_TXN_STATE' ? abortedByBroker(error) : error
      this.#needsNewEpoch = true
    }
    // Under version 1 transactions share an epoch, so a stray request would act on the next one.
    this.#needsNewEpoch ||= this.#coordinator.hasStrayRequest && !this.#coordinator.enrolsImplicitly
    this.#ending = undefined
    this.#begun = false
    this.#enrolled.clear()
    this.#wanted.clear()
  }

  async #enrol(host: SessionHost): Promise<void> {
    const queues = [...this.#wanted]
    try {
      await this.#coordinator.addPartitions(this.identity as ProducerIdentity, queues, host.signal)
      for (const queue of queues) this.#enrolled.add(queue)
    } catch (error) {
      host.failAll(asKafkaError(error))
    }
    this.#wanted.clear()
    this.#enrolling = undefined
    host.wake()
  }
}

/** Under transaction version 2, this is how a commit learns of a time-out or of a successor that is starting. */
function abortedByBroker(cause: KafkaError): KafkaError {
  return new KafkaError('PRODUCER_FENCED', 'The broker has aborted the transaction', { cause })
}
