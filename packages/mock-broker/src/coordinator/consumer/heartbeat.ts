// ConsumerGroupHeartbeat: the one request with which a member joins, reconciles and leaves.
import {
  type ConsumerGroupHeartbeatRequest,
  type ConsumerGroupHeartbeatResponse,
  type Draft,
  randomKafkaUuid,
} from '@tidemark/shared'
import type { BrokerConfig } from '../../cluster/broker-config.ts'
import type { Caller } from '../caller.ts'
import { Refusal } from '../refusal.ts'
import type { Shard } from '../shard.ts'
import type { ConsumerGroup } from './consumer-group.ts'
import { type Profile, progressRecord } from './consumer-records.ts'
import {
  advanceMember,
  BLANK_PROFILE,
  checkRoom,
  excuse,
  removeMembers,
  replaceMember,
} from './membership.ts'
import { flatten, nest, type PartitionRef, samePartitions } from './partition-set.ts'
import type { Progress } from './reconcile.ts'
import { serverAssignors } from './target.ts'
import { compileTopicPattern } from './topic-pattern.ts'
import { openConsumerGroup } from './upgrade.ts'

const JOIN_EPOCH = 0
const LEAVE_EPOCH = -1
/** A static member that means to come back. Its partitions wait for it until its session ends. */
const AWAY_EPOCH = -2

type Request = ConsumerGroupHeartbeatRequest
type Response = Draft<ConsumerGroupHeartbeatResponse>

/** The checks that any broker makes, whether or not it coordinates the group. */
export function checkHeartbeat(request: Request, version: number, config: BrokerConfig): void {
  const problem = problemWith(request, version)
  if (problem !== null) throw new Refusal('INVALID_REQUEST', problem)
  const { serverAssignor } = request
  if (serverAssignor !== null && !serverAssignors(config).includes(serverAssignor)) {
    const known = serverAssignors(config).join(', ')
    throw new Refusal('UNSUPPORTED_ASSIGNOR', `There is no assignor ${serverAssignor}. Use one of: ${known}.`)
  }
}

export function consumerHeartbeat(shard: Shard, request: Request, caller: Caller): Response {
  if (request.subscribedTopicRegex) compileTopicPattern(request.subscribedTopicRegex)
  const joining = request.memberEpoch === JOIN_EPOCH
  const group = joining ? openConsumerGroup(shard, request.groupId) : shard.state.group(request.groupId)
  if (group?.type !== 'consumer')
    throw new Refusal('GROUP_ID_NOT_FOUND', `There is no consumer group ${request.groupId}.`)
  const memberId = request.memberId || randomKafkaUuid(shard.random)
  const owned = request.topicPartitions && flatten(request.topicPartitions)
  if (joining) {
    admit(shard, group, memberId, request.instanceId)
  } else {
    group.identify({ memberId, groupInstanceId: request.instanceId })
    if (request.memberEpoch < 0) return leave(shard, group, request)
    checkHeartbeatEpoch(group.progressOf(memberId), request.memberEpoch, owned)
  }

  group.mayDescribe = caller.mayDescribe
  const before = group.progressOf(memberId)
  const profile = updatedProfile(group.members.get(memberId) ?? BLANK_PROFILE, request, caller)
  const { epoch, assigned } = advanceMember(shard, group, memberId, profile, owned)
  const tellsAssignment = joining || isFull(request) || !samePartitions(before.assigned, assigned)
  return {
    memberId,
    memberEpoch: epoch,
    heartbeatIntervalMs: shard.groupConfig(group.id)['consumer.heartbeat.interval.ms'],
    assignment: tellsAssignment ? { topicPartitions: nest(assigned.keys()) } : null,
  }
}

