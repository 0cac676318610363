const SPAN_MS = 250
const STEP_MS = 2

/** How fast the program has lately been finishing bytes. It is told the time and the total, and does no I/O. */
export class Pace {
  /** Oldest first. Only the first is older than the span. */
  readonly #marks: { atMs: number; bytes: number }[] = []
  #nowMs = 0
  #bytes = 0

  /** `spanMs` is the longest time that will be asked about. */
  note(nowMs: number, finishedBytes: number, spanMs: number): void {
    const marks = this.#marks
    this.#nowMs = nowMs
    this.#bytes = finishedBytes
    // The time before the first record says nothing of the program.
    if (finishedBytes === 0) marks.length = 0
    if (nowMs - (marks.at(-1)?.atMs ?? -Infinity) >= STEP_MS)
      marks.push({ atMs: nowMs, bytes: finishedBytes })
    while ((marks[1]?.atMs ?? nowMs) <= nowMs - Math.max(SPAN_MS, spanMs)) marks.shift()
  }

  /** What the program finishes in `durationMs`, at its pace over the last `overMs`. */
  bytesIn(durationMs: number, overMs: number = SPAN_MS): number {
    const marks = this.#marks
    const sinceMs = this.#nowMs - overMs
    // The usual question is about the whole span, and needs no search.
    const isWhole = (marks[1]?.atMs ?? Infinity) > sinceMs
    const from = isWhole ? marks[0] : marks.findLast(({ atMs }) => atMs <= sinceMs)
    if (from === undefined) return 0
    return ((this.#bytes - from.bytes) * durationMs) / Math.max(this.#nowMs - from.atMs, durationMs, 1)
  }
}
