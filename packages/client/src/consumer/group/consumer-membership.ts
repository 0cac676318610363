// Membership under the consumer protocol (KIP-848). The coordinator assigns; the member reconciles what
// it holds with the latest target, and its heartbeats report the result.
//
// | State       | On                                  | Becomes                              |
// | ----------- | ----------------------------------- | ------------------------------------ |
// | joining     | a reply, which gives an epoch       | reconciling                          |
// | reconciling | revoked, then assigned              | stable, with a heartbeat at once     |
// | stable      | a reply with another target         | reconciling                          |
// | any         | the session ends or a fencing error | joining with a new id, holding none  |
import { type KafkaError, randomKafkaUuid, type TopicPartition } from '@tidemark/shared'
import { isPassing } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import { sessionExpired } from './coordinator-link.ts'
import { HeartbeatPort } from './heartbeat/heartbeat-port.ts'
import { type Answer, type Slot, slotKey } from './heartbeat/messages.ts'
import type {
  GroupSettings,
  MemberIdentity,
  Membership,
  MembershipListener,
  MembershipStatus,
} from './membership.ts'
import { Session } from './session.ts'
import type { Subscription } from './subscription.ts'

const FENCING: ReadonlySet<string> = new Set(['FENCED_MEMBER_EPOCH', 'UNKNOWN_MEMBER_ID'])

export class ConsumerMembership implements Membership {
  identity: MemberIdentity | null = null
  readonly acceptsCommits = true
  readonly #cluster: Cluster
  readonly #settings: GroupSettings
  readonly #subscription: Subscription
  readonly #listener: MembershipListener
  readonly #session: Session
  readonly #heartbeat: HeartbeatPort<'consumer'>
  /** By `slotKey`, like the target: a recreated topic's partitions are other partitions. */
  readonly #held = new Map<string, Slot & TopicPartition>()
  #target = new Map<string, Slot>()
  #memberId: string
  /** Tags the heartbeats, and grows with each loss. */
  #term = 0
  /** The serial of the last answer. */
  #heard = 0
  #announced: MemberIdentity | null = null
  #sentTopics = ''
  #groupIntervalMs = 0
  /** When the coordinator may have begun to wait for a revocation, and when that was done. */
  #owedSinceMs: number | null = null
  #releasedAtMs = 0
  #lastError: KafkaError | null = null
  /** Set until the start, and from a loss until the program has been told of it. */
  #resting = true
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
    this.#heartbeat = new HeartbeatPort(cluster, 'consumer', settings, {
      answered: (tag, answer, sentAtMs) => tag === this.#term && this.#accept(answer, sentAtMs),
      changed: () => listener.changed(),
      failed: (tag, error) => tag === this.#term && this.#failed(error),
    })
    this.#session = new Session(cluster.clock, sessionTimeoutMs, {
      expired: () => this.#lose(sessionExpired(groupId, sessionTimeoutMs, this.#lastError)),
      revived: () => listener.revived(),
    })
  }

  /** An owner hears that it must give a partition up at its next heartbeat. */
  get handoverMs(): number {
    return this.#sentTopics === '' ? 0 : this.#groupIntervalMs + 2000
  }

  get standsIn(): boolean {
    return this.#heartbeat.standsIn
  }

  start(): void {
    this.#resting = false
    this.#order('now')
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
    if (this.#sentTopics !== this.#subscription.topics().join()) this.#order('now')
    void this.#reconcile()
  }

  commitRefused(error: KafkaError, sentAs: MemberIdentity): boolean {
    if (sentAs === this.identity && FENCING.has(error.code)) this.#lose(error)
    if (error.code !== 'STALE_MEMBER_EPOCH') return false
    if (sentAs === this.identity) this.#order('now')
    return true
  }

  retire(): void {
    this.#retired = true
    this.#order()
  }

  async leave(signal: AbortSignal): Promise<void> {
    this.retire()
    this.#session.end()
    this.identity = null
    await this.#heartbeat.leave(this.#memberId, signal)
  }

  /** Brings the heartbeat's standing order up to date. */
  #order(beat?: 'now' | 'soon'): void {
    if (this.#resting || (this.#retired && this.identity === null)) {
      this.#heartbeat.post({ kind: 'rest' })
      return
    }
    const topics = this.#subscription.topics()
    this.#sentTopics = topics.join()
    // The target is claimed before it is taken up, so the coordinator never counts it as released.
    const claimed = [...new Map([...this.#held, ...this.#target]).values()]
    const order = { memberId: this.#memberId, topics, claimed, heard: this.#heard }
    this.#heartbeat.post({ kind: 'order', order, tag: this.#term })
    if (beat !== undefined) this.#heartbeat.post({ kind: 'beat', when: beat })
  }

  #accept({ serial, memberId, epoch, groupIntervalMs, target }: Answer<'consumer'>, sentAtMs: number): void {
    const { instanceId = null } = this.#settings
    this.#heard = serial
    this.#groupIntervalMs = groupIntervalMs
    if (this.identity?.generation !== epoch) this.identity = { memberId, generation: epoch, instanceId }
    const { identity } = this
    this.#lastError = null
    this.#lost = false
    if (target !== null) this.#target = new Map(target.map((slot) => [slotKey(slot), slot]))
    this.#order()
    this.#noteDebt(sentAtMs)
    this.#session.confirm(sentAtMs)
    this.#listener.heartbeat(identity)
    void this.#reconcile()
  }

  /** A member that takes longer than the rebalance time-out to give partitions up is fenced, and loses the others too. */
  #noteDebt(sentAtMs: number): void {
    if ([...this.#held.keys()].some((key) => !this.#target.has(key))) this.#owedSinceMs ??= sentAtMs
    else if (sentAtMs >= this.#releasedAtMs) this.#owedSinceMs = null
    this.#session.trustUntil((this.#owedSinceMs ?? Infinity) + this.#settings.rebalanceTimeoutMs)
  }

  #failed(error: KafkaError): void {
    const fenced = FENCING.has(error.code) || error.code === 'GROUP_ID_NOT_FOUND'
    if (fenced && this.identity !== null) this.#lose(error)
    else if (!isPassing(error) && !FENCING.has(error.code)) this.#listener.fail(error)
    this.#lastError = error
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
      if (revoked.length > 0) this.#releasedAtMs = this.#cluster.clock.monotonic()
      this.#order('now')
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
    this.#term++
    this.#memberId = randomKafkaUuid(this.#cluster.runtime.random)
    this.#resting = true
    this.identity = null
    this.#lost = true
    this.#lastError = error
    this.#held.clear()
    this.#target = new Map()
    this.#session.end()
    this.#order()
    void this.#listener.lose(error).then(() => {
      this.#resting = false
      this.#order('soon')
    })
    this.#listener.changed()
  }
}

function placeOf({ topic, partition }: TopicPartition): TopicPartition {
  return { topic, partition }
}
