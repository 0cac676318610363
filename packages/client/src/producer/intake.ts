import {
  abortedError,
  type Clock,
  invalidArgument,
  isThenable,
  KafkaError,
  messageOf,
} from '@tidemark/shared'
import { abortable, type CallOptions } from '../async/signals.ts'
import { asKafkaError, restate } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { Serializer } from '../serde/serde.ts'
import { type Tracing, tracingFor } from '../telemetry/tracing.ts'
import type { ProducerOptions } from './producer-options.ts'
import {
  checkIsRecord,
  checkRecord,
  headerList,
  type ProducerRecord,
  refusal,
  type WireRecord,
} from './producer-record.ts'
import { type AnyReceipt, type Receiver, type Resolve, SendGroup } from './receiver.ts'
import type { Sender } from './sender.ts'

type Input = ProducerRecord<unknown, unknown>

// One executor serves every `send`, so that a record costs a promise and no closure.
let captured: Resolve = () => undefined
function capture(resolve: Resolve): void {
  captured = resolve
}

/** Serializes and checks records, and hands them to the sender in call order. */
export class Intake {
  readonly #sender: Sender
  readonly #clock: Clock
  readonly #maxRecordBytes: number
  readonly #key: Serializer<unknown> | undefined
  readonly #value: Serializer<unknown> | undefined
  readonly #tracing: Tracing | null

  constructor(
    cluster: Cluster,
    sender: Sender,
    maxRecordBytes: number,
    serializers: Pick<ProducerOptions<never, never>, 'key' | 'value'>,
  ) {
    this.#sender = sender
    this.#clock = cluster.clock
    this.#maxRecordBytes = maxRecordBytes
    this.#key = serializers.key
    this.#value = serializers.value
    this.#tracing = tracingFor(cluster)
  }

  send(record: Input, options: CallOptions | undefined): Promise<AnyReceipt> {
    const signal = options?.signal
    try {
      if (signal?.aborted) throw abortedError(signal)
      this.#sender.accumulator.checkRoomToWait()
      if (this.#tracing === null) return watched(this.#sendOne(record, signal), signal)
      const sendTraced = ([traced]: Input[]): Promise<AnyReceipt> => this.#sendOne(traced as Input, signal)
      return watched(this.#tracing.send([withHeaderList(record)], sendTraced), signal)
    } catch (error) {
      return this.#refuse(1, error)
    }
  }

  sendMany(records: Iterable<Input>, options: CallOptions | undefined): Promise<AnyReceipt[]> {
    const signal = options?.signal
    let list: Input[] = []
    try {
      if (typeof records?.[Symbol.iterator] !== 'function' || typeof records === 'string')
        throw invalidArgument('sendMany takes an array or another iterable of records')
      list = Array.from(records)
      if (signal?.aborted) throw abortedError(signal)
      this.#sender.accumulator.checkRoomToWait()
      if (this.#tracing === null || list.length === 0) return watched(this.#sendAll(list, signal), signal)
      return watched(
        this.#tracing.send(list.map(withHeaderList), (traced) => this.#sendAll(traced, signal)),
        signal,
      )
    } catch (error) {
      return this.#refuse(list.length, error)
    }
  }

  #sendOne(record: Input, signal: AbortSignal | undefined): Promise<AnyReceipt> {
    const prepared = this.#prepare(record)
    const promise = new Promise<AnyReceipt>(capture)
    if (prepared instanceof Promise) this.#addLater([record], [prepared], captured, signal)
    else this.#sender.accumulator.add(prepared, this.#clock.now(), captured, 0, signal)
    return promise
  }

  /** Every record is checked before any is taken, so a malformed one fails the call with nothing sent. */
  #sendAll(records: Input[], signal: AbortSignal | undefined): Promise<AnyReceipt[]> {
    const prepared: (WireRecord | Promise<WireRecord>)[] = []
    let pending = false
    try {
      for (const record of records) {
        const one = this.#prepare(record)
        pending ||= one instanceof Promise
        prepared.push(one)
      }
    } catch (thrown) {
      void Promise.allSettled(prepared)
      const error = asKafkaError(thrown)
      throw restate(error, `${error.message} (the record at index ${prepared.length}; none was sent)`)
    }
    const group = new SendGroup(records.length)
    const { accumulator } = this.#sender
    const nowMs = this.#clock.now()
    if (pending) this.#addLater(records, prepared, group, signal)
    else
      for (let slot = 0; slot < prepared.length; slot++)
        accumulator.add(prepared[slot] as WireRecord, nowMs, group, slot, signal)
    return group.done
  }

  #addLater(
    records: Input[],
    prepared: (WireRecord | Promise<WireRecord>)[],
    receiver: Receiver,
    signal: AbortSignal | undefined,
  ): void {
    const nowMs = this.#clock.now()
    const places = records.map(({ topic }, slot) =>
      this.#sender.accumulator.reserve(topic, nowMs, receiver, slot, signal),
    )
    void Promise.all(prepared)
      .catch(asKafkaError)
      .then((outcome) => {
        for (const place of places) {
          const record = outcome instanceof KafkaError ? outcome : (outcome[place.slot] as WireRecord)
          this.#sender.accumulator.fill(place, record)
        }
        this.#sender.wake()
      })
  }

  #prepare(record: Input): WireRecord | Promise<WireRecord> {
    if (this.#key === undefined && this.#value === undefined) return checkRecord(record, this.#maxRecordBytes)
    checkIsRecord(record)
    const { topic, partition, headers, timestampMs } = record
    const complete = (key: unknown, value: unknown): WireRecord =>
      checkRecord({ topic, key, value, partition, headers, timestampMs }, this.#maxRecordBytes)
    if (typeof topic !== 'string' || record.value === undefined) return complete(null, undefined)
    const key = serialize(this.#key, record.key, topic, 'key')
    // If the value fails at once, nobody is left to hear of the key.
    if (key instanceof Promise) key.catch(() => undefined)
    const value = serialize(this.#value, record.value, topic, 'value')
    if (!(key instanceof Promise || value instanceof Promise)) return complete(key, value)
    return Promise.all([key, value]).then((both) => complete(...both))
  }

  #refuse(recordCount: number, error: unknown): Promise<never> {
    this.#sender.ledger.failed(recordCount, asKafkaError(error))
    return Promise.reject(error)
  }
}

function serialize(
  serializer: Serializer<unknown> | undefined,
  data: unknown,
  topic: string,
  role: 'key' | 'value',
): unknown {
  if (serializer === undefined || data === null || data === undefined) return data
  try {
    const bytes = serializer.serialize(data, { topic, role })
    if (!isThenable(bytes)) return bytes
    return Promise.resolve(bytes).catch((cause: unknown) =>
      Promise.reject(unserializable(topic, role, cause)),
    )
  } catch (cause) {
    throw unserializable(topic, role, cause)
  }
}

function unserializable(topic: string, role: string, cause: unknown): KafkaError {
  const error = refusal(topic, `its ${role} could not be serialized: ${messageOf(cause)}`, cause)
  return cause instanceof KafkaError
    ? restate(cause, error.message, { topic, cause, outcomeUnknown: false })
    : error
}

function withHeaderList(record: Input): Input & Pick<WireRecord, 'headers'> {
  checkIsRecord(record)
  return { ...record, headers: headerList(record.topic, record.headers) }
}

/** Aborting withdraws a record that still waits, but not one that is in a batch. */
function watched<T>(sending: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (signal === undefined) return sending
  return abortable(sending, signal).catch((error: KafkaError) => {
    throw error.code === 'ABORTED' ? restate(error, error.message, { outcomeUnknown: true }) : error
  })
}
