// The steps that members of a consumer group share, whichever protocol they speak.
import { isDeepStrictEqual } from 'node:util'
import type { MemberClaim } from '../caller.ts'
import { Refusal } from '../refusal.ts'
import type { Shard } from '../shard.ts'
import type { ConsumerGroup } from './consumer-group.ts'
import {
  memberTombstones,
  type Profile,
  profileRecord,
  progressRecord,
  targetEpochRecord,
  targetRecord,
} from './consumer-records.ts'
import { canDowngrade, downgrade } from './downgrade.ts'
import { type PartitionRef, topicIdOf } from './partition-set.ts'
import { type Progress, reconcile } from './reconcile.ts'
import { assignorOf, refreshEpoch, refreshTarget } from './target.ts'

/** What a member must do in time, or be removed. Only classic members join and sync. */
const DUTIES = ['heartbeat', 'revoke', 'join', 'sync'] as const
type Duty = (typeof DUTIES)[number]

export const BLANK_PROFILE: Profile = {
  instanceId: null,
  rackId: null,
  clientId: '',
  clientHost: '',
  subscribedTopicNames: [],
  subscribedTopicRegex: '',
  rebalanceTimeoutMs: -1,
  serverAssignor: null,
  classicMemberMetadata: null,
}

export function demand(
  shard: Shard,
  group: ConsumerGroup,
  memberId: string,
  duty: Duty,
  withinMs: number,
): void {
  shard.timers.set(group.id, `${duty} ${memberId}`, withinMs, () => removeMembers(shard, group, [memberId]))
}

export function isDemanded(shard: Shard, group: ConsumerGroup, memberId: string, duty: Duty): boolean {
  return shard.timers.has(group.id, `${duty} ${memberId}`)
}

export function excuse(shard: Shard, group: ConsumerGroup, memberId: string, duty: Duty): void {
  shard.timers.cancel(group.id, `${duty} ${memberId}`)
}

export function renewMemberSession(shard: Shard, group: ConsumerGroup, memberId: string): void {
  const classic = group.members.get(memberId)?.classicMemberMetadata
  const timeoutMs = classic?.sessionTimeoutMs ?? shard.groupConfig(group.id)['consumer.session.timeout.ms']
  demand(shard, group, memberId, 'heartbeat', timeoutMs)
}

/** Starts the timers of a group that was loaded or converted. */
export function startMemberTimers(shard: Shard, group: ConsumerGroup): void {
  for (const [memberId, profile] of group.members) {
    renewMemberSession(shard, group, memberId)
    watchRevocation(shard, group, memberId, profile)
  }
}

export function checkRoom(
  shard: Shard,
  group: ConsumerGroup,
  memberId: string,
  instanceId: string | null,
): void {
  const maxSize = shard.config['group.consumer.max.size']
  const seated = group.members.has(memberId) || group.staticMemberId(instanceId) !== undefined
  if (!seated && group.members.size >= maxSize)
    throw new Refusal('GROUP_MAX_SIZE_REACHED', `Group ${group.id} is full, with ${maxSize} members.`)
}

/** Hands a static member's subscription and partitions to its new incarnation. */
export function replaceMember(shard: Shard, group: ConsumerGroup, formerId: string, memberId: string): void {
  shard.write([
    ...memberTombstones(group.id, formerId),
    profileRecord(group.id, memberId, group.members.get(formerId) ?? BLANK_PROFILE),
    targetRecord(group.id, memberId, group.targetOf(formerId)),
    progressRecord(group.id, memberId, { ...group.progressOf(formerId), epoch: 0, previousEpoch: 0 }),
  ])
  for (const duty of DUTIES) excuse(shard, group, formerId, duty)
}

export function removeMembers(shard: Shard, group: ConsumerGroup, memberIds: readonly string[]): void {
  shard.write(memberIds.flatMap((memberId) => memberTombstones(group.id, memberId)))
  for (const memberId of memberIds) for (const duty of DUTIES) excuse(shard, group, memberId, duty)
  if (canDowngrade(shard, group)) {
    downgrade(shard, group, { rebalance: true })
    return
  }
  refreshEpoch(shard, group, true)
  // No heartbeat will come to compute the target of an empty group.
  if (group.isEmpty) shard.write([targetEpochRecord(group.id, group.epoch, 0)])
}

/** Stores the member's profile, brings the group's target up to date, and moves the member towards it. */
export function advanceMember(
  shard: Shard,
  group: ConsumerGroup,
  memberId: string,
  profile: Profile,
  owned: ReadonlySet<PartitionRef> | null,
): Progress {
  const changed = storeProfile(shard, group, memberId, profile)
  renewMemberSession(shard, group, memberId)
  refreshEpoch(shard, group, changed)
  refreshTarget(shard, group)
  const settled = group.isReconciled(memberId) && !changed
  return settled
    ? group.progressOf(memberId)
    : reconcileMember(shard, group, memberId, profile, owned, changed)
}

/** Returns whether the change calls for a new assignment. */
export function storeProfile(
  shard: Shard,
  group: ConsumerGroup,
  memberId: string,
  profile: Profile,
): boolean {
  const former = group.members.get(memberId)
  if (isDeepStrictEqual(former, profile)) return false
  const assignor = assignorOf(group, shard.config)
  shard.write([profileRecord(group.id, memberId, profile)])
  return (
    (former ?? BLANK_PROFILE).subscribedTopicRegex !== profile.subscribedTopicRegex ||
    !isDeepStrictEqual(former?.subscribedTopicNames ?? [], profile.subscribedTopicNames) ||
    assignor !== assignorOf(group, shard.config)
  )
}

export function reconcileMember(
  shard: Shard,
  group: ConsumerGroup,
  memberId: string,
  profile: Profile,
  owned: ReadonlySet<PartitionRef> | null,
  subscriptionChanged = false,
): Progress {
  const current = group.progressOf(memberId)
  const topicIds = new Set(group.topicsOf(profile).map((name) => shard.topics.byName(name)?.id))
  const next = reconcile(current, {
    epoch: group.targetEpoch,
    target: group.targetOf(memberId),
    owned,
    subscriptionChanged,
    isSubscribed: (ref) => topicIds.has(topicIdOf(ref)),
    isHeldByAnother: (ref) => group.isHeldByAnother(ref, memberId),
  })
  if (next === current) return current
  shard.write([progressRecord(group.id, memberId, next)])
  watchRevocation(shard, group, memberId, profile)
  return next
}

/** Refuses a request that does not carry the member's current epoch. */
export function checkEpoch(group: ConsumerGroup, claim: MemberClaim): void {
  const profile = group.identify(claim)
  const { epoch } = group.progressOf(claim.memberId)
  if (claim.generationId !== epoch) throw wrongEpoch(profile)
}

export function wrongEpoch(profile: Profile): Refusal {
  return new Refusal(profile.classicMemberMetadata === null ? 'STALE_MEMBER_EPOCH' : 'ILLEGAL_GENERATION')
}

function watchRevocation(shard: Shard, group: ConsumerGroup, memberId: string, profile: Profile): void {
  // A classic member revokes by joining again, which has its own deadline.
  if (profile.classicMemberMetadata === null && group.progressOf(memberId).state === 'unrevoked')
    demand(shard, group, memberId, 'revoke', profile.rebalanceTimeoutMs)
  else excuse(shard, group, memberId, 'revoke')
}
