import { setMaxListeners } from 'node:events'
import { abortedError, KafkaError } from '@tidemark/shared'
import { asKafkaError, noSuchPartition, restate } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { TopicMetadata } from '../cluster/metadata-cache.ts'
import type { Ledger } from './ledger.ts'
import { PartitionQueue, type Sequencing } from './partition-queue.ts'
import { type Arrival, PendingBatch } from './pending-batch.ts'
import type { ProducerSettings } from './producer-options.ts'
import { copyRecord, type WireRecord } from './producer-record.ts'
import { type Receiver, tellFailure } from './receiver.ts'
import { TopicLane, type WaitingRecord } from './topic-lane.ts'

/** About what a place in line and its promise take on the heap. */
const PLACE_BYTES = 300

/**
 * Puts records into batches. A record that cannot go in at once, for want of room, metadata or its
 * serializer, waits in its topic's lane, and later records of that topic wait behind it.
 */
export class Accumulator {
  /** The queues that hold a batch or have an attempt in flight. */
  readonly active = new Set<PartitionQueue>()
  /** Whether a batch has become full since this was last cleared. */
  hasFilled = false
  readonly #cluster: Cluster
  readonly #settings: ProducerSettings
  readonly #sequencing: Sequencing
  readonly #ledger: Ledger
  readonly #wake: () => void
  readonly #lanes = new Map<string, TopicLane>()
  readonly #blocked = new Set<TopicLane>()
  readonly #lifetime = new AbortController()
  readonly #unwatch: () => void

