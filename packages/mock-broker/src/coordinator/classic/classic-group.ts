// A group that uses JoinGroup and SyncGroup, or one that only stores offsets.
//
// | From                | To                  | When                                                  |
// | ------------------- | ------------------- | ----------------------------------------------------- |
// | Empty               | PreparingRebalance  | a member joins                                        |
// | PreparingRebalance  | CompletingRebalance | the join phase ends with members; generation + 1      |
// | PreparingRebalance  | Empty               | the join phase ends with none; generation + 1; stored |
// | CompletingRebalance | Stable              | the leader sends the assignment; stored               |
// | CompletingRebalance | PreparingRebalance  | a member joins, changes or goes                       |
// | Stable              | PreparingRebalance  | the same, or the leader rejoins                       |
import {
  type CoordinatorRecordDraft,
  type Draft,
  type GroupMetadataValue,
  type JoinGroupRequestProtocol,
  type JoinGroupResponse,
  NO_BYTES,
  type SyncGroupResponse,
} from '@tidemark/shared'
import type { MemberClaim, MemberIdentity } from '../caller.ts'
import { Refusal } from '../refusal.ts'
import { CONSUMER_PROTOCOL, readSubscription } from './embedded-protocol.ts'

export type ClassicState = 'Empty' | 'PreparingRebalance' | 'CompletingRebalance' | 'Stable'

const NEXT_STATES: Record<ClassicState, readonly ClassicState[]> = {
  Empty: ['PreparingRebalance'],
  PreparingRebalance: ['CompletingRebalance', 'Empty'],
  CompletingRebalance: ['Stable', 'PreparingRebalance'],
  Stable: ['PreparingRebalance'],
}

/** The version of the group record that Kafka writes. */
const RECORD_VERSION = 3

export type JoinReply = (response: Draft<JoinGroupResponse>) => void
export type SyncReply = (response: Draft<SyncGroupResponse>) => void

export interface ClassicMember {
  readonly id: string
  readonly instanceId: string | null
  readonly clientId: string
  readonly clientHost: string
  sessionTimeoutMs: number
  rebalanceTimeoutMs: number
  protocols: readonly JoinGroupRequestProtocol[]
  assignment: Buffer
}

export class ClassicGroup {
  readonly type = 'classic'
  readonly id: string
  /** The last group record. Everything else is lost when the coordinator moves, and `restore`d from it. */
  stored: GroupMetadataValue | null = null

  state: ClassicState = 'Empty'
  stateSinceMs: number | null = null
  generation = 0
  /** Empty for a group that has never had a member. */
  protocolType = ''
  protocolName: string | null = null
  leaderId: string | null = null
  /** As of the last join phase; null if the members' subscriptions cannot be read. */
  subscribedTopics: ReadonlySet<string> | null = null
  /** Set during the wait that follows the first join of an empty group. */
  initialDelay: { memberArrived: boolean } | null = null

  /** Ids that were handed out with MEMBER_ID_REQUIRED and not used yet. */
  readonly offeredIds: Set<string> = new Set()
  /** Members that have not finished their first join. */
  readonly newcomers: Set<string> = new Set()
  /** Members that have not sent SyncGroup in this generation. */
  readonly unsynced: Set<string> = new Set()
  readonly parkedJoins: Map<string, JoinReply> = new Map()
  readonly parkedSyncs: Map<string, SyncReply> = new Map()

  readonly #members = new Map<string, ClassicMember>()
  readonly #staticMembers = new Map<string, ClassicMember>()

  constructor(id: string) {
    this.id = id
  }

  get members(): ReadonlyMap<string, ClassicMember> {
    return this.#members
  }

  get isEmpty(): boolean {
    return this.state === 'Empty'
  }

