// The rights that producer ids and transactions need.
import { ErrorCode } from '@tidemark/shared'
import { isInternalTopic } from '../../cluster/topic.ts'
import { amend, type Layer, sift } from '../layer.ts'
import { onCluster, type Rights, topicError } from './rights.ts'

export const TRANSACTION_RULES = {
  InitProducerId({ request: { transactionalId }, next }, rights) {
    if (transactionalId !== null) rights.require('write', 'transactional-id', transactionalId)
    else if (!rights.maySome('write', 'topic')) rights.require('idempotent-write', 'cluster')
    return next()
  },
  AddPartitionsToTxn({ cluster, request, context, next }, rights) {
    // From version 4 only brokers send it.
    if (context.version >= 4) {
      return rights.may('cluster-action', 'cluster')
        ? next()
        : { errorCode: ErrorCode.CLUSTER_AUTHORIZATION_FAILED }
    }
    rights.require('write', 'transactional-id', request.v3AndBelowTransactionalId)
    const isDenied = (name: string): boolean => isInternalTopic(name) || !rights.may('write', 'topic', name)
    if (!request.v3AndBelowTopics.some(({ name }) => isDenied(name))) return next()
    const errorOf = (name: string, index: number): number => {
      if (isDenied(name)) return ErrorCode.TOPIC_AUTHORIZATION_FAILED
      return cluster.partition(name, index)
        ? ErrorCode.OPERATION_NOT_ATTEMPTED
        : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
    }
    return {
      resultsByTopicV3AndBelow: request.v3AndBelowTopics.map(({ name, partitions }) => ({
        name,
        resultsByPartition: partitions.map((index) => ({
          partitionIndex: index,
          partitionErrorCode: errorOf(name, index),
        })),
      })),
    }
  },
  AddOffsetsToTxn({ request, next }, rights) {
    rights.require('write', 'transactional-id', request.transactionalId)
    rights.require('read', 'group', request.groupId)
    return next()
  },
  TxnOffsetCommit(passage, rights) {
    rights.require('write', 'transactional-id', passage.request.transactionalId)
    rights.require('read', 'group', passage.request.groupId)
    return sift(passage, ['topics', 'topics'], topicError(passage, rights, 'read'))
  },
  EndTxn({ request, next }, rights) {
    rights.require('write', 'transactional-id', request.transactionalId)
    return next()
  },
  WriteTxnMarkers: onCluster('alter', 'cluster-action'),
  DescribeTransactions: (passage, rights) =>
    amend(
      sift(passage, ['transactionalIds', 'transactionStates'], (id) =>
        rights.error('describe', 'transactional-id', id),
      ),
      (response) => ({
        ...response,
        transactionStates: response.transactionStates?.map((state) => ({
          ...state,
          topics: state.topics?.filter(({ topic = '' }) => rights.may('describe', 'topic', topic)),
        })),
      }),
    ),
  ListTransactions: ({ next }, rights) =>
    amend(next(), (response) => ({
      ...response,
      transactionStates: response.transactionStates?.filter(({ transactionalId = '' }) =>
        rights.may('describe', 'transactional-id', transactionalId),
      ),
    })),
} satisfies Layer<Rights>
