import {
  corruptBatch,
  markerOutcome,
  nextOffsetAfter,
  type RecordBatch,
  readFetchedBatch,
} from '@tidemark/shared'

export interface AbortedTransaction {
  producerId: bigint
  firstOffset: bigint
}

/** A view keeps its whole frame alive, so data that is less than this share of its frame is copied out. */
const LEAST_SHARE_OF_FRAME = 1 / 8

/** The whole batches that one fetch brought for one partition, and which of them were aborted. */
export class FetchedBatches {
  readonly broker: string
  readonly sizeBytes: number = 0
  readonly #batches: RecordBatch[] = []
  /** Latest first, so that the next to begin is at the end. */
  readonly #abortsAhead: AbortedTransaction[]
  readonly #aborting = new Set<bigint>()
  #index = 0

  /**
   * Throws if the first batch is corrupt. A later one that is corrupt, or whose base offset nothing bears
   * out, is left to be the first of the next fetch.
   */
  constructor(broker: string, records: Buffer, aborted: readonly AbortedTransaction[], askedOffset: bigint) {
    this.broker = broker
    this.#abortsAhead = aborted.toSorted((a, b) => Number(b.firstOffset - a.firstOffset))
    const data = pinsFrame(records) ? copyOf(records) : records
    const batches = this.#batches
    let end = askedOffset
    let adjoins = true
    try {
      for (
        let batch = readFetchedBatch(data);
        batch !== null;
        batch = readFetchedBatch(data, this.sizeBytes)
      ) {
        if (batch.lastOffsetDelta < 0) throw corruptBatch('its offsets are out of order')
        if (batches.length > 0 && batch.baseOffset < end) {
          // Of two batches that overlap, the earlier is in the clear only if it adjoins its predecessor.
          if (!adjoins) this.sizeBytes -= batches.pop()?.bytes.length ?? 0
          adjoins = true
          throw corruptBatch('its offsets overlap those of the next')
        }
        adjoins = batch.baseOffset === end
        end = nextOffsetAfter(batch)
        batches.push(batch)
        this.sizeBytes += batch.bytes.length
      }
    } catch (error) {
      if (batches.length === 0) throw error
    }
    if (!adjoins && batches.length > 1) this.sizeBytes -= batches.pop()?.bytes.length ?? 0
  }

  /** Whether the first batch ends exactly where a second begins. */
  get firstAdjoinsNext(): boolean {
    const [first, second] = this.#batches
    return first !== undefined && nextOffsetAfter(first) === second?.baseOffset
  }

  get current(): RecordBatch | undefined {
    return this.#batches[this.#index]
  }

  get last(): RecordBatch | undefined {
    return this.#batches.at(-1)
  }

  advance(): void {
    this.#index++
  }

  /** Whether a batch holds records for the program. Ask for each batch in order; asking again is harmless. */
  isDeliverable(batch: RecordBatch): boolean {
    if (!batch.transactional) return !batch.control
    const end = nextOffsetAfter(batch)
    for (
      let next = this.#abortsAhead.at(-1);
      next && next.firstOffset < end;
      next = this.#abortsAhead.at(-1)
    ) {
      this.#aborting.add(next.producerId)
      this.#abortsAhead.pop()
    }
    if (!batch.control) return !this.#aborting.has(batch.producerId)
    if (markerOutcome(batch) === 'abort') this.#aborting.delete(batch.producerId)
    return false
  }
}

function copyOf(data: Buffer): Buffer {
  const copy = Buffer.allocUnsafeSlow(data.length)
  copy.set(data)
  return copy
}

function pinsFrame({ length, buffer }: Buffer): boolean {
  return buffer.byteLength > 65_536 && length < buffer.byteLength * LEAST_SHARE_OF_FRAME
}
