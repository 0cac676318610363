// One transaction.
//
// | State      | Takes records | Becomes                                                              |
// | ---------- | ------------- | -------------------------------------------------------------------- |
// | open       | until a fault | committing or aborting                                               |
// | committing | no            | committed; aborting if anything in it failed; unknown with no answer |
// | aborting   | no            | aborted                                                              |
import { type Bytes, KafkaError, type Position } from '@tidemark/shared'
import { abortable, type CallOptions } from '../async/signals.ts'
import { asKafkaError, restate } from '../cluster/broker-error.ts'
import { type Enlistment, findReader, type TransactionalReader } from '../consumer/commit/offset-carrier.ts'
import type { Intake } from '../producer/intake.ts'
import type { RecordSink } from '../producer/producer.ts'
import type { ProducerRecord, Receipt } from '../producer/producer-record.ts'
import type { Sender } from '../producer/sender.ts'
import { checkedPositions, furthest, groupIdOf, membershipOf, type OffsetOwner } from './offset-owner.ts'
import type { TransactionSession } from './transaction-session.ts'

/** Records and offsets that take effect together or not at all. If one of them fails, the transaction cannot commit. */
export interface Transaction<K = Bytes, V = Bytes, R = ProducerRecord<K, V>>
  extends RecordSink<K, V, bigint, R>,
    AsyncDisposable {
  /** Commits a group's positions with this transaction. Of several for one partition, the furthest counts. */
  sendOffsets(owner: OffsetOwner, positions: Iterable<Position>, options?: CallOptions): Promise<void>
  /** Waits for every send, awaited or not, and commits. If it rejects without `outcomeUnknown`, nothing took effect. */
  commit(options?: CallOptions): Promise<void>
  /** Discards the transaction. It does nothing if the transaction has already failed or been aborted. */
  abort(options?: CallOptions): Promise<void>
}

/** The parts of a transactional producer that its transactions use in turn. */
export interface TransactionHost {
  readonly sender: Sender
  readonly intake: Intake
  readonly session: TransactionSession
  /** Returns the error to report, and stops the producer for good if it is fatal. */
  judge(error: unknown): KafkaError
  enlist(reader: TransactionalReader): Promise<Enlistment>
  /** The transaction is over: with null if it committed. */
  release(error: KafkaError | null): void
}

export class OpenTransaction<K, V> implements Transaction<K, V> {
  readonly #host: TransactionHost
  #state: 'open' | 'committing' | 'aborting' | 'committed' | 'aborted' | 'unknown' = 'open'
  #offsets: Promise<unknown> = Promise.resolve()
  #ending: Promise<void> | undefined
  /** The consumers whose offsets it holds. */
  readonly #enlisted = new Map<TransactionalReader, Enlistment>()

  constructor(host: TransactionHost) {
    this.#host = host
    host.sender.ledger.failure = undefined
  }

  get isOpen(): boolean {
    return this.#state === 'open'
  }

  get isCommitting(): boolean {
    return this.#state === 'committing'
  }

  /** Settles as the first `commit` or `abort` does. */
  get ended(): Promise<void> | undefined {
    return this.#ending
  }

  send(record: ProducerRecord<K, V>, options?: CallOptions): Promise<Receipt> {
    return this.#add(() => this.#host.intake.send(record, options) as Promise<Receipt>)
  }

  sendMany(records: Iterable<ProducerRecord<K, V>>, options?: CallOptions): Promise<Receipt[]> {
    return this.#add(() => this.#host.intake.sendMany(records, options) as Promise<Receipt[]>)
  }

