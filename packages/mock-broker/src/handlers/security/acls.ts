import {
  type Acl,
  type AclFilter,
  aclFilterFromWire,
  aclFromWire,
  aclToWire,
  apis,
  type CreateAclsRequestAclCreation,
  type DeleteAclsRequestDeleteAclsFilter,
  ErrorCode,
  KafkaError,
  type WireAcl,
} from '@tidemark/shared'
import type { Access } from '../../access/access.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { invalidRequest, outcomeOf } from '../outcome.ts'

/** Every filter is held against every ACL. */
const MAX_FILTERS = 1000
const DISABLED =
  'The cluster has no authorizer. Start it with the option "acls" or the setting "authorizer.class.name"'

export function aclHandlers({ acls, authorizer }: Access): Handler[] {
  function checkEnabled(): void {
    if (authorizer === null) throw new KafkaError('SECURITY_DISABLED', DISABLED)
  }

  const describeAcls = defineHandler({
    api: apis.DescribeAcls,
    versions: [1, 3],
    handle(request) {
      checkEnabled()
      const resources = new Map<string, WireAcl & { acls: WireAcl[] }>()
      for (const acl of acls.select(filterOf(request)).map((each) => aclToWire(each))) {
        const key = `${acl.resourceType} ${acl.patternType} ${acl.resourceName}`
        const resource = resources.get(key) ?? { ...acl, acls: [] }
        resources.set(key, resource)
        resource.acls.push(acl)
      }
      return { resources: [...resources.values()] }
    },
    errorResponse: (_request, errorCode) => failure(errorCode),
    delivery: (request) => (readFilter(request) === null ? 'disconnect' : 'reply'),
  })

  const createAcls = defineHandler({
    api: apis.CreateAcls,
    versions: [1, 3],
    delivery: ({ creations }) => (creations.some(hasUnknownCode) ? 'disconnect' : 'reply'),
    handle({ creations }) {
      if (creations.some(hasUnknownCode)) throw unknownCode()
      checkEnabled()
      const wanted = creations.flatMap(
        (each) => aclFromWire({ ...each, patternType: each.resourcePatternType }) ?? [],
      )
      if (wanted.length < creations.length)
        throw new KafkaError(
          'UNKNOWN_SERVER_ERROR',
          'An ACL needs a definite resource type, pattern, operation and permission',
        )
      return { results: wanted.map((acl) => outcomeOf(() => void acls.add(acl))) }
    },
    errorResponse: ({ creations }, errorCode) => ({ results: creations.map(() => failure(errorCode)) }),
  })

  const deleteAcls = defineHandler({
    api: apis.DeleteAcls,
    versions: [1, 3],
    checkCost({ filters }) {
      if (filters.length > MAX_FILTERS) throw invalidRequest(`A request takes at most ${MAX_FILTERS} filters`)
    },
    delivery: ({ filters }) => (filters.map(readFilter).includes(null) ? 'disconnect' : 'reply'),
    handle({ filters }) {
      if (filters.map(readFilter).includes(null)) throw unknownCode()
      checkEnabled()
      // All filters are applied first, so an ACL that two of them select is reported by both.
      const selected = new Set<Acl>()
      const filterResults = filters.map((filter) =>
        outcomeOf(() => {
          const found = acls.select(filterOf(filter))
          for (const acl of found) selected.add(acl)
          return { matchingAcls: found.map((acl) => ({ ...aclToWire(acl), errorMessage: null })) }
        }),
      )
      for (const acl of selected) acls.remove(acl)
      return { filterResults }
    },
    errorResponse: ({ filters }, errorCode) => ({ filterResults: filters.map(() => failure(errorCode)) }),
  })

  return [describeAcls, createAcls, deleteAcls]
}

function failure(errorCode: number): { errorCode: number; errorMessage: string | null } {
  return { errorCode, errorMessage: errorCode === ErrorCode.SECURITY_DISABLED ? DISABLED : null }
}

function readFilter(asked: DeleteAclsRequestDeleteAclsFilter): AclFilter | null {
  return aclFilterFromWire({
    resourceType: asked.resourceTypeFilter,
    resourceName: asked.resourceNameFilter,
    patternType: asked.patternTypeFilter,
    principal: asked.principalFilter,
    host: asked.hostFilter,
    operation: asked.operation,
    permissionType: asked.permissionType,
  })
}

function filterOf(asked: DeleteAclsRequestDeleteAclsFilter): AclFilter {
  const filter = readFilter(asked)
  if (filter === null) throw unknownCode()
  return filter
}

function hasUnknownCode(creation: CreateAclsRequestAclCreation): boolean {
  return aclFilterFromWire({ ...creation, patternType: creation.resourcePatternType }) === null
}

/** Kafka cannot read such a request, and closes its connection. */
function unknownCode(): KafkaError {
  return invalidRequest('The request has an unknown resource type, pattern, operation or permission')
}
