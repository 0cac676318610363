import { ErrorCode, type TransactionOutcome } from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'
import { type Partition, TRANSACTIONS_TOPIC } from '../cluster/topic.ts'
import {
  addPartitions,
  bumpEpoch,
  completeEnd,
  fence,
  identityOf,
  initialise,
  judgeEnd,
  mayInitialise,
  newTransaction,
  type ProducerIdentity,
  pendingOutcome,
  prepareEnd,
  type TransactionState,
  writerError,
} from './transaction-state.ts'

export interface TransactionalProducer extends ProducerIdentity {
  readonly transactionalId: string
}

/**
 * How a write joins a transaction. In version 2 it enrols its partition. Before that the partition must
 * have been added, and newer requests hear of a failure as TRANSACTION_ABORTABLE.
 */
export type WriteMode = 'verify' | 'verify-abortable' | 'enrol'

export interface IdentityResult extends ProducerIdentity {
  readonly errorCode: number
}

/** The coordinator's durable state as plain data. */
export interface TransactionData {
  nextProducerId: bigint
  transactions: TransactionState[]
}

/** Hands out producer ids and runs transactions. One state serves all nodes; each answers for the ids it leads. */
export class TransactionCoordinator {
  readonly #cluster: ClusterState
  readonly #transactions = new Map<string, TransactionState>()
  #nextProducerId: bigint
  readonly #newId = (): bigint => this.#nextProducerId++

