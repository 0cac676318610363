import { apis, ErrorCode, errorName, type OffsetCommitRequestPartition } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { type CommittedOffset, commitOffsets } from '../../coordinator/offsets/commit.ts'
import { attempt, Refusal } from '../../coordinator/refusal.ts'
import type { TransactionCoordinator } from '../../transaction/transaction-coordinator.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { callerOf, checkGroupId, type GroupServices } from './group-services.ts'
import {
  failAll,
  groupAndTopics,
  type RequestedTopic,
  resultsFor,
  type TopicResult,
} from './partition-results.ts'

export function offsetCommitHandler({ cluster, groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.OffsetCommit,
    versions: [2, 10],
    handle(request, context) {
      const retentionMs = request.retentionTimeMs === -1n ? undefined : request.retentionTimeMs
      const store = (offsets: CommittedOffset[]): number[] =>
        groups.serve(context.nodeId, request.groupId, (shard) => {
          const commit = { ...request, generationId: request.generationIdOrMemberEpoch, offsets, retentionMs }
          return commitOffsets(shard, commit, callerOf(context), groups.audit)
        })
      const codeOf = ({ code, errorCode }: Refusal): number =>
        code === 'GROUP_ID_NOT_FOUND' && context.version < 9 ? ErrorCode.ILLEGAL_GENERATION : errorCode
      return { topics: commitResults(cluster, request.topics, store, codeOf) }
    },
    errorResponse: ({ topics }, errorCode) => ({ topics: failAll(topics, errorCode) }),
    subjects: groupAndTopics,
  })
}

export function txnOffsetCommitHandler(
  services: GroupServices & { transactions: TransactionCoordinator },
): Handler {
  const { cluster, groups, transactions } = services
  return defineHandler({
    api: apis.TxnOffsetCommit,
    versions: [0, 6],
    handle(request, context) {
      const { groupId, generationIdOrMemberEpoch: generationId } = request
      const { version } = context
      const mode = version >= 5 ? 'enrol' : version === 4 ? 'verify-abortable' : 'verify'
      const store = (offsets: CommittedOffset[]): number[] => {
        checkGroupId(groupId)
        return groups.serve(context.nodeId, groupId, (shard) => {
          const errorCode = transactions.admitWrite(shard.partition, request, mode)
          if (errorCode !== ErrorCode.NONE) throw new Refusal(errorName(errorCode))
          const commit = { ...request, generationId, offsets, transaction: request }
          return commitOffsets(shard, commit, callerOf(context), groups.audit)
        })
      }
      return {
        topics: commitResults(cluster, request.topics, store, (refusal) => txnCodeOf(refusal, version)),
      }
    },
    errorResponse: ({ topics }, errorCode) => ({ topics: failAll(topics, errorCode) }),
    subjects: groupAndTopics,
  })
}

/** The nearest code that a client of this version can handle. */
function txnCodeOf({ code, errorCode }: Refusal, version: number): number {
  if (version < 6 && (code === 'GROUP_ID_NOT_FOUND' || code === 'STALE_MEMBER_EPOCH'))
    return ErrorCode.ILLEGAL_GENERATION
  if (code === 'NOT_ENOUGH_REPLICAS' || (version < 2 && code === 'COORDINATOR_LOAD_IN_PROGRESS'))
    return ErrorCode.COORDINATOR_NOT_AVAILABLE
  return errorCode
}

/** The coordinator is consulted only if some partition exists, and its refusal is repeated on each that does. */
function commitResults(
  cluster: ClusterState,
  topics: readonly RequestedTopic<OffsetCommitRequestPartition>[],
  store: (offsets: CommittedOffset[]) => number[],
  codeOf: (refusal: Refusal) => number,
): TopicResult[] {
  return resultsFor(cluster, topics, (known) => {
    if (known.length === 0) return []
    const offsets = known.map((each) => ({
      partition: each.partition,
      offset: each.committedOffset,
      leaderEpoch: each.committedLeaderEpoch,
      metadata: each.committedMetadata ?? '',
    }))
    return attempt(
      () => store(offsets),
      (refusal) => offsets.map(() => codeOf(refusal)),
    )
  })
}
