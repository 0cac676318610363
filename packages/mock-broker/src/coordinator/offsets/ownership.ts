import { partitionKey } from '@tidemark/shared'
import type { Partition } from '../../cluster/topic.ts'
import { assignedTo, isGivingUp } from '../classic/assignments.ts'
import { refOf } from '../consumer/partition-set.ts'
import type { Group } from '../shard-state.ts'

/**
 * Tells whether a member may commit for a partition: it is assigned to it, or it is still giving it up.
 * Where the coordinator cannot know, as for a commit without a member, the answer is yes.
 */
export function ownershipTest(
  group: Group | undefined,
  memberId: string | null,
): (partition: Partition) => boolean {
  if (group === undefined || group.type === 'share' || memberId === null) return () => true
  if (group.type === 'consumer') {
    const { assigned, revoking } = group.progressOf(memberId)
    return ({ parent, partition }) =>
      [assigned, revoking].some((held) => held.has(refOf(parent.id, partition)))
  }
  const member = group.identify({ memberId, groupInstanceId: null })
  // Until the leader has spoken, a new generation has no assignment to go by.
  const assigned = group.state === 'CompletingRebalance' ? null : assignedTo(group, member)
  if (assigned === null) return () => true
  return (partition) => assigned.has(partitionKey(partition)) || isGivingUp(group, member, partition)
}
