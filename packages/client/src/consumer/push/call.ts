import { setMaxListeners } from 'node:events'
import { KafkaError, type Timer } from '@tidemark/shared'
import type { Caller } from '../../async/caller-scope.ts'
import type { Task } from './progress/task.ts'
import type { BatchContext, HandlerContext } from './push-consumer.ts'

/** Makes its AbortController only if a handler asks for the signal. */
export class CallContext implements HandlerContext {
  readonly attempt: number
  #controller: AbortController | null = null
  #reason: { value: unknown } | null = null

  constructor(attempt: number) {
    this.attempt = attempt
  }

  get signal(): AbortSignal {
    if (this.#controller === null) {
      this.#controller = new AbortController()
      setMaxListeners(0, this.#controller.signal)
      if (this.#reason !== null) this.#controller.abort(this.#reason.value)
    }
    return this.#controller.signal
  }

  send(): never {
    throw new KafkaError(
      'INVALID_ARGUMENT',
      "context.send needs the options delivery: 'exactly-once' and transactionalId",
    )
  }

  // These are static to keep them off the object that handlers see.
  static abort(context: CallContext, reason: unknown): void {
    context.#reason ??= { value: reason }
    context.#controller?.abort(reason)
  }

  static isAborted(context: CallContext): boolean {
    return context.#reason !== null
  }
}

/** What became of a call's tasks. */
export interface Outcome {
  readonly finished: Task[]
  readonly failed: Task[]
  /** They come again, and no attempt is counted. */
  readonly untried: Task[]
  readonly error: unknown
}

/** One call of the handler: a batch, or a record whose handler did not simply return. */
export class Call implements Caller {
  readonly tasks: Task[]
  readonly context: CallContext
  readonly startedAtMs: number
  /** How many of the tasks that were not dropped this call is about. A batch ends before a bad record. */
  size: number
  /** The prefix that a batch handler has reported. */
  reported: number | null = null
  /** Resolves, and never rejects, when the handler's promise settles. */
  ended: Promise<void> | null = null
  /** Why a transaction that the handler began has come to nothing, whether or not it held offsets. */
  abortedBy: KafkaError | null = null
  /** Whether another call has committed some of its tasks, as one that ran out of time still can. */
  overtaken = false
  timer: Timer | null = null
  /** Its place in the list of running calls, or -1 once its outcome is decided. */
  slot = -1

  constructor(tasks: Task[], context: CallContext, startedAtMs: number) {
    this.tasks = tasks
    this.context = context
    this.startedAtMs = startedAtMs
    this.size = tasks.length
  }

  get first(): Task {
    return this.tasks[0] as Task
  }

  /** The tasks that the handler was given, and those before or between them that need no handler. */
  get reached(): Task[] {
    const last = this.tasks
      .filter((task) => task.dropped === null)
      .slice(0, this.size)
      .at(-1)
    return last === undefined ? [] : this.tasks.slice(0, this.tasks.indexOf(last) + 1)
  }

  /** Infinity while a serde's promise is pending. */
  get handlerStartedAtMs(): number {
    return this.tasks.reduce((latest, { decodedAtMs }) => Math.max(latest, decodedAtMs), this.startedAtMs)
  }

  get decoding(): boolean {
    return this.handlerStartedAtMs === Infinity
  }

  get reachedHandler(): boolean {
    return this.first.dropped === null || this.tasks.some(({ dropped }) => dropped === null)
  }

  /** Whether every task is finished if the handler returns. */
  get isPlain(): boolean {
    if (this.reported !== null || this.size !== this.tasks.length) return false
    for (const task of this.tasks) if (task.transaction !== null) return false
    return true
  }

  batchContext(): BatchContext {
    const succeeded = (count: number): void => {
      if (!Number.isInteger(count) || count < 0 || count > this.size) {
        const problem = `succeeded: count must be a whole number from 0 to ${this.size}, not ${count}`
        throw new KafkaError('INVALID_ARGUMENT', problem)
      }
      this.reported = Math.max(count, this.reported ?? 0)
    }
    return Object.assign(this.context, { succeeded })
  }

  /** The outcome when the call is cut short to be rid of one record. Its other unfinished records come again. */
  interrupted(isUnwanted: (task: Task) => boolean, error: KafkaError): Outcome {
    const { finished, failed, untried } = this.outcome(true, error, true)
    const open = failed.concat(untried)
    const unwanted = open.filter(isUnwanted)
    for (const task of unwanted) task.rejection = error
    return { finished, failed: unwanted, untried: open.filter((task) => !isUnwanted(task)), error }
  }

  /** `mayRepeat` is false when a record that the handler has seen must never come again. */
  outcome(threw: boolean, thrown: unknown, mayRepeat: boolean): Outcome {
    const dropped = this.tasks.filter((task) => task.dropped !== null)
    const kept = dropped.length === 0 ? this.tasks : this.tasks.filter((task) => task.dropped === null)
    const size = Math.min(this.size, kept.length)
    // A transaction's end counts for more than what the handler says: it may have caught an abort, or failed after a commit.
    const committed = kept.findLastIndex(({ transaction }) => transaction === 'committed') + 1
    const undone = kept.findIndex(({ transaction }) => transaction instanceof KafkaError)
    const done = Math.max(committed, this.reported ?? (threw ? 0 : size))
    if (undone >= 0 && undone < done) {
      const error = threw ? thrown : kept[undone]?.transaction
      return {
        finished: dropped.concat(kept.slice(0, undone)),
        failed: kept.slice(undone, size),
        untried: kept.slice(size),
        error,
      }
    }
    // Returning without any progress has to count as a failure, or the batch would spin.
    const fails = done < size && (threw || done === 0 || !mayRepeat)
    const blamesOne = this.reported !== null && mayRepeat
    const failedEnd = !fails ? done : blamesOne ? done + 1 : size
    return {
      finished: dropped.concat(kept.slice(0, done)),
      failed: kept.slice(done, failedEnd),
      untried: kept.slice(failedEnd),
      error:
        threw || !fails ? thrown : new Error(`The handler returned with ${done} of ${size} records finished`),
    }
  }
}
