// Membership through JoinGroup, SyncGroup and Heartbeat. The states are in classic-state.ts.
import {
  type Assignor,
  apis,
  cooperativeStickyAssignor,
  decodeAssignment,
  ErrorCode,
  encodeSubscription,
  type JoinGroupResponse,
  type KafkaError,
  rangeAssignor,
  sleep,
  type TopicPartition,
} from '@tidemark/shared'
import { Condition } from '../../async/condition.ts'
import { abortable, within } from '../../async/signals.ts'
import { asKafkaError, brokerError, isPassing } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import { backoffMs } from '../../cluster/retry.ts'
import { assignorFailed, type Plan, planAssignment, shapeOf } from './classic-leader.ts'
import { ClassicState, isFencing } from './classic-state.ts'
import { CoordinatorLink, sessionExpired } from './coordinator-link.ts'
import { HeartbeatPort } from './heartbeat/heartbeat-port.ts'
import type {
  GroupSettings,
  MemberIdentity,
  Membership,
  MembershipListener,
  MembershipStatus,
} from './membership.ts'
import { Session } from './session.ts'
import { type Subscription, without } from './subscription.ts'

const PROTOCOL_TYPE = 'consumer'
/** The coordinator may hold a join for the whole rebalance time-out; the request gets this much more. */
const JOIN_SLACK_MS = 5000
/** A coordinator answers a join with no member id at once, so a closing member waits only this long for it. */
const NAMING_MS = 1000

export class ClassicMembership implements Membership {
  readonly #cluster: Cluster
  readonly #settings: GroupSettings
  readonly #subscription: Subscription
  readonly #listener: MembershipListener
  readonly #assignors: readonly Assignor[]
  readonly #state = new ClassicState()
  readonly #changed = new Condition()
  readonly #lifetime = new AbortController()
  readonly #joins: CoordinatorLink
  readonly #session: Session
  readonly #heartbeat: HeartbeatPort<'classic'>
  /** Heartbeats with a tag from `joined` on speak for the present identity, and from `synced` on for its assignment. */
  readonly #tags = { last: 0, joined: 0, synced: 0 }
  /** Resolves once the coordinator has answered a join that was sent with no member id. */
  #beingNamed: Promise<unknown> | null = null
  #joinedTopics: string | null = null
  #plan: Plan | null = null
  #losing: Promise<void> = Promise.resolve()
  #lastError: KafkaError | null = null
  #retired = false
  /** The last time at which no rebalance was waiting for this member. */
  #calmAtMs = 0

