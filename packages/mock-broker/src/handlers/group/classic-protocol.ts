import {
  apis,
  type Draft,
  ErrorCode,
  type JoinGroupResponse,
  type LeaveGroupResponse,
  type SyncGroupResponse,
} from '@tidemark/shared'
import { heartbeat, joinGroup, leaveGroup, syncGroup } from '../../coordinator/member-requests.ts'
import { errorCodeOf, Refusal } from '../../coordinator/refusal.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { callerOf, checkGroupId, type GroupServices, groupSubject } from './group-services.ts'

export function joinGroupHandler({ cluster: { config }, groups }: GroupServices): Handler {
  /** Before version 7 the protocol's name cannot be null. */
  const complete = (response: Draft<JoinGroupResponse>, version: number): Draft<JoinGroupResponse> => ({
    ...response,
    protocolName: response.protocolName ?? (version >= 7 ? null : ''),
  })
  return defineHandler({
    api: apis.JoinGroup,
    versions: [0, 9],
    handle(given, context) {
      const { groupId, sessionTimeoutMs } = given
      checkGroupId(groupId)
      const [minMs, maxMs] = [config['group.min.session.timeout.ms'], config['group.max.session.timeout.ms']]
      if (sessionTimeoutMs < minMs || sessionTimeoutMs > maxMs) throw new Refusal('INVALID_SESSION_TIMEOUT')
      const request = context.version === 0 ? { ...given, rebalanceTimeoutMs: sessionTimeoutMs } : given
      return new Promise((resolve) => {
        const reply = (response: Draft<JoinGroupResponse>): void =>
          resolve(complete(response, context.version))
        groups.serve(context.nodeId, groupId, (shard) =>
          joinGroup(shard, { request, caller: callerOf(context), reply }),
        )
      })
    },
    errorResponse: ({ memberId }, errorCode, version) =>
      complete({ errorCode, memberId: errorCode === ErrorCode.NOT_COORDINATOR ? '' : memberId }, version),
    subjects: groupSubject,
  })
}

export function syncGroupHandler({ groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.SyncGroup,
    versions: [0, 5],
    handle(request, { nodeId, version, closed }) {
      if (version >= 5 && (request.protocolType === null || request.protocolName === null))
        throw new Refusal('INCONSISTENT_GROUP_PROTOCOL')
      checkGroupId(request.groupId)
      return new Promise((resolve) => {
        const reply = (response: Draft<SyncGroupResponse>): void => {
          closed.removeEventListener('abort', giveUp)
          resolve(response)
        }
        // A member that has left is never answered, so only its connection's end ends the request.
        const giveUp = (): void => resolve({ errorCode: ErrorCode.UNKNOWN_MEMBER_ID })
        closed.addEventListener('abort', giveUp, { once: true })
        const errorCode = errorCodeOf(() =>
          groups.serve(nodeId, request.groupId, (shard) => syncGroup(shard, request, reply)),
        )
        // A coordinator that is loading has lost the rebalance, so the member must start it over.
        if (errorCode === ErrorCode.COORDINATOR_LOAD_IN_PROGRESS)
          reply({ errorCode: ErrorCode.REBALANCE_IN_PROGRESS })
        else if (errorCode !== ErrorCode.NONE) reply({ errorCode })
      })
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: groupSubject,
  })
}

export function heartbeatHandler({ groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.Heartbeat,
    versions: [0, 4],
    handle(request, { nodeId }) {
      const { groupId } = request
      checkGroupId(groupId)
      const errorCode = errorCodeOf(() => {
        const mustRejoin = groups.serve(nodeId, groupId, (shard) => heartbeat(shard, groupId, request))
        if (mustRejoin) throw new Refusal('REBALANCE_IN_PROGRESS')
      })
      // Sessions start afresh once loading is over, so until then a member has nothing to fear.
      return { errorCode: errorCode === ErrorCode.COORDINATOR_LOAD_IN_PROGRESS ? ErrorCode.NONE : errorCode }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: groupSubject,
  })
}

export function leaveGroupHandler({ groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.LeaveGroup,
    versions: [0, 5],
    handle({ groupId, memberId, members }, { nodeId, version }): Draft<LeaveGroupResponse> {
      checkGroupId(groupId)
      const leavers = version >= 3 ? members : [{ memberId, groupInstanceId: null }]
      const errorCodes = groups.serve(nodeId, groupId, (shard) => leaveGroup(shard, groupId, leavers))
      if (version < 3) return { errorCode: errorCodes[0] }
      return { members: leavers.map((leaver, index) => ({ ...leaver, errorCode: errorCodes[index] })) }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: groupSubject,
  })
}
