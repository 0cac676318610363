// What ShareFetch and ShareAcknowledge have in common: a session's owner, and acknowledgements.
import { ErrorCode, KafkaError } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Partition } from '../../cluster/topic.ts'
import { Refusal } from '../../coordinator/refusal.ts'
import { type AcknowledgedRange, checkRanges } from '../../share/acknowledgements.ts'
import type { SessionOwner } from '../../share/share-sessions.ts'
import type { GroupServices } from '../group/group-services.ts'
import { type RequestContext, type RequestSubjects, topicNameOf } from '../handler.ts'
import type { LeaderHints } from '../log/leadership.ts'
import { outcomeOf } from '../outcome.ts'

const MAX_MEMBER_ID_LENGTH = 36

export interface ShareRequest {
  readonly groupId: string | null
  readonly memberId: string | null
  readonly isRenewAck: boolean
  readonly topics: readonly {
    readonly topicId: string
    readonly partitions: readonly { partitionIndex: number; acknowledgementBatches: AcknowledgedRange[] }[]
  }[]
}

export interface Place {
  readonly topicId: string
  readonly partitionIndex: number
}

export interface Outcome extends Place {
  readonly errorCode: number
  readonly errorMessage: string | null
}

export function checkShareGroupsOn({ config }: ClusterState): void {
  if (config['share.version'] === 0)
    throw new Refusal('UNSUPPORTED_VERSION', 'Share groups are off, since share.version is 0.')
}

export function checkMemberId(memberId: string | null): string {
  if (memberId && memberId.length <= MAX_MEMBER_ID_LENGTH) return memberId
  throw new Refusal('INVALID_REQUEST', `MemberId must have 1 to ${MAX_MEMBER_ID_LENGTH} characters.`)
}

export function ownerOf(
  cluster: ClusterState,
  request: ShareRequest,
  { nodeId }: RequestContext,
): SessionOwner {
  checkShareGroupsOn(cluster)
  if (request.groupId === null) throw new Refusal('INVALID_REQUEST', 'GroupId must not be null.')
  return { nodeId, groupId: request.groupId, memberId: checkMemberId(request.memberId) }
}

export function placeKey({ topicId, partitionIndex }: Place): string {
  return `${topicId}:${partitionIndex}`
}

/** Each partition that a request names, once. */
export function placesIn({ topics }: ShareRequest): (Place & { ranges: AcknowledgedRange[] })[] {
  const places = topics.flatMap(({ topicId, partitions }) =>
    partitions.map(({ partitionIndex, acknowledgementBatches: ranges }) => ({
      topicId,
      partitionIndex,
      ranges,
    })),
  )
  return [...new Map(places.map((place) => [placeKey(place), place])).values()]
}

export function partitionAt(
  cluster: ClusterState,
  { topicId, partitionIndex }: Place,
  { mayRead }: Pick<RequestContext, 'mayRead'> = {},
): Partition {
  const topic = cluster.topicById(topicId)
  if (topic === undefined) throw new KafkaError('UNKNOWN_TOPIC_ID', `No topic has the id ${topicId}.`)
  if (mayRead?.(topic.name) === false)
    throw new KafkaError('TOPIC_AUTHORIZATION_FAILED', 'Authorization failed')
  return cluster.requirePartition(topic.name, partitionIndex)
}

export function applyAcknowledgements(
  { cluster, groups }: GroupServices,
  owner: SessionOwner,
  request: ShareRequest,
  context: RequestContext,
): Outcome[] {
  let acknowledged = false
  const outcomes = placesIn(request).map(({ ranges, ...place }) => ({
    ...place,
    ...outcomeOf(() => {
      if (cluster.topicById(place.topicId) !== undefined) checkRanges(ranges, request.isRenewAck)
      const partition = partitionAt(cluster, place, context)
      acknowledged ||= ranges.length > 0
      if (ranges.length > 0) groups.shareLeaders.acknowledge(owner, partition, ranges)
      return {}
    }),
  }))
  // Kafka names a partition that had nothing to acknowledge only beside one that had.
  return outcomes.filter(({ errorCode }) => acknowledged || errorCode !== ErrorCode.NONE)
}

/** Kafka names the leader only beside the error that says it has moved. */
export function leaderHint(
  cluster: ClusterState,
  hints: LeaderHints,
  { errorCode, ...place }: Place & { errorCode?: number },
): { leaderId: number; leaderEpoch: number } | undefined {
  const partition = cluster.topicById(place.topicId)?.partitions[place.partitionIndex]
  return partition && errorCode === ErrorCode.NOT_LEADER_OR_FOLLOWER ? hints.hint(partition) : undefined
}

export function byTopicId<T extends Place>(results: Iterable<T>): { topicId: string; partitions: T[] }[] {
  const topics = new Map<string, { topicId: string; partitions: T[] }>()
  for (const result of results) {
    const topic = topics.get(result.topicId) ?? { topicId: result.topicId, partitions: [] }
    topics.set(result.topicId, topic)
    topic.partitions.push(result)
  }
  return [...topics.values()]
}

export function shareSubjects(
  cluster: ClusterState,
  groupId: string | null,
  places: Iterable<Place>,
): RequestSubjects {
  const topics = new Set(Array.from(places, ({ topicId }) => topicNameOf(cluster, null, topicId)))
  return { groupIds: [groupId ?? ''], topics: [...topics] }
}
