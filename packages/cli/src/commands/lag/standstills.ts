import type { PartitionLag } from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'
import { heldAt, type LagRow } from '../../views/lag-table.ts'

/** Tells a stuck partition from a backlog, which a single look cannot: its oldest unfinished record stays the same. */
export class Standstills {
  readonly #leastMs: number
  #sinceMs = new Map<string, number>()

  constructor(leastMs: number) {
    this.#leastMs = leastMs
  }

  /** Gives `stuckMs` to the rows that have stood still for long enough. */
  mark(rows: readonly PartitionLag[], nowMs: number): LagRow[] {
    const before = this.#sinceMs
    this.#sinceMs = new Map()
    return rows.map((row) => {
      const notDue = row.kind === 'retry' && !row.timeLagMs
      if ((row.owner === null && !row.sharedBy?.length) || row.oldestOffset === null || notDue) return row
      const key = `${partitionKey(row)}@${heldAt(row)} ${row.groupId}`
      const sinceMs = before.get(key) ?? nowMs
      this.#sinceMs.set(key, sinceMs)
      return nowMs - sinceMs >= this.#leastMs ? { ...row, stuckMs: Math.round(nowMs - sinceMs) } : row
    })
  }
}
