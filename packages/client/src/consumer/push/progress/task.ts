import type { ConsumerRecord, KafkaError } from '@tidemark/shared'
import { withBytesCopied, withContents } from '../../api/record-access.ts'
import type { Chunk } from '../../partition/chunk.ts'
import type { Lane, Schedulable } from '../dispatch/key-scheduler.ts'
import type { PristineBytes } from './pristine-bytes.ts'

/** One record on its way through the handler, over all its attempts in this lease. */
export class Task implements Schedulable<Task> {
  readonly chunk: Chunk
  readonly index: number
  readonly pristine: PristineBytes | null
  /** Undecoded. A copy from a retry topic is shown here as the record it was made from. */
  record: ConsumerRecord
  attempt = 1
  /** How many of its failures were put down to an outage. They use up no retry. */
  excused = 0
  lane: Lane<Task> | null = null
  /** Whether it blocks its key or partition in the scheduler. */
  held = false
  /** Why the record needs no handler. */
  dropped: 'filtered' | 'duplicates' | 'succeeded' | null = null
  /** What de-duplication remembers once the handler has succeeded. */
  identity: string | null = null
  /** Why the record goes to the dead letters unhandled: it is an unusable copy, or an operator has asked for that. */
  rejection: Error | null = null
  /** When a serde's promise last settled, or infinity while it is pending. */
  decodedAtMs = 0
  /** How the last transaction that held the record's offset ended in this attempt. A commit is for good. */
  transaction: 'committed' | KafkaError | null = null
  /** What an `ordering` function made of the record. The first attempt takes `decoded`. */
  ordered: { key: Buffer | null; decoded?: ConsumerRecord<unknown, unknown>; failure?: Error } | null = null
  /** Whether the handler gets the very bytes of `record`. */
  #shared: boolean

  constructor(chunk: Chunk, index: number, pristine: PristineBytes | null) {
    this.chunk = chunk
    this.index = index
    this.pristine = pristine
    this.record = chunk.records[index] as ConsumerRecord
    this.#shared = pristine !== null
  }

  get key(): Buffer | null {
    return (this.ordered ?? this.record).key
  }

  lastingKey(): Buffer | null {
    if (this.ordered !== null) return this.ordered.key
    const { key } = this.record
    return key !== null && this.#shared ? (this.pristine as PristineBytes).original(key) : key
  }

  /** A record that the program may do anything to. */
  forHandler(): ConsumerRecord {
    return this.#shared ? handlersView(this.record) : withBytesCopied(this.record)
  }

  /** Undoes what a handler did to the record's bytes. From now on handlers get copies. */
  restore(): void {
    if (!this.#shared) return
    this.#shared = false
    this.record = withBytesCopied(this.record, (view) => (this.pristine as PristineBytes).original(view))
  }
}

/** Shares the bytes and nothing else, since a handler may assign to its record's fields and headers. */
export function handlersView(record: ConsumerRecord): ConsumerRecord {
  const { key, value, headers } = record
  const own = headers.length === 0 ? headers : headers.map(({ key, value }) => ({ key, value }))
  return withContents(record, key, value, own)
}
