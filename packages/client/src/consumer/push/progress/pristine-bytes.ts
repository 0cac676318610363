// A handler gets views of the fetched bytes and may change them. Retries, dead letters and key order need them as
// they were. One copy of a whole chunk costs far less than a copy of each record.

const MOST_SPARES = 16
const LARGEST_SPARE_BYTES = 256 * 1024

/** A chunk's bytes as they were read. */
export class PristineBytes {
  readonly #data: Buffer
  readonly #copy: Buffer
  readonly #spares: Buffer[]

  /** `spares` holds memory that earlier copies have given back. */
  constructor(data: Buffer, spares: Buffer[]) {
    const spare = spares.pop()
    const fits = spare !== undefined && spare.length >= data.length && spare.length <= 2 * data.length
    this.#data = data
    this.#copy = fits ? spare : Buffer.allocUnsafe(data.length + (data.length >> 4))
    this.#spares = spares
    this.#copy.set(data)
  }

  /** A new buffer with what `view`, a part of the chunk's bytes, held at first. */
  original(view: Buffer): Buffer {
    const original = Buffer.allocUnsafe(view.length)
    const start = view.byteOffset - this.#data.byteOffset
    if (view.length > 0) this.#copy.copy(original, 0, start, start + view.length)
    return original
  }

  /** Call it once, when every record of the chunk is finished. */
  release(): void {
    if (this.#spares.length < MOST_SPARES && this.#copy.length <= LARGEST_SPARE_BYTES)
      this.#spares.push(this.#copy)
  }
}
