import { type ConsumerRecord, isBytes, KafkaError, messageOf } from '@tidemark/shared'
import { giveUp } from '../../../retry/handler-verdict.ts'
import { DeserializationError, type RecordDeserializer } from '../../api/deserialize.ts'
import type { Chunk } from '../../partition/chunk.ts'
import type { HoldUp } from '../../partition/delivery.ts'
import type { Gate, GateHost } from './gates.ts'
import type { Task } from './task.ts'

const DECODE_AGAIN_MS = 1000

type Decoded = ConsumerRecord<unknown, unknown>
export type KeyOf = (record: Decoded) => unknown

/** For an `ordering` function: decodes each record and finds its key, before any later record can start. */
export class KeyGate implements Gate {
  holdUp: HoldUp | null = null
  readonly #host: GateHost
  readonly #first: Gate | null
  readonly #keyOf: KeyOf
  readonly #deserialize: RecordDeserializer | null
  /** For the next record, once a serde's promise has settled. Null stands for bytes that cannot be decoded. */
  #late: { decoded: Decoded | null } | 'pending' | null = null

  constructor(host: GateHost, first: Gate | null, keyOf: KeyOf, deserialize: RecordDeserializer | null) {
    this.#host = host
    this.#first = first
    this.#keyOf = keyOf
    this.#deserialize = deserialize
  }

  taken(chunk: Chunk): void {
    this.#first?.taken(chunk)
  }

  admit(task: Task): boolean {
    if (this.#late === 'pending' || this.#first?.admit(task) === false) return false
    const decoded = this.#late === null ? this.#decode(task) : this.#late.decoded
    if (decoded instanceof Promise) {
      void this.#await(task, decoded)
      return false
    }
    this.#late = this.holdUp = null
    task.ordered = decoded === null ? { key: null } : this.#order(decoded)
    return true
  }

  /** A record that cannot be decoded has no key. It fails in the usual way, when it is decoded for its handler. */
  #decode(task: Task): Decoded | null | Promise<Decoded> {
    if (task.rejection !== null) return null
    try {
      const record = task.forHandler()
      return this.#deserialize === null ? record : this.#deserialize(record)
    } catch (error) {
      return isOutage(error) ? Promise.reject(error) : null
    }
  }

  async #await({ chunk, index }: Task, pending: Promise<Decoded>): Promise<void> {
    const what = `the record at offset ${chunk.offsetAt(index)}`
    this.#late = 'pending'
    this.holdUp ??= { cause: 'decoding', reason: `a serde has not returned for ${what}` }
    try {
      this.#late = { decoded: await pending }
    } catch (error) {
      if (isOutage(error)) {
        this.holdUp = {
          cause: 'decoding',
          reason: `${what} cannot be decoded for now. ${messageOf(error)}`,
          failing: true,
        }
        await this.#host.timers.sleep(DECODE_AGAIN_MS)
      }
      this.#late = isOutage(error) ? null : { decoded: null }
    }
    this.#host.wake()
  }

  /** Without its key a record cannot be kept in order, so it is not tried. */
  #order(decoded: Decoded): Task['ordered'] {
    try {
      const key = this.#keyOf(decoded) ?? null
      if (key === null) return { key, decoded }
      if (isBytes(key)) return { key: Buffer.from(key), decoded }
      if (['string', 'number', 'bigint'].includes(typeof key))
        return { key: Buffer.from(String(key)), decoded }
      throw new KafkaError(
        'INVALID_OPTION',
        `The "ordering" function must return a string, a number, bytes or null, not ${typeof key}`,
      )
    } catch (error) {
      return { key: null, decoded, failure: giveUp(error) }
    }
  }
}

function isOutage(error: unknown): boolean {
  return error instanceof DeserializationError && error.retriable
}
