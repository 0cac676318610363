export interface QueuedTimer {
  readonly dueAt: number
  readonly callback: () => void
}

interface Entry extends QueuedTimer {
  readonly order: number
  index: number
}

/** Timers by due time, and in the order they were added when due together. A binary heap. */
export class TimerQueue {
  readonly #heap: Entry[] = []
  #added = 0

  get size(): number {
    return this.#heap.length
  }

  first(): QueuedTimer | undefined {
    return this.#heap[0]
  }

  add(dueAt: number, callback: () => void): QueuedTimer {
    const entry: Entry = { dueAt, callback, order: this.#added++, index: this.#heap.length }
    this.#heap.push(entry)
    this.#settle(entry, entry.index)
    return entry
  }

  /** Does nothing for a timer that was already removed. */
  remove(timer: QueuedTimer): void {
    const { index } = timer as Entry
    if (this.#heap[index] !== timer) return
    const last = this.#heap.pop() as Entry
    if (last !== timer) this.#settle(last, index)
  }

  /** Puts `entry` in the free slot `start`, moved up or down to where it belongs. */
  #settle(entry: Entry, start: number): void {
    let slot = start
    for (;;) {
      const parent = slot > 0 ? this.#heap[(slot - 1) >> 1] : undefined
      const left = this.#heap[2 * slot + 1]
      const right = this.#heap[2 * slot + 2]
      const child = left !== undefined && right !== undefined && before(right, left) ? right : left
      let other: Entry
      if (parent !== undefined && before(entry, parent)) other = parent
      else if (child !== undefined && before(child, entry)) other = child
      else break
      const freed = other.index
      this.#place(other, slot)
      slot = freed
      this.#place(entry, slot)
    }
    this.#place(entry, slot)
  }

  #place(entry: Entry, slot: number): void {
    this.#heap[slot] = entry
    entry.index = slot
  }
}

function before(a: Entry, b: Entry): boolean {
  return a.dueAt < b.dueAt || (a.dueAt === b.dueAt && a.order < b.order)
}
