import { abortedError, type Clock, invalidArgument, KafkaError } from '@tidemark/shared'
import { abortable, type CallOptions } from '../async/signals.ts'
import { asKafkaError, restate } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { type Tracing, tracingFor } from '../telemetry/tracing.ts'
import { checkIsRecord, checkRecord, copyRecord, headerList, type WireRecord } from './producer-record.ts'
import { type AnyReceipt, type Receiver, type Resolve, SendGroup } from './receiver.ts'
import { type Input, isPending, RecordSerializer, type Serializers } from './record-serializer.ts'
import type { Sender } from './sender.ts'

// One executor serves every `send`, so that a record costs a promise and no closure.
let captured: Resolve = () => undefined
function capture(resolve: Resolve): void {
  captured = resolve
}

/**
 * Serializes and checks records, and hands them to the sender in call order. When a call returns, its records
 * are in a batch or have been copied, so the caller may reuse them.
 */
export class Intake {
  readonly #sender: Sender
  readonly #clock: Clock
  readonly #maxRecordBytes: number
  readonly #serializer: RecordSerializer | null
  readonly #tracing: Tracing | null

  constructor(cluster: Cluster, sender: Sender, maxRecordBytes: number, serializers: Serializers) {
    this.#sender = sender
    this.#clock = cluster.clock
    this.#maxRecordBytes = maxRecordBytes
    this.#serializer =
      (serializers.key ?? serializers.value) === undefined
        ? null
        : new RecordSerializer(serializers, cluster.clock, sender.settings.deliveryTimeoutMs)
    this.#tracing = tracingFor(cluster)
  }

  send(given: Input, options: CallOptions | undefined): Promise<AnyReceipt> {
    const signal = options?.signal
    try {
      if (signal?.aborted) throw abortedError(signal)
      this.#sender.accumulator.checkRoomToWait()
      const record = this.#serializer === null ? given : this.#serializer.serialize(given, false)
      if (this.#tracing === null) return watched(this.#sendOne(record, signal), signal)
      const sendTraced = ([traced]: Input[]): Promise<AnyReceipt> => this.#sendOne(traced as Input, signal)
      return watched(this.#tracing.send([withHeaderList(record)], sendTraced), signal)
    } catch (error) {
      return this.#refuse(1, error)
    }
  }

  sendMany(records: Iterable<Input>, options: CallOptions | undefined): Promise<AnyReceipt[]> {
    const signal = options?.signal
    let count = Array.isArray(records) ? records.length : 1
    try {
      if (typeof records?.[Symbol.iterator] !== 'function' || typeof records === 'string')
        throw invalidArgument('sendMany takes an array or another iterable of records')
      if (signal?.aborted) throw abortedError(signal)
      this.#sender.accumulator.checkRoomToWait()
      const list = this.#read(records)
      count = list.length
      if (this.#tracing === null || list.length === 0) return watched(this.#sendAll(list, signal), signal)
      return watched(
        this.#tracing.send(list.map(withHeaderList), (traced) => this.#sendAll(traced, signal)),
        signal,
      )
    } catch (error) {
      return this.#refuse(count, error)
    }
  }

  /** Any iterable but an array may reuse a record or its bytes for the next one. */
  #read(records: Iterable<Input>): Input[] {
    const serializer = this.#serializer
    const reuses = !Array.isArray(records)
    if (serializer === null && !reuses) return Array.from(records)
    return Array.from(records, (given, index) => {
      try {
        const record = serializer === null ? given : serializer.serialize(given, true)
        return reuses ? copyRecord(record) : record
      } catch (error) {
        throw refusedAt(index, error)
      }
    })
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
    } catch (error) {
      void Promise.allSettled(prepared)
      throw refusedAt(prepared.length, error)
    }
    const group = new SendGroup(records.length)
    const { accumulator } = this.#sender
    const nowMs = this.#clock.now()
    if (pending) this.#addLater(records, prepared, group, signal)
    else
      for (let slot = 0; slot < prepared.length; slot++)
        accumulator.add(prepared[slot] as WireRecord, nowMs, group, slot, signal)
    this.#sender.sendFull()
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
    void Promise.all(prepared.map((one) => (one instanceof Promise ? one : copyRecord(one))))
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
    if (this.#serializer === null || !isPending(record)) return checkRecord(record, this.#maxRecordBytes)
    return this.#whenSerialized(record)
  }

  async #whenSerialized(record: Input): Promise<WireRecord> {
    const [key, value] = await Promise.all([record.key, record.value])
    return checkRecord({ ...record, key, value }, this.#maxRecordBytes)
  }

  #refuse(recordCount: number, error: unknown): Promise<never> {
    this.#sender.ledger.failed(recordCount, asKafkaError(error))
    return Promise.reject(error)
  }
}

function refusedAt(index: number, thrown: unknown): KafkaError {
  const error = asKafkaError(thrown)
  return restate(error, `${error.message} (the record at index ${index}; none was sent)`)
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
