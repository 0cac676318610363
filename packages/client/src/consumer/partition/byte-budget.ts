/** With a small budget, single records may still take this much. */
const LEAST_RESERVE_BYTES = 1024 * 1024

/** Holds a decompressed batch that it can give up and decompress again later. */
export interface Inflater {
  deflate(): void
}

/**
 * One consumer's memory, counted in bytes. Fetching fills one half and unfinished records the other, so
 * that neither can crowd the other out. When stuck records fill theirs, a reserve lets every other
 * partition go on one record at a time.
 */
export class ByteBudget {
  /** Of finished records, in all. */
  finishedBytes = 0
  /** Fetched and not yet taken, with open batches at their decompressed size. */
  bufferedBytes = 0
  /** Taken and not yet finished. */
  heldBytes = 0
  /** The part of `heldBytes` that was taken from the reserve. */
  reserveBytes = 0
  /** The most that the fetches in flight may bring. */
  requestedBytes = 0
  readonly halfBytes: number
  /** The most that fetching can ever fill. */
  readonly mostFetchBytes: number
  readonly #baseBytes: number
  /** What is added to fetching's half for a distant broker. */
  #stretchBytes = 0
  readonly #inflaters: Inflater[] = []

  constructor(limitBytes: number, mostStretchBytes = 0) {
    this.#baseBytes = limitBytes
    this.halfBytes = Math.ceil(limitBytes / 2)
    this.mostFetchBytes = this.halfBytes + mostStretchBytes
  }

  get limitBytes(): number {
    return this.#baseBytes + this.#stretchBytes
  }

  get usedBytes(): number {
    return this.bufferedBytes + this.heldBytes
  }

  /** The stretch is for data on its way. While what has arrived fills its own half, no more is asked for. */
  get fetchRoomBytes(): number {
    if (this.bufferedBytes >= this.halfBytes) return 0
    return this.halfBytes + this.#stretchBytes - this.bufferedBytes - this.requestedBytes
  }

  /** Whether unfinished records fill their half. */
  get full(): boolean {
    return this.heldBytes >= this.halfBytes
  }

  /** Whether a partition that holds nothing may take something, although it is not admitted. */
  get canSpare(): boolean {
    return !this.full || this.reserveBytes < Math.max(LEAST_RESERVE_BYTES, this.#baseBytes / 4)
  }

  /** Makes room to fetch `windowBytes`. The room shrinks again only as what fills it is read. */
  stretchTo(windowBytes: number): void {
    const filledBytes = Math.min(
      this.#stretchBytes,
      this.bufferedBytes + this.requestedBytes - this.halfBytes,
    )
    this.#stretchBytes = Math.max(0, filledBytes, windowBytes - this.halfBytes)
  }

  /** Whether more records may be taken. Reading on in a decompressed batch only moves bytes; opening another adds them. */
  admits(inflated: boolean): boolean {
    return !this.full && (inflated || this.usedBytes < this.limitBytes)
  }

  /** Called before a batch is decompressed. A batch's size is unknown until then, so others make way first. */
  inflating(inflater: Inflater): void {
    while (this.#inflaters.length > 0 && this.usedBytes >= this.limitBytes) this.#inflaters.shift()?.deflate()
    this.#inflaters.push(inflater)
  }

  deflated(inflater: Inflater): void {
    const index = this.#inflaters.indexOf(inflater)
    if (index >= 0) this.#inflaters.splice(index, 1)
  }
}
