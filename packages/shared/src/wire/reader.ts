import { KafkaError } from '../errors/kafka-error.ts'

/** An item costs far more as an object than on the wire, so the bytes left are not bound enough. */
export const MAX_ITEMS_PER_MESSAGE = 1_000_000

type ReadItem<T> = (reader: Reader, version: number) => T

/** Reads Kafka's primitive types. Every length is checked against the bytes that are left. */
export class Reader {
  /** Flexible versions use varint lengths and end each struct with tagged fields. */
  flexible = false
  readonly #buffer: Buffer
  #position = 0
  #end: number
  #items = 0

  constructor(buffer: Buffer) {
    this.#buffer = buffer
    this.#end = buffer.length
  }

  get remaining(): number {
    return this.#end - this.#position
  }

  bool(): boolean {
    return this.int8() !== 0
  }

  int8(): number {
    return this.#buffer.readInt8(this.#take(1))
  }

  int16(): number {
    return this.#buffer.readInt16BE(this.#take(2))
  }

  uint16(): number {
    return this.#buffer.readUInt16BE(this.#take(2))
  }

  int32(): number {
    return this.#buffer.readInt32BE(this.#take(4))
  }

  int64(): bigint {
    return this.#buffer.readBigInt64BE(this.#take(8))
  }

  float64(): number {
    return this.#buffer.readDoubleBE(this.#take(8))
  }

  uuid(): string {
    return this.#buffer.toString('base64url', this.#take(16), this.#position)
  }

  unsignedVarint(): number {
    let value = 0
    for (let shift = 0; shift <= 28; shift += 7) {
      const byte = this.#buffer[this.#take(1)] as number
      value |= (byte & 0x7f) << shift
      if (byte < 0x80) return value >>> 0
    }
    throw this.#malformed('a varint is longer than 5 bytes')
  }

  string(): string {
    return this.nullableString() ?? this.#refuseNull('string')
  }

  nullableString(): string | null {
    const length = this.flexible ? this.unsignedVarint() - 1 : this.int16()
    if (length > 0x7fff) throw this.#malformed(`a string of ${length} bytes is over the limit of 32767`)
    if (length < 0) return null
    const text = this.#buffer.toString('utf8', this.#take(length), this.#position)
    // A byte that is not UTF-8 reads as three, and a name that cannot be written back would break every listing.
    if (length > 0x7fff / 3 && Buffer.byteLength(text) > 0x7fff)
      throw this.#malformed('a long string is not UTF-8')
    return text
  }

  bytes(): Buffer {
    return this.nullableBytes() ?? this.#refuseNull('byte string')
  }

  /** Returns a view into the message, not a copy. */
  nullableBytes(): Buffer | null {
    const length = this.#length()
    return length < 0 ? null : this.#buffer.subarray(this.#take(length), this.#position)
  }

  array<T>(readItem: ReadItem<T>, version: number): T[] {
    return this.nullableArray(readItem, version) ?? this.#refuseNull('array')
  }

  nullableArray<T>(readItem: ReadItem<T>, version: number): T[] | null {
    const count = this.#length()
    if (count < 0) return null
    if (count > this.remaining) throw this.#malformed(`${count} items cannot fit in ${this.remaining} bytes`)
    this.#items += count
    if (this.#items > MAX_ITEMS_PER_MESSAGE) {
      throw this.#malformed(`it holds more than the limit of ${MAX_ITEMS_PER_MESSAGE} array items`)
    }
    const items: T[] = []
    for (let index = 0; index < count; index++) items.push(readItem(this, version))
    return items
  }

  nullableStruct<T>(read: ReadItem<T>, version: number, tagged: boolean): T | null {
    const present = tagged ? this.unsignedVarint() > 0 : this.int8() >= 0
    return present ? read(this, version) : null
  }

  /** Reads a struct's tagged fields. Whatever `visit` leaves unread is skipped. */
  tags(visit?: (tag: number, reader: Reader) => void): void {
    if (!this.flexible) return
    for (let count = this.unsignedVarint(); count > 0; count--) {
      const tag = this.unsignedVarint()
      const start = this.#take(this.unsignedVarint())
      if (visit === undefined) continue
      const outerEnd = this.#end
      this.#end = this.#position
      this.#position = start
      visit(tag, this)
      this.#position = this.#end
      this.#end = outerEnd
    }
  }

  #length(): number {
    return this.flexible ? this.unsignedVarint() - 1 : this.int32()
  }

  #take(length: number): number {
    if (length > this.remaining)
      throw this.#malformed(`${length} bytes are needed and ${this.remaining} are left`)
    this.#position += length
    return this.#position - length
  }

  #refuseNull(kind: string): never {
    throw this.#malformed(`a required ${kind} is null`)
  }

  #malformed(reason: string): KafkaError {
    return new KafkaError('MALFORMED_MESSAGE', `Malformed Kafka message at byte ${this.#position}: ${reason}`)
  }
}
