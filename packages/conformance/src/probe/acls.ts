import { ACL_ANY, type AclOperation, aclToWire, completeAcl, errorName, type NewAcl } from '@tidemark/shared'
import { equal } from '../run/verdict.ts'
import type { Probe } from './probe.ts'

/** A topic, group or transactional id of one case. */
export type Resource = Required<Pick<NewAcl, 'resourceType' | 'resourceName'>>

/** An ACL for everyone, which therefore holds for the suite's own login. */
export type Rule = [permission: 'allow' | 'deny', operation: AclOperation]

/** Creates ACLs, and waits until every node lists them. */
export async function createAcls(probe: Probe, resource: Resource, rules: Rule[]): Promise<void> {
  const creations = rules
    .map(([permission, operation]) =>
      aclToWire(completeAcl({ ...resource, principal: 'User:*', permission, operation })),
    )
    .map(({ patternType, ...rest }) => ({ ...rest, resourcePatternType: patternType }))
  const { results } = await probe.send(probe.anyNode, 'CreateAcls', { creations })
  equal<string[]>(
    'creating ACLs',
    results.map(({ errorCode }) => errorName(errorCode)),
    rules.map(() => 'NONE'),
  )
  await awaitCount(probe, resource, rules.length)
}

/** Deletes the ACLs of a resource, waits until no node lists them, and gives the error of the deletion. */
export async function deleteAcls(probe: Probe, resource: Resource): Promise<string> {
  const { filterResults } = await probe.send(probe.anyNode, 'DeleteAcls', { filters: [filterFor(resource)] })
  const error = errorName(filterResults[0]?.errorCode ?? -1)
  if (error === 'NONE') await awaitCount(probe, resource, 0)
  return error
}

function filterFor({ resourceType, resourceName }: Resource): object {
  const wire = aclToWire({ resourceType, patternType: 'literal' })
  return {
    resourceTypeFilter: wire.resourceType,
    resourceNameFilter: resourceName,
    patternTypeFilter: wire.patternType,
    principalFilter: null,
    hostFilter: null,
    operation: ACL_ANY,
    permissionType: ACL_ANY,
  }
}

async function awaitCount(probe: Probe, resource: Resource, count: number): Promise<void> {
  for (const nodeId of probe.nodeIds) {
    const listed = async (): Promise<number> =>
      (await probe.send(nodeId, 'DescribeAcls', filterFor(resource), { untraced: true })).resources.flatMap(
        ({ acls }) => acls,
      ).length
    await probe.time.eventually(`the ACLs that node ${nodeId} lists`, listed, count)
  }
}
