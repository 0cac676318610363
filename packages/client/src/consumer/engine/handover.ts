// Takes partitions on and gives them up, one step at a time.
//
// | Step   | In order                                                                       |
// | ------ | ------------------------------------------------------------------------------ |
// | assign | own, `onAssigned`, position, deliver                                           |
// | revoke | stop delivery, drain to a deadline, abort the rest, commit, `onRevoked`, disown |
// | lose   | abort and disown at once, then `onLost`                                        |
import { KafkaError, messageOf, setDeadline, type Timer, type TopicPartition } from '@tidemark/shared'
import { abortable, follow, within } from '../../async/signals.ts'
import { asKafkaError } from '../../cluster/broker-error.ts'
import { closedError } from '../../network/connection-pool.ts'
import type { Consumer } from '../api/consumer.ts'
import type { EngineContext } from '../api/context.ts'
import type { Committer } from '../commit/committer.ts'
import type { Delivery } from '../partition/delivery.ts'
import { Callbacks } from './callbacks.ts'
import { type Holdings, placesOf, type Tenure } from './holdings.ts'
import type { Positioner } from './positioner.ts'

/** How long the last commit may take once the consumer is closing. */
export const CLOSING_COMMIT_MS = 5000

interface Parts {
  holdings: Holdings
  committer: Committer
  positioner: Positioner
  delivery: Delivery
  consumer: Consumer
}

export class Handover {
  readonly callbacks = new Callbacks()
  readonly #context: EngineContext
  readonly #parts: Parts
  #steps: Promise<void> = Promise.resolve()
  /** Ends the drain that is under way. */
  #draining: AbortController | null = null

  constructor(context: EngineContext, parts: Parts) {
    this.#context = context
    this.#parts = parts
  }

  assign(partitions: readonly TopicPartition[]): Promise<void> {
    const { holdings, positioner } = this.#parts
    const { closing, events } = this.#context
    if (partitions.length === 0 || closing.aborted) return Promise.resolve()
    const added = partitions.map((partition) => holdings.add(partition))
    return this.#step(async () => {
      const tenures = added.filter((tenure) => holdings.holds(tenure))
      if (tenures.length === 0) return
      events.emit('assigned', { partitions: placesOf(tenures) })
      const failure = await this.#callBack('onAssigned', tenures)
      // The callback may have been meant to seek, so starting without it could skip or repeat records.
      if (failure !== null && tenures.some((tenure) => holdings.holds(tenure)))
        return this.#context.fail(failure)
      for (const tenure of tenures) holdings.lift(tenure, 'assigning')
      positioner.start(tenures)
    })
  }

  revoke(partitions: readonly TopicPartition[], cause: 'revoke' | 'close' = 'revoke'): Promise<void> {
    const { holdings } = this.#parts
    const leaving = partitions.flatMap((partition) => holdings.find(partition) ?? [])
    if (leaving.length === 0 && cause === 'revoke') return Promise.resolve()
    for (const tenure of leaving) holdings.hold(tenure, 'revoking')
    const held = (): Tenure[] => leaving.filter((tenure) => holdings.holds(tenure))
    return this.#step(async () => {
      if (held().length === 0) return
      await this.#drain(held(), cause)
      const reason = cause === 'close' ? closedError('consumer') : revokedError()
      for (const { lease } of held()) lease?.end(reason)
      await this.#commit(held())
      if (held().length === 0) return
      this.#log(await this.#callBack('onRevoked', held()))
      await this.#commit([])
      const released = held()
      for (const tenure of released) holdings.remove(tenure, reason)
      if (released.length > 0) this.#context.events.emit('revoked', { partitions: placesOf(released) })
    })
  }

  lose(error: KafkaError): Promise<void> {
    const { holdings } = this.#parts
    const { cluster, settings, events } = this.#context
    const lost = holdings.all()
    for (const tenure of lost) holdings.remove(tenure, error)
    this.#draining?.abort()
    if (lost.length === 0) return Promise.resolve()
    const { groupId } = settings
    cluster.logger.warn(
      { err: error, groupId },
      `Lost ${lost.length} partition(s) of group "${groupId}". ${error.message}`,
    )
    const step = this.#step(async () => this.#log(await this.#callBack('onLost', lost)))
    events.emit('lost', { partitions: placesOf(lost), error })
    return step
  }

  #step(work: () => Promise<void>): Promise<void> {
    this.#steps = this.#steps
      .then(work)
      .catch((error: unknown) => this.#context.fail(asKafkaError(error)))
      .then(() => this.#context.changed.notify())
    return this.#steps
  }

  async #drain(tenures: readonly Tenure[], cause: 'revoke' | 'close'): Promise<void> {
    const { cluster, settings, hurry } = this.#context
    const leases = tenures.flatMap(({ lease, reader }) => (lease !== null && reader !== null ? [lease] : []))
    this.#draining = new AbortController()
    await within(cluster.clock, settings.drainTimeoutMs, [hurry, this.#draining.signal], (deadline) =>
      this.#parts.delivery.drain(leases, deadline, cause),
    )
    this.#draining = null
  }

  /** Commits the finished work of `tenures`, and waits for every earlier commit too. */
  async #commit(tenures: readonly Tenure[]): Promise<void> {
    const { committer } = this.#parts
    const { cluster, settings, hurry } = this.#context
    // The group waits for this member only so long.
    const timeoutMs = settings.rebalanceTimeoutMs - settings.drainTimeoutMs
    await within(cluster.clock, timeoutMs, [hurry], (signal) =>
      this.#boundedOnClose(CLOSING_COMMIT_MS, signal, async (bounded) => {
        await committer.automatic(tenures, { retries: true, signal: bounded })
        await committer.queue.flush(bounded)
      }),
    )
  }

  /** Returns the callback's failure, if any. */
  async #callBack(
    name: 'onAssigned' | 'onRevoked' | 'onLost',
    tenures: Tenure[],
  ): Promise<KafkaError | null> {
    const { settings, hurry } = this.#context
    const callback = settings[name]
    if (callback === undefined) return null
    try {
      const running = this.callbacks.run(() => callback(placesOf(tenures), this.#parts.consumer))
      await this.#boundedOnClose(Math.max(settings.drainTimeoutMs, CLOSING_COMMIT_MS), hurry, (signal) =>
        abortable(running, signal),
      )
      return null
    } catch (cause) {
      const { groupId } = settings
      return new KafkaError('CALLBACK_FAILED', `${name} failed in group "${groupId}": ${messageOf(cause)}`, {
        cause,
        groupId,
      })
    }
  }

  /** Runs `work` with a signal that follows `signal`, and also aborts `timeoutMs` into a close. */
  async #boundedOnClose(
    timeoutMs: number,
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const { cluster, closing } = this.#context
    const controller = new AbortController()
    const unlink = follow(controller, signal)
    let deadline: Timer | undefined
    const arm = (): void => {
      deadline = setDeadline(cluster.clock, timeoutMs, () => controller.abort())
    }
    if (closing.aborted) arm()
    else closing.addEventListener('abort', arm)
    try {
      await work(controller.signal)
    } finally {
      deadline?.cancel()
      closing.removeEventListener('abort', arm)
      unlink()
    }
  }

  #log(failure: KafkaError | null): void {
    if (failure !== null) this.#context.cluster.logger.error({ err: failure }, failure.message)
  }
}

function revokedError(): KafkaError {
  return new KafkaError('NOT_ASSIGNED', 'The partition was revoked')
}
