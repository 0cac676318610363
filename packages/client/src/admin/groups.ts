import {
  apis,
  type DescribeGroupsResponseDescribedGroup as ClassicGroup,
  type ConsumerGroupDescribeResponseDescribedGroup as ConsumerGroup,
  comparePartitions,
  compareText,
  decodeAssignment,
  ErrorCode,
  mapBounded,
  nonEmptyText,
  type ShareGroupDescribeResponseDescribedGroup as ShareGroup,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import { abortable, type CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { Broker } from '../cluster/metadata-cache.ts'
import { checkCall } from './arguments.ts'
import { onCoordinator } from './on-coordinator.ts'
import { describeShareGroupAt } from './share-groups.ts'

/** A group as `listGroups` finds it. */
export interface GroupListing {
  groupId: string
  /** `'classic'`, `'consumer'` (KIP-848), `'share'`, or another kind that the broker knows. */
  protocol: string
  /** `'consumer'` for consumers, empty for a group that only stores offsets, and others such as `'connect'`. */
  protocolType: string
  /** Kafka's name, such as `'Stable'` or `'Empty'`. Null before Kafka 2.6. */
  state: string | null
}

/** One member of a group. */
export interface GroupMemberDescription {
  memberId: string
  instanceId: string | null
  clientId: string
  host: string
  assignment: TopicPartition[]
  /** What a member of a classic group sent and was given, undecoded. */
  raw: { metadata: Buffer; assignment: Buffer } | null
}

/** A group and its members. One that does not exist has the state `'Dead'`. */
export interface GroupDescription extends GroupListing {
  state: string
  assignor: string | null
  /** The coordinator's node id. */
  coordinator: number
  members: GroupMemberDescription[]
}

export async function listGroups(cluster: Cluster, options: CallOptions = {}): Promise<GroupListing[]> {
  checkCall('listGroups', {}, options)
  const action = 'list the groups'
  // Each broker knows only the groups that it coordinates, so all must answer.
  const attempt = async (signal: AbortSignal): Promise<GroupListing[]> => {
    await cluster.refresh([], { signal })
    const asking = cluster.metadata
      .brokers()
      .map((broker) => cluster.general.request(broker, apis.ListGroups, {}, { maxVersion: 5, signal }))
    const groups = new Map<string, GroupListing>()
    for (const response of await Promise.all(asking)) {
      if (response.errorCode !== ErrorCode.NONE) throw brokerError(response.errorCode, action)
      for (const { groupId, groupType, protocolType, groupState } of response.groups)
        groups.set(groupId, {
          groupId,
          protocol: groupType.toLowerCase() || 'classic',
          protocolType,
          state: groupState || null,
        })
    }
    return [...groups.values()].sort((a, b) => compareText(a.groupId, b.groupId))
  }
  return cluster.retry(action, attempt, options)
}

export async function describeGroups(
  cluster: Cluster,
  groupIds: readonly string[],
  options: CallOptions = {},
): Promise<GroupDescription[]> {
  checkCall('describeGroups', { groupIds: [v.array(nonEmptyText), groupIds] }, options)
  return mapBounded(groupIds, options, (groupId, signal) => describeGroup(cluster, groupId, { signal }))
}

export function describeGroup(
  cluster: Cluster,
  groupId: string,
  options: CallOptions,
): Promise<GroupDescription> {
  const action = `describe group "${groupId}"`
  const { general } = cluster
  async function attempt(broker: Broker, signal: AbortSignal): Promise<GroupDescription> {
    // Up to version 5, a group that is not classic reads as dead.
    const [classic] = (
      await general.request(broker, apis.DescribeGroups, { groups: [groupId] }, { maxVersion: 5, signal })
    ).groups
    if (classic?.errorCode !== ErrorCode.NONE)
      throw brokerError(classic?.errorCode ?? -1, action, { groupId })
    const versions = await abortable(general.connection(broker).ready(), signal)
    if (classic.groupState === 'Dead' && versions.find(apis.ConsumerGroupDescribe) !== null) {
      const [group] = (
        await general.request(
          broker,
          apis.ConsumerGroupDescribe,
          { groupIds: [groupId] },
          { maxVersion: 1, signal },
        )
      ).groups
      const errorCode = group?.errorCode ?? -1
      if (group !== undefined && errorCode === ErrorCode.NONE)
        return fromModernGroup(group, 'consumer', broker)
      if (errorCode !== ErrorCode.GROUP_ID_NOT_FOUND && errorCode !== ErrorCode.UNSUPPORTED_VERSION)
        throw brokerError(errorCode, action, { groupId })
    }
    const share =
      classic.groupState === 'Dead' ? await describeShareGroupAt(cluster, broker, groupId, signal) : null
    return share === null ? fromClassicGroup(classic, broker) : fromModernGroup(share, 'share', broker)
  }
  return onCoordinator(cluster, groupId, action, attempt, options)
}

export async function deleteGroups(
  cluster: Cluster,
  groupIds: readonly string[],
  options: CallOptions = {},
): Promise<void> {
  checkCall('deleteGroups', { groupIds: [v.array(nonEmptyText), groupIds] }, options)
  await mapBounded([...new Set(groupIds)], options, (groupId, signal) => {
    const action = `delete group "${groupId}"`
    let unanswered = 0
    async function attempt(broker: Broker, signal: AbortSignal): Promise<void> {
      unanswered++
      const [result] = (
        await cluster.general.request(
          broker,
          apis.DeleteGroups,
          { groupsNames: [groupId] },
          { maxVersion: 2, signal },
        )
      ).results
      const deletedEarlier = --unanswered > 0 && result?.errorCode === ErrorCode.GROUP_ID_NOT_FOUND
      if (result?.errorCode !== ErrorCode.NONE && !deletedEarlier)
        throw brokerError(result?.errorCode ?? -1, action, { groupId })
    }
    return onCoordinator(cluster, groupId, action, attempt, { signal })
  })
}

function fromClassicGroup(group: ClassicGroup, coordinator: Broker): GroupDescription {
  return {
    groupId: group.groupId,
    protocol: 'classic',
    protocolType: group.protocolType,
    state: group.groupState,
    assignor: group.protocolData || null,
    coordinator: coordinator.nodeId,
    members: group.members.map((member) => ({
      memberId: member.memberId,
      instanceId: member.groupInstanceId,
      clientId: member.clientId,
      host: hostOf(member.clientHost),
      assignment: group.protocolType === 'consumer' ? readableAssignment(member.memberAssignment) : [],
      raw: { metadata: member.memberMetadata, assignment: member.memberAssignment },
    })),
  }
}

function fromModernGroup(
  group: ConsumerGroup | ShareGroup,
  protocol: string,
  coordinator: Broker,
): GroupDescription {
  return {
    groupId: group.groupId,
    protocol,
    protocolType: protocol,
    state: group.groupState,
    assignor: group.assignorName || null,
    coordinator: coordinator.nodeId,
    members: group.members.map(({ memberId, clientId, clientHost, assignment, ...rest }) => ({
      memberId,
      instanceId: 'instanceId' in rest ? rest.instanceId : null,
      clientId,
      host: hostOf(clientHost),
      assignment: assignment.topicPartitions
        .flatMap(({ topicName: topic, partitions }) => partitions.map((partition) => ({ topic, partition })))
        .sort(comparePartitions),
      raw: null,
    })),
  }
}

/** The broker does not check these bytes. If they cannot be read, `raw` still has them. */
function readableAssignment(bytes: Buffer): TopicPartition[] {
  try {
    return [...decodeAssignment(bytes).partitions].sort(comparePartitions)
  } catch {
    return []
  }
}

/** Java prints an address with a slash before it. */
function hostOf(clientHost: string): string {
  return clientHost.replace(/^\//, '')
}
