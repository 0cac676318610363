// The phases of a classic rebalance, and the timers that end them.
import {
  type Draft,
  ErrorCode,
  type JoinGroupResponse,
  NO_BYTES,
  type SyncGroupResponse,
} from '@tidemark/shared'
import type { Shard } from '../shard.ts'
import type { ClassicGroup, ClassicMember } from './classic-group.ts'
import { electProtocol } from './embedded-protocol.ts'

const JOIN_PHASE = 'join phase'
const SYNC_PHASE = 'sync phase'

/** Starts a rebalance after a change of membership, or lets the one under way go on. */
export function rebalance(shard: Shard, group: ClassicGroup): void {
  if (group.state === 'PreparingRebalance') endJoinPhaseIfAllJoined(shard, group)
  else startJoinPhase(shard, group)
}

export function endJoinPhaseIfAllJoined(shard: Shard, group: ClassicGroup): void {
  if (group.state !== 'PreparingRebalance' || group.initialDelay !== null) return
  if (group.parkedJoins.size === group.members.size && group.offeredIds.size === 0) endJoinPhase(shard, group)
}

/** Gives the member a new session, at whose end it is removed. */
export function renewSession(
  shard: Shard,
  group: ClassicGroup,
  member: ClassicMember,
  timeoutMs: number = member.sessionTimeoutMs,
): void {
  shard.timers.set(group.id, sessionTimer(member.id), timeoutMs, () => {
    const parked = group.parkedJoins.has(member.id) || group.parkedSyncs.has(member.id)
    if (parked && !group.newcomers.has(member.id)) renewSession(shard, group, member)
    else expireClassicMember(shard, group, member)
  })
}

export function sessionTimer(memberId: string): string {
  return `session ${memberId}`
}

export function expireClassicMember(shard: Shard, group: ClassicGroup, member: ClassicMember): void {
  dropMember(shard, group, member)
  rebalance(shard, group)
}

/** Takes a member out without rebalancing, and answers whatever it has parked. */
export function dropMember(
  shard: Shard,
  group: ClassicGroup,
  member: ClassicMember,
  errorCode: number = ErrorCode.UNKNOWN_MEMBER_ID,
): void {
  const memberId = errorCode === ErrorCode.UNKNOWN_MEMBER_ID ? '' : member.id
  answerJoin(group, member.id, { errorCode, memberId })
  answerSync(group, member.id, { errorCode })
  shard.timers.cancel(group.id, sessionTimer(member.id))
  group.remove(member)
}

export function answerJoin(group: ClassicGroup, memberId: string, response: Draft<JoinGroupResponse>): void {
  group.parkedJoins.get(memberId)?.(response)
  group.parkedJoins.delete(memberId)
}

export function answerSync(group: ClassicGroup, memberId: string, response: Draft<SyncGroupResponse>): void {
  group.parkedSyncs.get(memberId)?.(response)
  group.parkedSyncs.delete(memberId)
}

export function failParkedRequests(group: ClassicGroup, errorCode: number): void {
  for (const memberId of group.parkedJoins.keys()) answerJoin(group, memberId, { errorCode, memberId })
  for (const memberId of group.parkedSyncs.keys()) answerSync(group, memberId, { errorCode })
}

/** The current generation, as a member is told it. Only the leader learns of the others. */
export function joinResult(group: ClassicGroup, memberId: string): Draft<JoinGroupResponse> {
  const listed = memberId === group.leaderId ? [...group.members.values()] : []
  return {
    generationId: group.generation,
    protocolType: group.protocolType,
    protocolName: group.protocolName,
    leader: group.leaderId ?? '',
    memberId,
    members: listed.map((member) => ({
      memberId: member.id,
      groupInstanceId: member.instanceId,
      metadata: group.metadataOf(member),
    })),
  }
}

