import { comparePartitions, type Position, partitionKey, type TopicPartition } from '@tidemark/shared'
import { assignedTo, givingUp } from '../coordinator/classic/assignments.ts'
import type { ClassicGroup } from '../coordinator/classic/classic-group.ts'
import { CONSUMER_PROTOCOL, readSubscription } from '../coordinator/classic/embedded-protocol.ts'
import type { ConsumerGroup } from '../coordinator/consumer/consumer-group.ts'
import { toNames } from '../coordinator/consumer/partition-set.ts'
import { assignorOf } from '../coordinator/consumer/target.ts'
import type { GroupCoordinator } from '../coordinator/group-coordinator.ts'
import type { StoredOffset } from '../coordinator/offsets/offset-table.ts'
import type { Shard } from '../coordinator/shard.ts'
import { SHARE_ASSIGNOR } from '../coordinator/share/share-assignor.ts'
import type { ShareGroup } from '../coordinator/share/share-group.ts'
import { isFullyAssigned } from '../coordinator/share/share-heartbeat.ts'
import { startOffsets } from './deliveries.ts'

/** Kafka's names for a group's states. `Assigning` and `Reconciling` belong to the consumer protocol. */
export type MockGroupState =
  'Empty' | 'PreparingRebalance' | 'CompletingRebalance' | 'Assigning' | 'Reconciling' | 'Stable'

/** A member as its coordinator sees it. */
export interface MockGroupMember {
  memberId: string
  instanceId: string | null
  clientId: string
  clientHost: string
  protocol: 'classic' | 'consumer' | 'share'
  /** The group's generation, or in a consumer group or share group the member's own epoch. */
  generation: number
  /** Empty if the group does not consume topics, as with Kafka Connect. */
  topics: string[]
  assignment: TopicPartition[]
  /** What the group's next step depends on from this member, if anything. */
  waitingFor: 'join' | 'sync' | 'revocation' | 'heartbeat' | 'fetch' | null
}

/** A copy of a group's state at one moment. */
export interface MockGroupDescription {
  groupId: string
  protocol: 'classic' | 'consumer' | 'share'
  state: MockGroupState
  /** The generation of a classic group, or the epoch of a consumer group or share group. */
  generation: number
  /** `consumer` for consumers and `share` for share groups; null for a group that has only stored offsets. */
  protocolType: string | null
  assignor: string | null
  /** Only a classic group has one. */
  leaderId: string | null
  /** The coordinator's node id; null while no node can be. */
  coordinator: number | null
  /** Whether the coordinator is in its loading phase. */
  loading: boolean
  members: MockGroupMember[]
  /** The committed offsets, or a share group's start offsets. */
  offsets: Position[]
  /** Offsets in transactions that are still open. */
  pendingOffsets: Position[]
}

type Membership = Pick<MockGroupDescription, 'generation' | 'assignor' | 'leaderId' | 'members'>

export function describeGroup(groups: GroupCoordinator, groupId: string): MockGroupDescription | null {
  const shard = groups.shardOf(groupId)
  const group = shard?.state.group(groupId)
  if (shard === undefined || group === undefined) return null
  const coordinator = shard.partition.leader
  const offsets =
    group.type === 'share'
      ? sorted(startOffsets(groups, shard, group))
      : positionsOf(shard.state.offsets.committed(groupId))
  return {
    groupId,
    protocol: group.type,
    state: group.state,
    protocolType: group.protocolType || null,
    coordinator,
    loading: coordinator !== null && !shard.serving,
    ...(group.type === 'classic'
      ? classicMembership(group)
      : group.type === 'share'
        ? shareMembership(shard, group, offsets)
        : consumerMembership(shard, group)),
    offsets,
    pendingOffsets: positionsOf(shard.state.offsets.pending(groupId)),
  }
}

/** The group in a few lines, for the message of a failed wait. */
export function explainGroup(groupId: string, group: MockGroupDescription | null): string {
  if (group === null) return `Group "${groupId}" does not exist: no client has joined it or committed for it.`
  const { state, protocol, generation, coordinator, members, pendingOffsets } = group
  const where =
    coordinator === null
      ? 'has no coordinator'
      : `is ${group.loading ? 'being loaded' : 'coordinated'} by node ${coordinator}`
  const positions = (list: Position[]): string =>
    list.map((position) => `${partitionKey(position)} at ${position.nextOffset}`).join(', ') || 'none'
  return [
    `Group "${groupId}" is ${state} (${protocol} protocol, generation ${generation}) and ${where}.`,
    `Members: ${members.length}`,
    ...members.map((member) => `  ${explainMember(member)}`),
    `${protocol === 'share' ? 'Start' : 'Committed'} offsets: ${positions(group.offsets)}`,
    ...(pendingOffsets.length === 0 ? [] : [`Offsets in open transactions: ${positions(pendingOffsets)}`]),
  ].join('\n')
}

