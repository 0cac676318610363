import {
  apis,
  type DescribeTransactionsResponseTransactionState,
  type Draft,
  ErrorCode,
} from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { TRANSACTIONS_TOPIC } from '../../cluster/topic.ts'
import { compileTopicPattern } from '../../coordinator/consumer/topic-pattern.ts'
import type { TransactionCoordinator } from '../../transaction/transaction-coordinator.ts'
import type { TransactionState } from '../../transaction/transaction-state.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { checkRepeats } from '../outcome.ts'

const KNOWN_STATES = [
  'Empty',
  'Ongoing',
  'PrepareCommit',
  'PrepareAbort',
  'CompleteCommit',
  'CompleteAbort',
  'Dead',
  'PrepareEpochFence',
]

export function transactionListingHandlers(
  cluster: ClusterState,
  transactions: TransactionCoordinator,
): Handler[] {
  const coordinatorOf = (id: string): number | null | undefined =>
    cluster.coordinatorPartition(TRANSACTIONS_TOPIC, id)?.leader

  function describe(state: TransactionState): Draft<DescribeTransactionsResponseTransactionState> {
    return {
      transactionalId: state.transactionalId,
      transactionState: state.phase,
      transactionTimeoutMs: state.timeoutMs,
      transactionStartTimeMs: BigInt(state.phase === 'Empty' ? -1 : state.startedAtMs),
      producerId: state.producerId,
      producerEpoch: state.producerEpoch,
      topics: [...state.partitions].flatMap(([topicId, indexes]) => {
        const topic = cluster.topicById(topicId)?.name
        return topic === undefined ? [] : [{ topic, partitions: [...indexes] }]
      }),
    }
  }

  const describeTransactions = defineHandler({
    api: apis.DescribeTransactions,
    versions: [0, 0],
    checkCost: ({ transactionalIds }) => checkRepeats(transactionalIds),
    handle({ transactionalIds }, { nodeId }) {
      const states = new Map(
        transactions.toData().transactions.map((state) => [state.transactionalId, state]),
      )
      return {
        transactionStates: transactionalIds.map((transactionalId) => {
          if (transactionalId === '') return { transactionalId, errorCode: ErrorCode.INVALID_REQUEST }
          if (coordinatorOf(transactionalId) !== nodeId)
            return { transactionalId, errorCode: ErrorCode.NOT_COORDINATOR }
          const state = states.get(transactionalId)
          return state
            ? describe(state)
            : { transactionalId, errorCode: ErrorCode.TRANSACTIONAL_ID_NOT_FOUND }
        }),
      }
    },
    errorResponse: ({ transactionalIds }, errorCode) => ({
      transactionStates: transactionalIds.map((transactionalId) => ({ transactionalId, errorCode })),
    }),
  })

  const listTransactions = defineHandler({
    api: apis.ListTransactions,
    versions: [0, 2],
    handle({ stateFilters, producerIdFilters, durationFilter, transactionalIdPattern }, { nodeId }) {
      const [phases, producerIds] = [new Set(stateFilters), new Set(producerIdFilters)]
      const fitsPattern = transactionalIdPattern
        ? compileTopicPattern(transactionalIdPattern)
        : (): boolean => true
      const nowMs = cluster.clock.now()
      const listed = transactions
        .toData()
        .transactions.filter(
          ({ transactionalId, phase, producerId, startedAtMs }) =>
            coordinatorOf(transactionalId) === nodeId &&
            (phases.size === 0 || phases.has(phase)) &&
            (producerIds.size === 0 || producerIds.has(producerId)) &&
            (durationFilter < 0n || nowMs - startedAtMs > durationFilter) &&
            fitsPattern(transactionalId),
        )
      return {
        unknownStateFilters: [...phases].filter((phase) => !KNOWN_STATES.includes(phase)),
        transactionStates: listed.map(({ transactionalId, producerId, phase }) => ({
          transactionalId,
          producerId,
          transactionState: phase,
        })),
      }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
  })

  return [describeTransactions, listTransactions]
}
