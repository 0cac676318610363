import { type CoordinatorRecordDraft, ErrorCode } from '@tidemark/shared'
import { type ClassicGroup, type ClassicMember, classicGroupRecord } from '../classic/classic-group.ts'
import { CONSUMER_PROTOCOL, readAssignment, readSubscription } from '../classic/embedded-protocol.ts'
import { failParkedRequests } from '../classic/rebalance.ts'
import { Refusal } from '../refusal.ts'
import type { Shard } from '../shard.ts'
import { notConsumerGroup } from '../share/share-group.ts'
import { type ConsumerGroup, FIRST_EPOCH } from './consumer-group.ts'
import {
  epochRecord,
  profileRecord,
  progressRecord,
  targetEpochRecord,
  targetRecord,
} from './consumer-records.ts'
import { BLANK_PROFILE, startMemberTimers } from './membership.ts'
import { toRefs } from './partition-set.ts'
import { hashTopics } from './target.ts'

/** The consumer group for a joining member: the one that exists, a new one, or a classic one converted. */
export function openConsumerGroup(shard: Shard, groupId: string): ConsumerGroup {
  const former = shard.state.group(groupId)
  if (former?.type === 'consumer') return former
  if (former?.type === 'share') throw notConsumerGroup(former)
  const records =
    former === undefined || former.isEmpty ? [epochRecord(groupId, FIRST_EPOCH, 0n)] : convert(shard, former)
  shard.write(former === undefined ? records : [classicGroupRecord(groupId, null), ...records])
  if (former !== undefined) failParkedRequests(former, ErrorCode.REBALANCE_IN_PROGRESS)
  shard.timers.cancelGroup(groupId)
  const group = shard.state.group(groupId) as ConsumerGroup
  startMemberTimers(shard, group)
  return group
}

/** The generation becomes the epoch, so the classic members notice nothing but a rebalance. */
function convert(shard: Shard, group: ClassicGroup): CoordinatorRecordDraft[] {
  const policy = shard.config['group.consumer.migration.policy']
  if (policy !== 'bidirectional' && policy !== 'upgrade')
    throw cannotConvert(group, `group.consumer.migration.policy is ${policy}`)
  if (group.protocolType !== CONSUMER_PROTOCOL)
    throw cannotConvert(group, `its protocol type is ${group.protocolType}`)
  if (group.members.size > shard.config['group.consumer.max.size'])
    throw cannotConvert(group, 'it has more members than group.consumer.max.size')
  return [
    epochRecord(group.id, group.generation, hashTopics(shard, group.subscribedTopics ?? [])),
    targetEpochRecord(group.id, group.generation, 0),
    ...[...group.members.values()].flatMap((member) => convertMember(shard, group, member)),
  ]
}

function convertMember(shard: Shard, group: ClassicGroup, member: ClassicMember): CoordinatorRecordDraft[] {
  // Before the first join phase ends the group has no protocol, and any of the member's will do.
  const protocol = member.protocols.find(({ name }) => name === group.protocolName) ?? member.protocols[0]
  const subscription = protocol && readSubscription(protocol.metadata)
  const assignment = readAssignment(member.assignment)
  if (!subscription || !assignment)
    throw cannotConvert(group, `member ${member.id} has a malformed subscription or assignment`)
  if (assignment.userData?.length) throw cannotConvert(group, 'its assignor sends user data to the members')

  const target = toRefs(shard.topics, assignment.partitions)
  const epoch = group.generation
  return [
    profileRecord(group.id, member.id, {
      ...BLANK_PROFILE,
      instanceId: member.instanceId,
      rackId: subscription.rack,
      clientId: member.clientId,
      clientHost: member.clientHost,
      subscribedTopicNames: [...new Set(subscription.topics)].sort(),
      rebalanceTimeoutMs: member.rebalanceTimeoutMs,
      classicMemberMetadata: {
        sessionTimeoutMs: member.sessionTimeoutMs,
        supportedProtocols: [...member.protocols],
      },
    }),
    targetRecord(group.id, member.id, target),
    progressRecord(group.id, member.id, {
      state: 'stable',
      epoch,
      previousEpoch: epoch,
      assigned: new Map(Array.from(target, (ref) => [ref, epoch])),
      revoking: new Map(),
    }),
  ]
}

function cannotConvert(group: ClassicGroup, reason: string): Refusal {
  return new Refusal(
    'GROUP_ID_NOT_FOUND',
    `Classic group ${group.id} cannot become a consumer group: ${reason}.`,
  )
}
