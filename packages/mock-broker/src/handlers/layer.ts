// What the layers in front of the handlers have in common: each sees a request first, and decides how much of it goes on.
import { type ApiName, type Draft, ErrorCode, type RequestOf, type ResponseOf } from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { Handler, RequestContext } from './handler.ts'

export type Answer<Response> = Draft<Response> | Promise<Draft<Response>>

/** A request on its way to its handler. */
export interface Passage<Request, Response> {
  readonly cluster: ClusterState
  readonly request: Request
  readonly context: RequestContext
  /** Hands on the request, with these fields replaced. */
  next(changes?: Partial<Request>, context?: RequestContext): Answer<Response>
  /** The response that fails the request, with these fields replaced. */
  refuse(errorCode: number, changes?: Partial<Request>): Draft<Response>
}

/** A function for each API that a layer acts on. `Tools` is what the layer gives its functions. */
export type Layer<Tools> = {
  [Name in ApiName]?: (
    passage: Passage<RequestOf<Name>, ResponseOf<Name>>,
    tools: Tools,
  ) => Answer<ResponseOf<Name>>
}

/** Puts a layer in front of a handler. A request for which `toolsFor` gives null goes straight through. */
export function behind<Tools>(
  layer: Layer<Tools>,
  toolsFor: (context: RequestContext) => Tools | null,
  cluster: ClusterState,
  handler: Handler,
): Handler {
  const act = layer[handler.api.name as ApiName] as
    | ((passage: Passage<unknown, unknown>, tools: Tools) => Answer<unknown>)
    | undefined
  if (act === undefined) return handler
  return {
    ...handler,
    handle(request, context) {
      const tools = toolsFor(context)
      if (tools === null) return handler.handle(request, context)
      const changed = (changes?: object): unknown => ({ ...(request as object), ...changes })
      const passage: Passage<unknown, unknown> = {
        cluster,
        request,
        context,
        next: (changes, own = context) => handler.handle(changed(changes), own),
        refuse: (errorCode, changes) =>
          handler.errorResponse(changed(changes), errorCode, context.version, context.listener),
      }
      return act(passage, tools)
    },
  }
}

/** Changes a response, at once if it is ready. */
export function amend<T>(answer: T | Promise<T>, change: (response: T) => T): T | Promise<T> {
  return answer instanceof Promise ? answer.then(change) : change(answer)
}

type ItemOf<List> = List extends readonly (infer Item)[] ? Item : never

/**
 * Hands on the items of the request's list `asked` for which `errorOf` gives NONE, and adds a refusal of each
 * of the others to the response's list `answered`. `refusal` is for an API whose error response has no items.
 */
export function sift<Request, Response, Asked extends keyof Request, Answered extends keyof Draft<Response>>(
  passage: Passage<Request, Response>,
  [asked, answered]: [Asked, Answered],
  errorOf: (item: ItemOf<Request[Asked]>) => number,
  refusal?: (item: ItemOf<Request[Asked]>, errorCode: number) => ItemOf<Draft<Response>[Answered]>,
): Answer<Response> {
  const only = (items: unknown[]): Partial<Request> => ({ [asked]: items }) as Partial<Request>
  const itemsOf = (response: unknown): unknown[] =>
    (response as Partial<Record<Answered, unknown[]>>)[answered] ?? []
  const passed: unknown[] = []
  const refused: unknown[] = []
  for (const item of passage.request[asked] as ItemOf<Request[Asked]>[]) {
    const errorCode = errorOf(item)
    if (errorCode === ErrorCode.NONE) passed.push(item)
    else if (refusal) refused.push(refusal(item, errorCode))
    else refused.push(...itemsOf(passage.refuse(errorCode, only([item]))))
  }
  if (refused.length === 0) return passage.next()
  return amend<Draft<Response>>(passage.next(only(passed)), (response) => {
    // A request that fails as a whole has no results for its items.
    if ((response as { errorCode?: number }).errorCode) return response
    return { ...(response as object), [answered]: [...itemsOf(response), ...refused] } as Draft<Response>
  })
}
