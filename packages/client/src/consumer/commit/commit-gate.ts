// The one way to a stored position. Whatever the style, a partition's owner says how far it may go.
//
// | Commit                    | Stores                                                                    |
// | ------------------------- | ------------------------------------------------------------------------- |
// | automatic                 | what is finished; without `autoCommit`, only a start that must not be lost |
// | explicit, no positions    | what is finished, and what the program is known to have reached           |
// | explicit, with positions  | those, if they pass nothing unfinished but the records that they follow   |
// | in a transaction          | the same, and from then on the consumer makes no commit of its own        |
import { groupByTopic, inMicrotask, invalidArgument, type Position, type Timer } from '@tidemark/shared'
import { asKafkaError } from '../../cluster/broker-error.ts'
import type { ConsumerContext } from '../api/context.ts'
import type { Membership } from '../group/membership.ts'
import type { Claim, Delivery } from '../partition/delivery.ts'
import type { Holdings } from '../partition/holdings.ts'
import type { Admission, OwnedPartition } from '../partition/owned-partition.ts'
import { type CommitStyle, type Committer, type Entry, membershipLost, type Outcome } from './committer.ts'
import { checkEach, positionProblem } from './position-checks.ts'

export interface GateParts {
  readonly holdings: Holdings
  readonly committer: Committer
  readonly delivery: Delivery
  membership(): Membership
  /** Whether the present call comes from inside a rebalance callback. */
  callerIsCallback(): boolean
}

export class CommitGate {
  /** Set for good once the consumer's offsets have been offered to a transaction. */
  transactional = false
  /** Whether a transaction holds some of them now. */
  inTransaction = false
  readonly #context: ConsumerContext
  readonly #parts: GateParts
  #timer: Timer | undefined

  constructor(context: ConsumerContext, parts: GateParts) {
    this.#context = context
    this.#parts = parts
    context.closing.addEventListener('abort', () => this.#timer?.cancel())
  }

  /** Whether finished work is committed without being asked for. */
  get commitsByItself(): boolean {
    return this.#context.settings.autoCommit && !this.transactional
  }

  startTimer(): void {
    const { cluster, settings, closing } = this.#context
    if (closing.aborted) return
    this.#timer = cluster.clock.setTimer(settings.commitIntervalMs, () => {
      const steady = this.#parts.holdings.all().filter((owner) => !owner.pausedFor('revoking'))
      void this.automatic(steady, { retries: false }).then(() => this.startTimer())
    })
  }

  /** Asks each partition's owner. If one refuses, this throws and nothing is vouched for. */
  admit(claims: readonly Claim[]): Admission[] {
    const admitted: Admission[] = []
    try {
      for (const claim of claims)
        admitted.push(this.#parts.holdings.require('commit', claim.lease ?? claim.position).admit(claim))
      return admitted
    } catch (error) {
      for (const { withdraw } of admitted) withdraw()
      throw error
    }
  }

  /** The program's own commit. Returns what it is about to store; `done` is never called at once. */
  explicit(positions: readonly Position[] | undefined, style: CommitStyle, done: Outcome): Position[] {
    const { committer, delivery, callerIsCallback } = this.#parts
    try {
      if (positions !== undefined) checkEach('commit', positions, positionProblem)
      if (this.transactional)
        throw invalidArgument(
          "Cannot commit: this consumer's offsets travel in transactions, and a commit outside one could pass aborted work",
        )
      const entries = positions ? this.admit(delivery.claims(positions, false)) : this.#everything()
      const forfeit = positions === undefined && !callerIsCallback() ? (delivery.forfeit ?? null) : null
      this.#sendAboveFloor(entries, style, (error) => done(error ?? forfeit))
      return entries.map(({ position }) => position)
    } catch (error) {
      committer.failedCommits++
      inMicrotask(() => done(asKafkaError(error)))
      return Array.isArray(positions) ? positions : []
    }
  }

  /** For at-most-once delivery: commits past records before their work begins. */
  ahead(claim: Claim): Promise<void> {
    return new Promise((resolve, reject) => {
      const admitted = this.admit([claim])
      this.#sendAboveFloor(admitted, { retries: true }, (error) => {
        if (error === null) return resolve()
        for (const { withdraw } of admitted) withdraw()
        reject(error)
      })
    })
  }

  /** Commits what is due for these partitions with nobody asking. A failure is reported, not thrown. */
  async automatic(owners: readonly OwnedPartition[], style: CommitStyle): Promise<void> {
    const due = owners.flatMap((owner) => {
      const position = this.#due(owner)
      return position === null ? [] : [{ topic: owner.topic, owner, position }]
    })
    // A commit for each topic, so that a deleted one fails alone. They still leave in one request.
    await Promise.all(groupByTopic(due).map(([, entries]) => this.#sendAndReport(entries, style)))
  }

  #due(owner: OwnedPartition): Position | null {
    const { store } = owner
    if (!this.#parts.committer.takes(owner)) return null
    if (!this.commitsByItself) return store.unsettled > 0 || this.inTransaction ? null : store.unsavedStart
    const position = owner.committable()
    if (position !== null && store.lacks(position, this.#context.cluster.clock.monotonic())) return position
    if (store.unsettled === 0) store.tryingSinceMs = null
    return null
  }

  #sendAndReport(entries: readonly Entry[], style: CommitStyle): Promise<void> {
    const { committer } = this.#parts
    return new Promise((resolve) => {
      committer.send(entries, { ...style, whileTopicExists: true }, (error) => {
        const positions = entries.map(({ position }) => position)
        if (error !== null) committer.report(positions, error)
        resolve()
      })
    })
  }

  /** With nothing owned after a loss, an empty commit would pass for a commit of the lost partitions' work. */
  #everything(): Entry[] {
    const { holdings, delivery, membership, callerIsCallback } = this.#parts
    const owners = holdings.all()
    const { state, lastError } = membership().status()
    if (owners.length === 0 && state === 'lost')
      throw membershipLost(this.#context.settings.groupId, lastError)
    // A rebalance callback runs beside the program's loop, and cannot vouch for the records in that loop's hands.
    const beside = callerIsCallback()
    if (!beside) delivery.vouchForReached?.()
    return owners.flatMap((owner) => {
      const position = owner.committable()
      const wanted = position !== null && (!beside || position.nextOffset >= (owner.store.floor ?? 0n))
      return wanted ? [{ owner, position }] : []
    })
  }

  /** Automatic commits stay above this one, unless it is known to have failed. */
  #sendAboveFloor(entries: readonly Entry[], style: CommitStyle, done: Outcome): void {
    const restores = entries.map(({ owner, position }) => setFloor(owner, position.nextOffset))
    this.#parts.committer.send(entries, style, (error) => {
      if (error !== null && !error.outcomeUnknown) for (const restore of restores.reverse()) restore()
      done(error)
    })
  }
}

/** Returns a function that undoes this, unless the floor or the lease has changed since. */
function setFloor(owner: OwnedPartition, floor: bigint): () => void {
  const { store, lease } = owner
  const before = store.floor
  store.floor = floor
  return () => {
    if (store.floor === floor && owner.lease === lease) store.floor = before
  }
}
