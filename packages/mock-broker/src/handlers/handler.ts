import type { Address, Api, Draft } from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'

/** Who sent a request, and to which node. */
export interface RequestContext {
  readonly nodeId: number
  readonly version: number
  /** `''` if the client sent none. */
  readonly clientId: string
  readonly remote: Address
  /** The name of the listener that the request came through, which decides the addresses in the response. */
  readonly listener: string
  /** Who the client has shown itself to be, such as `User:ann` or `User:ANONYMOUS`. */
  readonly principal: string
  /** Whether its listener is exempt from ACLs and quotas. */
  readonly trusted?: boolean
  /** Under an authorizer, for a handler that acts on topics which the request does not name. */
  readonly mayRead?: (topic: string) => boolean
  readonly mayDescribe?: (topic: string) => boolean
  /** Aborts when the connection closes. One signal serves all its requests, so remove listeners when done. */
  readonly closed: AbortSignal
}

/** What a request is about, for matching faults and for the journal. */
export interface RequestSubjects {
  readonly groupIds?: readonly string[]
  readonly topics?: readonly string[]
}

/** Serves one API. */
export interface Handler<Request = unknown, Response = unknown> {
  readonly api: Api<Request, Response>
  /** The lowest and highest versions that are advertised and served. */
  readonly versions: readonly [min: number, max: number]
  /** A `KafkaError` with one of Kafka's codes, thrown or rejected, is answered with `errorResponse`. */
  handle(request: Request, context: RequestContext): Draft<Response> | Promise<Draft<Response>>
  /** The response that fails the whole request with `errorCode`, in every place that this version has for it. */
  errorResponse(request: Request, errorCode: number, version: number, listener?: string): Draft<Response>
  /** Throws a `KafkaError` for a request that is too costly to handle. */
  checkCost?(request: Request): void
  subjects?(request: Request, cluster: ClusterState): RequestSubjects
  /** What to do with the response, for an API that does not always send it. */
  delivery?(request: Request, response: Draft<Response>): 'reply' | 'discard' | 'disconnect'
}

/** Infers a handler's message types from its `api`, and erases them so that handlers fit in one list. */
export function defineHandler<Request, Response>(
  handler: { api: Api<Request, Response> } & NoInfer<Omit<Handler<Request, Response>, 'api'>>,
): Handler {
  return handler as unknown as Handler
}

/** The name of a topic that a request gives by name or, in newer versions, by id. `''` for an unknown id. */
export function topicNameOf(cluster: ClusterState, name: string | null, topicId: string): string {
  return name || (cluster.topicById(topicId)?.name ?? '')
}
