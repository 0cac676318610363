import type { HoldUp } from '../partition/delivery.ts'
import type { Line } from './line.ts'
import type { ShareContext } from './share-context.ts'
import type { Verdicts } from './verdicts.ts'
import type { WorkInHand } from './work-in-hand.ts'

/** What an outlet sees of its consumer. */
export interface OutletPort {
  readonly context: ShareContext
  readonly line: Line
  readonly verdicts: Verdicts
  /** Whether records may be started. */
  isLive(): boolean
  /** The outlet may have room for more records, or work has ended. */
  wake(): void
}

/** The way from the line to the program: a handler, or polls. */
export interface Outlet {
  readonly inHand: WorkInHand
  /** Why it starts nothing, if that is its own choice. */
  readonly holdUp: HoldUp | null
  /** Whether the running code is the program's, called by this outlet. */
  readonly callerIsInside: boolean
  /** Whether it could start a record. */
  readonly hasRoom: boolean
  /** How many records to fetch. */
  wanted(nowMs: number): number
  /** Starts what can start. */
  dispatch(): void
  close(): void
}
