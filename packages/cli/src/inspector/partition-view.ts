import {
  countUnfinished,
  decodeSkipMap,
  firstUnfinished,
  type OffsetRange,
  type Position,
  type TopicPartition,
} from '@tidemark/shared'
import type { PartitionView } from './view.ts'
import { clipped } from './wording.ts'

/** A bar has too few pixels for more, and one skip map can hold twelve thousand. */
const MAX_RANGES = 100
const MAX_METADATA_LENGTH = 200

export interface LogEnds {
  start: bigint
  end: bigint
}

export interface PartitionFacts extends TopicPartition {
  topicId: string | null
  log: LogEnds | undefined
  commit?: Position | undefined
  owner?: string | undefined
  isCopy?: boolean
}

export function partitionView(facts: PartitionFacts): PartitionView {
  const { topic, partition, topicId, log, commit, owner = null, isCopy = false } = facts
  const metadata = commit?.metadata ?? ''
  const map = decodeSkipMap(metadata)
  // A consumer ignores a map that was made for another offset or topic, so that work is not finished.
  const applies = map !== null && map.baseOffset === commit?.nextOffset && map.topicId === topicId
  const finished = applies ? map.finished : []
  const hasLag = commit !== undefined && log !== undefined && commit.nextOffset <= log.end
  return {
    topic,
    partition,
    logStart: log?.start.toString() ?? null,
    logEnd: log?.end.toString() ?? null,
    committed: commit?.nextOffset.toString() ?? null,
    lag: hasLag ? String(log.end - commit.nextOffset) : null,
    finished: coarsened(finished),
    ...(hasLag ? workLeft(commit.nextOffset, finished, log) : { left: null, blockedBy: null }),
    ageMs: null,
    isCopy,
    metadata: applies ? '' : clipped(metadata, MAX_METADATA_LENGTH),
    owner,
  }
}

function workLeft(
  committed: bigint,
  finished: readonly OffsetRange[],
  { start, end }: LogEnds,
): Pick<PartitionView, 'left' | 'blockedBy'> {
  const first = firstUnfinished(finished, committed > start ? committed : start)
  const left = countUnfinished(finished, first, end)
  return { left: String(left), blockedBy: left > 0n && left < end - first ? String(first) : null }
}

export function lengthOf(ranges: readonly OffsetRange[]): bigint {
  return ranges.reduce((sum, { start, end }) => sum + end - start, 0n)
}

function coarsened(ranges: readonly OffsetRange[]): PartitionView['finished'] {
  const step = Math.ceil(ranges.length / MAX_RANGES)
  return ranges.flatMap(({ start }, index): PartitionView['finished'] =>
    index % step === 0 ? [[String(start), String(start + lengthOf(ranges.slice(index, index + step)))]] : [],
  )
}
