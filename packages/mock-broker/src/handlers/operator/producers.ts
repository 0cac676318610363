// What a partition knows of its producers, and the marker with which an operator ends a hanging transaction.
import {
  apis,
  type DescribeProducersResponseProducerState,
  type Draft,
  ErrorCode,
  type WriteTxnMarkersRequest,
  type WriteTxnMarkersRequestWritableTxnMarker,
  type WriteTxnMarkersResponse,
} from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Partition } from '../../cluster/topic.ts'
import { missingTopicError } from '../cluster/topic-description.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { checkRepeats } from '../outcome.ts'

type Marker = WriteTxnMarkersRequestWritableTxnMarker

export function describeProducersHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.DescribeProducers,
    versions: [0, 0],
    checkCost: ({ topics }) =>
      checkRepeats(
        topics.flatMap(({ name, partitionIndexes }) => partitionIndexes.map((index) => `${name}-${index}`)),
      ),
    handle: ({ topics }, { nodeId }) => ({
      topics: topics.map(({ name, partitionIndexes }) => ({
        name,
        partitions: partitionIndexes.map((partitionIndex) => {
          const partition = cluster.partition(name, partitionIndex)
          if (partition === undefined) return { partitionIndex, errorCode: missingTopicError(name) }
          if (!partition.replicas.includes(nodeId))
            return { partitionIndex, errorCode: ErrorCode.NOT_LEADER_OR_FOLLOWER }
          return { partitionIndex, activeProducers: producersOf(partition) }
        }),
      })),
    }),
    errorResponse: ({ topics }, errorCode) => ({
      topics: topics.map(({ name, partitionIndexes }) => ({
        name,
        partitions: partitionIndexes.map((partitionIndex) => ({ partitionIndex, errorCode })),
      })),
    }),
    subjects: ({ topics }) => ({ topics: topics.map(({ name }) => name) }),
  })
}

export function writeTxnMarkersHandler(cluster: ClusterState): Handler {
  function write(marker: Marker, partition: Partition | undefined, nodeId: number): number {
    if (!partition?.replicas.includes(nodeId)) return ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
    if (partition.leader !== nodeId) return ErrorCode.NOT_LEADER_OR_FOLLOWER
    const { producerId, producerEpoch, coordinatorEpoch } = marker
    const { producers } = partition.log
    // In version 2 of transactions, the marker that ends one carries the next epoch.
    const bump = marker.transactionVersion >= 2 && producers.isInTransaction(producerId) ? 1 : 0
    if (producerEpoch < (producers.get(producerId)?.epoch ?? -1) + bump)
      return ErrorCode.INVALID_PRODUCER_EPOCH
    if (coordinatorEpoch < (producers.get(producerId)?.coordinatorEpoch ?? -1))
      return ErrorCode.TRANSACTION_COORDINATOR_FENCED
    const outcome = marker.transactionResult ? 'commit' : 'abort'
    cluster.writeMarker(partition, {
      outcome,
      producerId,
      producerEpoch,
      coordinatorEpoch,
      timestampMs: cluster.clock.now(),
    })
    return ErrorCode.NONE
  }

  return defineHandler({
    api: apis.WriteTxnMarkers,
    versions: [1, 2],
    handle: (request, { nodeId }) =>
      answer(request, (marker, topic, index) => write(marker, cluster.partition(topic, index), nodeId)),
    errorResponse: (request, errorCode) => answer(request, () => errorCode),
    subjects: ({ markers }) => ({ topics: markers.flatMap(({ topics }) => topics.map(({ name }) => name)) }),
  })
}

function answer(
  { markers }: WriteTxnMarkersRequest,
  errorOf: (marker: Marker, topic: string, partition: number) => number,
): Draft<WriteTxnMarkersResponse> {
  return {
    markers: markers.map((marker) => ({
      producerId: marker.producerId,
      topics: marker.topics.map(({ name, partitionIndexes }) => ({
        name,
        partitions: partitionIndexes.map((index) => ({
          partitionIndex: index,
          errorCode: errorOf(marker, name, index),
        })),
      })),
    })),
  }
}

function producersOf(partition: Partition): DescribeProducersResponseProducerState[] {
  const { producers, open } = partition.log.producers.toData()
  const firstOffsets = new Map(open.map(({ producerId, firstOffset }) => [producerId, firstOffset]))
  return producers.map(({ producerId, epoch, recent, lastTimestampMs, coordinatorEpoch }) => ({
    producerId,
    producerEpoch: epoch,
    lastSequence: recent.at(-1)?.lastSequence ?? -1,
    lastTimestamp: BigInt(lastTimestampMs),
    coordinatorEpoch,
    currentTxnStartOffset: firstOffsets.get(producerId) ?? -1n,
  }))
}