/** Answers every parked SyncGroup: with the member's assignment, or with an error and none. */
export function releaseSyncs(shard: Shard, group: ClassicGroup, errorCode: number): void {
  const { protocolType, protocolName } = group
  const failed = errorCode !== ErrorCode.NONE
  for (const member of group.members.values()) {
    if (failed) member.assignment = NO_BYTES
    if (!group.parkedSyncs.has(member.id)) continue
    const { assignment } = member
    answerSync(group, member.id, failed ? { errorCode } : { protocolType, protocolName, assignment })
    renewSession(shard, group, member)
  }
}

export function markSynced(shard: Shard, group: ClassicGroup, member: ClassicMember): void {
  group.unsynced.delete(member.id)
  if (group.unsynced.size === 0) shard.timers.cancel(group.id, SYNC_PHASE)
}

export function protocolsOf(group: ClassicGroup): ClassicMember['protocols'][] {
  return Array.from(group.members.values(), (member) => member.protocols)
}

function startJoinPhase(shard: Shard, group: ClassicGroup): void {
  if (group.state === 'CompletingRebalance') releaseSyncs(shard, group, ErrorCode.REBALANCE_IN_PROGRESS)
  group.unsynced.clear()
  shard.timers.cancel(group.id, SYNC_PHASE)
  const wasEmpty = group.isEmpty
  group.moveTo('PreparingRebalance', shard.now())
  if (wasEmpty) {
    const delayMs = shard.config['group.initial.rebalance.delay.ms']
    if (delayMs === 0) endJoinPhase(shard, group)
    else waitForMoreMembers(shard, group, delayMs, group.rebalanceTimeoutMs - delayMs)
    return
  }
  shard.timers.set(group.id, JOIN_PHASE, group.rebalanceTimeoutMs, () => endJoinPhase(shard, group))
  endJoinPhaseIfAllJoined(shard, group)
}

function waitForMoreMembers(shard: Shard, group: ClassicGroup, delayMs: number, remainingMs: number): void {
  const period = { memberArrived: false }
  group.initialDelay = period
  shard.timers.set(group.id, JOIN_PHASE, delayMs, () => {
    const nextMs = Math.min(shard.config['group.initial.rebalance.delay.ms'], remainingMs)
    if (period.memberArrived && nextMs > 0) waitForMoreMembers(shard, group, nextMs, remainingMs - nextMs)
    else endJoinPhase(shard, group)
  })
}

function endJoinPhase(shard: Shard, group: ClassicGroup): void {
  shard.timers.cancel(group.id, JOIN_PHASE)
  group.initialDelay = null
  for (const member of group.members.values()) {
    if (member.instanceId === null && !group.parkedJoins.has(member.id)) dropMember(shard, group, member)
  }
  if (group.members.size > 0 && group.parkedJoins.size === 0) {
    // Only absent static members are left, so nobody can lead until one returns or their sessions end.
    const retryMs = Math.max(1, group.rebalanceTimeoutMs)
    shard.timers.set(group.id, JOIN_PHASE, retryMs, () => endJoinPhase(shard, group))
    return
  }
  if (group.leaderId === null || !group.parkedJoins.has(group.leaderId))
    group.leaderId = group.parkedJoins.keys().next().value ?? null
  group.generation++
  group.protocolName = electProtocol(protocolsOf(group))
  group.readSubscribedTopics()
  group.moveTo(group.members.size === 0 ? 'Empty' : 'CompletingRebalance', shard.now())
  if (group.isEmpty) shard.write([group.toRecord()])
  else startSyncPhase(shard, group)
}

function startSyncPhase(shard: Shard, group: ClassicGroup): void {
  group.newcomers.clear()
  for (const member of group.members.values()) {
    answerJoin(group, member.id, joinResult(group, member.id))
    renewSession(shard, group, member)
    group.unsynced.add(member.id)
  }
  shard.timers.set(group.id, SYNC_PHASE, group.rebalanceTimeoutMs, () => {
    for (const member of group.members.values()) {
      if (group.unsynced.has(member.id)) dropMember(shard, group, member)
    }
    rebalance(shard, group)
  })
}
