import { decodeSkipMap, type KafkaError, type Position } from '@tidemark/shared'

/** A broker may expire an offset by the age of its last commit, so an unchanged one is renewed. */
const RENEWAL_MS = 3_600_000

/** What a partition's owner knows of its stored position, and of the commits on their way there. */
export class StoreView {
  position: Position | null = null
  /** A start or a reset that has to be stored under every commit style, since it could not be found again. */
  unsavedStart: Position | null = null
  /** The last offset that the program committed under this lease. Automatic commits stay above it. */
  floor: bigint | null = null
  /** How many commits are waiting or in flight. */
  unsettled = 0
  /** Since when commits have been tried with none stored, and why the last one failed. */
  tryingSinceMs: number | null = null
  lastError: KafkaError | null = null
  /** Until then, a commit that got no answer may still arrive and replace a later one. */
  doubtfulUntilMs = 0
  #knownAtMs = 0

  holds(position: Position, nowMs: number): void {
    this.position = position
    this.#knownAtMs = nowMs
    this.unsavedStart = this.tryingSinceMs = this.lastError = null
  }

  /** Whether an automatic commit of this position would change anything. */
  lacks({ nextOffset, metadata = '' }: Position, nowMs: number): boolean {
    const { position, floor, unsettled } = this
    if (floor !== null && (nextOffset < floor || (nextOffset === floor && unsettled > 0 && !metadata)))
      return false
    if (position?.nextOffset !== nextOffset || unsettled > 0) return true
    // The program's own metadata stays until there is progress to store.
    const stored = position.metadata ?? ''
    if (metadata !== stored && (metadata !== '' || decodeSkipMap(stored) !== null)) return true
    return this.#knownAtMs < this.doubtfulUntilMs || nowMs - this.#knownAtMs >= RENEWAL_MS
  }
}
