import {
  type AddPartitionsToTxnRequest,
  type AddPartitionsToTxnResponse,
  apis,
  type Draft,
  ErrorCode,
  OFFSETS_TOPIC,
} from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Partition } from '../../cluster/topic.ts'
import { refusedIdentity, type TransactionCoordinator } from '../../transaction/transaction-coordinator.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { mergedTopics } from '../merged-topics.ts'

type Addition = AddPartitionsToTxnRequest['transactions'][number]
type CodeFor = (partition: Partition | undefined) => number

export function transactionHandlers(cluster: ClusterState, transactions: TransactionCoordinator): Handler[] {
  const initProducerId = defineHandler({
    api: apis.InitProducerId,
    versions: [0, 5],
    handle({ transactionalId, transactionTimeoutMs, producerId, producerEpoch }, { nodeId, version }) {
      if ((producerId === -1n) !== (producerEpoch === -1)) return refusedIdentity(ErrorCode.INVALID_REQUEST)
      const claimed = producerId === -1n ? null : { producerId, producerEpoch }
      const result = transactions.initProducer(nodeId, transactionalId, transactionTimeoutMs, claimed)
      return { ...result, errorCode: fencedAs(result.errorCode, version >= 4) }
    },
    errorResponse: (_request, errorCode) => refusedIdentity(errorCode),
  })

  function add(addition: Addition, nodeId: number, version: number): CodeFor {
    const partitions = addition.topics.flatMap((t) =>
      t.partitions.map((index) => cluster.partition(t.name, index)),
    )
    if (!partitions.every((partition) => partition !== undefined)) {
      return (partition) =>
        partition ? ErrorCode.OPERATION_NOT_ATTEMPTED : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
    }
    if (addition.verifyOnly) {
      return (partition) => transactions.verifyPartition(nodeId, addition, partition as Partition)
    }
    const errorCode = fencedAs(transactions.addPartitions(nodeId, addition, partitions), version >= 2)
    return () => errorCode
  }

  function answer(
    request: AddPartitionsToTxnRequest,
    version: number,
    apply: (addition: Addition) => CodeFor,
  ): Draft<AddPartitionsToTxnResponse> {
    const results = additionsOf(request, version).map((addition) => {
      const codeFor = apply(addition)
      const asked = addition.topics.map(({ name, partitions }) => ({
        name,
        partitions: partitions.map((partitionIndex) => ({ partitionIndex })),
      }))
      // Kafka echoes the request only if one code stands for all of it.
      const echoes =
        !addition.verifyOnly &&
        addition.topics.every(({ name, partitions }) =>
          partitions.every((index) => cluster.partition(name, index)),
        )
      const topicResults = (echoes ? asked : mergedTopics(asked)).map(({ name, partitions }) => ({
        name,
        resultsByPartition: partitions.map(({ partitionIndex }) => ({
          partitionIndex,
          partitionErrorCode: codeFor(cluster.partition(name, partitionIndex)),
        })),
      }))
      return { transactionalId: addition.transactionalId, topicResults }
    })
    return version >= 4
      ? { resultsByTransaction: results }
      : { resultsByTopicV3AndBelow: results[0]?.topicResults }
  }

  const addPartitionsToTxn = defineHandler({
    api: apis.AddPartitionsToTxn,
    versions: [0, 5],
    handle: (request, { nodeId, version }) =>
      answer(request, version, (addition) => add(addition, nodeId, version)),
    errorResponse: (request, errorCode, version) => ({
      errorCode,
      ...answer(request, version, () => () => errorCode),
    }),
    subjects: (request) => ({
      topics: [...request.v3AndBelowTopics, ...request.transactions.flatMap((t) => t.topics)].map(
        (t) => t.name,
      ),
    }),
  })

  const addOffsetsToTxn = defineHandler({
    api: apis.AddOffsetsToTxn,
    versions: [0, 4],
    handle(request, { nodeId, version }) {
      cluster.internalTopic(OFFSETS_TOPIC)
      const partition = cluster.coordinatorPartition(OFFSETS_TOPIC, request.groupId) as Partition
      return { errorCode: fencedAs(transactions.addPartitions(nodeId, request, [partition]), version >= 2) }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: ({ groupId }) => ({ groupIds: [groupId] }),
  })

  const endTxn = defineHandler({
    api: apis.EndTxn,
    versions: [0, 5],
    handle(request, { nodeId, version }) {
      const result = transactions.end(nodeId, request, request.committed ? 'commit' : 'abort', version >= 5)
      return { ...result, errorCode: fencedAs(result.errorCode, version >= 2) }
    },
    errorResponse: (_request, errorCode) => refusedIdentity(errorCode),
  })

  return [initProducerId, addPartitionsToTxn, addOffsetsToTxn, endTxn]
}

/** Older versions have no PRODUCER_FENCED. */
function fencedAs(errorCode: number, knowsFenced: boolean): number {
  return errorCode === ErrorCode.PRODUCER_FENCED && !knowsFenced
    ? ErrorCode.INVALID_PRODUCER_EPOCH
    : errorCode
}

function additionsOf(request: AddPartitionsToTxnRequest, version: number): Addition[] {
  if (version >= 4) return request.transactions
  return [
    {
      transactionalId: request.v3AndBelowTransactionalId,
      producerId: request.v3AndBelowProducerId,
      producerEpoch: request.v3AndBelowProducerEpoch,
      topics: request.v3AndBelowTopics,
      verifyOnly: false,
    },
  ]
}
