import { apis, ErrorCode } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { endpointOf } from '../../cluster/node.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { ALL_CLUSTER_OPERATIONS } from './topic-description.ts'

const BROKER_ENDPOINT = 1
const CONTROLLER_ENDPOINT = 2

export function describeClusterHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.DescribeCluster,
    versions: [0, 2],
    handle({ endpointType, includeFencedBrokers, includeClusterAuthorizedOperations }, { listener }) {
      if (endpointType !== BROKER_ENDPOINT) {
        const known = endpointType === CONTROLLER_ENDPOINT
        return {
          errorCode: known ? ErrorCode.MISMATCHED_ENDPOINT_TYPE : ErrorCode.UNSUPPORTED_ENDPOINT_TYPE,
          errorMessage: 'This endpoint is a broker',
        }
      }
      return {
        clusterId: cluster.clusterId,
        controllerId: cluster.runningNodes()[0]?.id,
        brokers: cluster.nodes
          .filter((node) => node.running || includeFencedBrokers)
          .map((node) => ({ brokerId: node.id, ...endpointOf(node, listener), isFenced: !node.running })),
        clusterAuthorizedOperations: includeClusterAuthorizedOperations ? ALL_CLUSTER_OPERATIONS : undefined,
      }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
  })
}
