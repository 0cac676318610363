import { type Clock, type ConsumerRecord, isThenable, KafkaError } from '@tidemark/shared'
import type { RecordDeserializer } from '../api/deserialize.ts'
import type { EnginePort } from '../engine/port.ts'
import { type Call, CallContext } from './call.ts'
import { DedupWindow } from './dedup-window.ts'
import type { Task } from './progress/task.ts'
import type { AnyPushOptions } from './push-options.ts'

const DEFAULT_TAG_HEADER = 'tag'

/** The wait for a serde or a predicate may outlast the session, and no handler may start then. */
type Session = Pick<EnginePort, 'isLive' | 'changed'>
type Decoded = ConsumerRecord<unknown, unknown>
/** Null for a record that needs no handler. */
type Prepared = Decoded | null

/**
 * The way from a raw record to the program's handler: tags, decoding, predicate, de-duplication. Each
 * step stays synchronous unless the program's own code returns a promise, and any of them may throw.
 */
export class HandlerPipeline {
  /** Whether every record goes straight to `onRecord`. */
  readonly direct: boolean
  readonly #onRecord: AnyPushOptions['onRecord']
  readonly #onBatch: AnyPushOptions['onBatch']
  readonly deserialize: RecordDeserializer | null
  readonly #tagged: ((record: ConsumerRecord) => boolean) | null
  readonly #predicate: ((record: Decoded) => unknown) | null
  readonly #identify: ((record: Decoded) => unknown) | null
  readonly #window: DedupWindow | null
  readonly #clock: Clock

  constructor(options: AnyPushOptions, deserialize: RecordDeserializer | null, clock: Clock) {
    const { filter, deduplicate } = options
    this.#clock = clock
    this.#onRecord = options.onRecord
    this.#onBatch = options.onBatch
    this.deserialize = deserialize
    this.#tagged =
      typeof filter === 'object' ? tagMatcher('tags' in filter ? filter : { tags: filter }) : null
    this.#predicate = typeof filter === 'function' ? filter : null
    this.#identify = deduplicate?.by ?? null
    this.#window = deduplicate === undefined ? null : new DedupWindow(clock, deduplicate)
    this.direct = options.onRecord !== undefined && deserialize === null && !filter && !deduplicate
  }

  /** Needs `direct`, and a record that is the handler's own. */
  handleDirectly(record: ConsumerRecord, context: CallContext): unknown {
    const onRecord = this.#onRecord
    return onRecord?.(record, context)
  }

  handleRecord(task: Task, context: CallContext, session: Session): unknown {
    const prepared = this.#prepare(task)
    if (prepared instanceof Promise) return this.#handleRecordLater(prepared, context, session)
    const onRecord = this.#onRecord
    return prepared === null ? undefined : onRecord?.(prepared, context)
  }

  handleBatch(call: Call, session: Session): unknown {
    return this.#gather(call, [], 0, session)
  }

  /** Lets de-duplication know that the handler succeeded with this record. */
  succeeded({ identity }: Task): void {
    if (identity !== null) this.#window?.add(identity)
  }

  async #handleRecordLater(
    pending: Promise<Prepared>,
    context: CallContext,
    session: Session,
  ): Promise<void> {
    const record = await whileLive(pending, context, session)
    const onRecord = this.#onRecord
    if (record !== null && !CallContext.isAborted(context)) await onRecord?.(record, context)
  }

  #gather(call: Call, records: Decoded[], from: number, session: Session): unknown {
    for (let index = from; index < call.tasks.length; index++) {
      let prepared: Prepared | Promise<Prepared>
      try {
        prepared = this.#prepare(call.tasks[index] as Task)
      } catch (error) {
        return this.#endBeforeBadRecord(call, records, error)
      }
      if (prepared instanceof Promise) {
        return whileLive(prepared, call.context, session).then(
          (record) => {
            if (record !== null) records.push(record)
            return CallContext.isAborted(call.context)
              ? undefined
              : this.#gather(call, records, index + 1, session)
          },
          (error) => this.#endBeforeBadRecord(call, records, error),
        )
      }
      if (prepared !== null) records.push(prepared)
    }
    return this.#deliver(call, records)
  }

  /** The records before a bad one are delivered first; it fails alone, at the head of the next call. */
  #endBeforeBadRecord(call: Call, records: Decoded[], error: unknown): unknown {
    if (records.length > 0) return this.#deliver(call, records)
    call.size = 1
    throw error
  }

  #deliver(call: Call, records: Decoded[]): unknown {
    call.size = records.length
    if (records.length === 0 || CallContext.isAborted(call.context)) return undefined
    const onBatch = this.#onBatch
    return onBatch?.(records, call.batchContext())
  }

  #prepare(task: Task): Prepared | Promise<Prepared> {
    if (task.rejection !== null) throw task.rejection
    // A handler that ran out of time has committed the record since.
    if (task.transaction === 'committed') return drop(task, 'succeeded')
    task.transaction = null
    if (this.#tagged !== null && !this.#tagged(task.record)) return drop(task, 'filtered')
    const { ordered } = task
    if (ordered?.decoded !== undefined) {
      task.ordered = { ...ordered, decoded: undefined }
      return this.#screen(task, ordered.decoded)
    }
    if (this.deserialize === null) return this.#screen(task, task.forHandler())
    const decoded = this.deserialize(task.forHandler())
    return decoded instanceof Promise ? this.#screenLater(task, decoded) : this.#screen(task, decoded)
  }

  async #screenLater(task: Task, pending: Promise<Decoded>): Promise<Prepared> {
    task.decodedAtMs = Infinity
    let record: Decoded
    try {
      record = await pending
    } finally {
      task.decodedAtMs = this.#clock.monotonic()
    }
    return this.#screen(task, record)
  }

  #screen(task: Task, record: Decoded): Prepared | Promise<Prepared> {
    const predicate = this.#predicate
    const wanted = predicate === null || predicate(record)
    return isThenable(wanted) ? this.#admitLater(task, record, wanted) : this.#admit(task, record, wanted)
  }

  async #admitLater(task: Task, record: Decoded, wanted: PromiseLike<unknown>): Promise<Prepared> {
    return this.#admit(task, record, await wanted)
  }

  #admit(task: Task, record: Decoded, wanted: unknown): Prepared {
    if (!wanted) return drop(task, 'filtered')
    if (task.ordered?.failure) throw task.ordered.failure
    const identify = this.#identify
    const identity = identify?.(record) ?? null
    if (identity === null) return record
    // Coercing could give every record the same id, such as "[object Promise]", and drop them all.
    if (typeof identity !== 'string') {
      throw new KafkaError(
        'INVALID_OPTION',
        `deduplicate.by must return a string or null, not ${typeof identity}`,
      )
    }
    task.identity = identity
    return this.#window?.has(identity) ? drop(task, 'duplicates') : record
  }
}

/** Settles as `pending` does, at a time when the session is live or the call has been aborted. */
function whileLive<T>(pending: Promise<T>, context: CallContext, session: Session): Promise<T> {
  const mayGoOn = (): boolean => session.isLive() || CallContext.isAborted(context)
  return pending.finally(() => (mayGoOn() ? undefined : session.changed.until(mayGoOn)))
}

function drop(task: Task, reason: Task['dropped']): null {
  task.dropped = reason
  return null
}

function tagMatcher(filter: {
  tags: readonly string[]
  header?: string
}): (record: ConsumerRecord) => boolean {
  const { header = DEFAULT_TAG_HEADER } = filter
  const tags = new Set(filter.tags)
  return ({ headers }) =>
    headers.some(({ key, value }) => key === header && value !== null && tags.has(value.toString()))
}
