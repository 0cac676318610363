import {
  type ConsumerRecord,
  corruptBatch,
  KafkaError,
  messageOf,
  nextOffsetAfter,
  type Position,
  type RecordBatch,
  RecordDecoder,
  verifyChecksum,
} from '@tidemark/shared'
import type { RecordSource } from '../api/record-access.ts'
import type { ByteBudget } from './byte-budget.ts'
import { Continuity } from './continuity.ts'
import { type AbortedTransaction, FetchedBatches } from './fetched-batches.ts'
import { keepFromTransfer } from './untransferable.ts'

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
  /** With the open batch at its decompressed size. */
  sizeBytes = 0
  /** Why nothing can be read after the buffered data. */
  fault: KafkaError | null = null
  readonly #host: BufferHost
  readonly #epochs: { after: bigint; epoch: number }[] = []
  readonly #continuity = new Continuity()
  #source: RecordSource
  #fetched: FetchedBatches[] = []
  #decoder: RecordDecoder | null = null
  #inflatedBytes = 0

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
    return this.#inflatedBytes > 0
  }

  /** When the next batch to be read was begun, as far as its header tells. */
  get nextTimestampMs(): number | null {
    const batch = this.#fetched[0]?.current
    if (batch === undefined) return null
    return batch.logAppendTime || batch.deleteHorizon ? batch.maxTimestampMs : batch.baseTimestampMs
  }

  /** Appends up to `maxRecords` records of one batch, and returns their bytes. A corrupt batch sets `fault`. */
  read(into: ConsumerRecord[], maxRecords: number): Buffer | null {
    const { length } = into
    for (let fetched = this.#fetched[0]; fetched; fetched = this.#fetched[0]) {
      try {
        const data = this.#read(fetched, into, maxRecords)
        if (into.length > length) return data
      } catch (cause) {
        into.length = length
        this.discard()
        this.fault = this.#unreadable(fetched.broker, this.nextOffset, cause)
      }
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
  append(broker: string, records: Buffer, aborted: readonly AbortedTransaction[], first: boolean): void {
    try {
      const fetched = new FetchedBatches(broker, records, aborted, this.fetchOffset)
      const { last } = fetched
      if (last === undefined && !first) return
      if (last === undefined) throw corruptBatch('it is longer than the data that holds it')
      if (nextOffsetAfter(last) <= this.fetchOffset) throw corruptBatch('it ends before the offset asked for')
      if (!this.#continuity.admits(fetched, this.fetchOffset, this.endOffset)) return
      keepFromTransfer(last.bytes.buffer)
      this.#fetched.push(fetched)
      this.#count(fetched.sizeBytes)
      this.fetchOffset = nextOffsetAfter(last)
      this.fetchEpoch = last.leaderEpoch < 0 ? null : last.leaderEpoch
      this.lastBatchBytes = last.bytes.length
    } catch (cause) {
      this.fault = this.#unreadable(broker, this.fetchOffset, cause)
    }
  }

  /** Drops what is not yet taken, so that it is fetched again. */
  discard(): void {
    this.deflate()
    this.#count(-this.sizeBytes)
    this.#fetched = []
    this.fault = null
    this.fetchOffset = this.nextOffset
    this.fetchEpoch = this.leaderEpochAt(this.nextOffset)
  }

  /** Closes the open batch. If it is opened again, reading goes on from `nextOffset`. */
  deflate(): void {
    this.#decoder = null
    this.#count(-this.#inflatedBytes)
    this.#inflatedBytes = 0
    this.#host.budget.deflated(this)
  }

  #read(fetched: FetchedBatches, into: ConsumerRecord[], maxRecords: number): Buffer | null {
    const batch = fetched.current as RecordBatch
    const decoder = this.#decoder ?? this.#open(fetched, batch)
    const data = decoder && this.#decode(decoder, into, maxRecords)
    if (decoder !== null && decoder.recordsLeft > 0) {
      this.nextOffset = (into.at(-1) as ConsumerRecord).offset + 1n
      return data
    }
    if (decoder !== null) this.deflate()
    const end = nextOffsetAfter(batch)
    if (end > this.nextOffset) this.nextOffset = end
    fetched.advance()
    if (fetched.current !== undefined) return data
    this.#fetched.shift()
    this.#count(-fetched.sizeBytes)
    this.#host.wantsFetch()
    return data
  }

  /** A batch may begin before the position; its earlier records are decoded and dropped. */
  #decode(decoder: RecordDecoder, into: ConsumerRecord[], maxRecords: number): Buffer {
    let before = decoder.decodedBytes
    while (decoder.recordsLeft > 0) {
      decoder.decode(into, 1)
      if ((into[into.length - 1] as ConsumerRecord).offset >= this.nextOffset) break
      into.pop()
      before = decoder.decodedBytes
    }
    decoder.decode(into, maxRecords - 1)
    const { data, decodedBytes } = decoder
    return decodedBytes - before === data.length ? data : data.subarray(before, decodedBytes)
  }

  /** Even a batch that is passed over is checked, since its header decides how far the position moves. */
  #open(fetched: FetchedBatches, batch: RecordBatch): RecordDecoder | null {
    verifyChecksum(batch)
    if (batch.leaderEpoch >= 0 && batch.leaderEpoch !== this.#epochs.at(-1)?.epoch) {
      // The earlier epoch may end anywhere in a gap before the batch, and a position past its end looks truncated.
      const afterGap = batch.baseOffset > this.nextOffset
      this.#epochs.push({ after: afterGap ? this.nextOffset : batch.baseOffset, epoch: batch.leaderEpoch })
    }
    if (!fetched.isDeliverable(batch)) return null
    const compressed = batch.compression !== 'none'
    if (compressed) this.#host.budget.inflating(this)
    const leaderEpoch = batch.leaderEpoch < 0 ? null : batch.leaderEpoch
    if (leaderEpoch !== this.#source.leaderEpoch) this.#source = { ...this.#source, leaderEpoch }
    this.#decoder = new RecordDecoder(batch, this.#source)
    if (compressed) {
      keepFromTransfer(this.#decoder.data.buffer)
      this.#inflatedBytes = this.#decoder.sizeBytes
      this.#count(this.#inflatedBytes)
    }
    return this.#decoder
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
