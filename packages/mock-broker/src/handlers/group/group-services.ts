import { formatAddress } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Caller } from '../../coordinator/caller.ts'
import type { GroupCoordinator } from '../../coordinator/group-coordinator.ts'
import { Refusal } from '../../coordinator/refusal.ts'
import type { RequestContext, RequestSubjects } from '../handler.ts'

/** What the group handlers work on. */
export interface GroupServices {
  readonly cluster: ClusterState
  readonly groups: GroupCoordinator
}

export function callerOf({ version, clientId, remote, mayDescribe }: RequestContext): Caller {
  return { version, clientId, clientHost: `/${remote.host}`, address: formatAddress(remote), mayDescribe }
}

/** Kafka lets a few old APIs use the empty group id; the others call this. */
export function checkGroupId(groupId: string): void {
  if (groupId === '') throw new Refusal('INVALID_GROUP_ID')
}

export function groupSubject({ groupId }: { groupId: string }): RequestSubjects {
  return { groupIds: [groupId] }
}
