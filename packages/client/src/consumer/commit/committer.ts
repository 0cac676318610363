import {
  groupByTopic,
  inMicrotask,
  KafkaError,
  type Position,
  partitionKey,
  type Timer,
} from '@tidemark/shared'
import { asKafkaError } from '../../cluster/broker-error.ts'
import type { EngineContext } from '../api/context.ts'
import { type Holdings, notAssigned, type Tenure } from '../engine/holdings.ts'
import { isRecreated } from '../fetch/lease-progress.ts'
import type { Membership } from '../group/membership.ts'
import type { CommitKind } from '../partition/delivery.ts'
import { type Commit, CommitQueue, failAll, type SaveOutcome } from './commit-queue.ts'
import { checkEach, positionProblem } from './position-checks.ts'
import type { PositionStore } from './position-store.ts'

/** A broker may expire an offset by the age of its last commit, so an unchanged one is renewed. */
const RENEWAL_MS = 3_600_000

type Outcome = (error: KafkaError | null) => void
interface Style extends Pick<Commit, 'retries' | 'signal'> {
  /** Gives up once the topic is gone, rather than holding up a handover until the deadline. */
  whileTopicExists?: boolean
}

/** Decides what to commit, and refuses what the consumer does not own. */
export class Committer {
  readonly queue: CommitQueue
  commits = 0
  failedCommits = 0
  readonly #context: EngineContext
  readonly #holdings: Holdings
  readonly #store: PositionStore
  readonly #membership: () => Membership
  /** Positions whose metadata is the delivery layer's, and only spares repeats. */
  readonly #expendableMetadata = new WeakSet<Position>()
  /** How many commits of each partition are unsettled. */
  readonly #unsettled = new Map<string, number>()
  #timer: Timer | undefined

