// Turns a distance between offsets into the work that is left: how much, how old, and which record holds it up.
import {
  abortedError,
  countUnfinished,
  firstUnfinished,
  higherOffset,
  KafkaError,
  mapBounded,
  messageOf,
  type OffsetRange,
} from '@tidemark/shared'
import { type CallOptions, within } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { readReplayed } from '../retry/replay-log.ts'
import { delayInName } from '../retry/topic-names.ts'
import { findFirstRecords, type RecordSearch } from './first-records.ts'
import type { PartitionLag } from './lag.ts'

/** What is not read by then stays unknown, so that one slow broker cannot hold back the offsets. */
const READ_LIMIT_MS = 10_000

/** A row whose offsets are filled in, and the work that is finished above its commit. */
export interface Measured {
  readonly row: PartitionLag
  /** Null while that is unknown. */
  finished: readonly OffsetRange[] | null
  /** A share group's broker tells how many offsets are unfinished, but not which. They are taken to be the last. */
  readonly counted?: bigint
}

/** Fills in `remaining`, `blockedBy` and the times of each row. */
export async function measureWork(
  cluster: Cluster,
  entries: readonly Measured[],
  { signal, readRecords }: CallOptions & { readRecords?: boolean },
): Promise<void> {
  const searches = new Map<Measured, RecordSearch | null>()
  const search = async (some: readonly Measured[], limit: AbortSignal): Promise<void> => {
    for (const entry of some) searches.set(entry, unfinishedPart(entry))
    await findFirstRecords(
      cluster,
      some.flatMap((entry) => searches.get(entry) ?? []),
      limit,
    )
  }
  if (readRecords) {
    const letters = entries.filter(({ row }) => row.kind === 'dead-letter')
    const others = entries.filter(({ row }) => row.kind !== 'dead-letter')
    await within(cluster.clock, READ_LIMIT_MS, [signal], (limit) =>
      mapBounded([others, letters], { signal: limit }, async (some, signal) => {
        if (some === letters) await readSettledLetters(cluster, letters, signal)
        await search(some, signal)
      }),
    )
    if (signal?.aborted) throw abortedError(signal)
  }
  const nowMs = cluster.clock.now()
  for (const entry of entries) fill(entry, searches.get(entry) ?? unfinishedPart(entry), nowMs)
}

/** From the first offset that may hold unfinished work to the end of the log. Null if that is unknown. */
function unfinishedPart({ row, finished, counted }: Measured): RecordSearch | null {
  const { topic, partition, kind, committed, logStart, logEnd } = row
  if (logStart === null || logEnd === null) return null
  const empty = logStart === logEnd
  // A group starts its own topics at their first record. Where it starts a source is up to its members.
  const start =
    kind === 'dead-letter' ? logStart : (committed ?? (kind === 'retry' || empty ? logStart : null))
  if (start === null || start > logEnd || (finished === null && !empty)) return null
  const first = firstUnfinished(finished ?? [], higherOffset(start, logStart))
  const from = counted === undefined ? first : higherOffset(first, logEnd - counted)
  return { topic, partition, from, to: logEnd, timestampMs: null }
}

function fill({ row, finished }: Measured, search: RecordSearch | null, nowMs: number): void {
  if (search === null) return
  const { from, to, timestampMs } = search
  row.remaining = countUnfinished(finished ?? [], from, to)
  if (row.remaining === 0n) {
    row.timeLagMs = 0
    return
  }
  row.oldestOffset = from
  row.blocked = row.kind !== 'dead-letter' && row.remaining < to - from
  if (timestampMs === null || timestampMs < 0) return
  const delayMs = row.kind === 'retry' ? (delayInName(row.topic) ?? 0) : 0
  row.oldestTimestampMs = timestampMs
  row.timeLagMs = Math.max(0, nowMs - timestampMs - delayMs)
}

/** A dead letter counts as finished once it is replayed or discarded. */
async function readSettledLetters(
  cluster: Cluster,
  entries: readonly Measured[],
  signal: AbortSignal,
): Promise<void> {
  const byGroup = new Map<string, Measured[]>()
  for (const entry of entries) {
    const { groupId, logStart, logEnd } = entry.row
    if (logStart !== logEnd && byGroup.get(groupId)?.push(entry) === undefined) byGroup.set(groupId, [entry])
  }
  await mapBounded([...byGroup], { signal }, async ([groupId, own], signal) => {
    const logs = own.map(({ row: { topic, partition, logStart, logEnd } }) => ({
      topic,
      partition,
      from: logStart ?? 0n,
      to: logEnd ?? 0n,
    }))
    try {
      const { coverage } = await readReplayed(cluster, groupId, logs, { signal })
      for (const entry of own) entry.finished = coverage.rangesOf(entry.row)
    } catch (err) {
      if (!(err instanceof KafkaError) && !signal.aborted) throw err
      cluster.logger.debug({ groupId, err }, `Could not count the dead letters: ${messageOf(err)}`)
    }
  })
}
