// What the loops over one poll's records show of the program's progress.
//
// | A pass that                                                  | Shows                                            |
// | ------------------------------------------------------------ | ------------------------------------------------ |
// | is under way                                                 | it has reached the record in hand, and no more   |
// | ends early                                                   | the record in hand and all later ones are undone |
// | ends early at once, and its record is used only afterwards   | destructuring: that record was taken             |
// | the same, and the poll's last record is used too             | nothing: it was a peek beside batch work         |
// | runs to its end                                              | earlier stops are made good                      |
// | runs to its end at once, and uses no record                  | nothing: it was a copy                           |
//
// Seeing a record's use is slow. In a `trusting` trace the first pass counts as a loop, unwatched, so if it was
// destructuring after all, its records come again.
import { inMicrotask } from '@tidemark/shared'
import { RecordWatch } from './record-watch.ts'

/** A pass that has given out this many records is not destructuring. */
const MOST_DESTRUCTURED = 8

/** One pass over an array of a poll's records. */
export class Pass {
  readonly records: readonly unknown[]
  /** How many records it has given out. */
  count = 0
  /** Whether the program has used a record or waited in it, as a loop does and a copy does not. */
  works: boolean
  /** On the record in hand, while the pass may still be destructuring. */
  watch: RecordWatch | null = null

  constructor(records: readonly unknown[], works: boolean) {
    this.records = records
    this.works = works
    if (works) return
    inMicrotask(() => {
      this.works = true
    })
  }

  /** Gives out the next record, which has to exist. */
  step(): unknown {
    const record = this.records[this.count++]
    if (this.count > MOST_DESTRUCTURED + 1) return record
    this.endWatch()
    if (!this.works && this.count <= MOST_DESTRUCTURED) this.watch = new RecordWatch(record)
    return record
  }

  /** What it has given out, as a plain array. */
  given(): unknown[] {
    return Array.prototype.slice.call(this.records, 0, this.count)
  }

  endWatch(): void {
    if (this.watch?.used) this.works = true
    this.watch?.end()
    this.watch = null
  }
}

interface Stop {
  readonly records: readonly unknown[]
  /** What the pass gave out. The last was in hand. */
  readonly given: readonly unknown[]
  /** On the record in hand, if the pass may have been destructuring. */
  readonly watch: RecordWatch | null
}

export class LoopTrace {
  /** Whether a loop has gone over all the records. */
  complete = false
  /** Whether a pass has ended early. */
  sawStop = false
  readonly #all: readonly unknown[]
  readonly #last: RecordWatch | null
  #passes = 0
  #open: Pass[] = []
  #stops: Stop[] = []

  constructor(records: readonly unknown[], trusting: boolean) {
    this.#all = records
    this.#last = trusting ? null : new RecordWatch(records.at(-1))
  }

  begin(records: readonly unknown[]): Pass {
    const pass = new Pass(records, this.#passes++ === 0 && this.#last === null)
    this.#open.push(pass)
    return pass
  }

  completed(pass: Pass): void {
    this.#open = this.#open.filter((other) => other !== pass)
    pass.endWatch()
    if (!pass.works) return
    const whole = pass.records === this.#all
    this.complete ||= whole
    this.#stops = whole ? [] : this.#stops.filter(({ records }) => records !== pass.records)
  }

  stopped(pass: Pass, mayBeDestructuring: boolean): void {
    const { records, count } = pass
    this.sawStop = true
    const nested = this.#open[0] !== pass
    this.#open = this.#open.filter((other) => other !== pass)
    if (nested || !mayBeDestructuring || pass.works || pass.watch?.used) pass.endWatch()
    if (!nested && count > 0) this.#stops.push({ records, given: pass.given(), watch: pass.watch })
  }

  /** The records that loops have got past, with the one at which they stopped if `withStop`. Null if none shows. */
  reached(withStop: boolean): ReadonlySet<unknown> | null {
    const [open] = this.#open
    if (open !== undefined && open.count > 0) return new Set(open.given())
    let reached: Set<unknown> | null = null
    for (const { given, watch } of this.#stops) {
      if (watch?.used && (this.#last?.used ?? this.complete)) continue
      const passed = withStop || watch?.used ? given : given.slice(0, -1)
      const before = reached as Set<unknown> | null
      reached = new Set(passed.filter((record) => before?.has(record) ?? true))
    }
    return reached
  }

  end(): void {
    for (const { watch } of [...this.#open, ...this.#stops]) watch?.end()
    this.#last?.end()
  }
}
