// Takes partitions on and gives them up, one step at a time.
//
// | Step   | In order                                                                       |
// | ------ | ------------------------------------------------------------------------------ |
// | assign | own, `onAssigned`, position, deliver                                           |
// | revoke | stop delivery, drain to a deadline, abort the rest, commit, `onRevoked`, disown |
// | lose   | abort and disown at once, then `onLost`                                        |
import { KafkaError, messageOf, setDeadline, type Timer, type TopicPartition } from '@tidemark/shared'
import { CallerScope } from '../../async/caller-scope.ts'
import { abortable, within } from '../../async/signals.ts'
import { asKafkaError } from '../../cluster/broker-error.ts'
import { closedError } from '../../network/connection-pool.ts'
import type { Consumer } from '../api/consumer.ts'
import type { CommitGate } from '../commit/commit-gate.ts'
import type { Committer } from '../commit/committer.ts'
import type { Delivery } from '../partition/delivery.ts'
import { type Holdings, placesOf } from '../partition/holdings.ts'
import type { OwnedPartition } from '../partition/owned-partition.ts'
import type { Lifecycle } from './lifecycle.ts'
import type { Positioner } from './positioner.ts'

/** How long the last commit may take once the consumer is closing. */
export const CLOSING_COMMIT_MS = 5000

type CallbackName = 'onAssigned' | 'onRevoked' | 'onLost'

interface Parts {
  gate: CommitGate
  holdings: Holdings
  committer: Committer
  positioner: Positioner
  delivery: Delivery
  consumer: Consumer
}

export class Handover {
  runningCallback: CallbackName | null = null
  readonly #scope = new CallerScope()
  readonly #context: Lifecycle
  readonly #parts: Parts
  #steps: Promise<void> = Promise.resolve()
  /** Ends the drain that is under way. */
  #draining: AbortController | null = null

  constructor(context: Lifecycle, parts: Parts) {
    this.#context = context
    this.#parts = parts
  }

  get callerIsCallback(): boolean {
    return this.#scope.callerIsInside
  }

  assign(partitions: readonly TopicPartition[]): Promise<void> {
    const { holdings, positioner } = this.#parts
    const { closing, events } = this.#context
    if (partitions.length === 0 || closing.aborted) return Promise.resolve()
    const added = partitions.map((partition) => holdings.add(partition))
    return this.#step(async () => {
      const owners = added.filter((owner) => owner.owned)
      if (owners.length === 0) return
      events.emit('assigned', { partitions: placesOf(owners) })
      const failure = await this.#callBack('onAssigned', owners)
      // The callback may have been meant to seek, so starting without it could skip or repeat records.
      if (failure !== null && owners.some((owner) => owner.owned)) return this.#context.fail(failure)
      for (const owner of owners) owner.resume('assigning')
      positioner.start(owners)
    })
  }

  revoke(partitions: readonly TopicPartition[], cause: 'revoke' | 'close' = 'revoke'): Promise<void> {
    const { holdings } = this.#parts
    const leaving = partitions.flatMap((partition) => holdings.find(partition) ?? [])
    if (leaving.length === 0 && cause === 'revoke') return Promise.resolve()
    for (const owner of leaving) owner.pause('revoking')
    const held = (): OwnedPartition[] => leaving.filter((owner) => owner.owned)
    return this.#step(async () => {
      if (held().length === 0) return
      await this.#drain(held())
      const reason = cause === 'close' ? closedError('consumer') : revokedError()
      for (const { lease } of held()) lease?.end(reason)
      await this.#commit(held())
      if (held().length === 0) return
      this.#log(await this.#callBack('onRevoked', held()))
      const flushed = await this.#commit([])
      const released = held()
      for (const owner of released) holdings.remove(owner, reason)
      if (released.length > 0) this.#context.events.emit('revoked', { partitions: placesOf(released) })
      // A commit that was made during that wait may be on its way with these partitions, and must not arrive after the handover.
      if (flushed && cause === 'revoke') await this.#commit([])
    })
  }

  lose(error: KafkaError): Promise<void> {
    const { holdings } = this.#parts
    const { cluster, settings, events } = this.#context
    const lost = holdings.all()
    for (const owner of lost) holdings.remove(owner, error)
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

  async #drain(owners: readonly OwnedPartition[]): Promise<void> {
    const { cluster, settings, drainOver, changed } = this.#context
    const { delivery, gate } = this.#parts
    const leases = owners.flatMap(({ lease, reader }) => (lease !== null && reader !== null ? [lease] : []))
    this.#draining = new AbortController()
    await within(
      cluster.clock,
      settings.drainTimeoutMs,
      [drainOver, this.#draining.signal],
      async (deadline) => {
        await delivery.drain(leases, deadline)
        // The caller of `close` may be the one that holds the transaction open.
        if (gate.inTransaction)
          await changed.until(() => !gate.inTransaction || this.#context.closing.aborted, deadline)
      },
    )
    this.#draining = null
  }

  /** Commits the finished work of `owners`, and waits for every earlier commit too. False if it gave up waiting. */
  async #commit(owners: readonly OwnedPartition[]): Promise<boolean> {
    const { gate, committer } = this.#parts
    const { cluster, settings, closing, handoverOver } = this.#context
    const impatient = new AbortController()
    let deadline: Timer | undefined
    const arm = (): void => {
      deadline = setDeadline(cluster.clock, CLOSING_COMMIT_MS, () => impatient.abort())
    }
    if (closing.aborted) arm()
    else closing.addEventListener('abort', arm)
    // The group waits for this member only so long.
    const timeoutMs = settings.rebalanceTimeoutMs - settings.drainTimeoutMs
    const flushed = await within(
      cluster.clock,
      timeoutMs,
      [handoverOver, impatient.signal],
      async (signal) => {
        await gate.automatic(owners, { retries: true, signal })
        await committer.queue.flush(signal)
        return !signal.aborted
      },
    )
    deadline?.cancel()
    closing.removeEventListener('abort', arm)
    return flushed
  }

  /** Returns the callback's failure, if any. One that never returns would hold up every later step. */
  async #callBack(name: CallbackName, owners: readonly OwnedPartition[]): Promise<KafkaError | null> {
    const { cluster, settings, handoverOver } = this.#context
    const callback = settings[name]
    if (callback === undefined) return null
    const { groupId, startTimeoutMs, rebalanceTimeoutMs } = settings
    const limitMs = name === 'onAssigned' ? startTimeoutMs : rebalanceTimeoutMs
    this.runningCallback = name
    return within(cluster.clock, limitMs, [handoverOver], async (deadline) => {
      try {
        await abortable(
          this.#scope.run(async () => callback(placesOf(owners), this.#parts.consumer)),
          deadline,
        )
        return null
      } catch (cause) {
        const late = handoverOver.aborted ? 'before the consumer closed' : `within ${limitMs} ms`
        const why = deadline.aborted ? `it did not return ${late}` : messageOf(cause)
        return new KafkaError('CALLBACK_FAILED', `${name} failed in group "${groupId}": ${why}`, {
          cause,
          groupId,
        })
      } finally {
        this.runningCallback = null
        this.#scope.forget()
      }
    })
  }

  #log(failure: KafkaError | null): void {
    if (failure !== null) this.#context.cluster.logger.error({ err: failure }, failure.message)
  }
}

function revokedError(): KafkaError {
  return new KafkaError('NOT_ASSIGNED', 'The partition was revoked')
}
