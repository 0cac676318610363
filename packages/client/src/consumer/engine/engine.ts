// Puts one consumer's parts together: membership, partitions, positions, fetching and commits.
import type { TopicPartition } from '@tidemark/shared'
import { abortable, type CallOptions, within } from '../../async/signals.ts'
import { closedError } from '../../network/connection-pool.ts'
import type { Consumer, GroupMetadata } from '../api/consumer.ts'
import { joinsGroup } from '../api/consumer-options.ts'
import { CommitGate } from '../commit/commit-gate.ts'
import { Committer, membershipLost } from '../commit/committer.ts'
import { registerReader } from '../commit/offset-carrier.ts'
import type { PositionStore } from '../commit/position-store.ts'
import { TransactionSink } from '../commit/transaction-sink.ts'
import { Fetcher } from '../fetch/fetcher.ts'
import type { Membership, MembershipListener } from '../group/membership.ts'
import type { Subscription } from '../group/subscription.ts'
import { ByteBudget } from '../partition/byte-budget.ts'
import type { Delivery } from '../partition/delivery.ts'
import { Holdings, placesOf } from '../partition/holdings.ts'
import type { PartitionHost } from '../partition/owned-partition.ts'
import { Throughput } from '../partition/throughput.ts'
import { CLOSING_COMMIT_MS, Handover } from './handover.ts'
import type { Lifecycle } from './lifecycle.ts'
import { Member } from './member.ts'
import type { EnginePort } from './port.ts'
import { Positioner } from './positioner.ts'
import { StallWatch } from './stall-watch.ts'
import type { StartPoints } from './start-points.ts'

/** After these, the partitions may already be another member's. */
const FENCED: ReadonlySet<string> = new Set(['FENCED_INSTANCE_ID', 'UNRELEASED_INSTANCE_ID'])

/** What has to be looked up or opened before an engine can be built. */
export interface Groundwork {
  readonly lifecycle: Lifecycle
  readonly subscription: Subscription
  readonly store: PositionStore
  readonly startPoints: StartPoints
}

/** A kind of consumer: its way of delivering records, and the object that the program gets. */
export interface ConsumerKind<D extends Delivery, C extends Consumer> {
  /** The names of its events, beyond those of every consumer. */
  readonly events?: readonly string[]
  /** Whether it is the client's own reader, which the program's metrics leave out. */
  readonly internal?: boolean
  delivery(port: EnginePort): D
  consumer(engine: ConsumerEngine, delivery: D): C
}

/** Only `EngineConsumer` reads these parts. A delivery layer gets an `EnginePort`. */
export class ConsumerEngine {
  readonly lifecycle: Lifecycle
  readonly store: PositionStore
  readonly budget: ByteBudget
  readonly throughput: Throughput
  readonly holdings: Holdings
  readonly fetcher: Fetcher
  readonly committer: Committer
  readonly gate: CommitGate
  readonly transactions: TransactionSink
  readonly positioner: Positioner
  readonly member: Member
  readonly stalls: StallWatch
  readonly consumer: Consumer
  rebalances = 0
  readonly #delivery: Delivery
  readonly #handover: Handover
  #delivering = false

