// Takes one decoded request through the journal, the faults and its handler.
import { type ApiName, type Draft, ErrorCode, formatAddress, KafkaError, messageOf } from '@tidemark/shared'
import type { Interception } from '../faults/faults.ts'
import type { MockRequest } from '../faults/request-match.ts'
import type { Handler, RequestContext } from '../handlers/handler.ts'
import type { BrokerServices } from './broker-services.ts'

type Response = Draft<unknown>

export interface Reply {
  readonly delivery: 'reply' | 'discard' | 'disconnect'
  readonly response?: Response
}

interface Call {
  readonly services: BrokerServices
  readonly handler: Handler
  readonly request: unknown
  readonly context: RequestContext
}

const DISCONNECT: Reply = { delivery: 'disconnect' }
const NO_NAMES: readonly string[] = Object.freeze([])

/** A request that need not wait is answered without a promise. */
export function exchange(call: Call): Reply | Promise<Reply> {
  const { services, handler, request, context } = call
  const { cluster, faults, journal } = services
  const { groupIds = NO_NAMES, topics = NO_NAMES } = handler.subjects?.(request, cluster) ?? {}
  const seen: MockRequest = {
    api: handler.api.name as ApiName,
    version: context.version,
    node: context.nodeId,
    clientId: context.clientId,
    clientAddress: formatAddress(context.remote),
    timestampMs: cluster.clock.now(),
    groupIds,
    topics,
  }
  const interceptions = faults.intercept(seen)
  const entry = journal.begin(seen, interceptions.length > 0)
  const record = (reply: Reply): Reply => {
    journal.end(entry, reply.delivery === 'reply' && !context.closed.aborted, reply.response)
    return reply
  }
  const reply = interceptions.length === 0 ? apply(call) : intercept(call, seen, interceptions)
  return reply instanceof Promise ? reply.then(record) : record(reply)
}

/** `interceptions` has those that strike before the request takes effect first. */
async function intercept(
  call: Call,
  seen: MockRequest,
  interceptions: readonly Interception[],
): Promise<Reply> {
  const { cluster } = call.services
  // A held request outlives its client, as one stuck in a real broker's queue does, but not its node.
  let lost = false
  const stopWatching = cluster.events.nodeStopped.on((node) => {
    lost ||= node.id === call.context.nodeId
  })
  const applyUnlessLost = (): Reply | Promise<Reply> => (lost || cluster.closed ? DISCONNECT : apply(call))
  try {
    let applied: Reply | undefined
    for (const { phase, ending, pass } of interceptions) {
      if (phase === 'after-apply') applied ??= await applyUnlessLost()
      await pass(seen)
      if (ending !== null) return ending === 'disconnect' ? DISCONNECT : refuse(call, ending)
    }
    return applied ?? applyUnlessLost()
  } finally {
    stopWatching()
  }
}

function apply(call: Call): Reply | Promise<Reply> {
  try {
    call.handler.checkCost?.(call.request)
    const response = call.handler.handle(call.request, call.context)
    if (!(response instanceof Promise)) return replyWith(call, response)
    return response.then(
      (late) => replyWith(call, late),
      (thrown) => recover(call, thrown),
    )
  } catch (thrown) {
    return recover(call, thrown)
  }
}

function recover(call: Call, thrown: unknown): Reply {
  const codes: Partial<Record<string, number>> = ErrorCode
  const errorCode = thrown instanceof KafkaError ? codes[thrown.code] : undefined
  if (errorCode !== undefined) return refuse(call, errorCode)
  const api = call.handler.api.name
  call.services.cluster.logger.error(
    { err: thrown, api },
    `The mock broker failed on ${api}: ${messageOf(thrown)}`,
  )
  return refuse(call, ErrorCode.UNKNOWN_SERVER_ERROR)
}

function refuse(call: Call, errorCode: number): Reply {
  const { version, listener } = call.context
  return replyWith(call, call.handler.errorResponse(call.request, errorCode, version, listener))
}

function replyWith({ handler, request }: Call, response: Response): Reply {
  return { delivery: handler.delivery?.(request, response) ?? 'reply', response }
}
