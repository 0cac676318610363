import { type Clock, KafkaError, type KafkaErrorCode } from '@tidemark/shared'
import { originalOf, readRetryHeaders } from '../../../retry/headers.ts'
import type { RetryTopics } from '../../../retry/retry-topics.ts'
import type { EnginePort } from '../../engine/port.ts'
import type { Chunk } from '../../partition/chunk.ts'
import type { Claim } from '../../partition/delivery.ts'
import type { Lease } from '../../partition/lease.ts'
import type { LeaseTimers } from './lease-timers.ts'
import type { Task } from './task.ts'

/** Holds records back between reading and dispatch. */
export interface Gate {
  taken(chunk: Chunk): void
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
    const state = readRetryHeaders(task.record.headers)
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
    task.restore()
    const { topic } = state.origin
    task.record = originalOf(task.record, state.origin)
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
export class AheadGate implements Gate {
  /** Why the commit for the records in hand has failed so far. */
  refusal: KafkaError | null = null
  readonly #host: GateHost
  readonly #port: EnginePort
  #open = true

  constructor(host: GateHost, port: EnginePort) {
    this.#host = host
    this.#port = port
  }

  taken(chunk: Chunk): void {
    const { lease } = this.#host
    const { topic, partition, tracker } = lease
    const position = { topic, partition, nextOffset: tracker.position }
    this.#open = false
    void this.#commit({
      lease,
      spans: [{ chunk, from: 0, to: chunk.states.length }],
      position,
      wholeLease: true,
    })
  }

  admit(): boolean {
    return this.#open
  }

  async #commit(claim: Claim): Promise<void> {
    this.refusal = null
    try {
      await this.#port.commitAhead(claim)
      this.#open = true
    } catch (thrown) {
      const error = thrown as KafkaError
      this.refusal = error
      if (this.#host.lease.ended) return
      this.#port.events.emit('commitFailed', { positions: [claim.position], error })
      if (!error.retriable && !REBALANCE_CODES.has(error.code)) this.#port.fail(error)
      void this.#commitAgain(claim)
    }
    this.#host.wake()
  }

  async #commitAgain(claim: Claim): Promise<void> {
    do await this.#host.timers.sleep(COMMIT_AGAIN_MS)
    while (this.#host.lease.pausedFor('revoking'))
    await this.#commit(claim)
  }
}
