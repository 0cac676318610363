import type { ClusterState } from '../cluster/cluster-state.ts'
import type { TransactionCoordinator } from '../transaction/transaction-coordinator.ts'
import { alterConfigsHandler, incrementalAlterConfigsHandler } from './admin/alter-configs.ts'
import { describeConfigsHandler, listConfigResourcesHandler } from './admin/describe-configs.ts'
import { createPartitionsHandler, createTopicsHandler, deleteTopicsHandler } from './admin/topics.ts'
import { describeClusterHandler } from './cluster/describe-cluster.ts'
import { describeTopicPartitionsHandler } from './cluster/describe-topic-partitions.ts'
import { findCoordinatorHandler } from './cluster/find-coordinator.ts'
import { metadataHandler } from './cluster/metadata.ts'
import type { Handler } from './handler.ts'
import { deleteRecordsHandler } from './log/delete-records.ts'
import { fetchHandler } from './log/fetch.ts'
import { listOffsetsHandler } from './log/list-offsets.ts'
import { offsetForLeaderEpochHandler } from './log/offset-for-leader-epoch.ts'
import { produceHandler } from './log/produce.ts'
import { transactionHandlers } from './transaction/transactions.ts'

/** The handlers for records, topics, the cluster and transactions. */
export function coreHandlers(cluster: ClusterState, transactions: TransactionCoordinator): Handler[] {
  return [
    produceHandler(cluster, transactions),
    fetchHandler(cluster),
    listOffsetsHandler(cluster),
    offsetForLeaderEpochHandler(cluster),
    deleteRecordsHandler(cluster),
    metadataHandler(cluster),
    describeClusterHandler(cluster),
    describeTopicPartitionsHandler(cluster),
    findCoordinatorHandler(cluster),
    createTopicsHandler(cluster),
    deleteTopicsHandler(cluster),
    createPartitionsHandler(cluster),
    describeConfigsHandler(cluster),
    listConfigResourcesHandler(cluster),
    alterConfigsHandler(cluster),
    incrementalAlterConfigsHandler(cluster),
    ...transactionHandlers(cluster, transactions),
  ]
}
