import { KafkaError } from '../errors/kafka-error.ts'

/** Byte strings from this size on are passed to the socket as they are, not copied. */
const BORROW_FROM_BYTES = 4096
const MAX_SCRATCH_BYTES = 64 * 1024

type WriteItem<T> = (writer: Writer, item: T, version: number) => void
type TaggedField = readonly [tag: number, write: (writer: Writer) => void]

/** Writes Kafka's primitive types into a list of chunks. */
export class Writer {
  /** Flexible versions use varint lengths and end each struct with tagged fields. */
  flexible = false
  readonly #chunks: Buffer[] = []
  #scratch = Buffer.allocUnsafe(256)
  #start = 0
  #position = 0

  bool(value: boolean): void {
    this.int8(value ? 1 : 0)
  }

  int8(value: number): void {
    this.#position = this.#room(1).writeInt8(value, this.#position)
  }

  int16(value: number): void {
    this.#position = this.#room(2).writeInt16BE(value, this.#position)
  }

  uint16(value: number): void {
    this.#position = this.#room(2).writeUInt16BE(value, this.#position)
  }

  int32(value: number): void {
    this.#position = this.#room(4).writeInt32BE(value, this.#position)
  }

  int64(value: bigint): void {
    this.#position = this.#room(8).writeBigInt64BE(value, this.#position)
  }

  float64(value: number): void {
    this.#position = this.#room(8).writeDoubleBE(value, this.#position)
  }

  uuid(value: string): void {
    const bytes = Buffer.from(value, 'base64url')
    if (bytes.length !== 16) throw unwritable(`"${value}" is not a Kafka uuid`)
    this.#raw(bytes)
  }

  unsignedVarint(value: number): void {
    const buffer = this.#room(5)
    let rest = value
    for (; rest >= 0x80; rest >>>= 7) buffer[this.#position++] = rest | 0x80
    buffer[this.#position++] = rest
  }

  string(value: string | null, nullable = false): void {
    const length = value === null ? nullLength(nullable) : Buffer.byteLength(value)
    if (length > 0x7fff) throw unwritable(`a string of ${length} bytes is over the limit of 32767`)
    if (this.flexible) this.unsignedVarint(length + 1)
    else this.int16(length)
    if (value === null) return
    const buffer = this.#room(length)
    this.#position += buffer.write(value, this.#position)
  }

  bytes(value: Buffer | null, nullable = false): void {
    this.#length(value === null ? nullLength(nullable) : value.length)
    if (value !== null) this.#raw(value)
  }

  records(value: Buffer | readonly Buffer[] | null, nullable = false): void {
    if (value === null || Buffer.isBuffer(value)) {
      this.bytes(value, nullable)
      return
    }
    this.#length(byteLengthOf(value))
    for (const piece of value) this.#raw(piece)
  }

  array<T>(items: readonly T[] | null, writeItem: WriteItem<T>, version: number, nullable = false): void {
    this.#length(items === null ? nullLength(nullable) : items.length)
    if (items !== null) for (const item of items) writeItem(this, item, version)
  }

  nullableStruct<T>(value: T | null, write: WriteItem<T>, version: number, tagged: boolean): void {
    if (value === null) this.int8(tagged ? 0 : -1)
    else {
      this.int8(1)
      write(this, value, version)
    }
  }

  /** Ends a struct with its tagged fields, which must be in rising order. */
  tags(fields?: readonly (TaggedField | null)[]): void {
    if (!this.flexible) return
    const present = fields?.filter((field) => field !== null)
    this.unsignedVarint(present?.length ?? 0)
    if (present === undefined) return
    for (const [tag, write] of present) {
      const inner = new Writer()
      inner.flexible = true
      write(inner)
      const bytes = inner.toBuffer()
      this.unsignedVarint(tag)
      this.unsignedVarint(bytes.length)
      this.#raw(bytes)
    }
  }

  toChunks(): Buffer[] {
    this.#seal()
    return this.#chunks
  }

  toBuffer(): Buffer {
    const chunks = this.toChunks()
    return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)
  }

  #length(length: number): void {
    if (this.flexible) this.unsignedVarint(length + 1)
    else this.int32(length)
  }

  #raw(bytes: Buffer): void {
    if (bytes.length >= BORROW_FROM_BYTES) {
      this.#seal()
      this.#chunks.push(bytes)
      return
    }
    this.#room(bytes.length).set(bytes, this.#position)
    this.#position += bytes.length
  }

  #room(length: number): Buffer {
    if (this.#position + length > this.#scratch.length) {
      this.#seal()
      this.#scratch = Buffer.allocUnsafe(
        Math.max(length, Math.min(this.#scratch.length * 4, MAX_SCRATCH_BYTES)),
      )
      this.#start = 0
      this.#position = 0
    }
    return this.#scratch
  }

  #seal(): void {
    if (this.#position > this.#start) this.#chunks.push(this.#scratch.subarray(this.#start, this.#position))
    this.#start = this.#position
  }
}

export function byteLengthOf(chunks: readonly Buffer[]): number {
  let length = 0
  for (const chunk of chunks) length += chunk.length
  return length
}

function nullLength(nullable: boolean): number {
  if (!nullable) throw unwritable('a field is null in a version that requires it')
  return -1
}

function unwritable(reason: string): KafkaError {
  return new KafkaError('INVALID_ARGUMENT', `Cannot write a Kafka message: ${reason}`)
}
