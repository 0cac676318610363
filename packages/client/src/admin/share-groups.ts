// A share group has no commits. Its position in a partition is the start offset, below which every record is finished.
import {
  apis,
  comparePartitions,
  ErrorCode,
  groupByTopic,
  higherOffset,
  invalidArgument,
  type Position,
  partitionKey,
  type ShareGroupDescribeResponseDescribedGroup as ShareGroup,
  type TopicPartition,
} from '@tidemark/shared'
import { abortable, type CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { listOffsets } from '../cluster/list-offsets.ts'
import type { Broker } from '../cluster/metadata-cache.ts'
import { onCoordinator } from './on-coordinator.ts'

export interface SharePosition extends Position {
  /** How many offsets from there to the end of the log are unfinished, if the broker can tell. */
  remaining: bigint | null
}

/** Null for a group of another kind, or none. */
export async function describeShareGroupAt(
  { general }: Cluster,
  broker: Broker,
  groupId: string,
  signal: AbortSignal,
): Promise<ShareGroup | null> {
  const versions = await abortable(general.connection(broker).ready(), signal)
  if (versions.find(apis.ShareGroupDescribe) === null) return null
  const request = { groupIds: [groupId] }
  const [group] = (await general.request(broker, apis.ShareGroupDescribe, request, { maxVersion: 1, signal }))
    .groups
  const errorCode = group?.errorCode ?? ErrorCode.UNKNOWN_SERVER_ERROR
  if (errorCode === ErrorCode.GROUP_ID_NOT_FOUND || errorCode === ErrorCode.UNSUPPORTED_VERSION) return null
  if (errorCode !== ErrorCode.NONE) throw brokerError(errorCode, `describe group "${groupId}"`, { groupId })
  return group as ShareGroup
}

export async function isShareGroup(
  cluster: Cluster,
  groupId: string,
  options: CallOptions,
): Promise<boolean> {
  const describe = (broker: Broker, signal: AbortSignal): Promise<ShareGroup | null> =>
    describeShareGroupAt(cluster, broker, groupId, signal)
  return (await onCoordinator(cluster, groupId, `describe group "${groupId}"`, describe, options)) !== null
}

/**
 * A partition is left out until a record of it has been acknowledged. Kafka stores a start offset only with the next
 * acknowledgement, so where nothing remains this gives the end of the log instead.
 */
export async function shareOffsets(
  cluster: Cluster,
  groupId: string,
  { signal }: CallOptions,
): Promise<SharePosition[]> {
  const stored = await storedShareOffsets(cluster, groupId, { signal })
  const done = stored.filter(({ remaining }) => remaining === 0n)
  if (done.length === 0) return stored
  await cluster.reload([...new Set(done.map(({ topic }) => topic))], { signal })
  const queries = done
    .filter((place) => cluster.metadata.leader(place) !== null)
    .map(({ topic, partition }) => ({ topic, partition, at: 'latest' as const }))
  const ends = new Map(
    (await listOffsets(cluster, queries, { signal })).map((end) => [partitionKey(end), end.offset]),
  )
  // Only an end that was read before the count is sure to have been reached.
  return (await storedShareOffsets(cluster, groupId, { signal })).map((position) => {
    const end = position.remaining === 0n ? ends.get(partitionKey(position)) : undefined
    return { ...position, nextOffset: higherOffset(position.nextOffset, end ?? 0n) }
  })
}

export function storedShareOffsets(
  cluster: Cluster,
  groupId: string,
  options: CallOptions,
): Promise<SharePosition[]> {
  const action = `read the offsets of share group "${groupId}"`
  async function attempt(broker: Broker, signal: AbortSignal): Promise<SharePosition[]> {
    const request = { groups: [{ groupId, topics: null }] }
    const [group] = (
      await cluster.general.request(broker, apis.DescribeShareGroupOffsets, request, {
        maxVersion: 1,
        signal,
      })
    ).groups
    if (group?.errorCode === ErrorCode.GROUP_ID_NOT_FOUND) return []
    check(group ?? { errorCode: ErrorCode.UNKNOWN_SERVER_ERROR, errorMessage: null }, action, groupId)
    const positions = (group?.topics ?? []).flatMap(({ topicName: topic, partitions }) =>
      partitions.flatMap((found) => {
        const { partitionIndex: partition, startOffset: nextOffset, lag } = found
        if (found.errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION) return []
        check(found, `${action} on ${topic}-${partition}`, groupId)
        return nextOffset < 0n ? [] : { topic, partition, nextOffset, remaining: lag < 0n ? null : lag }
      }),
    )
    return positions.sort(comparePartitions)
  }
  return onCoordinator(cluster, groupId, action, attempt, options)
}

/** The broker also forgets which records above the new offsets were finished, and how often each was delivered. */
export function setShareOffsets(
  cluster: Cluster,
  groupId: string,
  positions: readonly Position[],
  options: CallOptions,
): Promise<void> {
  const action = `set the offsets of share group "${groupId}"`
  const topics = groupByTopic(positions).map(([topicName, each]) => ({
    topicName,
    partitions: each.map(({ partition, nextOffset }) => ({
      partitionIndex: partition,
      startOffset: nextOffset,
    })),
  }))
  async function attempt(broker: Broker, signal: AbortSignal): Promise<void> {
    const response = await cluster.general.request(
      broker,
      apis.AlterShareGroupOffsets,
      { groupId, topics },
      { maxVersion: 0, signal },
    )
    check(response, action, groupId)
    for (const { topicName, partitions } of response.responses)
      for (const result of partitions)
        check(result, `${action} on ${topicName}-${result.partitionIndex}`, groupId)
  }
  return onCoordinator(cluster, groupId, action, attempt, options)
}

export async function deleteShareOffsets(
  cluster: Cluster,
  groupId: string,
  partitions: readonly TopicPartition[],
  options: CallOptions,
): Promise<void> {
  const action = `delete offsets of share group "${groupId}"`
  const topics = groupByTopic(partitions).map(([topicName, { length }]) => {
    if (length >= (cluster.metadata.topic(topicName)?.partitions.length ?? 0)) return { topicName }
    throw invalidArgument(`Cannot ${action} on only some partitions of "${topicName}": name the whole topic`)
  })
  async function attempt(broker: Broker, signal: AbortSignal): Promise<void> {
    const response = await cluster.general.request(
      broker,
      apis.DeleteShareGroupOffsets,
      { groupId, topics },
      { maxVersion: 0, signal },
    )
    check(response, action, groupId)
    for (const result of response.responses) {
      // This is also Kafka's answer for a topic of which the group has no offsets.
      if (result.errorCode !== ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
        check(result, `${action} on "${result.topicName}"`, groupId)
    }
  }
  await onCoordinator(cluster, groupId, action, attempt, options)
}

function check(
  { errorCode, errorMessage }: { errorCode: number; errorMessage: string | null },
  action: string,
  groupId: string,
): void {
  if (errorCode === ErrorCode.NONE) return
  const hasAdvice = errorCode === ErrorCode.NON_EMPTY_GROUP
  throw brokerError(errorCode, action, { groupId, errorMessage: hasAdvice ? null : errorMessage })
}
