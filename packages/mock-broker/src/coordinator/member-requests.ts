// Sends each request of the classic protocol to the code for the type of group that it names.
import { ErrorCode, type SyncGroupRequest } from '@tidemark/shared'
import type { MemberClaim, MemberIdentity } from './caller.ts'
import { type ClassicGroup, classicGroupRecord, type SyncReply } from './classic/classic-group.ts'
import { type Join, joinClassicGroup } from './classic/join.ts'
import { heartbeatClassicGroup, leaveClassicGroup, syncClassicGroup } from './classic/membership.ts'
import { expireClassicMember } from './classic/rebalance.ts'
import {
  heartbeatConsumerGroup,
  joinConsumerGroup,
  leaveConsumerGroup,
  syncConsumerGroup,
} from './consumer/classic-members.ts'
import type { ConsumerGroup } from './consumer/consumer-group.ts'
import { removeMembers } from './consumer/membership.ts'
import { attempt, Refusal } from './refusal.ts'
import type { Shard } from './shard.ts'
import { removeShareMember } from './share/share-heartbeat.ts'

export function joinGroup(shard: Shard, join: Join): void {
  const { groupId, memberId } = join.request
  const group = shard.state.group(groupId)
  if (group?.type === 'classic') {
    joinClassicGroup(shard, group, join)
  } else if (group?.type === 'share') {
    throw new Refusal('INCONSISTENT_GROUP_PROTOCOL')
  } else if (group !== undefined && !group.isEmpty) {
    // Only a classic group's refusal repeats the member's id.
    attempt(
      () => joinConsumerGroup(shard, group, join),
      ({ errorCode }) => join.reply({ errorCode, memberId: '' }),
    )
  } else {
    if (memberId !== '') throw new Refusal('UNKNOWN_MEMBER_ID')
    // An empty consumer group gives way to a classic one, and its offsets stay.
    const blank = { protocol: null, leader: null, currentStateTimestamp: BigInt(shard.now()) }
    shard.write([...(group?.tombstones() ?? []), classicGroupRecord(groupId, blank)])
    const created = shard.state.group(groupId) as ClassicGroup
    created.restore()
    joinClassicGroup(shard, created, join)
  }
}

export function syncGroup(shard: Shard, request: SyncGroupRequest, reply: SyncReply): void {
  const group = groupOfMember(shard, request.groupId)
  if (group.type === 'classic') syncClassicGroup(shard, group, request, reply)
  else syncConsumerGroup(shard, group, request, reply)
}

/** Returns whether the member must join again. */
export function heartbeat(shard: Shard, groupId: string, claim: MemberClaim): boolean {
  const group = groupOfMember(shard, groupId)
  return group.type === 'classic'
    ? heartbeatClassicGroup(shard, group, claim)
    : heartbeatConsumerGroup(shard, group, claim)
}

/** Returns an error code for each of `leavers`. */
export function leaveGroup(shard: Shard, groupId: string, leavers: readonly MemberIdentity[]): number[] {
  const group = shard.state.group(groupId)
  if (group?.type === 'share') throw new Refusal('UNKNOWN_MEMBER_ID')
  if (group === undefined) return leavers.map(() => ErrorCode.UNKNOWN_MEMBER_ID)
  return group.type === 'classic'
    ? leaveClassicGroup(shard, group, leavers)
    : leaveConsumerGroup(shard, group, leavers)
}

/** Does what the end of the member's session would do. */
export function expireMember(shard: Shard, groupId: string, memberId: string): void {
  const group = shard.state.group(groupId)
  const identity = { memberId, groupInstanceId: null }
  if (group === undefined) throw new Refusal('UNKNOWN_MEMBER_ID')
  if (group.type === 'share') {
    removeShareMember(shard, group, memberId)
  } else if (group.type === 'classic') {
    expireClassicMember(shard, group, group.identify(identity))
  } else {
    group.identify(identity)
    removeMembers(shard, group, [memberId])
  }
}

function groupOfMember(shard: Shard, groupId: string): ClassicGroup | ConsumerGroup {
  const group = shard.state.group(groupId)
  if (group === undefined || group.type === 'share') throw new Refusal('UNKNOWN_MEMBER_ID')
  return group
}
