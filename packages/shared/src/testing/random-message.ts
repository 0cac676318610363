import type { Random } from '../runtime/random.ts'
import { type Codec, NO_BYTES } from '../wire/codec.ts'
import { Reader } from '../wire/reader.ts'

const TEXTS = ['', 'a', 'orders', 'é€😀', 'x'.repeat(127), 'y'.repeat(300)]
const BYTE_LENGTHS = [0, 1, 20, 126, 127, 300, 5000]

/** Answers every read with a random value, so that a codec's own reader builds a valid message. */
class InventingReader extends Reader {
  readonly #random: Random

  constructor(random: Random) {
    super(NO_BYTES)
    this.#random = random
  }

  override bool = (): boolean => this.#pick([true, false])
  override int8 = (): number => this.#random.bytes(1).readInt8()
  override int16 = (): number => this.#random.bytes(2).readInt16BE()
  override uint16 = (): number => this.#random.bytes(2).readUInt16BE()
  override int32 = (): number => this.#random.bytes(4).readInt32BE()
  override int64 = (): bigint => this.#random.bytes(8).readBigInt64BE()
  override float64 = (): number => this.int32() / 7
  override uuid = (): string => this.#random.bytes(16).toString('base64url')
  override string = (): string => this.#pick(TEXTS)
  override nullableString = (): string | null => this.#orNull(this.string)
  override bytes = (): Buffer => Buffer.alloc(this.#pick(BYTE_LENGTHS), this.#random.bytes(7))
  override nullableBytes = (): Buffer | null => this.#orNull(this.bytes)

  override array<T>(read: (reader: Reader, version: number) => T, version: number): T[] {
    return Array.from({ length: this.#pick([0, 1, 1, 2]) }, () => read(this, version))
  }

  override nullableArray<T>(read: (reader: Reader, version: number) => T, version: number): T[] | null {
    return this.#orNull(() => this.array(read, version))
  }

  override nullableStruct<T>(read: (reader: Reader, version: number) => T, version: number): T | null {
    return this.#orNull(() => read(this, version))
  }

  override tags(visit?: (tag: number, reader: Reader) => void): void {
    if (!this.flexible) return
    for (let tag = 0; tag < 8; tag++) if (this.bool()) visit?.(tag, this)
  }

  #orNull<T>(make: () => T): T | null {
    return this.#random.next() < 0.25 ? null : make()
  }

  #pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.#random.next() * choices.length)] as T
  }
}

/** A message with a random value in every field that `version` has. */
export function randomMessage<T>(codec: Codec<T>, version: number, random: Random): T {
  const reader = new InventingReader(random)
  reader.flexible = version >= codec.flexibleFrom
  return codec.read(reader, version)
}

export function versionsOf(range: { minVersion: number; maxVersion: number }): number[] {
  return Array.from(
    { length: range.maxVersion - range.minVersion + 1 },
    (_, index) => range.minVersion + index,
  )
}
