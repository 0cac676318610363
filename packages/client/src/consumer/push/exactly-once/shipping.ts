// Takes one lease's ended calls to the outbox. A record is finished once its outputs are committed, but the next of
// its key starts at once, since the outbox keeps their order. That fails only if the broker refuses an output: the
// lease is then read again, and up to that record each key waits for its commit.
import { type Compression, KafkaError } from '@tidemark/shared'
import type { WireRecord } from '../../../producer/producer-record.ts'
import type { EnginePort } from '../../engine/port.ts'
import type { HoldUp } from '../../partition/delivery.ts'
import type { Lease } from '../../partition/lease.ts'
import type { Call, Outcome } from '../call.ts'
import type { RecoveryHost } from '../failure/recovery.ts'
import type { Task } from '../progress/task.ts'
import type { Outbox, Parcel } from './outbox.ts'
import type { OutputCollector } from './outputs.ts'

/** What all partitions of an exactly-once consumer share. */
export interface ExactlyOnce {
  readonly outbox: Outbox
  readonly collector: OutputCollector
  /** By partition, the offset of the last record whose output was refused. */
  readonly refused: Map<string, bigint>
}

export class Shipping {
  /** How many of the lease's parcels are in the outbox. */
  waiting = 0
  readonly #run: RecoveryHost
  readonly #lease: Lease
  readonly #port: EnginePort
  readonly #shared: ExactlyOnce
  readonly #ordered: boolean

  constructor(run: RecoveryHost, port: EnginePort, shared: ExactlyOnce, ordered: boolean) {
    this.#run = run
    this.#lease = run.lease
    this.#port = port
    this.#shared = shared
    this.#ordered = ordered
  }

  holdUp(): HoldUp | null {
    const { lastError } = this.#shared.outbox
    if (this.waiting === 0 || lastError === null) return null
    return { cause: 'commit', reason: `its transactions fail. ${lastError.message}`, failing: true }
  }

  /**
   * Ships the finished part of `outcome`. `stored` is called for each of its tasks once that is committed, and
   * `proceed` once, with what the failure policy has left to do.
   */
  ship(call: Call, outcome: Outcome, stored: (task: Task) => void, proceed: (rest: Outcome) => void): void {
    const records = this.#shared.collector.of(call.context)
    const tasks = outcome.finished.filter(({ dropped }) => dropped === null)
    const dropped = outcome.finished.filter((task) => task.dropped !== null)
    const fail = (error: unknown): void =>
      proceed({ finished: dropped, failed: tasks, untried: outcome.failed.concat(outcome.untried), error })
    for (const task of dropped) stored(task)
    if (tasks.length === 0 || records.length === 0) {
      for (const task of tasks) stored(task)
      proceed(outcome)
      return
    }
    const last = tasks.at(-1) as Task
    const offsetOf = ({ chunk, index }: Task): bigint => chunk.offsetAt(index)
    const { refused } = this.#shared
    const waits = !this.#ordered || offsetOf(tasks[0] as Task) <= (refused.get(this.#lease.key) ?? -1n)
    this.#add({ tasks, records }, (error) => {
      if (error === null) {
        for (const task of tasks) stored(task)
        if (waits) proceed(outcome)
      } else if (waits) fail(error)
      else {
        refused.set(this.#lease.key, offsetOf(last))
        this.#port.rewind(this.#lease)
      }
    })
    if (!waits) proceed(outcome)
  }

  /** Resolves once the copy is committed with the offset of its record. */
  copy(task: Task, record: WireRecord, compression: Compression): Promise<void> {
    return new Promise((resolve, reject) => {
      const parcel = {
        tasks: [task],
        records: [record],
        compression: compression === 'none' ? undefined : compression,
      }
      this.#add(parcel, (error) => (error === null ? resolve() : reject(error)))
    })
  }

  #add(contents: Omit<Parcel, 'lease' | 'settled'>, settled: Parcel['settled']): void {
    this.waiting++
    this.#shared.outbox.add({
      ...contents,
      lease: this.#lease,
      settled: (error) => {
        this.waiting--
        settled(error)
        this.#run.wake()
      },
    })
  }
}

export function needsTopicIds({ topic }: Lease): KafkaError {
  const message = `Delivery 'exactly-once' needs Kafka 2.8 or later, and topic "${topic}" has no id`
  return new KafkaError('UNSUPPORTED_VERSION', message, { topic })
}
