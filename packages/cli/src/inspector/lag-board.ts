import type { MeasuredLag } from './group-lag.ts'
import type { GroupLag, LagPoint } from './view.ts'

export const LAG_HISTORY_MS = 15 * 60_000
/** Of a group that no page has open, since there can be thousands. */
const CLOSED_GROUP_POINTS = 100

interface Entry {
  /** Null once it is too old to show. */
  latest: GroupLag | null
  readonly history: LagPoint[]
  /** Whether a reading has failed since the last point. */
  missed: boolean
}

const UNKNOWN: GroupLag = { lag: null, unknownPartitions: 0 }

/** The latest lag of every group, and its history. It does no I/O. */
export class LagBoard {
  readonly #entries = new Map<string, Entry>()
  readonly #maxStepMs: number

  /** Points that are more than `maxStepMs` apart have a gap between them. */
  constructor(maxStepMs: number) {
    this.#maxStepMs = maxStepMs
  }

  /** Whether a recent reading of the group has been tried. */
  has(groupId: string): boolean {
    return Boolean(this.#entries.get(groupId)?.latest)
  }

  latest(groupId: string): GroupLag {
    return this.#entries.get(groupId)?.latest ?? UNKNOWN
  }

  history(groupId: string): LagPoint[] {
    return this.#entries.get(groupId)?.history.slice() ?? []
  }

  /** Takes null for a reading that failed. */
  note(groupId: string, reading: MeasuredLag | null, atMs: number, isOpen: boolean): void {
    const entry = this.#entries.get(groupId) ?? { latest: UNKNOWN, history: [], missed: false }
    const { history, missed } = entry
    const { lag, unknownPartitions } = reading ?? UNKNOWN
    this.#entries.set(groupId, entry)
    entry.latest = { lag, unknownPartitions }
    entry.missed = lag === null || reading?.interrupted === true
    if (lag !== null && !entry.missed) {
      const last = history.at(-1)
      const afterGap = last !== undefined && (missed || atMs - last.atMs > this.#maxStepMs)
      history.push({ atMs, lag, afterGap })
    }
    while ((history[0]?.atMs ?? atMs) <= atMs - LAG_HISTORY_MS) history.shift()
    if (!isOpen) history.splice(0, history.length - CLOSED_GROUP_POINTS)
  }

  /** Says that the cluster could not be read. */
  interrupt(): void {
    for (const entry of this.#entries.values()) entry.missed = true
  }

  /** Says that nothing has been read for a long time. The histories stay. */
  expire(): void {
    for (const entry of this.#entries.values()) entry.latest = null
  }

  keepOnly(isKept: (groupId: string) => boolean): void {
    for (const groupId of this.#entries.keys()) if (!isKept(groupId)) this.#entries.delete(groupId)
  }
}