  constructor(
    cluster: Cluster,
    settings: ProducerSettings,
    sequencing: Sequencing,
    ledger: Ledger,
    wake: () => void,
  ) {
    this.#cluster = cluster
    this.#settings = settings
    this.#sequencing = sequencing
    this.#ledger = ledger
    this.#wake = wake
    setMaxListeners(0, this.#lifetime.signal)
    this.#unwatch = cluster.watch(
      () => [...this.#lanes.values()].filter((lane) => lane.metadata !== undefined).map((lane) => lane.name),
      (topics) => {
        for (const topic of topics) this.#metadataChanged(topic)
      },
    )
  }

  lane(topic: string): TopicLane {
    let lane = this.#lanes.get(topic)
    if (lane === undefined) {
      lane = new TopicLane(topic, this.#settings.maxBatchBytes)
      lane.metadata = this.#cluster.metadata.topic(topic)
      this.#lanes.set(topic, lane)
    }
    return lane
  }

  /** Takes a record. Whatever happens to it, the receiver is told; this never throws. */
  add(
    record: WireRecord,
    nowMs: number,
    receiver: Receiver,
    slot: number,
    signal: AbortSignal | undefined,
  ): void {
    const lane = this.lane(record.topic)
    const { metadata } = lane
    const hasRoom = this.#ledger.bufferedBytes < this.#settings.maxBufferedBytes
    if (lane.first === undefined && hasRoom && metadata !== undefined && knowsPartition(metadata, record)) {
      this.#place(lane, metadata, record, nowMs, receiver, slot, undefined)
      return
    }
    this.fill(this.reserve(record.topic, nowMs, receiver, slot, signal), copyRecord(record))
  }

  /** Throws if the caller has run so far ahead that the records in line are at their limit. */
  checkRoomToWait(): void {
    const { maxWaitingBytes } = this.#settings
    if (this.#ledger.waitingBytes < maxWaitingBytes) return
    const message = `Cannot send: ${this.#ledger.waitingRecords} earlier records still wait their turn, and "maxWaitingBytes" is ${maxWaitingBytes}. Await some sends before making more`
    throw new KafkaError('LIMIT_EXCEEDED', message, { retriable: true })
  }

  /** The record must be the producer's own copy. */
  fill(place: WaitingRecord, record: WireRecord | KafkaError): void {
    place.record = record
    if (place.bytes === 0 || record instanceof KafkaError) return
    let bytes = (record.key?.length ?? 0) + (record.value?.length ?? 0)
    for (const { key, value } of record.headers ?? []) bytes += key.length + (value?.length ?? 0)
    place.bytes += bytes
    this.#ledger.waitingBytes += bytes
  }

  /** Keeps a place in line. `fill` it, and wake the sender if that happens later. */
  reserve(
    topic: string,
    timestampMs: number,
    receiver: Receiver,
    slot: number,
    signal: AbortSignal | undefined,
  ): WaitingRecord {
    const lane = this.lane(topic)
    const at = lane.last?.receiver === receiver ? lane.last.at : this.#cluster.clock.monotonic()
    const waiting = {
      record: undefined,
      bytes: PLACE_BYTES,
      at,
      round: this.#ledger.round,
      timestampMs,
      receiver,
      slot,
      signal,
      next: undefined,
    }
    if (lane.first === undefined) {
      this.#blocked.add(lane)
      this.#wake()
    }
    lane.push(waiting)
    this.#ledger.waitingRecords++
    this.#ledger.waitingBytes += PLACE_BYTES
    return waiting
  }

  /** Moves waiting records into batches as far as it can, and fails those that have waited too long. */
  admit(now: number): void {
    for (const lane of [...this.#blocked]) {
      const before = lane.first
      while (lane.first !== undefined && this.#admitFirst(lane, lane.first, now)) this.#shift(lane)
      // A lane that got room goes to the back, so that one busy topic cannot starve another.
      if (lane.first !== before) this.#blocked.delete(lane)
      if (lane.first !== undefined) this.#blocked.add(lane)
    }
  }

  /** The earliest arrival and round among the unsettled records; infinite if there are none. */
  oldest(): Arrival {
    let at = Number.POSITIVE_INFINITY
    let round = Number.POSITIVE_INFINITY
    const consider = (arrival: Arrival | undefined): void => {
      at = Math.min(at, arrival?.at ?? at)
      round = Math.min(round, arrival?.round ?? round)
    }
    for (const lane of this.#blocked) consider(lane.first)
    for (const queue of this.active) consider(queue.batches[0]?.arrival)
    return { at, round }
  }

  failAll(error: KafkaError): void {
    for (const queue of this.active) while (queue.batches.length > 0) queue.abandon(error)
    for (const lane of this.#blocked) this.#failWaiting(lane, error)
  }

  close(): void {
    this.#unwatch()
    this.#lifetime.abort()
  }

  /** Returns false if the record must go on waiting. */
  #admitFirst(lane: TopicLane, waiting: WaitingRecord, now: number): boolean {
    const { record, receiver, slot, signal } = waiting
    const { metadata } = lane
    const { deliveryTimeoutMs, maxBufferedBytes, whenFull } = this.#settings
    const full = this.#ledger.bufferedBytes >= maxBufferedBytes
    if (record instanceof KafkaError) return this.#fail(receiver, slot, record)
    if (signal?.aborted) return this.#fail(receiver, slot, abortedError(signal))
    if (now >= waiting.at + deliveryTimeoutMs) {
      const awaited =
        record === undefined ? 'its serializer' : full ? 'room in the buffer' : "the topic's metadata"
      const message = `A record for "${lane.name}" waited ${deliveryTimeoutMs} ms for ${awaited} and was not sent`
      return this.#fail(
        receiver,
        slot,
        new KafkaError('TIMED_OUT', message, { topic: lane.name, retriable: true }),
      )
    }
    if (record === undefined) return false
    if (metadata === undefined || !knowsPartition(metadata, record)) {
      // The partition may be new, so it is refused only by metadata that is no older than the record.
      if (metadata !== undefined && lane.lookedUpAt >= waiting.at)
        return this.#fail(
          receiver,
          slot,
          noSuchPartition(
            'send to',
            { topic: lane.name, partition: record.partition ?? 0 },
            metadata.partitions.length,
          ),
        )
      this.#lookUp(lane)
      return false
    }
    if (!full) this.#place(lane, metadata, record, waiting.timestampMs, receiver, slot, waiting)
    else if (whenFull === 'reject') {
      const message = `Cannot send to "${lane.name}": the buffer is full ("maxBufferedBytes" is ${maxBufferedBytes})`
      return this.#fail(
        receiver,
        slot,
        new KafkaError('LIMIT_EXCEEDED', message, { topic: lane.name, retriable: true }),
      )
    }
    return !full
  }

  #place(
    lane: TopicLane,
    metadata: TopicMetadata,
    record: WireRecord,
    nowMs: number,
    receiver: Receiver,
    slot: number,
    arrival: Arrival | undefined,
  ): void {
    try {
      const partition = lane.partitionFor(
        record,
        metadata,
        this.#settings.partitioner,
        this.#cluster.runtime.random,
      )
      const queue = lane.queues[partition] ?? this.#openQueue(lane, partition)
      const timestampMs = record.timestampMs ?? nowMs
      const { batches } = queue
      const last = batches.length === 0 ? undefined : batches[batches.length - 1]
      const maxBytes = Math.min(
        lane.maxBatchBytes,
        queue.isHeldUp ? Infinity : this.#settings.usualBatchBytes,
      )
      let growth = last?.append(record, timestampMs, maxBytes, receiver, slot) ?? 0
      if (growth === 0) {
        const { at, round } = arrival ?? { at: this.#cluster.clock.monotonic(), round: this.#ledger.round }
        const expectedBytes = Math.ceil(1.25 * Math.max(queue.typicalBytes, last?.sizeBytes ?? 0, 400))
        const batch = new PendingBatch(
          { at, round },
          Math.min(expectedBytes, maxBytes),
          this.#ledger.spareBuffers,
        )
        growth = batch.append(record, timestampMs, Number.POSITIVE_INFINITY, receiver, slot)
        batch.full = growth >= maxBytes
        this.hasFilled ||= last !== undefined && last.sequence === null
        batches.push(batch)
        this.active.add(queue)
        this.#wake()
      }
      this.#ledger.bufferedBytes += growth
    } catch (error) {
      this.#fail(receiver, slot, asKafkaError(error))
    }
  }

  #openQueue(lane: TopicLane, partition: number): PartitionQueue {
    const queue = new PartitionQueue({ topic: lane.name, partition }, this.#sequencing, this.#ledger)
    while (lane.queues.length < partition) lane.queues.push(undefined)
    lane.queues[partition] = queue
    return queue
  }

  #lookUp(lane: TopicLane): void {
    if (lane.lookingUp) return
    lane.lookingUp = true
    const startedAt = this.#cluster.clock.monotonic()
    const { autoCreateTopics: autoCreate, deliveryTimeoutMs: timeoutMs } = this.#settings
    this.#cluster
      .requireTopics([lane.name], { autoCreate, timeoutMs, fresh: true, signal: this.#lifetime.signal })
      .then(
        () => {
          lane.lookedUpAt = startedAt
          this.#metadataChanged(lane.name)
        },
        (error: unknown) => {
          // After a time-out, the records that came later still have time of their own.
          const timedOut = this.#cluster.clock.monotonic() >= startedAt + timeoutMs
          if (!timedOut) this.#failWaiting(lane, asKafkaError(error))
          if (lane.first === undefined && lane.queues.length === 0) this.#lanes.delete(lane.name)
        },
      )
      .finally(() => {
        lane.lookingUp = false
        this.#wake()
      })
  }

  #metadataChanged(topic: string): void {
    const lane = this.#lanes.get(topic)
    if (lane === undefined) return
    const idBefore = lane.metadata?.id
    lane.metadata = this.#cluster.metadata.topic(topic)
    // A topic that was made anew has limits of its own.
    if (lane.metadata?.id !== idBefore) lane.maxBatchBytes = this.#settings.maxBatchBytes
    lane.missingSince =
      lane.metadata === undefined ? (lane.missingSince ?? this.#cluster.clock.monotonic()) : undefined
    this.#wake()
  }

  #failWaiting(lane: TopicLane, error: KafkaError): void {
    const unsent = restate(error, error.message, { topic: lane.name, outcomeUnknown: false })
    for (; lane.first !== undefined; this.#shift(lane))
      this.#fail(lane.first.receiver, lane.first.slot, unsent)
    this.#blocked.delete(lane)
  }

  #shift(lane: TopicLane): void {
    const first = lane.first as WaitingRecord
    this.#ledger.waitingBytes -= first.bytes
    first.bytes = 0
    lane.shift()
    this.#ledger.waitingRecords--
  }

  #fail(receiver: Receiver, slot: number, error: KafkaError): true {
    this.#ledger.failed(1, error)
    tellFailure(receiver, slot, error)
    return true
  }
}

function knowsPartition(metadata: TopicMetadata, { partition }: WireRecord): boolean {
  return partition === undefined || partition < metadata.partitions.length
}
