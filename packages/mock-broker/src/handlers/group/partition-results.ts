// The requests that change offsets all name topics and partitions, and get one error code for each.
import { ErrorCode, ZERO_UUID } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Partition } from '../../cluster/topic.ts'
import { type RequestSubjects, topicNameOf } from '../handler.ts'

interface RequestedPartition {
  readonly partitionIndex: number
}

export interface RequestedTopic<P extends RequestedPartition = RequestedPartition> {
  readonly name: string
  /** In the versions that name topics by id. */
  readonly topicId?: string
  readonly partitions: readonly P[]
}

export interface TopicResult {
  name: string
  topicId: string | undefined
  partitions: { partitionIndex: number; errorCode: number }[]
}

/**
 * Hands the partitions that exist to `decide`, which returns a code for each. As in Kafka, the unknown
 * ones come first in the result.
 */
export function resultsFor<P extends RequestedPartition>(
  cluster: ClusterState,
  topics: readonly RequestedTopic<P>[],
  decide: (known: (P & { partition: Partition })[]) => readonly number[],
): TopicResult[] {
  const results = new Map<unknown, TopicResult>()
  let merges = true
  const add = (topic: RequestedTopic, partitionIndex: number, errorCode: number): void => {
    const { name, topicId } = topic
    const key = merges ? `${topicId} ${name}` : topic
    const result = results.get(key) ?? { name, topicId, partitions: [] }
    results.set(key, result)
    result.partitions.push({ partitionIndex, errorCode })
  }
  const known: (P & { partition: Partition; requestedIn: RequestedTopic })[] = []
  for (const topic of topics) {
    const name = nameOf(cluster, topic)
    const unknownId = name === '' && (topic.topicId ?? ZERO_UUID) !== ZERO_UUID
    const unknown = unknownId ? ErrorCode.UNKNOWN_TOPIC_ID : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
    for (const requested of topic.partitions) {
      const partition = cluster.partition(name, requested.partitionIndex)
      if (partition === undefined) add(topic, requested.partitionIndex, unknown)
      else known.push({ ...requested, partition, requestedIn: topic })
    }
  }
  // A topic that is listed twice is answered twice, unless there are unknown partitions to merge with.
  merges = results.size > 0
  const errorCodes = decide(known)
  for (const [index, { requestedIn, partitionIndex }] of known.entries())
    add(requestedIn, partitionIndex, errorCodes[index] ?? ErrorCode.NONE)
  return [...results.values()]
}

export function failAll(topics: readonly RequestedTopic[], errorCode: number): TopicResult[] {
  return topics.map(({ name, topicId, partitions }) => ({
    name,
    topicId,
    partitions: partitions.map(({ partitionIndex }) => ({ partitionIndex, errorCode })),
  }))
}

export function groupAndTopics(
  request: { groupId: string; topics: readonly RequestedTopic[] },
  cluster: ClusterState,
): RequestSubjects {
  return { groupIds: [request.groupId], topics: request.topics.map((topic) => nameOf(cluster, topic)) }
}

function nameOf(cluster: ClusterState, { name, topicId = ZERO_UUID }: RequestedTopic): string {
  return topicNameOf(cluster, name, topicId)
}
