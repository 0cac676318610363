import type { Client, PartitionLag } from '@tidemark/client'
import type { Clock } from '@tidemark/shared'
import { BackgroundReading } from './background-reading.ts'
import { LogTail } from './log-tail.ts'
import type { GroupStatus } from './view.ts'

export const MAX_OPEN_GROUPS = 8
/** Of the groups that were open earlier. Compaction may take the records, so a timeline cannot be read again. */
export const MAX_KEPT_TIMELINES = 200

export interface OpenGroup {
  readonly tail: LogTail
  readonly workReading: BackgroundReading
  askedAtMs: number
  reading: { status: GroupStatus | null; problem: string | null } | null
  /** When the last good reading began, by the monotonic clock. */
  readAtMs: number | null
  /** What `admin.lag` last found in the records themselves, or null if it failed. */
  work: PartitionLag[] | null
}

/** The groups that pages ask about, and the timelines of those that they have left. */
export class OpenGroups {
  /** In both, the least recently used comes first. */
  readonly all = new Map<string, OpenGroup>()
  readonly #left = new Map<string, LogTail>()
  readonly #client: Client
  readonly #clock: Clock
  #toRest = new Set<LogTail>()

  constructor(client: Client, clock: Clock) {
    this.#client = client
    this.#clock = clock
  }

  ask(groupId: string): OpenGroup {
    const group = this.all.get(groupId) ?? {
      tail: this.#takeTail(groupId),
      workReading: new BackgroundReading(this.#clock),
      askedAtMs: 0,
      reading: null,
      readAtMs: null,
      work: null,
    }
    group.askedAtMs = this.#clock.monotonic()
    this.all.delete(groupId)
    this.all.set(groupId, group)
    this.closeThoseBefore(Number.NEGATIVE_INFINITY)
    return group
  }

  /** Closes the groups that were last asked for before this time, and any beyond the limit. */
  closeThoseBefore(askedAtMs: number): void {
    for (const [groupId, group] of this.all) {
      if (this.all.size <= MAX_OPEN_GROUPS && group.askedAtMs >= askedAtMs) return
      this.all.delete(groupId)
      this.#leave(groupId, group.tail)
    }
  }

  /** The tail of any group. That of one which is not open rests after this turn. */
  tailOf(groupId: string): LogTail {
    return this.all.get(groupId)?.tail ?? this.#leave(groupId, this.#takeTail(groupId))
  }

  /** A tail may be reading when its group closes, so this is called between turns. */
  async restClosedTails(): Promise<void> {
    const tails = [...this.#toRest]
    this.#toRest = new Set()
    await Promise.all(tails.map((tail) => tail.rest()))
  }

  /** Drops all that was read, since it is of another cluster. */
  async forget(): Promise<void> {
    this.#left.clear()
    for (const group of this.all.values()) Object.assign(group, { reading: null, readAtMs: null, work: null })
    await Promise.all(Array.from(this.all.values(), ({ tail }) => tail.startOver()))
  }

  #takeTail(groupId: string): LogTail {
    const tail = this.#left.get(groupId) ?? new LogTail(this.#client, this.#clock, groupId)
    this.#left.delete(groupId)
    this.#toRest.delete(tail)
    return tail
  }

  #leave(groupId: string, tail: LogTail): LogTail {
    this.#left.set(groupId, tail)
    this.#toRest.add(tail)
    const [oldest = ''] = this.#left.keys()
    if (this.#left.size > MAX_KEPT_TIMELINES) this.#left.delete(oldest)
    return tail
  }
}
