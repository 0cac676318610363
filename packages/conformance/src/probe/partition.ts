import {
  type BatchHeader,
  type Bytes,
  type Draft,
  decodeRecords,
  type ErrorCodeName,
  encodeBatch,
  errorName,
  type FetchRequest,
  NO_BYTES,
  nextOffsetAfter,
  type ProduceRequest,
  type RecordBatch,
  readBatches,
  verifyChecksum,
} from '@tidemark/shared'
import { equal, present } from '../run/verdict.ts'
import type { Probe } from './probe.ts'

export const LATEST = -1
export const EARLIEST = -2

/** A value alone, or a record with its key or time. */
export type Entry = string | { key?: Bytes; value: Bytes; timestampMs?: number }

export interface StoredRecord {
  offset: number
  key: Buffer | null
  value: Buffer | null
  timestampMs: number
}

export interface ReadOptions {
  version?: number
  committedOnly?: boolean
  currentLeaderEpoch?: number
}

export interface FetchOptions extends ReadOptions {
  maxBytes?: number
  maxWaitMs?: number
  lastFetchedEpoch?: number
}

export interface ProduceOptions {
  version?: number
  acks?: number
  transactionalId?: string
  clientId?: string
}

export interface Fetched {
  error: ErrorCodeName
  highWatermark: number
  lastStableOffset: number
  aborted: { producerId: bigint; firstOffset: number }[]
  diverging: { epoch: number; endOffset: number }
  bytes: Buffer
  batches: RecordBatch[]
  /** The offset of every record in `batches`, markers included. */
  offsets: number[]
}

export function recordsOf(batch: RecordBatch): StoredRecord[] {
  verifyChecksum(batch)
  const records = decodeRecords(batch, { topic: '', partition: 0 })
  return records.map(({ offset, key, value, timestampMs }) => ({
    offset: Number(offset),
    key,
    value,
    timestampMs,
  }))
}

/** Requests about one partition, sent to its leader. Offsets in the suite are small, so they are numbers. */
export class Partition {
  readonly topic: string
  readonly topicId: string
  readonly partition: number
  leader: number
  leaderEpoch = -1
  replicas: number[] = []
  readonly #probe: Probe

  constructor(probe: Probe, topic: { name: string; topicId: string }, partition: number) {
    this.#probe = probe
    this.topic = topic.name
    this.topicId = topic.topicId
    this.partition = partition
    this.leader = probe.anyNode
  }

