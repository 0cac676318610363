// The life of one transactional id. It is told the time and does no I/O.
//
// | State            | Event                                    | Next state             |
// | ---------------- | ---------------------------------------- | ---------------------- |
// | Empty, Complete* | InitProducerId                           | Empty, with a new epoch |
// | Empty, Complete* | a partition is added                     | Ongoing                |
// | Empty, Complete* | abort, in version 2                      | PrepareAbort           |
// | Ongoing          | commit                                   | PrepareCommit          |
// | Ongoing          | abort; InitProducerId or time-out, which | PrepareAbort           |
// |                  | also fence the producer                  |                        |
// | PrepareCommit    | its markers are written                  | CompleteCommit         |
// | PrepareAbort     | its markers are written                  | CompleteAbort          |
import { ErrorCode, type TransactionOutcome } from '@tidemark/shared'

/** The last epoch that a producer is given. The one above it is kept for fencing. */
const LAST_EPOCH = 2 ** 15 - 2

type TransactionPhase =
  'Empty' | 'Ongoing' | 'PrepareCommit' | 'PrepareAbort' | 'CompleteCommit' | 'CompleteAbort'

export interface ProducerIdentity {
  readonly producerId: bigint
  readonly producerEpoch: number
}

/** Plain data, so that it can be saved as it is. */
export interface TransactionState {
  readonly transactionalId: string
  producerId: bigint
  producerEpoch: number
  /** The id before the epochs ran out, or -1. */
  previousProducerId: bigint
  /** The epoch from which the producer itself last asked for a new one, or -1. It tells a retry from a zombie. */
  previousEpoch: number
  /** The id that takes over once the markers are written, or -1. */
  nextProducerId: bigint
  phase: TransactionPhase
  timeoutMs: number
  startedAtMs: number
  updatedAtMs: number
  /** Partition numbers by topic id, so that a recreated topic gets no marker. */
  partitions: Map<string, Set<number>>
}

export function newTransaction(transactionalId: string, producerId: bigint): TransactionState {
  return {
    transactionalId,
    producerId,
    producerEpoch: -1,
    previousProducerId: -1n,
    previousEpoch: -1,
    nextProducerId: -1n,
    phase: 'Empty',
    timeoutMs: 0,
    startedAtMs: -1,
    updatedAtMs: -1,
    partitions: new Map(),
  }
}

/** The outcome whose markers are still to be written. */
export function pendingOutcome({ phase }: TransactionState): TransactionOutcome | null {
  if (phase === 'PrepareCommit') return 'commit'
  return phase === 'PrepareAbort' ? 'abort' : null
}

/** Whether a producer that says it is `claimed` may ask for a new epoch. */
export function mayInitialise(state: TransactionState, claimed: ProducerIdentity | null): boolean {
  if (claimed === null || state.producerEpoch === -1 || claimed.producerId === state.producerId) return true
  return claimed.producerId === state.previousProducerId && claimed.producerEpoch >= LAST_EPOCH
}

/** Gives an idle transactional id its next epoch, unless the request is a retry of the one that did so. */
export function initialise(
  state: TransactionState,
  claimed: ProducerIdentity | null,
  newId: () => bigint,
): number {
  const isCurrent =
    claimed === null || state.producerEpoch === -1 || claimed.producerEpoch === state.producerEpoch
  if (!isCurrent && claimed.producerEpoch !== state.previousEpoch) return ErrorCode.PRODUCER_FENCED
  if (isCurrent) state.previousEpoch = claimed === null ? -1 : state.producerEpoch
  if (state.producerEpoch > LAST_EPOCH || (isCurrent && state.producerEpoch === LAST_EPOCH))
    rotate(state, newId())
  else if (isCurrent) state.producerEpoch++
  state.phase = 'Empty'
  state.startedAtMs = -1
  return ErrorCode.NONE
}

/** NONE if this producer may add to the transaction now. */
export function writerError(state: TransactionState, producer: ProducerIdentity): number {
  if (producer.producerId !== state.producerId) return ErrorCode.INVALID_PRODUCER_ID_MAPPING
  if (producer.producerEpoch !== state.producerEpoch) return ErrorCode.PRODUCER_FENCED
  return pendingOutcome(state) === null ? ErrorCode.NONE : ErrorCode.CONCURRENT_TRANSACTIONS
}

