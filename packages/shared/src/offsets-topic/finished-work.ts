// What a stored position's skip map means to somebody outside the group.
import { higherOffset, lowerOffset, type Position } from '../records/position.ts'
import { decodeSkipMap, encodeSkipMap, type OffsetRange, type SkipMap } from './skip-map.ts'

/** What moving a stored position does. The counts are of offsets. */
export interface PositionChange {
  /** Unfinished work that will not be delivered. */
  readonly skipped: bigint
  /** Finished work that will be delivered again. */
  readonly repeated: bigint
  /** What to store beside the new offset. */
  readonly metadata: string
}

/** The offsets above a position that a consumer would not deliver again. `topicId` is the topic's present one. */
export function finishedAbove(position: Position, topicId: string | null): readonly OffsetRange[] {
  return mapOf(position, topicId)?.finished ?? []
}

/** How many offsets from `from` up to `to` lie outside `finished`, whose ranges must not overlap. */
export function countUnfinished(finished: readonly OffsetRange[], from: bigint, to: bigint): bigint {
  let count = to > from ? to - from : 0n
  for (const { start, end } of finished) {
    const overlap = lowerOffset(end, to) - higherOffset(start, from)
    if (overlap > 0n) count -= overlap
  }
  return count
}

/** The first offset from `offset` on that lies outside `finished`, whose ranges are ascending and apart. */
export function firstUnfinished(finished: readonly OffsetRange[], offset: bigint): bigint {
  return finished.find(({ start, end }) => start <= offset && offset < end)?.end ?? offset
}

/** A move forwards keeps finished work finished. Any other asks for everything from `nextOffset` on. */
export function movePosition(
  previous: Position | undefined,
  nextOffset: bigint,
  topicId: string | null,
): PositionChange {
  if (previous === undefined) return { skipped: 0n, repeated: 0n, metadata: '' }
  const map = mapOf(previous, topicId)
  const finished = map?.finished ?? []
  if (nextOffset <= previous.nextOffset) {
    const repeated = finished.reduce((sum, { start, end }) => sum + end - start, 0n)
    return { skipped: 0n, repeated: repeated + previous.nextOffset - nextOffset, metadata: '' }
  }
  const kept = finished
    .filter(({ end }) => end > nextOffset)
    .map(({ start, end }) => ({ start: higherOffset(start, nextOffset), end }))
  return {
    skipped: countUnfinished(finished, previous.nextOffset, nextOffset),
    repeated: 0n,
    metadata: map === null ? '' : encodeSkipMap({ ...map, baseOffset: nextOffset, finished: kept }),
  }
}

function mapOf({ nextOffset, metadata = '' }: Position, topicId: string | null): SkipMap | null {
  const map = decodeSkipMap(metadata)
  return map?.baseOffset === nextOffset && map.topicId === topicId ? map : null
}