  /** Reads the leader, its epoch and the replicas from one node's metadata. */
  async locate(nodeId: number = this.#probe.anyNode): Promise<number> {
    const { topics } = await this.#probe.send(nodeId, 'Metadata', {
      topics: [{ name: this.topic }],
      allowAutoTopicCreation: false,
    })
    const found = topics[0]?.partitions.find(({ partitionIndex }) => partitionIndex === this.partition)
    if (!found || found.leaderId < 0) return -1
    this.leader = found.leaderId
    this.leaderEpoch = found.leaderEpoch
    this.replicas = found.replicaNodes
    return found.leaderId
  }

  batch(entries: Entry[], fields: Partial<BatchHeader> = {}): Buffer {
    const timestampMs = this.#probe.time.now()
    const records = entries.map((entry) => ({
      timestampMs,
      ...(typeof entry === 'string' ? { value: entry } : entry),
    }))
    return encodeBatch(records, fields).bytes
  }

  produceRequest(
    records: Buffer,
    { acks = -1, transactionalId }: ProduceOptions = {},
  ): Draft<ProduceRequest> {
    const topicData = [
      { name: this.topic, topicId: this.topicId, partitionData: [{ index: this.partition, records }] },
    ]
    return { transactionalId, acks, timeoutMs: 30_000, topicData }
  }

  async produce(
    records: Buffer | Entry[],
    options: ProduceOptions = {},
  ): Promise<{ error: ErrorCodeName; offset: number }> {
    const request = this.produceRequest(Buffer.isBuffer(records) ? records : this.batch(records), options)
    const { responses } = await this.#probe.send(this.leader, 'Produce', request, options)
    const result = present('the partition in the Produce response', responses[0]?.partitionResponses[0])
    return { error: errorName(result.errorCode), offset: Number(result.baseOffset) }
  }

  /** Produces each batch in turn, and requires success. */
  async append(...batches: (Buffer | Entry[])[]): Promise<void> {
    for (const batch of batches) equal('producing a batch', (await this.produce(batch)).error, 'NONE')
  }

  fetchRequest(offset: number, options: FetchOptions = {}): Draft<FetchRequest> {
    const { maxBytes = 1 << 20, maxWaitMs = 0, currentLeaderEpoch, lastFetchedEpoch } = options
    const partition = {
      partition: this.partition,
      fetchOffset: BigInt(offset),
      partitionMaxBytes: maxBytes,
      currentLeaderEpoch,
      lastFetchedEpoch,
    }
    const topics = [{ topic: this.topic, topicId: this.topicId, partitions: [partition] }]
    return { maxWaitMs, minBytes: 1, maxBytes, isolationLevel: options.committedOnly ? 1 : 0, topics }
  }

  async fetch(offset: number, options: FetchOptions = {}): Promise<Fetched> {
    const { responses } = await this.#probe.send(
      this.leader,
      'Fetch',
      this.fetchRequest(offset, options),
      options,
    )
    const result = present('the partition in the Fetch response', responses[0]?.partitions[0])
    const bytes = result.records ?? NO_BYTES
    const batches = readBatches(bytes)
    return {
      error: errorName(result.errorCode),
      highWatermark: Number(result.highWatermark),
      lastStableOffset: Number(result.lastStableOffset),
      aborted: (result.abortedTransactions ?? []).map(({ producerId, firstOffset }) => ({
        producerId,
        firstOffset: Number(firstOffset),
      })),
      diverging: { epoch: result.divergingEpoch.epoch, endOffset: Number(result.divergingEpoch.endOffset) },
      bytes,
      batches,
      offsets: batches.flatMap(recordsOf).map((record) => record.offset),
    }
  }

  /** Every batch from an offset up to the high watermark. One fetch stops at the end of a segment. */
  async read(from = 0): Promise<RecordBatch[]> {
    const all: RecordBatch[] = []
    for (let offset = from; ; ) {
      const { error, batches, highWatermark } = await this.fetch(offset)
      equal(`fetching from offset ${offset}`, error, 'NONE')
      const last = batches.at(-1)
      if (!last || nextOffsetAfter(last) <= offset) return all
      all.push(...batches)
      offset = Number(nextOffsetAfter(last))
      if (offset >= highWatermark) return all
    }
  }

  /** The log as `offset:key=value`, with `offset:marker` for a control record. */
  async contents(): Promise<string[]> {
    return (await this.read()).flatMap((batch) =>
      recordsOf(batch).map(
        ({ offset, key, value }) => `${offset}:${batch.control ? 'marker' : `${key}=${value}`}`,
      ),
    )
  }

  async listOffset(
    timestamp: number,
    options: ReadOptions = {},
  ): Promise<{ error: ErrorCodeName; offset: number; timestamp: number }> {
    const partitions = [
      {
        partitionIndex: this.partition,
        timestamp: BigInt(timestamp),
        currentLeaderEpoch: options.currentLeaderEpoch,
      },
    ]
    const request = {
      replicaId: -1,
      isolationLevel: options.committedOnly ? 1 : 0,
      topics: [{ name: this.topic, partitions }],
      timeoutMs: 30_000,
    }
    const { topics } = await this.#probe.send(this.leader, 'ListOffsets', request, options)
    const result = present('the partition in the ListOffsets response', topics[0]?.partitions[0])
    return {
      error: errorName(result.errorCode),
      offset: Number(result.offset),
      timestamp: Number(result.timestamp),
    }
  }

  async start(): Promise<number> {
    return (await this.listOffset(EARLIEST)).offset
  }

  async end(options?: ReadOptions): Promise<number> {
    return (await this.listOffset(LATEST, options)).offset
  }

  async endOfEpoch(
    leaderEpoch: number,
    currentLeaderEpoch = -1,
  ): Promise<{ error: ErrorCodeName; epoch: number; endOffset: number }> {
    const topics = [
      { topic: this.topic, partitions: [{ partition: this.partition, leaderEpoch, currentLeaderEpoch }] },
    ]
    const response = await this.#probe.send(this.leader, 'OffsetForLeaderEpoch', { replicaId: -1, topics })
    const result = present(
      'the partition in the OffsetForLeaderEpoch response',
      response.topics[0]?.partitions[0],
    )
    return {
      error: errorName(result.errorCode),
      epoch: result.leaderEpoch,
      endOffset: Number(result.endOffset),
    }
  }

  async deleteRecords(offset: number): Promise<{ error: ErrorCodeName; start: number }> {
    const topics = [
      { name: this.topic, partitions: [{ partitionIndex: this.partition, offset: BigInt(offset) }] },
    ]
    const response = await this.#probe.send(this.leader, 'DeleteRecords', { topics, timeoutMs: 30_000 })
    const result = present('the partition in the DeleteRecords response', response.topics[0]?.partitions[0])
    return { error: errorName(result.errorCode), start: Number(result.lowWatermark) }
  }
}
