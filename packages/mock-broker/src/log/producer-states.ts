import { decodeRecords, KafkaError, markerOutcome, nextOffsetAfter, type RecordBatch } from '@tidemark/shared'
import { firstIndex } from './segment.ts'

const REMEMBERED_BATCHES = 5
const SEQUENCE_LIMIT = 2 ** 31

export interface RememberedBatch {
  readonly baseSequence: number
  readonly lastSequence: number
  readonly baseOffset: bigint
  readonly timestampMs: number
}

export interface ProducerState {
  readonly producerId: bigint
  epoch: number
  /** The latest batches of this epoch, oldest first. */
  recent: RememberedBatch[]
  lastTimestampMs: number
  /** The base offset of the producer's latest batch or marker. */
  lastBatchOffset: bigint
  /** The epoch of the coordinator that wrote its latest marker, or -1. */
  coordinatorEpoch: number
}

interface OpenTransaction {
  readonly producerId: bigint
  readonly firstOffset: bigint
}

export interface AbortedTransaction extends OpenTransaction {
  readonly markerOffset: bigint
  /** The last stable offset just after the marker: no later abort began before it. */
  readonly stableOffset: bigint
}

/** A producer's writes that wait for the coordinator's word, or that were refused after asking for it. */
interface Verification {
  epoch: number
  lowestSequence: number
  /** Whether it began in version 2 of the transaction protocol. */
  readonly bumpsEpoch: boolean
  readonly sinceMs: number
}

export interface ProducerStatesData {
  producers: ProducerState[]
  open: OpenTransaction[]
  aborted: AbortedTransaction[]
}

/** What one partition knows of idempotent producers and their transactions. */
export class ProducerStates {
  readonly #producers = new Map<bigint, ProducerState>()
  /** First offsets by producer id. Insertion order is offset order. */
  readonly #open = new Map<bigint, bigint>()
  readonly #verifications = new Map<bigint, Verification>()
  #aborted: AbortedTransaction[] = []

  constructor(data?: ProducerStatesData) {
    if (data === undefined) return
    for (const state of data.producers) this.#producers.set(state.producerId, { ...state })
    for (const { producerId, firstOffset } of data.open) this.#open.set(producerId, firstOffset)
    this.#aborted = [...data.aborted]
  }

  get firstOpenOffset(): bigint | undefined {
    return this.#open.size === 0 ? undefined : this.#open.values().next().value
  }

  get(producerId: bigint): Readonly<ProducerState> | undefined {
    return this.#producers.get(producerId)
  }

  isInTransaction(producerId: bigint): boolean {
    return this.#open.has(producerId)
  }

  /** Notes a write that would begin a transaction here, so that no later batch can overtake it if it is refused. */
  beginVerification(
    producerId: bigint,
    epoch: number,
    sequence: number,
    bumpsEpoch: boolean,
    nowMs: number,
  ): void {
    const known = this.#verifications.get(producerId)
    if (known === undefined)
      this.#verifications.set(producerId, { epoch, lowestSequence: sequence, bumpsEpoch, sinceMs: nowMs })
    else if (epoch > known.epoch || (epoch === known.epoch && sequence < known.lowestSequence))
      Object.assign(known, { epoch, lowestSequence: sequence })
  }

  /** The earlier append that `batch` repeats, if it is a retry. */
  duplicateOf(batch: RecordBatch): RememberedBatch | undefined {
    const state = this.#producers.get(batch.producerId)
    if (state?.epoch !== batch.producerEpoch) return undefined
    const last = lastSequenceOf(batch)
    return state.recent.find((old) => old.baseSequence === batch.baseSequence && old.lastSequence === last)
  }

  /** Throws unless a client's batch follows that producer's last one. */
  check(batch: RecordBatch): void {
    const { producerId, producerEpoch, baseSequence } = batch
    const state = this.#producers.get(producerId)
    if (state !== undefined && producerEpoch < state.epoch) {
      throw new KafkaError(
        'INVALID_PRODUCER_EPOCH',
        `Producer ${producerId} sent epoch ${producerEpoch}, but epoch ${state.epoch} has fenced it`,
      )
    }
    const last = state?.epoch === producerEpoch ? state.recent.at(-1)?.lastSequence : undefined
    const expected = ((last ?? -1) + 1) % SEQUENCE_LIMIT
    const verification = this.#verifications.get(producerId)
    const mustStartAtZero = verification?.bumpsEpoch === true
    if (verification !== undefined && baseSequence > verification.lowestSequence) {
      throw new KafkaError(
        'OUT_OF_ORDER_SEQUENCE_NUMBER',
        `Producer ${producerId} sent sequence ${baseSequence}, but its batch at ${verification.lowestSequence} was not stored`,
      )
    }
    // A producer's state can expire or be truncated away, so an unknown producer may start anywhere.
    if (baseSequence !== expected && (state !== undefined || mustStartAtZero)) {
      throw new KafkaError(
        'OUT_OF_ORDER_SEQUENCE_NUMBER',
        `Producer ${producerId} sent sequence ${baseSequence} in epoch ${producerEpoch}, where ${expected} is next`,
      )
    }
    if (!batch.transactional && this.#open.has(producerId)) {
      throw new KafkaError(
        'INVALID_TXN_STATE',
        `Producer ${producerId} sent a batch outside the transaction that it has open`,
      )
    }
  }

