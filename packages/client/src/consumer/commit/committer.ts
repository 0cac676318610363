// Takes admitted positions to the store, and records what became of them.
import { decodeSkipMap, KafkaError, type Position, partitionKey } from '@tidemark/shared'
import { abortable, within } from '../../async/signals.ts'
import { asKafkaError } from '../../cluster/broker-error.ts'
import type { ConsumerContext } from '../api/context.ts'
import type { Membership } from '../group/membership.ts'
import { type Holdings, notAssigned } from '../partition/holdings.ts'
import { type Admission, type OwnedPartition, topicGone } from '../partition/owned-partition.ts'
import { type Commit, CommitQueue, failAll, type SaveOutcome } from './commit-queue.ts'
import type { PositionStore } from './position-store.ts'

export type Outcome = (error: KafkaError | null) => void
export type Entry = Pick<Admission, 'owner' | 'position'>

export interface CommitStyle extends Pick<Commit, 'retries' | 'signal'> {
  /** Gives up once the topic is gone, rather than holding up a handover until the deadline. */
  whileTopicExists?: boolean
}

export class Committer {
  readonly queue: CommitQueue
  commits = 0
  failedCommits = 0
  readonly #context: ConsumerContext
  readonly #holdings: Holdings
  readonly #store: PositionStore
  readonly #membership: () => Membership

  constructor(
    context: ConsumerContext,
    holdings: Holdings,
    store: PositionStore,
    membership: () => Membership,
  ) {
    this.#context = context
    this.#holdings = holdings
    this.#store = store
    this.#membership = membership
    this.queue = new CommitQueue(context.cluster.runtime, {
      isOpen: () => membership().acceptsCommits,
      save: (positions) => this.#save(positions),
    })
  }

  /** `done` is never called before this returns. */
  send(entries: readonly Entry[], style: CommitStyle, done: Outcome): void {
    const { cluster, settings } = this.#context
    for (const { owner } of entries) {
      owner.store.unsettled++
      owner.store.tryingSinceMs ??= cluster.clock.monotonic()
    }
    this.queue.add({
      ...style,
      positions: entries.map(({ position }) => position),
      timeoutMs: settings.commitTimeoutMs,
      refusal: () => this.#refusal(entries, style),
      done: (error) => {
        for (const { owner } of entries) {
          owner.store.unsettled--
          owner.store.lastError = error
        }
        if (error !== null) this.failedCommits++
        done(error)
      },
    })
  }

  /** Records and announces positions that are stored, by this committer or by a transaction. */
  stored(entries: readonly Entry[]): void {
    const { cluster, settings, events, changed } = this.#context
    if (entries.length === 0) return
    for (const { owner, position } of entries) {
      const { topic, partition, nextOffset: to } = position
      const from = owner.store.position?.nextOffset ?? to
      owner.store.holds(position, cluster.clock.monotonic())
      if (to >= from) continue
      const { groupId } = settings
      const message = `Group "${groupId}" committed ${owner.key} backwards, from ${from} to ${to}`
      cluster.logger.warn({ groupId, topic, partition, from: `${from}`, to: `${to}` }, message)
      events.emit('committedBackwards', { topic, partition, from, to })
    }
    this.commits++
    events.emit('committed', { positions: entries.map(({ position }) => shown(position)) })
    changed.notify()
  }

  report(positions: readonly Position[], error: KafkaError): void {
    const { cluster, settings, events } = this.#context
    const { groupId } = settings
    cluster.logger.warn({ err: error, groupId }, `A commit for group "${groupId}" failed. ${error.message}`)
    events.emit('commitFailed', { positions: positions.map(shown), error })
  }

  /** Whether the store would take a position of this topic. An outside one does not care if it has been deleted. */
  takes({ topic }: OwnedPartition): boolean {
    const { cluster, settings } = this.#context
    return settings.offsetStore !== undefined || cluster.metadata.topic(topic) !== undefined
  }

