// Everything that pull and push consumers share: membership, positions, fetching and commits.
//
// | State    | On                                   | Becomes                                        |
// | -------- | ------------------------------------ | ---------------------------------------------- |
// | starting | joined, assigned and positioned      | running                                        |
// | starting | an error, its time-out or its signal | closing, and creation rejects                  |
// | running  | `close`, or a fatal error            | closing: revoke all, leave, release everything |
// | closing  | the last of those steps              | closed, and `closed` settles                   |
import { setMaxListeners } from 'node:events'
import {
  abortedError,
  type Clock,
  invalidOption,
  KafkaError,
  type Logger,
  messageOf,
  type Position,
  type TopicPartition,
} from '@tidemark/shared'
import { Condition } from '../../async/condition.ts'
import { Emitter } from '../../async/emitter.ts'
import { abortable, type CallOptions, follow, within } from '../../async/signals.ts'
import { asKafkaError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import { closedError } from '../../network/connection-pool.ts'
import { CONSUMER_EVENTS, type Consumer, type ConsumerEvents } from '../api/consumer.ts'
import { type ConsumerSettings, joinsGroup } from '../api/consumer-options.ts'
import type { EngineContext } from '../api/context.ts'
import { type RecordDeserializer, recordDeserializer } from '../api/deserialize.ts'
import { Committer } from '../commit/committer.ts'
import { brokerPositions, type PositionStore, storePositions } from '../commit/position-store.ts'
import { Fetcher } from '../fetch/fetcher.ts'
import { ClassicMembership } from '../group/classic-membership.ts'
import { ConsumerMembership } from '../group/consumer-membership.ts'
import type { Membership, MembershipListener } from '../group/membership.ts'
import { SelfAssignment } from '../group/self-assignment.ts'
import { type OwnTopics, Subscription } from '../group/subscription.ts'
import type { Delivery } from '../partition/delivery.ts'
import type { Lease } from '../partition/lease.ts'
import { CLOSING_COMMIT_MS, Handover } from './handover.ts'
import { Holdings, notAssigned, placesOf } from './holdings.ts'
import { Positioner } from './positioner.ts'

const LEAVE_TIMEOUT_MS = 5000
/** After these, the partitions may already be another member's. */
const FENCED: ReadonlySet<string> = new Set(['FENCED_INSTANCE_ID', 'UNRELEASED_INSTANCE_ID'])

/** The parts that exist once the offset store is open. */
export interface EngineParts {
  readonly store: PositionStore
  readonly holdings: Holdings
  readonly committer: Committer
  readonly positioner: Positioner
  readonly handover: Handover
  membership: Membership
}

export class ConsumerEngine implements EngineContext {
  readonly cluster: Cluster
  readonly settings: ConsumerSettings
  readonly clock: Clock
  readonly logger: Logger
  readonly events: Emitter<ConsumerEvents>
  readonly deserialize: RecordDeserializer | null
  readonly fetcher: Fetcher
  readonly changed = new Condition()
  /** Resolves when the consumer has closed, for whatever reason. */
  readonly finished: Promise<void>
  state: 'starting' | 'running' | 'closing' | 'closed' = 'starting'
  failure: KafkaError | null = null
  rebalances = 0
  readonly #ownTopics: OwnTopics | null
  readonly #subscription: Subscription
  readonly #closing = new AbortController()
  readonly #hurry = new AbortController()
  #parts: EngineParts | undefined
  #delivery: Delivery | undefined
  #unregister: (() => void) | undefined
  /** Set while the member has left its group until the program polls again. */
  #standingDown: Promise<void> | null = null

  constructor(cluster: Cluster, settings: ConsumerSettings, ownTopics: OwnTopics | null = null) {
    this.cluster = cluster
    this.settings = settings
    this.clock = cluster.clock
    this.logger = cluster.logger
    this.events = new Emitter(cluster.logger, CONSUMER_EVENTS)
    this.deserialize = recordDeserializer(settings)
    this.finished = this.changed.until(() => this.state === 'closed')
    this.#ownTopics = ownTopics
    const chosen = [settings.topics ?? settings.partitions?.map(({ topic }) => topic) ?? []].flat()
    this.#subscription = new Subscription(cluster, {
      names: [...new Set(chosen.filter((entry) => typeof entry === 'string'))],
      patterns: chosen.filter((entry) => typeof entry !== 'string'),
      own: ownTopics,
    })
    this.fetcher = new Fetcher(cluster, settings, {
      arrived: (lease) => this.parts.holdings.wake(this.parts.holdings.of(lease)),
      displaced: (lease, displacement) => this.parts.positioner.displaced(lease, displacement),
      fail: (error) => this.fail(error),
    })
    setMaxListeners(0, this.closing, this.hurry)
  }

  /** The program can reach the engine only through callbacks and the consumer, which both follow the parts. */
  get parts(): EngineParts {
    return this.#parts as EngineParts
  }

  get closing(): AbortSignal {
    return this.#closing.signal
  }

  get hurry(): AbortSignal {
    return this.#hurry.signal
  }

  get overBudget(): boolean {
    return this.fetcher.budget.exhausted
  }

  get forfeit(): KafkaError | null {
    return this.#delivery?.forfeit ?? null
  }

  get callerIsCallback(): boolean {
    return this.#parts?.handover.callbacks.callerIsInside ?? false
  }

  get standingDown(): boolean {
    return this.#standingDown !== null
  }

  isLive(): boolean {
    return this.parts.membership.isLive()
  }

  isOwnTopic(topic: string): boolean {
    return this.#ownTopics?.has(topic) ?? false
  }

  assignmentCovers(place: TopicPartition): boolean {
    return this.parts.membership.holdsByPresentId?.(place) ?? true
  }

  committedOffset(lease: Lease): bigint | null {
    return this.parts.holdings.find(lease)?.stored?.nextOffset ?? null
  }

  /** An awaited commit on behalf of the delivery layer. */
  commitLease(lease: Lease, position: Position): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.parts.holdings.of(lease) === undefined) throw notAssigned('commit', lease)
      this.parts.committer.explicit([position], { retries: true }, (error) =>
        error ? reject(error) : resolve(),
      )
    })
  }

  /** Resolves once joined, assigned and positioned. Otherwise it releases everything and rejects. */
  async start(consumer: Consumer, delivery: Delivery): Promise<void> {
    const { signal, startTimeoutMs, on = {} } = this.settings
    this.#delivery = delivery
    await within(this.clock, startTimeoutMs, [signal, this.closing], async (deadline) => {
      try {
        for (const [name, listener] of Object.entries(on)) {
          if (!this.events.has(name)) throw invalidOption('consumer', `option "on.${name}" is not known`)
          if (listener !== undefined) this.events.on(name as keyof ConsumerEvents, listener as () => void)
        }
        this.#unregister = this.cluster.register('consumer', () => this.close())
        await this.#assemble(consumer, delivery, deadline)
        await this.#untilReady(deadline)
      } catch (error) {
        if (!deadline.aborted) this.fail(asKafkaError(error))
      }
      if (deadline.aborted) this.fail(signal?.aborted ? abortedError(signal) : this.#startTimedOut())
    })
    if (this.closing.aborted) {
      await this.finished
      throw this.failure ?? closedError('consumer')
    }
    this.state = 'running'
    this.parts.committer.startTimer()
    this.clock.defer(() => this.parts.holdings.wakeAll())
  }

  /** Closes the consumer because of `error`, with which `closed` then rejects. */
  fail(error: KafkaError): void {
    if (this.closing.aborted) return
    const wasRunning = this.state === 'running'
    this.failure = error
    if (FENCED.has(error.code)) void this.#parts?.handover.lose(error)
    void this.#shutDown()
    if (!wasRunning) return
    const { groupId } = this.settings
    this.logger.error(
      { err: error, groupId },
      `The consumer of group "${groupId}" has stopped. ${error.message}`,
    )
    this.events.emit('error', error)
  }

  async close({ signal }: CallOptions = {}): Promise<void> {
    const waitsForItself = this.callerIsCallback || this.#delivery?.callerIsHandler?.()
    void this.finished.then(follow(this.#hurry, signal))
    void this.#shutDown()
    if (!waitsForItself) await this.finished
  }

  /** Leaves the group, losing every partition, until `rejoin`. */
  standDown(error: KafkaError): void {
    if (this.closing.aborted || this.standingDown || !joinsGroup(this.settings)) return
    const { membership, handover } = this.parts
    const leaving = within(this.clock, LEAVE_TIMEOUT_MS, [this.hurry], (signal) => membership.leave(signal))
    this.#standingDown = Promise.all([leaving, handover.lose(error)]).then(() => undefined)
  }

  async rejoin(): Promise<void> {
    await this.#standingDown
    if (this.closing.aborted || !this.standingDown) return
    this.#standingDown = null
    this.parts.membership = this.#newMembership()
    this.parts.membership.start()
  }

  async #assemble(consumer: Consumer, delivery: Delivery, signal: AbortSignal): Promise<void> {
    const { settings } = this
    await this.#subscription.start(signal, () => {
      if (!this.standingDown) this.#parts?.membership.metadataChanged()
      this.fetcher.wantsFetch()
    })
    this.#subscription.require(settings.partitions ?? [])
    const store = await this.#openStore(signal)
    const holdings = new Holdings(this.fetcher, delivery)
    const committer = new Committer(this, holdings, store, () => this.parts.membership)
    const positioner = new Positioner(this, holdings, store, committer, this.#subscription)
    const handover = new Handover(this, { holdings, committer, positioner, delivery, consumer })
    this.#parts = { store, holdings, committer, positioner, handover, membership: this.#newMembership() }
    this.#parts.membership.start()
  }

  async #openStore(signal: AbortSignal): Promise<PositionStore> {
    const { groupId, offsetStore } = this.settings
    const opening = Promise.resolve(
      offsetStore
        ? storePositions(this.cluster, this.settings, offsetStore)
        : brokerPositions(this.cluster, groupId),
    )
    try {
      const store = await abortable(opening, signal)
      signal.throwIfAborted()
      return store
    } catch (error) {
      // A store that opens after creation was given up must not keep its lock.
      opening.then((store) => store.close()).catch(() => undefined)
      throw error
    }
  }

  #newMembership(): Membership {
    const { cluster, settings, events } = this
    const changed = (): void => {
      this.parts.committer.queue.pump()
      this.changed.notify()
    }
    const listener: MembershipListener = {
      owned: () => placesOf(this.parts.holdings.all()),
      assign: (partitions) => this.parts.handover.assign(partitions),
      revoke: (partitions) => this.parts.handover.revoke(partitions),
      lose: (error) => this.parts.handover.lose(error),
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
      revived: () => this.state === 'running' && this.parts.holdings.wakeAll(),
      fail: (error) => this.fail(error),
    }
    if (!joinsGroup(settings)) {
      return new SelfAssignment(
        this.clock,
        () => settings.partitions ?? this.#subscription.partitions(),
        listener,
      )
    }
    const Protocol = settings.protocol === 'consumer' ? ConsumerMembership : ClassicMembership
    return new Protocol(cluster, settings, this.#subscription, listener)
  }

  async #untilReady(signal: AbortSignal): Promise<void> {
    const { holdings, positioner, membership } = this.parts
    const owns = (): boolean => holdings.all().length > 0
    const isReady = (): boolean => {
      const joined = this.rebalances > 0 || !joinsGroup(this.settings)
      if (!joined || positioner.pending > 0) return false
      return owns()
        ? holdings.all().every(({ reader }) => reader !== null)
        : membership.status().state === 'stable'
    }
    await this.changed.until(isReady, signal)
    if (owns() || membership.handoverMs === 0) return
    // An empty first assignment usually means that its partitions are still on their way.
    await within(this.clock, membership.handoverMs, [signal], (grace) => this.changed.until(owns, grace))
    await this.changed.until(isReady, signal)
  }

  #startTimedOut(): KafkaError {
    const { groupId, startTimeoutMs } = this.settings
    const cause = this.#parts?.positioner.lastError ?? this.#parts?.membership.status().lastError ?? undefined
    const step =
      this.#parts === undefined
        ? 'reach the cluster and its offset store'
        : this.parts.holdings.all().length === 0
          ? 'join its group'
          : 'position its partitions'
    const message = `The consumer of group "${groupId}" could not ${step} within ${startTimeoutMs} ms`
    return new KafkaError('TIMED_OUT', cause ? `${message}. ${cause.message}` : message, {
      cause,
      groupId,
      retriable: true,
    })
  }

  async #shutDown(): Promise<void> {
    if (this.closing.aborted) return
    this.state = 'closing'
    this.fetcher.stop()
    this.#subscription.stop()
    const parts = this.#parts
    parts?.committer.stopTimer()
    parts?.membership.retire()
    const revoking = parts?.handover.revoke(parts.holdings.all(), 'close')
    this.#closing.abort(this.failure ?? closedError('consumer'))
    await revoking
    if (parts !== undefined) await this.#release(parts)
    await this.#quietly(() => this.#delivery?.close?.())
    this.#unregister?.()
    this.state = 'closed'
    this.changed.notify()
  }

  async #release({ committer, membership, store }: EngineParts): Promise<void> {
    const { clock, hurry } = this
    // A save on the broker ends with its connection, but an outside store closes only after its last one.
    const lastSaveMs = this.settings.offsetStore === undefined ? 0 : CLOSING_COMMIT_MS
    await within(clock, lastSaveMs, [hurry], (signal) => committer.queue.end(closedError('consumer'), signal))
    await (this.#standingDown ??
      within(clock, LEAVE_TIMEOUT_MS, [hurry], (signal) => membership.leave(signal)))
    const closingStore = this.#quietly(() => store.close())
    await within(clock, CLOSING_COMMIT_MS, [hurry], (signal) =>
      abortable(closingStore, signal).catch(() => undefined),
    )
  }

  async #quietly(step: () => unknown): Promise<void> {
    try {
      await step()
    } catch (err) {
      this.logger.warn({ err }, `A step of closing the consumer failed: ${messageOf(err)}`)
    }
  }
}
