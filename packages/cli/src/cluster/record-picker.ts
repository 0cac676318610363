// Chooses the records that `consume` prints, and decodes them.
import type { ConsumerRecord, Deserializer } from '@tidemark/client'
import { KafkaError, messageOf } from '@tidemark/shared'
import type { Terminal } from '../terminal/terminal.ts'
import { decodedText, placeOf, type ShownRecord } from '../views/record.ts'

const MOST_WARNINGS = 10

export interface RecordFilter {
  /** Any of these. */
  key?: string[]
  /** All of these. Without a value, the header only has to be there. */
  header?: [name: string, value?: string][]
  decodeKeys?: boolean
}

export class RecordPicker {
  /** How many keys and values were left as bytes, since they could not be decoded. */
  undecoded = 0
  readonly #keys: Buffer[] | undefined
  readonly #headers: [name: string, value: Buffer | undefined][]
  readonly #decodeKeys: boolean
  readonly #decoder: Deserializer<unknown> | undefined
  readonly #terminal: Terminal

  constructor(filter: RecordFilter, decoder: Deserializer<unknown> | undefined, terminal: Terminal) {
    const { key, header = [], decodeKeys = false } = filter
    this.#keys = key?.map((text) => Buffer.from(text))
    this.#headers = header.map(([name, value]) => [name, value === undefined ? value : Buffer.from(value)])
    this.#decodeKeys = decodeKeys
    this.#decoder = decoder
    this.#terminal = terminal
  }

  async pick(records: readonly ConsumerRecord[], limit: number): Promise<ShownRecord[]> {
    const picked: ShownRecord[] = []
    for (const record of records) {
      if (picked.length === limit) break
      if (!this.#hasHeaders(record)) continue
      const key = this.#decodeKeys ? await this.#decode(record, 'key') : undefined
      if (!this.#isWanted(key === undefined ? record.key : Buffer.from(decodedText(key)))) continue
      picked.push({ record, key, value: this.#decoder && (await this.#decode(record, 'value')) })
    }
    return picked
  }

  #hasHeaders({ headers }: ConsumerRecord): boolean {
    return this.#headers.every(([name, wanted]) =>
      headers.some(({ key, value }) => key === name && (wanted === undefined || value?.equals(wanted))),
    )
  }

  #isWanted(key: Buffer | null): boolean {
    return this.#keys?.some((wanted) => key?.equals(wanted)) ?? true
  }

  /** A record that cannot be decoded is often the one that is looked for, so only the registry's failure ends the command. */
  async #decode(record: ConsumerRecord, role: 'key' | 'value'): Promise<unknown> {
    const { topic, headers, [role]: bytes } = record
    if (bytes === null) return undefined
    try {
      return await this.#decoder?.deserialize(bytes, { topic, role, headers })
    } catch (error) {
      if (error instanceof KafkaError && error.retriable) throw error
      if (++this.undecoded <= MOST_WARNINGS)
        this.#terminal.warn(`The ${role} of ${placeOf(record)} is shown undecoded. ${messageOf(error)}`)
      return undefined
    }
  }
}
