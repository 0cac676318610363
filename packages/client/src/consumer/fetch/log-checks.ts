// Questions to a leader about whether a position is still in its log.
import { apis, ErrorCode, groupByTopic, partitionKey, type TopicPartition } from '@tidemark/shared'
import { abortable } from '../../async/signals.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import { listOffsets } from '../../cluster/list-offsets.ts'
import type { Broker } from '../../cluster/metadata-cache.ts'

export interface EpochQuery extends TopicPartition {
  leaderEpoch: number
  currentLeaderEpoch: number
}

export interface EpochEnd {
  errorCode: number
  /** Null if the leader knows nothing of the epoch, or cannot be asked. */
  endOffset: bigint | null
}

/** Where each epoch ends in the leader's log, in the order of `queries`. One attempt. */
export async function epochEnds(
  cluster: Cluster,
  leader: Broker,
  queries: readonly EpochQuery[],
  signal: AbortSignal,
): Promise<EpochEnd[]> {
  const topics = groupByTopic(queries).map(([topic, partitions]) => ({ topic, partitions }))
  const options = { minVersion: 3, maxVersion: 4, signal }
  const versions = await abortable(cluster.general.connection(leader).ready(), signal)
  // Some services that speak Kafka's protocol lack the request. Java's consumer also reads on unchecked.
  if (versions.find(apis.OffsetForLeaderEpoch, options) === null)
    return queries.map(() => ({ errorCode: ErrorCode.NONE, endOffset: null }))
  const response = await cluster.general.request(
    leader,
    apis.OffsetForLeaderEpoch,
    { replicaId: -1, topics },
    options,
  )
  const ends = new Map<string, EpochEnd>()
  for (const { topic, partitions } of response.topics) {
    for (const { partition, errorCode, endOffset } of partitions) {
      ends.set(partitionKey({ topic, partition }), {
        errorCode,
        endOffset: endOffset < 0n ? null : endOffset,
      })
    }
  }
  const unanswered = { errorCode: ErrorCode.LEADER_NOT_AVAILABLE, endOffset: null }
  return queries.map((query) => ends.get(partitionKey(query)) ?? unanswered)
}

export interface LogBounds {
  start: bigint
  end: bigint
}

/** The log's bounds according to whoever leads it now, which may not be the broker that refused a fetch. */
export async function logBounds(
  cluster: Cluster,
  { topic, partition }: TopicPartition,
  signal: AbortSignal,
): Promise<LogBounds> {
  await cluster.refresh([topic], { signal })
  const at = async (point: 'earliest' | 'latest'): Promise<bigint> => {
    const [listed] = await listOffsets(cluster, [{ topic, partition, at: point }], { signal })
    return listed?.offset as bigint
  }
  return { start: await at('earliest'), end: await at('latest') }
}
