import { KafkaError } from '@tidemark/client'
import {
  aclFilterFromWire,
  aclFromWire,
  aclToWire,
  type Acl as EngineAcl,
  type AclFilter as EngineFilter,
  ErrorCode,
  type WireAcl,
} from '@tidemark/shared'
import type { Link } from '../connection/link.ts'
import { checkList, demand } from '../errors/arguments.ts'
import { KafkaJSProtocolError } from '../errors/classes.ts'
import type {
  AclAdmin,
  AclEntry,
  AclFilter,
  DeleteAclFilterResponses,
  DeleteAclResponse,
  DescribeAclResource,
  DescribeAclResponse,
} from './acl-shapes.ts'
import { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } from './constants.ts'

const NUMBERS = [
  ['operation', 'operation type', AclOperationTypes],
  ['resourcePatternType', 'resource pattern type', ResourcePatternTypes],
  ['permissionType', 'permission type', AclPermissionTypes],
  ['resourceType', 'resource type', AclResourceTypes],
] as const
const SUCCESS = { errorCode: 0, errorMessage: null as unknown as undefined }

function toWire(given: AclFilter, namesNeeded: boolean): WireAcl<string | null> {
  for (const field of ['principal', 'host', 'resourceName'] as const) {
    const name = given?.[field]
    demand(
      typeof name === 'string' || (name === undefined && !namesNeeded),
      `Invalid ${field}, it has to be a valid string`,
    )
  }
  for (const [field, what, known] of NUMBERS)
    demand(Object.values<number>(known).includes(given?.[field]), `Invalid ${what} ${given?.[field]}`)
  const { resourceName = null, principal = null, host = null } = given
  return { ...given, resourceName, principal, host, patternType: given.resourcePatternType }
}

/** kafkajs sends what the engine does not, such as UNKNOWN or ANY in a new ACL, and the broker refuses it. */
function refusal(): never {
  const message =
    'An ACL needs a resource name, a host, a principal such as User:ann, and types that are known. ANY and MATCH fit only a filter'
  throw new KafkaJSProtocolError({
    message,
    retriable: false,
    type: 'INVALID_REQUEST',
    code: ErrorCode.INVALID_REQUEST,
  })
}

function toFilter(given: AclFilter): EngineFilter {
  const filter = aclFilterFromWire(toWire(given, false)) ?? refusal()
  // Without a name these select the same, and the engine refuses to delete by an empty filter.
  return filter.resourceName === undefined
    ? { ...filter, patternType: filter.patternType ?? 'match' }
    : filter
}

function toEntry(acl: EngineAcl): AclEntry {
  const { patternType, ...wire } = aclToWire(acl)
  return { ...wire, resourcePatternType: patternType } as AclEntry
}

export function aclAdmin(link: Link): AclAdmin {
  return {
    createAcls: ({ acl }) =>
      link.use(async ({ admin }) => {
        demand(checkList('ACL array', acl).length > 0, 'Empty ACL array')
        const acls = acl.map((entry) => aclFromWire(toWire(entry, true) as WireAcl) ?? refusal())
        await admin.createAcls(acls).catch((error: unknown) => {
          if (error instanceof KafkaError && error.code === 'INVALID_OPTION') refusal()
          throw error
        })
        return true
      }),

    describeAcls: (filter) =>
      link.use(async ({ admin }) => {
        const resources = new Map<string, DescribeAclResource>()
        for (const entry of (await admin.describeAcls(toFilter(filter))).map(toEntry)) {
          const { resourceType, resourceName, resourcePatternType, ...acl } = entry
          const key = `${resourceType} ${resourcePatternType} ${resourceName}`
          const resource = resources.get(key) ?? { resourceType, resourceName, resourcePatternType, acls: [] }
          resources.set(key, resource)
          resource.acls.push(acl)
        }
        return { resources: [...resources.values()] } as DescribeAclResponse
      }),

    deleteAcls: ({ filters }) =>
      link.use(async ({ admin }) => {
        demand(checkList('ACL Filter array', filters).length > 0, 'Empty ACL Filter array')
        const filterResponses: DeleteAclFilterResponses[] = (
          await admin.deleteAcls(filters.map(toFilter))
        ).map((deleted) => ({
          ...SUCCESS,
          matchingAcls: deleted.map((acl) => ({ ...SUCCESS, ...toEntry(acl) })),
        }))
        return { filterResponses } as DeleteAclResponse
      }),
  }
}