function explainMember({ memberId, clientId, topics, assignment, waitingFor }: MockGroupMember): string {
  const subscribed = `subscribes to ${topics.join(', ') || 'nothing'}`
  const assigned = `is assigned ${assignment.map(partitionKey).join(', ') || 'nothing'}`
  const waiting = waitingFor === null ? '' : `; the group is waiting for its ${waitingFor}`
  return `${memberId} (client "${clientId}") ${subscribed} and ${assigned}${waiting}`
}

function classicMembership(group: ClassicGroup): Membership {
  const members = Array.from(group.members.values(), (member): MockGroupMember => {
    const metadata = group.protocolType === CONSUMER_PROTOCOL ? member.protocols[0]?.metadata : undefined
    const topics = (metadata && readSubscription(metadata)?.topics) ?? []
    const subscribed = new Set(topics)
    let waitingFor: MockGroupMember['waitingFor'] = null
    if (group.state === 'PreparingRebalance') waitingFor = group.parkedJoins.has(member.id) ? null : 'join'
    else if (group.unsynced.has(member.id)) waitingFor = 'sync'
    // A cooperative member joins again once it has revoked, and only then do these partitions move.
    else if (group.state === 'Stable' && givingUp(group, member).some(({ topic }) => subscribed.has(topic)))
      waitingFor = 'revocation'
    return {
      memberId: member.id,
      instanceId: member.instanceId,
      clientId: member.clientId,
      clientHost: member.clientHost,
      protocol: 'classic',
      generation: group.generation,
      topics,
      assignment: sorted(Array.from(assignedTo(group, member)?.values() ?? [], (each) => ({ ...each }))),
      waitingFor,
    }
  })
  return { generation: group.generation, assignor: group.protocolName, leaderId: group.leaderId, members }
}

function consumerMembership(shard: Shard, group: ConsumerGroup): Membership {
  const members = Array.from(group.members, ([memberId, profile]): MockGroupMember => {
    const { state, epoch, assigned } = group.progressOf(memberId)
    const upToDate = group.isReconciled(memberId) && group.epoch === group.targetEpoch
    return {
      memberId,
      instanceId: profile.instanceId,
      clientId: profile.clientId,
      clientHost: profile.clientHost,
      protocol: profile.classicMemberMetadata === null ? 'consumer' : 'classic',
      generation: epoch,
      topics: [...group.topicsOf(profile)],
      assignment: sorted(toNames(shard.topics, assigned.keys())),
      waitingFor: upToDate ? null : state === 'unrevoked' ? 'revocation' : 'heartbeat',
    }
  })
  return { generation: group.epoch, assignor: assignorOf(group, shard.config), leaderId: null, members }
}

/** A partition's first fetch fixes its start offset, and until then `latest` passes over whatever is appended. */
function shareMembership(shard: Shard, group: ShareGroup, starts: readonly Position[]): Membership {
  const settled = group.epoch === group.targetEpoch && isFullyAssigned(shard, group)
  const started = new Set(starts.map(partitionKey))
  const members = Array.from(group.members, ([memberId, profile]): MockGroupMember => {
    const { epoch, assigned } = group.progressOf(memberId)
    const assignment = sorted(toNames(shard.topics, assigned))
    const fetched = assignment.every((each) => started.has(partitionKey(each)))
    return {
      memberId,
      instanceId: null,
      clientId: profile.clientId,
      clientHost: profile.clientHost,
      protocol: 'share',
      generation: epoch,
      topics: [...profile.subscribedTopicNames],
      assignment,
      waitingFor: !settled || epoch !== group.epoch ? 'heartbeat' : fetched ? null : 'fetch',
    }
  })
  return { generation: group.epoch, assignor: SHARE_ASSIGNOR, leaderId: null, members }
}

function positionsOf(offsets: readonly StoredOffset[]): Position[] {
  return sorted(
    offsets.map(({ topic, partition, offset, leaderEpoch, metadata }) => ({
      topic,
      partition,
      nextOffset: offset,
      ...(leaderEpoch >= 0 && { leaderEpoch }),
      ...(metadata !== '' && { metadata }),
    })),
  )
}

function sorted<T extends TopicPartition>(partitions: T[]): T[] {
  return partitions.sort(comparePartitions)
}
