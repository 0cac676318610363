// Decides as Kafka's StandardAuthorizer does: a super user may do anything, a denial beats an allowance, and
// what no ACL allows is denied.
import type { Acl, AclOperation, AclResourceType } from '@tidemark/shared'
import { type AclStore, covers } from './acl-store.ts'
import { hostMatches } from './host-pattern.ts'

/** Whoever is allowed one of these may also do the key. A denial implies nothing. */
const IMPLIED_BY: Partial<Record<AclOperation, readonly AclOperation[]>> = {
  describe: ['read', 'write', 'delete', 'alter'],
  'describe-configs': ['alter-configs'],
}

export interface Client {
  readonly principal: string
  readonly host: string
}

export interface AuthorizerSettings {
  /** Principals, separated by semicolons. */
  readonly superUsers: string
  /** Whether a resource that has no ACL at all is open to everyone. */
  readonly allowIfNoAcl: boolean
}

export class Authorizer {
  readonly #acls: AclStore
  readonly #superUsers: ReadonlySet<string>
  readonly #allowIfNoAcl: boolean

  constructor(acls: AclStore, { superUsers, allowIfNoAcl }: AuthorizerSettings) {
    this.#acls = acls
    this.#superUsers = new Set(superUsers.split(';').map((principal) => principal.trim()))
    this.#allowIfNoAcl = allowIfNoAcl
  }

  allows(client: Client, operation: AclOperation, type: AclResourceType, name: string): boolean {
    if (this.#superUsers.has(client.principal)) return true
    const acls = this.#acls.on(type, name)
    if (acls.length === 0) return this.#allowIfNoAcl
    const deciding = acls.filter((acl) => decides(acl, client, operation))
    return deciding.length > 0 && deciding.every(({ permission }) => permission === 'allow')
  }

  /** Whether there could be any resource of this type on which the client may do this. */
  allowsSome(client: Client, operation: AclOperation, type: AclResourceType): boolean {
    // No resource has the empty name, so only a wildcard or the lack of ACLs can allow it.
    if (this.allows(client, operation, type, '')) return true
    const deciding = this.#acls
      .select({ resourceType: type })
      .filter((acl) => decides(acl, client, operation))
    const denials = deciding.filter(({ permission }) => permission === 'deny')
    const cancels = (denial: Acl, allowance: Acl): boolean =>
      covers(denial, allowance.resourceName) &&
      (allowance.patternType === 'literal' ||
        denial.patternType === 'prefixed' ||
        denial.resourceName === '*')
    return deciding.some(
      (acl) => acl.permission === 'allow' && !denials.some((denial) => cancels(denial, acl)),
    )
  }
}

function decides(acl: Acl, { principal, host }: Client, operation: AclOperation): boolean {
  const implies = acl.permission === 'allow' && IMPLIED_BY[operation]?.includes(acl.operation)
  return (
    (acl.principal === principal || acl.principal === 'User:*') &&
    (acl.operation === operation || acl.operation === 'all' || implies === true) &&
    hostMatches(acl.host, host)
  )
}
