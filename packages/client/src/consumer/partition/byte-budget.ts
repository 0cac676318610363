/** Holds a decompressed batch that it can give up and decompress again later. */
export interface Inflater {
  deflate(): void
}

/**
 * One consumer's memory, counted in bytes. Fetching fills one half and the delivery layer the other, so
 * that neither can crowd the other out.
 */
export class ByteBudget {
  readonly limitBytes: number
  /** Fetched and not yet taken, with open batches at their decompressed size. */
  bufferedBytes = 0
  /** Taken, and still held by the delivery layer. */
  chargedBytes = 0
  /** The most that the fetches in flight may bring. */
  requestedBytes = 0
  readonly #inflaters: Inflater[] = []

  constructor(limitBytes: number) {
    this.limitBytes = limitBytes
  }

  get usedBytes(): number {
    return this.bufferedBytes + this.chargedBytes
  }

  get fetchLimitBytes(): number {
    return Math.ceil(this.limitBytes / 2)
  }

  get fetchRoomBytes(): number {
    return this.fetchLimitBytes - this.bufferedBytes - this.requestedBytes
  }

  /** Whether the delivery layer should finish what it holds before it takes more. */
  get exhausted(): boolean {
    return this.chargedBytes >= this.fetchLimitBytes || this.usedBytes >= this.limitBytes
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
