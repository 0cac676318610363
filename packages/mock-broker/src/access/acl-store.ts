import {
  type Acl,
  type AclFilter,
  type AclResourceType,
  CLUSTER_RESOURCE,
  KafkaError,
} from '@tidemark/shared'
import { hostProblem } from './host-pattern.ts'

export const MAX_ACLS = 100_000
const FIELDS = [
  'resourceType',
  'patternType',
  'resourceName',
  'principal',
  'host',
  'operation',
  'permission',
] as const

/** A cluster's ACLs, in the order they were created. */
export class AclStore {
  readonly #all = new Map<string, Acl>()
  /** Built when it is first needed after a change. */
  #index: { byPattern: Map<string, Acl[]>; prefixLengths: Set<number> } | null = null

  add(acl: Acl): void {
    const problem = problemOf(acl)
    if (problem !== null) throw new KafkaError('INVALID_REQUEST', `The ACL is not valid: ${problem}`)
    const key = keyOf(acl)
    if (this.#all.size >= MAX_ACLS && !this.#all.has(key))
      throw new KafkaError('POLICY_VIOLATION', `The mock broker holds at most ${MAX_ACLS} ACLs`)
    this.#all.set(key, acl)
    this.#index = null
  }

  remove(acl: Acl): void {
    this.#all.delete(keyOf(acl))
    this.#index = null
  }

  select(filter: AclFilter = {}): Acl[] {
    return [...this.#all.values()].filter((acl) => fits(acl, filter))
  }

  /** The ACLs of every principal that bear on one resource. */
  on(type: AclResourceType, name: string): Acl[] {
    this.#index ??= indexOf(this.#all.values())
    const { byPattern, prefixLengths } = this.#index
    const patterns = [`${type} literal ${name}`, `${type} literal *`]
    for (const length of prefixLengths)
      if (length <= name.length) patterns.push(`${type} prefixed ${name.slice(0, length)}`)
    return patterns.flatMap((pattern) => byPattern.get(pattern) ?? [])
  }
}

/** Whether an ACL's pattern takes in the resource of that name. */
export function covers({ patternType, resourceName }: Acl, name: string): boolean {
  return patternType === 'prefixed'
    ? name.startsWith(resourceName)
    : resourceName === name || resourceName === '*'
}

function keyOf(acl: Acl): string {
  return JSON.stringify(FIELDS.map((field) => acl[field]))
}

function indexOf(acls: Iterable<Acl>): { byPattern: Map<string, Acl[]>; prefixLengths: Set<number> } {
  const byPattern = new Map<string, Acl[]>()
  const prefixLengths = new Set<number>()
  for (const acl of acls) {
    const pattern = `${acl.resourceType} ${acl.patternType} ${acl.resourceName}`
    const known = byPattern.get(pattern)
    if (known === undefined) byPattern.set(pattern, [acl])
    else known.push(acl)
    if (acl.patternType === 'prefixed') prefixLengths.add(acl.resourceName.length)
  }
  return { byPattern, prefixLengths }
}

function fits(acl: Acl, filter: AclFilter): boolean {
  return FIELDS.every((field) => {
    const wanted = filter[field]
    if (wanted === undefined) return true
    if (filter.patternType !== 'match') return wanted === acl[field]
    return field === 'resourceName' ? covers(acl, wanted) : field === 'patternType' || wanted === acl[field]
  })
}

function problemOf({ resourceType, resourceName, principal, host }: Acl): string | null {
  if (resourceName === '') return 'its resource has no name'
  if (resourceType === 'cluster' && resourceName !== CLUSTER_RESOURCE)
    return `the only name of the cluster is ${CLUSTER_RESOURCE}`
  if (!principal.includes(':')) return 'its principal needs a type and a name, such as User:ann'
  return hostProblem(host)
}
