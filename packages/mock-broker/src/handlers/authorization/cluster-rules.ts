// The rights that the APIs for the cluster, its settings and its coordinators need.
import { type AclOperation, ErrorCode } from '@tidemark/shared'
import { amend, type Layer, sift } from '../layer.ts'
import { onCluster, type Rights } from './rights.ts'

/** By the number of a config resource's type. A type that is not here is left to the handler. */
const CONFIG_OWNERS = new Map<number, 'topic' | 'cluster' | 'group'>([
  [2, 'topic'],
  [4, 'cluster'],
  [8, 'cluster'],
  [16, 'cluster'],
  [32, 'group'],
])

function configError(
  rights: Rights,
  operation: AclOperation,
): (resource: { resourceType: number; resourceName: string }) => number {
  return ({ resourceType, resourceName }) => {
    const type = CONFIG_OWNERS.get(resourceType)
    if (type === undefined) return ErrorCode.NONE
    return rights.error(operation, type, type === 'cluster' ? undefined : resourceName)
  }
}

/** The operations on the cluster are told only to a client that may describe it. */
export function clusterOperations(rights: Rights, operations: number | undefined): number | undefined {
  return (operations ?? -1) < 0 || rights.may('describe', 'cluster')
    ? rights.narrow(operations, 'cluster')
    : 0
}

export const CLUSTER_RULES = {
  DescribeCluster: ({ next }, rights) =>
    amend(next(), (response) => ({
      ...response,
      clusterAuthorizedOperations: clusterOperations(rights, response.clusterAuthorizedOperations),
    })),
  FindCoordinator(passage, rights) {
    const { keyType, key } = passage.request
    const errorOf = (name: string): number => {
      if (keyType === 0) return rights.error('describe', 'group', name)
      if (keyType === 1) return rights.error('describe', 'transactional-id', name)
      return keyType === 2 && passage.context.version >= 6
        ? rights.error('cluster-action', 'cluster')
        : ErrorCode.NONE
    }
    if (passage.context.version >= 4) return sift(passage, ['coordinatorKeys', 'coordinators'], errorOf)
    return errorOf(key) === ErrorCode.NONE ? passage.next() : passage.refuse(errorOf(key))
  },
  DescribeConfigs: (passage, rights) =>
    sift(passage, ['resources', 'results'], configError(rights, 'describe-configs')),
  AlterConfigs: (passage, rights) =>
    sift(passage, ['resources', 'responses'], configError(rights, 'alter-configs')),
  IncrementalAlterConfigs: (passage, rights) =>
    sift(passage, ['resources', 'responses'], configError(rights, 'alter-configs')),
  ListConfigResources: onCluster('describe-configs'),
  DescribeAcls: onCluster('describe'),
  CreateAcls: onCluster('alter'),
  DeleteAcls: onCluster('alter'),
  DescribeClientQuotas: onCluster('describe-configs'),
  AlterClientQuotas: onCluster('alter-configs'),
  DescribeUserScramCredentials: onCluster('describe'),
  AlterUserScramCredentials: onCluster('alter'),
  ListPartitionReassignments: onCluster('describe'),
  AlterPartitionReassignments: onCluster('alter'),
  ElectLeaders: onCluster('alter'),
  DescribeLogDirs: onCluster('describe'),
  AlterReplicaLogDirs: onCluster('alter'),
  UpdateFeatures: onCluster('alter'),
} satisfies Layer<Rights>