  sendOffsets(owner: OffsetOwner, positions: Iterable<Position>, options?: CallOptions): Promise<void> {
    const { sender } = this.#host
    return this.#add(async () => {
      const list = checkedPositions(positions)
      if (list.length === 0) return
      // One at a time, so that a retry cannot put an earlier position over a later one.
      const sending = this.#offsets.then(() => this.#commitOffsets(owner, list))
      this.#offsets = sending.catch((error: unknown) => sender.ledger.failed(0, asKafkaError(error)))
      await abortable(sending, options?.signal)
    })
  }

  commit(options?: CallOptions): Promise<void> {
    if (this.#state === 'aborting' || this.#state === 'aborted') return Promise.reject(this.#over('commit'))
    this.#ending ??= this.#commit().then(
      () => this.#end(null),
      (error: KafkaError) => {
        this.#end(error)
        throw error
      },
    )
    return abortable(this.#ending, options?.signal).catch((error: KafkaError) => {
      const abandoned = error.code === 'ABORTED' && this.#state === 'committing'
      throw abandoned ? restate(error, error.message, { outcomeUnknown: true }) : error
    })
  }

  async abort(options?: CallOptions): Promise<void> {
    if (this.#ending === undefined) {
      this.#ending = this.#abort().finally(() => this.#end(aborted()))
      return abortable(this.#ending, options?.signal)
    }
    await abortable(
      this.#ending.catch(() => undefined),
      options?.signal,
    )
    if (this.#state !== 'aborted') throw this.#over('abort')
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.isOpen) await this.abort()
  }

  #add<T>(work: () => Promise<T>): Promise<T> {
    const { sender } = this.#host
    if (!this.isOpen) return Promise.reject(this.#over('add to'))
    const failure: KafkaError | undefined = sender.signal.reason ?? sender.ledger.failure
    const refused =
      failure &&
      restate(failure, `The transaction has already failed. ${failure.message}`, { outcomeUnknown: false })
    const result = (refused ? Promise.reject(refused) : work()).catch((error: unknown) => {
      // Also a send that its caller gave up: committing without it would pass the record that it came from.
      if (this.isOpen || this.isCommitting) sender.ledger.failed(0, asKafkaError(error))
      throw this.#host.judge(error)
    })
    // The commit reports the failure too, so a send need not be awaited.
    result.catch(() => undefined)
    return result
  }

  /** The offsets of a consumer in this process pass its gate, however the program names it. */
  async #commitOffsets(owner: OffsetOwner, list: readonly Position[]): Promise<void> {
    const { session, sender } = this.#host
    const reader = findReader(owner, groupIdOf(owner), list)
    if (reader === null)
      return session.commitOffsets(membershipOf(owner, list), furthest(list), sender.signal)
    const enlistment = this.#enlisted.get(reader) ?? (await this.#host.enlist(reader))
    this.#enlisted.set(reader, enlistment)
    const { group, positions } = enlistment.admit(list)
    await session.commitOffsets(group, positions, sender.signal)
  }

  #end(error: KafkaError | null): void {
    for (const enlistment of this.#enlisted.values()) enlistment.end(error)
    this.#host.release(error)
  }

  async #commit(): Promise<void> {
    const { sender, session } = this.#host
    this.#state = 'committing'
    await Promise.all([sender.flush(), this.#offsets])
    let failure: KafkaError | undefined = sender.signal.reason ?? sender.ledger.failure
    if (failure === undefined) {
      try {
        await session.end('commit', false, sender.signal)
        this.#state = 'committed'
        return
      } catch (error) {
        failure = this.#host.judge(error)
        if (failure.outcomeUnknown) {
          this.#state = 'unknown'
          throw failure
        }
      }
    }
    const error = this.#host.judge(failure)
    // An abort that fails now is repeated before the next transaction, and a fatal error is reported instead.
    await this.#abort().catch(() => undefined)
    const reported: KafkaError = sender.signal.reason ?? error
    throw restate(reported, `The transaction was aborted. ${reported.message}`, {
      outcomeUnknown: false,
      cause: error,
    })
  }

  async #abort(): Promise<void> {
    const { sender, session } = this.#host
    this.#state = 'aborting'
    try {
      sender.failAll(aborted())
      await Promise.all([sender.quiet(), this.#offsets])
      // Once the producer has stopped, its successor or the broker's time-out ends the transaction.
      if (!sender.signal.aborted)
        await session.end('abort', sender.ledger.failure !== undefined, sender.signal)
    } catch (error) {
      throw this.#host.judge(error)
    } finally {
      this.#state = 'aborted'
    }
  }

  #over(verb: string): KafkaError {
    const state = this.#state === 'unknown' ? 'being committed, with an unknown outcome' : this.#state
    return new KafkaError('INVALID_TXN_STATE', `Cannot ${verb} a transaction that is ${state}`, {
      outcomeUnknown: verb === 'abort',
    })
  }
}

function aborted(): KafkaError {
  return new KafkaError('ABORTED', 'The transaction was aborted')
}
