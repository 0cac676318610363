// Membership under the consumer protocol (KIP-848). The coordinator assigns; the member reconciles what
// it holds with the latest target, and its heartbeats report the result.
//
// | State       | On                                  | Becomes                              |
// | ----------- | ----------------------------------- | ------------------------------------ |
// | joining     | a reply, which gives an epoch       | reconciling                          |
// | reconciling | revoked, then assigned              | stable, with a heartbeat at once     |
// | stable      | a reply with another target         | reconciling                          |
// | any         | the session ends or a fencing error | joining with a new id, holding none  |
import {
  apis,
  type ConsumerGroupHeartbeatResponse,
  groupByTopic,
  type KafkaError,
  randomKafkaUuid,
  type TopicPartition,
} from '@tidemark/shared'
import { asKafkaError, isPassing } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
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
import type { Subscription } from './subscription.ts'

const EPOCH = { join: 0, leave: -1, leaveForNow: -2 } as const
const FENCING: ReadonlySet<string> = new Set(['FENCED_MEMBER_EPOCH', 'UNKNOWN_MEMBER_ID'])

interface Slot {
  topicId: string
  partition: number
}

export class ConsumerMembership implements Membership {
  identity: MemberIdentity | null = null
  readonly acceptsCommits = true
  readonly #cluster: Cluster
  readonly #settings: GroupSettings
  readonly #subscription: Subscription
  readonly #listener: MembershipListener
  readonly #lifetime = new AbortController()
  readonly #link: CoordinatorLink
  readonly #session: Session
  readonly #heartbeats: HeartbeatTimer
  /** By `slotKey`, like the target: a recreated topic's partitions are other partitions. */
  readonly #held = new Map<string, Slot & TopicPartition>()
  #target = new Map<string, Slot>()
  #memberId: string
  /** The id of a lost membership, which the coordinator may still know. Cleared by the next join. */
  #formerId: string | null = null
  #announced: MemberIdentity | null = null
  #sentTopics = ''
  #groupIntervalMs = 0
  #losing: Promise<void> = Promise.resolve()
  #lastError: KafkaError | null = null
  /** Whether the coordinator may know this member. */
  #introduced = false
  #reconciling = false
  #lost = false
  #retired = false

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
    this.#memberId = randomKafkaUuid(cluster.runtime.random)
    this.#link = new CoordinatorLink(cluster, groupId)
    this.#heartbeats = new HeartbeatTimer(cluster.clock, 1000, () => this.#heartbeat())
    this.#session = new Session(cluster.clock, sessionTimeoutMs, {
      expired: () => this.#lose(sessionExpired(groupId, sessionTimeoutMs, this.#lastError)),
      revived: () => listener.revived(),
    })
  }

  /** An owner hears that it must give a partition up at its next heartbeat. */
  get handoverMs(): number {
    return this.#sentTopics === '' ? 0 : this.#groupIntervalMs + 2000
  }

  start(): void {
    this.#heartbeats.now()
  }

  status(): MembershipStatus {
    const state = this.identity === null || this.#reconciling ? 'joining' : 'stable'
    return {
      state: this.#lost || (this.identity !== null && !this.isLive()) ? 'lost' : state,
      sinceHeartbeatMs: this.#session.sinceConfirmedMs,
      lastError: this.#lastError,
    }
  }

  isLive(): boolean {
    return this.#session.isLive()
  }

  holdsByPresentId({ topic, partition }: TopicPartition): boolean {
    return this.#held.has(slotKey({ topicId: this.#cluster.metadata.topic(topic)?.id ?? '', partition }))
  }

  metadataChanged(): void {
    if (this.#sentTopics !== this.#subscription.topics().join()) this.#heartbeats.now()
    void this.#reconcile()
  }

  commitRefused(error: KafkaError, sentAs: MemberIdentity): boolean {
    if (sentAs === this.identity && FENCING.has(error.code)) this.#lose(error)
    if (error.code !== 'STALE_MEMBER_EPOCH') return false
    if (sentAs === this.identity) this.#heartbeats.now()
    return true
  }

  retire(): void {
    this.#retired = true
  }

  async leave(signal: AbortSignal): Promise<void> {
    this.retire()
    this.#lifetime.abort()
    this.#heartbeats.stop()
    this.#session.end()
    this.identity = null
    if (this.#formerId !== null) await this.#sayGoodbye(this.#formerId, signal)
    if (this.#introduced) await this.#sayGoodbye(this.#memberId, signal)
    this.#link.close()
  }

  /** A static member leaves only for now: its partitions wait for it until its session ends. */
  #sayGoodbye(memberId: string, signal: AbortSignal): Promise<void> {
    const { groupId, instanceId = null, sessionTimeoutMs } = this.#settings
    const memberEpoch = instanceId === null ? EPOCH.leave : EPOCH.leaveForNow
    const request = { groupId, memberId, memberEpoch, instanceId }
    const options = { maxVersion: 1, timeoutMs: sessionTimeoutMs / 3, signal }
    return this.#link.depart(signal, () =>
      this.#link.call('leave', apis.ConsumerGroupHeartbeat, request, options),
    )
  }

  async #heartbeat(): Promise<void> {
    if (this.identity === null) await this.#losing
    if (this.#formerId !== null && !this.#retired)
      await this.#sayGoodbye(this.#formerId, this.#lifetime.signal)
    // Kafka refuses a static member's join while its own earlier session lasts, so that one is ended first.
    const { code } = this.#lastError ?? {}
    if (code === 'UNRELEASED_INSTANCE_ID' && this.#introduced && !this.#retired)
      await this.#sayGoodbye(this.#memberId, this.#lifetime.signal)
    const { identity } = this
    if (this.#retired && identity === null) return
    const { groupId, instanceId, rack, serverAssignor, rebalanceTimeoutMs, sessionTimeoutMs } = this.#settings
    const topics = this.#subscription.topics()
    const wasIntroduced = this.#introduced
    this.#sentTopics = topics.join()
    this.#introduced = true
    // Every request is a full one, so no reply that was lost can leave the two sides disagreeing.
    const request = {
      groupId,
      memberId: this.#memberId,
      memberEpoch: identity?.generation ?? EPOCH.join,
      instanceId: instanceId ?? null,
      rackId: rack ?? null,
      rebalanceTimeoutMs,
      subscribedTopicNames: topics,
      serverAssignor: serverAssignor ?? null,
      topicPartitions: this.#claimed(),
    }
    const sentAt = this.#cluster.clock.monotonic()
    try {
      const verb = identity === null ? 'join' : 'send a heartbeat to'
      const options = { maxVersion: 1, timeoutMs: sessionTimeoutMs / 3, signal: this.#lifetime.signal }
      const response = await this.#link.call(verb, apis.ConsumerGroupHeartbeat, request, options)
      if (this.identity === identity && !this.#lifetime.signal.aborted) this.#accept(response, sentAt)
    } catch (thrown) {
      if (this.#lifetime.signal.aborted) return
      const error = asKafkaError(thrown)
      this.#introduced = wasIntroduced || error.outcomeUnknown
      if (this.identity === identity) this.#failed(error)
    }
  }

  #accept(response: ConsumerGroupHeartbeatResponse, sentAt: number): void {
    const { memberEpoch: generation, heartbeatIntervalMs, assignment } = response
    const { instanceId = null, heartbeatIntervalMs: longestMs } = this.#settings
    this.#memberId = response.memberId ?? this.#memberId
    this.#formerId = null
    this.#heartbeats.intervalMs = Math.max(10, Math.min(heartbeatIntervalMs, longestMs))
    this.#groupIntervalMs = heartbeatIntervalMs
    let { identity } = this
    if (identity?.generation !== generation) {
      identity = this.identity = { memberId: this.#memberId, generation, instanceId }
      this.#heartbeats.quicken()
    }
    this.#session.confirm(sentAt)
    this.#lastError = null
    this.#lost = false
    if (assignment !== null) {
      const slots = assignment.topicPartitions.flatMap(({ topicId, partitions }) =>
        partitions.map((partition) => ({ topicId, partition })),
      )
      this.#target = new Map(slots.map((slot) => [slotKey(slot), slot]))
    }
    this.#listener.heartbeat(identity)
    void this.#reconcile()
  }

  #failed(error: KafkaError): void {
    const fenced = FENCING.has(error.code) || error.code === 'GROUP_ID_NOT_FOUND'
    const ownGhost = error.code === 'UNRELEASED_INSTANCE_ID' && (this.#introduced || this.#formerId !== null)
    if (fenced && this.identity !== null) this.#lose(error)
    else if (!isPassing(error) && !ownGhost && !FENCING.has(error.code)) this.#listener.fail(error)
    else if (this.#lastError === null) this.#heartbeats.quicken()
    this.#lastError = error
  }

  /** The target is claimed before it is taken up, so the coordinator never counts it as released. */
  #claimed(): { topicId: string; partitions: number[] }[] {
    const slots = new Map([...this.#target, ...this.#held]).values()
    const byId = groupByTopic(Array.from(slots, ({ topicId, partition }) => ({ topic: topicId, partition })))
    return byId.map(([topicId, items]) => ({ topicId, partitions: items.map(({ partition }) => partition) }))
  }

  async #reconcile(): Promise<void> {
    if (this.#reconciling) return
    this.#reconciling = true
    let moved = false
    while (!this.#retired && this.identity !== null) {
      const revoked = [...this.#held].filter(([key]) => !this.#target.has(key))
      const added = revoked.length > 0 ? [] : this.#arrivals()
      if (revoked.length + added.length === 0) break
      if (!moved) this.#listener.rebalancing('the coordinator changed the assignment')
      moved = true
      for (const slot of added) this.#held.set(slotKey(slot), slot)
      if (added.length > 0) await this.#listener.assign(added.map(placeOf))
      else await this.#listener.revoke(revoked.map(([, slot]) => placeOf(slot)))
      // While closing, the last commit comes after this step, so the partitions stay claimed.
      if (this.#retired) break
      for (const [key] of revoked) this.#held.delete(key)
      this.#heartbeats.now()
    }
    this.#reconciling = false
    const { identity } = this
    if (identity === null || this.#retired || (identity === this.#announced && !moved)) return
    this.#announced = identity
    const { memberId, generation } = identity
    this.#listener.joined({ memberId, generation, assignor: null, leaderId: null })
  }

  /** The target's partitions that are not yet held. Those of an unknown topic id wait for metadata. */
  #arrivals(): (Slot & TopicPartition)[] {
    const missing = [...this.#target].filter(([key]) => !this.#held.has(key))
    if (missing.length === 0) return []
    const names = new Map(this.#cluster.metadata.topics().map(({ id, name }) => [id, name]))
    const known = missing.flatMap(([, slot]) => {
      const topic = names.get(slot.topicId)
      return topic === undefined ? [] : [{ ...slot, topic }]
    })
    if (known.length < missing.length)
      for (const topic of this.#subscription.topics()) this.#cluster.invalidate(topic)
    return known
  }

  /**
   * Under its old id the member could get its partitions back with nothing fenced, and a commit still on its
   * way would be stored after the member has read the offsets anew. A transaction would then be repeated.
   */
  #lose(error: KafkaError): void {
    this.#formerId ??= this.#memberId
    this.#memberId = randomKafkaUuid(this.#cluster.runtime.random)
    this.#introduced = false
    this.identity = null
    this.#lost = true
    this.#lastError = error
    this.#held.clear()
    this.#target = new Map()
    this.#session.end()
    this.#losing = this.#listener.lose(error)
    this.#listener.changed()
    this.#heartbeats.quicken()
  }
}

function slotKey({ topicId, partition }: Slot): string {
  return `${topicId} ${partition}`
}

function placeOf({ topic, partition }: TopicPartition): TopicPartition {
  return { topic, partition }
}
