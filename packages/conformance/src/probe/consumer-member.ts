import { randomBytes } from 'node:crypto'
import { type Draft, type ErrorCodeName, errorName, type RequestOf, type ResponseOf } from '@tidemark/shared'
import { equal, present } from '../run/verdict.ts'
import type { Group, Identity, Place } from './group.ts'

type Fields = Draft<RequestOf<'ConsumerGroupHeartbeat'>>

export interface Beat {
  error: ErrorCodeName
  memberId: string | null
  epoch: number
  intervalMs: number
  /** Sorted partition numbers; null if the reply carries no assignment. */
  assignment: number[] | null
}

export async function describeConsumerGroup({
  probe,
  coordinator,
  id,
}: Group): Promise<ResponseOf<'ConsumerGroupDescribe'>['groups'][number]> {
  const { groups } = await probe.send(coordinator, 'ConsumerGroupDescribe', { groupIds: [id] })
  return present('the group in the ConsumerGroupDescribe response', groups[0])
}

/** A member of a KIP-848 group that subscribes to one topic, driven one heartbeat at a time. */
export class ConsumerMember {
  readonly id = randomBytes(16).toString('base64url')
  epoch = 0
  /** The partitions in the last assignment that it was sent. */
  assigned: number[] = []
  readonly #group: Group
  readonly #topic: Place
  readonly #joinFields: Fields

  constructor(group: Group, topic: Place, joinFields: Fields = {}) {
    this.#group = group
    this.#topic = topic
    this.#joinFields = joinFields
  }

  get identity(): Identity {
    return { memberId: this.id, generation: this.epoch }
  }

  /** The request field that reports these partitions as owned. */
  owning(partitions: number[]): Fields {
    return { topicPartitions: partitions.length === 0 ? [] : [{ topicId: this.#topic.topicId, partitions }] }
  }

  /** One heartbeat, in which every field that is not given means "unchanged". */
  async heartbeat(fields: Fields = {}, version?: number): Promise<Beat> {
    const { probe, coordinator, id: groupId } = this.#group
    const request = {
      groupId,
      memberId: this.id,
      memberEpoch: this.epoch,
      instanceId: this.#joinFields.instanceId,
      ...fields,
    }
    const reply = await probe.send(coordinator, 'ConsumerGroupHeartbeat', request, { version })
    const error = errorName(reply.errorCode)
    const topics = reply.assignment?.topicPartitions.filter(({ topicId }) => topicId === this.#topic.topicId)
    const assignment = topics?.flatMap(({ partitions }) => partitions).sort((a, b) => a - b) ?? null
    if (error === 'NONE') {
      this.epoch = reply.memberEpoch
      this.assigned = assignment ?? this.assigned
    }
    return {
      error,
      memberId: reply.memberId,
      epoch: reply.memberEpoch,
      intervalMs: reply.heartbeatIntervalMs,
      assignment,
    }
  }

  /** A heartbeat with every field that joining takes. */
  requestJoin(fields: Fields = {}, version?: number): Promise<Beat> {
    const full = {
      memberEpoch: 0,
      rebalanceTimeoutMs: 300_000,
      subscribedTopicNames: [this.#topic.topic],
      topicPartitions: [],
    }
    return this.heartbeat({ ...full, ...this.#joinFields, ...fields }, version)
  }

  /** Joins, and if `count` is given, goes on until it holds that many partitions. */
  async join(count?: number): Promise<this> {
    equal('joining the group', (await this.requestJoin()).error, 'NONE')
    if (count !== undefined) await this.reconcile(count)
    return this
  }

  /** Sends heartbeats until its assignment has `count` partitions, without giving any up. */
  async awaitAssignment(count: number): Promise<void> {
    const beat = async (): Promise<number> => {
      equal("a member's heartbeat", (await this.heartbeat()).error, 'NONE')
      return this.assigned.length
    }
    await this.#group.probe.time.eventually('the number of assigned partitions', beat, count)
  }

  /** Reports that it owns exactly what it was last assigned. */
  async acknowledge(): Promise<void> {
    equal('acknowledging an assignment', (await this.heartbeat(this.owning(this.assigned))).error, 'NONE')
  }

  async reconcile(count: number): Promise<void> {
    await this.awaitAssignment(count)
    await this.acknowledge()
  }

  async leave(): Promise<void> {
    equal('leaving the group', (await this.heartbeat({ memberEpoch: -1 })).error, 'NONE')
  }
}
