import {
  HttpError,
  type HttpReply,
  type HttpRequest,
  type HttpServer,
  invalidArgument,
  JSON_TYPE,
  KafkaError,
  type KafkaErrorCode,
  serveHttp,
} from '@tidemark/shared'
import type { MockCluster } from '../mock-cluster.ts'
import type { ClusterParts } from '../running-cluster.ts'
import { clusterRoutes } from './cluster-routes.ts'
import { ControlCall, type Route, type Routes } from './control-call.ts'
import { TYPED_JSON, writePlainJson, writeTypedJson } from './control-json.ts'
import { DEFAULT_MAX_BODY_BYTES, type MockControlOptions } from './control-options.ts'
import { faultRoutes } from './fault-routes.ts'
import { groupRoutes } from './group-routes.ts'
import { topicRoutes } from './topic-routes.ts'

/** Any other `KafkaError` is a 400. A wait's time-out is no 408 or 5xx, which HTTP clients retry by themselves. */
const STATUS_OF_CODE: Partial<Record<KafkaErrorCode, number>> = {
  UNKNOWN_TOPIC_OR_PARTITION: 404,
  UNKNOWN_MEMBER_ID: 404,
  TOPIC_ALREADY_EXISTS: 409,
  COORDINATOR_NOT_AVAILABLE: 409,
  LISTEN_FAILED: 409,
  SUSPICIOUS_COMMIT: 409,
  TIMED_OUT: 409,
  CLOSED: 503,
}

interface Endpoint {
  readonly method: string
  readonly segments: readonly string[]
  readonly queryNames: readonly string[]
  readonly route: Route
}

export function controlRoutes(cluster: MockCluster, parts: ClusterParts): Routes {
  return {
    ...clusterRoutes(cluster),
    ...topicRoutes(cluster),
    ...groupRoutes(cluster),
    ...faultRoutes(cluster, parts),
  }
}

/** Serves a cluster's controls as JSON over HTTP. */
export function startControlPort(
  cluster: MockCluster,
  parts: ClusterParts,
  options: MockControlOptions,
): Promise<HttpServer> {
  const endpoints = Object.entries(controlRoutes(cluster, parts)).map(([key, route]): Endpoint => {
    const [method = '', path = '', query] = key.split(/[ ?]/)
    return { method, segments: `/v1${path}`.split('/'), queryNames: query?.split('&') ?? [], route }
  })
  const { allowedHosts = [], maxBodyBytes = DEFAULT_MAX_BODY_BYTES } = options
  const { nodes, logger } = parts.cluster
  const hosts = [
    ...allowedHosts,
    ...nodes.flatMap(({ advertised }) => [...advertised.values()].map(({ host }) => host)),
  ]
  return serveHttp(
    { ...options, name: 'the control port', allowedHosts: hosts, maxBodyBytes, logger },
    (request) => answer(endpoints, request),
  )
}

async function answer(endpoints: readonly Endpoint[], request: HttpRequest): Promise<HttpReply> {
  const typed = request.headers.accept === TYPED_JSON
  const json = (value: unknown, status = 200): HttpReply => ({
    status,
    type: typed ? TYPED_JSON : JSON_TYPE,
    body: `${typed ? writeTypedJson(value) : writePlainJson(value)}\n`,
  })
  try {
    const endpoint = findEndpoint(endpoints, request)
    const call = new ControlCall(request, parametersOf(endpoint, request), await request.body())
    const result = await endpoint.route(call)
    if (result === undefined) return { status: 204 }
    return Buffer.isBuffer(result) ? { type: 'application/octet-stream', body: result } : json(result)
  } catch (error) {
    if (!(error instanceof KafkaError)) throw error
    const { code, message, groupId, topic, partition, offset } = error
    return json({ error: { code, message, groupId, topic, partition, offset } }, STATUS_OF_CODE[code] ?? 400)
  }
}

function findEndpoint(endpoints: readonly Endpoint[], { method, path }: HttpRequest): Endpoint {
  const given = path.split('/')
  const here = endpoints.filter(
    ({ segments }) =>
      segments.length === given.length &&
      segments.every((name, at) => name.startsWith(':') || name === given[at]),
  )
  const endpoint = here.find((candidate) => candidate.method === method)
  if (endpoint !== undefined) return endpoint
  const allow = here.map((candidate) => candidate.method).join(', ')
  if (allow !== '')
    throw new HttpError(405, 'INVALID_REQUEST', `This route takes ${allow}, not ${method}`, { allow })
  throw new HttpError(404, 'INVALID_REQUEST', 'The control port has no such route. Try GET /v1/cluster')
}

function parametersOf({ segments, queryNames }: Endpoint, { path, query }: HttpRequest): Map<string, string> {
  const parameters = new Map<string, string>()
  for (const [name, value] of query) {
    if (!queryNames.includes(name)) {
      const known = queryNames.join(', ') || 'none'
      throw invalidArgument(`The query parameter "${name}" is not known. This route takes: ${known}`)
    }
    if (parameters.has(name)) throw invalidArgument(`The query parameter "${name}" is given twice`)
    parameters.set(name, value)
  }
  for (const [at, text] of path.split('/').entries()) {
    const name = segments[at] ?? ''
    try {
      if (name.startsWith(':')) parameters.set(name.slice(1), decodeURIComponent(text))
    } catch {
      throw invalidArgument(`The ${name.slice(1)} in the URL is not percent-encoded UTF-8`)
    }
  }
  return parameters
}
