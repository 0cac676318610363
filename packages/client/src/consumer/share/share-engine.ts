import {
  type ConsumerRecord,
  comparePartitions,
  KafkaError,
  messageOf,
  type Timer,
  type TopicPartition,
} from '@tidemark/shared'
import { within } from '../../async/signals.ts'
import { closedError } from '../../network/connection-pool.ts'
import { giveUp } from '../../retry/handler-verdict.ts'
import type { RetryTopics } from '../../retry/retry-topics.ts'
import type { Stall } from '../api/consumer.ts'
import { type Subscription, without } from '../group/subscription.ts'
import { Throughput } from '../partition/throughput.ts'
import { CallContext } from '../push/call.ts'
import type { GroupSettings } from './group-settings.ts'
import { Line } from './line.ts'
import { type HeldRecord, type Hold, keyOf, type Lot, RELEASE, type SharePartition } from './lot.ts'
import type { Outlet, OutletPort } from './outlet.ts'
import type { Replays } from './replays.ts'
import { Sessions } from './sessions.ts'
import type { ShareLifecycle } from './share-lifecycle.ts'
import { ShareMembership } from './share-membership.ts'
import { ShareStalls } from './share-stalls.ts'
import { Verdicts } from './verdicts.ts'

const LEAVE_TIMEOUT_MS = 5000
const WATCH_EVERY_MS = 1000
/** Dead letters that cannot be written must not pile up. */
const MOST_COPYING = 1000

export interface ShareParts {
  readonly lifecycle: ShareLifecycle
  readonly subscription: Subscription
  readonly group: GroupSettings
  readonly topics: RetryTopics
  readonly replays: Replays
}

/** Puts a share consumer's parts together: from the assignment to the sessions, and from their records to the outlet. */
export class ShareEngine<O extends Outlet = Outlet> {
  readonly lifecycle: ShareLifecycle
  readonly membership: ShareMembership
  readonly sessions: Sessions
  readonly verdicts: Verdicts
  readonly outlet: O
  readonly throughput: Throughput
  readonly totals = { acknowledged: 0, failedAcknowledgements: 0, lostLocks: 0, rebalances: 0 }
  paused = false
  /** Why the first record since the last `flush` was lost after the program had been given it. */
  unconfirmed: KafkaError | null = null
  readonly #parts: ShareParts
  readonly #line = new Line()
  readonly #stalls: ShareStalls
  #assigned: SharePartition[] = []
  /** The partitions that a broker has answered for, while the consumer starts. */
  readonly #begun = new Set<string>()
  #watch: Timer | undefined

