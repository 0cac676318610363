// What version 1 of a snapshot holds. The schema is the stored format: a change to it needs a new version.
import { integer, MAX_OFFSET } from '@tidemark/shared'
import * as v from 'valibot'

/** Offsets and producer ids, which are -1 where there is none. */
const long = v.pipe(v.bigint(), v.minValue(-1n), v.maxValue(MAX_OFFSET))
const time = v.pipe(v.number(), v.finite())
const clockMs = v.pipe(time, v.minValue(0), v.maxValue(8.64e15))
const producerEpoch = integer(-(2 ** 15), 2 ** 15 - 1)
const sequence = integer(-(2 ** 31))
const settings = v.array(v.strictTuple([v.string(), v.string()]))

const producer = v.strictObject({
  producerId: long,
  epoch: producerEpoch,
  recent: v.array(
    v.strictObject({ baseSequence: sequence, lastSequence: sequence, baseOffset: long, timestampMs: time }),
  ),
  lastTimestampMs: time,
  lastBatchOffset: long,
})

const partition = v.strictObject({
  replicas: v.array(integer(1)),
  leader: v.nullable(integer(1)),
  startOffset: long,
  endOffset: long,
  cleanedOffset: long,
  epochs: v.pipe(v.array(v.strictObject({ epoch: integer(0), startOffset: long })), v.nonEmpty()),
  /** Their batches follow the state in the file, in this order. */
  segments: v.pipe(
    v.array(v.strictObject({ baseOffset: long, createdAtMs: time, sizeBytes: integer(0) })),
    v.nonEmpty(),
  ),
  producers: v.array(producer),
  open: v.array(v.strictObject({ producerId: long, firstOffset: long })),
  aborted: v.array(
    v.strictObject({ producerId: long, firstOffset: long, markerOffset: long, stableOffset: long }),
  ),
})

const transaction = v.strictObject({
  transactionalId: v.string(),
  producerId: long,
  producerEpoch,
  previousProducerId: long,
  previousEpoch: producerEpoch,
  nextProducerId: long,
  phase: v.picklist(['Empty', 'Ongoing', 'PrepareCommit', 'PrepareAbort', 'CompleteCommit', 'CompleteAbort']),
  timeoutMs: integer(0),
  startedAtMs: time,
  updatedAtMs: time,
  /** Partition numbers by topic id. */
  partitions: v.array(v.strictTuple([v.string(), v.array(integer(0))])),
})

export const stateSchema = v.strictObject({
  clusterId: v.string(),
  nodes: integer(1, 100),
  strict: v.boolean(),
  /** Only the settings that were given. */
  config: settings,
  nowMs: clockMs,
  aheadMs: clockMs,
  topics: v.array(
    v.strictObject({
      name: v.string(),
      id: v.pipe(v.string(), v.regex(/^[\w-]{21}[AQgw]$/)),
      config: settings,
      partitions: v.array(partition),
    }),
  ),
  nextProducerId: long,
  transactions: v.array(transaction),
})

export type SnapshotState = v.InferOutput<typeof stateSchema>
export type SavedPartition = v.InferOutput<typeof partition>
