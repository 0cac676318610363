// A group that uses the consumer protocol (KIP-848). All of it is stored, and its state is derived.
//
// | State       | Holds while                                    | Ends with                            |
// | ----------- | ---------------------------------------------- | ------------------------------------ |
// | Empty       | it has no members                              | a join                               |
// | Assigning   | the target is older than the group's epoch     | a heartbeat that computes the target |
// | Reconciling | some member does not hold its target           | the members' heartbeats              |
// | Stable      | every member holds its target, at that epoch   | a change of members or of topics     |
import type { CoordinatorRecord, CoordinatorRecordDraft } from '@tidemark/shared'
import type { MemberIdentity } from '../caller.ts'
import { Refusal } from '../refusal.ts'
import { memberTombstones, type Profile, patternRecord, readProgress } from './consumer-records.ts'
import { flatten, type PartitionRef } from './partition-set.ts'
import { NO_PROGRESS, type Progress } from './reconcile.ts'

export type ConsumerState = 'Empty' | 'Assigning' | 'Reconciling' | 'Stable'

/** Epoch 0 means "joining" in a heartbeat, so no group has it. */
export const FIRST_EPOCH = 1

const NO_TARGET: ReadonlySet<PartitionRef> = new Set()

export class ConsumerGroup {
  readonly type = 'consumer'
  readonly protocolType = 'consumer'
  readonly id: string
  epoch: number = FIRST_EPOCH
  /** Stands for the subscribed topics' ids and partition counts as of `epoch`. */
  metadataHash = 0n
  targetEpoch: number = FIRST_EPOCH
  targetComputedAtMs = 0
  readonly members: Map<string, Profile> = new Map()
  /** The topics that each subscribed regular expression matches. */
  readonly patterns: Map<string, readonly string[]> = new Map()
  /** The version of the topic catalog that `metadataHash` was last compared with. Not stored. */
  checkedCatalogVersion = -1
  /** Patterns match only topics that the latest member to be heard from may describe. Not stored. */
  mayDescribe: ((topic: string) => boolean) | undefined
  patternsResolvedAtMs = 0

  readonly #targets = new Map<string, ReadonlySet<PartitionRef>>()
  readonly #progress = new Map<string, Progress>()
  readonly #holders = new Map<PartitionRef, string>()
  readonly #staticMembers = new Map<string, string>()

  constructor(id: string) {
    this.id = id
  }

  get isEmpty(): boolean {
    return this.members.size === 0
  }

  get state(): ConsumerState {
    if (this.isEmpty) return 'Empty'
    if (this.epoch > this.targetEpoch) return 'Assigning'
    return [...this.members.keys()].every((memberId) => this.isReconciled(memberId))
      ? 'Stable'
      : 'Reconciling'
  }

  isReconciled(memberId: string): boolean {
    const { state, epoch } = this.progressOf(memberId)
    return state === 'stable' && epoch === this.targetEpoch
  }

  targetOf(memberId: string): ReadonlySet<PartitionRef> {
    return this.#targets.get(memberId) ?? NO_TARGET
  }

  progressOf(memberId: string): Progress {
    return this.#progress.get(memberId) ?? NO_PROGRESS
  }

  /** Whether another member is assigned the partition, or has yet to give it up. */
  isHeldByAnother(ref: PartitionRef, memberId: string): boolean {
    return (this.#holders.get(ref) ?? memberId) !== memberId
  }

  staticMemberId(instanceId: string | null): string | undefined {
    return instanceId === null ? undefined : this.#staticMembers.get(instanceId)
  }

  /** The member that a request names, or a refusal. */
  identify({ memberId, groupInstanceId }: MemberIdentity): Profile {
    const knownId = groupInstanceId === null ? memberId : this.staticMemberId(groupInstanceId)
    const profile = knownId === undefined ? undefined : this.members.get(knownId)
    if (profile === undefined)
      throw new Refusal('UNKNOWN_MEMBER_ID', `Group ${this.id} has no member ${groupInstanceId ?? memberId}.`)
    if (knownId !== memberId)
      throw new Refusal('FENCED_INSTANCE_ID', `Instance ${groupInstanceId} now belongs to member ${knownId}.`)
    return profile
  }

  topicsOf({ subscribedTopicNames, subscribedTopicRegex }: Profile): readonly string[] {
    const matched = subscribedTopicRegex ? this.patterns.get(subscribedTopicRegex) : undefined
    return matched === undefined ? subscribedTopicNames : [...new Set([...subscribedTopicNames, ...matched])]
  }

  subscribedTopics(): Set<string> {
    return new Set([...this.members.values()].flatMap((profile) => this.topicsOf(profile)))
  }

  /** The group's own record goes last, since replaying it removes the group. */
  tombstones(): CoordinatorRecordDraft[] {
    const key = { groupId: this.id }
    return [
      ...[...this.members.keys()].flatMap((memberId) => memberTombstones(this.id, memberId)),
      ...[...this.patterns.keys()].map((pattern) => patternRecord(this.id, pattern, null)),
      { type: 'ConsumerGroupTargetAssignmentMetadata', key, value: null },
      { type: 'ConsumerGroupMetadata', key, value: null },
    ]
  }

  apply({ type, key, value }: CoordinatorRecord): void {
    switch (type) {
      case 'ConsumerGroupMetadata':
        this.epoch = value?.epoch ?? FIRST_EPOCH
        this.metadataHash = value?.metadataHash ?? 0n
        break
      case 'ConsumerGroupTargetAssignmentMetadata':
        this.targetEpoch = value?.assignmentEpoch ?? FIRST_EPOCH
        this.targetComputedAtMs = Number(value?.assignmentTimestamp ?? 0n)
        break
      case 'ConsumerGroupMemberMetadata':
        this.#setProfile(key.memberId, value)
        break
      case 'ConsumerGroupTargetAssignmentMember':
        put(this.#targets, key.memberId, value && flatten(value.topicPartitions))
        break
      case 'ConsumerGroupCurrentMemberAssignment':
        this.#setProgress(key.memberId, value && readProgress(value))
        break
      case 'ConsumerGroupRegularExpression':
        put(this.patterns, key.regularExpression, value?.topics ?? null)
        break
    }
  }

  #setProfile(memberId: string, profile: Profile | null): void {
    const formerInstanceId = this.members.get(memberId)?.instanceId ?? null
    if (formerInstanceId !== null && this.staticMemberId(formerInstanceId) === memberId)
      this.#staticMembers.delete(formerInstanceId)
    put(this.members, memberId, profile)
    if (profile !== null && profile.instanceId !== null) this.#staticMembers.set(profile.instanceId, memberId)
  }

  #setProgress(memberId: string, progress: Progress | null): void {
    for (const ref of heldIn(this.progressOf(memberId))) {
      if (this.#holders.get(ref) === memberId) this.#holders.delete(ref)
    }
    put(this.#progress, memberId, progress)
    for (const ref of heldIn(this.progressOf(memberId))) this.#holders.set(ref, memberId)
  }
}

/** What a member is assigned, and what it has yet to give up. */
export function heldIn({ assigned, revoking }: Progress): PartitionRef[] {
  return [...assigned.keys(), ...revoking.keys()]
}

function put<V>(map: Map<string, V>, key: string, value: V | null): void {
  if (value === null) map.delete(key)
  else map.set(key, value)
}
