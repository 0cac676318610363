// Avro's primitives. A long is a zigzag varint: the lowest bit is the sign, and the rest is the value, or its
// complement if it is negative. The two are kept apart here, since doubling a large number would round it.

/** Items of type null take no bytes, so the size of a payload alone does not bound their number. */
const SPARE_ITEMS = 1_000_000
const MAX_LONG_BYTES = 10

/** Reads a payload, and refuses any length or count that does not fit in it. */
export class Input {
  readonly bytes: Buffer
  at = 0
  #itemsLeft: number

  constructor(bytes: Buffer) {
    this.bytes = bytes
    this.#itemsLeft = bytes.length + SPARE_ITEMS
  }

  /** Steps over `count` bytes, and returns where they start. */
  take(count: number): number {
    const start = this.at
    if (!(count >= 0 && start + count <= this.bytes.length))
      throw new Error('it is cut short, or a length in it is wrong')
    this.at += count
    return start
  }

  /** A number if that is exact, and otherwise a bigint. */
  long(): number | bigint {
    const { bytes, at: start } = this
    let byte = bytes[this.take(1)] as number
    const isNegative = (byte & 1) === 1
    let size = (byte & 0x7f) >> 1
    for (let scale = 0x40; byte >= 0x80; scale *= 0x80) {
      if (this.at - start === MAX_LONG_BYTES) throw new Error('an integer in it has over 64 bits')
      byte = bytes[this.take(1)] as number
      size += (byte & 0x7f) * scale
    }
    const value = isNegative ? -size - 1 : size
    if (Number.isSafeInteger(value)) return value
    let zigzag = 0n
    for (let at = this.at - 1; at >= start; at--)
      zigzag = (zigzag << 7n) | BigInt((bytes[at] as number) & 0x7f)
    if (zigzag >> 64n !== 0n) throw new Error('an integer in it has over 64 bits')
    return isNegative ? ~(zigzag >> 1n) : zigzag >> 1n
  }

  int(): number {
    const value = this.long()
    if (typeof value !== 'number' || (value | 0) !== value) throw new Error('an int in it has over 32 bits')
    return value
  }

  string(): string {
    return this.bytes.toString('utf8', this.take(Number(this.long())), this.at)
  }

  copy(count: number): Buffer {
    return Buffer.from(this.bytes.subarray(this.take(count), this.at))
  }

  /** How many items the next block of an array or a map has, or 0 at its end. */
  block(): number {
    const count = Number(this.long())
    // A negative count is followed by the size of its block.
    if (count < 0) this.long()
    this.#itemsLeft -= Math.abs(count)
    if (this.#itemsLeft < 0) throw new Error('it states more items than it can hold')
    return Math.abs(count)
  }
}

export class Output {
  bytes: Buffer = Buffer.allocUnsafe(128)
  at = 0

  /** Makes room for `count` bytes, and returns where they start. It may replace `bytes`. */
  reserve(count: number): number {
    const start = this.at
    this.at += count
    if (this.at > this.bytes.length) {
      const larger = Buffer.allocUnsafe(2 * this.at)
      this.bytes.copy(larger, 0, 0, start)
      this.bytes = larger
    }
    return start
  }

  long(value: number | bigint): void {
    const sign = value < 0 ? 1 : 0
    let low: number
    let rest: number
    let top = 0
    if (typeof value === 'number') {
      const size = sign ? -value - 1 : value
      low = size % 0x40
      rest = Math.floor(size / 0x40)
    } else {
      // Up to 57 bits follow the first byte: 49 in `rest`, which is seven bytes' worth, and 8 in `top`.
      const size = sign ? ~value : value
      low = Number(size & 0x3fn)
      rest = Number(BigInt.asUintN(49, size >> 6n))
      top = Number(size >> 55n)
    }
    let byte = 2 * low + sign
    while (rest > 0 || top > 0) {
      this.byte(byte | 0x80)
      byte = rest % 0x80
      rest = Math.floor(rest / 0x80) + (top & 0x7f) * 2 ** 42
      top >>= 7
    }
    this.byte(byte)
  }

  byte(value: number): void {
    const start = this.reserve(1)
    this.bytes[start] = value
  }

  string(text: string): void {
    const length = Buffer.byteLength(text)
    this.long(length)
    const start = this.reserve(length)
    this.bytes.write(text, start)
  }

  raw(bytes: Uint8Array): void {
    const start = this.reserve(bytes.length)
    this.bytes.set(bytes, start)
  }
}
