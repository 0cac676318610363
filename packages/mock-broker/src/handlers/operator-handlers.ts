import type { Access } from '../access/access.ts'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { LogDirs } from '../replicas/log-dirs.ts'
import type { Reassignments } from '../replicas/reassignments.ts'
import type { TransactionCoordinator } from '../transaction/transaction-coordinator.ts'
import { authorized } from './authorization/index.ts'
import type { Handler } from './handler.ts'
import { electLeadersHandler } from './operator/elect-leaders.ts'
import { logDirHandlers } from './operator/log-dirs.ts'
import { describeProducersHandler, writeTxnMarkersHandler } from './operator/producers.ts'
import { reassignmentHandlers } from './operator/reassignments.ts'
import { transactionListingHandlers } from './operator/transaction-listing.ts'
import { updateFeaturesHandler } from './operator/update-features.ts'
import { aclHandlers } from './security/acls.ts'
import { quotaHandlers } from './security/quotas.ts'
import { scramHandlers } from './security/scram-credentials.ts'
import { throttled } from './throttling/throttled.ts'

/** What an operator's requests read and change. */
export interface OperatorServices {
  readonly cluster: ClusterState
  readonly transactions: TransactionCoordinator
  readonly access: Access
  readonly reassignments: Reassignments
  readonly logDirs: LogDirs
}

/** The handlers of what Kafka's tools for operators send. */
export function operatorHandlers(services: OperatorServices): Handler[] {
  const { cluster, transactions, access, reassignments, logDirs } = services
  return [
    ...aclHandlers(access),
    ...quotaHandlers(access.quotas),
    ...scramHandlers(access.scram),
    ...reassignmentHandlers(cluster, reassignments),
    electLeadersHandler(cluster),
    ...logDirHandlers(cluster, logDirs),
    describeProducersHandler(cluster),
    writeTxnMarkersHandler(cluster),
    ...transactionListingHandlers(cluster, transactions),
    updateFeaturesHandler(cluster),
  ]
}

/** Puts the ACLs in front of the quotas, and those in front of the handlers. */
export function guarded({ cluster, access }: OperatorServices, handlers: readonly Handler[]): Handler[] {
  const { authorizer, quotas } = access
  const limited = throttled(cluster, quotas, handlers)
  return authorizer === null ? limited : limited.map((handler) => authorized(cluster, authorizer, handler))
}
