// ConsumerGroupHeartbeat (KIP-848). It joins, follows the member's epoch and the group's interval, and ends the
// member's earlier sessions, all without waiting for a new order.
import { apis, type Clock, type ConsumerGroupHeartbeatResponse, groupByTopic } from '@tidemark/shared'
import { asKafkaError, restate } from '../../../cluster/broker-error.ts'
import type { CoordinatorLink } from '../coordinator-link.ts'
import { type Beat, GOODBYE_TIMEOUT_MS, unlessGone } from './beat.ts'
import type { HeartbeatTimer } from './heartbeat-timer.ts'
import { type Answer, type HeartbeatSettings, type Order, type Slot, slotKey } from './messages.ts'
import type { NextBeat } from './stand-in/messages.ts'

const EPOCH = { join: 0, leave: -1, leaveForNow: -2 } as const

export class ConsumerBeat implements Beat<'consumer'> {
  readonly #clock: Clock
  readonly #link: CoordinatorLink
  readonly #settings: HeartbeatSettings
  readonly #timer: HeartbeatTimer
  /** The ids under which the coordinator may know this member. */
  readonly #introduced = new Set<string>()
  /** The slots that answers granted, by `slotKey`, until an order shows that the member has heard of them. */
  readonly #granted = new Map<string, Slot & { serial: number }>()
  #orderedId = ''
  /** The ordered id, unless the coordinator gave another. */
  #memberId = ''
  #epoch: number = EPOCH.join
  #serial = 0
  #latest: { response: ConsumerGroupHeartbeatResponse; sentAtMs: number } | null = null
  /** Set when a join was refused for an instance id that this member itself may hold. */
  #blocksItself = false

  constructor(clock: Clock, link: CoordinatorLink, settings: HeartbeatSettings, timer: HeartbeatTimer) {
    this.#clock = clock
    this.#link = link
    this.#settings = settings
    this.#timer = timer
  }

  async send(
    order: Order<'consumer'>,
    signal: AbortSignal,
  ): Promise<{ sentAtMs: number; answer: Answer<'consumer'> }> {
    const { sessionTimeoutMs } = this.#settings
    const options = { maxVersion: 1, timeoutMs: sessionTimeoutMs / 3, signal }
    if (order.memberId !== this.#orderedId) this.#startOver(order.memberId)
    const memberId = this.#memberId
    const joining = this.#epoch === EPOCH.join
    if (joining) await this.#endEarlierSessions(options).catch(() => undefined)
    const request = this.#request(order)
    const sentAtMs = this.#clock.monotonic()
    try {
      const verb = joining ? 'join' : 'send a heartbeat to'
      const response = await this.#link.call(verb, apis.ConsumerGroupHeartbeat, request, options)
      return { sentAtMs, answer: this.adopt(response, sentAtMs) }
    } catch (thrown) {
      const error = asKafkaError(thrown)
      // A coordinator that answers with a passing error may have stored the join all the same.
      const reached = error.retriable && error.code !== 'CONNECTION_FAILED' && !this.#link.failedToFind(error)
      if (reached || error.outcomeUnknown) this.#introduced.add(memberId)
      this.#blocksItself = error.code === 'UNRELEASED_INSTANCE_ID' && this.#introduced.size > 0
      throw this.#blocksItself ? restate(error, error.message, { retriable: true }) : error
    }
  }

  next(order: Order<'consumer'>): NextBeat | null {
    const joined = order.memberId === this.#orderedId && this.#epoch !== EPOCH.join
    return joined ? { protocol: 'consumer', request: this.#request(order) } : null
  }

  /** A response that waited through a blocked event loop is older than the stand-in's, which then counts again. */
  adopt(response: ConsumerGroupHeartbeatResponse, sentAtMs: number): Answer<'consumer'> {
    if (this.#latest === null || sentAtMs >= this.#latest.sentAtMs) this.#latest = { response, sentAtMs }
    return this.#accept(this.#latest.response)
  }

  async sayGoodbye(_memberId: string, signal: AbortSignal): Promise<void> {
    for (const id of this.#introduced) {
      await this.#end(id, { timeoutMs: GOODBYE_TIMEOUT_MS, signal })
      this.#introduced.delete(id)
    }
  }

  /** Every request is a full one, so no reply that was lost can leave the two sides disagreeing. */
  #request(order: Order<'consumer'>): Extract<NextBeat, { protocol: 'consumer' }>['request'] {
    const { groupId, instanceId, rack, serverAssignor, rebalanceTimeoutMs } = this.#settings
    return {
      groupId,
      memberId: this.#memberId,
      memberEpoch: this.#epoch,
      instanceId,
      rackId: rack,
      rebalanceTimeoutMs,
      subscribedTopicNames: order.topics,
      serverAssignor,
      topicPartitions: this.#claims(order),
    }
  }

  #startOver(memberId: string): void {
    this.#latest = null
    this.#orderedId = this.#memberId = memberId
    this.#epoch = EPOCH.join
    this.#granted.clear()
    this.#blocksItself = false
  }

  /** Kafka refuses a static member's join while its own earlier session lasts. */
  async #endEarlierSessions(options: { timeoutMs: number; signal: AbortSignal }): Promise<void> {
    for (const id of this.#introduced) if (id !== this.#memberId) await this.#end(id, options)
    if (!this.#blocksItself || !this.#introduced.has(this.#memberId)) return
    await this.#end(this.#memberId, options)
    this.#introduced.delete(this.#memberId)
  }

  /** A static member leaves only for now: its partitions wait for it until its session ends. */
  async #end(memberId: string, options: { timeoutMs: number; signal: AbortSignal }): Promise<void> {
    const { groupId, instanceId } = this.#settings
    const memberEpoch = instanceId === null ? EPOCH.leave : EPOCH.leaveForNow
    const request = { groupId, memberId, memberEpoch, instanceId }
    await this.#link
      .call('leave', apis.ConsumerGroupHeartbeat, request, { ...options, maxVersion: 1 })
      .catch(unlessGone)
  }

  /** A slot is claimed from the moment it is granted, so the coordinator never counts it as released too early. */
  #claims({ claimed, heard }: Order<'consumer'>): { topicId: string; partitions: number[] }[] {
    for (const [key, { serial }] of this.#granted) if (serial <= heard) this.#granted.delete(key)
    const slots = new Map([...claimed, ...this.#granted.values()].map((slot) => [slotKey(slot), slot]))
    const places = Array.from(slots.values(), ({ topicId, partition }) => ({ topic: topicId, partition }))
    return groupByTopic(places).map(([topicId, items]) => ({
      topicId,
      partitions: items.map(({ partition }) => partition),
    }))
  }

  #accept(response: ConsumerGroupHeartbeatResponse): Answer<'consumer'> {
    const { memberEpoch: epoch, heartbeatIntervalMs: groupIntervalMs, assignment } = response
    const serial = ++this.#serial
    this.#memberId = response.memberId ?? this.#memberId
    this.#introduced.clear()
    this.#introduced.add(this.#memberId)
    this.#timer.intervalMs = Math.max(10, Math.min(groupIntervalMs, this.#settings.heartbeatIntervalMs))
    if (epoch !== this.#epoch) this.#timer.quicken()
    this.#epoch = epoch
    const target =
      assignment?.topicPartitions.flatMap(({ topicId, partitions }) =>
        partitions.map((partition) => ({ topicId, partition })),
      ) ?? null
    for (const slot of target ?? []) this.#granted.set(slotKey(slot), { ...slot, serial })
    return { serial, memberId: this.#memberId, epoch, groupIntervalMs, target }
  }
}
