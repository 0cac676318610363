import { HttpError, invalidArgument, KafkaError } from '@tidemark/shared'
import { ClusterEvent } from '../cluster/event.ts'
import type { Fault, FaultAction, FaultMatch, FaultPhase, Hold } from '../faults/faults.ts'
import type { MockRequest, RequestMatch } from '../faults/request-match.ts'
import { waitUntil } from '../inspect/wait.ts'
import type { MockCluster } from '../mock-cluster.ts'
import type { ClusterParts } from '../running-cluster.ts'
import type { ControlCall, Routes } from './control-call.ts'
import { isObject } from './control-json.ts'

export const MAX_FAULTS = 10_000

type Kind = 'fault' | 'hold'

/** A fault or hold that was set through the port. It can still be read after its end, until room is needed. */
interface Entry {
  readonly id: number
  readonly kind: Kind
  readonly handle: Fault | Hold
  readonly times: number | undefined
  readonly changed: ClusterEvent<[]>
  reached: MockRequest | null
  ended: boolean
}

export function faultRoutes(cluster: MockCluster, parts: ClusterParts): Routes {
  const entries = new Map<number, Entry>()
  let lastId = 0

  function add(kind: Kind, match: FaultMatch, set: () => Fault | Hold): { id: number } {
    if (!isObject(match))
      throw invalidArgument('The body needs the field "match", an object; {} matches every request')
    if (entries.size >= MAX_FAULTS) forgetOne(entries)
    const handle = set()
    const { times } = match as FaultMatch
    const entry: Entry = {
      id: ++lastId,
      kind,
      handle,
      times,
      changed: new ClusterEvent(),
      reached: null,
      ended: false,
    }
    entries.set(entry.id, entry)
    const report = (request: MockRequest): void => {
      entry.reached = request
      entry.changed.emit()
    }
    // It rejects when the cluster closes, which ends every wait by itself.
    handle.reached.then(report, () => undefined)
    return { id: entry.id }
  }

  function routesOf(kind: Kind): Routes {
    const all = (): Entry[] => [...entries.values()].filter((entry) => entry.kind === kind)
    const find = (call: ControlCall): Entry => {
      const entry = entries.get(call.number('id'))
      if (entry?.kind === kind) return entry
      throw new HttpError(404, 'INVALID_ARGUMENT', `There is no ${kind} ${call.number('id')}`)
    }
    return {
      [`DELETE /${kind}s`]: () => all().forEach(end),
      [`GET /${kind}s/:id`]: (call) => {
        const { id, handle, reached } = find(call)
        return { id, hits: handle.hits, reached }
      },
      [`DELETE /${kind}s/:id`]: (call) => end(find(call)),
      [`POST /${kind}s/:id/wait`]: (call) => {
        const entry = find(call)
        const condition = {
          subscribe: (check: () => void) => entry.changed.on(check),
          result: () => entry.reached ?? undefined,
          explain: () => `No request has reached ${kind} ${entry.id}.`,
        }
        return waitUntil(parts, condition, call.wait())
      },
    }
  }

  return {
    'POST /faults': (call) => {
      const { match, action } = call.json<{ match: FaultMatch; action: FaultAction }>('match', 'action')
      return add('fault', match, () => cluster.fault(match, action ?? {}))
    },
    'POST /holds': (call) => {
      const { match, when } = call.json<{ match: FaultMatch; when?: FaultPhase }>('match', 'when')
      return add('hold', match, () => cluster.hold(match, when))
    },
    ...routesOf('fault'),
    ...routesOf('hold'),
    'GET /requests?api&node&clientId&groupId&topic': (call) =>
      cluster.requests({
        api: call.optional('api')?.split(',').filter(Boolean) as RequestMatch['api'],
        node: call.optionalNumber('node'),
        clientId: call.optional('clientId'),
        groupId: call.optional('groupId'),
        topic: call.optional('topic'),
      }),
    'POST /requests/wait': (call) => {
      const { match = {}, ...options } = call.wait<{ match?: RequestMatch; count?: number }>('match', 'count')
      return cluster.waitForRequests(match, options)
    },
  }
}

function end(entry: Entry): void {
  entry.ended = true
  if ('release' in entry.handle) entry.handle.release()
  else entry.handle.remove()
}

/** A hold that has caught its last request still has to be released, so only a fault ends by being used up. */
function forgetOne(entries: Map<number, Entry>): void {
  for (const { id, kind, ended, handle, times } of entries.values()) {
    if (ended || (kind === 'fault' && handle.hits === times)) return void entries.delete(id)
  }
  throw new KafkaError('LIMIT_EXCEEDED', `${MAX_FAULTS} faults and holds are in force. Remove some first`)
}