  get rebalanceTimeoutMs(): number {
    let longestMs = 0
    for (const member of this.#members.values()) longestMs = Math.max(longestMs, member.rebalanceTimeoutMs)
    return longestMs
  }

  moveTo(state: ClassicState, nowMs: number): void {
    if (!NEXT_STATES[this.state].includes(state))
      throw new Error(`Group "${this.id}" cannot go from ${this.state} to ${state}`)
    this.state = state
    this.stateSinceMs = nowMs
  }

  add(member: ClassicMember): void {
    this.#members.set(member.id, member)
    if (member.instanceId !== null) this.#staticMembers.set(member.instanceId, member)
    this.leaderId ??= member.id
    this.offeredIds.delete(member.id)
  }

  remove(member: ClassicMember): void {
    this.#members.delete(member.id)
    if (member.instanceId !== null) this.#staticMembers.delete(member.instanceId)
    this.newcomers.delete(member.id)
    this.unsynced.delete(member.id)
    if (this.leaderId === member.id) this.leaderId = this.#members.keys().next().value ?? null
  }

  staticMember(instanceId: string | null): ClassicMember | undefined {
    return instanceId === null ? undefined : this.#staticMembers.get(instanceId)
  }

  /** The member that a request names, or a refusal. */
  identify({ memberId, groupInstanceId }: MemberIdentity): ClassicMember {
    const member = groupInstanceId === null ? this.#members.get(memberId) : this.staticMember(groupInstanceId)
    if (member === undefined) throw new Refusal('UNKNOWN_MEMBER_ID')
    if (member.id !== memberId) throw new Refusal('FENCED_INSTANCE_ID')
    return member
  }

  identifyInGeneration(claim: MemberClaim): ClassicMember {
    const member = this.identify(claim)
    if (claim.generationId !== this.generation) throw new Refusal('ILLEGAL_GENERATION')
    return member
  }

  /** What the member sent for the group's protocol. */
  metadataOf(member: ClassicMember): Buffer {
    return member.protocols.find(({ name }) => name === this.protocolName)?.metadata ?? NO_BYTES
  }

  isSubscribedTo(topic: string): boolean {
    return this.subscribedTopics?.has(topic) ?? this.protocolType === CONSUMER_PROTOCOL
  }

  readSubscribedTopics(): void {
    this.subscribedTopics = null
    if (this.protocolType !== CONSUMER_PROTOCOL) return
    const topics = new Set<string>()
    for (const member of this.#members.values()) {
      const subscription = readSubscription(this.metadataOf(member))
      if (subscription === null) return
      for (const topic of subscription.topics) topics.add(topic)
    }
    this.subscribedTopics = topics
  }

  toRecord(): CoordinatorRecordDraft {
    const value: GroupMetadataValue = {
      protocolType: this.protocolType,
      generation: this.generation,
      protocol: this.protocolName,
      leader: this.leaderId,
      currentStateTimestamp: BigInt(this.stateSinceMs ?? -1),
      members: Array.from(this.#members.values(), (member) => ({
        memberId: member.id,
        groupInstanceId: member.instanceId,
        clientId: member.clientId,
        clientHost: member.clientHost,
        rebalanceTimeout: member.rebalanceTimeoutMs,
        sessionTimeout: member.sessionTimeoutMs,
        subscription: this.metadataOf(member),
        assignment: member.assignment,
      })),
    }
    return classicGroupRecord(this.id, value)
  }

  /** Makes a group that replay has just created what its record says. */
  restore(): void {
    const { stored } = this
    if (stored === null) return
    this.state = stored.members.length === 0 ? 'Empty' : 'Stable'
    this.stateSinceMs = stored.currentStateTimestamp < 0n ? null : Number(stored.currentStateTimestamp)
    this.generation = stored.generation
    this.protocolType = stored.protocolType
    this.protocolName = stored.protocol
    this.leaderId = stored.leader
    for (const member of stored.members) {
      this.add({
        id: member.memberId,
        instanceId: member.groupInstanceId,
        clientId: member.clientId,
        clientHost: member.clientHost,
        sessionTimeoutMs: member.sessionTimeout,
        rebalanceTimeoutMs: member.rebalanceTimeout < 0 ? member.sessionTimeout : member.rebalanceTimeout,
        protocols: [{ name: stored.protocol ?? '', metadata: member.subscription }],
        assignment: member.assignment,
      })
    }
    this.readSubscribedTopics()
  }
}

/** A null `value` makes the tombstone. */
export function classicGroupRecord(
  groupId: string,
  value: Draft<GroupMetadataValue> | null,
): CoordinatorRecordDraft {
  return { type: 'GroupMetadata', key: { group: groupId }, value, version: RECORD_VERSION }
}
