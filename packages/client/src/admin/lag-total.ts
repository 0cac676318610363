import type { PartitionLag } from './lag.ts'

/** Rows of `admin.lag`, added up. */
export interface LagTotal {
  /** How many partitions of source topics there are. The next five fields are about those alone. */
  partitions: number
  /** How many of them have an unknown lag, and are left out of the sums. */
  unknownPartitions: number
  lag: bigint
  remaining: bigint
  /** The highest that is known, or null if none is. */
  timeLagMs: number | null
  /** How many partitions have work left whose age is unknown. */
  untimedPartitions: number
  /** The work left in retry topics, due or not. Null if it is unknown for any partition. */
  retries: bigint | null
  /** The dead letters that were neither replayed nor discarded. Null if that is unknown for any partition. */
  deadLetters: bigint | null
}

/** Adds up rows of `admin.lag`, and counts the partitions that the sums leave out. */
export function totalLag(rows: readonly PartitionLag[]): LagTotal {
  const total: LagTotal = {
    partitions: 0,
    unknownPartitions: 0,
    lag: 0n,
    remaining: 0n,
    timeLagMs: null,
    untimedPartitions: 0,
    retries: 0n,
    deadLetters: 0n,
  }
  for (const { kind, lag, remaining, timeLagMs } of rows) {
    if (kind !== 'source') {
      const field = kind === 'retry' ? 'retries' : 'deadLetters'
      const sum = total[field]
      total[field] = sum === null || remaining === null ? null : sum + remaining
      continue
    }
    total.partitions++
    total.lag += lag ?? 0n
    total.remaining += remaining ?? 0n
    if (remaining === null) total.unknownPartitions++
    else if (timeLagMs === null) total.untimedPartitions++
    else total.timeLagMs = Math.max(total.timeLagMs ?? 0, timeLagMs)
  }
  return total
}