  /** Takes note of a batch that has its place in the log. */
  apply(batch: RecordBatch): void {
    const { producerId, producerEpoch: epoch, baseOffset, baseSequence, maxTimestampMs: timestampMs } = batch
    if (producerId < 0n) return
    const known = this.#producers.get(producerId)
    const recent = known?.epoch === epoch ? known.recent : []
    const remembered = { baseSequence, lastSequence: lastSequenceOf(batch), baseOffset, timestampMs }
    this.#producers.set(producerId, {
      producerId,
      epoch,
      recent: baseSequence < 0 ? recent : [...recent.slice(1 - REMEMBERED_BATCHES), remembered],
      lastTimestampMs: timestampMs,
      lastBatchOffset: baseOffset,
      coordinatorEpoch: coordinatorEpochOf(batch) ?? known?.coordinatorEpoch ?? -1,
    })
    const verification = batch.transactional ? this.#verifications.get(producerId) : undefined
    // In version 2 a marker has the epoch of the next transaction, whose first write may be waiting for it.
    if (
      verification !== undefined &&
      !(batch.control && verification.bumpsEpoch && verification.epoch === epoch)
    )
      this.#verifications.delete(producerId)
    if (batch.control) this.#endTransaction(batch)
    else if (batch.transactional && !this.#open.has(producerId)) this.#open.set(producerId, baseOffset)
  }

  /** The aborted transactions that overlap the offsets from `from` up to, but not including, `to`. */
  abortedBetween(from: bigint, to: bigint): AbortedTransaction[] {
    const found: AbortedTransaction[] = []
    const all = this.#aborted
    for (let index = firstIndex(all, (abort) => abort.markerOffset >= from); index < all.length; index++) {
      const abort = all[index] as AbortedTransaction
      if (abort.firstOffset < to) found.push(abort)
      if (abort.stableOffset >= to) break
    }
    return found
  }

  isAborted({ transactional, producerId, baseOffset }: RecordBatch): boolean {
    return (
      transactional &&
      this.abortedBetween(baseOffset, baseOffset + 1n).some((a) => a.producerId === producerId)
    )
  }

  keepAborted(keeps: (abort: AbortedTransaction) => boolean): void {
    this.#aborted = this.#aborted.filter(keeps)
  }

  /** Forgets producers that last wrote at or before `cutoffMs`, unless they have a transaction open. */
  expire(cutoffMs: number): void {
    for (const [id, state] of this.#producers) {
      if (state.lastTimestampMs <= cutoffMs && !this.#open.has(id)) this.#producers.delete(id)
    }
    for (const [id, { sinceMs }] of this.#verifications)
      if (sinceMs <= cutoffMs) this.#verifications.delete(id)
  }

  toData(): ProducerStatesData {
    return {
      producers: [...this.#producers.values()],
      open: [...this.#open].map(([producerId, firstOffset]) => ({ producerId, firstOffset })),
      aborted: [...this.#aborted],
    }
  }

  #endTransaction(marker: RecordBatch): void {
    const { producerId, baseOffset: markerOffset } = marker
    const firstOffset = this.#open.get(producerId)
    const outcome = markerOutcome(marker)
    if (firstOffset === undefined || outcome === null) return
    this.#open.delete(producerId)
    if (outcome === 'commit') return
    const stableOffset = this.firstOpenOffset ?? nextOffsetAfter(marker)
    this.#aborted.push({ producerId, firstOffset, markerOffset, stableOffset })
  }
}

function coordinatorEpochOf(batch: RecordBatch): number | undefined {
  const value = batch.control ? decodeRecords(batch, { topic: '', partition: 0 })[0]?.value : null
  return value && value.length >= 6 ? value.readInt32BE(2) : undefined
}

function lastSequenceOf(batch: RecordBatch): number {
  return (batch.baseSequence + batch.lastOffsetDelta) % SEQUENCE_LIMIT
}
