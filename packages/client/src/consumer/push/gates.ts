import { type Clock, KafkaError, type KafkaErrorCode, PlainRecord, type Position } from '@tidemark/shared'
import { readRetryHeaders, userHeaders } from '../../retry/headers.ts'
import type { RetryTopics } from '../../retry/retry-topics.ts'
import type { ConsumerEngine } from '../engine/engine.ts'
import type { Lease } from '../partition/lease.ts'
import type { LeaseTimers } from './lease-timers.ts'
import type { Task } from './task.ts'

/** Holds records back between reading and dispatch. */
export interface Gate {
  /** Records were taken from the lease, perhaps none. */
  taken(count: number): void
  /** Whether the task may go on. After a refusal the gate wakes its partition when that changes. */
  admit(task: Task): boolean
}

/** What a gate needs of its partition. */
export interface GateHost {
  readonly lease: Lease
  readonly timers: LeaseTimers
  wake(): void
}

/** On a retry topic: restores each copy to its record, and keeps it until it is due. */
export class DueGate implements Gate {
  readonly #host: GateHost
  readonly #clock: Clock
  readonly #topics: RetryTopics
  readonly #delayMs: number
  /** Every record in hand is due by then, whatever the clock of its writer said. */
  #latestDue = 0
  #waiting = false

  constructor(host: GateHost, clock: Clock, topics: RetryTopics, delayMs: number) {
    this.#host = host
    this.#clock = clock
    this.#topics = topics
    this.#delayMs = delayMs
  }

  taken(): void {
    this.#latestDue = this.#clock.monotonic() + this.#delayMs
  }

  admit(task: Task): boolean {
    if (this.#waiting) return false
    const { key, value, headers } = task.record
    const state = readRetryHeaders(headers)
    if (state === null || state.groupId !== this.#topics.groupId) {
      task.rejection = new KafkaError(
        'MALFORMED_MESSAGE',
        'The record lacks valid retry headers of this group',
      )
      return true
    }
    const waitMs = Math.min(
      (state.dueAtMs ?? 0) - this.#clock.now(),
      this.#latestDue - this.#clock.monotonic(),
    )
    if (waitMs > 0) {
      void this.#wait(waitMs)
      return false
    }
    const { topic, partition, offset, timestampMs } = state.origin
    task.record = new PlainRecord(topic, partition, offset, timestampMs, key, value, userHeaders(headers))
    task.attempt = state.attempts + 1
    if (!this.#topics.isSource(topic)) {
      task.rejection = new KafkaError(
        'HANDLER_FAILED',
        `The member that read the retry does not consume "${topic}"`,
      )
    }
    return true
  }

  async #wait(waitMs: number): Promise<void> {
    this.#waiting = true
    this.#host.lease.pause('not-due')
    await this.#host.timers.sleep(Math.ceil(waitMs))
    this.#waiting = false
    this.#host.lease.resume('not-due')
    this.#host.wake()
  }
}

const COMMIT_AGAIN_MS = 250

/** A lease that outlives such a refusal can commit again in the next generation. */
const REBALANCE_CODES: ReadonlySet<KafkaErrorCode> = new Set([
  'REBALANCE_IN_PROGRESS',
  'ILLEGAL_GENERATION',
  'UNKNOWN_MEMBER_ID',
  'STALE_MEMBER_EPOCH',
  'FENCED_MEMBER_EPOCH',
  'NOT_ASSIGNED',
  'MEMBERSHIP_LOST',
])

/** For at-most-once delivery: lets records go only once a commit past them is stored. */
export class CommitGate implements Gate {
  readonly #host: GateHost
  readonly #engine: ConsumerEngine
  #state: 'open' | 'committing' | 'refused' = 'open'

  constructor(host: GateHost, engine: ConsumerEngine) {
    this.#host = host
    this.#engine = engine
  }

  /** Whether the records in hand wait for a commit that has failed so far. */
  get refused(): boolean {
    return this.#state === 'refused'
  }

  /** Null while a commit is due, which an older position must not overwrite. */
  position(): Position | null {
    return this.#state === 'open' ? this.#leasePosition() : null
  }

  taken(count: number): void {
    if (count > 0) void this.#commit(this.#leasePosition())
  }

  admit(): boolean {
    return this.#state === 'open'
  }

  #leasePosition(): Position {
    const { lease } = this.#host
    const { topic, partition, nextOffset } = lease
    const leaderEpoch = lease.leaderEpochAt(nextOffset)
    return { topic, partition, nextOffset, metadata: '', ...(leaderEpoch === null ? {} : { leaderEpoch }) }
  }

  async #commit(position: Position): Promise<void> {
    this.#state = 'committing'
    try {
      await this.#engine.commitLease(this.#host.lease, position)
      this.#state = 'open'
    } catch (thrown) {
      this.#state = 'refused'
      const error = thrown as KafkaError
      if (this.#host.lease.signal.aborted) return
      this.#engine.events.emit('commitFailed', { positions: [position], error })
      if (!error.retriable && !REBALANCE_CODES.has(error.code)) this.#engine.fail(error)
      void this.#commitAgain(position)
    }
    this.#host.wake()
  }

  async #commitAgain(position: Position): Promise<void> {
    do await this.#host.timers.sleep(COMMIT_AGAIN_MS)
    while (this.#host.lease.pausedFor('revoking'))
    await this.#commit(position)
  }
}