  constructor(
    context: EngineContext,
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

  startTimer(): void {
    const { cluster, settings, closing } = this.#context
    if (!settings.autoCommit || closing.aborted) return
    this.#timer = cluster.clock.setTimer(settings.commitIntervalMs, () => {
      const steady = this.#holdings.all().filter((tenure) => !tenure.holds.has('revoking'))
      void this.automatic(steady, { retries: false }).then(() => this.startTimer())
    })
  }

  stopTimer(): void {
    this.#timer?.cancel()
  }

  /** The program's own commit: of `positions`, or of everything handed over. `done` is never called at once. */
  explicit(positions: readonly Position[] | undefined, style: Style, done: Outcome): Position[] {
    try {
      if (positions !== undefined) checkEach('commit', positions, positionProblem)
      const chosen = positions?.map((position) => this.#completed(position)) ?? this.#handedOver()
      const tenures = chosen.map((position) => this.#holdings.require('commit', position))
      const forfeit =
        positions === undefined && !this.#context.callerIsCallback ? this.#context.forfeit : null
      const restores = tenures.map((tenure, index) => setFloor(tenure, chosen[index]?.nextOffset ?? null))
      this.#enqueue(chosen, tenures, style, (error) => {
        if (error !== null && !error.outcomeUnknown) for (const restore of restores.reverse()) restore()
        done(error ?? forfeit)
      })
      return chosen
    } catch (error) {
      this.failedCommits++
      inMicrotask(() => done(asKafkaError(error)))
      return Array.isArray(positions) ? positions : []
    }
  }

  /** Commits the finished work of these partitions, if commits are automatic. A failure is reported, not thrown. */
  async automatic(tenures: readonly Tenure[], style: Style): Promise<void> {
    const due = (this.#context.settings.autoCommit ? tenures : []).flatMap((tenure) => {
      const position = this.#positionOf(tenure, 'automatic')
      const wanted = position !== null && this.#isNews(tenure, position) && this.#exists(tenure)
      return wanted ? [{ topic: tenure.topic, tenure, position }] : []
    })
    // A commit for each topic, so that a deleted one fails alone. They still leave in one request.
    const commits = groupByTopic(due).map(([, items]) => {
      const positions = items.map(({ position }) => position)
      const held = items.map(({ tenure }) => tenure)
      return new Promise<void>((resolve) => {
        this.#enqueue(positions, held, { ...style, whileTopicExists: true }, (error) => {
          if (error !== null) this.report(positions, error)
          resolve()
        })
      })
    })
    await Promise.all(commits)
  }

  report(positions: Position[], error: KafkaError): void {
    const { cluster, settings, events } = this.#context
    const { groupId } = settings
    cluster.logger.warn({ err: error, groupId }, `A commit for group "${groupId}" failed. ${error.message}`)
    events.emit('commitFailed', { positions, error })
  }

  /** With nothing owned after a loss, an empty commit would pass for a commit of the lost partitions' work. */
  #handedOver(): Position[] {
    const tenures = this.#holdings.all()
    const { state, lastError } = this.#membership().status()
    if (tenures.length === 0 && state === 'lost')
      throw membershipLost(this.#context.settings.groupId, lastError)
    if (!this.#context.callerIsCallback)
      return tenures.flatMap((tenure) => this.#positionOf(tenure, 'explicit') ?? [])
    // A rebalance callback runs beside the program's loop, and cannot vouch for the records in that loop's hands.
    return tenures.flatMap((tenure) => {
      const position = this.#positionOf(tenure, 'automatic')
      return position !== null && position.nextOffset >= (tenure.floor ?? 0n) ? [position] : []
    })
  }

  #positionOf(tenure: Tenure, kind: CommitKind): Position | null {
    const position = this.#isStale(tenure) ? null : (tenure.reader?.position(kind) ?? null)
    if (position?.metadata) this.#expendableMetadata.add(position)
    return position
  }

  #isStale({ lease, topic }: Tenure): boolean {
    return lease !== null && isRecreated(lease, this.#context.cluster.metadata.topic(topic)?.id ?? null)
  }

  #isNews(
    { key, stored, storedAtMs, doubtfulUntilMs, floor }: Tenure,
    { nextOffset, metadata }: Position,
  ): boolean {
    if (
      floor !== null &&
      (nextOffset < floor || (nextOffset === floor && this.#unsettled.has(key) && !metadata))
    )
      return false
    if (stored?.nextOffset !== nextOffset || this.#unsettled.has(key)) return true
    if (metadata !== undefined && metadata !== (stored.metadata ?? '')) return true
    return storedAtMs < doubtfulUntilMs || this.#context.cluster.clock.monotonic() - storedAtMs >= RENEWAL_MS
  }

  /** A copy, with the leader epoch if the offset is one that this lease has read up to. */
  #completed({ topic, partition, nextOffset, leaderEpoch, metadata }: Position): Position {
    const position: Position = { topic, partition, nextOffset }
    const lease = this.#holdings.leaseBehind(position)
    const epoch =
      leaderEpoch ?? (lease && nextOffset <= lease.nextOffset ? lease.leaderEpochAt(nextOffset) : null)
    if (epoch !== null) position.leaderEpoch = epoch
    if (metadata !== undefined) position.metadata = metadata
    return position
  }

  #enqueue(positions: Position[], tenures: Tenure[], style: Style, done: Outcome): void {
    const { settings } = this.#context
    const topicIds = tenures.map(({ lease }) => lease?.topicId)
    const count = (step: number): void => {
      for (const { key } of tenures) {
        const left = (this.#unsettled.get(key) ?? 0) + step
        if (left === 0) this.#unsettled.delete(key)
        else this.#unsettled.set(key, left)
      }
    }
    count(1)
    this.queue.add({
      ...style,
      positions,
      timeoutMs: settings.commitTimeoutMs,
      refusal: () => {
        const gone = tenures.find(
          (tenure, index) => !this.#holdings.holds(tenure) || this.#isOtherTopic(tenure, topicIds[index]),
        )
        if (gone !== undefined)
          return this.#holdings.holds(gone) ? topicGone(gone) : notAssigned('commit', gone)
        const deleted = style.whileTopicExists ? tenures.find((tenure) => !this.#exists(tenure)) : undefined
        if (deleted !== undefined) return topicGone(deleted)
        // The broker fences a member whose session has ended, but an outside store cannot.
        const unfenced = settings.offsetStore !== undefined && tenures.length > 0
        return unfenced && !this.#membership().isLive() ? membershipLost(settings.groupId, null) : null
      },
      done: (error) => {
        count(-1)
        if (error !== null) this.failedCommits++
        done(error)
      },
    })
  }

  async #save(positions: Position[]): Promise<SaveOutcome> {
    const membership = this.#membership()
    const { identity } = membership
    const tenures = positions.map((position) => this.#holdings.find(position))
    const topicIds = new Map<string, string>()
    for (const tenure of tenures) if (tenure?.lease?.topicId) topicIds.set(tenure.topic, tenure.lease.topicId)
    try {
      const failures = await this.#store.save(positions, identity, topicIds)
      for (const { topic, retriable } of failures.values())
        if (topic && retriable) this.#context.cluster.invalidate(topic)
      const saved = [...positions]
      const bare = positions.flatMap((position, index) => {
        const tooLong = failures.get(partitionKey(position))?.code === 'OFFSET_METADATA_TOO_LARGE'
        if (!tooLong || !this.#expendableMetadata.has(position)) return []
        failures.delete(partitionKey(position))
        saved[index] = { ...position, metadata: '' }
        return saved[index]
      })
      if (bare.length > 0)
        for (const [key, error] of await this.#store.save(bare, identity, topicIds)) failures.set(key, error)
      this.#stored(saved, tenures, failures)
      return { failures }
    } catch (thrown) {
      const error = asKafkaError(thrown)
      // What the store holds is unknown until that commit can no longer land, so none is skipped meanwhile.
      const { cluster, settings } = this.#context
      const doubtfulUntilMs = cluster.clock.monotonic() + 2 * settings.commitTimeoutMs
      for (const tenure of tenures)
        if (tenure && error.outcomeUnknown) tenure.doubtfulUntilMs = doubtfulUntilMs
      const overtaken = identity !== null && membership.commitRefused(error, identity)
      return { failures: failAll(positions.map(partitionKey), error), overtaken }
    }
  }

  #stored(sent: Position[], tenures: (Tenure | undefined)[], failures: Map<string, KafkaError>): void {
    const { cluster, settings, events, changed } = this.#context
    const positions: Position[] = []
    for (const [index, position] of sent.entries()) {
      const tenure = tenures[index]
      if (tenure === undefined || failures.has(tenure.key)) continue
      const { topic, partition, nextOffset: to } = position
      const from = tenure.stored?.nextOffset ?? to
      tenure.stored = position
      tenure.storedAtMs = cluster.clock.monotonic()
      positions.push({ ...position })
      if (to >= from) continue
      const { groupId } = settings
      const message = `Group "${groupId}" committed ${tenure.key} backwards, from ${from} to ${to}`
      cluster.logger.warn({ groupId, topic, partition, from: `${from}`, to: `${to}` }, message)
      events.emit('committedBackwards', { topic, partition, from, to })
    }
    if (positions.length === 0) return
    this.commits++
    events.emit('committed', { positions })
    changed.notify()
  }

  #exists({ topic }: Tenure): boolean {
    return this.#context.cluster.metadata.topic(topic) !== undefined
  }

  #isOtherTopic({ topic }: Tenure, topicId: string | null | undefined): boolean {
    return Boolean(topicId) && topicId !== (this.#context.cluster.metadata.topic(topic)?.id ?? topicId)
  }
}

/** Returns a function that undoes this, unless the floor or the lease has changed since. */
function setFloor(tenure: Tenure, floor: bigint | null): () => void {
  const { floor: before, lease } = tenure
  tenure.floor = floor
  return () => {
    if (tenure.floor === floor && tenure.lease === lease) tenure.floor = before
  }
}

function topicGone({ topic, partition, key }: Tenure): KafkaError {
  const message = `Cannot commit ${key}: its topic was deleted`
  return new KafkaError('UNKNOWN_TOPIC_OR_PARTITION', message, { topic, partition, retriable: false })
}

export function membershipLost(groupId: string, cause: KafkaError | null): KafkaError {
  const message = `The consumer has lost its membership of group "${groupId}", and with it its partitions`
  return new KafkaError('MEMBERSHIP_LOST', message, { groupId, cause: cause ?? undefined })
}