  constructor(
    { lifecycle, subscription, store, startPoints }: Groundwork,
    kind: ConsumerKind<Delivery, Consumer>,
  ) {
    const { cluster, settings } = lifecycle
    const membership = (): Membership => this.member.current
    this.lifecycle = lifecycle
    this.store = store
    this.budget = new ByteBudget(settings.maxBufferedBytes, settings.mostStretchBytes)
    this.throughput = new Throughput(cluster.clock)
    const holdings = new Holdings(this.#partitionHost())
    const committer = new Committer(lifecycle, holdings, store, membership)
    const delivery = kind.delivery(this.#port())
    const callerIsCallback = (): boolean => this.#handover.callerIsCallback
    const gate = new CommitGate(lifecycle, { holdings, committer, delivery, membership, callerIsCallback })
    const positioner = new Positioner(lifecycle, {
      holdings,
      store,
      gate,
      startPoints,
      membership,
      idlePool: () => this.fetcher.idlePool,
    })
    const parts = { holdings, committer, delivery, gate, positioner }
    this.holdings = holdings
    this.committer = committer
    this.#delivery = delivery
    this.gate = gate
    this.positioner = positioner
    this.fetcher = new Fetcher(cluster, settings, this.budget, {
      arrived: (lease) => holdings.of(lease)?.wake(),
      displaced: (lease, displacement) => positioner.displaced(lease, displacement),
      fail: (error) => lifecycle.fail(error),
    })
    this.transactions = new TransactionSink(lifecycle, {
      ...parts,
      groupMetadata: () => this.groupMetadata(),
      reload: (owners, ready) => positioner.reload(owners, ready),
    })
    this.member = new Member(lifecycle, subscription, this.#membershipListener())
    this.consumer = kind.consumer(this, delivery)
    this.#handover = new Handover(lifecycle, { ...parts, consumer: this.consumer })
    this.stalls = new StallWatch(lifecycle, { ...parts, budget: this.budget, handover: this.#handover })
    registerReader(this.consumer, this.transactions)
    lifecycle.onClose(() => this.#release())
  }

  /** Resolves once joined, assigned and positioned, or when `signal` aborts. */
  async join(signal: AbortSignal): Promise<void> {
    const { changed, cluster, settings } = this.lifecycle
    const membership = this.member.current
    const owns = (): boolean => this.holdings.all().length > 0
    const isReady = (): boolean => {
      const joined = this.rebalances > 0 || !joinsGroup(settings)
      if (!joined || this.positioner.pending > 0 || membership.standsIn === false) return false
      return owns()
        ? this.holdings.all().every(({ reader }) => reader !== null)
        : membership.status().state === 'stable'
    }
    membership.start()
    await changed.until(isReady, signal)
    if (owns() || membership.handoverMs === 0) return
    // An empty first assignment usually means that its partitions are still on their way.
    await within(cluster.clock, membership.handoverMs, [signal], (grace) => changed.until(owns, grace))
    await changed.until(isReady, signal)
  }

  /** Starts delivering, once the caller has had the chance to keep the consumer in a variable. */
  run(): void {
    this.lifecycle.state = 'running'
    this.gate.transactional ||= this.#delivery.transactional ?? false
    this.gate.startTimer()
    this.stalls.start()
    this.lifecycle.cluster.clock.defer(() => {
      this.#delivering = true
      this.#wakeAll()
    })
  }

  metadataChanged(): void {
    if (!this.member.standingDown) this.member.current.metadataChanged()
    this.fetcher.wantsFetch()
  }

  groupMetadata(): GroupMetadata {
    const { settings, state } = this.lifecycle
    const { groupId, instanceId = null } = settings
    const { identity } = this.member.current
    if (state === 'closed') throw closedError('consumer')
    if (identity === null && joinsGroup(settings))
      throw membershipLost(groupId, this.member.current.status().lastError)
    if (this.#delivery.forfeit) throw this.#delivery.forfeit
    const metadata = {
      groupId,
      memberId: identity?.memberId ?? null,
      generation: identity?.generation ?? null,
      instanceId,
    }
    registerReader(metadata, this.transactions)
    return metadata
  }

  async close({ signal }: CallOptions = {}): Promise<void> {
    const waitsForItself = this.#handover.callerIsCallback || this.#delivery.callerIsHandler?.()
    const finished = this.lifecycle.close(signal)
    if (!waitsForItself) await finished
  }

  /** A client that closes keeps its connections until the last commit, even when a handler closes it. */
  async closeWithClient(): Promise<void> {
    this.#delivery.clientClosing?.()
    const waitsForItself = this.#handover.callerIsCallback
    const finished = this.lifecycle.close()
    if (!waitsForItself) await finished
  }

  #wakeAll(): void {
    for (const owner of this.holdings.all()) owner.wake()
  }

  #partitionHost(): PartitionHost {
    const { lifecycle, budget, throughput } = this
    return {
      budget,
      throughput,
      isDelivering: () => this.#delivering,
      attach: (lease) => this.#delivery.attach(lease),
      fetchFor: (lease) => {
        registerReader(lease, this.transactions)
        this.fetcher.add(lease)
      },
      wantsFetch: () => this.fetcher.wantsFetch(),
      topicId: (topic) => lifecycle.cluster.metadata.topic(topic)?.id ?? null,
      fail: (error) => lifecycle.fail(error),
    }
  }

  #port(): EnginePort {
    const { lifecycle, budget } = this
    const { cluster, settings, events, changed, closing } = lifecycle
    return {
      ...{ settings, events, changed, closing, budget, clock: cluster.clock, logger: cluster.logger },
      failure: () => lifecycle.failure,
      fail: (error) => lifecycle.fail(error),
      isLive: () => this.member.current.isLive(),
      isTransactional: () => this.gate.transactional,
      isStandingDown: () => this.member.standingDown,
      standDown: (error) => this.member.standDown(error),
      rejoin: () => this.member.rejoin(),
      committedOffset: (lease) => this.holdings.find(lease)?.store.position?.nextOffset ?? null,
      isUncommitted: (lease) => this.holdings.of(lease)?.isUncommitted(cluster.clock.monotonic()) ?? false,
      groupMetadata: () => this.groupMetadata(),
      commitAhead: (claim) => this.gate.ahead(claim),
      reread: (lease) => this.holdings.of(lease)?.reread(),
      settledOffset: (lease) => this.holdings.of(lease)?.settled?.nextOffset ?? null,
      rewind: (lease) => this.holdings.of(lease)?.rewind(),
    }
  }

  #membershipListener(): MembershipListener {
    const { lifecycle } = this
    const { events } = lifecycle
    const changed = (): void => {
      this.committer.queue.pump()
      lifecycle.changed.notify()
    }
    return {
      owned: (): TopicPartition[] => placesOf(this.holdings.all()),
      assign: (partitions) => {
        this.fetcher.expect(partitions)
        return this.#handover.assign(partitions)
      },
      revoke: (partitions) => this.#handover.revoke(partitions),
      lose: (error) => this.#handover.lose(error),
      rebalancing: (reason) => events.emit('rebalancing', { reason }),
      joined: (group) => {
        this.rebalances++
        events.emit('joined', group)
        changed()
      },
      heartbeat: ({ memberId, generation }) => {
        events.emit('heartbeat', { memberId, generation })
        changed()
      },
      changed,
      revived: () => this.#wakeAll(),
      fail: (error) => lifecycle.fail(error),
    }
  }

  async #release(): Promise<void> {
    const { lifecycle, member } = this
    const { cluster, settings, failure, hurry, handoverOver } = lifecycle
    if (failure !== null && FENCED.has(failure.code)) void this.#handover.lose(failure)
    this.fetcher.stop()
    member.current.retire()
    await this.#handover.revoke(this.holdings.all(), 'close')
    // A save on the broker ends with its connection, but an outside store closes only after its last one.
    const lastSaveMs = settings.offsetStore === undefined ? 0 : CLOSING_COMMIT_MS
    await within(cluster.clock, lastSaveMs, [handoverOver], (signal) =>
      this.committer.queue.end(closedError('consumer'), signal),
    )
    const closingStore = lifecycle.quietly(() => this.store.close())
    await Promise.all([
      member.leave(),
      within(cluster.clock, CLOSING_COMMIT_MS, [hurry], (signal) =>
        abortable(closingStore, signal).catch(() => undefined),
      ),
    ])
    await this.#delivery.close?.()
  }
}
