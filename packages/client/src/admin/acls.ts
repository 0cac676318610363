import {
  type Acl,
  type AclFilter,
  aclFilterSchema,
  aclFromWire,
  aclToWire,
  apis,
  completeAcl,
  type DeleteAclsRequestDeleteAclsFilter,
  ErrorCode,
  invalidArgument,
  KafkaError,
  type NewAcl,
  newAclSchema,
  type WireAcl,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { checkCall } from './arguments.ts'
import { controller } from './controller.ts'

export async function createAcls(
  cluster: Cluster,
  acls: readonly NewAcl[],
  options: CallOptions = {},
): Promise<void> {
  checkCall('createAcls', { acls: [v.array(newAclSchema()), acls] }, options)
  if (acls.length === 0) return
  const wanted = acls.map(completeAcl)
  const creations = wanted
    .map((acl) => aclToWire(acl))
    .map((wire) => ({ ...wire, resourcePatternType: wire.patternType }))
  const attempt = async (signal: AbortSignal): Promise<void> => {
    const broker = await controller(cluster, signal)
    const { results } = await cluster.general.request(
      broker,
      apis.CreateAcls,
      { creations },
      { maxVersion: 3, signal },
    )
    for (const [index, { principal, resourceType, resourceName }] of wanted.entries())
      check(results[index], `create the ACL of ${principal} on ${resourceType} "${resourceName}"`)
  }
  return cluster.retry('create ACLs', attempt, options)
}

export async function describeAcls(
  cluster: Cluster,
  filter: AclFilter = {},
  options: CallOptions = {},
): Promise<Acl[]> {
  checkCall('describeAcls', { filter: [aclFilterSchema(), filter] }, options)
  const attempt = async (signal: AbortSignal): Promise<Acl[]> => {
    const broker = await controller(cluster, signal)
    const response = await cluster.general.request(broker, apis.DescribeAcls, onWire(filter), {
      maxVersion: 3,
      signal,
    })
    check(response, 'describe ACLs')
    return response.resources.flatMap(({ acls, ...resource }) =>
      acls.map((acl) => named({ ...resource, ...acl })),
    )
  }
  return cluster.retry('describe ACLs', attempt, options)
}

export async function deleteAcls(
  cluster: Cluster,
  filters: readonly AclFilter[],
  options: CallOptions = {},
): Promise<Acl[][]> {
  checkCall('deleteAcls', { filters: [v.array(aclFilterSchema()), filters] }, options)
  if (filters.some((filter) => Object.values(filter).every((value) => value === undefined)))
    throw invalidArgument("deleteAcls: a filter is empty. To delete every ACL, give { patternType: 'match' }")
  if (filters.length === 0) return []
  const request = { filters: filters.map(onWire) }
  const attempt = async (signal: AbortSignal): Promise<Acl[][]> => {
    const broker = await controller(cluster, signal)
    const { filterResults } = await cluster.general.request(broker, apis.DeleteAcls, request, {
      maxVersion: 3,
      signal,
    })
    return filters.map((_filter, index) => {
      const result = filterResults[index]
      const matching = result?.matchingAcls ?? []
      for (const outcome of [result, ...matching]) check(outcome, 'delete ACLs')
      return matching.map(named)
    })
  }
  return cluster.retry('delete ACLs', attempt, options)
}

function check(result: { errorCode: number; errorMessage: string | null } | undefined, action: string): void {
  const { errorCode = ErrorCode.UNKNOWN_SERVER_ERROR, errorMessage } = result ?? {}
  if (errorCode !== ErrorCode.NONE) throw brokerError(errorCode, action, { errorMessage })
}

function named(wire: WireAcl): Acl {
  const acl = aclFromWire(wire)
  if (acl !== null) return acl
  throw new KafkaError(
    'UNSUPPORTED_VERSION',
    `The ACL of ${wire.principal} on "${wire.resourceName}" is of a kind that this client does not know. Leave it out with a filter`,
  )
}

function onWire(filter: AclFilter): DeleteAclsRequestDeleteAclsFilter {
  const { resourceType, resourceName, patternType, principal, host, operation, permissionType } =
    aclToWire(filter)
  return {
    resourceTypeFilter: resourceType,
    resourceNameFilter: resourceName,
    patternTypeFilter: patternType,
    principalFilter: principal,
    hostFilter: host,
    operation,
    permissionType,
  }
}
