import {
  apis,
  type DescribeGroupsResponseDescribedGroup,
  type Draft,
  ErrorCode,
  NO_BYTES,
} from '@tidemark/shared'
import type { ClassicGroup } from '../../coordinator/classic/classic-group.ts'
import { deleteGroup } from '../../coordinator/offsets/removal.ts'
import { attempt } from '../../coordinator/refusal.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { checkRepeats } from '../outcome.ts'
import type { GroupServices } from './group-services.ts'

/** Read, Delete, Describe, DescribeConfigs and AlterConfigs, one bit each: the mock has no ACLs. */
export const ALL_GROUP_OPERATIONS: number = (1 << 3) | (1 << 6) | (1 << 8) | (1 << 10) | (1 << 11)

type Described = Draft<DescribeGroupsResponseDescribedGroup>

export function describeGroupsHandler({ groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.DescribeGroups,
    versions: [0, 6],
    checkCost: (request) => checkRepeats(request.groups),
    handle: (request, { nodeId, version }) => ({
      groups: request.groups.map((groupId) => {
        const described = attempt(
          (): Described => {
            const group = groups.serve(nodeId, groupId, ({ state }) => state.group(groupId))
            if (group?.type === 'classic') return describeClassic(group)
            if (version < 6) return { groupState: 'Dead' }
            const errorMessage = `Group ${groupId} ${group === undefined ? 'not found' : 'is not a classic group'}.`
            return { groupState: 'Dead', errorCode: ErrorCode.GROUP_ID_NOT_FOUND, errorMessage }
          },
          ({ errorCode }) => ({ errorCode }),
        )
        const authorized = request.includeAuthorizedOperations && described.errorCode === undefined
        return { groupId, ...described, authorizedOperations: authorized ? ALL_GROUP_OPERATIONS : undefined }
      }),
    }),
    errorResponse: (request, errorCode) => ({
      groups: request.groups.map((groupId) => ({ groupId, errorCode })),
    }),
    subjects: (request) => ({ groupIds: request.groups }),
  })
}

export function listGroupsHandler({ groups }: GroupServices): Handler {
  const matcher = (filter: readonly string[]): ((value: string) => boolean) => {
    const wanted = new Set(filter.map((value) => value.trim().toLowerCase()))
    return (value) => wanted.size === 0 || wanted.has(value.toLowerCase())
  }
  return defineHandler({
    api: apis.ListGroups,
    versions: [0, 5],
    handle({ statesFilter, typesFilter }, { nodeId }) {
      const [inState, ofType] = [matcher(statesFilter), matcher(typesFilter)]
      const listed = groups.groupsOn(nodeId).filter(({ state, type }) => inState(state) && ofType(type))
      return {
        groups: listed.map(({ id, protocolType, state, type }) => ({
          groupId: id,
          protocolType,
          groupState: state,
          groupType: type,
        })),
      }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
  })
}

export function deleteGroupsHandler({ groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.DeleteGroups,
    versions: [0, 3],
    handle: ({ groupsNames }, { nodeId }) => ({
      results: [...new Set(groupsNames)].map((groupId) =>
        attempt<{ groupId: string; errorCode?: number }>(
          () => {
            groups.serve(nodeId, groupId, (shard) => deleteGroup(shard, groupId))
            return { groupId }
          },
          ({ errorCode, errorMessage }) => ({ groupId, errorCode, errorMessage }),
        ),
      ),
    }),
    errorResponse: ({ groupsNames }, errorCode) => ({
      results: groupsNames.map((groupId) => ({ groupId, errorCode })),
    }),
    subjects: ({ groupsNames }) => ({ groupIds: groupsNames }),
  })
}

/** The protocol and the members' metadata are told only once they are settled. */
function describeClassic(group: ClassicGroup): Described {
  const stable = group.state === 'Stable'
  return {
    groupState: group.state,
    protocolType: group.protocolType,
    protocolData: (stable && group.protocolName) || '',
    members: Array.from(group.members.values(), (member) => ({
      memberId: member.id,
      groupInstanceId: member.instanceId,
      clientId: member.clientId,
      clientHost: member.clientHost,
      memberMetadata: stable ? group.metadataOf(member) : NO_BYTES,
      memberAssignment: member.assignment,
    })),
  }
}
