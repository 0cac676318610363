// The batches of one partition and their sequence numbers. It does no I/O.
//
// | State     | May send                  | Becomes                                                            |
// | --------- | ------------------------- | ------------------------------------------------------------------ |
// | cautious  | the oldest batch, alone   | pipelined on an acknowledgement                                    |
// | pipelined | up to five, to one leader | cautious on a failure, a new epoch, or after a quiet minute        |
// | gap       | nothing                   | cautious once nothing is in flight and the sequence is mended      |
// | trial     | the oldest part, alone    | gap on an acknowledgement or a doubt; cautious if every part fails |
//
// A gap opens, from any other state, when a batch that holds sequence numbers is given up.
//
// A broker checks a batch's size and records before it looks for a duplicate, and its limits can change. So a
// refusal does not prove that an earlier attempt, whose answer was lost, is not in the log. A trial finds out:
// a part of the batch goes under the batch's first sequence number, which the broker accepts only if it is unused.
//
// Invariants:
// - A broker with no record of a producer accepts any sequence number, so a second batch could pass a
//   first that failed. Hence the start is cautious.
// - A broker remembers five batches. Nothing new is sent while one awaits a retry, so it is among them.
// - Only the oldest batch's errors are believed. A later one may fail merely for coming too early.
// - A batch that may be in the log never gets new sequence numbers, since that could store it twice.
import type { AppendFacts, Compression, KafkaError, TopicPartition } from '@tidemark/shared'
import { restate } from '../cluster/broker-error.ts'
import type { Ledger } from './ledger.ts'
import type { PendingBatch, Stamp } from './pending-batch.ts'

export interface ProducerIdentity {
  readonly producerId: bigint
  readonly producerEpoch: number
}

/** Only its coordinator can give a transactional producer a new epoch. An idempotent one takes its own. */
export type Sequencing = 'none' | 'idempotent' | 'transactional'

/**
 * Whether the batch that was given up lives on whole in its parts, is not in the log, had a sequence that the
 * broker has lost, or may be in the log.
 */
type GapCause = 'split' | 'refused' | 'lost' | 'unknown'

interface Trial {
  readonly sequence: number
  readonly parts: Set<PendingBatch>
  /** The sizes of the attempts that may hold `sequence`. The broker would take a part of such a size for a duplicate. */
  readonly recordCounts: Set<number>
  readonly error: KafkaError
  whole: boolean
}

export const MAX_IN_FLIGHT = 5
const PIPELINED_FOR_MS = 60_000
const SLOW_ANSWER_MS = 15
const MAX_EPOCH = 0x7ffe
const SEQUENCE_MODULUS = 2 ** 31

export class PartitionQueue implements TopicPartition {
  readonly topic: string
  readonly partition: number
  /** The unsettled batches, oldest first. */
  readonly batches: PendingBatch[] = []
  /** Counts attempts, also those of batches that have since expired. */
  inFlight = 0
  retryAt = 0
  /** The size of the last batch that was sealed, as a guess at the next one's. */
  typicalBytes = 0
  /** A failed batch has left its numbers unused, unless it is in the log. The answer to the next one tells which. */
  expectsGap = false
  readonly #sequencing: Sequencing
  readonly #ledger: Ledger
  #identity: ProducerIdentity | undefined
  #epoch = -1
  #nextSequence = 0
  #leader: unknown
  #answerMs = 0
  #pipelinedUntil = Number.NEGATIVE_INFINITY
  #gap: { cause: GapCause; sequence: number; error: KafkaError } | undefined
  #trial: Trial | undefined

  constructor(place: TopicPartition, sequencing: Sequencing, ledger: Ledger) {
    this.topic = place.topic
    this.partition = place.partition
    this.#sequencing = sequencing
    this.#ledger = ledger
  }

  /** The identity whose epochs this partition has used up, if it needs another. */
  get spentIdentity(): ProducerIdentity | undefined {
    return this.#sequencing === 'idempotent' && this.#epoch > MAX_EPOCH ? this.#identity : undefined
  }

  /** Five batches a round trip are all that a partition can send. When that is what limits it, they should be larger. */
  get isHeldUp(): boolean {
    return this.#answerMs >= SLOW_ANSWER_MS || this.batches.length > 2 * MAX_IN_FLIGHT
  }

