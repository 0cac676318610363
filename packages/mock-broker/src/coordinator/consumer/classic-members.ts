// Members that speak the classic protocol in a consumer group. The coordinator plays their leader: a
// member's epoch is its generation, and it is told to rejoin whenever it has a step to take.
import { ErrorCode, randomKafkaUuid, type SyncGroupRequest } from '@tidemark/shared'
import type { MemberClaim, MemberIdentity } from '../caller.ts'
import type { SyncReply } from '../classic/classic-group.ts'
import { CONSUMER_PROTOCOL, readSubscription, sharesProtocol } from '../classic/embedded-protocol.ts'
import { type Join, needsOfferedId } from '../classic/join.ts'
import { checkSyncProtocol } from '../classic/membership.ts'
import { errorCodeOf, Refusal } from '../refusal.ts'
import type { Shard } from '../shard.ts'
import type { ConsumerGroup } from './consumer-group.ts'
import type { Profile } from './consumer-records.ts'
import { canDowngrade, classicAssignment, downgrade } from './downgrade.ts'
import {
  advanceMember,
  BLANK_PROFILE,
  checkEpoch,
  checkRoom,
  demand,
  excuse,
  isDemanded,
  reconcileMember,
  removeMembers,
  renewMemberSession,
  replaceMember,
  storeProfile,
} from './membership.ts'
import { toRefs } from './partition-set.ts'
import type { Progress } from './reconcile.ts'

export function joinConsumerGroup(shard: Shard, group: ConsumerGroup, join: Join): void {
  const { request, caller, reply } = join
  const { groupInstanceId: instanceId, protocols, rebalanceTimeoutMs, sessionTimeoutMs } = request
  checkRoom(shard, group, request.memberId, instanceId)
  const others = [...group.members.values()].flatMap(({ classicMemberMetadata: classic }) =>
    classic === null ? [] : [classic.supportedProtocols],
  )
  const subscription = protocols[0] && readSubscription(protocols[0].metadata)
  if (request.protocolType !== CONSUMER_PROTOCOL || !sharesProtocol(others, protocols) || !subscription)
    throw new Refusal('INCONSISTENT_GROUP_PROTOCOL')

  const memberId = request.memberId || randomKafkaUuid(shard.random)
  if (needsOfferedId(join)) {
    reply({ errorCode: ErrorCode.MEMBER_ID_REQUIRED, memberId })
    return
  }
  const formerId = request.memberId === '' ? group.staticMemberId(instanceId) : undefined
  if (formerId !== undefined) replaceMember(shard, group, formerId, memberId)
  else if (request.memberId !== '' && instanceId !== null) group.identify(request)

  const profile: Profile = {
    ...BLANK_PROFILE,
    instanceId: instanceId ?? group.members.get(memberId)?.instanceId ?? null,
    rackId: subscription.rack,
    clientId: caller.clientId,
    clientHost: caller.clientHost,
    subscribedTopicNames: [...new Set(subscription.topics)].sort(),
    rebalanceTimeoutMs,
    classicMemberMetadata: { sessionTimeoutMs, supportedProtocols: protocols },
  }
  const answer = ({ epoch }: Progress): void =>
    reply({
      memberId,
      generationId: epoch,
      protocolType: CONSUMER_PROTOCOL,
      protocolName: protocols[0]?.name,
    })
  const owned = toRefs(shard.topics, subscription.owned)
  if (formerId !== undefined && canDowngrade(shard, group, memberId)) {
    // The static member that it replaces was the last to speak the consumer protocol.
    const changed = storeProfile(shard, group, memberId, profile)
    answer(changed ? group.progressOf(memberId) : reconcileMember(shard, group, memberId, profile, owned))
    downgrade(shard, group, { rebalance: changed })
  } else {
    answer(advanceMember(shard, group, memberId, profile, owned))
    excuse(shard, group, memberId, 'join')
    demand(shard, group, memberId, 'sync', rebalanceTimeoutMs)
  }
}

export function syncConsumerGroup(
  shard: Shard,
  group: ConsumerGroup,
  request: SyncGroupRequest,
  reply: SyncReply,
): void {
  const { memberId, protocolType, protocolName } = request
  const { supportedProtocols } = identifyClassic(group, request)
  checkSyncProtocol(request, CONSUMER_PROTOCOL, supportedProtocols[0]?.name ?? null)
  const { state, epoch, assigned } = group.progressOf(memberId)
  // A member that is revoking stays behind the target until it has seen this assignment.
  if (epoch < group.targetEpoch && state !== 'unrevoked') {
    demandRejoin(shard, group, request)
    throw new Refusal('REBALANCE_IN_PROGRESS')
  }
  excuse(shard, group, memberId, 'sync')
  renewMemberSession(shard, group, memberId)
  reply({
    protocolType,
    protocolName,
    assignment: classicAssignment(shard, supportedProtocols, assigned.keys()),
  })
}

/** Returns whether the member must join again. */
export function heartbeatConsumerGroup(shard: Shard, group: ConsumerGroup, claim: MemberClaim): boolean {
  const { memberId } = claim
  identifyClassic(group, claim)
  renewMemberSession(shard, group, memberId)
  const { state, epoch } = group.progressOf(memberId)
  const canReceive =
    state === 'unreleased' &&
    ![...group.targetOf(memberId)].some((ref) => group.isHeldByAnother(ref, memberId))
  // With no member whose heartbeat computes the next target, a join must.
  const lacksTarget =
    group.epoch > group.targetEpoch &&
    [...group.members.values()].every((profile) => profile.classicMemberMetadata !== null)
  const mustRejoin = epoch < group.targetEpoch || lacksTarget || state === 'unrevoked' || canReceive
  if (mustRejoin) demandRejoin(shard, group, claim)
  return mustRejoin
}

/** Removes members of either protocol, since operators use LeaveGroup too. Returns a code for each. */
export function leaveConsumerGroup(
  shard: Shard,
  group: ConsumerGroup,
  leavers: readonly MemberIdentity[],
): number[] {
  const leaving = new Set<string>()
  const errorCodes = leavers.map(({ memberId: givenId, groupInstanceId }) =>
    errorCodeOf(() => {
      const memberId = givenId || (group.staticMemberId(groupInstanceId) ?? '')
      group.identify({ memberId, groupInstanceId })
      leaving.add(memberId)
    }),
  )
  if (leaving.size > 0) removeMembers(shard, group, [...leaving])
  return errorCodes
}

function identifyClassic(
  group: ConsumerGroup,
  claim: MemberClaim,
): NonNullable<Profile['classicMemberMetadata']> {
  const classic = group.identify(claim).classicMemberMetadata
  if (classic === null) throw new Refusal('UNKNOWN_MEMBER_ID')
  checkEpoch(group, claim)
  return classic
}

function demandRejoin(shard: Shard, group: ConsumerGroup, member: MemberIdentity): void {
  if (!isDemanded(shard, group, member.memberId, 'join'))
    demand(shard, group, member.memberId, 'join', group.identify(member).rebalanceTimeoutMs)
}
