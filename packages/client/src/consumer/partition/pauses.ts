/** Why the engine holds a partition still. These outlast a change of lease. */
const OWNER_PAUSES = {
  /** `onAssigned` has not returned. */
  assigning: 1,
  seeking: 2,
  user: 4,
  revoking: 8,
  /** An outside store has yet to be told of a reset, and would take the new log's work for done. */
  storing: 256,
} as const

/** Why one lease cannot be read on. These end with it. */
const LEASE_PAUSES = {
  /** It has as many unfinished records as it may. */
  unfinished: 16,
  /** Its handlers take nothing, so its buffer is better given to another partition. */
  stuck: 32,
  /** Its next record is a retry that has to wait. */
  'not-due': 64,
  unreadable: 128,
} as const

export type OwnerPause = keyof typeof OWNER_PAUSES
export type LeasePause = keyof typeof LEASE_PAUSES
export type PauseReason = OwnerPause | LeasePause

const BITS: Record<PauseReason, number> = { ...OWNER_PAUSES, ...LEASE_PAUSES }
const OWNER_BITS = Object.values(OWNER_PAUSES).reduce((all: number, bit) => all | bit, 0)

/** The reasons for which one partition is neither fetched nor read. Withdrawing one leaves the others. */
export class Pauses {
  #bits = 0

  get any(): boolean {
    return this.#bits !== 0
  }

  has(reason: PauseReason): boolean {
    return (this.#bits & BITS[reason]) !== 0
  }

  add(reason: PauseReason): void {
    this.#bits |= BITS[reason]
  }

  /** Returns whether the reason applied. */
  delete(reason: PauseReason): boolean {
    const had = this.has(reason)
    this.#bits &= ~BITS[reason]
    return had
  }

  leaseEnded(): void {
    this.#bits &= OWNER_BITS
  }
}
