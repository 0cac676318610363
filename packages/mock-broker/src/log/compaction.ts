// Log compaction, with the rules of Kafka's cleaner.
import {
  type ConsumerRecord,
  decodeRecords,
  encodeBatch,
  nextOffsetAfter,
  type RecordBatch,
} from '@tidemark/shared'
import type { PartitionLog } from './partition-log.ts'
import { Segment } from './segment.ts'

const NOWHERE = { topic: '', partition: 0 }
const NO_HORIZON = { deleteHorizon: false, baseTimestampMs: undefined }

export interface CompactionPolicy {
  readonly 'delete.retention.ms': number
  readonly 'min.compaction.lag.ms': number
  readonly 'max.compaction.lag.ms': number
  readonly 'min.cleanable.dirty.ratio': number
  readonly 'segment.bytes': number
}

/** Whether the cleaner would pick this log: it is dirty enough, has waited too long, or has tombstones to drop. */
export function needsCompaction(log: PartitionLog, policy: CompactionPolicy, nowMs: number): boolean {
  if (log.segments.length === 1) return false
  let [cleanBytes, dirtyBytes] = [0, 0]
  let due = false
  for (const segment of log.segments.slice(0, cleanableCount(log, policy, nowMs))) {
    due ||= segment.earliestDeleteHorizonMs <= nowMs
    if (segment.baseOffset < log.cleanedOffset) cleanBytes += segment.sizeBytes
    else {
      dirtyBytes += segment.sizeBytes
      due ||= nowMs - (segment.batches[0]?.maxTimestampMs ?? nowMs) > policy['max.compaction.lag.ms']
    }
  }
  return due || dirtyBytes > (cleanBytes + dirtyBytes) * policy['min.cleanable.dirty.ratio']
}

/** Keeps only the latest record of each key in the cleanable segments. Returns how many records went. */
export function compact(log: PartitionLog, policy: CompactionPolicy, nowMs: number): number {
  const count = cleanableCount(log, policy, nowMs)
  const segments = log.segments.slice(0, count)
  const endOffset = (log.segments[count] as Segment).baseOffset
  if (count === 0) return 0
  const pass = new CleaningPass(log, endOffset, nowMs, nowMs + policy['delete.retention.ms'])
  for (const segment of segments) for (const batch of segment.batches) pass.index(batch)

  const cleaned: Segment[] = []
  for (const segment of segments) {
    const survivors = segment.batches.map((batch) => pass.clean(batch)).filter((batch) => batch !== null)
    const sizeBytes = survivors.reduce((sum, batch) => sum + batch.bytes.length, 0)
    const previous = cleaned.at(-1)
    if (previous === undefined || previous.sizeBytes + sizeBytes > policy['segment.bytes']) {
      cleaned.push(new Segment(segment.baseOffset, segment.createdAtMs, survivors))
    } else for (const batch of survivors) previous.add(batch, segment.createdAtMs)
  }
  log.replaceSegments(count, cleaned)
  log.cleanedOffset = endOffset
  log.producers.keepAborted((abort) => !pass.spentMarkers.has(abort.markerOffset))
  return pass.removedRecords
}

/** Cleaning stops at the active segment, the last stable offset, and the first segment that is too young. */
function cleanableCount(log: PartitionLog, policy: CompactionPolicy, nowMs: number): number {
  const { segments, lastStableOffset, cleanedOffset } = log
  const lagMs = policy['min.compaction.lag.ms']
  return segments.findIndex((segment, index) => {
    const next = segments[index + 1]
    if (next === undefined || next.baseOffset > lastStableOffset) return true
    return lagMs > 0 && segment.baseOffset >= cleanedOffset && segment.largestTimestampMs > nowMs - lagMs
  })
}

/** One cleaning of the offsets below `endOffset`: `index` every batch in order, then `clean` every batch in order. */
class CleaningPass {
  removedRecords = 0
  /** The offsets of markers whose transactions have no data left. */
  readonly spentMarkers = new Set<bigint>()
  readonly #log: PartitionLog
  readonly #endOffset: bigint
  readonly #nowMs: number
  readonly #horizonMs: number
  readonly #latest = new Map<string, bigint>()
  /** Producers with data since their last marker. */
  readonly #unmarked = new Set<bigint>()

  constructor(log: PartitionLog, endOffset: bigint, nowMs: number, horizonMs: number) {
    this.#log = log
    this.#endOffset = endOffset
    this.#nowMs = nowMs
    this.#horizonMs = Math.min(horizonMs, Number.MAX_SAFE_INTEGER)
  }

  index(batch: RecordBatch): void {
    if (batch.control || this.#log.producers.isAborted(batch)) return
    for (const { key, offset } of decodeRecords(batch, NOWHERE)) {
      if (key !== null) this.#latest.set(key.toString('latin1'), offset)
    }
  }

  /** The batch to keep in this one's place, if any. */
  clean(batch: RecordBatch): RecordBatch | null {
    const pastHorizon = batch.deleteHorizon && batch.baseTimestampMs <= this.#nowMs
    const records = decodeRecords(batch, NOWHERE)
    let kept: ConsumerRecord[]
    let expires: boolean
    if (batch.control) {
      expires = !this.#unmarked.delete(batch.producerId)
      if (expires) this.spentMarkers.add(batch.baseOffset)
      kept = expires && pastHorizon ? [] : records
    } else {
      if (batch.transactional) this.#unmarked.add(batch.producerId)
      kept = this.#log.producers.isAborted(batch)
        ? []
        : records.filter((record) => this.#survives(record, pastHorizon))
      expires = kept.some((record) => record.value === null)
      this.removedRecords += records.length - kept.length
    }
    if (kept.length === 0)
      return this.#keepsHeader(batch) ? encodeBatch([], { ...batch, ...NO_HORIZON }) : null
    if (kept.length === records.length && expires === batch.deleteHorizon) return batch
    const horizonMs = batch.deleteHorizon ? batch.baseTimestampMs : this.#horizonMs
    return encodeBatch(kept, {
      ...batch,
      ...(expires ? { deleteHorizon: true, baseTimestampMs: horizonMs } : NO_HORIZON),
      maxTimestampMs: undefined,
    })
  }

  #survives({ key, value, offset }: ConsumerRecord, pastHorizon: boolean): boolean {
    return (
      key !== null && this.#latest.get(key.toString('latin1')) === offset && !(value === null && pastHorizon)
    )
  }

  /** An empty batch stays to carry a producer's sequence, or to lead consumers to the end of the cleaned range. */
  #keepsHeader(batch: RecordBatch): boolean {
    if (nextOffsetAfter(batch) === this.#endOffset) return true
    const producer = this.#log.producers.get(batch.producerId)
    return (producer?.recent.at(-1)?.baseOffset ?? producer?.lastBatchOffset) === batch.baseOffset
  }
}
