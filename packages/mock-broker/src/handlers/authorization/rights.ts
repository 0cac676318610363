import {
  type AclOperation,
  type AclResourceType,
  aclOperationOf,
  CLUSTER_RESOURCE,
  ErrorCode,
  KafkaError,
} from '@tidemark/shared'
import type { Authorizer, Client } from '../../access/authorizer.ts'
import type { RequestContext } from '../handler.ts'
import type { Answer, Passage } from '../layer.ts'

const DENIALS = {
  topic: 'TOPIC_AUTHORIZATION_FAILED',
  group: 'GROUP_AUTHORIZATION_FAILED',
  cluster: 'CLUSTER_AUTHORIZATION_FAILED',
  'transactional-id': 'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
} as const satisfies Partial<Record<AclResourceType, string>>

type Guarded = keyof typeof DENIALS

/** What the sender of one request may do. */
export class Rights {
  readonly #authorizer: Authorizer
  readonly #client: Client

  constructor(authorizer: Authorizer, { principal, remote }: RequestContext) {
    this.#authorizer = authorizer
    this.#client = { principal, host: remote.host.replace(/^::ffff:(?=\d+\.)/, '') }
  }

  may(operation: AclOperation, type: Guarded, name: string = CLUSTER_RESOURCE): boolean {
    return this.#authorizer.allows(this.#client, operation, type, name)
  }

  maySome(operation: AclOperation, type: Guarded): boolean {
    return this.#authorizer.allowsSome(this.#client, operation, type)
  }

  /** NONE, or the code that denies a resource of this type. */
  error(operation: AclOperation, type: Guarded, name?: string): number {
    return this.may(operation, type, name) ? ErrorCode.NONE : ErrorCode[DENIALS[type]]
  }

  /** Fails the whole request unless the client may. */
  require(operation: AclOperation, type: Guarded, name?: string): void {
    if (!this.may(operation, type, name)) throw new KafkaError(DENIALS[type], 'Authorization failed')
  }

  /** Keeps of a field of authorized operations, with a bit for each, those that the client has. */
  narrow(operations: number | undefined, type: Guarded, name?: string): number | undefined {
    if (operations === undefined || operations < 0) return operations
    let kept = 0
    for (let code = 0; operations >> code > 0; code++) {
      const operation = aclOperationOf(code)
      if (operations & (1 << code) && operation && this.may(operation, type, name)) kept |= 1 << code
    }
    return kept
  }
}

type Rule<Fields> = <Request extends Fields, Response>(
  passage: Passage<Request, Response>,
  rights: Rights,
) => Answer<Response>

/** The rule of an API that needs one of these rights on the cluster, and nothing else. */
export function onCluster(...operations: [AclOperation, ...AclOperation[]]): Rule<unknown> {
  return ({ next }, rights) => {
    if (!operations.some((operation) => rights.may(operation, 'cluster')))
      rights.require(operations[0], 'cluster')
    return next()
  }
}

/** The rule of an API that needs one right on its group, and nothing else. */
export function onGroup(operation: AclOperation): Rule<{ groupId: string }> {
  return ({ request, next }, rights) => {
    rights.require(operation, 'group', request.groupId)
    return next()
  }
}

/** The error for a topic that a request gives by name or by id. An id that names no topic is left to the handler. */
export function topicError(
  { cluster }: Pick<Passage<unknown, unknown>, 'cluster'>,
  rights: Rights,
  operation: AclOperation,
): (topic: { name?: string | null; topicId?: string }) => number {
  return ({ name, topicId }) => {
    const known = name || (topicId === undefined ? '' : cluster.topicById(topicId)?.name)
    return known === undefined ? ErrorCode.NONE : rights.error(operation, 'topic', known)
  }
}