  constructor(cluster: ClusterState, data?: TransactionData) {
    this.#cluster = cluster
    this.#nextProducerId = data?.nextProducerId ?? 0n
    for (const state of data?.transactions.map(copyOf) ?? []) {
      this.#transactions.set(state.transactionalId, state)
      if (pendingOutcome(state) !== null) cluster.clock.setTimer(0, () => this.#writeMarkers(state))
    }
    const { clock, config } = cluster
    clock.every(config['transaction.abort.timed.out.transaction.cleanup.interval.ms'], () =>
      this.#abortOverdue(),
    )
    clock.every(config['transaction.remove.expired.transaction.cleanup.interval.ms'], () =>
      this.#forgetIdle(),
    )
  }

  /** `claimed` is who the producer says it was, if it asks for a new epoch for itself. */
  initProducer(
    nodeId: number,
    transactionalId: string | null,
    timeoutMs: number,
    claimed: ProducerIdentity | null,
  ): IdentityResult {
    if (transactionalId === null)
      return { errorCode: ErrorCode.NONE, producerId: this.#newId(), producerEpoch: 0 }
    if (
      transactionalId !== '' &&
      (timeoutMs <= 0 || timeoutMs > this.#cluster.config['transaction.max.timeout.ms'])
    ) {
      return refusedIdentity(ErrorCode.INVALID_TRANSACTION_TIMEOUT)
    }
    const misdirected = this.#routingError(nodeId, transactionalId)
    if (misdirected !== ErrorCode.NONE) return refusedIdentity(misdirected)
    const state = this.#transactions.get(transactionalId) ?? newTransaction(transactionalId, this.#newId())
    this.#transactions.set(transactionalId, state)
    if (!mayInitialise(state, claimed)) return refusedIdentity(ErrorCode.PRODUCER_FENCED)
    if (state.phase === 'Ongoing' || pendingOutcome(state) !== null) {
      if (state.phase === 'Ongoing') this.#abortAndFence(state)
      return refusedIdentity(ErrorCode.CONCURRENT_TRANSACTIONS)
    }
    const errorCode = initialise(state, claimed, this.#newId)
    if (errorCode !== ErrorCode.NONE) return refusedIdentity(errorCode)
    state.timeoutMs = timeoutMs
    state.updatedAtMs = this.#cluster.clock.now()
    return { errorCode, ...identityOf(state) }
  }

  addPartitions(nodeId: number, producer: TransactionalProducer, partitions: readonly Partition[]): number {
    const state = this.#writerState(nodeId, producer)
    if (typeof state === 'number') return state
    const ids = partitions.map(({ parent, partition }) => [parent.id, partition] as const)
    addPartitions(state, ids, this.#cluster.clock.now())
    return ErrorCode.NONE
  }

  /** NONE if the partition is in the producer's open transaction. */
  verifyPartition(nodeId: number, producer: TransactionalProducer, partition: Partition): number {
    const state = this.#writerState(nodeId, producer)
    if (typeof state === 'number') return state
    const added = state.partitions.get(partition.parent.id)?.has(partition.partition)
    return added ? ErrorCode.NONE : ErrorCode.TRANSACTION_ABORTABLE
  }

  /**
   * What a partition's leader asks before it appends a transactional batch. NONE lets it go on. The coordinator hears
   * only of a producer's first write to the partition in each transaction. Offsets have no sequence.
   */
  admitWrite(partition: Partition, producer: TransactionalProducer, mode: WriteMode, sequence = -1): number {
    const { producerId, producerEpoch } = producer
    const { producers } = partition.log
    const { settings, clock } = this.#cluster
    const knownEpoch = producers.get(producerId)?.epoch ?? Number.NEGATIVE_INFINITY
    if (producerEpoch < knownEpoch) return ErrorCode.INVALID_PRODUCER_EPOCH
    if (producerEpoch === knownEpoch && producers.isInTransaction(producerId)) return ErrorCode.NONE
    if (mode !== 'enrol' && !settings.broker(partition.leader)['transaction.partition.verification.enable'])
      return ErrorCode.NONE
    producers.beginVerification(producerId, producerEpoch, sequence, mode === 'enrol', clock.now())
    if (!this.#cluster.topics.has(TRANSACTIONS_TOPIC)) return ErrorCode.INVALID_PRODUCER_ID_MAPPING
    const nodeId = this.#homeOf(producer.transactionalId)?.leader ?? null
    if (nodeId === null) return ErrorCode.COORDINATOR_NOT_AVAILABLE
    const code =
      mode === 'enrol'
        ? this.addPartitions(nodeId, producer, [partition])
        : this.verifyPartition(nodeId, producer, partition)
    if (code === ErrorCode.PRODUCER_FENCED) return ErrorCode.INVALID_PRODUCER_EPOCH
    return code === ErrorCode.TRANSACTION_ABORTABLE && mode === 'verify' ? ErrorCode.INVALID_TXN_STATE : code
  }

  /** `bumpsEpoch` selects version 2 of the protocol (KIP-890). */
  end(
    nodeId: number,
    producer: TransactionalProducer,
    outcome: TransactionOutcome,
    bumpsEpoch: boolean,
  ): IdentityResult {
    const state = this.#stateOf(nodeId, producer.transactionalId)
    if (typeof state === 'number') return refusedIdentity(state)
    const verdict = judgeEnd(state, producer, outcome, bumpsEpoch)
    if (verdict === 'end') {
      if (bumpsEpoch) bumpEpoch(state, this.#newId)
      this.#end(state, outcome)
    } else if (verdict !== ErrorCode.NONE) return refusedIdentity(verdict)
    return { errorCode: ErrorCode.NONE, ...identityOf(state) }
  }

  toData(): TransactionData {
    return {
      nextProducerId: this.#nextProducerId,
      transactions: [...this.#transactions.values()].map(copyOf),
    }
  }

  #homeOf(transactionalId: string): Partition | undefined {
    return this.#cluster.coordinatorPartition(TRANSACTIONS_TOPIC, transactionalId)
  }

  #routingError(nodeId: number, transactionalId: string): number {
    if (transactionalId === '') return ErrorCode.INVALID_REQUEST
    const home = this.#homeOf(transactionalId)
    if (home?.leader !== nodeId) return ErrorCode.NOT_COORDINATOR
    return this.#cluster.hasEnoughReplicas(home) ? ErrorCode.NONE : ErrorCode.COORDINATOR_NOT_AVAILABLE
  }

  /** The state, or an error code. */
  #stateOf(nodeId: number, transactionalId: string): TransactionState | number {
    const errorCode = this.#routingError(nodeId, transactionalId)
    if (errorCode !== ErrorCode.NONE) return errorCode
    return this.#transactions.get(transactionalId) ?? ErrorCode.INVALID_PRODUCER_ID_MAPPING
  }

  #writerState(nodeId: number, producer: TransactionalProducer): TransactionState | number {
    const state = this.#stateOf(nodeId, producer.transactionalId)
    return typeof state === 'number' ? state : writerError(state, producer) || state
  }

  #abortAndFence(state: TransactionState): void {
    if (this.#cluster.config['transaction.version'] >= 2) bumpEpoch(state, this.#newId)
    else fence(state)
    this.#end(state, 'abort')
  }

  #end(state: TransactionState, outcome: TransactionOutcome): void {
    prepareEnd(state, outcome, this.#cluster.clock.now())
    const delayMs = this.#cluster.config['tidemark.transaction.marker.delay.ms']
    if (delayMs === 0) this.#writeMarkers(state)
    else this.#cluster.clock.setTimer(delayMs, () => this.#writeMarkers(state))
  }

  #writeMarkers(state: TransactionState): void {
    const { producerId, producerEpoch } = state
    const marker = {
      outcome: pendingOutcome(state) ?? 'abort',
      producerId,
      producerEpoch,
      coordinatorEpoch: this.#homeOf(state.transactionalId)?.leaderEpoch ?? 0,
      timestampMs: this.#cluster.clock.now(),
    }
    for (const [topicId, indexes] of state.partitions) {
      for (const index of indexes) {
        const partition = this.#cluster.topicById(topicId)?.partitions[index]
        if (partition !== undefined) this.#cluster.writeMarker(partition, marker)
      }
    }
    completeEnd(state, marker.timestampMs)
  }

  #abortOverdue(): void {
    const nowMs = this.#cluster.clock.now()
    for (const state of this.#transactions.values()) {
      const { transactionalId, phase, startedAtMs, timeoutMs } = state
      if (phase !== 'Ongoing' || startedAtMs + timeoutMs >= nowMs) continue
      this.#cluster.logger.info(
        { transactionalId },
        `The transaction of "${transactionalId}" outlived its ${timeoutMs} ms and was aborted`,
      )
      this.#abortAndFence(state)
    }
  }

  #forgetIdle(): void {
    const cutoffMs = this.#cluster.clock.now() - this.#cluster.config['transactional.id.expiration.ms']
    for (const [id, state] of this.#transactions) {
      const idle = state.phase !== 'Ongoing' && pendingOutcome(state) === null
      if (idle && state.updatedAtMs <= cutoffMs) this.#transactions.delete(id)
    }
  }
}

export function refusedIdentity(errorCode: number): IdentityResult {
  return { errorCode, producerId: -1n, producerEpoch: -1 }
}

function copyOf(state: TransactionState): TransactionState {
  return {
    ...state,
    partitions: new Map([...state.partitions].map(([id, indexes]) => [id, new Set(indexes)])),
  }
}
