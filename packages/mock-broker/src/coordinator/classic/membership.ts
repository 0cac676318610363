// What a member of a classic group does once it has joined: sync, heartbeat, commit and leave.
import { ErrorCode, NO_BYTES, type SyncGroupRequest } from '@tidemark/shared'
import { isMemberless, type MemberClaim, type MemberIdentity } from '../caller.ts'
import { errorCodeOf, Refusal } from '../refusal.ts'
import type { Shard } from '../shard.ts'
import type { ClassicGroup, ClassicMember, SyncReply } from './classic-group.ts'
import {
  answerSync,
  dropMember,
  markSynced,
  rebalance,
  releaseSyncs,
  renewSession,
  sessionTimer,
} from './rebalance.ts'

export function syncClassicGroup(
  shard: Shard,
  group: ClassicGroup,
  request: SyncGroupRequest,
  reply: SyncReply,
): void {
  const member = group.identifyInGeneration(request)
  const { protocolType, protocolName } = group
  checkSyncProtocol(request, protocolType, protocolName)
  if (group.state === 'PreparingRebalance') throw new Refusal('REBALANCE_IN_PROGRESS')
  markSynced(shard, group, member)
  if (group.state === 'Stable') {
    reply({ protocolType, protocolName, assignment: member.assignment })
    return
  }
  answerSync(group, member.id, { errorCode: ErrorCode.REBALANCE_IN_PROGRESS })
  group.parkedSyncs.set(member.id, reply)
  if (member.id !== group.leaderId) return

  const assignments = new Map(request.assignments.map(({ memberId, assignment }) => [memberId, assignment]))
  for (const each of group.members.values()) each.assignment = assignments.get(each.id) ?? NO_BYTES
  const errorCode = errorCodeOf(() => shard.write([group.toRecord()]))
  releaseSyncs(shard, group, errorCode)
  if (errorCode === ErrorCode.NONE) group.moveTo('Stable', shard.now())
  else rebalance(shard, group)
}

/** A SyncGroup need not name the protocol, but one that does must be right. */
export function checkSyncProtocol(request: SyncGroupRequest, type: string, name: string | null): void {
  if ((request.protocolType ?? type) !== type || (request.protocolName ?? name) !== name)
    throw new Refusal('INCONSISTENT_GROUP_PROTOCOL')
}

/** Returns whether the member must join again. */
export function heartbeatClassicGroup(shard: Shard, group: ClassicGroup, claim: MemberClaim): boolean {
  renewSession(shard, group, group.identifyInGeneration(claim))
  return group.state === 'PreparingRebalance'
}

/** Returns an error code for each of `leavers`. */
export function leaveClassicGroup(
  shard: Shard,
  group: ClassicGroup,
  leavers: readonly MemberIdentity[],
): number[] {
  const errorCodes = leavers.map(({ memberId, groupInstanceId }) =>
    errorCodeOf(() => {
      if (group.offeredIds.delete(memberId)) {
        shard.timers.cancel(group.id, sessionTimer(memberId))
        return
      }
      // An operator removes a static member by its instance id alone.
      const named = memberId === '' ? group.staticMember(groupInstanceId) : undefined
      const member = named ?? group.identify({ memberId, groupInstanceId })
      // Kafka never answers the SyncGroup that a member has parked when it leaves.
      group.parkedSyncs.delete(member.id)
      dropMember(shard, group, member)
    }),
  )
  if (!group.isEmpty && errorCodes.includes(ErrorCode.NONE)) rebalance(shard, group)
  return errorCodes
}

/** Returns the member that commits, or null for a commit that is accepted without one. */
export function admitClassicCommit(
  shard: Shard,
  group: ClassicGroup,
  claim: MemberClaim,
  transactional: boolean,
): ClassicMember | null {
  if (claim.generationId < 0 && group.isEmpty) return null
  if (transactional && isMemberless(claim)) return null
  const member = group.identifyInGeneration(claim)
  if (transactional) return member
  if (group.state === 'CompletingRebalance') throw new Refusal('REBALANCE_IN_PROGRESS')
  renewSession(shard, group, member)
  return member
}
