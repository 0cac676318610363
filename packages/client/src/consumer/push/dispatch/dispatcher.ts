import type { Clock } from '@tidemark/shared'
import { CallerScope } from '../../../async/caller-scope.ts'
import { RateLimit } from './rate-limit.ts'

/** How long handlers may keep the event loop from heartbeats and sockets. */
const SLICE_MS = 8
/** Also ends a slice, for a clock that stands still while code runs. */
const SLICE_CALLS = 65_536
/** Synchronous calls that one source makes before the next has its turn. */
const TURN_CALLS = 512
/** How far down the line to look for a source with fewer running handlers. */
const FAIRNESS_DEPTH = 16

/** Something that has handlers to call, such as a partition. */
export interface WorkSource {
  /** Whether it is in the dispatcher's line. Only the dispatcher sets it. */
  queued: boolean
  readonly running: number
  /** Whether nothing can start before a running call ends. */
  readonly blocked: boolean
  /** Calls a handler once, at time `now`. False if there is nothing to start. */
  startNext(now: number): boolean
}

export interface DispatchLimits {
  readonly concurrency: number
  readonly maxCallsPerSecond: number | null
}

export interface DispatchHost {
  /** Asked as each slice opens, so also after any handler that held the thread for long. */
  isLive(): boolean
  /** A handler is free and the line is empty. Returns whether it has put a source in line. */
  findWork(): boolean
  /** Whatever could start has started. */
  dispatched(): void
  sliceEnded(): void
}

/** Shares a consumer's concurrency and the event loop among sources of work. It knows nothing of offsets. */
export class Dispatcher {
  /** Calls that take up the concurrency. The sources keep the count. */
  running = 0
  /** How many more calls may start. It is finite only during an outage. */
  probes: number = Number.POSITIVE_INFINITY
  dispatching = false
  readonly concurrency: number
  /** Every handler is called inside it. */
  readonly scope: CallerScope = new CallerScope()
  readonly #clock: Clock
  readonly #rate: RateLimit | null
  readonly #host: DispatchHost
  /** Sources that may have work to start, longest waiting first. */
  readonly #line: WorkSource[] = []
  /** Null between slices. A slice lasts until the event loop has had a turn. */
  #sliceEnd: number | null = null
  #sliceCallsLeft = 0

  constructor(clock: Clock, { concurrency, maxCallsPerSecond }: DispatchLimits, host: DispatchHost) {
    this.#rate =
      maxCallsPerSecond === null ? null : new RateLimit(clock, maxCallsPerSecond, () => this.dispatch())
    this.#clock = clock
    this.concurrency = concurrency
    this.#host = host
  }

  get saturated(): boolean {
    return this.running >= this.concurrency
  }

  /** Notes that the source may have work to start. */
  enqueue(source: WorkSource): void {
    if (source.queued) return
    source.queued = true
    this.#line.push(source)
  }

  /** Starts whatever can start. A caller that knows it is inside `scope` saves the cost of entering it. */
  dispatch(inScope = false): void {
    if (this.dispatching) return
    this.dispatching = true
    try {
      if (this.#hasWork()) {
        if (inScope) this.#giveTurns()
        else this.scope.run(this.#giveTurns)
      }
    } finally {
      this.dispatching = false
    }
    this.#host.dispatched()
  }

  /** A start has not reached the handler, so it counts against no limit. */
  refund(): void {
    this.probes++
    this.#rate?.refund()
  }

  close(): void {
    this.#rate?.stop()
    this.scope.forget()
  }

  #mayStart(now: number): boolean {
    return this.probes > 0 && (this.#rate === null || this.#rate.allows(now))
  }

  #hasWork(): boolean {
    return this.running < this.concurrency && (this.#line.length > 0 || this.#host.findWork())
  }

  readonly #giveTurns = (): void => {
    do {
      const now = this.#clock.monotonic()
      if (!this.#mayStart(now) || !this.#inSlice(now)) return
      this.#giveTurn(this.#nextInLine(), now)
    } while (this.#hasWork())
  }

  #inSlice(now: number): boolean {
    if (this.#sliceEnd !== null) return now < this.#sliceEnd && this.#sliceCallsLeft > 0
    if (!this.#host.isLive()) return false
    this.#sliceEnd = now + SLICE_MS
    this.#sliceCallsLeft = SLICE_CALLS
    this.#clock.defer(() => {
      this.#sliceEnd = null
      this.#host.sliceEnded()
      this.dispatch()
    })
    return true
  }

  /** The fewest running handlers go first, so that a slow source cannot gather every one of them. */
  #nextInLine(): WorkSource {
    const line = this.#line
    let best = 0
    let fewest = (line[0] as WorkSource).running
    for (let index = 1; fewest > 0 && index < line.length && index < FAIRNESS_DEPTH; index++) {
      const { running } = line[index] as WorkSource
      if (running >= fewest) continue
      best = index
      fewest = running
    }
    const source = line[best] as WorkSource
    // `shift` and `splice` free an array's storage as it empties, and this one does so at every record.
    if (line.length === 1) line.pop()
    else if (best === 0) line.shift()
    else line.splice(best, 1)
    source.queued = false
    return source
  }

  #giveTurn(source: WorkSource, startedAt: number): void {
    const { running } = this
    const sliceEnd = this.#sliceEnd as number
    let now = startedAt
    for (let calls = 0; calls < TURN_CALLS && now < sliceEnd && this.#mayStart(now); calls++) {
      this.probes--
      this.#rate?.spend(now)
      if (!source.startNext(now)) return void this.refund()
      this.#sliceCallsLeft--
      if (this.running !== running) break
      now = this.#clock.monotonic()
    }
    if (!source.blocked) this.enqueue(source)
  }
}
