import type { ApiName } from '@tidemark/shared'
import type { Authorizer } from '../../access/authorizer.ts'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Handler, RequestContext } from '../handler.ts'
import { behind, type Layer } from '../layer.ts'
import { CLUSTER_RULES } from './cluster-rules.ts'
import { GROUP_RULES } from './group-rules.ts'
import { RECORD_RULES } from './record-rules.ts'
import { Rights } from './rights.ts'
import { SHARE_RULES } from './share-rules.ts'
import { TOPIC_RULES } from './topic-rules.ts'
import { TRANSACTION_RULES } from './transaction-rules.ts'

/** An API that is added without a rule does not compile. Those of the handshake are open to all. */
const RULES: Required<Omit<Layer<Rights>, Extract<ApiName, 'ApiVersions' | `Sasl${string}`>>> = {
  ...CLUSTER_RULES,
  ...GROUP_RULES,
  ...RECORD_RULES,
  ...SHARE_RULES,
  ...TOPIC_RULES,
  ...TRANSACTION_RULES,
}

/** Makes a handler see only what the ACLs allow its client. */
export function authorized(cluster: ClusterState, authorizer: Authorizer, handler: Handler): Handler {
  const rightsOf = (context: RequestContext): Rights | null =>
    context.trusted ? null : new Rights(authorizer, context)
  return behind(RULES, rightsOf, cluster, handler)
}
