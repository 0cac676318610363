import type {
  AclOperationTypes,
  AclPermissionTypes,
  AclResourceTypes,
  ResourcePatternTypes,
} from './constants.ts'

/** Who may, or may not, do what. */
export interface Acl {
  principal: string
  host: string
  operation: AclOperationTypes
  permissionType: AclPermissionTypes
}

/** What an ACL protects. */
export interface AclResource {
  resourceType: AclResourceTypes
  resourceName: string
  resourcePatternType: ResourcePatternTypes
}

export type AclEntry = Acl & AclResource
export type DescribeAclResource = AclResource & { acls: Acl[] }

/** Selects ACLs. A name, principal or host that is left out selects any. */
export type AclFilter = Omit<AclEntry, Names> & Partial<Pick<AclEntry, Names>>
type Names = 'resourceName' | 'principal' | 'host'

/** As in kafkajs, only `resources` is present. */
export interface DescribeAclResponse {
  throttleTime: number
  errorCode: number
  errorMessage?: string
  resources: DescribeAclResource[]
}

export type MatchingAcl = AclEntry & { errorCode: number; errorMessage?: string }

export interface DeleteAclFilterResponses {
  errorCode: number
  errorMessage?: string
  matchingAcls: MatchingAcl[]
}

/** As in kafkajs, only `filterResponses` is present. */
export interface DeleteAclResponse {
  throttleTime: number
  filterResponses: DeleteAclFilterResponses[]
}

/** Access control lists. */
export interface AclAdmin {
  createAcls(request: { acl: AclEntry[] }): Promise<boolean>
  describeAcls(filter: AclFilter): Promise<DescribeAclResponse>
  deleteAcls(request: { filters: AclFilter[] }): Promise<DeleteAclResponse>
}
