// The records of one partition that a share group has begun and not yet left behind. It does no I/O.
//
// | From      | To           | When                                                                   |
// | --------- | ------------ | ---------------------------------------------------------------------- |
// | available | acquired     | a fetch takes it; its delivery count rises                             |
// | available | archived     | the log no longer holds it                                             |
// | acquired  | acknowledged | its member accepts it                                                  |
// | acquired  | available    | its member releases it, its lock runs out, or the member's session ends |
// | acquired  | archived     | the same at its last delivery; or it is rejected, a gap, or aborted    |
import { higherOffset, lowerOffset, type Timer } from '@tidemark/shared'
import { firstIndex } from '../log/segment.ts'
import type { StoredRun } from './state-records.ts'

/** Kafka's number for each state, as it is stored. */
export const STATE_IDS = { available: 0, acquired: 1, acknowledged: 2, archived: 4 } as const

export type DeliveryState = keyof typeof STATE_IDS

/** One member's hold on the records that one request acquired or renewed. */
export interface Lock {
  readonly memberId: string
  readonly expiresAtMs: number
  readonly deliveries: Set<Delivery>
  readonly timer: Timer
}

/** What the group knows of one offset. */
export interface Delivery {
  readonly offset: bigint
  state: DeliveryState
  count: number
  lock: Lock | null
}

/** Offsets that were first handed out together. One without deliveries is a hole in the log. */
export interface Span {
  readonly firstOffset: bigint
  readonly lastOffset: bigint
  readonly deliveries: readonly Delivery[]
}

export function isFinished({ state }: Delivery): boolean {
  return state === 'acknowledged' || state === 'archived'
}

export function unlock(delivery: Delivery): void {
  const { lock } = delivery
  delivery.lock = null
  if (lock?.deliveries.delete(delivery) && lock.deliveries.size === 0) lock.timer.cancel()
}

/** An offset at or above the start that no span covers has never been delivered, as far as is known. */
export class InFlight {
  #startOffset: bigint
  /** In order. The first may begin below the start offset. */
  readonly #spans: Span[] = []

  constructor(startOffset: bigint, stored: readonly StoredRun[]) {
    this.#startOffset = startOffset
    const states = Object.keys(STATE_IDS) as DeliveryState[]
    for (const { firstOffset, lastOffset, deliveryState, deliveryCount } of stored) {
      const state = states.find((name) => STATE_IDS[name] === deliveryState) ?? 'archived'
      this.add(firstOffset, lastOffset, state, deliveryCount)
    }
    this.advance()
  }

  /** Every record below it is finished. */
  get startOffset(): bigint {
    return this.#startOffset
  }

  /** The offset after the last that is in flight. */
  get endOffset(): bigint {
    const last = this.#spans[this.#spans.length - 1]
    return last === undefined ? this.#startOffset : last.lastOffset + 1n
  }

  /** The lowest offset that can be handed out. */
  get nextOffset(): bigint {
    let next = this.#startOffset
    for (const span of this.#spans) {
      if (span.firstOffset > next) break
      const waiting = span.deliveries.find(({ state }) => state === 'available')
      if (waiting !== undefined) return waiting.offset
      next = span.lastOffset + 1n
    }
    return next
  }

  /** How many records above the start offset are finished. */
  get finishedCount(): number {
    let count = 0
    for (const { deliveries } of this.#spans) {
      for (const delivery of deliveries)
        if (isFinished(delivery) && delivery.offset >= this.#startOffset) count++
    }
    return count
  }

  /** The spans that overlap a range of offsets. */
  spans(firstOffset: bigint, lastOffset: bigint): Span[] {
    return this.#spans.slice(
      firstIndex(this.#spans, (span) => span.lastOffset >= firstOffset),
      firstIndex(this.#spans, (span) => span.firstOffset > lastOffset),
    )
  }

  deliveries(firstOffset: bigint = this.#startOffset, lastOffset: bigint = this.endOffset): Delivery[] {
    const from = higherOffset(firstOffset, this.#startOffset)
    return this.spans(from, lastOffset).flatMap((span) =>
      span.deliveries.slice(
        Number(higherOffset(from, span.firstOffset) - span.firstOffset),
        Number(lowerOffset(lastOffset, span.lastOffset) - span.firstOffset) + 1,
      ),
    )
  }

  add(firstOffset: bigint, lastOffset: bigint, state: DeliveryState = 'available', count = 0): Span {
    const deliveries: Delivery[] = []
    for (let offset = firstOffset; offset <= lastOffset; offset++)
      deliveries.push({ offset, state, count, lock: null })
    return this.#insert({ firstOffset, lastOffset, deliveries })
  }

  /** Gives up the offsets of a range that compaction has emptied, but for those that a member holds. */
  skip(firstOffset: bigint, lastOffset: bigint): void {
    for (const delivery of this.deliveries(firstOffset, lastOffset))
      if (delivery.state === 'available') delivery.state = 'archived'
    let next = firstOffset
    const addHole = (endOffset: bigint): unknown =>
      next < endOffset && this.#insert({ firstOffset: next, lastOffset: endOffset - 1n, deliveries: [] })
    for (const span of this.spans(firstOffset, lastOffset)) {
      addHole(span.firstOffset)
      next = span.lastOffset + 1n
    }
    addHole(lastOffset + 1n)
    this.advance()
  }

  /** Follows the log start. As in Kafka, finished records just above it stay until the next acknowledgement. */
  dropBelow(startOffset: bigint): void {
    for (const delivery of this.deliveries(this.#startOffset, startOffset - 1n)) {
      unlock(delivery)
      delivery.state = 'archived'
    }
    this.#startOffset = startOffset
    this.#spans.splice(
      0,
      firstIndex(this.#spans, (span) => span.lastOffset >= startOffset),
    )
  }

  /** Moves the start offset past the finished records. */
  advance(): void {
    let passed = 0
    for (const span of this.#spans) {
      if (span.firstOffset > this.#startOffset) break
      const open = span.deliveries.find((delivery) => !isFinished(delivery))
      this.#startOffset = higherOffset(this.#startOffset, open?.offset ?? span.lastOffset + 1n)
      if (open !== undefined) break
      passed++
    }
    this.#spans.splice(0, passed)
  }

  #insert(span: Span): Span {
    this.#spans.splice(
      firstIndex(this.#spans, (each) => each.firstOffset > span.firstOffset),
      0,
      span,
    )
    return span
  }
}
