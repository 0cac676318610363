// What a snapshot holds. The schema is the stored format: a change to it needs a new version.
import { integer, MAX_OFFSET, newAclSchema } from '@tidemark/shared'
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
  /** Version 1 has none. */
  coordinatorEpoch: v.optional(integer(-(2 ** 31)), -1),
})

const partition = v.strictObject({
  replicas: v.array(integer(0)),
  leader: v.nullable(integer(0)),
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

const version1 = v.strictObject({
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

const bytes = v.pipe(
  v.custom<Uint8Array>((input) => ArrayBuffer.isView(input)),
  v.transform((view): Buffer => Buffer.from(view)),
)
const entityName = v.optional(v.nullable(v.string()))
const place = { topic: v.string(), partition: integer(0) }

const operator = v.strictObject({
  acls: v.array(newAclSchema()),
  quotas: v.array(
    v.strictObject({
      entity: v.strictObject({ user: entityName, 'client-id': entityName, ip: entityName }),
      values: v.array(v.strictTuple([v.string(), v.number()])),
    }),
  ),
  /** Only what requests set or deleted, and not the users of the options. */
  scram: v.array(
    v.strictObject({
      user: v.string(),
      mechanism: v.picklist(['SCRAM-SHA-256', 'SCRAM-SHA-512']),
      credential: v.nullable(
        v.strictObject({ salt: bytes, iterations: integer(1), storedKey: bytes, serverKey: bytes }),
      ),
    }),
  ),
  /** The settings that were changed at run time, by the kind and name of their owner. */
  settings: v.array(v.strictTuple([v.picklist(['broker', 'group', 'clientMetrics']), v.string(), settings])),
  reassignments: v.array(
    v.strictObject({ ...place, adding: v.array(integer(0)), removing: v.array(integer(0)) }),
  ),
  logDirs: v.array(v.strictObject({ ...place, nodeId: integer(0), path: v.string() })),
})

export const stateSchema = v.strictObject({
  ...version1.entries,
  firstNodeId: integer(0),
  racks: v.array(v.nullable(v.string())),
  operator,
})

/** Reads version 1 as version 2. */
export const version1Schema: v.GenericSchema<unknown, SnapshotState> = v.pipe(
  version1,
  v.transform((state) => ({
    ...state,
    // The release that wrote it kept records for ever, unless it was strict or was told otherwise.
    config:
      state.strict || state.config.some(([name]) => name === 'log.retention.ms')
        ? state.config
        : [...state.config, ['log.retention.ms', '-1'] as [string, string]],
    firstNodeId: 1,
    racks: [],
    operator: { acls: [], quotas: [], scram: [], settings: [], reassignments: [], logDirs: [] },
  })),
)

export type SavedOperatorState = v.InferOutput<typeof operator>
export type SnapshotState = v.InferOutput<typeof stateSchema>
export type SavedPartition = v.InferOutput<typeof partition>
