import { type ApiName, apis, optionalInteger } from '@tidemark/shared'
import * as v from 'valibot'

/** A request as the mock saw it arrive. */
export interface MockRequest {
  readonly api: ApiName
  readonly version: number
  readonly node: number
  readonly clientId: string
  /** The client's end of the connection, as `host:port`. */
  readonly clientAddress: string
  /** By the cluster's clock. */
  readonly timestampMs: number
  readonly groupIds: readonly string[]
  readonly topics: readonly string[]
}

/** Selects requests. Every field that is given must fit, so `{}` selects all. */
export interface RequestMatch {
  api?: ApiName | readonly ApiName[]
  node?: number
  clientId?: string
  groupId?: string
  topic?: string
}

const apiName = v.custom<string>(
  (name) => [name].flat().every((one) => typeof one === 'string' && Object.hasOwn(apis, one)),
  `must be one or more of ${Object.keys(apis).join(', ')}`,
)

export const matchEntries: v.ObjectEntries = {
  api: v.optional(apiName),
  node: optionalInteger(0),
  clientId: v.optional(v.string()),
  groupId: v.optional(v.string()),
  topic: v.optional(v.string()),
}

export function matches(
  { api, node, clientId, groupId, topic }: RequestMatch,
  request: MockRequest,
): boolean {
  return (
    (api === undefined || (typeof api === 'string' ? api === request.api : api.includes(request.api))) &&
    (node === undefined || node === request.node) &&
    (clientId === undefined || clientId === request.clientId) &&
    (groupId === undefined || request.groupIds.includes(groupId)) &&
    (topic === undefined || request.topics.includes(topic))
  )
}
