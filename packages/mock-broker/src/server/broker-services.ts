import type { Access } from '../access/access.ts'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { Faults } from '../faults/faults.ts'
import type { Journal } from '../faults/journal.ts'
import type { Handler } from '../handlers/handler.ts'

/** What all connections of a cluster share. */
export interface BrokerServices {
  readonly cluster: ClusterState
  readonly access: Access
  /** By API key. */
  readonly handlers: ReadonlyMap<number, Handler>
  readonly faults: Faults
  readonly journal: Journal
}
