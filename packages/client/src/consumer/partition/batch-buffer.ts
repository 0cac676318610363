import {
  BATCH_HEADER_BYTES,
  type ConsumerRecord,
  corruptBatch,
  KafkaError,
  messageOf,
  type Position,
  RecordCursor,
} from '@tidemark/shared'
import type { RecordSource } from '../api/record-access.ts'
import type { ByteBudget } from './byte-budget.ts'
import { Continuity } from './continuity.ts'
import { type AbortedTransaction, FetchedBatches } from './fetched-batches.ts'
import type { FramePool } from './frame-pool.ts'
import { InflatedBatches } from './inflated-batches.ts'
import { keepFromTransfer } from './untransferable.ts'

/** Records that are not compressed are copied out of their frame in pieces that die young: some 24 records, within these sizes. */
const PIECE = { records: 24, leastBytes: 64 * 1024, mostBytes: 256 * 1024 }

interface BufferHost {
  readonly budget: ByteBudget
  wantsFetch(): void
}

/** One lease's fetched batches: the fetcher appends at `fetchOffset`, and records are read at `nextOffset`. */
export class BatchBuffer {
  /** The offset after all that was read. It also moves over holes, markers, and aborted or empty batches. */
  nextOffset: bigint
  fetchOffset: bigint
  /** The leader epoch of the data just before `fetchOffset`. */
  fetchEpoch: number | null
  /** The end of the readable log at the last fetch. */
  endOffset: bigint | null = null
  lastBatchBytes = 0
  /** What an offset took in the last fetch, or 0 before the first. */
  offsetBytes = 0
  /** With the open batch at its decompressed size. */
  sizeBytes = 0
  /** Why nothing can be read after the buffered data. */
  fault: KafkaError | null = null
  readonly #host: BufferHost
  readonly #epochs: { after: bigint; epoch: number }[] = []
  readonly #continuity = new Continuity()
  #source: RecordSource
  #fetched: FetchedBatches[] = []
  readonly #cursor = new RecordCursor()
  /** Whether the cursor is in the batch that is being read. */
  #isOpen = false
  #inflated: InflatedBatches | null = null
  /** Up to here in the first fetched data, batches are decompressed one at a time. */
  #singlyUntil = 0

  constructor(host: BufferHost, start: Position, lease: object) {
    const { topic, partition, topicId = null, nextOffset, leaderEpoch = null } = start
    this.#host = host
    this.#source = { topic, partition, topicId, leaderEpoch: null, lease }
    this.nextOffset = this.fetchOffset = nextOffset
    this.fetchEpoch = leaderEpoch
    if (leaderEpoch !== null) this.#epochs.push({ after: nextOffset - 1n, epoch: leaderEpoch })
  }

  /** Whether there is neither data nor a fault to read. */
  get empty(): boolean {
    return this.#fetched.length === 0 && this.fault === null
  }

  /** Whether a decompressed batch is half read. Finishing it before turning to another lease saves memory. */
  get inflated(): boolean {
    return this.#inflated !== null
  }

  /** When the next batch to be read was begun, as far as its header tells. */
  get nextTimestampMs(): number | null {
    const batch = this.#fetched[0]?.batch.toBatch()
    if (batch === undefined) return null
    return batch.logAppendTime || batch.deleteHorizon ? batch.maxTimestampMs : batch.baseTimestampMs
  }

  /**
   * Appends up to `maxRecords` records of one leader epoch, and returns the bytes that they are views of.
   * A corrupt batch sets `fault`.
   */
  read(into: ConsumerRecord[], maxRecords: number): Buffer | null {
    for (let fetched = this.#fetched[0]; fetched; fetched = this.#fetched[0]) {
      const data = this.#readPiece(fetched, into, into.length + maxRecords)
      if (fetched.done) {
        this.#fetched.shift()
        this.#singlyUntil = 0
        this.#count(-fetched.sizeBytes)
        fetched.release()
        this.#host.wantsFetch()
      }
      if (data !== null) return data
    }
    return null
  }