  #refusal(entries: readonly Entry[], { whileTopicExists }: CommitStyle): KafkaError | null {
    const { groupId, offsetStore } = this.#context.settings
    for (const { owner, position } of entries) {
      if (!owner.owned) return notAssigned('commit', owner)
      if (owner.isRecreatedSince(position.topicId) || (whileTopicExists && !this.takes(owner)))
        return topicGone(owner)
    }
    // The broker fences a member whose session has ended, but an outside store cannot.
    const unfenced = offsetStore !== undefined && entries.length > 0
    return unfenced && !this.#membership().isLive() ? membershipLost(groupId, null) : null
  }

  async #save(positions: Position[]): Promise<SaveOutcome> {
    const membership = this.#membership()
    const { identity } = membership
    const entries = positions.map((position) => ({
      owner: this.#holdings.require('commit', position),
      position,
    }))
    try {
      const failures = await this.#attempt(entries, membership)
      for (const { topic, retriable } of failures.values())
        if (topic && retriable) this.#context.cluster.invalidate(topic)
      // A skip map only spares repeats, so one that the broker has no room for is left out.
      const bare = entries.filter(
        ({ owner, position }) =>
          failures.get(owner.key)?.code === 'OFFSET_METADATA_TOO_LARGE' &&
          decodeSkipMap(position.metadata ?? ''),
      )
      for (const entry of bare) {
        failures.delete(entry.owner.key)
        entry.position = { ...entry.position, metadata: '' }
      }
      if (bare.length > 0)
        for (const [key, error] of await this.#attempt(bare, { identity })) failures.set(key, error)
      this.stored(entries.filter(({ owner }) => !failures.has(owner.key)))
      return { failures }
    } catch (thrown) {
      const error = asKafkaError(thrown)
      if (error.outcomeUnknown) this.#doubt(entries)
      // Such a store still holds a position in a log that is gone, and cannot be resumed from.
      if (error.code === 'POSITION_NOT_REPLACED') this.#context.fail(error)
      const overtaken = identity !== null && membership.commitRefused(error, identity)
      return { failures: failAll(positions.map(partitionKey), error), overtaken }
    }
  }

  /** A request to the broker has its own time-out. An outside store's save is given up, so that later ones can go. */
  #attempt(
    entries: readonly Entry[],
    { identity }: Pick<Membership, 'identity'>,
  ): Promise<Map<string, KafkaError>> {
    const { cluster, settings } = this.#context
    const { groupId, offsetStore, commitTimeoutMs } = settings
    const positions = entries.map(({ position }) => position)
    const topicIds = new Map(
      positions.flatMap(({ topic, topicId }) => (topicId ? [[topic, topicId] as const] : [])),
    )
    const restarts = entries.filter(({ owner }) => owner.pausedFor('storing'))
    let givenUp = false
    const owners = new Map(entries.map(({ owner }) => [owner.key, owner]))
    const stands = (position: Position): boolean =>
      !givenUp && this.#membership().isLive() && owners.get(partitionKey(position))?.owned === true
    const restartKeys = new Set(restarts.map(({ owner }) => owner.key))
    const saving = this.#store.save(positions, identity, topicIds, restartKeys, stands)
    if (offsetStore === undefined) return saving
    return within(cluster.clock, commitTimeoutMs, [this.queue.ended], (deadline) =>
      abortable(saving, deadline).catch((error: unknown) => {
        if (!deadline.aborted) throw error
        givenUp = true
        const landed = (): void => this.#doubt(entries)
        saving.then(landed, landed)
        const message = `The offset store of group "${groupId}" did not finish a save within ${commitTimeoutMs} ms`
        throw new KafkaError('TIMED_OUT', message, { groupId, retriable: true, outcomeUnknown: true })
      }),
    )
  }

  /** What the store holds is unknown until that commit can no longer land, so none is skipped meanwhile. */
  #doubt(entries: readonly Entry[]): void {
    const { cluster, settings } = this.#context
    const untilMs = cluster.clock.monotonic() + 2 * settings.commitTimeoutMs
    for (const { owner } of entries) owner.store.doubtfulUntilMs = untilMs
  }
}

/** A copy for the program, with what the broker would give back. */
function shown({ topicId, metadata, ...position }: Position): Position {
  return metadata ? { ...position, metadata } : position
}

export function membershipLost(groupId: string, cause: KafkaError | null): KafkaError {
  const message = `The consumer has lost its membership of group "${groupId}", and with it its partitions`
  return new KafkaError('MEMBERSHIP_LOST', message, { groupId, cause: cause ?? undefined })
}
