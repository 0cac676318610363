// A handler gets views of the fetched bytes and may change them. Retries, dead letters and key order need them as
// they were. One copy of a whole chunk costs far less than a copy of each record.

const MOST_SPARES = 16
const MOST_SPARE_BYTES = 4 * 1024 * 1024

/** A chunk's bytes as they were read. */
export class PristineBytes {
  readonly #data: Buffer
  readonly #copy: Buffer
  readonly #spares: Buffer[]

  /** `spares` holds memory that earlier copies have given back. */
  constructor(data: Buffer, spares: Buffer[]) {
    const index = spares.findLastIndex(({ length }) => length >= data.length && length <= 2 * data.length)
    const [spare] = index < 0 ? [] : spares.splice(index, 1)
    this.#data = data
    this.#copy = spare ?? Buffer.allocUnsafe(data.length + (data.length >> 4))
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
    const spares = this.#spares
    spares.push(this.#copy)
    while (
      spares.length > MOST_SPARES ||
      spares.reduce((sum, { length }) => sum + length, 0) > MOST_SPARE_BYTES
    )
      spares.shift()
  }
}
