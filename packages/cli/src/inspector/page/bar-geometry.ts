import type { PartitionView } from '../view.ts'

/** A bar's width in its own units. */
export const BAR_UNITS = 1000

export type Span = [from: number, to: number]

export interface BarGeometry {
  committed: Span | null
  waiting: Span | null
  finished: Span[]
  /** Where the commit's marker stands. */
  mark: number | null
  /** The side on which the commit lies outside the log. */
  outside: 'below' | 'above' | null
}

/** Where `value` lies from `low` (0) to `high` (1). Only the ratio becomes a float, so large offsets stay apart. */
export function fraction(value: bigint, low: bigint, high: bigint): number {
  if (value >= high) return 1
  return value <= low ? 0 : Number(((value - low) * 1_000_000n) / (high - low)) / 1_000_000
}

export function largest(values: readonly bigint[]): bigint {
  return values.toSorted((a, b) => Number(b - a))[0] ?? 0n
}

/** With `zoom`, the bar starts a little below the commit instead of at the log's start. */
export function barGeometry(partition: PartitionView, zoom: boolean): BarGeometry {
  const blank = { committed: null, waiting: null, finished: [], mark: null, outside: null }
  if (partition.logStart === null || partition.logEnd === null) return blank
  const [start, end] = [BigInt(partition.logStart), BigInt(partition.logEnd)]
  if (partition.committed === null) return { ...blank, waiting: start < end ? [0, BAR_UNITS] : null }
  const commit = BigInt(partition.committed)
  const near = commit - (end - commit) / 9n - 1n
  const low = zoom && commit < end && near > start ? near : start
  const x = (offset: bigint): number => fraction(offset, low, end) * BAR_UNITS
  const outside = commit < start ? 'below' : commit > end ? 'above' : null
  const mark = outside === 'below' ? 0 : x(commit)
  return {
    committed: commit > start && start < end ? [0, mark] : null,
    waiting: commit < end && start < end ? [mark, BAR_UNITS] : null,
    finished: partition.finished
      .map(([from, to]): Span => [x(BigInt(from)), x(BigInt(to))])
      .filter(([from, to]) => from < to),
    mark,
    outside,
  }
}
