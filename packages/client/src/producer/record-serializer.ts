import { type Bytes, type Clock, copyBytes, isThenable, KafkaError, messageOf } from '@tidemark/shared'
import { restate } from '../cluster/broker-error.ts'
import type { Serializer } from '../serde/serde.ts'
import { AsyncSerializing } from './async-serializing.ts'
import type { ProducerOptions } from './producer-options.ts'
import { checkIsRecord, copyRecord, type ProducerRecord, refusal } from './producer-record.ts'

/** A record that is not checked yet. Once it has been through the serializers, its key and value may be promises. */
export type Input = ProducerRecord<unknown, unknown>

export type Serializers = Pick<ProducerOptions<never, never>, 'key' | 'value'>

/** Runs a producer's serializers. A serializer may return the same memory every time. */
export class RecordSerializer {
  readonly #key: Serializer<unknown> | undefined
  readonly #value: Serializer<unknown> | undefined
  readonly #async: AsyncSerializing

  constructor({ key, value }: Serializers, clock: Clock, timeoutMs: number) {
    this.#key = key
    this.#value = value
    this.#async = new AsyncSerializing(clock, timeoutMs)
  }

  /** `moreFollow` says that the serializers run again before this record is written into a batch. */
  serialize(record: Input, moreFollow: boolean): Input {
    checkIsRecord(record)
    const { topic, partition, headers, timestampMs } = record
    if (typeof topic !== 'string' || record.value === undefined) return { topic, value: undefined }
    const key = this.#run(this.#key, record.key, topic, 'key', moreFollow || this.#value !== undefined)
    const value = this.#run(this.#value, record.value, topic, 'value', moreFollow)
    const serialized = { topic, key, value, partition, headers, timestampMs }
    return isPending(serialized) ? copyRecord(serialized) : serialized
  }

  #run(
    serializer: Serializer<unknown> | undefined,
    data: unknown,
    topic: string,
    role: 'key' | 'value',
    copy: boolean,
  ): unknown {
    if (serializer === undefined || data === null || data === undefined) return data
    try {
      if (this.#async.takesTurns) return this.#later(serializer, data, topic, role, undefined)
      const bytes = serializer.serialize(data, { topic, role })
      if (isThenable(bytes)) return this.#later(serializer, data, topic, role, bytes)
      this.#async.sawOutput(bytes)
      return copy ? copyBytes(bytes as Bytes) : bytes
    } catch (cause) {
      throw unserializable(topic, role, cause)
    }
  }

  #later(
    serializer: Serializer<unknown>,
    data: unknown,
    topic: string,
    role: 'key' | 'value',
    pending: PromiseLike<unknown> | undefined,
  ): Promise<unknown> {
    const call = (given: unknown): unknown => serializer.serialize(given, { topic, role })
    const running = pending ? this.#async.follow(call, data, pending) : this.#async.enqueue(call, data)
    const result = running.catch((cause: unknown) => Promise.reject(unserializable(topic, role, cause)))
    // If another part of the call is refused first, nobody is left to hear of this one.
    result.catch(() => undefined)
    return result
  }
}

export function isPending({ key, value }: Input): boolean {
  return key instanceof Promise || value instanceof Promise
}

function unserializable(topic: string, role: string, cause: unknown): KafkaError {
  const error = refusal(topic, `its ${role} could not be serialized: ${messageOf(cause)}`, cause)
  return cause instanceof KafkaError
    ? restate(cause, error.message, { topic, cause, outcomeUnknown: false })
    : error
}