  /** The leader epoch to commit beside `nextOffset`, which is that of the data just before it. */
  leaderEpochAt(nextOffset: bigint): number | null {
    return this.#epochs.findLast(({ after }) => after < nextOffset)?.epoch ?? null
  }

  /** Where the data of later leaders than `leaderEpoch` begins, or 0 if that is before anything that was read. */
  endOfEpoch(leaderEpoch: number): bigint {
    const index = this.#epochs.findIndex(({ epoch }) => epoch > leaderEpoch)
    return index > 0 ? (this.#epochs[index]?.after as bigint) : 0n
  }

  /**
   * Buffers what a fetch at `fetchOffset` returned. A broker sends the first data of a response whole,
   * whatever its size, so there a partial batch is corrupt and fetching it again would never end.
   */
  append(
    broker: string,
    records: Buffer,
    aborted: readonly AbortedTransaction[],
    first: boolean,
    frames?: FramePool,
  ): void {
    try {
      const fetched = new FetchedBatches(broker, records, aborted, this.fetchOffset)
      const { last } = fetched
      if (fetched.count === 0 && !first) return
      if (fetched.count === 0) throw corruptBatch('it is longer than the data that holds it')
      if (last.nextOffset <= this.fetchOffset) throw corruptBatch('it ends before the offset asked for')
      if (!this.#continuity.admits(fetched, this.fetchOffset, this.endOffset)) return
      if (frames !== undefined) fetched.release = frames.hold(records, fetched)
      this.#fetched.push(fetched)
      this.#count(fetched.sizeBytes)
      this.offsetBytes = fetched.sizeBytes / Number(last.nextOffset - fetched.batch.baseOffset)
      this.fetchOffset = last.nextOffset
      this.fetchEpoch = last.leaderEpoch < 0 ? null : last.leaderEpoch
      this.lastBatchBytes = last.sizeBytes
    } catch (cause) {
      this.fault = this.#unreadable(broker, this.fetchOffset, cause)
    }
  }

  /** Drops what is not yet taken, so that it is fetched again. */
  discard(): void {
    this.deflate()
    this.#count(-this.sizeBytes)
    for (const fetched of this.#fetched) fetched.release()
    this.#fetched = []
    this.#singlyUntil = 0
    this.fault = null
    this.fetchOffset = this.nextOffset
    this.fetchEpoch = this.leaderEpochAt(this.nextOffset)
  }

  /** Closes the open batch. If it is opened again, reading goes on from `nextOffset`. */
  deflate(): void {
    this.#isOpen = false
    this.#count(-(this.#inflated?.data.length ?? 0))
    this.#inflated = null
    this.#host.budget.deflated(this)
  }

  /** Reads batch after batch, while their records lie in one piece of memory. Returns null if there were none. */
  #readPiece(fetched: FetchedBatches, into: ConsumerRecord[], mostLength: number): Buffer | null {
    const { batch } = fetched
    const cursor = this.#cursor
    const firstIndex = into.length
    let soundLength = firstIndex
    /** It begins with the first record. `from` and `to` are places in what the cursor reads. */
    let piece: Buffer | null = null
    let [from, to] = [0, 0]
    let inFrame = false
    try {
      while (!fetched.done && into.length < mostLength) {
        if (piece !== null) {
          const fits = inFrame
            ? batch.compression === 'none' && batch.old === null && batch.start < from + piece.length
            : this.#inflated?.find(batch)
          if (!(fits || batch.control) || batch.leaderEpoch !== (this.#source.leaderEpoch ?? -1)) break
        }
        if (this.#isOpen || this.#open(fetched)) {
          if (piece === null) {
            piece = this.#beginPiece(fetched, mostLength - into.length)
            inFrame = this.#inflated === null
            from = cursor.at
          }
          cursor.decode(into, mostLength - into.length)
          if (into.length > soundLength) to = cursor.at
          soundLength = into.length
          if (cursor.recordsLeft > 0) {
            this.#reach((into.at(-1) as ConsumerRecord).offset + 1n)
            break
          }
        }
        this.#isOpen = false
        if (this.#inflated?.endsWith(batch)) this.deflate()
        this.#reach(batch.nextOffset)
        fetched.advance()
      }
    } catch (cause) {
      into.length = soundLength
      this.discard()
      this.fault = this.#unreadable(fetched.broker, this.nextOffset, cause)
    }
    cursor.forgetData()
    return soundLength === firstIndex ? null : (piece as Buffer).subarray(0, to - from)
  }

  /** A batch may begin before the position. Returns null if none of its records is left. */
  #beginPiece({ batch, sizeBytes }: FetchedBatches, maxRecords: number): Buffer | null {
    const cursor = this.#cursor
    const data = this.#inflated?.data ?? batch.data
    cursor.readFrom(data)
    if (batch.baseOffset < this.nextOffset) cursor.skipTo(this.nextOffset)
    const { at, recordsLeft } = cursor
    if (recordsLeft === 0) return null
    if (this.#inflated !== null) return data.subarray(at)
    const recordBytes = (batch.end - batch.start) / batch.recordCount
    const pieceBytes = Math.min(PIECE.mostBytes, Math.max(PIECE.leastBytes, PIECE.records * recordBytes))
    const expectedBytes = recordBytes * Math.min(1.05 * maxRecords, Math.floor(pieceBytes / recordBytes))
    const end = Math.max(cursor.nextRecordEnd, Math.min(sizeBytes, at + Math.ceil(expectedBytes) + 256))
    const piece = Buffer.allocUnsafe(end - at)
    data.copy(piece, 0, at, end)
    keepFromTransfer(piece.buffer)
    cursor.readFrom(data, piece, at)
    return piece
  }

  /** Even a batch that is passed over is checked, since its header decides how far the position moves. */
  #open(fetched: FetchedBatches): boolean {
    const { batch } = fetched
    batch.verifyChecksum()
    if (batch.leaderEpoch >= 0 && batch.leaderEpoch !== this.#epochs.at(-1)?.epoch) {
      // The earlier epoch may end anywhere in a gap before the batch, and a position past its end looks truncated.
      const afterGap = batch.baseOffset > this.nextOffset
      this.#epochs.push({ after: afterGap ? this.nextOffset : batch.baseOffset, epoch: batch.leaderEpoch })
    }
    if (!fetched.isDeliverable()) return false
    const leaderEpoch = batch.leaderEpoch < 0 ? null : batch.leaderEpoch
    if (leaderEpoch !== this.#source.leaderEpoch) this.#source = { ...this.#source, leaderEpoch }
    if (batch.compression === 'none' && batch.old === null)
      this.#cursor.open(batch, this.#source, batch.start + BATCH_HEADER_BYTES, batch.end)
    else {
      const { start, end } = this.#inflated?.find(batch) ? this.#inflated : this.#inflate(fetched)
      this.#cursor.open(batch, this.#source, start, end)
    }
    this.#isOpen = true
    return true
  }

  #inflate(fetched: FetchedBatches): InflatedBatches {
    const { budget } = this.#host
    budget.inflating(this)
    const inflated = new InflatedBatches(
      fetched,
      fetched.batch.start < this.#singlyUntil ? 0 : budget.halfBytes / 4,
    )
    keepFromTransfer(inflated.data.buffer)
    this.#singlyUntil = Math.max(this.#singlyUntil, inflated.failedUntil)
    this.#inflated = inflated
    this.#count(inflated.data.length)
    return inflated
  }

  #reach(nextOffset: bigint): void {
    if (nextOffset > this.nextOffset) this.nextOffset = nextOffset
  }

  #count(bytes: number): void {
    this.sizeBytes += bytes
    this.#host.budget.bufferedBytes += bytes
  }

  #unreadable(broker: string, offset: bigint, cause: unknown): KafkaError {
    const { topic, partition } = this.#source
    return new KafkaError(
      cause instanceof KafkaError ? cause.code : 'CORRUPT_MESSAGE',
      `Cannot read ${topic}-${partition} at offset ${offset} from ${broker}. ${messageOf(cause)}`,
      { cause, broker, topic, partition, offset, retriable: false },
    )
  }
}
