// The records that every client writes and reads. They follow from their index, so any process can check them.

export type Field = Buffer | string

export interface Workload<T extends Field = Field> {
  readonly valueBytes: number
  key(index: number): T
  value(index: number): T
}

const KEY_COUNT = 4096
const WORDS = 'order paid shipped refund basket invoice berlin lisbon express pending card voucher'.split(' ')

/** The pools' sizes are coprime, so pairs of key and value do not repeat for two million records. */
function valueCount(valueBytes: number): number {
  return valueBytes > 1000 ? 509 : 4093
}

/** Text like an application's JSON, which compresses to about a quarter. It starts with its id. */
function valueText(id: number, bytes: number): string {
  let state = id + 1
  const next = (): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0
    return state >>> 8
  }
  const word = (): string => WORDS[next() % WORDS.length] as string
  let text = String(id).padStart(4, '0')
  while (text.length < bytes) text += `{"${word()}":"${word()}","id":${next()}},`
  return text.slice(0, bytes)
}

function pooled<T extends Field>(valueBytes: number, make: (text: string) => T): Workload<T> {
  const keys = Array.from({ length: KEY_COUNT }, (_, id) => make(`key-${String(id).padStart(6, '0')}`))
  const values = Array.from({ length: valueCount(valueBytes) }, (_, id) => make(valueText(id, valueBytes)))
  return {
    valueBytes,
    key: (index) => keys[index % KEY_COUNT] as T,
    value: (index) => values[index % values.length] as T,
  }
}

const made = new Map<number, Workload<Buffer>>()

export function bufferWorkload(valueBytes: number): Workload<Buffer> {
  const workload = made.get(valueBytes) ?? pooled(valueBytes, (text) => Buffer.from(text))
  made.set(valueBytes, workload)
  return workload
}

export function stringWorkload(valueBytes: number): Workload<string> {
  // The round trip flattens the string, as one from `JSON.stringify` is.
  return pooled(valueBytes, (text) => Buffer.from(text).toString())
}

/** The pools of keys and values, for a program in another language. */
export function textsOf(valueBytes: number): { keys: string[]; values: string[] } {
  const { key, value } = stringWorkload(valueBytes)
  return {
    keys: Array.from({ length: KEY_COUNT }, (_, index) => key(index)),
    values: Array.from({ length: valueCount(valueBytes) }, (_, index) => value(index)),
  }
}

function wordAt(bytes: Buffer, at: number): number {
  const low = (bytes[at] as number) | ((bytes[at + 1] as number) << 8)
  return low | ((bytes[at + 2] as number) << 16) | ((bytes[at + 3] as number) << 24)
}

/** Counts records and sums a hash of each key's end and each value's ends and length, in any order. */
export class Tally {
  count = 0
  checksum = 0

  add(key: Buffer, value: Buffer): void {
    const valueHash = Math.imul(wordAt(value, 0), 31) + wordAt(value, value.length - 4) + value.length
    const mixed = Math.imul(Math.imul(wordAt(key, key.length - 4), 0x5bd1e995) ^ valueHash, 0x2c1b3c6d)
    this.checksum = (this.checksum + (mixed ^ (mixed >>> 15))) & 0x3fffffff
    this.count++
  }

  /** Throws unless exactly the first `count` records of the workload were added. */
  verify(workload: Workload<Buffer>, count: number): void {
    if (this.count !== count) throw new Error(`Expected ${count} records and got ${this.count}`)
    const expected = new Tally()
    for (let index = 0; index < count; index++) expected.add(workload.key(index), workload.value(index))
    if (this.checksum !== expected.checksum) throw new Error(`The checksum of ${count} records is wrong`)
  }
}

/** Whether every byte of a value is as it was written. */
export function isIntact(workload: Workload<Buffer>, value: Buffer): boolean {
  const id = Number(value.toString('latin1', 0, 4))
  return Number.isInteger(id) && id >= 0 && value.equals(workload.value(id))
}