function problemWith(request: Request, version: number): string | null {
  const { memberEpoch } = request
  const bringsId = version >= 1 || memberEpoch > 0 || memberEpoch === LEAVE_EPOCH
  if (bringsId && request.memberId.trim() === '') return 'MemberId must not be empty.'
  if (request.groupId.trim() === '') return 'GroupId must not be empty.'
  if (request.instanceId?.trim() === '') return 'InstanceId must not be empty.'
  if (request.rackId?.trim() === '') return 'RackId must not be empty.'
  if (memberEpoch < AWAY_EPOCH) return `MemberEpoch ${memberEpoch} has no meaning.`
  if (memberEpoch === AWAY_EPOCH && request.instanceId === null) return 'MemberEpoch -2 needs an InstanceId.'
  if (memberEpoch !== JOIN_EPOCH) return null
  if (request.rebalanceTimeoutMs === -1) return 'A join needs a RebalanceTimeoutMs.'
  if (request.topicPartitions?.length !== 0) return 'A join needs an empty list of TopicPartitions.'
  return hasSubscription(request) ? null : 'A join needs SubscribedTopicNames or SubscribedTopicRegex.'
}

function hasSubscription(request: Request): boolean {
  return request.subscribedTopicNames !== null || request.subscribedTopicRegex !== null
}

/** A client sends every field again after an error, when it may have missed its assignment. */
function isFull(request: Request): boolean {
  return request.rebalanceTimeoutMs !== -1 && hasSubscription(request) && request.topicPartitions !== null
}

function admit(shard: Shard, group: ConsumerGroup, memberId: string, instanceId: string | null): void {
  checkRoom(shard, group, memberId, instanceId)
  const holderId = group.staticMemberId(instanceId)
  if (holderId === undefined) return
  const holderIsClassic = Boolean(group.members.get(holderId)?.classicMemberMetadata)
  if (!holderIsClassic && group.progressOf(holderId).epoch !== AWAY_EPOCH)
    throw new Refusal('UNRELEASED_INSTANCE_ID', `Member ${holderId} still holds instance id ${instanceId}.`)
  replaceMember(shard, group, holderId, memberId)
}

function checkHeartbeatEpoch(
  progress: Progress,
  epoch: number,
  owned: ReadonlySet<PartitionRef> | null,
): void {
  if (epoch === progress.epoch) return
  // The reply that raised the epoch may have been lost.
  const missedReply =
    epoch < progress.epoch &&
    epoch === progress.previousEpoch &&
    owned !== null &&
    [...owned].every((ref) => progress.assigned.has(ref))
  if (missedReply) return
  throw new Refusal(
    'FENCED_MEMBER_EPOCH',
    `The member's epoch is ${progress.epoch}, not ${epoch}. It must give up its partitions and join again.`,
  )
}

function leave(shard: Shard, group: ConsumerGroup, { memberId, memberEpoch }: Request): Response {
  if (memberEpoch === LEAVE_EPOCH) {
    removeMembers(shard, group, [memberId])
  } else {
    const progress = group.progressOf(memberId)
    // The successor starts at epoch 0, and owns these partitions from then.
    const assigned = new Map(Array.from(progress.assigned.keys(), (ref) => [ref, JOIN_EPOCH]))
    const away = { ...progress, epoch: AWAY_EPOCH, assigned, revoking: new Map() }
    shard.write([progressRecord(group.id, memberId, away)])
    excuse(shard, group, memberId, 'revoke')
  }
  return { memberId, memberEpoch }
}

/** In a request, null and -1 mean "as before". */
function updatedProfile(former: Profile, request: Request, { clientId, clientHost }: Caller): Profile {
  const names = request.subscribedTopicNames
  return {
    instanceId: request.instanceId ?? former.instanceId,
    rackId: request.rackId ?? former.rackId,
    clientId,
    clientHost,
    subscribedTopicNames: names === null ? former.subscribedTopicNames : [...new Set(names)].sort(),
    subscribedTopicRegex: request.subscribedTopicRegex ?? former.subscribedTopicRegex,
    rebalanceTimeoutMs:
      request.rebalanceTimeoutMs === -1 ? former.rebalanceTimeoutMs : request.rebalanceTimeoutMs,
    serverAssignor: request.serverAssignor ?? former.serverAssignor,
    classicMemberMetadata: null,
  }
}
