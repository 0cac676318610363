// Members that take one protocol step at a time, so that a test decides the order.
import {
  apis,
  type ConsumerGroupHeartbeatRequest,
  type Draft,
  decodeAssignment,
  ErrorCode,
  encodeAssignment,
  encodeSubscription,
  errorName,
  type JoinGroupRequest,
  type JoinGroupResponse,
  type TopicPartition,
} from '@tidemark/shared'
import type { TopicPartitions } from '../consumer/partition-set.ts'
import { GROUP, type Rig } from './rig.ts'

export const SESSION_MS = 10_000
export const REBALANCE_MS = 30_000

export function orders(...partitions: number[]): TopicPartition[] {
  return partitions.map((partition) => ({ topic: 'orders', partition }))
}

export class ClassicMember {
  memberId = ''
  generationId = -1
  groupInstanceId: string | null = null
  topics = ['orders']
  /** Reported when it joins, as a cooperative member does. */
  owned: TopicPartition[] = []
  assignment: TopicPartition[] = []
  /** Null until a join is answered, and again while one is parked. */
  joined: JoinGroupResponse | null = null
  readonly groupId: string
  readonly #rig: Rig

  constructor(rig: Rig, groupInstanceId: string | null = null, groupId = GROUP) {
    this.#rig = rig
    this.groupInstanceId = groupInstanceId
    this.groupId = groupId
  }

  /** Version 3, the default, needs no round trip for a member id; instance ids need version 5. */
  async join(
    overrides: Draft<JoinGroupRequest> = {},
    version = this.groupInstanceId === null ? 3 : 9,
  ): Promise<string> {
    this.joined = null
    const request = {
      ...this,
      sessionTimeoutMs: SESSION_MS,
      rebalanceTimeoutMs: REBALANCE_MS,
      protocolType: 'consumer',
      protocols: [{ name: 'range', metadata: encodeSubscription(this) }],
      ...overrides,
    }
    const response = await this.#rig.send(apis.JoinGroup, request, { version })
    this.joined = response
    if (response.errorCode === ErrorCode.NONE) this.generationId = response.generationId
    this.memberId = response.errorCode === ErrorCode.UNKNOWN_MEMBER_ID ? '' : response.memberId
    return errorName(response.errorCode)
  }

  async sync(plan: readonly (readonly [{ memberId: string }, TopicPartition[]])[] = []): Promise<string> {
    const assignments = plan.map(([{ memberId }, partitions]) => ({
      memberId,
      assignment: encodeAssignment({ partitions }),
    }))
    const response = await this.#rig.send(apis.SyncGroup, { ...this, assignments }, { version: 4 })
    if (response.errorCode === ErrorCode.NONE)
      this.assignment = decodeAssignment(response.assignment).partitions
    return errorName(response.errorCode)
  }

  async heartbeat(): Promise<string> {
    return errorName((await this.#rig.send(apis.Heartbeat, { ...this })).errorCode)
  }

  async leave(): Promise<string> {
    const response = await this.#rig.send(apis.LeaveGroup, { groupId: this.groupId, members: [{ ...this }] })
    return errorName(response.members[0]?.errorCode ?? response.errorCode)
  }
}

/** A stable classic group of one, which holds all of `orders`. */
export async function soleMember(rig: Rig, instanceId: string | null = null): Promise<ClassicMember> {
  const member = new ClassicMember(rig, instanceId)
  await member.join()
  await member.sync([[member, orders(0, 1, 2, 3)]])
  return member
}

/** A stable classic group in generation 2, whose leader holds partitions 0 and 1 of `orders`. */
export async function pair(
  rig: Rig,
  instanceIds: readonly string[] = [],
): Promise<[ClassicMember, ClassicMember]> {
  const leader = await soleMember(rig, instanceIds[0])
  const follower = new ClassicMember(rig, instanceIds[1])
  await Promise.all([follower.join(), leader.join()])
  await Promise.all([
    follower.sync(),
    leader.sync([
      [leader, orders(0, 1)],
      [follower, orders(2, 3)],
    ]),
  ])
  return [leader, follower]
}

/** A member that speaks the consumer protocol. It gives up partitions as soon as it hears that it must. */
export class ConsumerMember {
  readonly memberId: string
  readonly groupId: string
  generationId = 0
  held: TopicPartitions[] = []
  readonly #rig: Rig

  constructor(rig: Rig, memberId: string, groupId = GROUP) {
    this.#rig = rig
    this.memberId = memberId
    this.groupId = groupId
  }

  /** Its partitions of `orders`. */
  get partitions(): number[] {
    return this.held.find(({ topicId }) => topicId === this.#rig.topicId('orders'))?.partitions ?? []
  }

  join(overrides: Draft<ConsumerGroupHeartbeatRequest> = {}): Promise<string> {
    const defaults = { memberEpoch: 0, rebalanceTimeoutMs: REBALANCE_MS, subscribedTopicNames: ['orders'] }
    return this.heartbeat({ ...defaults, topicPartitions: [], ...overrides })
  }

  async heartbeat(overrides: Draft<ConsumerGroupHeartbeatRequest> = {}): Promise<string> {
    const request = { ...this, memberEpoch: this.generationId, topicPartitions: this.held, ...overrides }
    const { errorCode, memberEpoch, assignment } = await this.#rig.send(apis.ConsumerGroupHeartbeat, request)
    if (errorCode === ErrorCode.NONE) this.generationId = memberEpoch
    this.held = assignment?.topicPartitions ?? this.held
    return errorName(errorCode)
  }
}

/** Heartbeats often enough for every partition to change hands. */
export async function settle(...members: ConsumerMember[]): Promise<void> {
  for (let round = 0; round < 3; round++) for (const member of members) await member.heartbeat()
}
