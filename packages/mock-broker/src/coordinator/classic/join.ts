import { ErrorCode, type JoinGroupRequest, NO_BYTES, type Random } from '@tidemark/shared'
import type { Caller } from '../caller.ts'
import { errorCodeOf, Refusal } from '../refusal.ts'
import type { Shard } from '../shard.ts'
import type { ClassicGroup, ClassicMember, JoinReply } from './classic-group.ts'
import { electProtocol, sameProtocols, sharesProtocol } from './embedded-protocol.ts'
import {
  answerJoin,
  dropMember,
  endJoinPhaseIfAllJoined,
  expireClassicMember,
  joinResult,
  protocolsOf,
  rebalance,
  renewSession,
  sessionTimer,
} from './rebalance.ts'

/** How long a member may stay parked in its first join. */
const NEWCOMER_TIMEOUT_MS = 5 * 60_000
const SKIP_ASSIGNMENT_FROM_VERSION = 9

/** One JoinGroup request, and the way to answer it. */
export interface Join {
  readonly request: JoinGroupRequest
  readonly caller: Caller
  readonly reply: JoinReply
}

/** Whether the client expects to be given an id first, and to join again with it. */
export function needsOfferedId({ request, caller }: Join): boolean {
  return request.memberId === '' && request.groupInstanceId === null && caller.version >= 4
}

export function joinClassicGroup(shard: Shard, group: ClassicGroup, join: Join): void {
  const { request, caller, reply } = join
  if (!hasRoom(shard, group, request.memberId)) {
    const excess = group.members.get(request.memberId)
    if (excess !== undefined) expireClassicMember(shard, group, excess)
    reply({ errorCode: ErrorCode.GROUP_MAX_SIZE_REACHED, memberId: '' })
    return
  }
  if (!acceptsProtocols(group, request)) throw new Refusal('INCONSISTENT_GROUP_PROTOCOL')

  if (request.memberId === '') {
    // The whole id has to fit a string on the wire, or no response that lists the member could be written.
    const prefix = (request.groupInstanceId ?? caller.clientId).slice(0, 10_000)
    const memberId = `${prefix}-${randomJavaUuid(shard.random)}`
    const predecessor = group.staticMember(request.groupInstanceId)
    if (predecessor !== undefined) replaceStaticMember(shard, group, predecessor, memberId, join)
    else if (needsOfferedId(join)) offerId(shard, group, memberId, join)
    else addMember(shard, group, memberId, join)
  } else if (group.offeredIds.has(request.memberId)) {
    // A static member is never offered an id. Kafka has no code for one that claims it was.
    if (request.groupInstanceId !== null) throw new Refusal('UNKNOWN_SERVER_ERROR')
    addMember(shard, group, request.memberId, join)
  } else {
    rejoin(shard, group, group.identify(request), join)
  }
}

function hasRoom(shard: Shard, group: ClassicGroup, memberId: string): boolean {
  // During the join phase the seats go to those who come first, old members or new.
  const seated = group.state === 'PreparingRebalance' ? group.parkedJoins : group.members
  return seated.has(memberId) || seated.size < shard.config['group.max.size']
}

function acceptsProtocols(group: ClassicGroup, { protocolType, protocols }: JoinGroupRequest): boolean {
  const typeFits = group.isEmpty ? protocolType !== '' : protocolType === group.protocolType
  return typeFits && sharesProtocol(protocolsOf(group), protocols)
}

function offerId(shard: Shard, group: ClassicGroup, memberId: string, { request, reply }: Join): void {
  group.offeredIds.add(memberId)
  shard.timers.set(group.id, sessionTimer(memberId), request.sessionTimeoutMs, () => {
    group.offeredIds.delete(memberId)
    endJoinPhaseIfAllJoined(shard, group)
  })
  reply({ errorCode: ErrorCode.MEMBER_ID_REQUIRED, memberId })
}

function addMember(shard: Shard, group: ClassicGroup, memberId: string, join: Join): void {
  const member = memberFor(memberId, join)
  group.protocolType = join.request.protocolType
  group.add(member)
  group.newcomers.add(memberId)
  group.parkedJoins.set(memberId, join.reply)
  if (group.initialDelay !== null) group.initialDelay.memberArrived = true
  renewSession(shard, group, member, NEWCOMER_TIMEOUT_MS)
  rebalance(shard, group)
}

function rejoin(shard: Shard, group: ClassicGroup, member: ClassicMember, { request, reply }: Join): void {
  const mayKeepGeneration =
    group.state === 'CompletingRebalance' || (group.state === 'Stable' && member.id !== group.leaderId)
  if (mayKeepGeneration && sameProtocols(member.protocols, request.protocols)) {
    reply(joinResult(group, member.id))
    return
  }
  member.protocols = request.protocols
  member.sessionTimeoutMs = request.sessionTimeoutMs
  member.rebalanceTimeoutMs = request.rebalanceTimeoutMs
  // An earlier join may still be parked on a connection that the client has given up.
  answerJoin(group, member.id, { errorCode: ErrorCode.REBALANCE_IN_PROGRESS, memberId: member.id })
  group.parkedJoins.set(member.id, reply)
  rebalance(shard, group)
}

function replaceStaticMember(
  shard: Shard,
  group: ClassicGroup,
  predecessor: ClassicMember,
  memberId: string,
  join: Join,
): void {
  const formerLeaderId = group.leaderId ?? ''
  const member = { ...memberFor(memberId, join), assignment: predecessor.assignment }
  swapMembers(shard, group, predecessor, member)
  if (group.state !== 'Stable' || electProtocol(protocolsOf(group)) !== group.protocolName) {
    group.parkedJoins.set(memberId, join.reply)
    rebalance(shard, group)
    return
  }
  const errorCode = errorCodeOf(() => shard.write([group.toRecord()]))
  if (errorCode !== ErrorCode.NONE) {
    swapMembers(shard, group, member, predecessor)
    join.reply({ errorCode, memberId: '' })
    return
  }
  // The assignment stands, so a returning leader must not compute one. A client that is too old to be
  // told so is made to believe that somebody else leads.
  const result = joinResult(group, memberId)
  join.reply(
    join.caller.version >= SKIP_ASSIGNMENT_FROM_VERSION
      ? { ...result, skipAssignment: memberId === group.leaderId }
      : { ...result, leader: formerLeaderId, members: [] },
  )
}

function swapMembers(shard: Shard, group: ClassicGroup, from: ClassicMember, to: ClassicMember): void {
  if (group.leaderId === from.id) group.leaderId = to.id
  if (group.unsynced.has(from.id)) group.unsynced.add(to.id)
  dropMember(shard, group, from, ErrorCode.FENCED_INSTANCE_ID)
  group.add(to)
  renewSession(shard, group, to)
}

function memberFor(id: string, { request, caller }: Join): ClassicMember {
  return {
    id,
    instanceId: request.groupInstanceId,
    clientId: caller.clientId,
    clientHost: caller.clientHost,
    sessionTimeoutMs: request.sessionTimeoutMs,
    rebalanceTimeoutMs: request.rebalanceTimeoutMs,
    protocols: request.protocols,
    assignment: NO_BYTES,
  }
}

function randomJavaUuid(random: Random): string {
  return random
    .bytes(16)
    .toString('hex')
    .replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-a$4-')
}
