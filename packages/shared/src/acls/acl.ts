// Access control entries by name, and the numbers that stand for them on the wire.
import * as v from 'valibot'
import { nonEmptyText } from '../options/schemas.ts'

/** The kinds of thing that an ACL protects. */
export type AclResourceType = 'topic' | 'group' | 'cluster' | 'transactional-id' | 'delegation-token' | 'user'

/** What an ACL allows or denies. */
export type AclOperation =
  | 'all'
  | 'read'
  | 'write'
  | 'create'
  | 'delete'
  | 'alter'
  | 'describe'
  | 'cluster-action'
  | 'describe-configs'
  | 'alter-configs'
  | 'idempotent-write'
  | 'create-tokens'
  | 'describe-tokens'
  | 'two-phase-commit'

/** Allows or denies one operation to one principal. */
export interface Acl {
  /** Such as `User:ann`, or `User:*` for everyone. */
  principal: string
  operation: AclOperation
  resourceType: AclResourceType
  /** A name, the start of names, or `*` for all. The cluster's name is `kafka-cluster`. */
  resourceName: string
  patternType: 'literal' | 'prefixed'
  permission: 'allow' | 'deny'
  /** The client's IP address, or `*` for any. Kafka 4.4 also takes a range such as `10.0.0.0/8`. */
  host: string
}

/** An ACL to create. By default it is literal, allows, and holds for any host. Only the cluster needs no name. */
export type NewAcl = Pick<Acl, 'principal' | 'operation' | 'resourceType'> & Partial<Acl>

/** Selects ACLs. Every field that is given must be equal. */
export interface AclFilter extends Partial<Omit<Acl, 'patternType'>> {
  /** `'match'` selects every ACL that applies to `resourceName`: literal, prefixed or wildcard. */
  patternType?: Acl['patternType'] | 'match'
}

/** An ACL or a filter in Kafka's numbers. */
export interface WireAcl<Text extends string | null = string> {
  resourceType: number
  resourceName: Text
  patternType: number
  principal: Text
  host: Text
  operation: number
  permissionType: number
}

export const CLUSTER_RESOURCE = 'kafka-cluster'
/** In a filter, the number that any value fits. 0 stands for an unknown value, and the named ones follow from 2. */
export const ACL_ANY = 1

const RESOURCE_TYPES: AclResourceType[] = [
  'topic',
  'group',
  'cluster',
  'transactional-id',
  'delegation-token',
  'user',
]
const OPERATIONS: AclOperation[] = [
  'all',
  'read',
  'write',
  'create',
  'delete',
  'alter',
  'describe',
  'cluster-action',
  'describe-configs',
  'alter-configs',
  'idempotent-write',
  'create-tokens',
  'describe-tokens',
  'two-phase-commit',
]
const PATTERN_TYPES = ['match', 'literal', 'prefixed'] as const
const PERMISSIONS = ['deny', 'allow'] as const

function codeOf(names: readonly string[], name: string | undefined): number {
  return name === undefined ? ACL_ANY : names.indexOf(name) + 2
}

export function aclOperationOf(code: number): AclOperation | undefined {
  return OPERATIONS[code - 2]
}

export function completeAcl(acl: NewAcl): Acl {
  const { principal, operation, resourceType, resourceName = CLUSTER_RESOURCE } = acl
  const { patternType = 'literal', permission = 'allow', host = '*' } = acl
  return { principal, operation, resourceType, resourceName, patternType, permission, host }
}

export function aclToWire(acl: Acl): WireAcl
export function aclToWire(filter: AclFilter): WireAcl<string | null>
export function aclToWire(filter: AclFilter): WireAcl<string | null> {
  return {
    resourceType: codeOf(RESOURCE_TYPES, filter.resourceType),
    resourceName: filter.resourceName ?? null,
    patternType: codeOf(PATTERN_TYPES, filter.patternType),
    principal: filter.principal ?? null,
    host: filter.host ?? null,
    operation: codeOf(OPERATIONS, filter.operation),
    permissionType: codeOf(PERMISSIONS, filter.permission),
  }
}

/** Null if a number is unknown. */
export function aclFilterFromWire(wire: WireAcl<string | null>): AclFilter | null {
  const filter: AclFilter = {
    principal: wire.principal ?? undefined,
    operation: OPERATIONS[wire.operation - 2],
    resourceType: RESOURCE_TYPES[wire.resourceType - 2],
    resourceName: wire.resourceName ?? undefined,
    patternType: PATTERN_TYPES[wire.patternType - 2],
    permission: PERMISSIONS[wire.permissionType - 2],
    host: wire.host ?? undefined,
  }
  const known = aclToWire(filter)
  const numbers = ['resourceType', 'patternType', 'operation', 'permissionType'] as const
  return numbers.every((field) => known[field] === wire[field]) ? filter : null
}

/** Null if a number is unknown, or fits only a filter. */
export function aclFromWire(wire: WireAcl): Acl | null {
  const filter = aclFilterFromWire(wire)
  const whole =
    filter !== null && filter.patternType !== 'match' && !Object.values(filter).includes(undefined)
  return whole ? (filter as Acl) : null
}

export function aclFilterSchema(): v.GenericSchema {
  return v.strictObject({
    principal: v.optional(v.string()),
    operation: v.optional(v.picklist(OPERATIONS)),
    resourceType: v.optional(v.picklist(RESOURCE_TYPES)),
    resourceName: v.optional(v.string()),
    patternType: v.optional(v.picklist(PATTERN_TYPES)),
    permission: v.optional(v.picklist(PERMISSIONS)),
    host: v.optional(v.string()),
  })
}

export function newAclSchema(): v.GenericSchema<NewAcl> {
  const entries = {
    principal: v.pipe(v.string(), v.includes(':', 'must have a type and a name, such as User:ann')),
    operation: v.picklist(OPERATIONS),
    resourceType: v.picklist(RESOURCE_TYPES),
    resourceName: nonEmptyText,
    patternType: v.optional(v.picklist(['literal', 'prefixed'])),
    permission: v.optional(v.picklist(PERMISSIONS)),
    host: v.optional(nonEmptyText),
  }
  const named = v.strictObject(entries)
  const ofCluster = v.strictObject({ ...entries, resourceName: v.optional(v.literal(CLUSTER_RESOURCE)) })
  return v.lazy((input) => ((input as NewAcl | null)?.resourceType === 'cluster' ? ofCluster : named))
}
