import type { TransactionCoordinator } from '../../transaction/transaction-coordinator.ts'
import type { Handler } from '../handler.ts'
import { shareAcknowledgeHandler } from '../share/share-acknowledge.ts'
import { shareFetchHandler } from '../share/share-fetch.ts'
import { shareGroupDescribeHandler, shareGroupHeartbeatHandler } from '../share/share-membership.ts'
import {
  alterShareGroupOffsetsHandler,
  deleteShareGroupOffsetsHandler,
  describeShareGroupOffsetsHandler,
} from '../share/share-offsets.ts'
import { deleteGroupsHandler, describeGroupsHandler, listGroupsHandler } from './administration.ts'
import {
  heartbeatHandler,
  joinGroupHandler,
  leaveGroupHandler,
  syncGroupHandler,
} from './classic-protocol.ts'
import { consumerGroupDescribeHandler, consumerGroupHeartbeatHandler } from './consumer-protocol.ts'
import type { GroupServices } from './group-services.ts'
import { offsetCommitHandler, txnOffsetCommitHandler } from './offset-commit.ts'
import { offsetDeleteHandler } from './offset-delete.ts'
import { offsetFetchHandler } from './offset-fetch.ts'

/** The handlers of every API of consumer groups and share groups. */
export function groupHandlers(services: GroupServices & { transactions: TransactionCoordinator }): Handler[] {
  return [
    offsetCommitHandler,
    offsetFetchHandler,
    offsetDeleteHandler,
    txnOffsetCommitHandler,
    joinGroupHandler,
    syncGroupHandler,
    heartbeatHandler,
    leaveGroupHandler,
    describeGroupsHandler,
    listGroupsHandler,
    deleteGroupsHandler,
    consumerGroupHeartbeatHandler,
    consumerGroupDescribeHandler,
    shareGroupHeartbeatHandler,
    shareGroupDescribeHandler,
    shareFetchHandler,
    shareAcknowledgeHandler,
    describeShareGroupOffsetsHandler,
    alterShareGroupOffsetsHandler,
    deleteShareGroupOffsetsHandler,
  ].map((handlerFor) => handlerFor(services))
}