/** Opens the transaction, even if there is no partition to add. */
export function addPartitions(
  state: TransactionState,
  partitions: readonly (readonly [topicId: string, partition: number])[],
  nowMs: number,
): void {
  if (state.phase !== 'Ongoing') state.startedAtMs = nowMs
  state.phase = 'Ongoing'
  state.updatedAtMs = nowMs
  for (const [topicId, partition] of partitions)
    state.partitions.set(topicId, (state.partitions.get(topicId) ?? new Set<number>()).add(partition))
}

/** What EndTxn does: end the transaction now, or only answer with an error code. NONE answers a retry. */
export function judgeEnd(
  state: TransactionState,
  producer: ProducerIdentity,
  outcome: TransactionOutcome,
  bumpsEpoch: boolean,
): 'end' | number {
  const { phase } = state
  const pending = pendingOutcome(state)
  const complete = phase === 'CompleteCommit' || phase === 'CompleteAbort'
  const retriesRotation =
    producer.producerId === state.previousProducerId &&
    producer.producerEpoch === LAST_EPOCH &&
    state.producerEpoch === 0
  const retriesBump =
    producer.producerId === state.producerId && producer.producerEpoch + 1 === state.producerEpoch
  const isRetry = bumpsEpoch && (complete || pending !== null) && (retriesBump || retriesRotation)
  if (!isRetry) {
    if (producer.producerId !== state.producerId) return ErrorCode.INVALID_PRODUCER_ID_MAPPING
    if (producer.producerEpoch !== state.producerEpoch) return ErrorCode.PRODUCER_FENCED
  }
  if (phase === 'Ongoing') return 'end'
  if (pending !== null) {
    // In version 2 the new epoch is for the next transaction, which has to wait.
    const waits = pending === outcome || (bumpsEpoch && !isRetry)
    return waits ? ErrorCode.CONCURRENT_TRANSACTIONS : ErrorCode.INVALID_TXN_STATE
  }
  if (bumpsEpoch && !isRetry) return outcome === 'abort' ? 'end' : ErrorCode.INVALID_TXN_STATE
  const repeats = phase === (outcome === 'commit' ? 'CompleteCommit' : 'CompleteAbort')
  return repeats ? ErrorCode.NONE : ErrorCode.INVALID_TXN_STATE
}

export function prepareEnd(state: TransactionState, outcome: TransactionOutcome, nowMs: number): void {
  if (state.phase !== 'Ongoing') state.startedAtMs = nowMs
  state.phase = outcome === 'commit' ? 'PrepareCommit' : 'PrepareAbort'
}

/** Raises the epoch as version 2 does at the end of every transaction, so that its markers fence late writes. */
export function bumpEpoch(state: TransactionState, newId: () => bigint): void {
  state.previousEpoch = state.producerEpoch++
  if (state.producerEpoch > LAST_EPOCH) state.nextProducerId = newId()
}

/** Raises the epoch against the producer's will. */
export function fence(state: TransactionState): void {
  state.previousEpoch = -1
  state.producerEpoch++
}

export function completeEnd(state: TransactionState, nowMs: number): void {
  state.phase = state.phase === 'PrepareCommit' ? 'CompleteCommit' : 'CompleteAbort'
  state.partitions = new Map()
  state.updatedAtMs = nowMs
  if (state.nextProducerId >= 0n) rotate(state, state.nextProducerId)
}

/** What the producer is to use from now on. */
export function identityOf({
  producerId,
  producerEpoch,
  nextProducerId,
}: TransactionState): ProducerIdentity {
  return nextProducerId >= 0n
    ? { producerId: nextProducerId, producerEpoch: 0 }
    : { producerId, producerEpoch }
}

function rotate(state: TransactionState, producerId: bigint): void {
  state.previousProducerId = state.producerId
  state.producerId = producerId
  state.producerEpoch = 0
  state.nextProducerId = -1n
}
