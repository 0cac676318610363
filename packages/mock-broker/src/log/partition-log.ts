import { corruptBatch, nextOffsetAfter, placeBatch, type RecordBatch, readBatch } from '@tidemark/shared'
import { type EpochStart, LeaderEpochs } from './leader-epochs.ts'
import { BatchPacker, joinNeighbours } from './packing.ts'
import { type AbortedTransaction, ProducerStates, type ProducerStatesData } from './producer-states.ts'
import { firstIndex, Segment } from './segment.ts'

/** About what the objects around a stored batch take, on top of its bytes. */
export const BATCH_OVERHEAD_BYTES = 400

/** The memory that all logs of a cluster hold. */
export interface LogUsage {
  bytes: number
}

export interface RollPolicy {
  readonly 'index.interval.bytes': number
  readonly 'segment.bytes': number
  readonly 'segment.ms': number
  readonly 'max.compaction.lag.ms': number
  readonly compacts: boolean
}

export interface LogSlice {
  /** Views of the stored batches. The last may be cut short. */
  readonly chunks: Buffer[]
  readonly cut: boolean
  readonly sizeBytes: number
  /** The offset after the last batch that `chunks` touches. */
  readonly nextOffset: bigint
}

/** A log as plain data. */
export interface LogData extends ProducerStatesData {
  startOffset: bigint
  endOffset: bigint
  cleanedOffset: bigint
  epochs: readonly EpochStart[]
  segments: { baseOffset: bigint; createdAtMs: number; batches: Buffer[] }[]
}

/** One partition's records: segments of batches, kept as received. A stored batch is never changed. */
export class PartitionLog {
  /** Compaction has covered everything below this offset. */
  cleanedOffset = 0n
  readonly #usage: LogUsage
  readonly #packer = new BatchPacker()
  #segments: Segment[]
  #epochs = new LeaderEpochs()
  #producers = new ProducerStates()
  #startOffset = 0n
  #endOffset = 0n
  #heldBytes = 0

  constructor(usage: LogUsage, nowMs: number) {
    this.#usage = usage
    this.#segments = [new Segment(0n, nowMs)]
  }

  get startOffset(): bigint {
    return this.#startOffset
  }

  /** Replication takes no time here, so this is the high watermark too. */
  get endOffset(): bigint {
    return this.#endOffset
  }

