import { type Draft, ErrorCode, type FetchRequest, type FetchResponse, NO_BYTES } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Partition } from '../../cluster/topic.ts'
import type { RequestContext } from '../handler.ts'
import type { FetchEntry } from './fetch-sessions.ts'
import { LeaderHints, leadershipError } from './leadership.ts'
import { preferredReplica } from './preferred-replica.ts'

export const READ_COMMITTED = 1

export type PartitionData = Draft<FetchResponse['responses'][number]['partitions'][number]>

export interface PartitionRead {
  readonly entry: FetchEntry
  readonly partition: Partition | undefined
  readonly data: PartitionData
  readonly sizeBytes: number
  /** An error, a diverging epoch or another replica to read from, which is answered without waiting. */
  readonly urgent: boolean
}

/** One pass over the partitions of a fetch, within its byte limits. */
export class FetchRead {
  readonly partitions: PartitionRead[] = []
  readonly hints = new LeaderHints()
  readonly #cluster: ClusterState
  readonly #request: FetchRequest
  readonly #context: RequestContext
  readonly #maxBytes: number
  #sizeBytes = 0
  #urgent = false
  /** A negative limit counts as none left once any partition that exists has been tried. */
  #hasReadLog = false

  constructor(
    cluster: ClusterState,
    request: FetchRequest,
    context: RequestContext,
    entries: Iterable<FetchEntry>,
  ) {
    this.#cluster = cluster
    this.#request = request
    this.#context = context
    this.#maxBytes = Math.min(request.maxBytes, cluster.config['fetch.max.bytes'])
    for (const entry of entries) {
      const read = this.#read(entry)
      this.partitions.push(read)
      this.#sizeBytes += read.sizeBytes
      this.#urgent ||= read.urgent
      this.#hasReadLog ||= wasTried(read)
    }
  }

  /** Whether there is no reason to wait for more. */
  get isEnough(): boolean {
    const minBytes = Math.min(this.#request.minBytes, Math.max(1, this.#maxBytes))
    return this.#urgent || this.partitions.length === 0 || this.#sizeBytes >= minBytes
  }

  #read(entry: FetchEntry): PartitionRead {
    const { version, nodeId } = this.#context
    const { partition: index, currentLeaderEpoch } = entry.wanted
    const topic =
      version >= 13 ? this.#cluster.topicById(entry.topicId) : this.#cluster.topics.get(entry.topic)
    if (topic === undefined && version >= 13) return failed(entry, ErrorCode.UNKNOWN_TOPIC_ID)
    if (this.#context.mayRead?.(topic?.name ?? entry.topic) === false)
      return failed(entry, ErrorCode.TOPIC_AUTHORIZATION_FAILED)
    const partition = topic?.partitions[index]
    if (partition === undefined) return failed(entry, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
    // From version 11 a consumer may read from any replica (KIP-392).
    const errorCode = leadershipError(partition, nodeId, Math.max(-1, currentLeaderEpoch), version >= 11)
    if (errorCode !== ErrorCode.NONE) {
      const read = failed(entry, errorCode)
      const moved = errorCode !== ErrorCode.UNKNOWN_LEADER_EPOCH
      if (moved && version >= 16) read.data.currentLeader = this.hints.hint(partition)
      return read
    }
    return this.#readLog(entry, partition)
  }

  #readLog(entry: FetchEntry, partition: Partition): PartitionRead {
    const { fetchOffset, lastFetchedEpoch, partitionMaxBytes } = entry.wanted
    const { log } = partition
    const data: PartitionData = {
      partitionIndex: partition.partition,
      highWatermark: log.endOffset,
      lastStableOffset: log.lastStableOffset,
      logStartOffset: log.startOffset,
      abortedTransactions: null,
      records: NO_BYTES,
    }
    if (fetchOffset < log.startOffset) return failed(entry, ErrorCode.OFFSET_OUT_OF_RANGE)
    const isLeader = partition.leader === this.#context.nodeId
    const follower =
      isLeader && fetchOffset <= log.endOffset
        ? preferredReplica(this.#cluster, partition, this.#request.rackId)
        : null
    if (follower !== null)
      return {
        entry,
        partition,
        data: { ...data, preferredReadReplica: follower },
        sizeBytes: 0,
        urgent: true,
      }
    if (lastFetchedEpoch >= 0) {
      const epochs = isLeader ? log.epochs : log.epochs.replicated(log.endOffset)
      const end = epochs.endOf(lastFetchedEpoch, log.endOffset)
      if (end.epoch === -1) return failed(entry, ErrorCode.OFFSET_OUT_OF_RANGE)
      if (end.epoch < lastFetchedEpoch || end.endOffset < fetchOffset) {
        data.divergingEpoch = end
        return { entry, partition, data, sizeBytes: 0, urgent: true }
      }
    }
    if (fetchOffset > log.endOffset) return failed(entry, ErrorCode.OFFSET_OUT_OF_RANGE)

    const committedOnly = this.#request.isolationLevel === READ_COMMITTED
    const limitOffset = committedOnly ? log.lastStableOffset : log.endOffset
    const roomBytes = this.#hasReadLog ? Math.max(0, this.#maxBytes - this.#sizeBytes) : this.#maxBytes
    const maxBytes = Math.min(partitionMaxBytes, roomBytes)
    if (maxBytes < 0 && fetchOffset < limitOffset) return failed(entry, ErrorCode.UNKNOWN_SERVER_ERROR)
    const slice = log.read(fetchOffset, limitOffset, maxBytes, this.#sizeBytes === 0)
    const { sizeBytes } = slice
    data.records = slice.chunks
    if (committedOnly && fetchOffset >= limitOffset) data.abortedTransactions = []
    // Where the first batch does not fit, Kafka drops its list too.
    else if (committedOnly && (sizeBytes > 0 || maxBytes === 0))
      data.abortedTransactions = log.abortedIn(fetchOffset, slice)
    return { entry, partition, data, sizeBytes, urgent: false }
  }
}

export function failedPartition(partitionIndex: number, errorCode: number): PartitionData {
  const unread =
    errorCode === ErrorCode.TOPIC_AUTHORIZATION_FAILED ||
    errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION ||
    errorCode === ErrorCode.UNKNOWN_TOPIC_ID
  return {
    partitionIndex,
    errorCode,
    highWatermark: -1n,
    abortedTransactions: unread ? [] : null,
    records: NO_BYTES,
  }
}

/** Whether the read got as far as a partition, which Kafka's list of aborted transactions shows. */
export function wasTried({ partition, data }: PartitionRead): boolean {
  return partition !== undefined || data.abortedTransactions === null
}

function failed(entry: FetchEntry, errorCode: number): PartitionRead {
  const data = failedPartition(entry.wanted.partition, errorCode)
  return { entry, partition: undefined, data, sizeBytes: 0, urgent: true }
}