  constructor(parts: ShareParts, outlet: (port: OutletPort) => O) {
    const { lifecycle, subscription, group, topics } = parts
    this.#parts = parts
    this.lifecycle = lifecycle
    this.throughput = new Throughput(lifecycle.clock)
    this.#stalls = new ShareStalls(lifecycle, group.mostLocks)
    this.membership = new ShareMembership(lifecycle, () => subscription.topics(), this.reassign)
    this.sessions = new Sessions(lifecycle, {
      memberId: this.membership.memberId,
      renews: group.renews,
      wanted: (nowMs) => this.#wanted(nowMs),
      isRacing: () => this.#line.size > 0 && this.outlet.hasRoom,
      acquired: (lot) => this.#acquired(lot),
      fetched: (place, error): void => {
        this.#stalls.fetched(place, error)
        if (error === null && lifecycle.state === 'starting') this.#begun.add(keyOf(place))
      },
      confirmed: (holds) => this.#confirmed(holds),
      lost: (...loss) => this.#lost(...loss),
    })
    this.verdicts = new Verdicts(lifecycle, topics, group.maxAttempts, () => {
      this.outlet.dispatch()
      this.sessions.wake()
    })
    lifecycle.onClose(() => this.#leave())
    this.outlet = outlet({
      context: lifecycle,
      line: this.#line,
      verdicts: this.verdicts,
      isLive: () => lifecycle.state === 'running' && this.verdicts.rescuing === 0,
      wake: this.sessions.wake,
    })
    lifecycle.onClose(() => this.#drain())
  }

  get assignment(): TopicPartition[] {
    return this.#own(this.#assigned)
  }

  get startError(): KafkaError | null {
    return this.membership.lastError ?? this.#stalls.fetchError
  }

  /** Resolves once the member has partitions. If the group starts at their ends, it also waits until those are fixed. */
  async join(signal: AbortSignal): Promise<void> {
    const { subscription, group } = this.#parts
    this.membership.start()
    const isReady = (): boolean =>
      subscription.topics().length === 0 ||
      (this.#assigned.length > 0 &&
        (group.startsAtEarliest || this.#assigned.every((place) => this.#begun.has(keyOf(place)))))
    await this.lifecycle.changed.until(isReady, signal)
  }

  /** The first handler is called only after the program has its consumer. */
  run(): void {
    const { lifecycle } = this
    const watch = (): void => {
      const hasRoom = this.#wanted(lifecycle.clock.monotonic()) > 0
      this.#stalls.withheld.watch(this.paused ? [] : this.#assigned, hasRoom ? WATCH_EVERY_MS : 0)
      this.stalls()
      this.reassign()
      this.#watch = lifecycle.clock.setTimer(WATCH_EVERY_MS, watch)
    }
    lifecycle.state = 'running'
    this.#watch = lifecycle.clock.setTimer(WATCH_EVERY_MS, watch)
    lifecycle.clock.defer(() => this.outlet.dispatch())
    this.sessions.wake()
  }

  stalls(): Stall[] {
    return this.lifecycle.state === 'running' ? this.#stalls.look(this.sessions.lots, this.outlet.holdUp) : []
  }

  /** Follows the assignment, the subscription and the leaders. The assignment names topics by their ids. */
  readonly reassign = (): void => {
    const { cluster, events, closing } = this.lifecycle
    if (closing.aborted) return
    const names = this.#parts.subscription.topics()
    const { assignment } = this.membership
    const before = this.#assigned
    const known = names.flatMap((topic) => {
      const topicId = cluster.metadata.topic(topic)?.id ?? ''
      return assignment.get(topicId)?.map((partition) => ({ topic, topicId, partition })) ?? []
    })
    if (known.length < [...assignment.values()].flat().length)
      for (const topic of names) cluster.invalidate(topic)
    this.#assigned = known.sort(comparePartitions)
    this.membership.topicsMayHaveChanged()
    this.sessions.route(known)
    for (const place of without(before, known)) this.#stalls.forget(place as SharePartition)
    const revoked = this.#own(without(before, known))
    const added = this.#own(without(known, before))
    if (revoked.length + added.length > 0) this.totals.rebalances++
    if (revoked.length > 0) events.emit('revoked', { partitions: revoked })
    if (added.length > 0) events.emit('assigned', { partitions: added })
  }

  #own(places: readonly TopicPartition[]): TopicPartition[] {
    return places.flatMap(({ topic, partition }) =>
      this.#parts.replays.has(topic) ? [] : { topic, partition },
    )
  }

  #wanted(nowMs: number): number {
    const { state } = this.lifecycle
    const { rescuing, copying } = this.verdicts
    // A partition's start is fixed by its first fetch, so one is made before the program is told that it has begun.
    if (state === 'starting') return this.#parts.group.startsAtEarliest ? 0 : this.#assigned.length
    if (state !== 'running') return 0
    if (this.outlet.holdUp === null) this.#line.releaseStale(nowMs)
    return this.paused || rescuing > 0 || copying.size >= MOST_COPYING ? 0 : this.outlet.wanted(nowMs)
  }

  #acquired(lot: Lot): void {
    const { replays } = this.#parts
    const isReplay = replays.has(lot.place.topic)
    const { closing } = this.lifecycle
    let records = 0
    for (const hold of lot.holds) {
      if (hold.record === null) continue
      const held = hold as HeldRecord
      records++
      if ((isReplay && !this.#restore(held)) || !this.verdicts.admits(held)) continue
      if (closing.aborted) hold.answer(RELEASE)
      else this.#line.add(held)
    }
    if (records > 0) this.#stalls.withheld.acquired(lot.place)
    this.throughput.count(records, lot.sizeBytes)
    this.outlet.dispatch()
  }

  #restore(hold: HeldRecord): boolean {
    const { replays, topics } = this.#parts
    const original: ConsumerRecord | null = replays.restore(hold.record)
    hold.record = original ?? hold.record
    if (original !== null && topics.isSource(original.topic)) return true
    const problem = original
      ? `This member does not read topic "${original.topic}"`
      : 'It is not a replayed dead letter of this group'
    this.verdicts.failed(hold, giveUp(new Error(problem)))
    return false
  }

  #confirmed(holds: readonly Hold[]): void {
    for (const { record } of holds) if (record !== null) this.totals.acknowledged++
    if (holds[0] !== undefined) this.#stalls.advanced(holds[0].lot.place)
  }

  #lost({ place: { topic, partition } }: Lot, open: Hold[], unconfirmed: Hold[], error: KafkaError): void {
    const { events, logger, settings } = this.lifecycle
    const tell = (event: 'lockLost' | 'acknowledgeFailed', holds: Hold[], what: string): number => {
      const offsets = holds.flatMap(({ record, offset }) => (record === null ? [] : offset))
      if (offsets.length === 0) return 0
      const which = `${offsets.length} of ${topic}-${partition} from offset ${offsets[0]}`
      const fields = { groupId: settings.groupId, topic, partition, err: error }
      logger.warn(fields, `${what} (${which}), so they may be delivered again. ${messageOf(error)}`)
      events.emit(event, { topic, partition, offsets, error })
      return offsets.length
    }
    const handed = open.flatMap(({ context }) => context ?? [])
    for (const context of handed) CallContext.abort(context, error)
    this.totals.lostLocks += tell('lockLost', open, 'The consumer has lost unfinished records')
    const failed = tell(
      'acknowledgeFailed',
      unconfirmed,
      'The broker has not confirmed the acknowledgement of records',
    )
    this.totals.failedAcknowledgements += failed
    if (failed > 0 || handed.length > 0 || open.some((hold) => this.verdicts.copying.has(hold as HeldRecord)))
      this.unconfirmed ??= error
    this.outlet.dispatch()
  }

  /** A fetch in flight is waited for, since it may bring a record's last delivery. */
  async #drain(): Promise<void> {
    const { lifecycle, sessions, outlet, verdicts } = this
    const { changed, drainOver, handoverOver } = lifecycle
    this.#watch?.cancel()
    this.#line.releaseAll()
    sessions.wake()
    // A handler that has called `close` is not in hand until it has returned its promise.
    await Promise.resolve()
    await changed.until(() => outlet.inHand.size === 0, drainOver)
    outlet.inHand.abandon(lifecycle.failure ?? closedError('consumer'))
    await changed.until(() => !sessions.isFetching && verdicts.copying.size === 0, handoverOver)
    verdicts.stop()
    sessions.releaseOpen()
    await changed.until(() => sessions.isIdle, handoverOver)
    outlet.close()
  }

  async #leave(): Promise<void> {
    const { clock, hurry } = this.lifecycle
    await within(clock, LEAVE_TIMEOUT_MS, [hurry], async (signal) => {
      await this.sessions.end(signal)
      await this.membership.leave(signal).catch((error: unknown) => {
        if (!(error instanceof KafkaError && signal.aborted)) throw error
      })
    })
  }
}