  get lastStableOffset(): bigint {
    const open = this.#producers.firstOpenOffset
    if (open === undefined) return this.#endOffset
    if (open >= this.#startOffset) return open
    // Kafka names the beginning of the batch in which the log starts, even if that lies before the start.
    const [first] = this.batches()
    return first?.baseOffset ?? this.#startOffset
  }

  /** Oldest first. The last is the active one, and there is always one. */
  get segments(): readonly Segment[] {
    return this.#segments
  }

  get epochs(): LeaderEpochs {
    return this.#epochs
  }

  get producers(): ProducerStates {
    return this.#producers
  }

  /** Takes over `batch`, unchecked, and writes its offset and the current leader epoch into it. */
  append(batch: RecordBatch, policy: RollPolicy, nowMs: number, baseOffset: bigint = this.#endOffset): void {
    if (this.#isDueToRoll(batch, policy, nowMs)) this.roll(nowMs)
    // The few batches that outlive compaction would each keep a page.
    if (!policy.compacts) this.#packer.pack(batch)
    placeBatch(batch, baseOffset, this.#epochs.current)
    this.#producers.apply(batch)
    this.#active().add(batch, nowMs, policy['index.interval.bytes'])
    this.#endOffset = nextOffsetAfter(batch)
    this.#hold(this.#heldBytes + batch.bytes.length + BATCH_OVERHEAD_BYTES)
  }

  /** Starts a new active segment, unless the present one is empty. */
  roll(nowMs: number): void {
    if (this.#active().baseOffset < this.#endOffset) this.#segments.push(new Segment(this.#endOffset, nowMs))
  }

  /** Every batch that ends at or after `offset`, in order. */
  *batches(offset: bigint = this.#startOffset): Generator<RecordBatch, void> {
    const segments = this.#segments
    const first = this.#segmentIndexOf(offset)
    for (let at = first; at < segments.length; at++) {
      const segment = segments[at] as Segment
      for (let index = at === first ? segment.indexOf(offset) : 0; index < segment.batches.length; index++) {
        yield segment.batches[index] as RecordBatch
      }
    }
  }

  /**
   * Reads batches from `offset` that end below `limitOffset`, cut at `maxBytes`. A first batch that is
   * larger than that is returned whole if `atLeastOneBatch` is set, and otherwise not at all.
   */
  read(offset: bigint, limitOffset: bigint, maxBytes: number, atLeastOneBatch: boolean): LogSlice {
    const chunks: Buffer[] = []
    let sizeBytes = 0
    let last: RecordBatch | undefined
    let full = offset >= limitOffset
    for (let at = this.#segmentIndexOf(offset); !full && at < this.#segments.length; at++) {
      const segment = this.#segments[at] as Segment
      const end = limitOffset >= this.#endOffset ? segment.batches.length : segment.indexOf(limitOffset)
      for (let index = segment.indexOf(offset); !full && index < end; index++) {
        const batch = segment.batches[index] as RecordBatch
        const room = maxBytes - sizeBytes
        const fits = batch.bytes.length <= room || (last === undefined && atLeastOneBatch)
        full = !fits
        if (full && (last === undefined || room <= 0)) break
        const chunk = fits ? batch.bytes : batch.bytes.subarray(0, room)
        chunks.push(chunk)
        sizeBytes += chunk.length
        last = batch
      }
      full ||= end < segment.batches.length
    }
    const cut = chunks.at(-1) !== last?.bytes
    return {
      chunks: joinNeighbours(chunks),
      cut,
      sizeBytes,
      nextOffset: last === undefined ? offset : nextOffsetAfter(last),
    }
  }

  /**
   * The aborted transactions that Kafka names with a slice that was read from `offset`. It looks as far as its
   * sparse index says the slice may reach, so some begin after the slice.
   */
  abortedIn(offset: bigint, { sizeBytes, nextOffset, cut }: LogSlice): AbortedTransaction[] {
    const at = this.#segmentIndexOf(sizeBytes === 0 ? offset : nextOffset - 1n)
    const segment = this.#segments[at] as Segment
    const from =
      sizeBytes === 0 ? (segment.batches[segment.indexOf(offset)]?.baseOffset ?? offset) : nextOffset
    const bound = segment.indexedAfter(from, !cut) ?? this.#segments[at + 1]?.baseOffset ?? this.#endOffset
    return this.#producers.abortedBetween(offset, bound)
  }

  /** Moves the log start up to `offset` and frees the batches that lie wholly below it. */
  deleteBefore(offset: bigint): void {
    if (offset <= this.#startOffset) return
    this.#startOffset = offset
    const count = this.#segmentIndexOf(offset) + 1
    this.replaceSegments(count, [(this.#segments[count - 1] as Segment).from(offset)])
    this.#epochs.forgetBefore(offset)
    this.#producers.keepAborted((abort) => abort.markerOffset >= offset)
  }

  /** Puts `replacements` in the place of the oldest `count` segments. */
  replaceSegments(count: number, replacements: readonly Segment[]): void {
    this.#setSegments([...replacements, ...this.#segments.slice(count)])
  }

  /** Begins the next leader epoch. With `truncateTo`, every batch that reaches that offset is lost first. */
  beginEpoch(truncateTo: bigint = this.#endOffset): void {
    if (truncateTo < this.#endOffset) this.#truncate(truncateTo)
    this.#epochs.beginNext(this.#endOffset)
  }

  /** Gives back the memory of a deleted partition. */
  release(): void {
    this.#hold(0)
  }

  toData(): LogData {
    return {
      startOffset: this.#startOffset,
      endOffset: this.#endOffset,
      cleanedOffset: this.cleanedOffset,
      epochs: [...this.#epochs.starts],
      segments: this.#segments.map(({ baseOffset, createdAtMs, batches }) => ({
        baseOffset,
        createdAtMs,
        batches: batches.map((batch) => batch.bytes),
      })),
      ...this.#producers.toData(),
    }
  }

  /** Replaces the whole log with what `toData` returned. */
  restore(data: LogData): void {
    this.#setSegments(
      data.segments.map(
        ({ baseOffset, createdAtMs, batches }) =>
          new Segment(baseOffset, createdAtMs, batches.map(wholeBatch)),
      ),
    )
    this.#startOffset = data.startOffset
    this.#endOffset = data.endOffset
    this.cleanedOffset = data.cleanedOffset
    this.#epochs = new LeaderEpochs(data.epochs)
    this.#producers = new ProducerStates(data)
  }

  #truncate(offset: bigint): void {
    const [cut] = this.batches(offset)
    const end = cut !== undefined && cut.baseOffset < offset ? cut.baseOffset : offset
    const index = this.#segmentIndexOf(end)
    const last = this.#segments[index] as Segment
    const kept = new Segment(last.baseOffset, last.createdAtMs, last.batches.slice(0, last.indexOf(end)))
    this.#setSegments([...this.#segments.slice(0, index), kept])
    this.#endOffset = end
    if (this.#startOffset > end) this.#startOffset = end
    if (this.cleanedOffset > kept.baseOffset) this.cleanedOffset = kept.baseOffset
    this.#producers = new ProducerStates()
    for (const batch of this.batches(0n)) this.#producers.apply(batch)
  }

  /** As in Kafka, a segment's age is measured in record time where records have one. */
  #isDueToRoll(batch: RecordBatch, policy: RollPolicy, nowMs: number): boolean {
    const active = this.#active()
    const first = active.batches[0]
    if (first === undefined) return false
    if (active.sizeBytes + batch.bytes.length > policy['segment.bytes']) return true
    const ageMs =
      first.maxTimestampMs >= 0 ? batch.maxTimestampMs - first.maxTimestampMs : nowMs - active.createdAtMs
    return ageMs > policy['segment.ms'] || (policy.compacts && ageMs > policy['max.compaction.lag.ms'])
  }

  #segmentIndexOf(offset: bigint): number {
    return Math.max(0, firstIndex(this.#segments, (segment) => segment.baseOffset > offset) - 1)
  }

  #active(): Segment {
    return this.#segments[this.#segments.length - 1] as Segment
  }

  #setSegments(segments: Segment[]): void {
    this.#segments = segments
    this.#hold(segments.reduce((sum, s) => sum + s.sizeBytes + s.batches.length * BATCH_OVERHEAD_BYTES, 0))
  }

  #hold(bytes: number): void {
    this.#usage.bytes += bytes - this.#heldBytes
    this.#heldBytes = bytes
  }
}

function wholeBatch(bytes: Buffer): RecordBatch {
  const batch = readBatch(bytes)
  if (batch?.bytes.length !== bytes.length) throw corruptBatch('its length does not match its bytes')
  return batch
}