  constructor(
    cluster: Cluster,
    settings: GroupSettings,
    subscription: Subscription,
    listener: MembershipListener,
  ) {
    const { groupId, sessionTimeoutMs } = settings
    this.#cluster = cluster
    this.#settings = settings
    this.#subscription = subscription
    this.#listener = listener
    this.#assignors = settings.assignors ?? [cooperativeStickyAssignor(), rangeAssignor()]
    this.#joins = new CoordinatorLink(cluster, groupId)
    this.#heartbeat = new HeartbeatPort(cluster, 'classic', settings, {
      answered: (tag, { rebalancing }, sentAtMs) => this.#beatAnswered(tag, rebalancing, sentAtMs),
      changed: () => listener.changed(),
      failed: (tag, error) => this.#beatFailed(tag, error),
    })
    this.#session = new Session(cluster.clock, sessionTimeoutMs, {
      expired: () => this.#lose(sessionExpired(groupId, sessionTimeoutMs, this.#lastError)),
      revived: () => listener.revived(),
    })
  }

  get identity(): MemberIdentity | null {
    return this.#state.identity
  }

  /** The coordinator takes the old generation until the joins are answered, and the new one after the sync. */
  get acceptsCommits(): boolean {
    return this.#state.phase !== 'syncing'
  }

  get handoverMs(): number {
    return this.#state.cooperative ? 1000 : 0
  }

  get standsIn(): boolean {
    return this.#heartbeat.standsIn
  }

  start(): void {
    this.#run().catch((error: unknown) => this.#retired || this.#listener.fail(asKafkaError(error)))
  }

  status(): MembershipStatus {
    const { lost, phase, rejoinReason } = this.#state
    const state = phase === 'stable' && rejoinReason === null ? 'stable' : 'joining'
    const overdue = phase === 'stable' && !this.isLive()
    return {
      state: lost || overdue ? 'lost' : state,
      sinceHeartbeatMs: this.#session.sinceConfirmedMs,
      lastError: this.#lastError,
    }
  }

  isLive(): boolean {
    return this.#session.isLive()
  }

  metadataChanged(): void {
    if (this.#state.phase !== 'stable') return
    if (this.#joinedTopics !== this.#subscription.topics().join())
      this.#rejoin('the subscribed topics changed')
    else if (this.#plan !== null && this.#plan.shape !== shapeOf(this.#cluster, this.#plan.topics))
      this.#rejoin('the partitions of a topic changed')
  }

  commitRefused(error: KafkaError, sentAs: MemberIdentity): boolean {
    const generational = error.code === 'ILLEGAL_GENERATION' || error.code === 'REBALANCE_IN_PROGRESS'
    if (generational && !this.#state.isCurrent(sentAs)) return true
    if (sentAs === this.#state.identity) this.#react(error)
    return false
  }

  retire(): void {
    this.#retired = true
    this.#changed.notify()
  }

  async leave(signal: AbortSignal): Promise<void> {
    this.retire()
    this.#lifetime.abort()
    this.#heartbeat.post({ kind: 'rest' })
    this.#session.end()
    const state = this.#state
    state.identity = null
    // A static member stays in the group, so that a restart finds its partitions waiting.
    const stays = this.#settings.instanceId !== undefined
    // The group waits for every id that the coordinator has handed out, so the goodbye must name it.
    const named = stays ? null : this.#beingNamed
    if (named !== null)
      await within(this.#cluster.clock, NAMING_MS, [signal], (soon) => abortable(named, soon)).catch(
        () => undefined,
      )
    this.#joins.close()
    await this.#heartbeat.leave(stays || state.memberId === '' ? null : state.memberId, signal)
  }

  async #run(): Promise<void> {
    const state = this.#state
    const { clock, runtime } = this.#cluster
    for (let failures = 0; ; ) {
      await this.#changed.until(() => this.#retired || state.rejoinReason !== null)
      if (!state.cooperative && !this.#retired) await this.#listener.revoke(this.#listener.owned())
      await this.#losing
      // A join that is under way is seen through, since the last commit needs its generation.
      if (this.#retired && (state.phase === 'stable' || this.#listener.owned().length === 0)) return
      try {
        await this.#rebalance()
        failures = 0
      } catch (thrown) {
        if (this.#lifetime.signal.aborted) return
        const error = asKafkaError(thrown)
        state.requestRejoin(`the last join failed with ${error.code}`)
        if (isFencing(error)) this.#lose(error)
        else if (error.code !== 'REBALANCE_IN_PROGRESS' && !isPassing(error)) throw error
        this.#lastError = error
        await sleep(clock, backoffMs(runtime.random, ++failures), this.#lifetime.signal)
      }
    }
  }

  async #rebalance(): Promise<void> {
    const state = this.#state
    const { groupId, instanceId = null } = this.#settings
    const response = await this.#join()
    const { memberId, generationId: generation, protocolName, leader } = response
    const assignor = this.#assignors.find(({ name }) => name === protocolName)
    if (assignor === undefined)
      throw brokerError(ErrorCode.INCONSISTENT_GROUP_PROTOCOL, `join group "${groupId}"`)
    const identity = { memberId, generation, instanceId }
    state.joined(identity)
    this.#tags.joined = this.#beatAs(identity)
    const syncedFromMs = this.#cluster.clock.monotonic()
    this.#noteCalm(syncedFromMs)
    const granted = await this.#sync(response, assignor)
    // A restarted static member inherits its old assignment, even if its subscription or the topics have changed.
    const inherits = instanceId !== null && state.lastAssigned === null
    const partitions = this.#subscribedOf(granted).filter(
      (place) => !inherits || this.#cluster.metadata.partition(place) !== undefined,
    )
    const outdated = inherits && partitions.length < granted.length
    // The reply may have waited through a stall, so it vouches for the session only from the request on.
    if (state.identity === identity) this.#session.confirm(syncedFromMs)
    this.#session.check()
    if (state.identity !== identity) return
    state.synced(partitions, generation, assignor.cooperative)
    if (!state.lost) this.#lastError = null
    this.#tags.synced = this.#beatAs(identity)
    this.#listener.changed()
    if (this.#retired) return

    const revoked = without(this.#listener.owned(), partitions)
    await this.#listener.revoke(revoked)
    if (state.identity !== identity) return
    await this.#listener.assign(without(partitions, this.#listener.owned()))
    this.#listener.joined({ memberId, generation, assignor: assignor.name, leaderId: leader })
    if (revoked.length > 0) this.#rejoin('partitions are ready to be handed over')
    if (outdated) this.#rejoin('the subscribed topics changed')
    this.metadataChanged()
  }

  #subscribedOf(partitions: TopicPartition[]): TopicPartition[] {
    const { groupId } = this.#settings
    const topics = new Set(this.#joinedTopics?.split(','))
    const foreign = [...new Set(partitions.map(({ topic }) => topic))].filter((topic) => !topics.has(topic))
    if (foreign.length === 0) return partitions
    const message = `Group "${groupId}" assigned partitions of ${foreign.join(', ')}, which this member does not subscribe to and ignores`
    this.#cluster.logger.warn({ groupId, topics: foreign }, message)
    return partitions.filter(({ topic }) => topics.has(topic))
  }

  async #join(): Promise<JoinGroupResponse> {
    const state = this.#state
    const { groupId, sessionTimeoutMs, rebalanceTimeoutMs, instanceId = null } = this.#settings
    const reason = state.beginJoin()
    this.#listener.changed()
    const request = {
      groupId,
      sessionTimeoutMs,
      rebalanceTimeoutMs,
      groupInstanceId: instanceId,
      protocolType: PROTOCOL_TYPE,
      protocols: this.#protocols(),
      reason,
    }
    const options = { ...this.#parked(), minVersion: instanceId === null ? 1 : 5, maxVersion: 9 }
    const tolerated = ErrorCode.MEMBER_ID_REQUIRED
    const { signal } = this.#lifetime
    signal.throwIfAborted()
    const first: Promise<JoinGroupResponse> = this.#joins
      .call(
        'join',
        apis.JoinGroup,
        () => {
          if (state.memberId === '') this.#beingNamed = first
          return { ...request, memberId: state.memberId }
        },
        // `leave` waits for this reply, and ends the call by closing the link.
        { ...options, tolerated, signal: undefined },
      )
      .then((response) => {
        state.memberId = response.memberId
        return response
      })
    let response = await first.finally(() => {
      this.#beingNamed = null
    })
    if (response.errorCode === tolerated)
      response = await this.#joins.call(
        'join',
        apis.JoinGroup,
        { ...request, memberId: state.memberId },
        options,
      )
    signal.throwIfAborted()
    return response
  }

  #protocols(): { name: string; metadata: Buffer }[] {
    const topics = this.#subscription.topics()
    const owned = this.#listener.owned()
    const { partitions: lastAssigned = [], generation = null } = this.#state.lastAssigned ?? {}
    this.#joinedTopics = topics.join()
    return this.#assignors.map((assignor) => {
      try {
        const userData = assignor.userData?.({ topics, lastAssigned, generation })
        const metadata = encodeSubscription({
          topics,
          userData,
          owned,
          generation,
          rack: this.#settings.rack,
        })
        return { name: assignor.name, metadata }
      } catch (cause) {
        throw assignorFailed(assignor, cause)
      }
    })
  }

  async #sync(joined: JoinGroupResponse, assignor: Assignor): Promise<TopicPartition[]> {
    const { groupId, instanceId = null } = this.#settings
    const { memberId, generationId, leader } = joined
    const { signal } = this.#lifetime
    this.#plan =
      leader === memberId ? await planAssignment(this.#cluster, groupId, assignor, joined, signal) : null
    this.#subscription.alsoWatched = this.#plan?.topics ?? []
    const request = {
      groupId,
      generationId,
      memberId,
      groupInstanceId: instanceId,
      protocolType: PROTOCOL_TYPE,
      protocolName: assignor.name,
      assignments: this.#plan?.assignments ?? [],
    }
    const response = await this.#joins.call('sync with', apis.SyncGroup, request, {
      ...this.#parked(),
      maxVersion: 5,
    })
    return decodeAssignment(response.assignment).partitions
  }

  #parked(): { timeoutMs: number; signal: AbortSignal } {
    return { timeoutMs: this.#settings.rebalanceTimeoutMs + JOIN_SLACK_MS, signal: this.#lifetime.signal }
  }

  /** Heartbeats go on through a join, which keeps the session of a cooperative member provably alive. */
  #beatAs({ memberId, generation }: MemberIdentity): number {
    const tag = ++this.#tags.last
    this.#heartbeat.post({ kind: 'order', order: { memberId, generation }, tag })
    this.#heartbeat.post({ kind: 'beat', when: 'soon' })
    return tag
  }

  #beatAnswered(tag: number, rebalancing: boolean, sentAtMs: number): void {
    const state = this.#state
    const { identity } = state
    if (identity === null || tag < this.#tags.joined) return
    // A member that has not joined within the rebalance time-out is dropped, however regular its heartbeats are.
    if (rebalancing) this.#session.trustUntil(this.#calmAtMs + this.#settings.rebalanceTimeoutMs)
    else this.#noteCalm(sentAtMs)
    this.#session.confirm(sentAtMs)
    this.#lastError = null
    state.lost = false
    this.#listener.heartbeat(identity)
    if (rebalancing && this.#isCurrent(tag)) this.#rejoin('the group is rebalancing')
  }

  #noteCalm(atMs: number): void {
    this.#calmAtMs = Math.max(this.#calmAtMs, atMs)
    this.#session.trustUntil(Infinity)
  }

  #beatFailed(tag: number, error: KafkaError): void {
    if (this.#lifetime.signal.aborted) return
    if (error.code === 'TIMED_OUT') this.#joins.disconnect()
    if (isPassing(error)) this.#lastError = error
    else if (this.#isCurrent(tag) && !this.#react(error)) this.#listener.fail(error)
  }

  /** Whether a heartbeat was sent, and answered, with no rebalance under way. */
  #isCurrent(tag: number): boolean {
    return this.#state.phase === 'stable' && tag === this.#tags.synced
  }

  /** Returns whether the error is one that concerns the membership. */
  #react(error: KafkaError): boolean {
    if (isFencing(error)) this.#lose(error)
    else if (error.code === 'REBALANCE_IN_PROGRESS') this.#rejoin('the group is rebalancing')
    else if (error.code === 'FENCED_INSTANCE_ID') this.#listener.fail(error)
    else return false
    return true
  }

  #rejoin(reason: string): void {
    if (this.#retired || !this.#state.requestRejoin(reason)) return
    this.#listener.rebalancing(reason)
    this.#changed.notify()
  }

  #lose(error: KafkaError): void {
    const wasMember = this.#state.identity !== null && this.#state.lastAssigned !== null
    this.#lastError = error
    this.#state.lose(error)
    this.#heartbeat.post({ kind: 'rest' })
    this.#session.end()
    if (wasMember) this.#losing = this.#listener.lose(error)
    this.#listener.changed()
    this.#changed.notify()
  }
}
