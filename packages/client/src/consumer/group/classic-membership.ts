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
import { asKafkaError, brokerError, isPassing } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import { backoffMs } from '../../cluster/retry.ts'
import { assignorFailed, type Plan, planAssignment, shapeOf } from './classic-leader.ts'
import { ClassicState, isFencing } from './classic-state.ts'
import { CoordinatorLink, sessionExpired } from './coordinator-link.ts'
import { HeartbeatTimer } from './heartbeat-timer.ts'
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
  readonly #beats: CoordinatorLink
  readonly #session: Session
  readonly #heartbeats: HeartbeatTimer
  #joinedTopics: string | null = null
  #plan: Plan | null = null
  #losing: Promise<void> = Promise.resolve()
  #lastError: KafkaError | null = null
  #retired = false

  constructor(
    cluster: Cluster,
    settings: GroupSettings,
    subscription: Subscription,
    listener: MembershipListener,
  ) {
    const { groupId, sessionTimeoutMs, heartbeatIntervalMs } = settings
    this.#cluster = cluster
    this.#settings = settings
    this.#subscription = subscription
    this.#listener = listener
    this.#assignors = settings.assignors ?? [cooperativeStickyAssignor(), rangeAssignor()]
    this.#joins = new CoordinatorLink(cluster, groupId)
    this.#beats = new CoordinatorLink(cluster, groupId)
    this.#heartbeats = new HeartbeatTimer(cluster.clock, heartbeatIntervalMs, () => this.#heartbeat())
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
    this.#heartbeats.stop()
    this.#session.end()
    this.#joins.close()
    const { memberId } = this.#state
    this.#state.identity = null
    try {
      // A static member stays in the group, so that a restart finds its partitions waiting.
      if (memberId === '' || this.#settings.instanceId !== undefined) return
      const { groupId } = this.#settings
      await this.#beats.depart(signal, () =>
        this.#beats.call(
          'leave',
          apis.LeaveGroup,
          (version) => (version >= 3 ? { groupId, members: [{ memberId }] } : { groupId, memberId }),
          { maxVersion: 5, signal },
        ),
      )
    } finally {
      this.#beats.close()
    }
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
    this.#heartbeats.quicken()
    const syncedFromMs = this.#cluster.clock.monotonic()
    const granted = await this.#sync(response, assignor)
    const partitions = this.#subscribedOf(granted)
    // A restarted static member inherits its old assignment, even if its subscription has changed.
    const outdated = instanceId !== null && state.lastAssigned === null && partitions.length < granted.length
    // The reply may have waited through a stall, so it vouches for the session only from the request on.
    if (state.identity === identity) this.#session.confirm(syncedFromMs)
    this.#session.check()
    if (state.identity !== identity) return
    state.synced(partitions, generation, assignor.cooperative)
    if (!state.lost) this.#lastError = null
    this.#heartbeats.quicken()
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
    const send = (tolerated?: number): Promise<JoinGroupResponse> =>
      this.#joins.call(
        'join',
        apis.JoinGroup,
        { ...request, memberId: state.memberId },
        { ...this.#parked(), minVersion: instanceId === null ? 1 : 5, maxVersion: 9, tolerated },
      )
    let response = await send(ErrorCode.MEMBER_ID_REQUIRED)
    if (response.errorCode !== ErrorCode.NONE) {
      state.memberId = response.memberId
      response = await send()
    }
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
  async #heartbeat(): Promise<void> {
    const state = this.#state
    const { identity, phase } = state
    if (identity === null) return
    const { memberId, generation: generationId, instanceId: groupInstanceId } = identity
    const { groupId, sessionTimeoutMs, heartbeatIntervalMs } = this.#settings
    const sentAt = this.#cluster.clock.monotonic()
    try {
      const { errorCode } = await this.#beats.call(
        'send a heartbeat to',
        apis.Heartbeat,
        { groupId, generationId, memberId, groupInstanceId },
        {
          maxVersion: 4,
          timeoutMs: Math.max(heartbeatIntervalMs, sessionTimeoutMs / 3),
          signal: this.#lifetime.signal,
          tolerated: ErrorCode.REBALANCE_IN_PROGRESS,
        },
      )
      if (state.identity !== identity) return
      this.#session.confirm(sentAt)
      this.#lastError = null
      state.lost = false
      this.#listener.heartbeat(identity)
      if (errorCode !== ErrorCode.NONE && phase === 'stable' && state.isCurrent(identity))
        this.#rejoin('the group is rebalancing')
    } catch (thrown) {
      if (this.#lifetime.signal.aborted) return
      const error = asKafkaError(thrown)
      if (error.code === 'TIMED_OUT') this.#joins.disconnect()
      if (isPassing(error)) {
        if (this.#lastError === null) this.#heartbeats.quicken()
        this.#lastError = error
      } else if (phase === 'stable' && state.isCurrent(identity) && !this.#react(error))
        this.#listener.fail(error)
    }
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
    this.#session.end()
    if (wasMember) this.#losing = this.#listener.lose(error)
    this.#listener.changed()
    this.#changed.notify()
  }
}
