// The records that a polling program holds, and what may be concluded about them.
//
// | Their state | Finished when it asks again | In a commit with no positions | Behind a position that it names |
// | ----------- | --------------------------- | ----------------------------- | ------------------------------- |
// | held        | what its loops got past     | the same                      | the same, and where they stopped |
// | working     | it cannot ask               | none                          | the same                        |
// | undecodable | the one record              | none                          | the one record                  |
// | failed      | none                        | none                          | as when held                    |
import { type Position, partitionKey } from '@tidemark/shared'
import { OPEN, VOUCHED } from '../partition/chunk.ts'
import type { Claim } from '../partition/delivery.ts'
import { Lease } from '../partition/lease.ts'
import { LoopTrace } from './loop-trace.ts'
import type { AnyRecord, HandedSpan } from './poll-reader.ts'
import { PolledRecords } from './polled-records.ts'

/** After this many polls, a program whose loops have never ended early is trusted not to destructure. */
const POLLS_BEFORE_TRUST = 8

export class Hand {
  readonly spans: HandedSpan[] = []
  state: 'held' | 'working' | 'undecodable' | 'failed' = 'held'
  #polled: { records: PolledRecords<AnyRecord>; trace: LoopTrace } | null = null
  /** The program went back to one of the records, so its work on them has not simply ended. */
  #soughtBack = false
  #pollsBeforeTrust = POLLS_BEFORE_TRUST

  /** The records of `spans` in one array, whose loops are traced. */
  show(): AnyRecord[] {
    // V8 does not inline `push` for a subclass of Array.
    const records = new PolledRecords<AnyRecord>(this.spans.reduce((sum, { from, to }) => sum + to - from, 0))
    let at = 0
    for (const { shown, from, to } of this.spans)
      for (let index = from; index < to; index++) records[at++] = shown[index] as AnyRecord
    this.#polled = { records, trace: new LoopTrace(records, this.#pollsBeforeTrust-- <= 0) }
    PolledRecords.trace(records, this.#polled.trace)
    return records
  }

  holds(lease: Lease): boolean {
    return this.spans.some((span) => span.lease === lease)
  }

  /** A partition of which records may be in hand is read anew, because the program has moved its position. */
  movedTo({ key, tracker }: Lease): void {
    this.#soughtBack ||= this.spans.some(
      ({ lease, chunk, from, to }) =>
        lease.key === key &&
        chunk.offsetAt(from) <= tracker.position &&
        tracker.position <= chunk.offsetAt(to - 1),
    )
  }

  vouchForReached(): void {
    if (this.state === 'held') for (const span of this.#passed()) span.lease.tracker.vouch([span])
  }

  claims(positions: readonly Position[]): Claim[] {
    const reached = within(this.spans, this.#polled?.trace.reached(true) ?? null)
    const latest = new Map(positions.map((position) => [partitionKey(position), position]))
    return [...latest].map(([key, position]) => {
      const { nextOffset } = position
      const follows = ({ lease, chunk, from, to }: HandedSpan): boolean =>
        lease.key === key &&
        chunk.offsetAt(from) < nextOffset &&
        (!lease.ended || nextOffset <= chunk.offsetAt(to - 1) + 1n)
      const lease = Lease.behind(position) ?? this.spans.find(follows)?.lease ?? null
      const spans = reached
        .filter((span) => span.lease === lease)
        .map(({ chunk, from, to }) => ({ chunk, from, to: Math.min(to, chunk.countBelow(nextOffset)) }))
        .filter(({ from, to }) => from < to)
      return { lease, spans, position }
    })
  }

  /** Finishes what the program has done and empties the hand. Returns the leases with records that it has not done. */
  release(): readonly Lease[] {
    const { spans } = this
    const passed = this.#passed()
    for (const span of passed) span.reader.finish(span)
    const undone =
      passed === spans ? NONE : [...new Set(spans.filter(finishVouched).map(({ lease }) => lease))]
    if (this.#polled !== null) {
      PolledRecords.trace(this.#polled.records, null)
      this.#polled.trace.end()
      if (this.#polled.trace.sawStop) this.#pollsBeforeTrust = Number.POSITIVE_INFINITY
      this.#polled = null
    }
    // Setting the length would free the array's storage, at every record of an iteration.
    while (spans.length > 0) spans.pop()
    this.state = 'held'
    this.#soughtBack = false
    return undone
  }

  #passed(): readonly HandedSpan[] {
    if (this.state === 'failed') return NONE
    const trace = this.#polled?.trace
    const reached = trace?.reached(false) ?? null
    return reached === null && this.#soughtBack && !trace?.complete ? NONE : within(this.spans, reached)
  }
}

const NONE: readonly never[] = []

/** The parts of `spans` whose records are in `records`, or all of them for null. */
function within(spans: readonly HandedSpan[], records: ReadonlySet<unknown> | null): readonly HandedSpan[] {
  if (records === null) return spans
  const parts: HandedSpan[] = []
  for (const span of spans) {
    let from = span.from
    for (let to = from; to <= span.to; to++) {
      if (to < span.to && records.has(span.shown[to])) continue
      if (from < to) parts.push({ ...span, from, to })
      from = to + 1
    }
  }
  return parts
}

/** What the program has committed is done by its own word. Returns whether other records are left. */
function finishVouched(span: HandedSpan): boolean {
  const { states } = span.chunk
  for (let from = span.from; from < span.to; from++)
    if (states[from] === VOUCHED) span.reader.finish({ ...span, from, to: from + 1 })
  const open = states.indexOf(OPEN, span.from)
  return open >= 0 && open < span.to
}
