// The life of one consumer.
//
// | State    | On                                   | Becomes                                        |
// | -------- | ------------------------------------ | ---------------------------------------------- |
// | starting | joined, assigned and positioned      | running                                        |
// | starting | an error, its time-out or its signal | closing, and creation rejects                  |
// | running  | `close`, or a fatal error            | closing: revoke all, leave, release everything |
// | closing  | the last of those steps              | closed, and `closed` settles                   |
import { setMaxListeners } from 'node:events'
import { type KafkaError, messageOf, setDeadline } from '@tidemark/shared'
import { Condition } from '../../async/condition.ts'
import { Emitter } from '../../async/emitter.ts'
import { follow } from '../../async/signals.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import { closedError } from '../../network/connection-pool.ts'
import { CONSUMER_EVENTS, type ConsumerEvents } from '../api/consumer.ts'
import type { ConsumerSettings } from '../api/consumer-options.ts'
import type { ConsumerContext } from '../api/context.ts'

/** What a close has after its drain, for the last commit and `onRevoked`. Leaving the group follows. */
const HANDOVER_MS = 8000

type Limits = Pick<ConsumerSettings, 'groupId' | 'closeDrainMs'>

export class BaseLifecycle<Events extends { error: KafkaError }> {
  readonly cluster: Cluster
  readonly events: Emitter<Events>
  readonly changed: Condition = new Condition()
  /** Resolves when the consumer has closed, for whatever reason. */
  readonly finished: Promise<void>
  state: 'starting' | 'running' | 'closing' | 'closed' = 'starting'
  failure: KafkaError | null = null
  /** Whether the failure reached the program, by a rejected creation or by a listener. */
  failureHeard = false
  readonly #limits: Limits
  readonly #closing = new AbortController()
  readonly #drainOver = new AbortController()
  readonly #handoverOver = new AbortController()
  readonly #hurry = new AbortController()
  readonly #releases: (() => unknown)[] = []

  constructor(cluster: Cluster, limits: Limits, events: readonly (keyof Events & string)[]) {
    this.cluster = cluster
    this.#limits = limits
    this.events = new Emitter(cluster.logger, events)
    this.finished = this.changed.until(() => this.state === 'closed')
    follow(this.#drainOver, this.hurry)
    follow(this.#handoverOver, this.hurry)
    setMaxListeners(0, this.closing, this.drainOver, this.handoverOver, this.hurry)
  }

  get closing(): AbortSignal {
    return this.#closing.signal
  }

  /** Aborts when a close waits no longer for work in hand. */
  get drainOver(): AbortSignal {
    return this.#drainOver.signal
  }

  /** Aborts when a close waits no longer for commits and callbacks. */
  get handoverOver(): AbortSignal {
    return this.#handoverOver.signal
  }

  /** Aborts when the caller of `close` will wait for nothing any more. */
  get hurry(): AbortSignal {
    return this.#hurry.signal
  }

  /** A consumer's `closed`. `toldOfFailure` is for a kind whose program gets a failure from its next call. */
  outcome(toldOfFailure: boolean): Promise<void> {
    const closed = this.finished.then(() => {
      if (this.failure === null) return
      // With nobody to hear of it, this is an unhandled rejection, so that the process does not pass for healthy.
      if (toldOfFailure || this.failureHeard) closed.catch(() => undefined)
      throw this.failure
    })
    return closed
  }

  /** Adds a step of closing. The latest one runs first, as soon as closing begins. */
  onClose(release: () => unknown): void {
    this.#releases.unshift(release)
  }

  fail(error: KafkaError): void {
    if (this.closing.aborted) return
    const wasRunning = this.state === 'running'
    this.failure = error
    this.failureHeard = !wasRunning || this.events.isHeard('error')
    void this.#shutDown()
    if (!wasRunning) return
    const { groupId } = this.#limits
    this.cluster.logger.error(
      { err: error, groupId },
      `The consumer of group "${groupId}" has stopped. ${error.message}`,
    )
    this.events.emit('error', error)
  }

  close(signal?: AbortSignal): Promise<void> {
    void this.finished.then(follow(this.#hurry, signal))
    void this.#shutDown()
    return this.finished
  }

  async #shutDown(): Promise<void> {
    if (this.closing.aborted) return
    const { clock } = this.cluster
    const { closeDrainMs } = this.#limits
    this.state = 'closing'
    this.#closing.abort(this.failure ?? closedError('consumer'))
    const deadlines = [
      setDeadline(clock, closeDrainMs, () => this.#drainOver.abort()),
      setDeadline(clock, closeDrainMs + HANDOVER_MS, () => this.#handoverOver.abort()),
    ]
    for (const release of this.#releases) await this.quietly(release)
    for (const deadline of deadlines) deadline.cancel()
    this.state = 'closed'
    this.changed.notify()
  }

  /** Runs a step of closing, whose failure must not keep the others from running. */
  async quietly(step: () => unknown): Promise<void> {
    try {
      await step()
    } catch (err) {
      this.cluster.logger.warn({ err }, `A step of closing the consumer failed: ${messageOf(err)}`)
    }
  }
}

export class Lifecycle extends BaseLifecycle<ConsumerEvents> implements ConsumerContext {
  readonly settings: ConsumerSettings

  constructor(cluster: Cluster, settings: ConsumerSettings) {
    super(cluster, settings, CONSUMER_EVENTS)
    this.settings = settings
  }
}