  /** The batch that may go to `leader` now, if any. */
  next(leader: unknown, now: number): PendingBatch | undefined {
    if (now < this.retryAt || this.#gap !== undefined) return undefined
    if (this.inFlight === 0) return this.batches[0]
    const pipelined = now < this.#pipelinedUntil && leader === this.#leader
    if (!pipelined || this.inFlight >= MAX_IN_FLIGHT || this.batches[0]?.failures !== 0) return undefined
    const batch = this.batches[this.inFlight]
    return batch?.sequence === null ? batch : undefined
  }

  /** Begins an attempt with the batch that `next` gave. */
  start(
    batch: PendingBatch,
    leader: unknown,
    compression: Compression,
    identity: ProducerIdentity | undefined,
    now: number,
  ): void {
    if (batch.sequence === null) {
      const stamp = identity && this.#stamp(identity)
      batch.seal(compression, stamp)
      if (this.#trial === undefined) this.#nextSequence = after(this.#nextSequence, batch)
      this.typicalBytes = batch.sizeBytes
    }
    if (batch.failures > 0) this.#ledger.retries++
    if (leader !== this.#leader) this.#pipelinedUntil = Number.NEGATIVE_INFINITY
    this.#leader = leader
    batch.inFlight = true
    batch.sentAt = now
    this.inFlight++
  }

  /** Ends an attempt that the broker stored. */
  acknowledge(batch: PendingBatch, baseOffset: bigint | null, now: number, facts?: AppendFacts): void {
    const index = this.#endAttempt(batch)
    const trial = this.#trial
    this.expectsGap = false
    this.#answerMs = now - batch.sentAt
    if (trial?.parts.has(batch)) {
      const cause = trial.whole ? 'split' : 'refused'
      this.#gap = { cause, sequence: after(trial.sequence, batch), error: trial.error }
      this.#trial = undefined
    } else if (trial !== undefined) this.#giveUpTrial(trial)
    else if (this.#gap !== undefined) this.#gap.cause = 'unknown'
    else if (this.#sequencing !== 'none') this.#pipelinedUntil = now + PIPELINED_FOR_MS
    if (index < 0) return
    for (const earlier of this.batches.slice(0, index)) {
      earlier.overtaken = true
      earlier.maybeWritten = true
    }
    this.#remove(batch)
    this.#ledger.recordsSent += batch.recordCount
    this.#ledger.batchesSent++
    this.#ledger.batchSettled?.(this.topic, batch.recordCount, batch.arrival.at)
    this.#ledger.bytesSent += batch.bytes.length
    // A socket may still hold the bytes of an attempt that failed, or that got no reply.
    if (batch.buffer !== undefined && batch.failures === 0 && baseOffset !== null)
      this.#ledger.spareBuffers.give(batch.buffer)
    batch.succeed(this, baseOffset, facts)
  }

  /**
   * Ends an attempt that failed, leaving the batch to be sent again from `retryAt`. Returns true if the
   * error is the batch's own, so that the caller may go on to `abandon`, `divide` or `resequence`.
   */
  attemptFailed(batch: PendingBatch, error: KafkaError, retryAt: number): boolean {
    const index = this.#endAttempt(batch)
    this.#pipelinedUntil = Number.NEGATIVE_INFINITY
    batch.failures++
    batch.maybeWritten ||= error.outcomeUnknown
    batch.lastError = error
    const believed = index === 0 && this.#gap === undefined
    if (believed) this.retryAt = retryAt
    return believed
  }

  /** Gives up the oldest batch. */
  abandon(error: KafkaError): void {
    const batch = this.batches[0]
    if (batch === undefined) return
    if (this.#trial !== undefined) this.#giveUpTrial(this.#trial)
    const outcomeUnknown = batch.maybeWritten || batch.inFlight
    this.#openGap(batch, outcomeUnknown ? 'unknown' : 'refused', error)
    this.#fail(batch, error, outcomeUnknown)
    this.retryAt = 0
  }

  /** Replaces the oldest batch, which the broker refused, by parts of it. The records in `bad` fail. */
  divide(parts: number[][], bad: number[], error: KafkaError): void {
    const batch = this.batches[0] as PendingBatch
    if (batch.overtaken) {
      this.abandon(error)
      return
    }
    const [failed, ...rest] = batch.divide(this, [bad, ...parts]) as [PendingBatch, ...PendingBatch[]]
    const kept = rest.filter((part) => part.recordCount > 0)
    const doubtful = batch.maybeWritten || this.#trial !== undefined
    this.#remove(batch)
    for (const part of [failed, ...kept]) this.#ledger.bufferedBytes += part.sizeBytes
    this.batches.unshift(...(bad.length > 0 ? [failed, ...kept] : kept))
    if (bad.length > 0) this.#fail(failed, error, doubtful)
    this.retryAt = 0
    if (this.#sequencing === 'none') for (const part of kept) part.maybeWritten = doubtful
    else if (doubtful) this.#putOnTrial(batch, kept, bad.length === 0, error)
    else this.#openGap(batch, bad.length === 0 ? 'split' : 'refused', error)
  }

  #putOnTrial(batch: PendingBatch, parts: PendingBatch[], whole: boolean, error: KafkaError): void {
    this.#trial ??= {
      sequence: batch.sequence as number,
      parts: new Set(),
      recordCounts: new Set(),
      error,
      whole,
    }
    const trial = this.#trial
    trial.whole &&= whole
    if (batch.maybeWritten) trial.recordCounts.add(batch.recordCount)
    trial.parts.delete(batch)
    for (const part of parts) trial.parts.add(part)
    const next = trial.parts.size === 0 ? undefined : this.batches[0]
    if (next === undefined && this.#sequencing === 'idempotent') {
      this.#trial = undefined
      this.expectsGap = true
    } else if (next === undefined || trial.recordCounts.has(next.recordCount)) this.#giveUpTrial(trial)
  }

  #giveUpTrial({ sequence, parts, error }: Trial): void {
    for (const part of parts) part.maybeWritten = true
    this.#gap = { cause: 'unknown', sequence, error }
    this.#trial = undefined
  }

  /** The broker does not know the oldest batch's place in the sequence, so the sequence starts anew. */
  resequence(error: KafkaError): void {
    const batch = this.batches[0] as PendingBatch
    // "Out of order" also says that the batch is not in the log. "Unknown producer" does not.
    const mayBeInLog =
      batch.overtaken || (batch.maybeWritten && error.code !== 'OUT_OF_ORDER_SEQUENCE_NUMBER')
    if (this.#trial !== undefined) this.#giveUpTrial(this.#trial)
    else if (mayBeInLog) this.abandon(error)
    else this.#openGap(batch, 'lost', error)
  }

  #openGap({ sequence }: PendingBatch, cause: GapCause, error: KafkaError): void {
    if (this.#gap?.cause === 'split') this.#gap.cause = 'refused'
    if (sequence === null || this.#sequencing === 'none') return
    this.#gap ??= { cause, sequence, error }
    if (cause === 'unknown') this.#gap.cause = cause
  }

  /** Closes a gap, once nothing is in flight. */
  mend(): void {
    const gap = this.#gap
    if (gap === undefined || this.inFlight > 0) return
    this.#gap = undefined
    this.#pipelinedUntil = Number.NEGATIVE_INFINITY
    const doubtful = this.batches.filter((batch) => batch.maybeWritten)
    const transactional = this.#sequencing === 'transactional'
    // After a split every record keeps its number, so an old attempt that is still on its way does no harm.
    const safe = doubtful.length === 0 || (transactional && gap.cause === 'split')
    if (safe && (gap.cause === 'split' || gap.cause === 'refused')) this.#nextSequence = gap.sequence
    else if (transactional) {
      for (const batch of [...this.batches]) this.#fail(batch, gap.error, batch.maybeWritten)
    } else {
      // The new epoch also shuts out any old attempt that is still on its way.
      this.#epoch++
      this.expectsGap = false
      this.#nextSequence = 0
      if (gap.cause === 'unknown') for (const batch of doubtful) this.#fail(batch, gap.error, true)
    }
    for (const batch of this.batches) {
      batch.sequence = null
      batch.maybeWritten = false
    }
  }

  #stamp(identity: ProducerIdentity): Stamp {
    const transactional = this.#sequencing === 'transactional'
    const changed = transactional ? identity !== this.#identity : this.spentIdentity !== undefined
    if (this.#identity === undefined || changed) {
      this.#identity = identity
      this.#epoch = identity.producerEpoch
      this.#nextSequence = 0
      this.#pipelinedUntil = Number.NEGATIVE_INFINITY
    }
    return {
      producerId: this.#identity.producerId,
      producerEpoch: this.#epoch,
      baseSequence: this.#trial?.sequence ?? this.#nextSequence,
      transactional,
    }
  }

  #endAttempt(batch: PendingBatch): number {
    batch.inFlight = false
    this.inFlight--
    return this.batches.indexOf(batch)
  }

  #fail(batch: PendingBatch, error: KafkaError, outcomeUnknown: boolean): void {
    const { topic, partition } = this
    const told = restate(error, error.message, { topic, partition, outcomeUnknown })
    this.#remove(batch)
    this.#ledger.failed(batch.recordCount, told)
    this.#ledger.batchSettled?.(topic, batch.recordCount, batch.arrival.at, told)
    batch.fail(told)
  }

  #remove(batch: PendingBatch): void {
    this.batches.splice(this.batches.indexOf(batch), 1)
    this.#ledger.bufferedBytes -= batch.sizeBytes
  }
}

function after(sequence: number, { recordCount }: PendingBatch): number {
  return (sequence + recordCount) % SEQUENCE_MODULUS
}
