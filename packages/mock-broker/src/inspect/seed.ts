// Writes into logs without a client.

import { isUint8Array } from 'node:util/types'
import {
  BatchBuilder,
  type Bytes,
  COMPRESSIONS,
  type Compression,
  checkOptions,
  decodeRecords,
  dictionary,
  type HeaderInput,
  invalidOption,
  KafkaError,
  markerOutcome,
  optionalInteger,
  partitionForKey,
  type RecordBatch,
  readBatches,
  type TopicPartition,
  verifyChecksum,
} from '@tidemark/shared'
import * as v from 'valibot'
import { admitBatch, checkRoom } from '../cluster/batch-admission.ts'
import type { ClusterState } from '../cluster/cluster-state.ts'
import { isInternalTopic, type Partition, type Topic } from '../cluster/topic.ts'

/** The size that clients' batches usually have. */
const BATCH_BYTES = 16 * 1024

/** Where each topic's round of records without a key has got to. */
const turns = new WeakMap<Topic, number>()

/** A record to seed. A string is written as UTF-8. */
export interface SeedRecord {
  value: Uint8Array | string | null
  key?: Uint8Array | string | null
  /** By default the key's partition, as Java's producer picks it; records without a key take turns. */
  partition?: number
  headers?: readonly HeaderInput[] | Readonly<Record<string, Bytes>>
  /** The cluster's time by default. */
  timestampMs?: number
}

/** How appended records are batched and written. */
export interface AppendOptions {
  compression?: Compression
  /** At most this many records share a batch. By default batches are cut at 16 KiB. */
  recordsPerBatch?: number
}

/** Where an appended record was put. */
export interface AppendedRecord extends TopicPartition {
  offset: bigint
}

const bytes = v.custom(
  (input) => input === null || typeof input === 'string' || isUint8Array(input),
  'must be a string, a Uint8Array or null',
)
const headerList = v.array(v.strictObject({ key: v.string(), value: bytes }))
const headerMap = dictionary(bytes, "{ 'trace-id': '17' }")
const recordsSchema = v.object({
  records: v.array(
    v.strictObject({
      value: bytes,
      key: v.optional(bytes),
      partition: optionalInteger(0),
      headers: v.optional(v.lazy((input) => (Array.isArray(input) ? headerList : headerMap))),
      timestampMs: optionalInteger(0, Number.MAX_SAFE_INTEGER),
    }),
  ),
})
const optionsSchema = v.strictObject({
  compression: v.optional(v.picklist(COMPRESSIONS)),
  recordsPerBatch: optionalInteger(1),
})

/** Appends all the records, or throws and appends none. They pass the same checks as produced ones. */
export function appendRecords(
  cluster: ClusterState,
  name: string,
  given: Iterable<SeedRecord>,
  options: AppendOptions,
): AppendedRecord[] {
  if (typeof name !== 'string') throw invalidOption('append', 'the topic must be a string')
  if (typeof given?.[Symbol.iterator] !== 'function')
    throw invalidOption('append', 'the records must be an array')
  const records = [...given]
  checkOptions('append', recordsSchema, { records })
  checkOptions('append', optionsSchema, options)
  const topic = writableTopic(cluster, name)
  const byPartition = new Map<Partition, SeedRecord[]>()
  let turn = turns.get(topic)
  const nextTurn = (): number => {
    // The round starts from what the topic holds, so that it goes on after a restore.
    turn ??= topic.partitions.reduce((sum, { log }) => sum + Number(log.endOffset), 0)
    return turn++
  }
  const receipts = records.map((record) => {
    const { key = null } = record
    const count = topic.partitions.length
    const index =
      record.partition ?? (key === null ? nextTurn() % count : partitionForKey(Buffer.from(key), count))
    const partition = cluster.requirePartition(name, index)
    const list = byPartition.get(partition) ?? []
    byPartition.set(partition, list)
    return { topic: name, partition: index, offset: partition.log.endOffset + BigInt(list.push(record) - 1) }
  })
  const staged = [...byPartition].flatMap(([partition, list]) =>
    batchesOf(list, partition, options, cluster.clock.now()).map((batch) => ({
      partition,
      batch: admitBatch(cluster, partition, batch),
    })),
  )
  checkRoom(
    cluster,
    staged.map(({ batch }) => batch),
  )
  for (const { partition, batch } of staged) partition.append(batch)
  if (turn !== undefined) turns.set(topic, turn)
  return receipts
}

/**
 * Appends encoded v2 batches as they are, and returns their base offsets. A batch goes at the log's end,
 * unless its own base offset lies beyond that, which leaves a gap as compaction does.
 */
export function appendBatches(cluster: ClusterState, partition: Partition, data: Uint8Array): bigint[] {
  if (!isUint8Array(data)) throw invalidOption('appendBatches', 'the batches must be a Uint8Array')
  writableTopic(cluster, partition.topic)
  const batches = readBatches(Buffer.from(data))
  if (batches.reduce((sum, batch) => sum + batch.bytes.length, 0) !== data.length) {
    throw new KafkaError('CORRUPT_MESSAGE', 'The data ends inside a record batch')
  }
  // Whatever cannot be read throws here, before the first batch is appended.
  for (const batch of batches) {
    verifyChecksum(batch)
    if (batch.control) markerOutcome(batch)
    decodeRecords(batch, partition, cluster.config['tidemark.max.decompressed.batch.bytes'])
    if (batch.lastOffsetDelta < 0)
      throw new KafkaError('INVALID_RECORD', 'A batch must span at least one offset')
  }
  checkRoom(cluster, batches)
  return batches.map((batch) =>
    partition.append(batch, batch.baseOffset > partition.log.endOffset ? batch.baseOffset : undefined),
  )
}

function writableTopic(cluster: ClusterState, name: string): Topic {
  if (isInternalTopic(name)) {
    throw new KafkaError(
      'INVALID_TOPIC_EXCEPTION',
      `Topic "${name}" is internal, so only its coordinator writes to it`,
    )
  }
  const create = !cluster.topics.has(name) && cluster.config['auto.create.topics.enable']
  return create ? cluster.createTopic({ name }) : cluster.requireTopic(name)
}

function batchesOf(
  records: SeedRecord[],
  partition: Partition,
  options: AppendOptions,
  nowMs: number,
): RecordBatch[] {
  const { compression, recordsPerBatch } = options
  const limit = partition.parent.config['max.message.bytes']
  const maxBytes = recordsPerBatch === undefined ? Math.min(BATCH_BYTES, limit) : limit
  const builders: BatchBuilder[] = []
  for (const { key = null, value, headers, timestampMs = nowMs } of records) {
    const list =
      headers === undefined || Array.isArray(headers)
        ? headers
        : headerListOf(headers as Record<string, Bytes>)
    const last = builders.at(-1)
    if (last?.recordCount !== recordsPerBatch && last?.append(key, value, list, timestampMs, maxBytes))
      continue
    const builder = new BatchBuilder(256)
    builder.append(key, value, list, timestampMs)
    builders.push(builder)
  }
  return builders.map((builder) => builder.finish({ compression }))
}

function headerListOf(headers: Record<string, Bytes>): HeaderInput[] {
  return Object.entries(headers).map(([key, value]) => ({ key, value }))
}
