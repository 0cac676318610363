import type { LoopTrace, Pass } from './loop-trace.ts'

class TracedIterator<T> {
  readonly #trace: LoopTrace
  readonly #pass: Pass
  readonly #withIndex: boolean
  #over = false

  constructor(trace: LoopTrace, records: readonly unknown[], withIndex: boolean) {
    this.#trace = trace
    this.#pass = trace.begin(records)
    this.#withIndex = withIndex
  }

  next(): IteratorResult<T, undefined> {
    const pass = this.#pass
    if (!this.#over && pass.count < pass.records.length)
      return { value: (this.#withIndex ? [pass.count, pass.step()] : pass.step()) as T, done: false }
    if (!this.#over) this.#trace.completed(pass)
    this.#over = true
    return { value: undefined, done: true }
  }

  return(): IteratorResult<T, undefined> {
    if (!this.#over) this.#trace.stopped(this.#pass, true)
    this.#over = true
    return { value: undefined, done: true }
  }
}

// As an array's own iterator, it is iterable and has the runtime's iterator helpers.
Object.setPrototypeOf(TracedIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())))

/**
 * A poll's records, or a selection of them, in an array that tells how its loops end. It is a subclass because
 * an iterator set on a plain array would slow down every array in the process.
 */
export class PolledRecords<T> extends Array<T> {
  #trace: LoopTrace | null = null

  static override get [Symbol.species](): ArrayConstructor {
    return Array
  }

  /** Null ends the tracing. Selections that were made of it go on reporting to a trace that nobody reads. */
  static trace(records: PolledRecords<unknown>, trace: LoopTrace | null): void {
    records.#trace = trace
  }

  override [Symbol.iterator](): ArrayIterator<T> {
    return this.values()
  }

  override values(): ArrayIterator<T> {
    return this.#iterator(false) ?? super.values()
  }

  override entries(): ArrayIterator<[number, T]> {
    return this.#iterator(true) ?? super.entries()
  }

  override forEach(visit: (record: T, index: number, all: T[]) => void, self?: unknown): void {
    const trace = this.#trace
    if (trace === null) return void super.forEach(visit, self)
    const pass = trace.begin(this)
    pass.works = true
    try {
      super.forEach((record, index) => {
        pass.count = index + 1
        visit.call(self, record, index, this)
      })
    } catch (error) {
      trace.stopped(pass, false)
      throw error
    }
    trace.completed(pass)
  }

  override filter(keep: (record: T, index: number, all: T[]) => unknown, self?: unknown): T[] {
    return this.#selection(super.filter(keep, self))
  }

  override slice(start?: number, end?: number): T[] {
    return this.#selection(super.slice(start, end))
  }

  override toSorted(compare?: (a: T, b: T) => number): T[] {
    return this.#selection(super.toSorted(compare))
  }

  #iterator<Item>(withIndex: boolean): ArrayIterator<Item> | null {
    return this.#trace && (new TracedIterator(this.#trace, this, withIndex) as unknown as ArrayIterator<Item>)
  }

  #selection(records: T[]): T[] {
    if (this.#trace === null) return records
    const selection = new PolledRecords<T>()
    for (const record of records) selection.push(record)
    selection.#trace = this.#trace
    return selection
  }
}
